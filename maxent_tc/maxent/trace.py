"""Watch a model learn: the quantities of the derivation after each iteration."""

from __future__ import annotations

from typing import NamedTuple

from ..backends.protocol import Array
from .problem import Problem


class TracePoint(NamedTuple):
    iteration: int
    seconds: float  # of training, without the time taken to measure
    log_likelihood: float  # for each event: Σ p̃(d, c) log p(c|d)
    penalised: float  # the same, less |λ|² / 2σ²N under a prior: what trainers maximise
    entropy: float  # equation 5
    largest_gap: float  # of any constraint, in counts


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
