"""Turn a teacher's guesses into further rows of the table of targets."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ...document import Document, as_documents, batches
from ...errors import CorpusError, warn
from ...features.auxiliary import Guessed
from ...features.copies import find_copies
from ...features.counts import df_of
from ...features.dataset import Dataset
from ...features.fields import SchemaWatch
from ...features.one_pass import datasets_of
from ...features.privacy import kept_terms
from ...features.wording import wordings_of
from ...maxent.targets import Row
from ...output.display import listed
from ...recipe import Recipe
from ...support.progress import silent
from .guesses import Guess

_NEGLIGIBLE = 0.01  # a probability


class Teacher:
    def __init__(self, guesses: Iterable[Guess]) -> None:
        self._guesses = list(guesses)
        if not any(guess.probabilities for guess in self._guesses):
            raise CorpusError("the guessed documents have no labels")
        self._wordings, self._checked = array("q"), 0

    def watching(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The checked documents. If there are none, each guessed label's name stands in."""
        for document in as_documents(documents):
            self._wordings.extend(map(hash, wordings_of(document)))
            self._checked += 1
            yield document
        if not self._checked:
            given = [_given(guess, several=True) for guess in self._guesses]
            several = any(len(labels) > 1 for labels in given)
            names = set().union(*given, *(_given(guess, False) for guess in self._guesses))
            for label in sorted(names):
                yield Document(label, labels=[label]) if several else Document(label, label=label)

    def guessed(self, data: Dataset, recipe: Recipe) -> Guessed:
        """A guess of a checked text is left out, as it would give a held-out text's label away."""
        xp, several, pool = data.counts.xp, data.targets.link.several, self._counted(data)
        places, unknown = {str(c): n for n, c in enumerate(data.targets.labels)}, Counter[str]()
        checked_twins, seen = self._checked_twins(data, pool), set[int]()
        agreement, rows = dict[int, bool](), dict[int, Row]()
        for number, guess in enumerate(self._guesses):
            given, twins = _given(guess, several), checked_twins.get(number)
            if twins and guess.seen:
                seen.update(twins)
            elif twins:
                agreement[twins[0]] = given in map(set, data.targets.labels_of(twins))
            elif strangers := given - places.keys():
                unknown.update(strangers)
            elif (row := _row(guess, places, several)) or several:
                rows[number] = row
        if unknown:
            warn(
                f"{unknown.total():,} guess(es) were left out, as no checked document has their "
                f"label: {listed([repr(c[:30]) for c, _ in unknown.most_common()])}"
            )
        if not rows:
            raise CorpusError(
                "no guess is left: each is of a checked text, or has an unknown label"
            )
        kept = pool.one_of_each(pool.copies.identical, rows)
        pool = pool.take(kept)
        figures = {"documents": len(kept), "checked": self._checked, "seen": len(seen)}
        figures |= {"also_checked": len(agreement), "agreed": sum(agreement.values())}
        return Guessed(
            pool.counts.blocks,
            [rows[number] for number in kept],
            data.targets.labels,
            pool.counts.df,
            xp.nonzero(kept_terms(pool, recipe.cutoff)),
            frozenset(seen),
            figures,
        )

    def _counted(self, data: Dataset) -> Dataset:
        documents: Sequence[Document] = [
            replace(guess.document, label="?", labels=None, weight=1.0) for guess in self._guesses
        ]
        fitted = SchemaWatch(data.counts.schema, "a guessed text").fitted(documents)
        documents = fitted or [Document(each.body, each.title, "?") for each in documents]
        return datasets_of(batches(documents), [data.counts.counter], data.counts.xp, silent)[0]

    def _checked_twins(self, data: Dataset, pool: Dataset) -> dict[int, list[int]]:
        """For each guess that is the same text as some checked documents, their rows."""
        if not (checked := self._checked):
            return {}
        counts = data.counts
        blocks = [*counts.blocks_of(range(checked)), *pool.counts.blocks]
        df = df_of(blocks, len(counts.counter), counts.xp)
        both = replace(counts, blocks=blocks, documents=checked + len(pool), counted_df=df)
        guessed = chain.from_iterable(wordings_of(guess.document) for guess in self._guesses)
        twins: dict[int, list[int]] = {}
        for group in find_copies(both, [], self._wordings + array("q", map(hash, guessed))).linked:
            if rows := [row for row in group if row < checked]:
                twins |= {row - checked: rows for row in group[len(rows) :]}
        return twins


def _given(guess: Guess, several: bool) -> set[str]:
    p = guess.probabilities
    if several or not p:
        return {label for label in p if p[label] > 0.5}
    return {max(p, key=p.__getitem__)}


def _row(guess: Guess, places: dict[str, int], several: bool) -> Row:
    """A teacher may list only its likeliest labels, so the shares of one choice are rescaled."""
    row = {places[c]: p for c, p in guess.probabilities.items() if c in places and p >= _NEGLIGIBLE}
    total = 1.0 if several else sum(row.values())
    return {label: p / total for label, p in row.items()}
