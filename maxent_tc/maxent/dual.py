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
from itertools import starmap

from ..backends.protocol import Arithmetic, Array
from ..errors import RecipeError
from .batches import Crowding, batches, unsettled
from .links import ONE_LABEL, Link
from .problem import Problem, Steps
from .sharing import SharingProblem
from .smoothing import Smoothing

_TINY = 1e-30  # keeps 0 out of logarithms and divisors


def dual(problem: Problem) -> Steps:
    variance = require_prior(problem.smoothing)
    solver = DualSolver(problem, variance, largest_variance=variance)
    rows = problem.xp.nonzero(problem.xp.flat(problem.event_weights))
    while True:
        distance = solver.sweep(rows)
        yield solver.weights(), distance


def dual_step(
    p: Array, q: Array, a: Array, xp: Arithmetic, link: Link = ONE_LABEL
) -> tuple[Array, Array]:
    """For each event, the change in q, and KL(q ‖ p). With a = σ² |f(d)|², a move to q + t (p - q)
    gains at least  t KL + (t (1 - t) - t² a / 2) s.  Go to the top of that parabola."""
    # KL = Σ_c q log(q / p), which only rounding takes below 0
    kl = link.summed(lambda q, p: q * xp.log((abs(q) + _TINY) / (p + _TINY)), q, p, xp)
    kl = xp.maximum(kl, 0.0)
    towards_p = p - q
    s = link.squared(towards_p, xp) + _TINY  # s = Σ_c (p - q)²
    a = a * link.weighted_outcomes
    t = xp.minimum((kl + s) / ((a + 2) * s), 1.0)  # t = (KL + s) / ((a + 2) s), and 1 at most
    return t * towards_p, kl


class DualSolver:
    """Holds q and λ, and keeps them in step."""

    def __init__(
        self,
        problem: Problem,
        variance: float,
        largest_variance: float,
        earlier: Array | None = None,
    ) -> None:
        """`earlier` has the scores that the events get from any weights that λ is added to."""
        self.problem, self.variance, self.earlier = problem, variance, earlier
        self.q = problem.xp.copy(problem.empirical)  # so λ starts at 0
        limit = largest_variance * problem.xp.total(problem.event_weights)
        whole = {} if problem.link is ONE_LABEL else {"whole": True}
        self.accumulator = problem.matrix.accumulator(problem.labels, limit, **whole)  # λ
        # |f(d)|². An event that counts twice moves λ twice as far.
        self.squared_norms = problem.matrix.squared_norms() * problem.event_weights
        self.crowding, self.sweeps = Crowding(), 0

    def sweep(self, rows: Array) -> float:
        """Step each of these events once. Returns the root of their mean KL(q ‖ p), which is
        the duality gap: 0 at the optimum."""
        if elsewhere := self.problem.events._sweep_elsewhere:
            return elsewhere(self, rows)
        self.sweeps += 1
        self.crowding.start_sweep()
        steps = batches(rows, self.sweeps, self.problem.xp, self.problem.link)
        gap = sum(starmap(self._step_batch, steps))
        return math.sqrt(gap / len(rows))

    def _step_batch(self, rows: Array, pace: float) -> float:
        problem, xp = self.problem, self.problem.xp
        batch = self.accumulator.select(rows)
        scores, margin = self.accumulator.scores(batch), problem.smoothing.margin
        total = scores if self.earlier is None else scores + xp.take(self.earlier, rows)
        if margin:
            total = total - margin * (xp.take(problem.empirical, rows) - 0.5)
        p = problem.link.probabilities(total, xp)
        q, a = xp.take(self.q, rows), self.variance * xp.take(self.squared_norms, rows)
        move, kl = dual_step(p, q, a * self.crowding.factor, xp, problem.link)
        if isinstance(problem, SharingProblem):
            move = problem.shortened(move)
        gap = xp.total(kl)
        move = move * (pace * unsettled(kl, gap / len(rows), xp))

        event_weights = xp.take(problem.event_weights, rows)
        pull = -self.variance * event_weights
        self.accumulator.add(batch, move * pull)  # Δλ = -σ² Σ_d f(d) Δq

        if self.crowding.is_due(len(rows)):  # take back any overshoot
            together = xp.total((scores - self.accumulator.scores(batch)) * move * event_weights)
            alone = xp.total(a * xp.row_sums(move * move) * event_weights) + _TINY
            kept = self.crowding.share_to_keep(together, alone, len(rows), pace)
            if kept < 1:
                self.accumulator.add(batch, move * (pull * (kept - 1)))
                move = move * kept
        xp.put(self.q, rows, q + move)
        return gap

    def weights(self) -> Array:
        return self.problem.xp.flat(self.accumulator.weights())

    def loosened(self, variance: float) -> DualSolver:
        """A solver with the same λ under a wider prior: a warm start."""
        twin, share = copy.copy(self), self.variance / variance
        twin.variance, twin.accumulator = variance, self.accumulator.copy()
        twin.crowding = copy.copy(self.crowding)
        twin.q = self.q * share + self.problem.empirical * (1 - share)
        return twin


def require_prior(smoothing: Smoothing) -> float:
    if not smoothing.variance:
        raise RecipeError(
            "the trainer 'dual' needs a prior: use gaussian smoothing, or train with 'gis' or 'iis'"
        )
    return smoothing.variance
