"""The constraints of equation 3, stated once for every trainer.

Weights and expectations are vectors with an entry for each feature; p(c|d) is a table of events
by labels. Expectations are sums over events: the paper's factor 1/N cancels wherever they meet.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ..backends.protocol import Arithmetic, Array, Matrix
from ..errors import RecipeError
from .design import Events
from .events import EventCollection
from .smoothing import Smoothing

Steps = Iterator[tuple[Array, float]]  # from a trainer: its weights, and how far they are off


class Problem:
    def __init__(
        self, events: EventCollection | Events, smoothing: Smoothing, xp: Arithmetic
    ) -> None:
        self.design, self.targets = events.design, events.targets
        if smoothing.targets:
            self.targets = self.targets.smoothed(smoothing.targets)
        self.events, self.smoothing, self.xp = events, smoothing, xp
        self.labels, self.link = len(self.targets.labels), self.targets.link
        self.event_weights = xp.table(xp.floats(self.targets.weights), 1)
        ad = smoothing.off_value
        # Equation 16 as a sum: (value - ad) for the feature's label, plus ad for every label.
        self.off_matrix: Matrix | None = None
        if ad:
            self.require_values_from(ad, "absolute discounting")
            self.off_matrix = self.design.matrix(xp, scale=0, shift=ad)
        self.matrix = self.design.matrix(xp, shift=-ad)

    def require_values_from(self, lowest: float, who: str) -> None:
        smallest = self.design.smallest_value(self.xp)
        if smallest < lowest * (1 - 1e-6):
            raise RecipeError(
                f"{who} needs feature values of {lowest:g} or more, but one is {smallest:.3g}"
            )

    @cached_property
    def empirical(self) -> Array:
        """p̃(c|d)."""
        return self.design.empirical(self.targets, self.xp)

    @cached_property
    def cells(self) -> Array:
        """The features, as cells of the table of predicates by labels. A pair never seen would
        need a weight of minus infinity, so it is a feature only where a prior holds it back."""
        if self.smoothing.variance:
            return self.xp.arange(self.design.width * self.labels)
        return self.xp.nonzero(self._expected_of_all_pairs(self.empirical))

    @cached_property
    def observed(self) -> Array:
        """Equation 1: Σ_d Σ_c p̃(c|d) f_i(d, c)."""
        return self.expected(self.empirical)

    def expected(self, p: Array) -> Array:
        """Equations 2 and 10: Σ_d Σ_c p(c|d) f_i(d, c)."""
        return self.xp.take(self._expected_of_all_pairs(p), self.cells)

    def probabilities(self, weights: Array) -> Array:
        """Equation 11: p(c|d) for every event."""
        return self.link.probabilities(self.matrix.scores(self.as_table(weights)), self.xp)

    def wanted(self, weights: Array) -> Array:
        """What `expected` equals at the optimum: `observed`, less λ/σ² under a prior."""
        variance = self.smoothing.variance
        return self.observed - weights / variance if variance else self.observed

    def largest_gap(self, weights: Array, expected: Array) -> float:
        """How far the worst constraint is from holding, in counts."""
        return self.xp.largest(abs(self.wanted(weights) - expected)) / self._one_count

    @cached_property
    def _one_count(self) -> float:
        """1, unless every total is smaller: tiny values or event weights are no success."""
        return min(self.xp.largest(abs(self.observed)), 1.0) or 1.0

    @cached_property
    def feature_sums(self) -> Array:
        """f#(d, c) = Σ_i f_i(d, c)."""
        is_feature = self.as_table(self.xp.zeros(len(self.cells)) + 1)
        sums = self.matrix.scores(is_feature)
        if self.off_matrix:
            sums = sums + self.xp.row_sums(self.off_matrix.scores(is_feature))
        return sums * (self.event_weights > 0)

    def tilted(self, p: Array, deltas: Array, features: Array) -> tuple[Array, Array]:
        """For some i: Σ_d Σ_c p(c|d) f_i(d, c) exp(δ_i f#(d, c)), and its derivative by δ_i."""
        cells, deltas = self.xp.take(self.cells, features), self.xp.take(deltas, features)
        parts = [m.tilted(mass, self.feature_sums, cells, deltas) for m, mass in self._parts(p)]
        values, slopes = zip(*parts, strict=True)
        return sum(values[1:], values[0]), sum(slopes[1:], slopes[0])

    def as_table(self, weights: Array) -> Array:
        size = self.design.width * self.labels
        if len(weights) < size:
            weights, features = self.xp.zeros(size), weights
            self.xp.put(weights, self.cells, features)
        return self.xp.table(weights, self.labels)

    def _parts(self, p: Array) -> Iterator[tuple[Matrix, Array]]:
        yield self.matrix, p * self.event_weights
        if self.off_matrix:  # it counts whichever label is meant
            any_label = self.xp.broadcast(self.xp.row_sums(p), self.labels)
            yield self.off_matrix, any_label * self.event_weights

    def _expected_of_all_pairs(self, p: Array) -> Array:
        first, *others = (matrix.expectations(mass) for matrix, mass in self._parts(p))
        return self.xp.flat(sum(others, first))
