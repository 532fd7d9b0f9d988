"""The fast solver: climb the entropy itself, a few events at a time.

Give each event a distribution q(c|d) of its own. Under a Gaussian prior, the best weights for
those distributions are

    λ = σ² Σ_d f(d) (p̃(c|d) - q(c|d))

and what remains is to maximise  Σ_d H(q(·|d)) - |λ|² / 2σ².  At the top, q is the model's p.
So each step moves some events' q towards p, and adds the change to λ.
"""

from __future__ import annotations

from ..backends.protocol import Arithmetic, Array, Sparse
from ..errors import RecipeError
from .batches import Damping, batches, pieces, sample_of
from .links import Link, mean_log
from .problem import Problem, WarmStart, relative_gap
from .smoothing import Smoothing
from .solution import Solution, Steps

_TINY = 1e-30  # keeps 0 out of logarithms and divisors
# Under a wider prior, the power 0 would keep the misses as they were, and 1 would keep λ.
_SHRINKING = 0.75


def dual(problem: Problem) -> Steps:
    solver = DualSolver(problem)
    while True:
        solver.sweep()
        yield solver, solver.distance()


def divergence(q: Array, p: Array, link: Link, xp: Arithmetic) -> Array:
    """KL(q ‖ p) = Σ_c q log(q / p), which only rounding takes below 0."""
    kl = link.summed(lambda q, p: q * xp.log((abs(q) + _TINY) / (p + _TINY)), q, p, xp)
    return xp.maximum(kl, 0.0)


def dual_step(p: Array, q: Array, a: Array, link: Link, xp: Arithmetic) -> Array:
    """For each event, the change in q. With a = σ² |f(d)|², a move to q + t (p - q) gains at least
    t KL(q ‖ p) + (t (1 - t) - t² a / 2) s.  Go to the top of that parabola."""
    kl, towards_p = divergence(q, p, link, xp), p - q
    s = link.squared(towards_p, xp) + _TINY  # s = Σ_c (p - q)²
    a = a * link.weighted_outcomes
    t = xp.minimum((kl + s) / ((a + 2) * s), 1.0)  # t = (KL + s) / ((a + 2) s), and 1 at most
    return t * link.step_size * towards_p


class DualSolver(Solution):
    """Holds q and λ, and keeps them in step."""

    def __init__(self, problem: Problem) -> None:
        xp, variance = problem.xp, require_prior(problem.smoothing)
        self.problem, self.variance = problem, variance
        order = xp.integers(problem.targets.order or range(len(problem.targets)))
        self.rows = xp.take(order, xp.nonzero(xp.take(xp.flat(problem.event_weights), order)))
        self.damping, self.sweeps = Damping(), 0
        # a = σ² |f(d)|². An event that counts twice moves λ twice as far.
        self.a = problem.matrix.squared_norms() * problem.event_weights * variance
        limit = variance * xp.total(problem.event_weights)
        self.lambdas = problem.matrix.accumulator(problem.labels, limit, problem.link.several)

        _, misses, earlier_variance = problem.warm_start
        if misses is None:
            self.q = xp.copy(problem.empirical)  # so λ starts at 0
            return
        misses = misses * min(earlier_variance / variance, 1.0) ** _SHRINKING
        self.q = problem.empirical - misses
        for rows in pieces(self.rows):
            pull = xp.take(problem.event_weights, rows) * variance
            self.lambdas.add(self.lambdas.select(rows), xp.take(misses, rows) * pull)

    def sweep(self) -> None:
        """Step each event once."""
        self.sweeps += 1
        self.damping.start_sweep()
        for rows in batches(self.rows, self.sweeps, self.problem.link, self.problem.xp):
            self._step(rows)

    def _step(self, rows: Array) -> None:
        problem, xp = self.problem, self.problem.xp
        batch = self.lambdas.select(rows)
        scores = self.lambdas.scores(batch)
        p, q, event_weights = self._look_at(rows, scores)
        a = xp.take(self.a, rows)
        move = dual_step(p, q, a * self.damping.factor, problem.link, xp)
        change = move * (-self.variance * event_weights)  # Δλ = -σ² Σ_d f(d) Δq
        self.lambdas.add(batch, change)

        if self.damping.is_due(len(rows)):  # take back any overshoot
            together = xp.total((scores - self.lambdas.scores(batch)) * move * event_weights)
            alone = xp.total(a * xp.row_sums(move * move) * event_weights) + _TINY
            kept = self.damping.share_to_keep(together / alone, len(rows))
            if kept < 1:
                self.lambdas.add(batch, change * (kept - 1))
                move = move * kept
        xp.put(self.q, rows, q + move)

    def distance(self) -> float:
        """The duality gap is Σ_d KL(q ‖ p). J is a sum over the events too, because by the
        definition of λ, |λ|² / σ² = Σ_d (p̃ - q) · scores. So a sample tells their ratio."""
        xp, link, gap, objective = self.problem.xp, self.problem.link, 0.0, 0.0
        for rows in pieces(sample_of(self.rows, self.sweeps, xp)):
            scores = self.lambdas.scores(self.lambdas.select(rows))
            p, q, event_weights = self._look_at(rows, scores)
            empirical = xp.take(self.problem.empirical, rows)
            gap += xp.total(divergence(q, p, link, xp) * event_weights)
            objective += xp.total(mean_log(empirical, p, link, xp) * event_weights)
            objective -= xp.total((empirical - q) * scores * event_weights) / 2
        return relative_gap(gap, objective)

    def _look_at(self, rows: Array, scores: Array) -> tuple[Array, Array, Array]:
        """From these events' scores under λ: their p, their q and how many times each counts."""
        problem, xp = self.problem, self.problem.xp
        if problem.head_start is not None:
            scores = scores + xp.take(problem.head_start, rows)
        p = problem.link.probabilities(scores, xp)
        return p, xp.take(self.q, rows), xp.take(problem.event_weights, rows)

    def weights(self) -> Array:
        return self.problem.xp.flat(self.lambdas.weights())

    def scores_of(self, contexts: Sparse) -> Array:
        if self.problem.smoothing.off_value:
            return super().scores_of(contexts)
        return self.lambdas.scores_of(contexts)

    def warm_start(self) -> WarmStart:
        return WarmStart(misses=self.problem.empirical - self.q, variance=self.variance)


def require_prior(smoothing: Smoothing) -> float:
    if not smoothing.variance:
        raise RecipeError(
            "the trainer 'dual' needs a prior: use gaussian smoothing, "
            "or train with 'lbfgs', 'gis' or 'iis'"
        )
    return smoothing.variance
