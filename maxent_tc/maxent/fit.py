"""Run a trainer until it is close enough or out of iterations."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from itertools import islice

from ..backends import load_backend
from ..backends.protocol import Array
from ..errors import CorpusError, RecipeError, warn
from ..support import limits, registry
from ..support.keywords import Number, Whole, plain
from ..support.progress import Progress, ProgressChoice, Reporter, reporting
from .dual import dual
from .events import EventCollection
from .gis import gis
from .iis import iis
from .model import MaxentModel
from .problem import Problem, Steps
from .smoothing import Smoothing, resolve_smoothing
from .trace import TracePoint, measure

Trainer = Callable[[Problem], Steps]
TRAINERS: dict[str, Trainer] = {"gis": gis, "iis": iis, "dual": dual}

MOST_ITERATIONS = 1000
TOLERANCE = 1e-4


def fit(
    events: EventCollection,
    trainer: str | Trainer = "gis",
    *,
    smoothing: str | Smoothing = "none",
    iterations: Whole | None = None,
    tolerance: Number | None = None,
    backend: str = "auto",
    progress: ProgressChoice = None,
    trace: bool = False,
) -> MaxentModel:
    """Train a maximum entropy model on any events.

    Args:
        events: The contexts and their labels.
        trainer: "gis", "iis", "dual", a plugin's, or a trainer function.
        smoothing: "none", "absolute:AD", "gaussian:VARIANCE" or a `Smoothing`.
        iterations: The most iterations to run.
        tolerance: Stop when the trainer is this close to the solution.
        backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
        progress: True for progress bars, or a function to call with each `Progress`.
        trace: Measure each iteration, and keep the figures in the model.

    Returns:
        The `MaxentModel`.
    """
    if not isinstance(events, EventCollection):
        raise CorpusError(f"fit() takes an EventCollection, not {type(events).__name__}")
    smoothing = resolve_smoothing(smoothing)
    if smoothing.automatic:
        raise RecipeError("'auto' smoothing is for train(): give a variance, as in 'gaussian:10'")
    require_labels(
        [events.labels[o] for o, w in zip(events.outcomes, events.weights, strict=True) if w]
    )
    if not events.predicates:
        raise CorpusError("the events have no predicates, or none that reaches the cutoff")
    problem = Problem(events, smoothing, load_backend(backend))
    points: list[TracePoint] | None = [] if trace else None
    with reporting(progress) as report:
        weights = run(problem, trainer, plain(iterations), plain(tolerance), report, points)
    table = dict(zip(events.predicates, problem.xp.to_rows(problem.as_table(weights)), strict=True))
    return MaxentModel(events.labels, table, smoothing.off_value, points or ())


def require_labels(labels: Sequence[object]) -> None:
    distinct = set(labels)
    if not distinct:
        raise CorpusError("there are no documents to train on")
    if len(distinct) == 1:
        raise CorpusError(f"there is only one label, {labels[0]!r}: training needs at least two")
    if len(distinct) > limits.LABELS:
        raise CorpusError(f"{len(distinct):,} labels is over the limit of {limits.LABELS:,}")


def check_stopping(iterations: int | None, tolerance: float | None) -> None:
    if iterations is not None and not (isinstance(iterations, int) and 1 <= iterations <= 10**9):
        raise RecipeError(f"iterations must be a whole number from 1 up, not {iterations!r}")
    if tolerance is not None and not (isinstance(tolerance, int | float) and tolerance >= 0):
        raise RecipeError(f"tolerance must be 0 or more, not {tolerance!r}")


def run(
    problem: Problem,
    trainer: str | Trainer,
    iterations: int | None,
    tolerance: float | None,
    progress: Reporter,
    trace: list[TracePoint] | None = None,
) -> Array:
    check_stopping(iterations, tolerance)
    function = registry.find("trainer", trainer, TRAINERS) if isinstance(trainer, str) else trainer
    if not callable(function):
        raise RecipeError(f"a trainer is a name or a function, not {function!r:.60}")
    weights, seconds, resumed = None, 0.0, time.perf_counter()
    steps = islice(function(problem), iterations or MOST_ITERATIONS)
    for iteration, (weights, distance) in enumerate(steps, 1):
        seconds += time.perf_counter() - resumed
        progress(Progress("training", iteration, iterations, f"off by {distance:.2g}"))
        if trace is not None:
            trace.append(measure(problem, weights, iteration, seconds))
        if distance < (TOLERANCE if tolerance is None else tolerance):
            break
        if iteration == MOST_ITERATIONS and iterations is None:
            warn(f"training stopped after {iteration} iterations, still off by {distance:.2g}")
        resumed = time.perf_counter()
    if weights is None or not problem.xp.total(abs(weights)) < float("inf"):
        raise RecipeError(f"the trainer {trainer!r} gave no weights, or some that are not finite")
    return weights
