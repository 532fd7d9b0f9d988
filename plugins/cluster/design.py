"""A design whose rows are on the workers: sums over its parts, and weights that visit each."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import Any, NoReturn

from maxent_tc import CorpusError, RecipeError
from maxent_tc.plugin import Arithmetic, Array, Backend, Design, Matrix, Sparse, Targets, Weights

from .dealing import Part
from .tasks import Workers

_BYTES_FOR_A_WEIGHT = 80  # its copies during a sum, and as much room again for the rows


class ClusterDesign(Design):
    def __init__(self, workers: Workers, parts: Sequence[Part], width: int) -> None:
        self.workers, self.parts, self.width = workers, parts, width
        self.events = sum(len(part.events) for part in parts)

    def matrix(self, xp: Arithmetic, scale: float = 1.0, shift: float = 0.0) -> Matrix:
        return _SummedMatrix(self, scale, shift)

    def smallest_value(self, xp: Arithmetic) -> float:
        found = (self.workers.submit(_smallest, part.held) for part in self.parts)
        return float(min(self.workers.cluster.gather(found)))

    def zero_weights(self, matrix: Matrix, targets: Targets, limit: float) -> Weights:
        assert isinstance(matrix, _SummedMatrix)
        return _VisitingWeights(matrix, targets, limit)


@dataclass(frozen=True)
class _SummedMatrix:
    """Each part does what a `Matrix` does. Results by event are joined, and the others added."""

    design: ClusterDesign
    scale: float
    shift: float

    def scores(self, weights: Array) -> Array:
        self._require_memory(weights)
        return self._joined(self._each("scores", [], [weights]))

    def expectations(self, mass: Array) -> Array:
        self._require_memory(mass)
        total: Array = reduce(add, self._each("expectations", [mass], []))
        return total

    def tilted(self, mass: Array, sums: Array, cells: Array, deltas: Array) -> tuple[Array, Array]:
        found = self._each("tilted", [mass, sums], [cells, deltas])
        values, slopes = reduce(lambda one, other: tuple(map(add, one, other)), found)
        return values, slopes

    def squared_norms(self) -> Array:
        return self._squared_norms

    def accumulator(self, labels: int, limit: float, whole: bool = False) -> NoReturn:
        raise RecipeError("this trainer needs every row at once, so it cannot use a cluster")

    @cached_property
    def _squared_norms(self) -> Array:
        return self._joined(self._each("squared_norms", [], []))

    def _each(self, method: str, by_event: list[Array], common: list[Array]) -> Iterator[Any]:
        """Each part gets its own rows of the tables `by_event`, and then all that is `common`."""
        cluster, xp = workers = self.design.workers
        shared, how = workers.share(*common), (self.scale, self.shift, method)
        return cluster.gather(
            workers.submit(
                _apply, held, *how, [xp.take(t, xp.integers(events)) for t in by_event], shared
            )
            for held, events in self.design.parts
        )

    def _joined(self, tables: Iterator[Array]) -> Array:
        xp, whole = self.design.workers.xp, None
        for part, table in zip(self.design.parts, tables, strict=True):
            if whole is None:
                columns = len(xp.flat(table[:1]))
                whole = xp.table(xp.zeros(self.design.events * columns), columns)
            xp.put(whole, xp.integers(part.events), table)
        assert whole is not None
        return whole

    def _require_memory(self, by_label: Array) -> None:
        """Or Dask would pause its workers, and wait for ever."""
        cluster, xp = self.design.workers
        weights = self.design.width * len(xp.flat(by_label[:1]))
        if (needed := weights * _BYTES_FOR_A_WEIGHT) > cluster.memory:
            raise CorpusError(
                f"with this trainer every worker holds all {weights:,} weights, so it needs about "
                f"{needed / 1e6:,.0f} MB, but has {cluster.memory / 1e6:,.0f} MB: "
                "give it more, or use a higher --cutoff"
            )


class _VisitingWeights(Weights):
    """The solver's steps follow one another, so workers could not share them. Instead each part
    comes to the caller in turn. λ is a table from the earlier turns, plus what this turn adds."""

    def __init__(self, matrix: _SummedMatrix, targets: Targets, limit: float) -> None:
        self._matrix, self._targets, self._limit = matrix, targets, limit
        self._xp = xp = matrix.design.workers.xp
        labels = len(targets.labels)
        self._table = xp.table(xp.zeros(matrix.design.width * labels), labels)
        self._places = xp.integers(xp.zeros(len(targets)))  # of each event, in its part
        for part in matrix.design.parts:
            xp.put(self._places, xp.integers(part.events), xp.arange(len(part.events)))

    def parts(self, rows: Array) -> Iterator[Array]:
        xp, design = self._xp, self._matrix.design
        is_wanted = bytearray(design.events)
        for row in xp.to_array(rows, "i"):
            is_wanted[row] = True
        arriving = design.workers.cluster.gather(part.held for part in design.parts)
        for part in design.parts:
            # In the corpus's order, from which the solver's stride draws evenly mixed batches.
            own = sorted(filter(is_wanted.__getitem__, part.events))
            yield from self._turn(Design(next(arriving)), xp.integers(own))

    def _turn(self, part: Design, rows: Array) -> Iterator[Array]:
        if len(rows):
            matrix = part.matrix(self._xp, self._matrix.scale, self._matrix.shift)
            self._earlier_scores = matrix.scores(self._table)
            self._added = part.zero_weights(matrix, self._targets, self._limit)
            yield rows
            self._table = self._table + self._added.table()
            del self._added  # it holds the part

    def scores(self, rows: Array) -> Array:
        places = self._xp.take(self._places, rows)
        return self._xp.take(self._earlier_scores, places) + self._added.scores(places)

    def add(self, rows: Array, change: Array) -> None:
        self._added.add(self._xp.take(self._places, rows), change)

    def scores_of(self, contexts: Sparse) -> Array:
        return self._xp.matrix(contexts).scores(self._table)

    def table(self) -> Array:
        return self._table


def _apply(
    rows: Sparse, scale: float, shift: float, method: str, own: Any, common: Any, xp: Backend
) -> Any:
    return getattr(Design(rows).matrix(xp, scale, shift), method)(*own, *common)


def _smallest(rows: Sparse, xp: Backend) -> float:
    return Design(rows).smallest_value(xp) if len(rows.values) else math.inf
