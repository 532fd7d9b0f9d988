"""Test a model on labelled documents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from ..atomic import check_writable
from ..classifier import Classifier
from ..corpus.read import as_test_set
from ..display import listed
from ..document import Document, as_documents, require_label
from ..errors import MaxentError, warn
from ..overwriting import REPORT, check_replaceable
from ..prediction import Prediction
from ..validation.metrics import Evaluation, summarise
from ..validation.sketch import Overlap
from .report import ConfidentMistakes, write_report


def evaluate(
    model: Classifier,
    documents: Iterable[Document],
    *,
    threshold: float = 0.0,
    report: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> Evaluation:
    """Read the documents once. `report` names an HTML page to write as well. It replaces only an
    earlier report, unless `force` is true."""
    if not isinstance(model, Classifier):
        raise MaxentError(f"evaluate() takes a model from train or load, not {model!r:.60}")
    overlap = Overlap(model.header.sketch)
    pairs = predictions_beside(model, overlap.watch(as_test_set(documents)), threshold)
    if report is None:
        return _evaluate_pairs(model, pairs, overlap)
    check_writable(report)
    if not force:
        check_replaceable(report, REPORT)
    mistakes = ConfidentMistakes(model.labels)
    evaluation = _evaluate_pairs(model, mistakes.watch(pairs), overlap)
    write_report(report, model, evaluation, mistakes.surest_first(), threshold)
    return evaluation


def predictions_beside(
    model: Classifier, documents: Iterable[Document], threshold: float = 0.0
) -> Iterator[tuple[Document, Prediction]]:
    ours, theirs = tee(as_documents(documents))
    return zip(ours, model.classify_many(theirs, threshold=threshold), strict=True)


def _evaluate_pairs(
    model: Classifier, pairs: Iterable[tuple[Document, Prediction]], overlap: Overlap
) -> Evaluation:
    evaluation = summarise(
        (require_label(document, number), prediction.label, prediction.probability)
        for number, (document, prediction) in enumerate(pairs, 1)
    )
    if unknown := sorted(evaluation.per_label.keys() - set(model.labels)):
        affected = sum(evaluation.per_label[label].support for label in unknown)
        names = listed(list(map(repr, unknown)))
        warn(
            f"the model does not know the label(s) {names}: {affected:,} document(s) count as wrong"
        )
    if trained_on := overlap.trained_on():
        warn(
            f"the model was trained on about {trained_on:,} of these {evaluation.documents:,} "
            "documents, so the figures are higher than new text would give"
        )
    true = {label for label, scores in evaluation.per_label.items() if scores.support}
    absent = tuple(label for label in model.labels if label not in true)
    return replace(
        evaluation, unknown_labels=tuple(unknown), absent_labels=absent, trained_on=trained_on
    )
