"""L-BFGS: Newton's method, with the curvature guessed from the last few steps."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence

from ..backends.protocol import Arithmetic, Array
from .problem import Problem
from .solution import Steps

_MEMORY = 5  # steps: each takes two vectors as long as the weights
_ENOUGH = 1e-4  # a step must gain this share of what its slope promises

History = Sequence[tuple[Array, Array, float]]  # a step s, the gradient's fall y over it, and s·y


def lbfgs(problem: Problem) -> Steps:
    xp, weights = problem.xp, problem.start
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    objective, gradient = problem.objective_and_gradient(weights)
    while True:
        s = newton_step(gradient, history, xp)
        higher, new_gradient = problem.objective_and_gradient(moved := weights + s)
        while higher < objective + _ENOUGH * xp.dot(gradient, s):
            s = s / 2
            higher, new_gradient = problem.objective_and_gradient(moved := weights + s)
        y = gradient - new_gradient
        if (sy := xp.dot(s, y)) > 0:  # J is concave, so only rounding could make it less
            history.append((s, y, sy))
        weights, objective, gradient = moved, higher, new_gradient
        yield weights, problem.distance(objective, gradient)


def newton_step(gradient: Array, history: History, xp: Arithmetic) -> Array:
    """H · gradient, where H stands for the inverse of the curvature. It is the H of the older
    steps, corrected so that it turns the latest y into the latest s."""
    if not history:
        return gradient / (math.sqrt(xp.dot(gradient, gradient)) or 1)
    step, alphas = gradient, []
    for s, y, sy in reversed(history):
        alphas.append(xp.dot(s, step) / sy)
        step = step - y * alphas[-1]
    s, y, sy = history[-1]
    step = step * (sy / xp.dot(y, y))  # before any correction, H is this number
    for s, y, sy in history:
        step = step + s * (alphas.pop() - xp.dot(y, step) / sy)
    return step
