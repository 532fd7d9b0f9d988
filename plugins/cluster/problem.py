"""The objective is a sum over the rows, so each part of the rows can stay on its worker.

For a pass, the caller sends out the weights. Each part states the ordinary `Problem` of its own
rows, and the workers add up what the parts find. Only that sum comes back.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate, pairwise
from operator import add
from typing import Any, NamedTuple, NoReturn

from maxent_tc import CorpusError, RecipeError
from maxent_tc.plugin import Arithmetic, Array, Backend, Design, Events, Held, Problem, Sparse

from .tasks import Workers

_BYTES_FOR_A_WEIGHT = 80  # its copies during a sum, and as much room again for the rows


class ClusterDesign(Design):
    def __init__(
        self, workers: Workers, parts: Sequence[Held], sizes: Sequence[int], width: int
    ) -> None:
        """Each part is a `Sparse` of so many consecutive rows."""
        self.workers, self.parts, self.sizes, self.width = workers, parts, sizes, width
        self.problem_class = ClusterProblem

    def matrix(self, xp: Arithmetic, scale: float = 1.0, shift: float = 0.0) -> NoReturn:
        raise RecipeError("this trainer needs every row at once, so it cannot use a cluster")

    def smallest_value(self, xp: Arithmetic) -> float:
        return min(self._of_parts(Design.smallest_value))

    def squared_length(self, xp: Arithmetic, shift: float = 0.0) -> float:
        return sum(self._of_parts(partial(Design.squared_length, shift=shift)))

    def _of_parts(self, measure: Callable[[Design, Arithmetic], float]) -> list[float]:
        found = (self.workers.submit(_measured, part, measure) for part in self.parts)
        return list(self.workers.cluster.gather(found))


class _Probabilities:
    """Stands for the table of p(c|d), which only the workers ever have."""

    def __init__(self, problem: ClusterProblem, weights: Array) -> None:
        self.problem, self.weights = problem, problem.workers.share(weights)

    @cached_property
    def sums(self) -> tuple[float, Array]:
        return self.problem.summed(_likelihood_and_expected, self.weights)  # type: ignore[no-any-return]


class _Part(NamedTuple):
    rows: Held
    rest: Held  # its targets, and all else that its `Problem` needs


class ClusterProblem(Problem):
    """Every member that is a sum over the events is summed over the parts."""

    design: ClusterDesign

    @property
    def workers(self) -> Workers:
        return self.design.workers

    @property
    def start(self) -> Array:
        return _as_sent(super().start, self)

    def likelihood_and_gradient(self, weights: Array) -> tuple[float, Array]:
        likelihood, gradient = self.summed(_likelihood_and_gradient, self.workers.share(weights))
        return likelihood, gradient

    def probabilities(self, weights: Array) -> Any:
        return _Probabilities(self, weights)

    def log_likelihood(self, p: Any) -> float:
        return float(p.sums[0])

    def expected(self, p: Any) -> Any:
        return p.sums[1]

    @cached_property
    def observed(self) -> Any:
        return self.summed(_observed, ())[0]

    @property
    def seen_pairs(self) -> Any:
        return self._summed_over(self._parts_with(None), _seen_pairs, ())[0]

    @cached_property
    def largest_feature_sum(self) -> float:
        found = (
            self.workers.submit(_of_part, *part, _largest_sum, ()) for part in self._held_parts
        )
        return float(max(self.workers.cluster.gather(found)))

    def expected_sums(self, p: Any) -> Any:
        return self.summed(_expected_sums, p.weights)[0]

    def tilted(self, p: Any, deltas: Array, features: Array) -> Any:
        return self.summed(partial(_tilted, deltas=deltas, features=features), p.weights)

    def summed(self, function: Callable[..., tuple[Any, ...]], arguments: Held) -> Any:
        """Of `function(a part's problem, *arguments)`, item by item."""
        return self._summed_over(self._held_parts, function, arguments)

    def _summed_over(
        self, parts: list[_Part], function: Callable[..., Any], arguments: Held
    ) -> Any:
        cluster = self.workers.cluster
        sums = [self.workers.submit(_of_part, *part, function, arguments) for part in parts]
        while len(sums) > 1:  # in pairs, so that no worker has to fetch them all
            pairs = (sums[first : first + 2] for first in range(0, len(sums), 2))
            sums = [cluster.submit(_added, *pair) if pair[1:] else pair[0] for pair in pairs]
        [total] = cluster.gather(sums)
        return total

    @cached_property
    def _held_parts(self) -> list[_Part]:
        return self._parts_with(None if self.smoothing.variance else self.cells)

    def _parts_with(self, cells: Array | None) -> list[_Part]:
        """With no prior, the features are those of the whole corpus and not of one part."""
        self._require_memory()
        smoothing = replace(self.smoothing, targets=None)  # the targets have been smoothed already
        ends = pairwise(accumulate(self.design.sizes, initial=0))
        return [
            _Part(rows, self.workers.share(self.targets.take(range(*end)), smoothing, cells))
            for rows, end in zip(self.design.parts, ends, strict=True)
        ]

    def _require_memory(self) -> None:
        """Or Dask would pause its workers, and wait for ever."""
        weights, memory = math.prod(self.design.shape(self.labels)), self.workers.cluster.memory
        if (needed := weights * _BYTES_FOR_A_WEIGHT) > memory:
            raise CorpusError(
                f"every worker holds all {weights:,} weights, so it needs about "
                f"{needed / 1e6:,.0f} MB, but has {memory / 1e6:,.0f} MB: "
                "give it more, or use a higher --cutoff"
            )


# The rest runs on the workers.


def _measured(rows: Sparse, measure: Callable[[Design, Arithmetic], float], xp: Backend) -> float:
    return measure(Design(rows), xp)


def _of_part(
    rows: Sparse, rest: Any, function: Callable[..., Any], arguments: Any, xp: Backend
) -> Any:
    targets, smoothing, cells = rest
    problem = Problem(Events(Design(rows), targets), smoothing, xp)
    if cells is not None:
        problem.cells = cells
    return function(problem, *arguments)


def _added(ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(add, ours, theirs))


def _as_sent(vector: Array, problem: Problem) -> Array:
    """Single precision halves what travels, and is plenty for the tolerance of 'auto' smoothing."""
    return problem.xp.single_precision(vector) if problem.smoothing.automatic else vector


def _likelihood_and_gradient(problem: Problem, weights: Array) -> tuple[float, Array]:
    likelihood, gradient = problem.likelihood_and_gradient(weights)
    return likelihood, _as_sent(gradient, problem)


def _likelihood_and_expected(problem: Problem, weights: Array) -> tuple[float, Array]:
    p = problem.probabilities(weights)
    return problem.log_likelihood(p), problem.expected(p)


def _observed(problem: Problem) -> tuple[Array]:
    return (problem.observed,)


def _seen_pairs(problem: Problem) -> tuple[Array]:
    return (problem.seen_pairs,)


def _largest_sum(problem: Problem) -> float:
    return problem.largest_feature_sum


def _expected_sums(problem: Problem, weights: Array) -> tuple[Array]:
    return (problem.expected_sums(problem.probabilities(weights)),)


def _tilted(problem: Problem, weights: Array, deltas: Array, features: Array) -> Any:
    return problem.tilted(problem.probabilities(weights), deltas, features)
