"""Siblings share what they learn: a parent has weights too, which count for all its children.

The feature f(w, parent) has the value of w, times a constant, for every label below the parent.
So a label's weight for w is its own plus a part of its ancestors', and the model keeps that sum.
"""

from __future__ import annotations

from array import array
from itertools import accumulate
from typing import Any, NamedTuple

from ..backends.protocol import Accumulator, Arithmetic, Array, Matrix, Sparse
from .events import EventCollection
from .hierarchy import Hierarchy
from .problem import Problem
from .smoothing import Smoothing

_PARENT_VALUE = 0.5  # benchmarks/several_labels.py measures what sharing gains


def problem_for(
    events: EventCollection, smoothing: Smoothing, xp: Arithmetic, level_separator: str
) -> Problem:
    """Sharing is a prior over the weights, so with no prior it would change nothing."""
    if level_separator and smoothing.variance and not smoothing.off_value:
        members = Hierarchy(events.labels, level_separator).members.values()
        if families := [labels for labels in members if len(labels) > 1]:
            return SharingProblem(events, smoothing, xp, families)
    return Problem(events, smoothing, xp)


class _Tree:
    """Its nodes are the labels, and then the parents."""

    def __init__(self, labels: int, families: list[list[int]], xp: Arithmetic) -> None:
        paths = [[label] for label in range(labels)]
        for parent, family in enumerate(families, labels):
            for label in family:
                paths[label].append(parent)
        self.xp, self.labels, self.nodes = xp, labels, labels + len(families)
        self.deepest = max(range(labels), key=lambda label: len(paths[label]))
        nodes = array("i", [node for path in paths for node in path])
        values = array("f", [1 if node < labels else _PARENT_VALUE for node in nodes])
        offsets = array("q", accumulate(map(len, paths), initial=0))
        self.paths = xp.matrix(Sparse(offsets, nodes, values, self.nodes))

    def down(self, by_node: Array) -> Array:
        return self.xp.transposed(self.paths.scores(self.xp.transposed(by_node)))

    def up(self, by_label: Array) -> Array:
        return self.xp.transposed(self.paths.expectations(self.xp.transposed(by_label)))


class _SharedMatrix(NamedTuple):
    """Weights and expectations are by node. Scores and probabilities are by label."""

    plain: Matrix
    tree: _Tree

    def scores(self, weights: Array) -> Array:
        return self.tree.down(self.plain.scores(weights))

    def expectations(self, mass: Array) -> Array:
        return self.plain.expectations(self.tree.up(mass))

    def tilted(self, mass: Array, sums: Array, cells: Array, deltas: Array) -> tuple[Array, Array]:
        # The deepest label's f# stands for all. Too large an f# only shortens a step of IIS.
        xp, tree = self.tree.xp, self.tree
        largest = xp.take(xp.flat(sums), xp.arange(len(sums)) * tree.labels + tree.deepest)
        sums = xp.broadcast(xp.table(largest, 1), tree.nodes)
        return self.plain.tilted(tree.up(mass), sums, cells, deltas)

    def squared_norms(self) -> Array:
        return self.plain.squared_norms()

    def accumulator(self, labels: int, limit: float, whole: bool = False) -> Accumulator:
        inner = self.plain.accumulator(self.tree.nodes, limit * labels, whole=True)
        return _SharedAccumulator(inner, self.tree)


class _SharedAccumulator(NamedTuple):
    plain: Accumulator
    tree: _Tree

    def select(self, rows: Array) -> Any:
        return self.plain.select(rows)

    def scores(self, selection: Any) -> Array:
        return self.tree.down(self.plain.scores(selection))

    def add(self, selection: Any, coefficients: Array) -> None:
        self.plain.add(selection, self.tree.up(coefficients))

    def weights(self) -> Array:
        return self.plain.weights()

    def copy(self) -> Accumulator:
        return _SharedAccumulator(self.plain.copy(), self.tree)


class SharingProblem(Problem):
    def __init__(
        self,
        events: EventCollection,
        smoothing: Smoothing,
        xp: Arithmetic,
        families: list[list[int]],
    ) -> None:
        super().__init__(events, smoothing, xp)
        self.tree = _Tree(self.labels, families, xp)
        self.matrix, self.width = _SharedMatrix(self.plain_matrix, self.tree), self.tree.nodes

    def by_label(self, weights: Array) -> Array:
        return self.tree.down(self.as_table(weights))

    def shortened(self, move: Array) -> Array:
        """A step of the dual solver moves the parents' weights too, so it must be shorter."""
        xp, shared = self.xp, self.tree.up(move)
        return move * (xp.row_sums(move * move) / (xp.row_sums(shared * shared) + 1e-30))
