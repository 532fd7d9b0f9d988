"""Texts to sparse rows. The columns come in groups, which stand side by side."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from ..backends.counting import COUNT_STEP, Backend, Block, Counter
from ..backends.protocol import Array, Sparse
from ..document import Text
from .template.tree import Template
from .text.terms import Extractor
from .values import WordColumns, extra_attributes

BIAS = "(bias)"
# One sum counts two things: each known token adds 1, and a mark of punctuation this much more.
_PUNCTUATION = 2**26


class Vocabulary(NamedTuple):
    terms: Sequence[str]
    punctuation: array[int]  # these terms are features, but no sign that we know a text
    statistics: Mapping[str, array[float]]  # by name, a number for each term


class ColumnGroup(Protocol):
    width: int

    def rows(self, block: Block) -> Sparse: ...


class BiasColumn:
    """The same value in every document."""

    width = 1

    def __init__(self, value: float) -> None:
        self.value = value

    def rows(self, block: Block) -> Sparse:
        size = len(block.sizes)
        columns, values = array("i", [0]) * size, array("f", [self.value]) * size
        return Sparse(array("q", range(size + 1)), columns, values, 1)


class Featuriser:
    """A recipe's extractor and template, bound to a vocabulary and to one backend."""

    def __init__(
        self, extractor: Extractor, template: Template, vocabulary: Vocabulary, xp: Backend
    ) -> None:
        self.extractor, self.template, self.vocabulary, self.xp = (
            extractor,
            template,
            vocabulary,
            xp,
        )
        self.width = template.columns(len(vocabulary.terms))

    def on(self, xp: Backend) -> Featuriser:
        return (
            self
            if xp is self.xp
            else Featuriser(self.extractor, self.template, self.vocabulary, xp)
        )

    @functools.cached_property
    def words(self) -> WordColumns:
        terms, _, statistics = self.vocabulary
        return WordColumns(self.template, statistics, len(terms), self.xp)

    @functools.cached_property
    def groups(self) -> list[ColumnGroup]:
        return [self.words, BiasColumn(self.template.bias)] if self.template.bias else [self.words]

    @functools.cached_property
    def _counter(self) -> Counter:
        extras = extra_attributes(self.template)
        return self.xp.counter(self.extractor, extras, self.vocabulary.terms)

    def count(self, texts: Sequence[Text]) -> Block:
        return self._counter.count(texts)

    def rows(self, block: Block) -> Sparse:
        return functools.reduce(self.xp.beside, (group.rows(block) for group in self.groups))

    def row(self, title: str, body: str) -> dict[int, float]:
        """One text's feature values, by column."""
        found = self.rows(self.count([(title, body)]))
        return dict(zip(found.columns, found.values, strict=True))

    def term_of(self, column: int) -> str | None:
        """None for a column that belongs to no word."""
        number = column // self.template.slots
        return self.vocabulary.terms[number] if number < len(self.vocabulary.terms) else None

    @functools.cached_property
    def _marks(self) -> Array:
        xp, (terms, punctuation, _) = self.xp, self.vocabulary
        marks, places = xp.zeros(len(terms)) + 1, xp.integers(punctuation)
        xp.put(marks, places, xp.take(marks, places) + _PUNCTUATION)
        return marks

    def known_shares(self, block: Block, among: Array | None = None) -> list[float]:
        """`among` is 0 for the terms that are not to count as known."""
        xp = self.xp
        marks = xp.take(self._marks, block.terms) * (block.postings // COUNT_STEP)
        if among is not None:
            marks = marks * xp.take(among, block.terms)
        sums = xp.segment_sums(block.offsets, marks)
        shares = known_share(sums % _PUNCTUATION, sums // _PUNCTUATION, block.sizes)
        return xp.to_array(shares, "d").tolist()


def known_share(known: Any, punctuation: Any, tokens: Any) -> Any:
    """Of a text's tokens, punctuation aside. It takes numbers or arrays."""
    return (known - punctuation) / (tokens - punctuation + 1e-300)
