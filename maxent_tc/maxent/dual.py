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

from ..backends.protocol import Arithmetic, Array
from ..errors import RecipeError
from .batches import Damping, batches
from .links import Link
from .problem import Problem, Steps
from .smoothing import Smoothing

_TINY = 1e-30  # keeps 0 out of logarithms and divisors


def dual(problem: Problem) -> Steps:
    solver = DualSolver(problem, require_prior(problem.smoothing))
    rows = problem.xp.nonzero(problem.xp.flat(problem.event_weights))
    while True:
        distance = solver.sweep(rows)
        yield problem.xp.flat(solver.weights.table()), distance


def dual_step(p: Array, q: Array, a: Array, link: Link, xp: Arithmetic) -> tuple[Array, Array]:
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
        self, problem: Problem, variance: float, start: Array | None = None, widest: float = 0.0
    ) -> None:
        """The prior is centred on 0, or on the weights `start`, to which λ is then added.
        `widest` is the largest variance that it may be `widened` to."""
        xp, (design, targets) = problem.xp, (problem.design, problem.targets)
        self.problem, self.variance = problem, variance
        self.q = xp.copy(problem.empirical)  # so λ starts at 0
        limit = max(variance, widest) * xp.total(problem.event_weights)
        self.weights = design.zero_weights(problem.matrix, targets, limit)  # λ
        # |f(d)|². An event that counts twice moves λ twice as far.
        self.squared_norms = problem.matrix.squared_norms() * problem.event_weights
        # What each score has besides λ. A margin puts the true labels that far behind.
        self.margin = problem.smoothing.margin
        self.head_start = None if start is None else problem.matrix.scores(start)
        self.damping, self.sweeps = Damping(), 0

    def sweep(self, rows: Array, step_size: float = 1.0) -> float:
        """Step each of these events once. Returns the root of their mean KL(q ‖ p), which is
        the duality gap: 0 at the optimum."""
        self.sweeps, gap = self.sweeps + 1, 0.0
        for part in self.weights.parts(rows):
            self.damping.start_sweep()
            for batch in batches(part, self.sweeps, self.problem.link, self.problem.xp):
                gap += self._step(batch, step_size)
        return math.sqrt(gap / len(rows))

    def _step(self, rows: Array, step_size: float) -> float:
        problem, xp = self.problem, self.problem.xp
        scores = total = self.weights.scores(rows)
        if self.head_start is not None:
            total = total + xp.take(self.head_start, rows)
        if self.margin:
            total = total - self.margin * (xp.take(problem.empirical, rows) - 0.5)
        p, q = problem.link.probabilities(total, xp), xp.take(self.q, rows)
        a = self.variance * xp.take(self.squared_norms, rows)
        move, kl = dual_step(p, q, a * self.damping.factor, problem.link, xp)
        move = move * step_size

        event_weights = xp.take(problem.event_weights, rows)
        change = move * (-self.variance * event_weights)  # Δλ = -σ² Σ_d f(d) Δq
        self.weights.add(rows, change)

        if self.damping.is_due(len(rows)):  # take back any overshoot
            together = xp.total((scores - self.weights.scores(rows)) * move * event_weights)
            alone = xp.total(a * xp.row_sums(move * move) * event_weights) + _TINY
            kept = self.damping.share_to_keep(together / alone, len(rows), step_size)
            if kept < 1:
                self.weights.add(rows, change * (kept - 1))
                move = move * kept
        xp.put(self.q, rows, q + move)
        return xp.total(kl)

    def widened(self, variance: float) -> DualSolver:
        """A solver with the same λ under a wider prior: a warm start."""
        twin, share = copy.copy(self), self.variance / variance
        twin.variance, twin.weights = variance, self.weights.copy()
        twin.damping = copy.copy(self.damping)
        twin.q = self.q * share + self.problem.empirical * (1 - share)
        return twin


def require_prior(smoothing: Smoothing) -> float:
    if not smoothing.variance:
        raise RecipeError(
            "the trainer 'dual' needs a prior: use gaussian smoothing, or train with 'gis' or 'iis'"
        )
    return smoothing.variance
