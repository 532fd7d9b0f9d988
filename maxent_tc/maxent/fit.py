"""Run a trainer until it is close enough or out of iterations."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, count, islice
from typing import Any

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
from .lbfgs import lbfgs
from .model import MaxentModel
from .problem import Problem
from .smoothing import Smoothing, resolve_smoothing
from .solution import Solution, Steps, as_solution
from .trace import TracePoint, traced

Trainer = Callable[[Problem], Steps]
TRAINERS: dict[str, Trainer] = {"gis": gis, "iis": iis, "lbfgs": lbfgs, "dual": dual}

MOST_ITERATIONS = 1000
_TIGHT_TOLERANCE = 1e-4  # for a smoothing that the user chose
_PRIOR, _LOOSE_TOLERANCE = "gaussian:1", 0.01  # for a bare `fit`: probabilities are off by 0.01


def fit(
    events: EventCollection | Iterable[tuple[Any, ...]],
    trainer: str | Trainer | None = None,
    *,
    smoothing: str | Smoothing | None = None,
    iterations: Whole | None = None,
    tolerance: Number | None = None,
    backend: str = "auto",
    progress: ProgressChoice = None,
    trace: bool = False,
) -> MaxentModel:
    """Train a maximum entropy model on any events.

    Args:
        events: (context, label) pairs, or an `EventCollection`. A context is a list of predicates,
            or a mapping such as NLTK's {"previous": "我", "long": True}. A number in the mapping
            is that predicate's value, so give a category such as a length as text.
        trainer: "gis", "iis", "lbfgs", "dual", a plugin's, or a trainer function. By default it is
            "dual" under a prior, and otherwise "gis".
        smoothing: "none", "absolute:AD", "gaussian:VARIANCE" or a `Smoothing`. By default "dual"
            and "lbfgs" have "gaussian:1", and any other trainer has none.
        iterations: The most iterations to run.
        tolerance: Stop when the trainer is this close to the solution. It is 0.0001, or 0.01
            if neither the trainer nor the smoothing is given.
        backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
        progress: True for progress bars, or a function to call with each `Progress`.
        trace: Measure each iteration, and keep the figures in the model.

    Returns:
        The `MaxentModel`.
    """
    if not isinstance(events, Iterable | EventCollection) or isinstance(events, str | Mapping):
        raise CorpusError(f"fit() takes (context, label) pairs, not {type(events).__name__}")
    events = events if isinstance(events, EventCollection) else EventCollection(events)
    if smoothing is None:
        smoothing = _PRIOR if trainer in (None, "dual", "lbfgs") else "none"
        tolerance = _LOOSE_TOLERANCE if trainer is None and tolerance is None else tolerance
    smoothing = resolve_smoothing(smoothing)
    if trainer is None:
        trainer = "dual" if smoothing.variance else "gis"
    if smoothing.automatic:
        raise RecipeError("'auto' smoothing is for train(): give a variance, as in 'gaussian:10'")
    require_labels(events.targets.take(list(compress(count(), events.weights))).labels_in_use())
    if not events.predicates:
        raise CorpusError("the events have no predicates, or none that reaches the cutoff")
    problem = Problem(events, smoothing, load_backend(backend))
    points: list[TracePoint] | None = [] if trace else None
    with reporting(progress) as report:
        solution = run(problem, trainer, plain(iterations), plain(tolerance), report, points)
    table = dict(zip(events.predicates, problem.xp.to_rows(solution.table()), strict=True))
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
) -> Solution:
    """Its first step whose distance is under the tolerance, or else the last that is allowed."""
    check_stopping(iterations, tolerance)
    function = registry.find("trainer", trainer, TRAINERS) if isinstance(trainer, str) else trainer
    if not callable(function):
        raise RecipeError(f"a trainer is a name or a function, not {function!r:.60}")
    steps = function(problem) if trace is None else traced(problem, function(problem), trace)
    tolerance, found = _TIGHT_TOLERANCE if tolerance is None else tolerance, None
    for iteration, step in enumerate(islice(steps, iterations or MOST_ITERATIONS), 1):
        found, distance = step
        progress(Progress("training", iteration, iterations, f"off by {distance:.2g}"))
        if distance < tolerance or math.isnan(distance):
            break
        if iterations is None and iteration == MOST_ITERATIONS:
            warn(f"training stopped after {iteration} iterations, still off by {distance:.2g}")
    if found is None or math.isnan(distance) or not _is_finite(found, problem):
        raise RecipeError(f"the trainer {trainer!r} gave no weights, or some that are not finite")
    return as_solution(problem, found)


def _is_finite(found: Array | Solution, problem: Problem) -> bool:
    """A `Solution` takes time to spell out, and its distance would have told."""
    return isinstance(found, Solution) or math.isfinite(problem.xp.total(abs(found)))
