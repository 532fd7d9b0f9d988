"""Events to weights: by the recipe's trainer, or under 'auto' smoothing with an early stop."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

from ..backends.protocol import Array, Sparse
from ..maxent.design import Design, Events
from ..maxent.dual import DualSolver, require_prior
from ..maxent.fit import run, until
from ..maxent.problem import Problem
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe
from ..support.progress import Reporter
from .featurising import Features
from .raw_model import RawModel

# docs/benchmarks.md measures what each of these gains.
WIDTHS = (0.15, 1.0)  # shares of the widest prior: noisy labels need the narrow one
_MANY_DOCUMENTS = 500  # the more a label has past this, the narrower the prior that suits them
_STEP_SIZE = 0.5  # whole steps would leave the weights at the mercy of the last few events
_FEW_EVENTS = 1000  # under this many, one event matters more, so the early stop comes later
_SLACK_OF_A_CANDIDATE = 2.0  # it is only compared with others, so it may stop this much sooner
_MOST_SWEEPS = 50  # bounds the time where every step has to be short


class Solution(NamedTuple):
    """It has a `table` of weights, or a `solver` that can go on from here."""

    features: Features
    problem: Problem
    table: Array | None = None
    solver: DualSolver | None = None

    def weights(self) -> Array:
        return self.solver.weights.table() if self.table is None else self.table  # type: ignore[union-attr]

    def scores_of(self, contexts: Sparse) -> Array:
        if self.table is None and self.solver:
            return self.solver.weights.scores_of(contexts)
        shift = -self.problem.smoothing.off_value
        return Design(contexts).matrix(self.problem.xp, shift=shift).scores(self.weights())

    def raw_model(self) -> RawModel:
        """All that a model needs, without the events."""
        problem, features = self.problem, self.features
        squares = problem.xp.total(problem.matrix.squared_norms()) / len(problem.targets)
        return RawModel(
            features.featuriser,
            features.terms.counter,
            features.terms.numbers,
            tuple(problem.targets.labels),
            self.weights(),
            problem.design.pairs,
            problem.smoothing.off_value,
            self.solver.variance if self.solver else problem.smoothing.variance,
            math.sqrt(squares) or 1.0,
        )


def solve(
    features: Features,
    recipe: Recipe,
    widths: Sequence[float],
    progress: Reporter,
) -> Iterator[Solution]:
    """Train on the events that are not held out. Under 'auto' smoothing there is a solution for
    each width of prior, narrowest first, and each starts where the last one ended."""
    smoothing, xp = resolve_smoothing(recipe.smoothing), features.featuriser.xp
    if not smoothing.automatic:
        problem = Problem(training_events(features), smoothing, xp)
        weights = run(problem, recipe.trainer, recipe.iterations, recipe.tolerance, progress)
        yield Solution(features, problem, problem.as_table(weights))
        return
    problem = Problem(features.events, smoothing, xp)
    widest, solver = widest_variance(problem), None
    for width in widths:
        if solver is None:
            solver = DualSolver(problem, width * widest, widest=widest)
        else:
            solver = solver.widened(width * widest)
        slack = _SLACK_OF_A_CANDIDATE if features.validation else 1.0
        stop_early(solver, features.training, progress, recipe, slack)
        yield Solution(features, problem, solver=solver)


def stop_early(
    solver: DualSolver, rows: Array, progress: Reporter, recipe: Recipe, slack: float = 1.0
) -> None:
    """Sweep until the duality gap is under a loose bound: accuracy settles before the optimum."""
    problem, tolerance, most = solver.problem, recipe.tolerance, recipe.iterations
    if tolerance is None:
        choices = len(problem.xp.flat(problem.empirical[:1]))  # a shortlist has fewer than all
        tolerance = problem.link.early_stop(choices) * math.sqrt(min(len(rows) / _FEW_EVENTS, 1))
    sweeps = ((None, solver.sweep(rows, _STEP_SIZE)) for _ in repeat(None))
    until(sweeps, most or _MOST_SWEEPS, tolerance * slack, progress, most)


def widest_variance(problem: Problem) -> float:
    """The smoothing's own variance suits a few hundred events of unit length for each label."""
    xp, events, event_weights = problem.xp, len(problem.targets), problem.event_weights
    unit = events / (xp.total(problem.matrix.squared_norms()) or 1)
    plenty = max(events / problem.labels / _MANY_DOCUMENTS, 1)
    # An event that counts w times meets the prior as if that were w times as wide.
    heaviness = xp.total(event_weights * event_weights) / xp.total(event_weights)
    return require_prior(problem.smoothing) * unit / math.sqrt(plenty) / heaviness


def training_events(features: Features) -> Events:
    """Those that are held out have a weight of 0."""
    (design, targets), xp = features.events, features.featuriser.xp
    weights = xp.zeros(len(targets))
    xp.put(weights, features.training, xp.take(xp.floats(targets.weights), features.training))
    return Events(design, replace(targets, weights=xp.to_array(weights, "d")))
