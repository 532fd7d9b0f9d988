"""Watch a model learn: the quantities of the derivation after each iteration."""

from __future__ import annotations

import time
from typing import NamedTuple

from ..backends.protocol import Array
from .problem import Problem, Steps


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
    for iteration, (weights, distance) in enumerate(steps, 1):
        seconds += time.perf_counter() - resumed
        trace.append(measure(problem, weights, iteration, seconds))
        yield weights, distance
        resumed = time.perf_counter()


def measure(problem: Problem, weights: Array, iteration: int, seconds: float) -> TracePoint:
    xp, variance = problem.xp, problem.smoothing.variance
    events = xp.total(problem.event_weights)
    p = problem.probabilities(weights)

    def mean_log_p(under: Array) -> float:
        terms = problem.link.summed(lambda q, p: q * xp.log(p + 1e-300), under, p, xp)
        return xp.total(terms * problem.event_weights) / events

    likelihood, entropy = mean_log_p(problem.empirical), -mean_log_p(p)
    penalty = xp.total(weights * weights) / (2 * variance * events) if variance else 0.0
    gap = problem.largest_gap(weights, problem.expected(p))
    return TracePoint(iteration, seconds, likelihood, likelihood - penalty, entropy, gap)
