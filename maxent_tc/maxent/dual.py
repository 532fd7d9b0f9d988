"""The fast solver: climb the entropy itself, a few events at a time.

Give each event a distribution q(c|d) of its own. Under a Gaussian prior, the best weights for
those distributions are

    λ = σ² Σ_d f(d) (p̃(c|d) - q(c|d))

and what remains is to maximise  Σ_d H(q(·|d)) - |λ|² / 2σ².  At the top, q is the model's p.
So each step moves some events' q towards p, and adds the change to λ.
"""

from __future__ import annotations

import copy
import math

from ..backends.protocol import Array
from ..errors import RecipeError
from .problem import Problem, Steps
from .smoothing import Smoothing

_TINY = 1e-30
_BATCHES, _LARGEST_BATCH = 32, 512
_CHECK_EVERY = 8  # batches, while none is crowded
_SETTLING = 0.3  # the share of a sweep over which steps shrink, so its last events do not dominate


def require_prior(smoothing: Smoothing) -> float:
    if not smoothing.variance:
        raise RecipeError(
            "the trainer 'dual' needs a prior: use gaussian smoothing, or train with 'gis' or 'iis'"
        )
    return smoothing.variance


def dual(problem: Problem) -> Steps:
    variance = require_prior(problem.smoothing)
    solver = DualSolver(problem, variance, largest_variance=variance)
    rows = problem.xp.nonzero(problem.xp.flat(problem.event_weights))
    while True:
        distance = solver.sweep(rows)
        yield solver.weights(), distance


class DualSolver:
    def __init__(self, problem: Problem, variance: float, largest_variance: float) -> None:
        self.problem, self.variance = problem, variance
        self.q = problem.empirical + 0.0  # so λ starts at 0
        limit = largest_variance * problem.xp.total(problem.event_weights)
        self.accumulator = problem.matrix.accumulator(problem.labels, limit)
        self.stiffness = problem.matrix.squared_norms() * problem.event_weights
        # How much further a batch moves its own scores than its events would one by one.
        self.crowding = 1.0
        self.sweeps = self.unchecked = 0
        self.ever_crowded = False

    def sweep(self, rows: Array) -> float:
        """Step each of these events once. Returns the root of their mean KL(q ‖ p), which is
        the duality gap: 0 at the optimum."""
        self.sweeps += 1
        self.unchecked = 0
        batches = self._batches(rows)
        paces = (min(left / len(batches) / _SETTLING, 1) for left in range(len(batches), 0, -1))
        return math.sqrt(sum(map(self._step, batches, paces)) / len(rows))

    def _step(self, rows: Array, pace: float) -> float:
        problem, xp = self.problem, self.problem.xp
        batch = self.accumulator.select(rows)
        scores = self.accumulator.scores(batch)
        margin = problem.smoothing.margin
        p = xp.softmax(scores - margin * xp.take(problem.empirical, rows) if margin else scores)
        q = xp.take(self.q, rows)

        # Along q + t (p - q), an event gains at least  t KL + (t (1 - t) - t² a / 2) |p - q|²,
        # where a = σ² |f(d)|². Go to the top of that parabola.
        direction = p - q
        kl = xp.maximum(xp.row_sums(q * xp.log((abs(q) + _TINY) / (p + _TINY))), 0.0)
        square = xp.row_sums(direction * direction) + _TINY
        a = self.variance * xp.take(self.stiffness, rows)
        t = xp.minimum((kl + square) / ((a * self.crowding + 2) * square), 1.0) * pace

        event_weights = xp.take(problem.event_weights, rows)
        move, pull = t * direction, -self.variance * event_weights
        self.accumulator.add(batch, move * pull)

        # Similar events in a batch push the same weights, and together can overshoot.
        # Measure that now and then, and take back the excess.
        self.unchecked -= 1
        if self.unchecked < 0 and len(rows) > 1:
            together = xp.total((scores - self.accumulator.scores(batch)) * move * event_weights)
            alone = xp.total(a * t * t * square * event_weights) + _TINY
            kept = self._share_to_keep(min(max(together / alone, 1.0), len(rows)), pace)
            if kept < 1:
                self.accumulator.add(batch, move * (pull * (kept - 1)))
                move = move * kept
        xp.put(self.q, rows, q + move)
        return xp.total(kl)

    def _share_to_keep(self, crowding: float, pace: float) -> float:
        """Of a step that proved this crowded. Also sets what the next steps expect."""
        kept = min(1.5 * self.crowding / (crowding * pace), 1.0)
        self.crowding = max(crowding, self.crowding**0.8)  # it comes in bursts: forget slowly
        self.ever_crowded |= self.crowding > 2  # then one unchecked batch can undo a sweep
        self.unchecked = 0 if self.ever_crowded or self.crowding > 1.2 else _CHECK_EVERY
        return kept

    def _batches(self, rows: Array) -> list[Array]:
        """A stride with no factor in common with the count visits every event, well mixed even
        if they are sorted by label. Unlike a random shuffle it is the same on every backend."""
        xp, count = self.problem.xp, len(rows)
        stride = int(count * (0.2 + 0.6 * (self.sweeps * 0.7548776662 % 1))) or 1
        while math.gcd(stride, count) > 1:
            stride += 1
        order = xp.take(rows, (xp.arange(count) * stride + self.sweeps) % count)
        size = max(1, min(count // _BATCHES, _LARGEST_BATCH))
        return [order[start : start + size] for start in range(0, count, size)]

    def weights(self) -> Array:
        return self.problem.xp.flat(self.accumulator.weights())

    def loosened(self, variance: float) -> DualSolver:
        """A solver with the same λ under a wider prior: a warm start."""
        twin, share = copy.copy(self), self.variance / variance
        twin.variance, twin.accumulator = variance, self.accumulator.copy()
        twin.q = self.q * share + self.problem.empirical * (1 - share)
        return twin
