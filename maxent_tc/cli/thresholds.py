"""What the commands say about a threshold."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from ..classifier import Classifier
from ..evaluation.seldom_given import findings
from ..output.display import listed
from ..validation.metrics import Evaluation
from ..validation.significance import stated
from ..validation.verdict import Verdict


def threshold_lines(model: Classifier, where: str = "in cross-validation") -> Iterator[str]:
    """For a model whose threshold has just been chosen."""
    found, opening = model.training.get("precision", {}), f"Threshold {model.threshold:g}"
    if found and found["shown"] < found["wanted"]:
        yield f"A precision of {100 * found['wanted']:g}% could not be shown"
    if found.get("shown"):
        reach = "true labels are given" if model.multi_label else "documents get a label"
        yield (
            f"{opening}, for a precision of {100 * found['shown']:g}%: {where} "
            f"{found['coverage']:.2%} of the {reach}, "
            f"and the precision is {stated(found['measured'], found['answers'])}"
        )
    elif model.multi_label:
        yield f"{opening}: it gives every label that is at least that likely"


def verdict_lines(verdict: Verdict) -> Iterator[str]:
    measured = stated(verdict.precision, verdict.answers)
    finding = "still holds"
    if verdict.precision < verdict.wanted:
        finding = (
            "no longer holds" if verdict.worse else "may still hold, as the gap could be chance"
        )
    opening = f"The model was saved for a precision of {100 * verdict.wanted:g}%"
    if verdict.answers:
        yield f"{opening}, which {finding}: {measured}"
    elif verdict.worse:
        yield f"{opening}, which no longer holds: it gave no label"
    else:
        yield f"{opening}, which was not tested: rules decided every document"
    lower = {label: own for label, own in verdict.labels.items() if own.worse}
    if lower:
        labels = [
            f"{c} {stated(own.precision, own.answers, brief=True)}" for c, own in lower.items()
        ]
        yield f"Lower by more than chance: {listed(labels)}"
    elif verdict.answers:
        yield "No label's own precision is lower by more than chance"


def seldom_given_lines(
    model: Classifier, seldom: Mapping[str, Sequence[int]], held: Collection[str]
) -> Iterator[str]:
    for opening, labels, remedy in findings(model, seldom, held):
        counted = [f"{label} (found {n:,} of {true:,})" for label, (n, true) in labels.items()]
        yield f"{opening.format(listed(counted))} {remedy}"


def in_force(evaluation: Evaluation) -> str:
    return f"Threshold {evaluation.threshold:g}" + ", or the label's own" * bool(
        evaluation.thresholds
    )


def held_back(evaluation: Evaluation, whole: Evaluation) -> str:
    """The headline of a test in which a threshold may leave documents unanswered."""
    answered, documents = evaluation.answered, evaluation.documents
    return (
        f"{in_force(evaluation)}: {answered / documents:.2%} of {documents:,} "
        f"documents get a label, {evaluation.unanswered:,} given no label\n"
        f"Precision of those answers {stated(evaluation.micro.precision, answered)}\n"
        f"With --threshold 0, accuracy {stated(whole.accuracy, documents)}; "
        f"calibration error {whole.calibration_error:.3f}\n"
        "Below, a document given no label counts against recall and F1"
    )
