"""Watch a model learn: the quantities of the derivation after each iteration."""

from __future__ import annotations

import time
from typing import NamedTuple

from ..backends.protocol import Array
from .links import mean_log
from .problem import Problem
from .solution import Steps, as_solution


class TracePoint(NamedTuple):
    iteration: int
    seconds: float  # of training, without the time taken to measure
    log_likelihood: float  # for each event: Σ p̃(d, c) log p(c|d)
    penalised: float  # the same, less |λ|² / 2σ²N under a prior: what trainers maximise
    entropy: float  # equation 5
    largest_gap: float  # of any constraint, in counts


def traced(problem: Problem, steps: Steps, trace: list[TracePoint]) -> Steps:
    """The same steps, each of which adds a point to the trace."""
    seconds, resumed = 0.0, time.perf_counter()
    for iteration, (found, distance) in enumerate(steps, 1):
        seconds += time.perf_counter() - resumed
        trace.append(measure(problem, as_solution(problem, found).weights(), iteration, seconds))
        yield found, distance
        resumed = time.perf_counter()


def measure(problem: Problem, weights: Array, iteration: int, seconds: float) -> TracePoint:
    xp, p = problem.xp, problem.probabilities(weights)
    events = xp.total(problem.event_weights)
    likelihood, objective = problem.log_likelihood(p), problem.objective(weights, p)
    entropy = -xp.total(mean_log(p, p, problem.link, xp) * problem.event_weights)
    gap = problem.largest_gap(weights, problem.expected(p))
    means = likelihood / events, objective / events, entropy / events
    return TracePoint(iteration, seconds, *means, gap)
