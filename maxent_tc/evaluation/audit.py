"""The `audit` function: which training labels are probably wrong."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..backends import load_backend
from ..document import Document, as_documents
from ..features.counts import Counts
from ..progress import Reporter, reported, silent
from ..training.counting import count_corpus
from ..training.fitting import fit_counts
from ..training.options import RecipeChoice, make_recipe
from ..validation.out_of_fold import Learnt, out_of_fold
from ..validation.splits import fair_folds

FOLDS = 5
_START = 40  # characters of each text that are kept


@dataclass(frozen=True)
class Entry:
    number: int  # its place in the corpus, from 1
    id: str | None
    label: str
    start: str  # of the title and body


@dataclass(frozen=True)
class Suspect(Entry):
    probability: float  # of `label`
    suggested: str
    suggested_probability: float


@dataclass(frozen=True)
class Audit:
    documents: int
    suspects: list[Suspect]  # those for which another label is likelier; least probable first
    conflicts: list[list[Entry]]  # copies of one text, with more than one label among them
    unjudged: list[Entry]  # no other text could teach their label

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def audit(
    documents: Iterable[Document],
    recipe: RecipeChoice = "default",
    backend: str = "auto",
    *,
    folds: int | None = None,
    progress: Reporter = silent,
    **options: Any,
) -> Audit:
    """Judge each label by a model trained on the other folds. `options` are those of `train`."""
    recipe, xp = make_recipe(recipe, **options), load_backend(backend)
    entries: list[Entry] = []
    [counts] = count_corpus(_noted(documents, entries), [recipe], xp, progress)

    def without_doubt(training: Counts) -> Learnt:
        # Doubt would put a floor under every wrong label, and so hide the worst of them.
        return fit_counts(training, recipe, last_use=True)._replace(doubt=0.0).learnt()

    tests = reported(fair_folds(counts, folds, FOLDS), "cross-validating", progress)
    answers, suspects = out_of_fold(counts, tests, without_doubt), []
    for row, found in answers.items():
        given = found.probabilities[entries[row].label]
        if found.label is not None and given < found.probability:
            suspect = Suspect(
                **vars(entries[row]),
                probability=given,
                suggested=found.label,
                suggested_probability=found.probability,
            )
            suspects.append(suspect)
    suspects.sort(key=lambda suspect: (suspect.probability, suspect.number))

    copies = collections.defaultdict(list)
    for original, entry in zip(counts.originals, entries, strict=True):
        copies[original].append(entry)
    conflicts = [group for group in copies.values() if len({entry.label for entry in group}) > 1]
    unjudged = [entry for row, entry in enumerate(entries) if row not in answers]
    return Audit(len(entries), suspects, conflicts, unjudged)


def _noted(documents: Iterable[Document], entries: list[Entry]) -> Iterator[Document]:
    for number, document in enumerate(as_documents(documents), 1):
        words = f"{document.title} {document.body}".split(maxsplit=_START)[:_START]
        entries.append(Entry(number, document.id, document.label or "", " ".join(words)[:_START]))
        yield document
