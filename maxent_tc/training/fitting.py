"""Counts to a fitted model. Under 'auto' smoothing, held-out texts set the prior and calibrate."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ..backends.counting import Block
from ..backends.protocol import Array
from ..errors import CorpusError
from ..features.counts import Counts
from ..features.evidence import Evidence, UsualText, usual_text
from ..maxent.calibration import Calibration, HeldOut, calibrate, fit_temperature, label_shares
from ..maxent.dual import DualSolver
from ..maxent.fit import run
from ..maxent.model import MaxentModel
from ..maxent.prior import WIDTHS, converge, solver_for, usual_temperature, widening
from ..maxent.problem import Problem
from ..maxent.smoothing import resolve_smoothing
from ..prediction import decide_all
from ..progress import Reporter, reported, silent
from ..recipe import Recipe
from ..validation.out_of_fold import Learnt, judge, out_of_fold
from ..validation.splits import is_small, validation_split, validation_tests
from .featurising import Featurised, featurise
from .fitted import Fitted


class Trial(NamedTuple):
    """How one prior did on rows that it was not trained on."""

    width: float
    rows: Sequence[int]
    scores: Array
    evidence: Sequence[Evidence]


def fit_counts(
    counts: Counts,
    recipe: Recipe,
    progress: Reporter = silent,
    *,
    only: Array | None = None,
    last_use: bool = False,
    quick: bool = False,
) -> Fitted:
    """`only` and `last_use` are as for `featurise`. `quick` spares a small corpus its folds."""
    counts, smoothing = as_trained(counts, recipe), resolve_smoothing(recipe.smoothing)
    if not smoothing.automatic:
        featurised = featurise(counts, recipe, (), only, last_use)
        problem = _problem(featurised, recipe)
        weights = run(problem, recipe.trainer, recipe.iterations, recipe.tolerance, progress)
        table = problem.as_table(weights)
        fitted = Fitted(
            featurised.featuriser, featurised.numbers, problem, table, smoothing.variance
        )
    elif is_small(counts) and not quick:
        fitted = _by_folds(counts, recipe, progress, only)
    else:
        fitted = _by_one_split(counts, recipe, progress, only, last_use)
    return fitted._replace(copies=counts.copies())


def as_trained(counts: Counts, recipe: Recipe) -> Counts:
    """'auto' smoothing merges repeated texts. Any other takes each document at its word."""
    counts = counts.weighed()
    return counts.merged() if resolve_smoothing(recipe.smoothing).automatic else counts


def learn(recipe: Recipe, progress: Reporter, counts: Counts) -> Learnt:
    """What `train` would give, for `out_of_fold`."""
    return fit_counts(counts, recipe, progress, last_use=True).learnt()


def _by_folds(counts: Counts, recipe: Recipe, progress: Reporter, only: Array | None) -> Fitted:
    featurised, xp = featurise(counts, recipe, (), only), counts.xp
    problem = _problem(featurised, recipe)

    def learn_at(width: float, training: Counts) -> Learnt:
        part = featurise(training, recipe, (), only)
        return _finished(part, solver_for(_problem(part, recipe), width), recipe, silent).learnt()

    tests, trials = validation_tests(counts), []
    judged = counts.representatives(sorted(row for rows in tests for row in rows))
    with contextlib.suppress(CorpusError):  # a fold of a tiny corpus may have no term left
        for lap, width in enumerate(WIDTHS if tests else ()):
            steps = reported(tests, "cross-validating", progress, lap, len(WIDTHS))
            found = out_of_fold(counts, steps, partial(learn_at, width), _scores_and_evidence)
            scores = xp.floats([score for row in judged for score in found[row][0]])
            evidence = [found[row][1] for row in judged]
            trials.append(Trial(width, judged, xp.table(scores, problem.labels), evidence))
    best = min(trials, key=partial(_loss, problem), default=None)
    solver = solver_for(problem, best.width if best else WIDTHS[-1])
    fitted = _calibrated(_finished(featurised, solver, recipe, progress), counts, best)
    return fitted._replace(folds=len(tests) if best else 0)


def _by_one_split(
    counts: Counts, recipe: Recipe, progress: Reporter, only: Array | None, last_use: bool
) -> Fitted:
    """The solver answers for the held-out rows on its way, and then takes them in. On a large
    corpus that saves a second fit."""
    held_out, xp = validation_split(counts), counts.xp
    featurised = featurise(counts, recipe, held_out, only, last_use)
    problem, best, lowest = _problem(featurised, recipe), None, math.inf
    if held_out:
        is_training, judged = xp.zeros(len(counts)) + 1, counts.representatives(held_out)
        xp.put(is_training, xp.integers(held_out), xp.zeros(len(held_out)))
        evidence = dict(zip(held_out, featurised.held_out, strict=True))
        for width, candidate in widening(problem, xp.nonzero(is_training), progress):
            scores = candidate.accumulator.scores(candidate.accumulator.select(xp.integers(judged)))
            trial = Trial(width, judged, scores, [evidence[row] for row in judged])
            if (loss := _loss(problem, trial)) < lowest:
                best, lowest, solver = trial, loss, candidate
    if best is None:
        solver = solver_for(problem, WIDTHS[-1])
    return _calibrated(_finished(featurised, solver, recipe, progress), counts, best)


def _problem(featurised: Featurised, recipe: Recipe) -> Problem:
    return Problem(featurised.events, resolve_smoothing(recipe.smoothing), featurised.featuriser.xp)


def _finished(part: Featurised, solver: DualSolver, recipe: Recipe, progress: Reporter) -> Fitted:
    problem = solver.problem
    everything = problem.xp.arange(len(problem.events))
    converge(solver, everything, recipe.iterations, recipe.tolerance, progress)
    table = problem.as_table(solver.weights())
    return Fitted(part.featuriser, part.numbers, problem, table, solver.variance)


def _scores_and_evidence(learnt: Learnt, block: Block) -> list[tuple[list[float], Evidence]]:
    featuriser, model, _ = learnt
    assert isinstance(model, MaxentModel)
    scores = featuriser.xp.to_rows(model.table_of_scores(featuriser.rows(block), featuriser.xp))
    return list(zip(scores, featuriser.each_evidence(block), strict=True))


def _held_out(problem: Problem, trial: Trial) -> HeldOut:
    xp, rows = problem.xp, problem.xp.integers(trial.rows)
    targets, event_weights = xp.take(problem.empirical, rows), xp.take(problem.event_weights, rows)
    return HeldOut(trial.scores, targets, event_weights)


def _loss(problem: Problem, trial: Trial) -> float:
    held_out = _held_out(problem, trial)
    return fit_temperature(held_out, usual_temperature(problem), problem.xp)[1]


def _calibrated(fitted: Fitted, counts: Counts, trial: Trial | None) -> Fitted:
    problem, xp = fitted.problem, counts.xp
    calibration = Calibration(usual_temperature(problem), shares=label_shares(problem.events))
    if trial is None:
        featuriser = fitted.featuriser.expecting(UsualText())
        return fitted._replace(featuriser=featuriser, calibration=calibration)
    calibration = calibrate(_held_out(problem, trial), calibration, xp)
    featuriser = fitted.featuriser.expecting(usual_text(trial.evidence))

    evidence = Evidence(*map(xp.floats, zip(*trial.evidence, strict=True)))
    model = MaxentModel(counts.labels, {}, doubt=calibration.doubt, shares=calibration.shares)
    table = model.distributions_of(
        trial.scores * calibration.temperature, xp, featuriser.trust(evidence)
    )
    answers = decide_all(counts.labels, 0, table, evidence.known_share, xp)
    validation = judge(counts, dict(zip(trial.rows, answers, strict=True)))
    return fitted._replace(featuriser=featuriser, calibration=calibration, validation=validation)
