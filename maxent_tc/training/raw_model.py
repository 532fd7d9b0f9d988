"""Weights straight from their trainer, and their rounding into a model."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..backends.protocol import Array
from ..features.documents import DocumentCounter
from ..features.featuriser import Featuriser
from ..maxent.calibration import Calibration
from ..maxent.model import MaxentModel
from ..maxent.problem import Problem
from ..maxent.smoothing import Smoothing
from ..maxent.weights import LARGEST_WEIGHT, Pairs, rounded, weight_table
from .featurising import Features

# Weights are rounded to a common step, which moves a typical document's scores by about this.
SCORE_ERROR = 0.001


class RawModel(NamedTuple):
    """It is not yet calibrated or rounded."""

    featuriser: Featuriser
    counter: DocumentCounter
    numbers: Array  # of its terms, in that counter
    labels: tuple[str, ...]
    weights: Array  # columns by labels, or an entry for each of the pairs
    pairs: Pairs | None
    smoothing: Smoothing  # as it was applied
    typical_length: float  # of a training row

    def rounded(
        self, calibration: Calibration, score_error: float = SCORE_ERROR, order: Array | None = None
    ) -> MaxentModel:
        """The temperature goes into the weights. `order` rearranges the columns."""
        xp, temperature, pairs = self.featuriser.xp, calibration.temperature, self.pairs
        largest = max(xp.largest(self.weights), -xp.smallest(self.weights)) * temperature
        # Rounding to a step s has a standard deviation of s / sqrt(12).
        step = max(score_error * math.sqrt(12) / self.typical_length, largest / LARGEST_WEIGHT)
        rows = xp.arange(len(self.weights)) if order is None else order
        if pairs and order is not None:
            offsets, rows = xp.entries_of(xp.integers(pairs.offsets), order)
            labels = xp.take(xp.integers(pairs.labels), rows)
            pairs = Pairs(xp.to_array(offsets, "q"), xp.to_array(labels, "i"))
        steps = rounded(self.weights, rows, step / temperature, xp)
        weights = weight_table(steps, len(self.labels), step, pairs)
        calibration = calibration._replace(temperature=1.0)
        return MaxentModel(self.labels, weights, self.smoothing.off_value, (), calibration)


def raw_model_of(features: Features, problem: Problem, weights: Array) -> RawModel:
    """All that a model needs, without the events."""
    squares = problem.design.squared_length(problem.xp, -problem.smoothing.off_value)
    return RawModel(
        features.featuriser,
        features.terms.counter,
        features.terms.numbers,
        tuple(problem.targets.labels),
        weights,
        problem.design.pairs,
        problem.smoothing,
        math.sqrt(squares / len(problem.targets)) or 1.0,
    )
