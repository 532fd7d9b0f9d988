"""The `audit` function: which training labels are probably wrong."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..backends import load_backend
from ..corpus.given import labelled
from ..document import Document, as_documents, labels_of
from ..features.dataset import Dataset
from ..prediction import Prediction
from ..support.keywords import (
    Whole,
    plain,
)
from ..support.progress import ProgressChoice, reported, reporting, silent
from ..training.datasets import count_corpus
from ..training.job import as_train_would
from ..training.options import RecipeChoice, make_recipe
from ..training.recipe_options import RecipeOptions, takes_recipe_options
from ..validation.out_of_fold import CountClassifier, out_of_fold
from ..validation.splits import fair_folds

if TYPE_CHECKING:
    from typing_extensions import Unpack

FOLDS = 5
_START = 40  # characters of each text that are kept


@dataclass(frozen=True)
class Entry:
    number: int  # its place in the corpus, from 1
    id: str | None
    label: str | None  # None in a corpus with several labels
    start: str  # of the title and body
    labels: tuple[str, ...]  # all that it has


@dataclass(frozen=True)
class Suspect(Entry):
    """A document for which another label is likelier than its own.

    With several labels, each suspect is about one of them. A label that is probably wrong has no
    `suggested`. One that is probably missing is `suggested`, and `label` is None. The probability
    beside a None is that of leaving the label off.
    """

    probability: float  # of `label`
    suggested: str | None
    suggested_probability: float


@dataclass(frozen=True)
class Audit:
    """The labels that are probably wrong, from `audit`."""

    documents: int
    suspects: list[Suspect]  # those for which another label is likelier; least probable first
    conflicts: list[list[Entry]]  # copies of one text, with more than one label among them
    unjudged: list[Entry]  # no other text could teach their label
    # Only for several labels: how often each is probably "missing", and how often "wrong".
    per_label: dict[str, dict[str, int]] = dataclasses.field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


@takes_recipe_options
def audit(
    documents: Iterable[Document],
    recipe: RecipeChoice = "default",
    backend: str = "auto",
    *,
    folds: Whole | None = None,
    progress: ProgressChoice = None,
    **options: Unpack[RecipeOptions],
) -> Audit:
    """Find labels that are probably wrong, judging each by a model trained on the other folds.

    The recipe options, from `name` to `label_weights`, are those of `train`.

    Args:
        documents: Labelled `Document`s, such as those of `read_corpus`. They are read once.
        recipe: A built-in recipe's name, a JSON recipe file or a `Recipe`.
        backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
        folds: The number of folds; 5 unless the corpus is too small.
        progress: True for progress bars, or a function to call with each `Progress`.

    Returns:
        An `Audit`, with the likeliest mistakes first.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
        CorpusError: The documents cannot be read, or cannot be trained on.
    """
    recipe, xp = make_recipe(recipe, **options), load_backend(backend)
    entries: list[Entry] = []
    with reporting(progress) as report:
        [data] = count_corpus(_noted(documents, entries), [recipe], xp, report)

        def learn(training: Dataset) -> CountClassifier:
            return as_train_would(recipe, silent, training).without_caution().classifier()

        tests = reported(fair_folds(data, plain(folds), FOLDS), "cross-validating", report)
        answers, several = out_of_fold(data, tests, learn), data.targets.link.several
        suspects: list[Suspect] = []
        if several:
            entries = [dataclasses.replace(entry, label=None) for entry in entries]
        firsts: dict[tuple[int, int], int] = {}
        originals = {row: group[0] for group in data.copies.near for row in group}
        for row, found in answers.items():
            if firsts.setdefault((originals.get(row, row), data.targets.outcomes[row]), row) != row:
                continue  # a repeated text is judged once for each of its labels
            suspects += (_among_several if several else _for_one)(entries[row], found)
        suspects.sort(key=lambda suspect: (suspect.probability, suspect.number))

        copies = ([entries[row] for row in group] for group in data.copies.identical)
        conflicts = [group for group in copies if len({entry.labels for entry in group}) > 1]
        unjudged = [
            entry
            for row, entry in enumerate(entries)
            if row not in answers or not set(entry.labels).issubset(answers[row].labels)
        ]
        per_label = _per_label(data.targets.labels, suspects) if several else {}
        return Audit(len(entries), suspects, conflicts, unjudged, per_label)


def _suspect(entry: Entry, label: str | None, p: float, other: str | None, q: float) -> Suspect:
    return Suspect(entry.number, entry.id, label, entry.start, entry.labels, p, other, q)


def _for_one(entry: Entry, found: Prediction) -> Iterator[Suspect]:
    given = found.probabilities[entry.labels[0]]
    if found.label is not None and given < found.probability:
        yield _suspect(entry, entry.label, given, found.label, found.probability)


def _among_several(entry: Entry, found: Prediction) -> Iterator[Suspect]:
    for label, p in found.probabilities.items() if found.known_share else ():
        if p < 0.5 and label in entry.labels:
            yield _suspect(entry, label, p, None, 1 - p)
        elif p > 0.5 and label not in entry.labels:
            yield _suspect(entry, None, 1 - p, label, p)


def _per_label(labels: Iterable[str], suspects: list[Suspect]) -> dict[str, dict[str, int]]:
    missing = collections.Counter(suspect.suggested for suspect in suspects)
    wrong = collections.Counter(suspect.label for suspect in suspects)
    return {label: {"missing": missing[label], "wrong": wrong[label]} for label in labels}


def _noted(documents: Iterable[Document], entries: list[Entry]) -> Iterator[Document]:
    for number, document in enumerate(as_documents(labelled(documents)), 1):
        words = f"{document.title} {document.body}".split(maxsplit=_START)[:_START]
        labels = tuple(sorted(labels_of(document, number, may_be_none=True)))
        entries.append(Entry(number, document.id, document.label, " ".join(words)[:_START], labels))
        yield document
