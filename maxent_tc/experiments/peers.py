"""Baselines from plugins. They get the documents themselves, and make their own features."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from ..document import Document, labels_of
from ..errors import MissingLibraryError, PluginError
from ..prediction import Prediction
from ..support import registry

# From training documents and unlabelled test documents to the labels given to each of the latter.
Baseline = Callable[[Sequence[Document], Sequence[Document]], Iterable[Collection[str]]]

CHAR_SVM = "char-svm"


def load_peer(name: str) -> Baseline:
    if offer := registry.sole_offer("baseline", name):
        baseline: Baseline = offer.component()
        return baseline
    remedy = registry.how_to_get("maxent_tc[sklearn]")
    raise MissingLibraryError(f"the plugin for {name} is not installed. To get it, {remedy}")


def peer_answers(
    name: str,
    baseline: Baseline,
    documents: Sequence[Document],
    tests: Iterable[Sequence[int]],
    multi_label: bool,
) -> dict[int, Prediction]:
    """An answer for each tested row, in which a label that is given has a probability of 1."""
    if multi_label:
        documents = [
            replace(d, label=None, labels=labels_of(d, n)) for n, d in enumerate(documents, 1)
        ]
    answers = {}
    for rows in tests:
        held_out = set(rows)
        training = [d for row, d in enumerate(documents) if d.weight and row not in held_out]
        test = [replace(documents[row], label=None, labels=None) for row in rows]
        found = list(baseline(training, test))
        if len(found) != len(rows):
            raise PluginError(f"the baseline {name!r} gave {len(found)} answers, not {len(rows)}")
        for row, given in zip(rows, found, strict=True):
            if not _is_answer(given, multi_label):
                raise PluginError(
                    f"the baseline {name!r} answered {given!r:.60}: give a list of "
                    + ("labels" if multi_label else "one label or none")
                )
            chosen = tuple(dict.fromkeys(given))
            label, ones = next(iter(chosen), None), [1.0] * len(chosen)
            answers[row] = Prediction(label, 1.0, float(bool(chosen)), chosen, ones, chosen)
    return dict(sorted(answers.items()))


def _is_answer(given: object, multi_label: bool) -> bool:
    if isinstance(given, str) or not isinstance(given, Collection):
        return False
    return all(isinstance(label, str) for label in given) and (multi_label or len(given) < 2)
