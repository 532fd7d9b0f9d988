"""'auto' smoothing: choose the prior and calibrate the probabilities on a validation cut."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..backends.protocol import Array, Backend
from ..maxent.dual import DualSolver, require_prior
from ..maxent.problem import Problem
from ..progress import Progress, Reporter

# For documents of unit length. Each is one sweep, warm-started from the last.
_VARIANCES = (2.0, 32.0)
# A later sweep has an edge just by coming later, so it has to win clearly.
_CLEAR_GAIN = 0.985
_MOST_SWEEPS, _TOLERANCE = 50, 0.4  # validation accuracy has stopped moving by then


class Choice(NamedTuple):
    weights: Array
    variance: float
    temperature: float  # the factor on the weights that calibrates them
    validation_scores: Array | None  # from before the cut joined the training data


def fit_automatically(
    problem: Problem,
    held_out: Sequence[int],
    iterations: int | None,
    tolerance: float | None,
    progress: Reporter,
) -> Choice:
    xp = problem.xp
    present = xp.flat(problem.event_weights) > 0
    everything = xp.nonzero(present)
    unit = len(everything) / (xp.total(xp.take(problem.matrix.squared_norms(), everything)) or 1)
    temperature, scores = 1.0, None
    if held_out:
        rows = xp.integers(held_out)
        xp.put(present, rows, xp.zeros(len(rows)))
        solver, temperature, scores = _walk(problem, xp.nonzero(present), rows, unit, progress)
    else:
        variance = require_prior(problem.smoothing) * unit
        solver = DualSolver(problem, variance, largest_variance=variance)
    for sweep in range(1, (iterations or _MOST_SWEEPS) + 1):
        distance = solver.sweep(everything)
        progress(Progress("training", sweep, iterations, f"off by {distance:.2g}"))
        if distance < (_TOLERANCE if tolerance is None else tolerance):
            break
    return Choice(solver.weights(), solver.variance, temperature, scores)


def _walk(
    problem: Problem, training: Array, held_out: Array, unit: float, progress: Reporter
) -> tuple[DualSolver, float, Array]:
    """Widen the prior for as long as that helps the held-out documents."""
    xp = problem.xp
    targets, weights = (
        xp.take(problem.empirical, held_out),
        xp.take(problem.event_weights, held_out),
    )
    solver = DualSolver(problem, _VARIANCES[0] * unit, largest_variance=_VARIANCES[-1] * unit)
    selection = solver.accumulator.select(held_out)
    best, lowest = (solver, 1.0, None), math.inf
    for step, variance in enumerate(_VARIANCES):
        solver = solver.loosened(variance * unit) if step else solver
        solver.sweep(training)
        scores = solver.accumulator.scores(selection)
        temperature, loss = calibrate(scores, targets, weights, xp)
        progress(Progress("choosing the prior", step + 1, len(_VARIANCES), f"loss {loss:.3f}"))
        if loss > lowest * _CLEAR_GAIN:
            break
        best, lowest = (solver, temperature, scores * temperature), loss
    return best


def calibrate(scores: Array, targets: Array, weights: Array, xp: Backend) -> tuple[float, float]:
    """The factor on the scores that makes the targets likeliest, and the loss that remains.

    This is maximum entropy again, with the score as the one feature, solved by Newton's method.
    """
    # A cut with no mistake would ask for infinite confidence, so allow for one unseen mistake.
    doubt = 1 / (len(scores) + 2)
    targets = targets * (1 - doubt) + doubt * len(scores) / len(xp.flat(scores))
    observed = xp.total(xp.row_sums(targets * scores) * weights)
    factor = 1.0
    for _ in range(20):
        p = xp.softmax(scores * factor)
        weighted = p * scores
        mean = xp.row_sums(weighted)
        spread = xp.total((xp.row_sums(weighted * scores) - mean * mean) * weights)
        change = (observed - xp.total(mean * weights)) / (abs(spread) + 1e-12)
        if abs(change) < 0.002 * factor:
            break
        factor = min(max(factor + change, factor / 2, 0.02), factor * 2, 50.0)
    return factor, -xp.total(xp.row_sums(targets * xp.log(p + 1e-300)) * weights) / xp.total(
        weights
    )
