"""The design matrix, with a row of feature values for each event, and the weights that score it.

The trainers reach the events only through these two classes, so a subclass is free to hold them
in some other way, as `shortlist.py` does.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..backends.protocol import Accumulator, Arithmetic, Array, Matrix, Sparse
from .targets import Targets
from .weights import Pairs


class Design:
    pairs: Pairs | None = None  # the (predicate, label) pairs that have a weight, if not all do

    def __init__(self, rows: Sparse) -> None:
        self.rows, self.width = rows, rows.width
        self._matrices: dict[tuple[str, float, float], Matrix] = {}

    def shape(self, labels: int) -> tuple[int, int]:
        """Of its table of weights."""
        return self.width, labels

    def matrix(self, xp: Arithmetic, scale: float = 1.0, shift: float = 0.0) -> Matrix:
        """For sums over all the events, with scale * value + shift in place of each value."""
        if (key := (xp.NAME, scale, shift)) not in self._matrices:  # several priors share it
            rows = self.rows
            if (scale, shift) != (1, 0):
                values = xp.floats(rows.values) * scale + array("f", [shift])[0]
                rows = rows._replace(values=xp.to_array(values, "f"))
            self._matrices[key] = xp.matrix(rows)
        return self._matrices[key]

    def scores_of(self, contexts: Sparse, table: Array, xp: Arithmetic, shift: float = 0) -> Array:
        """For contexts that are not in the design, under a table of its weights."""
        return Design(contexts).matrix(xp, shift=shift).scores(table)

    def smallest_value(self, xp: Arithmetic) -> float:
        return xp.smallest(xp.floats(self.rows.values))

    def empirical(self, targets: Targets, xp: Arithmetic) -> Array:
        """p̃(c|d), with the columns that `Weights.scores` has."""
        return targets.table(xp)

    def zero_weights(self, matrix: Matrix, targets: Targets, limit: float) -> Weights:
        """For its own `matrix`. `limit` bounds the sum of all that will be added to a label."""
        return Weights(matrix.accumulator(len(targets.labels), limit, targets.link.several))


class Weights:
    """λ, built up as a sum of events."""

    def __init__(self, accumulator: Accumulator) -> None:
        self._accumulator = accumulator
        self._rows: Array | None = None
        self._selection: Any = None

    def parts(self, rows: Array) -> Iterable[Array]:
        """These rows, in parts. A batch must stay within one part."""
        return [rows]

    def scores(self, rows: Array) -> Array:
        """Σ λ_i f_i(d, c) for these events."""
        return self._accumulator.scores(self._selected(rows))

    def add(self, rows: Array, change: Array) -> None:
        """λ += Σ_d f(d) change(d), for a table of these events by labels."""
        self._accumulator.add(self._selected(rows), change)

    def scores_of(self, contexts: Sparse) -> Array:
        """For contexts that are not in the design."""
        return self._accumulator.scores_of(contexts)

    def table(self) -> Array:
        """Predicates by labels, or one column with an entry for each of the design's `pairs`."""
        return self._accumulator.weights()

    def _selected(self, rows: Array) -> Any:
        if rows is not self._rows:  # a step scores its batch, and then adds the same batch
            self._rows, self._selection = rows, self._accumulator.select(rows)
        return self._selection


class Events(NamedTuple):
    """All that a trainer needs of an event collection."""

    design: Design
    targets: Targets
