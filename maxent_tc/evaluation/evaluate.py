"""Test a model on labelled documents."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import tee
from typing import Any

from ..classifier import Classifier
from ..corpus.given import labelled
from ..document import Document, as_documents, labels_of
from ..errors import MaxentError, warn
from ..output.display import listed
from ..output.overwriting import check_report
from ..policy import check_threshold, decide
from ..prediction import Prediction
from ..validation.answers import Answers
from ..validation.metrics import Evaluation, check_precision
from ..validation.sketch import Overlap
from .labelled import for_testing, under_new_names
from .mistakes import ConfidentMistakes
from .report import write_report


def evaluate(
    model: Classifier,
    documents: Iterable[Any],
    labels: Iterable[Any] | None = None,
    *,
    threshold: float | None = None,
    precision: float | None = None,
    report: str | os.PathLike[str] | None = None,
    language: str | None = None,
    force: bool = False,
) -> Evaluation:
    """Read the documents once. `report` names an HTML page to write as well. It replaces only an
    earlier report, unless `force` is true. By default, `threshold` is the model's own. The
    report's `language` is "en" or "zh", and by default follows the locale.
    With a `precision`, the report also gives the threshold that reaches it.
    As in `train`, the documents may be a DataFrame, pairs, or texts that go with `labels`."""
    if not isinstance(model, Classifier):
        raise MaxentError(f"evaluate() takes a model from train or load, not {model!r:.60}")
    check_threshold(model.threshold if threshold is None else threshold)
    if precision is not None:
        check_precision(precision)
        if report is None:
            raise MaxentError("precision is for a report: without one, call threshold_for")
    check_report(report, language, force)
    model = model.with_text_labels()
    documents = labelled(documents, labels, schema=model.header.schema)
    overlap = Overlap(model.header.sketch)
    tested = overlap.watch(for_testing(model.reading(documents), model.multi_label))
    tested = under_new_names(tested, model.header.edits.aliases)
    mistakes = None if report is None else ConfidentMistakes(model.labels)
    pairs = predictions_beside(model, tested, threshold)
    evaluation = _evaluation(model, enumerate(pairs), threshold, mistakes)
    if trained_on := overlap.trained_on():
        warn(
            f"the model was trained on about {trained_on:,} of these {evaluation.documents:,} "
            "documents, so the figures are higher than new text would give"
        )
        evaluation = replace(evaluation, trained_on=trained_on, is_fresh=overlap.is_fresh())
    if precision is not None:
        check_unseen(evaluation)
    if not (evaluation.is_fresh or (evaluation.verdict and evaluation.verdict.worse)):
        evaluation = replace(evaluation, verdict=None)
    if report is not None and mistakes:
        write_report(
            report,
            model,
            evaluation,
            mistakes.explained(lambda _: model),
            language,
            precision=precision,
        )
    return evaluation


def report_on_training(
    path: str | os.PathLike[str],
    model: Classifier,
    predictions: Mapping[int, Prediction],
    model_of: Callable[[int], Classifier],
    folds: int,
    documents: Iterable[Document],
    language: str | None,
    curve: Sequence[tuple[int, Answers]],
) -> None:
    """From the out-of-fold predictions, by row, at the final model's threshold. `model_of` gives
    the model that answered for a row. With no predictions, the page says that there were too few
    documents to test on."""
    if not predictions:
        write_report(path, model, None, [], language)
        return

    def as_in_use(row: int, document: Document) -> tuple[Document, Prediction]:
        if model.multi_label:
            labels = labels_of(document, row + 1, may_be_none=True)
            document = replace(document, label=None, labels=labels)
        maker, p = model_of(row), predictions[row].distribution
        policy = maker._policy._replace(labels=maker.labels, threshold=model.threshold)
        return document, decide(policy, p, p.index(max(p)), predictions[row].known_share)

    rows = ((row, as_in_use(row, d)) for row, d in enumerate(documents) if row in predictions)
    mistakes = ConfidentMistakes(model.labels)
    evaluation = _evaluation(model, rows, model.threshold, mistakes)
    write_report(
        path, model, evaluation, mistakes.explained(model_of), language, folds, curve=curve
    )


def predictions_beside(
    model: Classifier, documents: Iterable[Document], threshold: float | None = None
) -> Iterator[tuple[Document, Prediction]]:
    ours, theirs = tee(as_documents(documents))
    found = model.with_text_labels().classify_many(theirs, threshold=threshold)
    return zip(ours, found, strict=True)


def check_unseen(evaluation: Evaluation) -> None:
    """Before a precision is claimed from it."""
    if not evaluation.is_fresh:
        raise MaxentError(
            "documents that the model was trained on cannot show its precision: give others"
        )


def answers_under(model: Classifier, threshold: float | None = None) -> Answers:
    """An empty table for its answers under its own thresholds, or under this one for all labels."""
    if threshold is not None:
        return Answers(model.multi_label, threshold, model.hierarchy)
    own = model.header.edits.thresholds
    return Answers(model.multi_label, model.threshold, model.hierarchy, own)


def likeliest_is_retired(model: Classifier, document: Document, found: Prediction) -> bool:
    """Only then does a text with known terms get no label under any threshold."""
    if found.chosen or not found.known_share or model.multi_label or not model.header.edits.retired:
        return False
    return not model.classify(document, threshold=0.0).chosen


def _evaluation(
    model: Classifier,
    rows: Iterable[tuple[int, tuple[Document, Prediction]]],
    threshold: float | None,
    mistakes: ConfidentMistakes | None,
) -> Evaluation:
    answers = answers_under(model, threshold)
    for row, (document, prediction) in rows:
        retired = likeliest_is_retired(model, document, prediction)
        scored = answers.add(labels_of(document, row + 1), prediction, retired)
        if mistakes:
            mistakes.add(row, document, scored)
    evaluation = answers.evaluation()
    if threshold is None and (wanted := model.training.get("precision", {}).get("shown")):
        evaluation = replace(evaluation, verdict=answers.verdict(wanted))
    if unknown := sorted(evaluation.per_label.keys() - set(model.labels)):
        outcome = "use(s) count as missed" if model.multi_label else "document(s) count as wrong"
        for was_retired, cause in (False, "does not know"), (True, "has retired"):
            if some := [c for c in unknown if (c in model.header.edits.retired) == was_retired]:
                affected = sum(evaluation.per_label[label].support for label in some)
                names = listed(list(map(repr, some)))
                warn(f"the model {cause} the label(s) {names}: {affected:,} {outcome}")
    true = {label for label, scores in evaluation.per_label.items() if scores.support}
    absent = tuple(label for label in model.labels if label not in true)
    return replace(evaluation, unknown_labels=tuple(unknown), absent_labels=absent)
