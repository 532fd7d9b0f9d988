"""Terms by documents: a corpus reduced to counts. Its texts are not kept."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, pairwise
from typing import Any

from ..backends.counting import Backend, Block
from ..backends.protocol import Array
from ..backends.rows import stacked
from ..maxent.design import Design
from ..support.threads import map_in_threads
from .documents import DocumentCounter
from .featuriser import Featuriser
from .fields import Schema
from .values import taken

_ROWS_AT_A_TIME = 5000


@dataclass(frozen=True)
class Counts:
    xp: Backend
    counter: DocumentCounter  # it numbers the terms
    blocks: list[Block]
    documents: int
    schema: Schema
    counted_df: Array  # for each term that had a number when the documents were counted

    @property
    def df(self) -> Array:
        """For each of the counter's terms, the documents that have it."""
        df = self.xp.zeros(len(self.counter))
        self.xp.put(df, self.xp.arange(len(self.counted_df)), self.counted_df)
        return df

    def take(self, rows: Sequence[int]) -> Counts:
        """These rows, which ascend."""
        df = self.df - self.df_of_rows(all_but(rows, self.documents))
        return replace(self, blocks=list(self.blocks_of(rows)), documents=len(rows), counted_df=df)

    def df_of_rows(self, rows: Sequence[int]) -> Array:
        return df_of(list(self.blocks_of(rows)), len(self.counter), self.xp)

    def copy(self) -> Counts:
        """One that can be used up while this one stays whole. It shares the blocks."""
        return replace(self, blocks=list(self.blocks))

    def blocks_of(self, rows: Sequence[int]) -> Iterator[Block]:
        """The counts of these rows, which ascend."""
        return blocks_of(self.blocks, rows, self.xp)

    def terms_of(self, rows: Sequence[int], among: Array | None = None) -> dict[int, array[int]]:
        """The terms of each of these rows, which ascend: their numbers, or places `among` some."""
        found, blocks = list["array[int]"](), self.blocks_of(rows)
        for block in blocks if among is None else self.keeping(among, blocks):
            terms, ends = self.xp.to_array(block.terms, "i"), self.xp.to_array(block.offsets, "q")
            found += [terms[start:end] for start, end in pairwise(ends)]
        return dict(zip(rows, found, strict=True))

    def terms_by_group(
        self, groups: Iterable[Sequence[int]], among: Array | None = None
    ) -> Iterator[list[array[int]]]:
        """The `terms_of` each group's rows. Only some groups are held at a time."""
        waiting, rows = list[Sequence[int]](), set[int]()
        for group in chain(groups, [()]):
            if waiting and not (group and len(rows) < _ROWS_AT_A_TIME):
                terms = self.terms_of(sorted(rows), among)
                yield from (list(map(terms.__getitem__, each)) for each in waiting)
                waiting, rows = [], set()
            waiting.append(group)
            rows.update(group)

    def by_row(self, function: Callable[..., Array], *arguments: Any) -> Iterator[Array]:
        """For each block, `function(block, *arguments, xp)`: a few numbers for each of its rows."""
        return (function(block, *arguments, self.xp) for block in self.blocks)

    def document_frequencies(self, groups: Sequence[int]) -> Iterator[tuple[int, Array, Array]]:
        """For each group of documents: its terms, and the documents with each."""
        return self.xp.document_frequencies(self.blocks, groups)

    def into_design(self, featuriser: Featuriser, terms: Array, further: Sequence[Block]) -> Design:
        """A row for each document, and then for those of the `further` blocks. This uses the
        counts up, so that a large corpus is never in memory twice."""
        self.blocks.reverse()
        own = (self.blocks.pop() for _ in range(len(self.blocks)))
        xp, numbers = self.xp, self.numbering(terms)
        each = map_in_threads if getattr(xp, "GAINS_FROM_THREADS", False) else map
        rows = each(lambda block: featuriser.rows(xp.renumber(block, numbers)), chain(own, further))
        return Design(stacked(rows, featuriser.width, xp))

    def keeping(self, terms: Array, blocks: Iterable[Block]) -> Iterator[Block]:
        """The blocks with only these terms, numbered in that order."""
        numbers = self.numbering(terms)
        return (self.xp.renumber(block, numbers) for block in blocks)

    def numbering(self, terms: Array) -> Array:
        return numbering(terms, len(self.counter), self.xp)


def all_but(rows: Iterable[int], count: int) -> array[int]:
    is_kept = bytearray([1]) * count
    for row in rows:
        is_kept[row] = 0
    return array("i", compress(range(count), is_kept))


def numbering(some: Array, terms: int, xp: Backend) -> Array:
    """For each of all the terms, its place among `some` of them, or -1."""
    numbers = xp.arange(terms) * 0 - 1
    xp.put(numbers, some, xp.arange(len(some)))
    return numbers


def df_of(blocks: Sequence[Block], terms: int, xp: Backend) -> Array:
    df, one_group = xp.zeros(terms), array("i", [0]) * sum(len(block.sizes) for block in blocks)
    for _, numbers, documents in xp.document_frequencies(blocks, one_group):
        xp.add_at(df, numbers, documents)
    return df


def blocks_of(blocks: Iterable[Block], rows: Sequence[int], xp: Backend) -> Iterator[Block]:
    start = 0
    for block in blocks:
        end = start + len(block.sizes)
        inside = rows[bisect_left(rows, start) : bisect_left(rows, end)]
        if len(inside) == len(block.sizes):
            yield block
        elif inside:
            yield part_of(block, xp.integers(inside) - start, xp)
        start = end


def part_of(block: Block, rows: Array, xp: Backend) -> Block:
    offsets, entries = xp.entries_of(block.offsets, rows)
    extras = {name: taken(column, entries, xp) for name, column in block.extras.items()}
    terms, postings = (taken(own, entries, xp, whole=True) for own in (block.terms, block.postings))
    return Block(offsets, terms, postings, extras, xp.take(block.sizes, rows))
