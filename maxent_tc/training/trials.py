"""How a model did on rows that it was not trained on, and the calibration that follows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..backends.protocol import Array
from ..features.counts import Counts
from ..features.evidence import Evidence, UsualText, usual_text
from ..maxent.calibration import Calibration, HeldOut, calibrate, fit_temperature, label_shares
from ..maxent.links import ONE_LABEL, SEVERAL_LABELS
from ..maxent.model import MaxentModel
from ..maxent.multi_label import calibrated_model
from ..maxent.multi_label_calibration import calibrate_several, micro_f1, threshold_of
from ..maxent.prior import usual_temperature
from ..maxent.smoothing import resolve_smoothing
from ..maxent.targets import targets_of
from ..prediction import decide_all
from ..recipe import Recipe
from ..validation.out_of_fold import judge
from .featurising import event_weights
from .fitted import Fitted

_NEGLIGIBLE = 0.5  # a loss over all the texts


class Trial(NamedTuple):
    rows: Sequence[int]
    held_out: HeldOut
    evidence: Sequence[Evidence]
    calibration: Calibration  # the best for these scores, as yet with no doubt
    losses: Array  # of each row so calibrated, times its share of the weight
    accuracy: float  # for several labels, the micro F1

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
        shares = label_shares(counts.outcomes, counts.label_sets, weights, labels)
        self.start = Calibration(usual_temperature(smoothing), shares=shares)
        self.truth = [counts.outcomes[row] for row in self.rows]
        self.targets = targets_of(self.truth, counts.label_sets, labels, smoothing, xp)
        self.weights = xp.table(xp.floats([weights[row] for row in self.rows]), 1)
        self.link = SEVERAL_LABELS if counts.label_sets else ONE_LABEL
        if counts.label_sets:
            self.start = self.start._replace(threshold=0.5)

    def trial(self, scores: Array, evidence: Sequence[Evidence]) -> Trial:
        xp, held_out = self.counts.xp, HeldOut(scores, self.targets, self.weights)
        if self.counts.label_sets:
            found = calibrate_several(held_out, self.start, xp)
            p = self._model(found).distributions_of(scores * found.temperature, xp)
            found = found._replace(threshold=threshold_of(p, self.targets, xp))
            accuracy = micro_f1(p, self.targets, found.threshold, xp)
        else:
            temperature = fit_temperature(held_out, self.start.temperature, xp)
            found, p = (
                self.start._replace(temperature=temperature),
                xp.softmax(scores * temperature),
            )
            answers = zip(xp.best(scores), self.truth, evidence, strict=True)
            right = sum(best == true and text.known_share > 0 for best, true, text in answers)
            accuracy = right / len(self.rows)
        log_p = self.link.summed(lambda q, p: q * xp.log(p + 1e-12), self.targets, p, xp)
        losses = -xp.row_sums(log_p) * self.weights / xp.total(self.weights)
        return Trial(self.rows, held_out, evidence, found, losses, accuracy)

    def calibrated(self, fitted: Fitted, trial: Trial | None) -> Fitted:
        counts, xp = self.counts, self.counts.xp
        if trial is None:
            featuriser = fitted.featuriser.expecting(UsualText())
            return fitted._replace(featuriser=featuriser, calibration=self.start)
        found = trial.calibration
        if not counts.label_sets:
            found = calibrate(trial.held_out, found, xp)
        featuriser = fitted.featuriser.expecting(usual_text(trial.evidence))
        fitted = fitted._replace(featuriser=featuriser, calibration=found)

        evidence = Evidence(*map(xp.floats, zip(*trial.evidence, strict=True)))
        scores = trial.held_out.scores * found.temperature
        table = self._model(found).distributions_of(scores, xp, featuriser.trust(evidence))
        answers = decide_all(fitted.policy(), table, evidence.known_share, xp)
        by_row = dict(zip(trial.rows, answers, strict=True))
        return fitted._replace(validation=judge(counts, by_row))

    def _model(self, calibration: Calibration) -> MaxentModel:
        return calibrated_model(
            self.counts.labels, {}, 0.0, calibration, bool(self.counts.label_sets)
        )
