"""Test a model on labelled documents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any

from ..atomic import check_writable
from ..classifier import Classifier
from ..corpus.given import labelled
from ..display import listed
from ..document import Document, as_documents, labels_of
from ..errors import MaxentError, warn
from ..overwriting import REPORT, check_replaceable
from ..prediction import Prediction, check_threshold
from ..validation.label_sets import summarise_sets
from ..validation.levels import Levels, at_the_leaves
from ..validation.metrics import Evaluation, summarise
from ..validation.sketch import Overlap
from .labelled import for_testing
from .report import ConfidentMistakes, write_report


def evaluate(
    model: Classifier,
    documents: Iterable[Any],
    labels: Iterable[Any] | None = None,
    *,
    threshold: float | None = None,
    report: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> Evaluation:
    """Read the documents once. `report` names an HTML page to write as well. It replaces only an
    earlier report, unless `force` is true. By default, `threshold` is the model's own.
    As in `train`, the documents may be a DataFrame, pairs, or texts that go with `labels`."""
    if not isinstance(model, Classifier):
        raise MaxentError(f"evaluate() takes a model from train or load, not {model!r:.60}")
    threshold = model.threshold if threshold is None else threshold
    check_threshold(threshold)
    model = model.with_text_labels()
    documents = labelled(documents, labels, schema=model.header.schema)
    overlap = Overlap(model.header.sketch)
    levels = Levels(model.hierarchy) if model.hierarchy else None
    tested = overlap.watch(for_testing(documents, model.multi_label))
    pairs = predictions_beside(model, tested, threshold)
    if levels:
        pairs = _down_to_leaves(pairs, levels, threshold)
    if report is None:
        return _evaluate_pairs(model, pairs, overlap, levels)
    check_writable(report)
    if not force:
        check_replaceable(report, REPORT)
    mistakes = ConfidentMistakes(model.labels)
    evaluation = _evaluate_pairs(model, mistakes.watch(pairs), overlap, levels)
    write_report(report, model, evaluation, mistakes.surest_first(), threshold)
    return evaluation


def predictions_beside(
    model: Classifier, documents: Iterable[Document], threshold: float | None = None
) -> Iterator[tuple[Document, Prediction]]:
    ours, theirs = tee(as_documents(documents))
    found = model.with_text_labels().classify_many(theirs, threshold=threshold)
    return zip(ours, found, strict=True)


def _down_to_leaves(
    pairs: Iterable[tuple[Document, Prediction]], levels: Levels, threshold: float
) -> Iterator[tuple[Document, Prediction]]:
    for number, (document, prediction) in enumerate(pairs, 1):
        leaves = at_the_leaves(prediction, threshold)
        levels.add(labels_of(document, number), prediction.chosen, leaves.chosen)
        yield document, leaves


def _evaluate_pairs(
    model: Classifier,
    pairs: Iterable[tuple[Document, Prediction]],
    overlap: Overlap,
    levels: Levels | None,
) -> Evaluation:
    evaluation: Evaluation
    if model.multi_label:
        evaluation = summarise_sets((document.labels or (), found) for document, found in pairs)
    else:
        evaluation = summarise(
            (d.label or "", found.label, found.probability) for d, found in pairs
        )
    if unknown := sorted(evaluation.per_label.keys() - set(model.labels)):
        affected = sum(evaluation.per_label[label].support for label in unknown)
        names = listed(list(map(repr, unknown)))
        outcome = "use(s) count as missed" if model.multi_label else "document(s) count as wrong"
        warn(f"the model does not know the label(s) {names}: {affected:,} {outcome}")
    if trained_on := overlap.trained_on():
        warn(
            f"the model was trained on about {trained_on:,} of these {evaluation.documents:,} "
            "documents, so the figures are higher than new text would give"
        )
    true = {label for label, scores in evaluation.per_label.items() if scores.support}
    absent = tuple(label for label in model.labels if label not in true)
    return replace(
        evaluation,
        unknown_labels=tuple(unknown),
        absent_labels=absent,
        trained_on=trained_on,
        levels=levels.figures() if levels else {},
    )
