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
from ..keywords import (
    LabelWeights,
    NameOrPath,
    Names,
    Number,
    Whole,
    WordList,
    options_for,
    plain,
)
from ..maxent.smoothing import SmoothingChoice
from ..progress import ProgressChoice, reported, reporting
from ..recipe import Recipe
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
    """A document for which another label is likelier than its own."""

    probability: float  # of `label`
    suggested: str
    suggested_probability: float


@dataclass(frozen=True)
class Audit:
    """The labels that are probably wrong, from `audit`."""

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
    folds: Whole | None = None,
    progress: ProgressChoice = None,
    name: str | None = None,
    normalisers: Names | None = None,
    both_scripts: bool | None = None,
    multi_label: bool | None = None,
    level_separator: str | None = None,
    segmenter: str | None = None,
    user_dict: WordList | None = None,
    pos_filter: bool | None = None,
    stopwords: WordList | None = None,
    template: NameOrPath | None = None,
    cutoff: Whole | None = None,
    smoothing: SmoothingChoice | None = None,
    trainer: str | None = None,
    iterations: Whole | None = None,
    tolerance: Number | None = None,
    label_weights: LabelWeights | None = None,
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
    options = options_for(Recipe, locals())
    recipe, xp = make_recipe(recipe, **options), load_backend(backend)
    entries: list[Entry] = []
    with reporting(progress) as report:
        [counts] = count_corpus(_noted(documents, entries), [recipe], xp, report)

        def without_doubt(training: Counts) -> Learnt:
            return fit_counts(training, recipe, last_use=True).credulous().learnt()

        tests = reported(fair_folds(counts, plain(folds), FOLDS), "cross-validating", report)
        answers, suspects = out_of_fold(counts, tests, without_doubt), []
        firsts: dict[tuple[int, int], int] = {}
        for row, found in answers.items():
            if firsts.setdefault((counts.originals[row], counts.outcomes[row]), row) != row:
                continue  # a repeated text is judged once for each of its labels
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
        for original, entry in zip(counts.identical, entries, strict=True):
            copies[original].append(entry)
        conflicts = [
            group for group in copies.values() if len({entry.label for entry in group}) > 1
        ]
        unjudged = [entry for row, entry in enumerate(entries) if row not in answers]
        return Audit(len(entries), suspects, conflicts, unjudged)


def _noted(documents: Iterable[Document], entries: list[Entry]) -> Iterator[Document]:
    for number, document in enumerate(as_documents(documents), 1):
        words = f"{document.title} {document.body}".split(maxsplit=_START)[:_START]
        entries.append(Entry(number, document.id, document.label or "", " ".join(words)[:_START]))
        yield document
