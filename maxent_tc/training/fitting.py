"""Counts to a fitted model: the trainer's run, and the rounding of its weights."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..backends.protocol import Array
from ..features.counts import Counts
from ..features.featuriser import Featuriser
from ..maxent.fit import run
from ..maxent.model import MaxentModel
from ..maxent.prior import fit_automatically
from ..maxent.problem import Problem
from ..maxent.smoothing import resolve_smoothing
from ..maxent.weights import LARGEST_WEIGHT, rounded
from ..prediction import decide_all
from ..progress import Reporter, silent
from ..recipe import Recipe
from ..validation.metrics import Evaluation
from ..validation.out_of_fold import Learnt, judge
from ..validation.splits import validation_split
from .featurising import featurise

# Weights are rounded to a common step, which moves a typical document's scores by about this.
SCORE_ERROR = 0.001


class Fitted(NamedTuple):
    featuriser: Featuriser
    numbers: Array  # of its terms, in the counter
    problem: Problem
    weights: Array  # columns by labels
    variance: float | None
    temperature: float = 1.0  # the model's weights are `weights` times this
    doubt: float = 0.0
    validation: Evaluation | None = None
    copies: Mapping[str, int] = {}  # the figures of `Counts.copies`

    def model(self, score_error: float = SCORE_ERROR) -> MaxentModel:
        problem, xp = self.problem, self.problem.xp
        squares = xp.total(problem.matrix.squared_norms())
        typical_length = math.sqrt(squares / len(problem.events)) or 1.0
        largest = max(xp.largest(self.weights), -xp.smallest(self.weights)) * self.temperature
        # Rounding to a step s has a standard deviation of s / sqrt(12).
        step = max(score_error * math.sqrt(12) / typical_length, largest / LARGEST_WEIGHT)
        weights = rounded(self.weights, problem.labels, self.temperature, step, xp)
        labels, off_value = tuple(problem.events.labels), problem.smoothing.off_value
        return MaxentModel(labels, weights, off_value, doubt=self.doubt)

    def learnt(self, score_error: float = SCORE_ERROR) -> Learnt:
        return Learnt(self.featuriser, self.model(score_error), self.numbers)


def fit_counts(
    counts: Counts,
    recipe: Recipe,
    progress: Reporter = silent,
    *,
    only: Array | None = None,
    last_use: bool = False,
) -> Fitted:
    """`only` and `last_use` are as for `featurise`."""
    counts, xp, smoothing = counts.weighed(), counts.xp, resolve_smoothing(recipe.smoothing)
    counts = counts.merged() if smoothing.automatic else counts
    held_out = validation_split(counts) if smoothing.automatic else []
    featuriser, numbers, events, shares = featurise(counts, recipe, held_out, only, last_use)
    problem = Problem(events, smoothing, xp)
    if not smoothing.automatic:
        weights = run(problem, recipe.trainer, recipe.iterations, recipe.tolerance, progress)
        return Fitted(
            featuriser,
            numbers,
            problem,
            problem.as_table(weights),
            smoothing.variance,
            copies=counts.copies(),
        )
    # The solver answers for these rows on its way, and then takes them in. That saves a second fit.
    choice = fit_automatically(problem, held_out, recipe.iterations, recipe.tolerance, progress)
    validation = None
    if choice.validation_scores is not None:
        answers = decide_all(counts.labels, 0, xp.softmax(choice.validation_scores), shares, xp)
        validation = judge(counts, dict(zip(held_out, answers, strict=True)))
    table = problem.as_table(choice.weights)
    return Fitted(
        featuriser,
        numbers,
        problem,
        table,
        choice.variance,
        choice.temperature,
        choice.doubt,
        validation,
        counts.copies(),
    )


def learn(recipe: Recipe, progress: Reporter, counts: Counts) -> Learnt:
    """What `train` would give, for `out_of_fold`."""
    return fit_counts(counts, recipe, progress, last_use=True).learnt()
