"""Watch the trainers climb to the optimum of one problem."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..backends import load_backend
from ..charts import Panel, Series, draw
from ..document import Document
from ..errors import RecipeError
from ..maxent.fit import TRAINERS, run
from ..maxent.problem import Problem
from ..maxent.smoothing import resolve_smoothing
from ..maxent.trace import TracePoint
from ..progress import Reporter, silent
from ..recipe import Recipe
from ..training.counting import count_corpus
from ..training.featurising import featurise
from ..training.options import RecipeChoice, make_recipe

_PRIOR = "gaussian:1"
_ITERATIONS = 100


@dataclass(frozen=True)
class Convergence:
    documents: int
    features: int
    smoothing: str
    backend: str
    traces: Mapping[str, Sequence[TracePoint]]  # by trainer

    def rows(self) -> list[dict[str, Any]]:
        """One for each trainer and iteration."""
        return [
            {"trainer": trainer, **point._asdict()}
            for trainer, points in self.traces.items()
            for point in points
        ]

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Write a .png, .svg or .pdf. Needs the `report` extra."""
        likelihood = self._series("iteration", "penalised")
        by_iteration = self._series("iteration", "largest_gap")
        by_time = self._series("seconds", "largest_gap")
        gap = "largest constraint gap"
        panels = [
            Panel("Objective", "iteration", "penalised log-likelihood", likelihood, log_x=True),
            Panel("Constraints, by iteration", "iteration", gap, by_iteration, True, True),
            Panel("Constraints, by time", "seconds", gap, by_time, True, True),
        ]
        draw(path, panels)

    def _series(self, x: str, y: str) -> list[Series]:
        return [
            Series(trainer, [getattr(p, x) for p in points], [getattr(p, y) for p in points])
            for trainer, points in self.traces.items()
        ]


def trace_training(
    documents: Iterable[Document],
    recipe: RecipeChoice = "default",
    backend: str = "auto",
    *,
    trainer: str | Iterable[str] | None = None,
    smoothing: str | None = None,
    progress: Reporter = silent,
    **options: Any,
) -> Convergence:
    """Run each trainer (by default gis, iis and dual) on the same events, measuring each iteration.

    Unless `smoothing` is given or the recipe fixes a prior, a Gaussian one of variance 1 takes
    the place of the recipe's smoothing, so that the trainers share an optimum.
    """
    recipes = _recipes(make_recipe(recipe, **options), trainer, smoothing)
    shared, xp = recipes[0], load_backend(backend)
    [counts] = count_corpus(documents, [shared], xp, progress)
    events = featurise(counts.weighed(), shared, last_use=True).events
    traces: dict[str, list[TracePoint]] = {}
    for each in recipes:
        # A problem remembers what it has worked out, which would favour the later trainers' times.
        problem = Problem(events, resolve_smoothing(each.smoothing), xp)
        points = traces[each.trainer] = []
        run(problem, each.trainer, each.iterations, each.tolerance, progress, points)
    return Convergence(len(events), len(problem.cells), shared.smoothing, xp.NAME, traces)


def _recipes(
    base: Recipe, trainer: str | Iterable[str] | None, smoothing: str | None
) -> list[Recipe]:
    """One for each trainer, and otherwise alike."""
    names = TRAINERS if trainer is None else [trainer] if isinstance(trainer, str) else trainer
    if smoothing is None:
        own = resolve_smoothing(base.smoothing)
        smoothing = base.smoothing if own.variance and not own.automatic else _PRIOR
    chosen = resolve_smoothing(smoothing)
    if chosen.automatic or chosen.margin:
        raise RecipeError(
            f"{smoothing!r} smoothing does not maximise one fixed likelihood, so it cannot be "
            f"traced: give a variance, as in {_PRIOR!r}"
        )
    iterations = base.iterations or _ITERATIONS
    recipes = [
        make_recipe(base, trainer=name, smoothing=smoothing, iterations=iterations)
        for name in dict.fromkeys(names)
    ]
    if not recipes:
        raise RecipeError("name at least one trainer to trace")
    return recipes
