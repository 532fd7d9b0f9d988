"""The exponential model: equations 6 and 7. A text classifier is this model over text features."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..backends.protocol import Arithmetic, Array, Sparse
from ..errors import MaxentError
from .contexts import Context, predicate_values
from .doubt import Trust, doubted, mixture
from .weights import WeightTable


@dataclass(frozen=True)
class MaxentModel:
    """p(c|d) = exp(Σ λ_i f_i(d, c)) / Z(d), over any predicates.

    Attributes:
        labels: The labels, in the order of each predicate's weights.
        weights: For each predicate, its λ for each label.
        off_value: A feature's value for the other labels: `ad` in equation 16.
        trace: What `fit(..., trace=True)` measured after each iteration.
        doubt: A share of the probability that calibration spreads evenly over the labels.
        shares: Each label's share of the training events. It answers where nothing is known.
    """

    labels: Sequence[Any]
    weights: Mapping[Any, Sequence[float]] = field(repr=False)
    off_value: float = 0.0
    trace: Sequence[Any] = field(default=(), repr=False)
    doubt: float = 0.0
    shares: Sequence[float] = ()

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

    def distribution(self, scores: Sequence[float], trust: Trust | None = None) -> list[float]:
        """exp(score) / Z for each label, less whatever is doubted."""
        top = max(scores)  # this cancels too, and keeps exp() from overflowing
        powers = [math.exp(score - top) for score in scores]
        z = sum(powers)
        kept, even, uninformed = mixture(len(powers), self.doubt, trust)
        p = [power / z * kept + even for power in powers]
        if uninformed and self.shares:
            return [own + share * uninformed for own, share in zip(p, self.shares, strict=True)]
        return p

    # The same two steps for many contexts at once. Their predicates are column numbers.

    def table_of_scores(self, rows: Sparse, xp: Arithmetic) -> Array:
        if not isinstance(self.weights, WeightTable):
            raise MaxentError("only the model of a classifier has numbered predicates")
        if self.off_value:
            rows = rows._replace(values=xp.to_array(xp.floats(rows.values) - self.off_value, "f"))
        return self.weights.scorer(xp).scores(rows)

    def distributions_of(self, scores: Array, xp: Arithmetic, trust: Trust | None = None) -> Array:
        p, labels = xp.softmax(scores), len(self.labels)
        shares = self.table_of_shares(len(p), xp) if trust else 0.0
        result: Array = doubted(p, shares, labels, self.doubt, trust) if trust or self.doubt else p
        return result

    def table_of_shares(self, rows: int, xp: Arithmetic) -> Array:
        one_row = xp.table(xp.floats(self.shares), len(self.labels))
        return xp.take(one_row, xp.integers(xp.zeros(rows)))

    def distributions(self, rows: Sparse, xp: Arithmetic, trust: Trust | None = None) -> Array:
        return self.distributions_of(self.table_of_scores(rows, xp), xp, trust)
