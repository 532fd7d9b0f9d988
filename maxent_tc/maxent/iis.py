"""Improved Iterative Scaling.

GIS divides every step by c, the feature sum of the very longest event. IIS lets each event
speak with its own feature sum f#(d, c), and so takes longer steps. For each feature it solves

    Σ_d Σ_c p(c|d) f_i(d, c) exp(δ_i f#(d, c)) = observed_i - (λ_i + δ_i) / σ²
"""

from __future__ import annotations

from ..backends.protocol import Array
from .gis import TINY, require_scalable, scaling_step
from .problem import Problem
from .solution import Steps

_LARGEST_EXPONENT = 400.0  # exp() overflows at 710
_MOST_REFINEMENTS = 50  # a few are usual; stopping short still climbs
_LOWEST_RATE = 1e-9  # as a share of c: keeps a slope that underflowed out of the divisor
_SOLVED = 0.01  # a change in c δ this small leaves an error under half its square


def iis(problem: Problem) -> Steps:
    require_scalable(problem, "IIS")
    weights = problem.start
    while True:
        p = problem.probabilities(weights)
        wanted, expected = problem.wanted(weights), problem.expected(p)
        distance = problem.distance(problem.objective(weights, p), wanted - expected)
        weights = weights + solve_deltas(problem, weights, p, expected)
        yield weights, distance


def newton_step(problem: Problem, wanted: Array, left: Array, slope: Array) -> Array:
    """Newton's method on the logarithm of the left side: the change in δ.

    Near any δ, the left side grows like a single exponential, whose rate is the mean of f#.
    That is the equation of GIS, so the change is a GIS step with this rate for c.
    """
    rate = slope / left  # d log(left) / dδ
    return scaling_step(problem, wanted, left, rate)  # with no prior, log(wanted / left) / rate


def solve_deltas(problem: Problem, weights: Array, p: Array, expected: Array) -> Array:
    """Repeat `newton_step` from δ = 0 until each feature's equation holds, with safeguards."""
    xp = problem.xp
    c = problem.largest_feature_sum
    deltas, unsolved = xp.zeros(len(weights)), xp.arange(len(weights))
    left, slope = expected, problem.expected_sums(p)
    for _ in range(_MOST_REFINEMENTS):
        wanted = xp.take(problem.wanted(weights + deltas), unsolved)
        old = xp.take(deltas, unsolved)
        # The rate is a mean of f#, so above 0 and at most c. Underflow must not change that.
        left, slope = left + TINY, slope + c * TINY
        slope = xp.minimum(xp.maximum(slope, left * (c * _LOWEST_RATE)), left * c)
        new = old + newton_step(problem, wanted, left, slope)
        # Stopping short of the root still raises the likelihood, and long events cannot overflow.
        new = xp.minimum(new, _LARGEST_EXPONENT / c)
        xp.put(deltas, unsolved, new)
        unsolved = xp.take(unsolved, xp.nonzero(abs(new - old) * c > _SOLVED))
        if not len(unsolved):
            break
        left, slope = problem.tilted(p, deltas, unsolved)
    return deltas
