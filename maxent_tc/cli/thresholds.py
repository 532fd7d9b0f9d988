"""What the commands say about a threshold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..classifier import Classifier
from ..output.display import listed
from ..validation.metrics import Evaluation
from ..validation.significance import stated


def threshold_lines(model: Classifier) -> Iterator[str]:
    """For a model that has just been trained."""
    found, opening = model.training.get("precision", {}), f"Threshold {model.threshold:g}"
    if found and found["shown"] < found["wanted"]:
        yield f"A precision of {100 * found['wanted']:g}% could not be shown"
    if found.get("shown"):
        reach = "true labels are given" if model.multi_label else "documents get a label"
        yield (
            f"{opening}, for a precision of {100 * found['shown']:g}%: in cross-validation "
            f"{found['coverage']:.2%} of the {reach}, "
            f"and the precision is {stated(found['measured'], found['answers'])}"
        )
    elif model.multi_label:
        yield f"{opening}: it gives every label that is at least that likely"
    elif model.threshold:
        yield f"{opening} is the old model's: its precision has not been measured for this one"


def seldom_given_line(seldom: Mapping[str, Sequence[int]], multi_label: bool) -> str:
    labels = listed([f"{label} (found {n:,} of {true:,})" for label, (n, true) in seldom.items()])
    remedy = "give a lower --threshold" if multi_label else "train with --label-weights balanced"
    return f"Almost never given: {labels}. To find more of them, {remedy}, or label more such texts"


def held_back(evaluation: Evaluation, whole: Evaluation) -> str:
    """The headline of a test in which a threshold may leave documents unanswered."""
    answered, documents = evaluation.answered, evaluation.documents
    return (
        f"Threshold {evaluation.threshold:g}: {answered / documents:.2%} of {documents:,} "
        f"documents get a label, {evaluation.unanswered:,} given no label\n"
        f"Precision of those answers {stated(evaluation.micro.precision, answered)}\n"
        f"With --threshold 0, accuracy {stated(whole.accuracy, documents)}; "
        f"calibration error {whole.calibration_error:.3f}\n"
        "Below, a document given no label counts against recall and F1"
    )
