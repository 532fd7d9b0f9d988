"""From a corpus and a recipe to a plan: all that is decided before any weight is learnt."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..features.auxiliary import Auxiliary
from ..features.dataset import Dataset
from ..maxent.smoothing import Smoothing, resolve_smoothing
from ..recipe import Recipe
from ..validation.splits import is_small
from .labels import require_outcomes, suited
from .terms import Terms, choose_terms

if TYPE_CHECKING:
    from .featurising import Features

# docs/benchmarks.md measures both. Noisy labels need the narrow priors.
WIDTHS = (1 / 64, 1 / 16, 1 / 4, 1.0)  # the path of priors, as shares of the smoothing's variance
TOLERANCE = 0.1  # the objective is then within 1% of its optimum


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    terms: Terms  # those that get a weight
    priors: tuple[Smoothing, ...]  # to choose among, narrowest first
    tolerance: float | None  # of every solve
    # Whether the model is fitted to its corpus: the prior is scaled to the rows, and held-out texts
    # calibrate the probabilities. If not, the equations apply just as the recipe states them.
    adapts: bool
    # For the steps around `learn`: a way to add to the features, and whether folds keep weights.
    extend: Callable[[Dataset, Features], Features] | None = None
    keeps_folds: bool = False

    @property
    def needs_validation(self) -> bool:
        """A fixed prior leaves nothing to choose, unless there is a threshold to find."""
        return self.adapts or self.recipe.multi_label


def prepared(data: Dataset, recipe: Recipe) -> tuple[Dataset, Plan]:
    """'auto' smoothing merges repeated texts. Any other takes each document at its word."""
    data = data.without_weightless()
    require_outcomes(data.targets)
    automatic = resolve_smoothing(recipe.smoothing).automatic
    if not (automatic and (data.auxiliary.supplied or is_small(data))):
        data = replace(data, auxiliary=Auxiliary())  # the labels' names help only a few texts
    data = data.merged() if automatic else data
    return data, plan_for(suited(recipe, data.targets), choose_terms(data, recipe.cutoff))


def plan_for(recipe: Recipe, terms: Terms) -> Plan:
    smoothing = resolve_smoothing(recipe.smoothing)
    if not (smoothing.automatic and smoothing.variance):
        return Plan(recipe, terms, (smoothing,), recipe.tolerance, adapts=False)
    priors = tuple(replace(smoothing, variance=smoothing.variance * width) for width in WIDTHS)
    tolerance = TOLERANCE if recipe.tolerance is None else recipe.tolerance
    return Plan(recipe, terms, priors, tolerance, adapts=True)
