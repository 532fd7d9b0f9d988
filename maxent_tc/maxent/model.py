"""The exponential model: equations 6 and 7."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .events import Context, predicate_values


@dataclass(frozen=True)
class MaxentModel:
    labels: Sequence[Any]
    weights: Mapping[Hashable, Sequence[float]] = field(repr=False)  # predicate: λ for each label
    off_value: float = 0.0  # a feature's value for the other labels: `ad` in equation 16
    trace: Sequence[Any] = field(default=(), repr=False)  # filled by fit(..., trace=True)

    def probabilities(self, context: Context) -> dict[Any, float]:
        """p(c|d) = exp(Σ λ_i f_i(d, c)) / Z(d)."""
        scores = [0.0] * len(self.labels)
        for predicate, value in predicate_values(context).items():
            # `off_value` times the sum of a predicate's weights goes to every label alike
            # and cancels in Z, which leaves value - off_value for the feature's own label.
            for label, weight in enumerate(self.weights.get(predicate, ())):
                scores[label] += weight * (value - self.off_value)
        top = max(scores)  # this cancels too, and keeps exp() from overflowing
        powers = [math.exp(score - top) for score in scores]
        z = sum(powers)
        return {label: power / z for label, power in zip(self.labels, powers, strict=True)}
