"""The scores of held-out texts: their loss, and the calibration and threshold that they give."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..backends.protocol import Arithmetic, Array
from ..features.dataset import Dataset
from ..maxent.calibration import Calibration
from ..maxent.evidence import Evidence
from ..maxent.fisher_scoring import Scored, fit_noise, fit_scale, losses, usual_evidence
from ..policy import Policy, decide_all
from ..prediction import Prediction
from ..validation.answers import Answers
from ..validation.out_of_fold import answers_of
from ..validation.significance import standard_errors
from .labels import with_label_weights
from .plan import Plan
from .raw_model import RawModel
from .solving import Fit

_DOUBLING_MARGIN = 6  # a margin this large about doubles the scores


class FoldScores(NamedTuple):
    rows: Sequence[int]
    scores: Array
    evidence: Sequence[Evidence]
    raw: RawModel | None  # the weights that gave them, if the plan keeps those


class HeldOutScores(NamedTuple):
    """Those of all the folds together."""

    folds: Sequence[FoldScores]
    scored: Scored
    calibration: Calibration  # their best temperature, as yet with no noise
    losses: Array  # of each row, at that temperature
    loss: float

    def gain_over(self, other: HeldOutScores, xp: Arithmetic) -> float:
        """How much lower its loss is on the same rows, in standard errors."""
        return standard_errors(xp.to_array(other.losses - self.losses, "d"))


class Calibrated(NamedTuple):
    calibration: Calibration
    threshold: float
    folds: Sequence[FoldScores] = ()
    predictions: Mapping[int, Prediction] = {}  # by validation row
    answers: Answers | None = None


def scores_of(fit: Fit, plan: Plan) -> FoldScores:
    """For the rows that the fit held out."""
    assert fit.features.validation
    rows, contexts, evidence = fit.features.validation
    raw = fit.raw_model() if plan.keeps_folds else None
    return FoldScores(rows, fit.scores_of(contexts), evidence, raw)


def pooled(data: Dataset, plan: Plan, folds: Sequence[FoldScores]) -> HeldOutScores:
    """Priors differ in the scale of their scores, so each is judged at its best temperature."""
    xp, cells = data.counts.xp, array("d")
    for fold in folds:
        cells += xp.to_array(xp.flat(fold.scores), "d")
    rows = [row for fold in folds for row in fold.rows]
    targets = with_label_weights(data.targets, plan.recipe).take(rows)
    weights = xp.table(xp.floats(targets.weights), 1) * (len(targets) / sum(targets.weights))
    scored = Scored(xp.table(xp.floats(cells), len(targets.labels)), targets.table(xp), weights)
    calibration = _before_validation(data, plan)
    if plan.adapts:
        calibration = fit_scale(scored, calibration, xp)
    each = losses(scored, calibration, xp)
    return HeldOutScores(folds, scored, calibration, each, xp.total(each))


def calibrate(data: Dataset, plan: Plan, held_out: HeldOutScores | None) -> Calibrated:
    """Add the noise and the caution to the temperature. Under a fixed prior the probabilities stay
    the model's own, and are only measured."""
    xp, labels, link = data.counts.xp, data.targets.labels, data.targets.link
    calibration = held_out.calibration if held_out else _before_validation(data, plan)
    evidence = [each for fold in held_out.folds for each in fold.evidence] if held_out else []
    if plan.adapts:
        calibration = fit_noise(held_out.scored, calibration, xp) if held_out else calibration
        shares = with_label_weights(data.targets, plan.recipe).shares()
        calibration = calibration._replace(shares=shares, usual=usual_evidence(evidence))
    if held_out is None:
        return Calibrated(calibration, link.thresholds[0])

    folds, (scores, targets, _) = held_out.folds, held_out.scored
    columns = Evidence(*map(xp.floats, zip(*evidence, strict=True)))
    p = calibration.probabilities(scores, xp, columns)
    threshold = _best_threshold(link.thresholds, p, targets, xp)
    found = decide_all(Policy(labels, threshold, link.several), p, columns.known_share, xp)
    predictions = dict(zip((row for fold in folds for row in fold.rows), found, strict=True))
    answers = answers_of(data, predictions, threshold)
    return Calibrated(calibration, threshold, folds, predictions, answers)


def _before_validation(data: Dataset, plan: Plan) -> Calibration:
    """A margin enlarges the scores, and calibrating starts by about undoing that."""
    margin = plan.priors[0].margin if plan.adapts else 0.0
    return Calibration(data.targets.link, _DOUBLING_MARGIN / (_DOUBLING_MARGIN + margin))


def _best_threshold(choices: Sequence[float], p: Array, targets: Array, xp: Arithmetic) -> float:
    """The one with the highest micro F1."""

    def micro_f1(threshold: float) -> float:
        given = p >= threshold
        return 2 * xp.total(targets * given) / (xp.total(given) + xp.total(targets) or 1)

    return max(choices, key=micro_f1)
