"""A model straight from its trainer, and the rounding of its weights."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..backends.protocol import Array
from ..features.featuriser import Featuriser
from ..maxent.calibration import Calibration
from ..maxent.model import MaxentModel
from ..maxent.multi_label import calibrated_model
from ..maxent.problem import Problem
from ..maxent.shortlist import ShortlistProblem
from ..maxent.weights import LARGEST_WEIGHT, Pairs, rounded, weight_table
from ..prediction import Policy
from ..validation.metrics import Evaluation
from ..validation.out_of_fold import Learnt

# Weights are rounded to a common step, which moves a typical document's scores by about this.
SCORE_ERROR = 0.001


class Choice(NamedTuple):
    """What 'auto' smoothing settles. A hint that is trusted 0 is left out."""

    width: float  # of the prior
    names: float = 0.0
    vectors: float = 0.0
    unlabelled: float = 0.0

    def describe(self) -> str:
        return " and ".join(hint for hint in self._fields[1:] if getattr(self, hint)) or "a prior"


class Fitted(NamedTuple):
    featuriser: Featuriser
    numbers: Array  # of its terms, in the counter
    problem: Problem
    weights: Array  # columns by labels
    variance: float | None
    calibration: Calibration = Calibration()
    validation: Evaluation | None = None
    folds: int = 0  # of the validation, if it is a cross-validation
    copies: Mapping[str, int] = {}  # the figures of `Counts.copies`
    choice: Choice | None = None
    hints: Mapping[str, Mapping[str, Any]] = {}  # for each, whether it is used and what it adds

    def model(self, score_error: float = SCORE_ERROR) -> MaxentModel:
        problem, xp, temperature = self.problem, self.problem.xp, self.calibration.temperature
        squares = xp.total(problem.matrix.squared_norms())
        typical_length = math.sqrt(squares / len(problem.events)) or 1.0
        largest = max(xp.largest(self.weights), -xp.smallest(self.weights)) * temperature
        # Rounding to a step s has a standard deviation of s / sqrt(12).
        step = max(score_error * math.sqrt(12) / typical_length, largest / LARGEST_WEIGHT)
        steps = rounded(self.weights, temperature, step, xp)
        weights = weight_table(steps, len(problem.events.labels), step, self.pairs())
        labels, off_value = tuple(problem.events.labels), problem.smoothing.off_value
        return calibrated_model(
            labels, weights, off_value, self.calibration, self.policy().multi_label
        )

    def pairs(self) -> Pairs | None:
        if not isinstance(self.problem, ShortlistProblem):
            return None
        xp, (offsets, labels, _, _) = self.problem.xp, self.problem.pairs
        return Pairs(xp.to_array(xp.integers(offsets), "q"), xp.to_array(xp.integers(labels), "i"))

    def policy(self) -> Policy:
        events = self.problem.events
        return Policy(events.labels, self.calibration.threshold, bool(events.label_sets))

    def learnt(self, score_error: float = SCORE_ERROR) -> Learnt:
        return Learnt(self.featuriser, self.model(score_error), self.numbers, self.policy())

    def credulous(self) -> Fitted:
        """With the bare scores. Doubt would put a floor under every label, and hide the worst."""
        calibration = self.calibration._replace(doubt=0.0)
        return self._replace(featuriser=self.featuriser.expecting(None), calibration=calibration)
