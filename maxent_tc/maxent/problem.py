"""The objective, stated once for every trainer. The model is its optimum.

    J(λ) = Σ_d Σ_c p̃(c|d) log p(c|d) - |λ|² / 2σ²

Here p is the model of equation 6, but for a margin that the true labels' scores must make up.
An event that has a weight counts so many times in every sum.
Weights and expectations are vectors with an entry for each feature; p(c|d) is a table of events
by labels. Expectations are sums over events: the paper's factor 1/N cancels wherever they meet.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..backends.protocol import Arithmetic, Array, Matrix
from ..errors import RecipeError
from .design import Events
from .events import EventCollection
from .links import mean_log
from .smoothing import Smoothing


class WarmStart(NamedTuple):
    """Where the trainer ended on a similar problem: one with the same events and features."""

    weights: Array | None = None
    misses: Array | None = None  # p̃ - q, which the dual solver leaves in place of weights,
    variance: float = 0.0  # and the σ² that went with it


class Problem:
    def __init__(
        self,
        events: EventCollection | Events,
        smoothing: Smoothing,
        xp: Arithmetic,
        warm_start: WarmStart | None = None,
        old_scores: Array | None = None,
    ) -> None:
        """`old_scores` are those of a model that the weights are to be added to."""
        self.design, self.targets = events.design, events.targets
        if smoothing.targets:
            self.targets = self.targets.smoothed(smoothing.targets)
        self.events, self.smoothing, self.xp = events, smoothing, xp
        self.warm_start, self._old_scores = warm_start or WarmStart(), old_scores
        self.labels, self.link = len(self.targets.labels), self.targets.link
        self.event_weights = xp.table(xp.floats(self.targets.weights), 1)
        if smoothing.off_value:
            self.require_values_from(smoothing.off_value, "absolute discounting")

    @cached_property
    def matrix(self) -> Matrix:
        """Equation 16 as a sum: this has (value - ad) for the feature's label,"""
        return self.design.matrix(self.xp, shift=-self.smoothing.off_value)

    @cached_property
    def off_matrix(self) -> Matrix | None:
        """and this has ad for every label."""
        ad = self.smoothing.off_value
        return self.design.matrix(self.xp, scale=0, shift=ad) if ad else None

    # The objective.

    def probabilities(self, weights: Array) -> Array:
        """Equation 11: p(c|d) for every event."""
        scores = self.matrix.scores(self.as_table(weights))
        if self.head_start is not None:
            scores = scores + self.head_start
        return self.link.probabilities(scores, self.xp)

    @cached_property
    def head_start(self) -> Array | None:
        """What each score has besides λ. A margin puts the true labels that far behind."""
        if not (margin := self.smoothing.margin):
            return self._old_scores
        # The 0.5 cancels among the labels. In a yes or no, it gives "no" a margin to make up too.
        behind = (0.5 - self.empirical) * margin
        return behind if self._old_scores is None else behind + self._old_scores

    def log_likelihood(self, p: Array) -> float:
        """L = Σ_d Σ_c p̃(c|d) log p(c|d)."""
        return self.xp.total(mean_log(self.empirical, p, self.link, self.xp) * self.event_weights)

    def penalty(self, weights: Array) -> float:
        """|λ|² / 2σ², or 0 if there is no prior."""
        variance = self.smoothing.variance
        return self.xp.dot(weights, weights) / (2 * variance) if variance else 0.0

    def objective(self, weights: Array, p: Array | None = None) -> float:
        """J, which every trainer maximises. Give these weights' `p` if you have it."""
        p = self.probabilities(weights) if p is None else p
        return self.log_likelihood(p) - self.penalty(weights)

    # Its gradient, which is 0 where the constraints of equation 3 hold.

    @cached_property
    def empirical(self) -> Array:
        """p̃(c|d)."""
        return self.design.empirical(self.targets, self.xp)

    @cached_property
    def observed(self) -> Array:
        """Equation 1: Σ_d Σ_c p̃(c|d) f_i(d, c)."""
        return self.expected(self.empirical)

    def expected(self, p: Array) -> Array:
        """Equations 2 and 10: Σ_d Σ_c p(c|d) f_i(d, c)."""
        totals = self._expected_of_all_pairs(p)
        return totals if self.smoothing.variance else self.xp.take(totals, self.cells)

    def wanted(self, weights: Array) -> Array:
        """What `expected` equals at the optimum: `observed`, less λ/σ² under a prior."""
        variance = self.smoothing.variance
        return self.observed - weights / variance if variance else self.observed

    def likelihood_and_gradient(self, weights: Array) -> tuple[float, Array]:
        """L, and `observed` less `expected`."""
        p = self.probabilities(weights)
        return self.log_likelihood(p), self.expected(self.empirical - p)

    def objective_and_gradient(self, weights: Array) -> tuple[float, Array]:
        likelihood, gradient = self.likelihood_and_gradient(weights)
        if variance := self.smoothing.variance:
            gradient = gradient - weights / variance
        return likelihood - self.penalty(weights), gradient

    # Where a trainer starts, and how far it has to go.

    @property
    def start(self) -> Array:
        """Equation 8 starts from 0, but the weights of a similar problem are closer."""
        weights = self.warm_start.weights
        return self.xp.zeros(len(self.cells)) if weights is None else weights

    def distance(self, objective: float, gradient: Array) -> float:
        """Under a prior J can rise by σ² |gradient|² / 2 at most, which is the duality gap.
        Without one J may have no top, and the distance is that of the worst constraint."""
        if not (variance := self.smoothing.variance):
            return self._in_counts(gradient)
        return relative_gap(variance * self.xp.dot(gradient, gradient) / 2, objective)

    def largest_gap(self, weights: Array, expected: Array) -> float:
        """How far the worst constraint is from holding, in counts."""
        return self._in_counts(self.wanted(weights) - expected)

    def _in_counts(self, gradient: Array) -> float:
        return self.xp.largest(abs(gradient)) / self._one_count

    @cached_property
    def _one_count(self) -> float:
        """1, unless every total is smaller: tiny values or event weights are no success."""
        return min(self.xp.largest(abs(self.observed)), 1.0) or 1.0

    # What iterative scaling needs.

    def require_values_from(self, lowest: float, who: str) -> None:
        smallest = self.design.smallest_value(self.xp)
        if smallest < lowest * (1 - 1e-6):
            raise RecipeError(
                f"{who} needs feature values of {lowest:g} or more, but one is {smallest:.3g}"
            )

    @cached_property
    def feature_sums(self) -> Array:
        """f#(d, c) = Σ_i f_i(d, c)."""
        is_feature = self.as_table(self.xp.zeros(len(self.cells)) + 1)
        sums = self.matrix.scores(is_feature)
        if self.off_matrix:
            sums = sums + self.xp.row_sums(self.off_matrix.scores(is_feature))
        return sums * (self.event_weights > 0)

    @cached_property
    def largest_feature_sum(self) -> float:
        return self.xp.largest(self.feature_sums)

    def expected_sums(self, p: Array) -> Array:
        """Σ_d Σ_c p(c|d) f_i(d, c) f#(d, c)."""
        return self.expected(p * self.feature_sums)

    def tilted(self, p: Array, deltas: Array, features: Array) -> tuple[Array, Array]:
        """For some i: Σ_d Σ_c p(c|d) f_i(d, c) exp(δ_i f#(d, c)), and its derivative by δ_i."""
        cells, deltas = self.xp.take(self.cells, features), self.xp.take(deltas, features)
        parts = [m.tilted(mass, self.feature_sums, cells, deltas) for m, mass in self._parts(p)]
        values, slopes = zip(*parts, strict=True)
        return sum(values[1:], values[0]), sum(slopes[1:], slopes[0])

    # The features, as cells of the design's table of weights.

    @cached_property
    def cells(self) -> Array:
        """A pair of a predicate and a label that was never seen would need a weight of minus
        infinity, so it is a feature only where a prior holds it back."""
        if self.smoothing.variance:
            return self.xp.arange(math.prod(self.design.shape(self.labels)))
        return self.xp.nonzero(self.seen_pairs)

    @property
    def seen_pairs(self) -> Array:
        return self._expected_of_all_pairs(self.empirical)

    def as_table(self, weights: Array) -> Array:
        rows, columns = self.design.shape(self.labels)
        if len(weights) < rows * columns:
            weights, features = self.xp.zeros(rows * columns), weights
            self.xp.put(weights, self.cells, features)
        return self.xp.table(weights, columns)

    def _parts(self, p: Array) -> Iterator[tuple[Matrix, Array]]:
        yield self.matrix, p * self.event_weights
        if self.off_matrix:  # it counts whichever label is meant
            any_label = self.xp.broadcast(self.xp.row_sums(p), self.labels)
            yield self.off_matrix, any_label * self.event_weights

    def _expected_of_all_pairs(self, p: Array) -> Array:
        first, *others = (matrix.expectations(mass) for matrix, mass in self._parts(p))
        return self.xp.flat(sum(others, first))


def relative_gap(gap: float, objective: float) -> float:
    """The distance from the optimum: at 0.1, J can rise by 1% at most. It is a root because the
    gap shrinks as the square of the error in the weights."""
    return math.sqrt(gap / (abs(objective) or 1))
