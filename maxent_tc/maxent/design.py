"""The design matrix, which has a row of feature values for each event.

A `Problem` reaches the rows only through this class, so a subclass is free to hold them in some
other way, as `shortlist.py` does.
"""

from __future__ import annotations

from array import array
from typing import Any, NamedTuple

from ..backends.protocol import Arithmetic, Array, Matrix, Sparse
from .targets import Targets
from .weights import Pairs


class Design:
    pairs: Pairs | None = None  # the (predicate, label) pairs that have a weight, if not all do
    problem_class: Any = None  # a subclass of `Problem`, if the rows are summed elsewhere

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

    def squared_length(self, xp: Arithmetic, shift: float = 0.0) -> float:
        """The sum over the rows."""
        return xp.total(self.matrix(xp, shift=shift).squared_norms())

    def empirical(self, targets: Targets, xp: Arithmetic) -> Array:
        """p̃(c|d), with the columns that the matrix's scores have."""
        return targets.table(xp)


class Events(NamedTuple):
    """All that a trainer needs of an event collection."""

    design: Design
    targets: Targets
