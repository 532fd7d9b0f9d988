"""The exponential model: equations 6 and 7. A text classifier is this model over text features."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..backends.protocol import Arithmetic, Array, Sparse
from ..errors import MaxentError
from .contexts import Context, predicate_values
from .weights import WeightTable

P = TypeVar("P", float, Array)


@dataclass(frozen=True)
class MaxentModel:
    """p(c|d) = exp(Σ λ_i f_i(d, c)) / Z(d), over any predicates.

    Attributes:
        labels: The labels, in the order of each predicate's weights.
        weights: For each predicate, its λ for each label.
        off_value: A feature's value for the other labels: `ad` in equation 16.
        trace: What `fit(..., trace=True)` measured after each iteration.
        doubt: A share of the probability that calibration spreads evenly over the labels.
    """

    labels: Sequence[Any]
    weights: Mapping[Any, Sequence[float]] = field(repr=False)
    off_value: float = 0.0
    trace: Sequence[Any] = field(default=(), repr=False)
    doubt: float = 0.0

    def probabilities(self, context: Context) -> dict[Any, float]:
        """p(c|d) for each label, given a list of predicates or a mapping to their values."""
        scores = self.scores(predicate_values(context))
        return dict(zip(self.labels, self.distribution(scores), strict=True))

    def scores(self, values: Mapping[Any, float]) -> list[float]:
        """Σ λ_i f_i(d, c) for each label."""
        scores = [0.0] * len(self.labels)
        for predicate, value in values.items():
            # `off_value` times the sum of a predicate's weights goes to every label alike
            # and cancels in Z, which leaves value - off_value for the feature's own label.
            for label, weight in enumerate(self.weights.get(predicate, ())):
                scores[label] += weight * (value - self.off_value)
        return scores

    def distribution(self, scores: Sequence[float]) -> list[float]:
        """exp(score) / Z for each label."""
        top = max(scores)  # this cancels too, and keeps exp() from overflowing
        powers = [math.exp(score - top) for score in scores]
        z = sum(powers)
        p = [power / z for power in powers]
        return [doubted(each, self.doubt, len(p)) for each in p] if self.doubt else p

    def distributions(self, rows: Sparse, xp: Arithmetic) -> Array:
        """The same for many contexts at once, as a table. The predicates are column numbers."""
        if not isinstance(self.weights, WeightTable):
            raise MaxentError("only the model of a classifier has numbered predicates")
        if self.off_value:
            rows = rows._replace(values=xp.to_array(xp.floats(rows.values) - self.off_value, "f"))
        p = xp.softmax(self.weights.scorer(xp).scores(rows))
        return doubted(p, self.doubt, len(self.labels)) if self.doubt else p


def doubted(p: P, doubt: float, labels: int) -> P:
    return p * (1 - doubt) + doubt / labels
