"""Training with thousands of labels, where a table of predicates by labels would not fit.

Two things are left out. As in the paper, a pair of a predicate and a label is a feature only if
some event has both. And each event chooses among a shortlist: its own label, and the few others
whose events look most like it. The rest have too little probability to matter.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..backends.protocol import Accumulator, Arithmetic, Array, Matrix, Sparse
from ..backends.rows import rows_between, stacked
from .design import Design
from .targets import Targets
from .weights import Pairs

SHORTLIST = 24  # labels: benchmarks/many_labels.py measures what the rest would add
_CELLS_AT_A_TIME = 2_000_000


class ShortlistDesign(Design):
    """To a trainer, the labels are the places on a shortlist, and the weights are one column."""

    def __init__(self, rows: Sparse, own: Sequence[int], totals: Sparse, xp: Arithmetic) -> None:
        """`own` has each event's label, and `totals` is the backend's `totals_by_label`."""
        super().__init__(rows)
        self._totals, self._length = totals, min(SHORTLIST, totals.width)
        choices = xp.matrix(_choices(rows, own, totals, self._length, xp))
        self._matrix = _Places(choices, xp.matrix(rows).squared_norms(), totals, self._length, xp)
        offsets, labels = xp.integers(totals.offsets), xp.integers(totals.columns)
        self.pairs = Pairs(xp.to_array(offsets, "q"), xp.to_array(labels, "i"))

    def shape(self, labels: int) -> tuple[int, int]:
        return len(self._totals.columns), 1

    def matrix(self, xp: Arithmetic, scale: float = 1.0, shift: float = 0.0) -> Matrix:
        return self._matrix

    def scores_of(self, contexts: Sparse, table: Array, xp: Arithmetic, shift: float = 0) -> Array:
        return _scores_of(contexts, self._totals, table, xp)

    def empirical(self, targets: Targets, xp: Arithmetic) -> Array:
        first = xp.table(xp.floats([1.0] + [0.0] * (self._length - 1)), self._length)
        return xp.take(first, xp.arange(len(targets)) * 0)


def _scores_of(contexts: Sparse, pairs: Sparse, weights: Array, xp: Arithmetic) -> Array:
    return xp.sparse_scorer(pairs._replace(values=xp.to_array(weights, "f"))).scores(contexts)


def _choices(
    events: Sparse, labels: Sequence[int], pairs: Sparse, length: int, xp: Arithmetic
) -> Sparse:
    """f(d, c) for each event d and each label c on its shortlist, with its own label first."""
    totals, width = xp.floats(pairs.values), pairs.width
    squares = xp.matrix(pairs._replace(values=xp.to_array(totals * totals, "f")))
    lengths = xp.sqrt(xp.flat(squares.expectations(xp.table(xp.zeros(events.width) + 1, 1))))
    centres = totals / xp.take(lengths + 1e-30, xp.integers(pairs.columns))
    cosines = xp.sparse_scorer(pairs._replace(values=xp.to_array(centres, "f")))

    def part(start: int) -> Sparse:
        own = labels[start : start + step]
        rows = rows_between(events, start, start + len(own), xp)
        likeness = xp.flat(cosines.scores(rows))
        xp.put(likeness, xp.arange(len(own)) * width + xp.integers(own), xp.zeros(len(own)) + 1e30)
        return xp.pair_rows(rows, pairs, xp.highest(xp.table(likeness, width), length))

    step = max(_CELLS_AT_A_TIME // width, 1)
    return stacked(map(part, range(0, len(labels), step)), len(pairs.columns), xp)


class _Places(NamedTuple):
    """The matrix of `_choices`, whose one column of results is seen as events by places."""

    choices: Matrix
    norms: Array
    pairs: Sparse
    length: int
    xp: Arithmetic

    def scores(self, weights: Array) -> Array:
        return self.xp.table(self.xp.flat(self.choices.scores(weights)), self.length)

    def expectations(self, mass: Array) -> Array:
        return self.choices.expectations(self._column(mass))

    def tilted(self, mass: Array, sums: Array, cells: Array, deltas: Array) -> tuple[Array, Array]:
        return self.choices.tilted(self._column(mass), self._column(sums), cells, deltas)

    def squared_norms(self) -> Array:
        return self.norms

    def accumulator(self, labels: int, limit: float, whole: bool = False) -> Accumulator:
        return _ByPlace(self.choices.accumulator(1, 2 * limit), self.pairs, self.length, self.xp)

    def _column(self, table: Array) -> Array:
        return self.xp.table(self.xp.flat(table), 1)


class _ByPlace(NamedTuple):
    """The same for an accumulator."""

    column: Accumulator
    pairs: Sparse
    length: int
    xp: Arithmetic

    def select(self, rows: Array) -> Any:
        places = self.xp.arange(len(rows) * self.length)
        starts = self.xp.take(rows, places // self.length) * self.length
        return self.column.select(starts + places % self.length)

    def scores(self, selection: Any) -> Array:
        return self.xp.table(self.xp.flat(self.column.scores(selection)), self.length)

    def add(self, selection: Any, coefficients: Array) -> None:
        self.column.add(selection, self.xp.table(self.xp.flat(coefficients), 1))

    def scores_of(self, features: Sparse) -> Array:
        return _scores_of(features, self.pairs, self.weights(), self.xp)

    def weights(self) -> Array:
        return self.column.weights()
