"""Training with thousands of labels, where a table of predicates by labels would not fit.

Two things are left out. As in the paper, a pair of a predicate and a label is a feature only if
some event has both. And each event chooses among a shortlist: its own label, and the few others
whose events look most like it. The rest have too little probability to matter.
"""

from __future__ import annotations

from array import array
from functools import cached_property
from typing import Any, NamedTuple

from ..backends.protocol import Accumulator, Arithmetic, Array, Matrix, Sparse
from ..backends.rows import rows_between, stacked
from .events import EventCollection
from .problem import Problem
from .smoothing import Smoothing
from .targets import targets_of

SHORTLIST = 24  # labels: benchmarks/many_labels.py measures what the rest would add
_CELLS_AT_A_TIME = 2_000_000


class ShortlistProblem(Problem):
    """Its "labels" are the places on a shortlist. Its weights are a column, with an entry for
    each of the `pairs`. Only the dual solver takes it."""

    def __init__(self, events: EventCollection, smoothing: Smoothing, xp: Arithmetic) -> None:
        super().__init__(events, smoothing, xp)
        self.labels = self.width = min(SHORTLIST, len(events.labels))
        self.pairs = xp.totals_by_label(events.contexts, events.outcomes, len(events.labels))
        choices = xp.matrix(_choices(events, self.pairs, self.labels, xp))
        self.matrix = _Shortlists(self.plain_matrix, choices, self.labels, xp)  # type: ignore[assignment]

    @cached_property
    def empirical(self) -> Array:
        firsts = array("i", [0]) * len(self.events)
        return targets_of(firsts, (), self.labels, self.smoothing, self.xp)

    def by_label(self, weights: Array) -> Array:
        return self.xp.table(weights, 1)


def _choices(events: EventCollection, pairs: Sparse, length: int, xp: Arithmetic) -> Sparse:
    """f(d, c) for each event d and each label c on its shortlist, with its own label first."""
    totals, labels = xp.floats(pairs.values), pairs.width
    squares = xp.matrix(pairs._replace(values=xp.to_array(totals * totals, "f")))
    lengths = xp.sqrt(
        xp.flat(squares.expectations(xp.table(xp.zeros(events.contexts.width) + 1, 1)))
    )
    centres = totals / xp.take(lengths + 1e-30, xp.integers(pairs.columns))
    cosines = xp.sparse_scorer(pairs._replace(values=xp.to_array(centres, "f")))

    def part(start: int) -> Sparse:
        own = events.outcomes[start : start + step]
        rows = rows_between(events.contexts, start, start + len(own), xp)
        likeness = xp.flat(cosines.scores(rows))
        xp.put(likeness, xp.arange(len(own)) * labels + xp.integers(own), xp.zeros(len(own)) + 1e30)
        return xp.pair_rows(rows, pairs, xp.highest(xp.table(likeness, labels), length))

    step = max(_CELLS_AT_A_TIME // labels, 1)
    return stacked(map(part, range(0, len(events), step)), len(pairs.columns), xp)


class _Shortlists(NamedTuple):
    plain: Matrix
    choices: Matrix
    length: int
    xp: Arithmetic

    def squared_norms(self) -> Array:
        return self.plain.squared_norms()

    def accumulator(self, labels: int, limit: float) -> Accumulator:
        return _Accumulator(self.choices.accumulator(1, 2 * limit), self.length, self.xp)


class _Accumulator(NamedTuple):
    choices: Accumulator
    length: int
    xp: Arithmetic

    def select(self, rows: Array) -> Any:
        places = self.xp.arange(len(rows) * self.length)
        starts = self.xp.take(rows, places // self.length) * self.length
        return self.choices.select(starts + places % self.length)

    def scores(self, selection: Any) -> Array:
        return self.xp.table(self.xp.flat(self.choices.scores(selection)), self.length)

    def add(self, selection: Any, coefficients: Array) -> None:
        self.choices.add(selection, self.xp.table(self.xp.flat(coefficients), 1))

    def weights(self) -> Array:
        return self.choices.weights()

    def copy(self) -> Accumulator:
        return self._replace(choices=self.choices.copy())
