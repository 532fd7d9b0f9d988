"""The constraints of equation 3, stated once for every trainer.

Weights and expectations are vectors with an entry for each feature; p(c|d) is a table of events
by labels. Expectations are sums over events: the paper's factor 1/N cancels wherever they meet.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ..backends.protocol import Arithmetic, Array, Matrix
from ..errors import RecipeError
from .events import EventCollection
from .links import ONE_LABEL, SEVERAL_LABELS
from .smoothing import Smoothing
from .targets import targets_of

Steps = Iterator[tuple[Array, float]]  # from a trainer: its weights, and how far they are off


class Problem:
    def __init__(self, events: EventCollection, smoothing: Smoothing, xp: Arithmetic) -> None:
        self.events, self.smoothing, self.xp = events, smoothing, xp
        self.labels = self.width = len(events.labels)  # `width` counts any parents too
        self.link = SEVERAL_LABELS if events.label_sets else ONE_LABEL
        self.event_weights = xp.table(xp.floats(events.weights), 1)
        ad = smoothing.off_value
        # Equation 16 as a sum: (value - ad) for the feature's label, plus ad for every label.
        self.off_matrix: Matrix | None = None
        if ad:
            self.require_values_from(ad, "absolute discounting")
            self.off_matrix = events._matrix(xp, scale=0, shift=ad)
        self.matrix = self.plain_matrix = events._matrix(xp, shift=-ad)

    def require_values_from(self, lowest: float, who: str) -> None:
        smallest = self.events._smallest_value(self.xp)
        if smallest < lowest * (1 - 1e-6):
            raise RecipeError(
                f"{who} needs feature values of {lowest:g} or more, but one is {smallest:.3g}"
            )

    @cached_property
    def empirical(self) -> Array:
        """p̃(c|d)."""
        events = self.events
        return targets_of(events.outcomes, events.label_sets, self.labels, self.smoothing, self.xp)

    @cached_property
    def cells(self) -> Array:
        """The features, as cells of the table of predicates by labels. A pair never seen would
        need a weight of minus infinity, so it is a feature only where a prior holds it back."""
        if self.smoothing.variance:
            return self.xp.arange(len(self.events.predicates) * self.width)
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
        size = len(self.events.predicates) * self.width
        if len(weights) < size:
            weights, features = self.xp.zeros(size), weights
            self.xp.put(weights, self.cells, features)
        return self.xp.table(weights, self.width)

    def by_label(self, weights: Array) -> Array:
        """The table that a model keeps."""
        return self.as_table(weights)

    def _parts(self, p: Array) -> Iterator[tuple[Matrix, Array]]:
        yield self.matrix, p * self.event_weights
        if self.off_matrix:  # it counts whichever label is meant
            any_label = self.xp.broadcast(self.xp.row_sums(p), self.labels)
            yield self.off_matrix, any_label * self.event_weights

    def _expected_of_all_pairs(self, p: Array) -> Array:
        first, *others = (matrix.expectations(mass) for matrix, mass in self._parts(p))
        return self.xp.flat(sum(others, first))
