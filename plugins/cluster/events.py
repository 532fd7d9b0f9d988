"""Events whose rows are on the workers: sums over the parts, and sweeps from part to part."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add, getitem
from typing import Any, NamedTuple

from ...backends import load_backend
from ...backends.protocol import Accumulator, Arithmetic, Array, Matrix, Sparse
from ...maxent.batches import Crowding
from ...maxent.contexts import matrix_of
from ...maxent.dual import DualSolver
from ...maxent.events import EventCollection
from ...maxent.sharing import problem_for
from ...maxent.smoothing import Smoothing
from ...support.cluster import Cluster, Held


class Part(NamedTuple):
    held: Held
    rows: slice  # of the whole

    def own(self, rows: Sequence[int]) -> array[int]:
        """Those of these ascending rows that are in this part, by their numbers in it."""
        start, stop = self.rows.start, self.rows.stop
        inside = rows[bisect_left(rows, start) : bisect_left(rows, stop)]
        return array("i", (row - start for row in inside))


def followed_by(parts: Sequence[Part], held: Held, size: int) -> tuple[Part, ...]:
    start = parts[-1].rows.stop if parts else 0
    return (*parts, Part(held, slice(start, start + size)))


class PartedEvents(EventCollection):
    """It has no `contexts`. Each part holds its own, as `Sparse`."""

    def __init__(
        self, events: EventCollection, parts: Sequence[Part], cluster: Cluster, level_separator: str
    ) -> None:
        vars(self).update(vars(events))
        del self.contexts
        self.parts, self.cluster, self.level_separator = parts, cluster, level_separator
        self._sweep_elsewhere = _sweep

    def _smallest_value(self, xp: Arithmetic) -> float:
        found = (self.cluster.submit(_smallest, part.held, xp.NAME) for part in self.parts)
        return float(min(self.cluster.gather(found)))

    def _matrix(self, xp: Arithmetic, scale: float = 1.0, shift: float = 0.0) -> Matrix:
        return _PartedMatrix(self.parts, self.cluster, len(self.predicates), xp, scale, shift)


def _smallest(rows: Sparse, backend: str) -> float:
    xp = load_backend(backend)
    return xp.smallest(xp.floats(rows.values)) if len(rows.values) else math.inf


def _same(value: Any) -> Any:
    return value


def _apply(rows: Sparse, backend: str, scale: float, shift: float, name: str, *given: Any) -> Any:
    return getattr(matrix_of(rows, load_backend(backend), scale, shift), name)(*given)


@dataclass(frozen=True)
class _PartedMatrix:
    """Each part does what a `Matrix` does. Results by event are joined, and the others added."""

    parts: Sequence[Part]
    cluster: Cluster
    width: int
    xp: Arithmetic
    scale: float
    shift: float

    def _each(self, name: str, given: Callable[[slice], Sequence[Any]]) -> Iterator[Any]:
        how = self.xp.NAME, self.scale, self.shift, name
        return self.cluster.gather(
            self.cluster.submit(_apply, held, *how, *given(rows)) for held, rows in self.parts
        )

    def _joined(self, tables: Iterator[Array]) -> Array:
        xp, cells = self.xp, array("d")
        for table in tables:
            cells += xp.to_array(xp.flat(table), "d")
        return xp.table(xp.floats(cells), len(cells) // self.parts[-1].rows.stop)

    def scores(self, weights: Array) -> Array:
        shared = self.cluster.submit(_same, weights)  # so it goes to each worker once
        return self._joined(self._each("scores", lambda rows: [shared]))

    def expectations(self, mass: Array) -> Array:
        total: Array = reduce(add, self._each("expectations", lambda rows: [mass[rows]]))
        return total

    def tilted(self, mass: Array, sums: Array, cells: Array, deltas: Array) -> tuple[Array, Array]:
        shared = [self.cluster.submit(_same, each) for each in (cells, deltas)]
        found = self._each("tilted", lambda rows: [mass[rows], sums[rows], *shared])
        values, slopes = reduce(lambda one, other: tuple(map(add, one, other)), found)
        return values, slopes

    def squared_norms(self) -> Array:
        return self._squared_norms

    @cached_property
    def _squared_norms(self) -> Array:
        return self._joined(self._each("squared_norms", lambda rows: []))

    def accumulator(self, labels: int, limit: float, whole: bool = False) -> Accumulator:
        return _Weights(self, self.xp.table(self.xp.zeros(self.width * labels), labels))


class _Weights(NamedTuple):
    """λ between sweeps."""

    matrix: _PartedMatrix
    table: Array

    def select(self, rows: Array) -> Array:
        return rows

    def scores(self, selection: Array) -> Array:
        return self.matrix.xp.take(self.matrix.scores(self.table), selection)

    def add(self, selection: Array, coefficients: Array) -> None:
        raise NotImplementedError("on a cluster, only a sweep on the workers adds to the weights")

    def weights(self) -> Array:
        return self.table

    def copy(self) -> _Weights:
        return self._replace(table=self.matrix.xp.copy(self.table))


class _Baton(NamedTuple):
    """What each part hands to the next."""

    weights: array[float]
    crowding: Crowding
    gap: float


class _Leg(NamedTuple):
    """One part's share of a sweep."""

    backend: str
    smoothing: Smoothing
    level_separator: str
    variance: float
    sweeps: int
    events: tuple[Any, ...]  # all that `from_matrix` takes but the rows
    q: Array
    rows: array[int]


def _sweep(solver: DualSolver, rows: Array) -> float:
    """The parts take turns, each starting from the λ that the last one left. That is the ascent
    of one process in another order, whereas averaging parts trained apart would lose accuracy."""
    problem, xp, events = solver.problem, solver.problem.xp, solver.problem.events
    assert isinstance(events, PartedEvents)
    cluster, ascending = events.cluster, xp.to_array(rows, "q")
    parts = [(part, own) for part in events.parts if (own := part.own(ascending))]
    baton = _Baton(xp.to_array(solver.weights(), "f"), solver.crowding, 0.0)
    last: Held = None, baton
    shared = xp.NAME, problem.smoothing, events.level_separator, solver.variance, solver.sweeps

    def legs() -> Iterator[Held]:
        nonlocal last
        for (held, span), own in parts:
            labelling = events.labels, events.outcomes[span], events.weights[span]
            leg = _Leg(*shared, (*labelling, events.label_sets), solver.q[span], own)
            last = cluster.submit(_run_leg, held, leg, last)
            yield cluster.submit(getitem, last, 0)

    for q, (part, _) in zip(cluster.gather(legs()), parts, strict=True):
        xp.put(solver.q, xp.arange(len(q)) + part.rows.start, q)
    [(_, (weights, solver.crowding, gap))] = cluster.gather([last])
    table = solver.accumulator.weights()
    xp.put(table, xp.arange(len(table)), xp.table(xp.floats(weights), problem.width))
    solver.sweeps += 1
    return math.sqrt(gap / len(rows))


def _run_leg(contexts: Sparse, leg: _Leg, before: tuple[Any, _Baton]) -> tuple[Array, _Baton]:
    xp, (weights, crowding, gap) = load_backend(leg.backend), before[1]
    events = EventCollection.from_matrix(contexts, *leg.events)
    problem = problem_for(events, leg.smoothing, xp, leg.level_separator)
    start = xp.floats(weights)
    earlier = problem.matrix.scores(xp.table(start, problem.width))
    solver = DualSolver(problem, leg.variance, leg.variance, earlier)
    solver.q, solver.sweeps, solver.crowding = leg.q, leg.sweeps, replace(crowding)
    gap += solver.sweep(xp.integers(leg.rows)) ** 2 * len(leg.rows)
    return solver.q, _Baton(xp.to_array(start + solver.weights(), "f"), solver.crowding, gap)
