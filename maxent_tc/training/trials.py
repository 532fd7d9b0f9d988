"""How a model did on rows that it was not trained on, and the calibration that follows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..backends.protocol import Array
from ..features.counts import Counts
from ..features.evidence import Evidence, UsualText, usual_text
from ..maxent.calibration import Calibration, HeldOut, calibrate, fit_temperature, label_shares
from ..maxent.model import MaxentModel
from ..maxent.prior import usual_temperature
from ..maxent.smoothing import resolve_smoothing
from ..maxent.targets import targets_of
from ..prediction import decide_all
from ..recipe import Recipe
from ..validation.out_of_fold import judge
from .featurising import event_weights
from .fitted import Fitted

_NEGLIGIBLE = 3.0  # a loss over all the texts, about that of one mistake


class Trial(NamedTuple):
    rows: Sequence[int]
    held_out: HeldOut
    evidence: Sequence[Evidence]
    temperature: float  # the best for these scores
    losses: Array  # of each row at that temperature, times its share of the weight
    accuracy: float

    def gain_over(self, other: Trial, counts: Counts) -> float:
        """How much lower the loss is, in standard errors of the paired differences."""
        xp, gains = counts.xp, other.losses - self.losses
        deviations = gains - xp.total(gains) / len(gains)
        # Two models that both get every text right differ steadily, but by too little to matter.
        negligible = _NEGLIGIBLE / len(gains)
        return xp.total(gains) / (math.sqrt(xp.total(deviations * deviations)) + negligible)


class Examiner:
    """Makes trials of the same rows. A repeated text counts once."""

    def __init__(self, counts: Counts, recipe: Recipe, tested: Sequence[int]) -> None:
        xp, smoothing = counts.xp, resolve_smoothing(recipe.smoothing)
        self.counts, self.rows = counts, counts.representatives(tested)
        weights, labels = event_weights(counts, recipe), len(counts.labels)
        self.start = Calibration(
            usual_temperature(smoothing), shares=label_shares(counts.outcomes, weights, labels)
        )
        self.truth = [counts.outcomes[row] for row in self.rows]
        self.targets = targets_of(self.truth, labels, smoothing, xp)
        self.weights = xp.table(xp.floats([weights[row] for row in self.rows]), 1)

    def trial(self, scores: Array, evidence: Sequence[Evidence]) -> Trial:
        xp, held_out = self.counts.xp, HeldOut(scores, self.targets, self.weights)
        temperature = fit_temperature(held_out, self.start.temperature, xp)
        log_p = xp.log(xp.softmax(scores * temperature) + 1e-12)
        losses = -xp.row_sums(self.targets * log_p) * self.weights / xp.total(self.weights)
        answers = zip(xp.best(scores), self.truth, evidence, strict=True)
        right = sum(best == true and text.known_share > 0 for best, true, text in answers)
        return Trial(self.rows, held_out, evidence, temperature, losses, right / len(self.rows))

    def calibrated(self, fitted: Fitted, trial: Trial | None) -> Fitted:
        counts, xp = self.counts, self.counts.xp
        if trial is None:
            featuriser = fitted.featuriser.expecting(UsualText())
            return fitted._replace(featuriser=featuriser, calibration=self.start)
        found = calibrate(trial.held_out, self.start._replace(temperature=trial.temperature), xp)
        featuriser = fitted.featuriser.expecting(usual_text(trial.evidence))

        evidence = Evidence(*map(xp.floats, zip(*trial.evidence, strict=True)))
        model = MaxentModel(counts.labels, {}, doubt=found.doubt, shares=found.shares)
        scores = trial.held_out.scores * found.temperature
        table = model.distributions_of(scores, xp, featuriser.trust(evidence))
        answers = decide_all(counts.labels, 0, table, evidence.known_share, xp)
        validation = judge(counts, dict(zip(trial.rows, answers, strict=True)))
        return fitted._replace(featuriser=featuriser, calibration=found, validation=validation)
