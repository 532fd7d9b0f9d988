"""Run a trainer until it is close enough or out of iterations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, islice
from typing import Any, TypeVar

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
from .trace import TracePoint, traced

Trainer = Callable[[Problem], Steps]
TRAINERS: dict[str, Trainer] = {"gis": gis, "iis": iis, "dual": dual}

MOST_ITERATIONS = 1000
TOLERANCE = 1e-4
_PRIOR, _TOLERANCE_BY_DEFAULT = "gaussian:1", 0.01  # probabilities are then off by about 0.01

T = TypeVar("T")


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
        trainer: "gis", "iis", "dual", a plugin's, or a trainer function. By default it is "dual"
            under a prior, and otherwise "gis".
        smoothing: "none", "absolute:AD", "gaussian:VARIANCE" or a `Smoothing`. By default "dual"
            has "gaussian:1", and any other trainer has none.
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
        smoothing = _PRIOR if trainer in (None, "dual") else "none"
        tolerance = _TOLERANCE_BY_DEFAULT if trainer is None and tolerance is None else tolerance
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
    steps = function(problem) if trace is None else traced(problem, function(problem), trace)
    tolerance = TOLERANCE if tolerance is None else tolerance
    weights, distance = until(steps, iterations or MOST_ITERATIONS, tolerance, progress, iterations)
    if weights is None or not problem.xp.total(abs(weights)) < float("inf"):
        raise RecipeError(f"the trainer {trainer!r} gave no weights, or some that are not finite")
    if iterations is None and distance >= tolerance:
        warn(f"training stopped after {MOST_ITERATIONS} iterations, still off by {distance:.2g}")
    return weights


def until(
    steps: Iterator[tuple[T, float]],
    most: int,
    tolerance: float,
    progress: Reporter,
    expected: int | None = None,
) -> tuple[T | None, float]:
    """The first step whose distance is under the tolerance, or else the last that is allowed."""
    state, distance, iteration = None, 0.0, 0
    for iteration, (state, distance) in enumerate(islice(steps, most), 1):
        progress(Progress("training", iteration, expected, f"off by {distance:.2g}"))
        if distance < tolerance:
            return state, distance
    return state, distance if iteration == most else -1.0  # a trainer that ends has finished
