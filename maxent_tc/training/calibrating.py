"""From the folds' validation scores to a calibration, a threshold and the answers behind them."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..backends.protocol import Arithmetic, Array
from ..features.dataset import Dataset
from ..maxent.calibrate import HeldOut, fit_noise, fit_scale, losses, usual_evidence
from ..maxent.calibration import Calibration
from ..maxent.evidence import Evidence
from ..maxent.smoothing import resolve_smoothing
from ..policy import Policy, decide_all
from ..prediction import Prediction
from ..recipe import Recipe
from ..validation.answers import Answers
from ..validation.out_of_fold import answers_of
from .featurising import weighted
from .raw_model import RawModel
from .solving import Solution

_HALVING_MARGIN = 6  # a margin this large about doubles the scores
_THRESHOLDS = (0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.6, 0.7)


class FoldScores(NamedTuple):
    rows: Sequence[int]
    scores: Array
    evidence: Sequence[Evidence]
    raw: RawModel | None = None  # the weights that gave them, if a report is to explain them

    @classmethod
    def of(cls, solution: Solution, keep: bool) -> FoldScores:
        assert solution.features.validation
        rows, contexts, evidence = solution.features.validation
        return cls(
            rows, solution.scores_of(contexts), evidence, solution.raw_model() if keep else None
        )


class Trial(NamedTuple):
    """One candidate's scores in all the folds."""

    folds: Sequence[FoldScores]
    held_out: HeldOut
    calibration: Calibration  # as yet with no noise
    losses: Array  # of each row, so calibrated


class Calibrated(NamedTuple):
    calibration: Calibration
    threshold: float
    folds: Sequence[FoldScores] = ()
    predictions: Mapping[int, Prediction] = {}  # by validation row
    answers: Answers | None = None
    gains: Mapping[str, Any] = {}  # for each kind of auxiliary data: is it used, what does it add

    def score(self) -> float:
        """The accuracy, or for several labels the micro F1."""
        assert self.answers
        found = self.answers.figures()
        return round(found.micro.f1 if self.answers.multi_label else found.accuracy, 4)


def trial_of(data: Dataset, recipe: Recipe, folds: Sequence[FoldScores]) -> Trial:
    xp, cells = data.counts.xp, array("d")
    for fold in folds:
        cells += xp.to_array(xp.flat(fold.scores), "d")
    targets = weighted(data.targets, recipe).take([row for fold in folds for row in fold.rows])
    weights = xp.table(xp.floats(targets.weights), 1) * (len(targets) / sum(targets.weights))
    held_out = HeldOut(xp.table(xp.floats(cells), len(targets.labels)), targets.table(xp), weights)
    calibration = _before_validation(data, recipe)
    if resolve_smoothing(recipe.smoothing).automatic:
        calibration = fit_scale(held_out, calibration, xp)
    return Trial(folds, held_out, calibration, losses(held_out, calibration, xp))


def calibrate(data: Dataset, recipe: Recipe, trial: Trial | None) -> Calibrated:
    """Under a fixed prior the probabilities stay the model's own, and are only measured."""
    xp, (labels, link) = data.counts.xp, (data.targets.labels, data.targets.link)
    calibration = trial.calibration if trial else _before_validation(data, recipe)
    evidence = [each for fold in trial.folds for each in fold.evidence] if trial else []
    if resolve_smoothing(recipe.smoothing).automatic:
        calibration = fit_noise(trial.held_out, calibration, xp) if trial else calibration
        shares = weighted(data.targets, recipe).shares()
        calibration = calibration._replace(shares=shares, usual=usual_evidence(evidence))
    if trial is None:
        return Calibrated(calibration, 0.5 if link.several else 0.0)

    columns = Evidence(*map(xp.floats, zip(*evidence, strict=True)))
    p = calibration.probabilities(trial.held_out.scores, xp, columns)
    threshold = _best_threshold(p, trial.held_out.targets, xp) if link.several else 0.0
    found = decide_all(Policy(labels, threshold, link.several), p, columns.known_share, xp)
    predictions = dict(zip((row for fold in trial.folds for row in fold.rows), found, strict=True))
    answers = answers_of(data, predictions, threshold)
    return Calibrated(calibration, threshold, trial.folds, predictions, answers)


def _before_validation(data: Dataset, recipe: Recipe) -> Calibration:
    """A margin enlarges the scores, and 'auto' smoothing starts by about undoing that."""
    smoothing = resolve_smoothing(recipe.smoothing)
    margin = smoothing.margin if smoothing.automatic else 0.0
    return Calibration(data.targets.link, _HALVING_MARGIN / (_HALVING_MARGIN + margin))


def _best_threshold(p: Array, targets: Array, xp: Arithmetic) -> float:
    """For several labels, the one with the highest micro F1."""

    def micro_f1(threshold: float) -> float:
        given = p >= threshold
        return 2 * xp.total(targets * given) / (xp.total(given) + xp.total(targets) or 1)

    return max(_THRESHOLDS, key=micro_f1)
