"""Generalized Iterative Scaling: equations 8 to 11."""

from __future__ import annotations

from ..backends.protocol import Array
from ..errors import RecipeError
from .problem import Problem
from .solution import Steps

TINY = 1e-100  # stands in for an expectation that has underflowed to 0


def gis(problem: Problem) -> Steps:
    require_scalable(problem, "GIS")
    c = problem.largest_feature_sum
    weights = problem.start  # (8)
    while True:
        p = problem.probabilities(weights)  # (11)
        wanted, expected = problem.wanted(weights), problem.expected(p)  # (1) and (10)
        distance = problem.distance(problem.objective(weights, p), wanted - expected)
        weights = weights + scaling_step(problem, wanted, expected, c)  # (9)
        yield weights, distance


def scaling_step(problem: Problem, wanted: Array, expected: Array, c: Array | float) -> Array:
    """For each feature, the δ that solves  expected * exp(c δ) = wanted - δ / σ²."""
    xp, variance = problem.xp, problem.smoothing.variance
    expected = expected + TINY
    if not variance:
        return xp.log(wanted / expected) / c  # (9) itself: with no prior, wanted is observed

    # Put v = c δ + log(c σ² expected). The equation becomes exp(v) + v = z.
    start = xp.log(expected * (c * variance))
    z = wanted * (c * variance) + start
    v = xp.minimum(z, xp.log(xp.maximum(z, 1.0)))  # above the root, and within 0.6 of it
    for _ in range(5):  # Newton's method: from there, five steps reach full precision
        power = xp.exp(v)
        v = v - (power + v - z) / (power + 1)
    # A shorter step still climbs, and an expectation rounded to 0 would ask for a leap.
    return xp.minimum(v - start, 10.0) / c


def require_scalable(problem: Problem, trainer: str) -> None:
    """The bound behind scaling takes f_i / f# as a probability, so no value may be negative."""
    problem.require_values_from(0, trainer)
    if problem.largest_feature_sum <= 0:
        raise RecipeError(f"every feature value is 0, so {trainer} has nothing to scale")
