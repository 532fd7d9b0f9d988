"""Features to weights: state the problem, and let the recipe's trainer find its optimum."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ..backends.protocol import Arithmetic, Array, Sparse
from ..maxent.design import Events
from ..maxent.fit import run
from ..maxent.problem import Problem, WarmStart
from ..maxent.smoothing import Smoothing
from ..maxent.solution import Solution
from ..support.progress import Reporter, silent
from .featurising import Features
from .plan import Plan
from .raw_model import RawModel, raw_model_of


class Fit(NamedTuple):
    features: Features
    solution: Solution

    def table(self) -> Array:
        """The model's weights."""
        finish, table = self.features.finish, self.solution.table()
        return finish(table) if finish else table

    def scores_of(self, contexts: Sparse) -> Array:
        if self.features.finish:
            return self.features.featuriser.xp.matrix(contexts).scores(self.table())
        return self.solution.scores_of(contexts)

    def raw_model(self) -> RawModel:
        return raw_model_of(self.features, self.solution.problem, self.table())


def solve(
    features: Features,
    plan: Plan,
    prior: Smoothing,
    warm_start: WarmStart | None = None,
    progress: Reporter = silent,
) -> Fit:
    xp = features.featuriser.xp
    smoothing = _scaled(prior, features.events, xp) if plan.adapts else prior
    problem_class = features.events.design.problem_class or Problem
    problem = problem_class(features.events, smoothing, xp, warm_start)
    return Fit(features, optimum(problem, plan, progress))


def optimum(problem: Problem, plan: Plan, progress: Reporter) -> Solution:
    return run(problem, plan.recipe.trainer, plan.recipe.iterations, plan.tolerance, progress)


def _scaled(prior: Smoothing, events: Events, xp: Arithmetic) -> Smoothing:
    """The path of priors is stated for rows of unit length that count once each."""
    weights = xp.floats(events.targets.weights)
    squared_length = events.design.squared_length(xp) / len(weights) or 1.0
    # An event that counts w times meets the prior as if that were w times as wide.
    heaviness = xp.total(weights * weights) / xp.total(weights)
    return replace(prior, variance=(prior.variance or 0.0) / (squared_length * heaviness))
