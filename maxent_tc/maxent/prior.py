"""'auto' smoothing: the priors to choose from, and how long to train under each."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..backends.protocol import Array
from ..support.progress import Progress, Reporter
from .dual import DualSolver, require_prior
from .links import ONE_LABEL
from .problem import Problem
from .smoothing import Smoothing

# benchmarks/constants.py measures what these gain.
WIDTHS = (0.15, 1.0)  # shares of the widest prior: noisy labels need the narrow one
_FEW_DOCUMENTS = 500  # the more a label has past this, the narrower the prior that suited them
_TOLERANCE = 1.1  # for each root of log(labels), as the gap is an entropy: accuracy has settled
_TOLERANCE_FOR_SEVERAL = 0.8  # labels: each has a bias to find, which takes longer
_FEW_EVENTS = 2000  # under this many, one event matters more, so the tolerance falls with them
_MOST_SWEEPS = 50  # bounds the time where batches crowd
_HALVING_MARGIN = 6  # a margin this large about doubles the scores


def solver_for(problem: Problem, width: float) -> DualSolver:
    """Under the prior of this width, which is set by the size of the events."""
    xp, events, event_weights = problem.xp, len(problem.events), problem.event_weights
    unit = events / (xp.total(problem.matrix.squared_norms()) or 1)
    plenty = max(events / len(problem.events.labels) / _FEW_DOCUMENTS, 1)
    # An event that counts w times meets the prior as if that were w times as wide.
    heaviness = xp.total(event_weights * event_weights) / xp.total(event_weights)
    widest = require_prior(problem.smoothing) * unit / math.sqrt(plenty) / heaviness
    return DualSolver(problem, width * widest, largest_variance=widest)


def converge(
    solver: DualSolver,
    rows: Array,
    iterations: int | None,
    tolerance: float | None,
    progress: Reporter,
) -> None:
    """Sweep over these events until the gap is under the tolerance."""
    if tolerance is None:
        few = math.sqrt(min(len(rows) / _FEW_EVENTS, 1))
        problem = solver.problem
        one_label = _TOLERANCE * math.sqrt(math.log(problem.labels))
        tolerance = few * (one_label if problem.link is ONE_LABEL else _TOLERANCE_FOR_SEVERAL)
    for sweep in range(1, (iterations or _MOST_SWEEPS) + 1):
        distance = solver.sweep(rows)
        progress(Progress("training", sweep, iterations, f"off by {distance:.2g}"))
        if distance < tolerance:
            break


def widening(problem: Problem, rows: Array, progress: Reporter) -> Iterator[DualSolver]:
    """A solver for each width, trained on these events. Each starts where the last one ended."""
    solver = solver_for(problem, WIDTHS[0])
    for step, width in enumerate(WIDTHS):
        if step:
            solver = solver.loosened(solver.variance * width / WIDTHS[step - 1])
        solver.sweep(rows)
        # Where its steps were short, or a bias has yet to settle, it is not fit to be judged.
        if solver.crowding.is_lasting() or problem.link is not ONE_LABEL:
            converge(solver, rows, None, None, progress)
        progress(Progress("choosing the prior", step + 1, len(WIDTHS)))
        yield solver


def usual_temperature(smoothing: Smoothing) -> float:
    """A margin enlarges the scores, and this about undoes that."""
    return _HALVING_MARGIN / (_HALVING_MARGIN + smoothing.margin)
