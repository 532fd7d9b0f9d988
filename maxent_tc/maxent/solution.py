"""What a trainer gives back."""

from __future__ import annotations

from collections.abc import Iterator

from ..backends.protocol import Array, Sparse
from .problem import Problem, WarmStart


class Solution:
    """Weights for a problem. The dual solver is one too, which spells them out only if asked."""

    def __init__(self, problem: Problem, weights: Array) -> None:
        self.problem, self._weights = problem, weights

    def weights(self) -> Array:
        return self._weights

    def table(self) -> Array:
        return self.problem.as_table(self.weights())

    def scores_of(self, contexts: Sparse) -> Array:
        """For contexts that are not among the events."""
        problem = self.problem
        shift = -problem.smoothing.off_value
        return problem.design.scores_of(contexts, self.table(), problem.xp, shift)

    def warm_start(self) -> WarmStart:
        return WarmStart(self.weights())


Steps = Iterator[tuple[Array | Solution, float]]  # from a trainer: weights, and their distance


def as_solution(problem: Problem, found: Array | Solution) -> Solution:
    return found if isinstance(found, Solution) else Solution(problem, found)
