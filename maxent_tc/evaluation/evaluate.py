"""Test a model on labelled documents."""

from __future__ import annotations

import os
import sys
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any

from ..classifier import Classifier
from ..corpus.given import labelled
from ..document import Document, as_documents, labels_of
from ..errors import MaxentError, warn
from ..output.display import listed
from ..output.overwriting import check_report
from ..prediction import Policy, Prediction, check_threshold, decide
from ..training.cross_validation import CrossValidation
from ..validation.label_sets import summarise_sets
from ..validation.levels import Levels, at_the_leaves
from ..validation.metrics import Evaluation, summarise
from ..validation.sketch import Overlap
from .labelled import for_testing
from .mistakes import ConfidentMistakes
from .report import write_report


def evaluate(
    model: Classifier,
    documents: Iterable[Any],
    labels: Iterable[Any] | None = None,
    *,
    threshold: float | None = None,
    report: str | os.PathLike[str] | None = None,
    language: str | None = None,
    force: bool = False,
) -> Evaluation:
    """Read the documents once. `report` names an HTML page to write as well. It replaces only an
    earlier report, unless `force` is true. By default, `threshold` is the model's own. The
    report's `language` is "en" or "zh", and by default follows the locale.
    As in `train`, the documents may be a DataFrame, pairs, or texts that go with `labels`."""
    if not isinstance(model, Classifier):
        raise MaxentError(f"evaluate() takes a model from train or load, not {model!r:.60}")
    threshold = model.threshold if threshold is None else threshold
    check_threshold(threshold)
    check_report(report, language, force)
    model = model.with_text_labels()
    documents = labelled(documents, labels, schema=model.header.schema)
    overlap = Overlap(model.header.sketch)
    tested = overlap.watch(for_testing(model.reading(documents), model.multi_label))
    mistakes = None if report is None else ConfidentMistakes(model.labels)
    pairs = predictions_beside(model, tested, threshold)
    evaluation = _evaluate_pairs(model, pairs, threshold, mistakes)
    if trained_on := overlap.trained_on():
        warn(
            f"the model was trained on about {trained_on:,} of these {evaluation.documents:,} "
            "documents, so the figures are higher than new text would give"
        )
        evaluation = replace(evaluation, trained_on=trained_on)
    if report is not None and mistakes:
        write_report(report, model, evaluation, mistakes.explained(lambda _: model), language)
    return evaluation


def report_on_training(
    path: str | os.PathLike[str],
    model: Classifier,
    found: CrossValidation | None,
    documents: Iterable[Document],
    language: str | None,
) -> None:
    """From the answers of the folds' models, at the final model's threshold."""
    if found is None:
        write_report(path, model, None, [], language)
        return
    answers, makers = found.answers, list[Classifier]()

    def pairs() -> Iterator[tuple[Document, Prediction]]:
        for row, document in enumerate(documents):
            if row in answers:
                maker, p = found.models[row], answers[row].distribution
                makers.append(maker)
                if model.multi_label:
                    labels = labels_of(document, row + 1, may_be_none=True)
                    document = replace(document, label=None, labels=labels)
                policy = Policy(maker.labels, model.threshold, model.multi_label, maker.hierarchy)
                yield document, decide(policy, p, p.index(max(p)), answers[row].known_share)

    mistakes = ConfidentMistakes(model.labels)
    evaluation = _evaluate_pairs(model, pairs(), model.threshold, mistakes)
    explained = mistakes.explained(makers.__getitem__)
    write_report(path, model, evaluation, explained, language, found.folds)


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
    threshold: float,
    mistakes: ConfidentMistakes | None,
) -> Evaluation:
    if levels := Levels(model.hierarchy) if model.hierarchy else None:
        pairs = _down_to_leaves(pairs, levels, threshold)
    if mistakes:
        pairs = mistakes.watch(pairs)
    evaluation: Evaluation
    if model.multi_label:
        evaluation = summarise_sets((document.labels or (), found) for document, found in pairs)
    elif threshold:
        evaluation = _with_and_without_threshold(pairs)
    else:
        evaluation = summarise(
            (d.label or "", found.label, found.probability) for d, found in pairs
        )
    if unknown := sorted(evaluation.per_label.keys() - set(model.labels)):
        affected = sum(evaluation.per_label[label].support for label in unknown)
        names = listed(list(map(repr, unknown)))
        outcome = "use(s) count as missed" if model.multi_label else "document(s) count as wrong"
        warn(f"the model does not know the label(s) {names}: {affected:,} {outcome}")
    true = {label for label, scores in evaluation.per_label.items() if scores.support}
    absent = tuple(label for label in model.labels if label not in true)
    return replace(
        evaluation,
        unknown_labels=tuple(unknown),
        absent_labels=absent,
        threshold=threshold,
        levels=levels.figures() if levels else {},
    )


def _with_and_without_threshold(pairs: Iterable[tuple[Document, Prediction]]) -> Evaluation:
    truth, likeliest, probabilities = list[str](), list[str | None](), array("d")

    def results() -> Iterator[tuple[str, str | None, float]]:
        for document, found in pairs:
            p = found.distribution
            truth.append(sys.intern(document.label or ""))
            likeliest.append(found.labels[p.index(max(p))] if found.known_share else None)
            probabilities.append(found.probability)
            yield truth[-1], found.label, found.probability

    evaluation = summarise(results())
    whole = summarise(zip(truth, likeliest, probabilities, strict=True))
    return replace(evaluation, unthresholded=whole)
