"""'auto' smoothing: choose the prior and calibrate the probabilities on a validation split."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..backends.protocol import Array
from ..progress import Progress, Reporter
from .calibration import HeldOut, fit_doubt, fit_temperature
from .dual import DualSolver, require_prior
from .problem import Problem

# benchmarks/constants.py measures what these gain.
_FEW_DOCUMENTS = 500  # the more a label has past this, the narrower the prior that suited them
_WIDENING = (0.2, 1.0)  # shares of the prior, a sweep each: noisy labels need the narrow one
# Both are for each root of log(labels), as the gap is an entropy.
_TOLERANCE = 1.1  # validation accuracy has stopped moving by then
_SMALL_CORPUS_TOLERANCE = 0.1  # a corpus too small to split can afford to go on
_MOST_SWEEPS = 50  # bounds the time where batches crowd
_HALVING_MARGIN = 6  # a margin this large about doubles the scores


class Choice(NamedTuple):
    weights: Array
    variance: float
    temperature: float  # the factor on the weights that calibrates them
    doubt: float
    validation_scores: Array | None  # from before the split joined the training data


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
    plenty = max(len(everything) / problem.labels / _FEW_DOCUMENTS, 1)
    # An event that counts w times meets the prior as if that were w times as wide.
    event_weights = problem.event_weights
    heaviness = xp.total(event_weights * event_weights) / xp.total(event_weights)
    variance = require_prior(problem.smoothing) * unit / math.sqrt(plenty) / heaviness
    temperature, doubt, scores = _usual_temperature(problem), 0.0, None
    if tolerance is None:
        tolerance = _TOLERANCE if held_out else _SMALL_CORPUS_TOLERANCE
        tolerance *= math.sqrt(math.log(problem.labels))
    if held_out:
        rows = xp.integers(held_out)
        xp.put(present, rows, xp.zeros(len(rows)))
        solver, temperature, split = _walk(problem, xp.nonzero(present), rows, variance, progress)
        temperature, doubt = fit_doubt(split, temperature, xp)
        scores = split.scores * temperature
    else:
        solver = DualSolver(problem, variance, largest_variance=variance)
    for sweep in range(1, (iterations or _MOST_SWEEPS) + 1):
        distance = solver.sweep(everything)
        progress(Progress("training", sweep, iterations, f"off by {distance:.2g}"))
        if distance < tolerance:
            break
    return Choice(solver.weights(), solver.variance, temperature, doubt, scores)


def _usual_temperature(problem: Problem) -> float:
    """A margin enlarges the scores, and this about undoes that."""
    return _HALVING_MARGIN / (_HALVING_MARGIN + problem.smoothing.margin)


def _walk(
    problem: Problem, training: Array, held_out: Array, widest: float, progress: Reporter
) -> tuple[DualSolver, float, HeldOut]:
    """Widen the prior for as long as that helps the held-out documents."""
    xp = problem.xp
    targets = xp.take(problem.empirical, held_out)
    event_weights = xp.take(problem.event_weights, held_out)
    solver = DualSolver(problem, _WIDENING[0] * widest, largest_variance=widest)
    selection = solver.accumulator.select(held_out)
    temperature, lowest = _usual_temperature(problem), math.inf
    for step, share in enumerate(_WIDENING):
        solver = solver.loosened(share * widest) if step else solver
        solver.sweep(training)
        split = HeldOut(solver.accumulator.scores(selection), targets, event_weights)
        temperature, loss = fit_temperature(split, temperature, xp)
        progress(Progress("choosing the prior", step + 1, len(_WIDENING), f"loss {loss:.3f}"))
        if loss > lowest:
            break
        best, lowest = (solver, temperature, split), loss
    return best
