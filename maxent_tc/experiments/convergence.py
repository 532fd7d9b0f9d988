"""Watch the trainers climb to the optimum of one problem."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..backends import load_backend
from ..corpus.given import labelled
from ..document import Document
from ..errors import RecipeError
from ..maxent.design import Design
from ..maxent.fit import TRAINERS, run
from ..maxent.problem import Problem
from ..maxent.smoothing import SmoothingChoice, resolve_smoothing
from ..maxent.trace import TracePoint
from ..output.charts import Panel, Series, draw
from ..recipe import Recipe
from ..support.progress import ProgressChoice, reporting
from ..training.datasets import count_corpus
from ..training.featurising import featurise
from ..training.options import RecipeChoice, make_recipe
from ..training.plan import prepared
from ..training.recipe_options import OptionsButTrainer, takes_recipe_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PRIOR = "gaussian:1"
_ITERATIONS = 100


@dataclass(frozen=True)
class Convergence:
    """Each trainer's figures at each iteration, from `trace_training`."""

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


@takes_recipe_options
def trace_training(
    documents: Iterable[Document],
    recipe: RecipeChoice = "default",
    backend: str = "auto",
    *,
    trainer: str | Iterable[str] | None = None,
    progress: ProgressChoice = None,
    **options: Unpack[OptionsButTrainer],
) -> Convergence:
    """Run several trainers on the same events, and measure each iteration.

    The recipe options, from `name` to `label_weights`, are those of `train`.

    Args:
        documents: Labelled `Document`s, such as those of `read_corpus`. They are read once.
        recipe: A built-in recipe's name, a JSON recipe file or a `Recipe`.
        backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
        trainer: One name or several; gis, iis, lbfgs and dual by default.
        smoothing: By default the recipe's fixed prior, or else a Gaussian one of variance 1.
        progress: True for progress bars, or a function to call with each `Progress`.

    Returns:
        A `Convergence`, with a trace for each trainer.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
        CorpusError: The documents cannot be read, or cannot be trained on.
    """
    smoothing = options.pop("smoothing")  # like the trainer, it is chosen for each trace
    recipes = _recipes(make_recipe(recipe, **options), trainer, smoothing)
    shared, xp = recipes[0], load_backend(backend)
    with reporting(progress) as report:
        [data] = count_corpus(labelled(documents), [shared], xp, report)
        events = featurise(*prepared(data, shared)).events
        traces: dict[str, list[TracePoint]] = {}
        for each in recipes:
            # A design remembers what it has worked out, which would favour later trainers.
            problem = Problem(
                events._replace(design=Design(events.design.rows)),
                resolve_smoothing(each.smoothing),
                xp,
            )
            points = traces[each.trainer] = []
            run(problem, each.trainer, each.iterations, each.tolerance, report, points)
        return Convergence(
            len(events.targets), len(problem.cells), shared.smoothing, xp.NAME, traces
        )


def _recipes(
    base: Recipe, trainer: str | Iterable[str] | None, smoothing: SmoothingChoice | None
) -> list[Recipe]:
    """One for each trainer, and otherwise alike."""
    names = TRAINERS if trainer is None else [trainer] if isinstance(trainer, str) else trainer
    if smoothing is None:
        own = resolve_smoothing(base.smoothing)
        smoothing = base.smoothing if own.variance and not own.automatic else _PRIOR
    if resolve_smoothing(smoothing).automatic:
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
