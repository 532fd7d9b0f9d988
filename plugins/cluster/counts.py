"""Counts whose blocks are on the workers."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any, NamedTuple, cast

from maxent_tc import Recipe
from maxent_tc.plugin import (
    Array,
    Backend,
    Block,
    Counts,
    Design,
    DocumentCounter,
    Featuriser,
    Held,
    Schema,
    Sparse,
    blocks_of,
    stacked,
)

from .problem import ClusterDesign
from .tasks import Workers

_ENTRY_BYTES = 100  # of a worker's memory, for each value in a part of the rows: a pass takes 25


class Run(NamedTuple):
    """Consecutive rows, and the list of their blocks."""

    held: Held
    start: int
    stop: int


@dataclass
class HeldBlocks:
    """To iterate over it brings the blocks to the caller, a part at a time."""

    workers: Workers
    runs: list[Run]

    @property
    def documents(self) -> int:
        return self.runs[-1].stop if self.runs else 0

    def __iter__(self) -> Iterator[Block]:
        return chain.from_iterable(self.workers.cluster.gather(run.held for run in self.runs))

    def append(self, held: Held, documents: int) -> None:
        if documents:
            self.runs.append(Run(held, self.documents, self.documents + documents))

    def take(self, rows: Sequence[int]) -> HeldBlocks:
        taken = HeldBlocks(self.workers, [])
        for held, start, stop in self.runs:
            inside = rows[bisect_left(rows, start) : bisect_left(rows, stop)]
            if 0 < len(inside) < stop - start:
                held = self.workers.submit(_take, held, array("i", (row - start for row in inside)))
            taken.append(held, len(inside))
        return taken

    def frequencies(self, groups: Sequence[int], terms: int) -> dict[int, Array]:
        """For each group of documents and each term, the documents that have it."""
        cluster, xp = workers = self.workers
        found = (workers.submit(_frequencies, held, groups[a:b]) for held, a, b in self.runs)
        totals = defaultdict[int, Array](lambda: xp.zeros(terms))
        for group, numbers, documents in chain.from_iterable(cluster.gather(found)):
            xp.add_at(totals[group], numbers, documents)
        return totals


@dataclass(frozen=True)
class ClusterCounts(Counts):
    blocks: HeldBlocks  # type: ignore[assignment]
    recipe: Recipe

    @classmethod
    def of(
        cls, blocks: HeldBlocks, counter: DocumentCounter, schema: Schema, recipe: Recipe
    ) -> ClusterCounts:
        df = blocks.frequencies(array("i", [0]) * blocks.documents, len(counter))[0]
        return cls(blocks.workers.xp, counter, blocks, blocks.documents, schema, df, recipe)

    def take(self, rows: Sequence[int]) -> Counts:
        return self.of(self.blocks.take(rows), self.counter, self.schema, self.recipe)

    def copy(self) -> Counts:
        return replace(self, blocks=replace(self.blocks, runs=list(self.blocks.runs)))

    def blocks_of(self, rows: Sequence[int]) -> Iterator[Block]:
        return iter(self.blocks.take(rows))

    def df_of_rows(self, rows: Sequence[int]) -> Array:
        return self.take(rows).df

    def by_row(self, function: Callable[..., Array], *arguments: Any) -> Iterator[Array]:
        workers = self.blocks.workers
        shared = workers.share(*arguments)
        found = (workers.submit(_by_row, run.held, function, shared) for run in self.blocks.runs)
        return chain.from_iterable(workers.cluster.gather(found))

    def document_frequencies(self, groups: Sequence[int]) -> Iterator[tuple[int, Array, Array]]:
        totals = self.blocks.frequencies(groups, len(self.counter))
        for group in sorted(totals):
            numbers = self.xp.nonzero(total := totals.pop(group))
            yield group, numbers, self.xp.take(total, numbers)

    def into_design(self, featuriser: Featuriser, terms: Array, further: Sequence[Block]) -> Design:
        workers, runs = self.blocks.workers, self.blocks.runs
        # Rows are made from the statistics of the terms, so their spellings need not travel.
        unspelt = featuriser.vocabulary._replace(terms=cast(Any, range(len(terms))))
        shared = workers.share(self.recipe, unspelt, self.xp.to_array(self.numbering(terms), "i"))
        # Each part of the rows costs a whole gradient in every pass, so they are as few as may be.
        size = (
            self.xp.total(self.counted_df) * len(self.recipe.parsed_template.rules) * _ENTRY_BYTES
        )
        rounds = math.ceil(size / (workers.cluster.memory * workers.cluster.workers)) or 1
        count = min(rounds * workers.cluster.workers, len(runs))
        ends = pairwise(len(runs) * part // count for part in range(count + 1))
        joined, parts, sizes = [runs[first:end] for first, end in ends], [], []
        for some in joined:
            more = list(further) if some is joined[-1] else []
            rows = [
                workers.submit(_rows, run.held, more * (run is some[-1]), shared) for run in some
            ]
            parts.append(workers.submit(_stacked, *rows))
            sizes.append(some[-1].stop - some[0].start + sum(len(block.sizes) for block in more))
        runs.clear()  # so that the workers can forget the counts
        return ClusterDesign(workers, parts, sizes, featuriser.width)


def _take(blocks: list[Block], rows: Sequence[int], xp: Backend) -> list[Block]:
    return list(blocks_of(blocks, rows, xp))


def _frequencies(blocks: list[Block], groups: Sequence[int], xp: Backend) -> list[Any]:
    return list(xp.document_frequencies(blocks, groups))


def _rows(blocks: list[Block], further: list[Block], shared: Any, xp: Backend) -> Sparse:
    recipe, vocabulary, numbering = shared
    featuriser = Featuriser(recipe.extractor(), recipe.parsed_template, vocabulary, xp)
    numbers = xp.integers(numbering)
    kept = (xp.renumber(block, numbers) for block in blocks + further)
    return stacked(map(featuriser.rows, kept), featuriser.width, xp)


def _stacked(*arguments: Any) -> Sparse:
    *parts, xp = arguments
    return stacked(parts, parts[0].width, xp)


def _by_row(
    blocks: list[Block], function: Callable[..., Array], arguments: Any, xp: Backend
) -> list[Array]:
    return [function(block, *arguments, xp) for block in blocks]
