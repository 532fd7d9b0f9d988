"""The `audit` function: which training labels are probably wrong."""

from __future__ import annotations

import collections
import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..backends import load_backend
from ..document import Document, as_documents
from ..features.counts import count_corpus
from ..features.template.parser import parse_template
from ..progress import Progress, Reporter, silent
from ..training.options import RecipeChoice, make_recipe
from ..validation.out_of_fold import fair_folds, held_out_scores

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
    template = parse_template(recipe.template)
    counted = count_corpus(_noted(documents, entries), recipe.extractor(), template, xp, progress)

    tests, suspects = fair_folds(counted, folds, FOLDS), []
    for done, rows in enumerate(tests):
        progress(Progress("cross-validating", done, len(tests)))
        table = xp.softmax(held_out_scores(counted, recipe, rows, silent))
        for row, best, p in zip(rows, xp.best(table), xp.to_rows(table), strict=True):
            if (given := p[counted.outcomes[row]]) < p[best]:
                suspect = Suspect(
                    **vars(entries[row]),
                    probability=given,
                    suggested=counted.labels[best],
                    suggested_probability=p[best],
                )
                suspects.append(suspect)
    suspects.sort(key=lambda suspect: (suspect.probability, suspect.number))

    copies = collections.defaultdict(list)
    for original, entry in zip(counted.originals, entries, strict=True):
        copies[original].append(entry)
    conflicts = [group for group in copies.values() if len({entry.label for entry in group}) > 1]
    judged = {row for rows in tests for row in rows}
    unjudged = [entry for row, entry in enumerate(entries) if row not in judged]
    return Audit(len(entries), suspects, conflicts, unjudged)


def _noted(documents: Iterable[Document], entries: list[Entry]) -> Iterator[Document]:
    for number, document in enumerate(as_documents(documents), 1):
        words = f"{document.title} {document.body}".split(maxsplit=_START)[:_START]
        entries.append(Entry(number, document.id, document.label or "", " ".join(words)[:_START]))
        yield document
