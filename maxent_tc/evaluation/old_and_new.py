"""Test a new model against the one that it would replace."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

from ..classifier import Classifier
from ..corpus.given import labelled
from ..document import Document, labels_of
from ..errors import CorpusError, MaxentError, warn
from ..output.display import listed
from ..validation.answers import Answers
from ..validation.metrics import Labels, Level
from ..validation.significance import LEVEL, PairedTest, paired_test, wilson_interval
from ..validation.sketch import Overlap
from .evaluate import answers_under, likeliest_is_retired
from .labelled import for_testing, under_new_names

IN_USE, NO_THRESHOLDS, OLD_LABELS = "in use", "without thresholds", "on the old labels"
NOTABLE_LOSS = 0.03  # a test that cannot rule out such a loss of accuracy is too small to tell
_TEXT_KEPT = 40  # characters


class NewlyWrong(NamedTuple):
    id: str  # or else its number, from 1
    text: str  # its start
    true: Labels
    old: Labels
    new: Labels


class ModelResult(NamedTuple):
    figures: Level
    labels: Sequence[str]  # the model's own
    multi_label: bool
    threshold: float
    trained_on: int  # about so many test documents were training documents
    thresholds: Mapping[str, float] = {}  # of the labels that have their own


@dataclass(frozen=True)
class ModelComparison:
    """An old model and a new one on the same documents, from `compare_models`.

    `tests` always has the paired test "in use". It has "without thresholds" if two one-label
    models have different thresholds, and "on the old labels" if only some documents have a label
    that the old model lacks.
    """

    old: ModelResult = field(repr=False)
    new: ModelResult = field(repr=False)
    tests: Mapping[str, PairedTest]
    newly_wrong: Sequence[NewlyWrong] = field(repr=False)

    @property
    def worse(self) -> bool:
        """Whether the new model gets significantly fewer right, in use or without thresholds."""
        return any(test.worse for name, test in self.tests.items() if name != OLD_LABELS)

    @property
    def verdict(self) -> str:
        """One of "worse", "better", "no clear difference" and "too few documents"."""
        tests = [test for name, test in self.tests.items() if name != OLD_LABELS]
        if self.worse:
            return "worse"
        if all(test.p < LEVEL for test in tests):
            return "better"
        if any(test.interval[0] < -NOTABLE_LOSS for test in tests):
            return "too few documents"
        return "no clear difference"

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints for two models."""
        documents = self.tests[IN_USE].documents

        def described(result: ModelResult) -> dict[str, Any]:
            right = round(result.figures.accuracy * documents)
            return result.figures.to_dict() | {
                "interval": list(wilson_interval(right, documents)),
                "model_labels": list(result.labels),
                "multi_label": result.multi_label,
                "threshold": result.threshold,
                "thresholds": dict(result.thresholds),
                "trained_on": result.trained_on,
            }

        return {
            "documents": documents,
            "verdict": self.verdict,
            "worse": self.worse,
            "old": described(self.old),
            "new": described(self.new),
            "tests": {name: test._asdict() for name, test in self.tests.items()},
            "newly_wrong": [row._asdict() for row in self.newly_wrong],
        }


def compare_models(
    old: Classifier,
    new: Classifier,
    test: Iterable[Document],
    *,
    old_test: Iterable[Document] | None = None,
) -> ModelComparison:
    """Test a new model against an old one. Each answers as in use, with its own threshold.

    Args:
        old: The model in use, from `train` or `load`.
        new: The model that would replace it.
        test: Labelled documents that neither was trained on. They are read once, into memory.
        old_test: The same rows as the old model reads them, if it takes other columns.

    Returns:
        A `ModelComparison`, with the verdict, the paired tests and the documents newly wrong.

    Raises:
        CorpusError: The documents cannot be read, or `old_test` has other rows than `test`.
    """
    for model in (old, new):
        if not isinstance(model, Classifier):
            raise MaxentError(
                f"compare_models() takes models from train or load, not {model!r:.60}"
            )
    several = old.multi_label or new.multi_label
    documents = list(for_testing(new.reading(labelled(test)), several))
    old_documents = documents
    if old_test is not None:
        old_documents = list(for_testing(old.reading(labelled(old_test)), several))
    if former := _former_names(old, new):
        old = old.edit(rename=former)
    # Where the new model has renamed a label, both are judged under the new name.
    aliases = {**old.header.edits.aliases, **new.header.edits.aliases}
    aliases = {name: now for name, now in aliases.items() if name not in new.labels}
    if renamed := {name: aliases[name] for name in old.labels if name in aliases}:
        old = old.edit(rename=renamed)
    truth = _truth(under_new_names(documents, aliases))
    if _truth(under_new_names(old_documents, aliases)) != truth:
        raise CorpusError(
            f"the old model reads {len(old_documents):,} test documents and the new one "
            f"{len(documents):,}, which are not the same rows with the same labels"
        )
    old_result, before = _run("old", old, old_documents, truth)
    new_result, after = _run("new", new, documents, truth)

    was_right, is_right = before.right(), after.right()
    tests = {IN_USE: paired_test(was_right, is_right)}
    # A multi-label model has no answer without its threshold.
    bars = [(model.threshold, model.header.edits.thresholds) for model in (old, new)]
    if bars[0] != bars[1] and not several:
        tests[NO_THRESHOLDS] = paired_test(before.at(0.0).right(), after.at(0.0).right())
    familiar = list(map(set(old.labels).issuperset, truth))
    if any(familiar) and not all(familiar):
        tests[OLD_LABELS] = paired_test(compress(was_right, familiar), compress(is_right, familiar))
    newly_wrong = [
        NewlyWrong(d.id or str(n + 1), _start(d), truth[n], before.chosen[n], after.chosen[n])
        for n, d in enumerate(documents)
        if was_right[n] and not is_right[n]
    ]
    return ModelComparison(old_result, new_result, tests, newly_wrong)


def _former_names(old: Classifier, new: Classifier) -> dict[str, str]:
    """Of the labels that the old model renamed and the new one has as they were, as it does if it
    was trained again on the same files. A merged label has no one name to go back to."""
    aliases = old.header.edits.aliases.items()
    pairs = [(now, name) for name, now in aliases if name in new.labels and now not in new.labels]
    labels = [now for now, _ in pairs]
    return {now: name for now, name in pairs if labels.count(now) == 1 and now in old.labels}


def _run(
    name: str, model: Classifier, documents: list[Document], truth: list[Labels]
) -> tuple[ModelResult, Answers]:
    overlap = Overlap(model.header.sketch)
    answers = answers_under(model)
    predictions = model.with_text_labels().classify_many(overlap.watch(documents))
    for true, document, found in zip(truth, documents, predictions, strict=True):
        answers.add(true, found, likeliest_is_retired(model, document, found))
    figures = answers.figures()
    if unknown := sorted(set().union(*truth) - set(model.labels)):
        warn(
            f"the {name} model does not know the label(s) {listed(list(map(repr, unknown)))}, "
            "so it gets their documents wrong"
        )
    if trained_on := overlap.trained_on():
        warn(
            f"the {name} model was trained on about {trained_on:,} of these {len(truth):,} "
            "documents, which flatters it: test on documents that neither model has seen"
        )
    result = ModelResult(
        figures, model.labels, model.multi_label, model.threshold, trained_on, answers.thresholds
    )
    return result, answers


def _truth(documents: Iterable[Document]) -> list[Labels]:
    return [tuple(sorted(labels_of(d, number))) for number, d in enumerate(documents, 1)]


def _start(document: Document) -> str:
    text = " ".join(" ".join([document.title, document.body, *document.fields.values()]).split())
    return text if len(text) <= _TEXT_KEPT else text[:_TEXT_KEPT] + "…"
