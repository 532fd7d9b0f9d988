"""How scores become probabilities: one choice among the labels, or a yes or no for each.

All the mathematics that differs between one label and several is here, so no trainer asks which
link it has.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..backends.protocol import Arithmetic, Array

    Term = Callable[[Array, Array], Array]

_LARGEST_SCORE = 500.0  # exp() overflows at 710


class Softmax:
    """Exactly one label applies: p(c|d) = exp(score) / Z(d), equations 6 and 7."""

    several = False  # whether an event may have several labels, or none
    weighted_outcomes = 1.0  # the share of a distribution's outcomes that have weights
    largest_batch = 512  # a larger one is no faster, and its events see staler weights
    step_size = 1.0  # the share of its step that the dual solver takes
    calibrated = ("temperature",)
    thresholds: Sequence[float] = (0.0,)  # to choose among: the likeliest label is always given

    def distribution(self, scores: Sequence[float]) -> list[float]:
        top = max(scores)  # this cancels in Z, and keeps exp() from overflowing
        powers = [math.exp(score - top) for score in scores]
        z = sum(powers)
        return [power / z for power in powers]

    def probabilities(self, scores: Array, xp: Arithmetic) -> Array:
        """The `distribution` of each row of a table."""
        return xp.softmax(scores)

    def summed(self, term: Term, q: Array, p: Array, xp: Arithmetic) -> Array:
        """Σ term(q, p) over the outcomes of each distribution."""
        return xp.row_sums(term(q, p))

    def squared(self, change: Array, xp: Arithmetic) -> Array:
        """Σ change² over the same outcomes."""
        return xp.row_sums(change * change)

    def derivative(self, p: Array, direction: Array | float, xp: Arithmetic) -> Array:
        """Of p, as the scores move in this direction."""
        return p * (direction - xp.row_sums(p * direction))

    def stated(self, scores: Array, xp: Arithmetic) -> Array:
        """The cells of a table whose probabilities are stated as answers: each row's highest."""
        return xp.arange(len(scores)) * len(xp.flat(scores[:1])) + xp.integers(xp.best(scores))

    def chance(self, labels: int) -> float:
        """A label's probability where the labelling went wrong: it is any of them."""
        return 1 / labels

    def unfamiliar(self, share: Any, labels: int) -> Any:
        """A label's probability in a context unlike those of training. Being the same for all,
        it never changes which one wins."""
        return 1 / labels

    def centred(self, weights: Array, labels: int, xp: Arithmetic) -> Array:
        """Less what changes no probability."""
        return weights - xp.row_sums(weights) / labels

    def weights_of_new_label(self, mean: Array, xp: Arithmetic) -> Array:
        """From the mean of the other labels' weights: it starts level with them."""
        return mean


class SoftmaxInSmallBatches(Softmax):
    # A user's own events often share a predicate, such as a bias or a False. Each step in a batch
    # must then be shortened for all the others, and large batches take ten times the sweeps.
    largest_batch = 32


class YesOrNo:
    """Each label is a choice of its own. "No" has no features and scores 0, which leaves
    p(c applies|d) = exp(score) / (exp(score) + 1)."""

    several = True
    weighted_outcomes = 0.5
    largest_batch = 48  # every event pushes every bias, so large batches overshoot far sooner
    step_size = 0.7  # whole steps on those biases would magnify the backends' rounding errors
    calibrated = ("temperature", "rivalry", "offset")
    thresholds = (0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.6, 0.7)

    def distribution(self, scores: Sequence[float]) -> list[float]:
        return [1 / (1 + math.exp(min(-score, _LARGEST_SCORE))) for score in scores]

    def probabilities(self, scores: Array, xp: Arithmetic) -> Array:
        scores = xp.floats(scores)  # 32 bits would round 1 - p too coarsely for a trainer to finish
        return 1 / (1 + xp.exp(xp.minimum(-scores, _LARGEST_SCORE)))

    def summed(self, term: Term, q: Array, p: Array, xp: Arithmetic) -> Array:
        return term(q, p) + term(1 - q, 1 - p)

    def squared(self, change: Array, xp: Arithmetic) -> Array:
        return 2 * change * change  # "no" loses what "yes" gains

    def derivative(self, p: Array, direction: Array | float, xp: Arithmetic) -> Array:
        return p * (1 - p) * direction

    def stated(self, scores: Array, xp: Arithmetic) -> Array:
        return xp.arange(len(xp.flat(scores)))

    def chance(self, labels: int) -> float:
        return 0.0  # labels are left out far more often than they are wrongly added

    def unfamiliar(self, share: Any, labels: int) -> Any:
        return share

    def centred(self, weights: Array, labels: int, xp: Arithmetic) -> Array:
        return weights

    def weights_of_new_label(self, mean: Array, xp: Arithmetic) -> Array:
        return xp.minimum(mean, 0.0)  # only the evidence against: no earlier event had it


Link = Softmax | YesOrNo
ONE_LABEL, SEVERAL_LABELS = Softmax(), YesOrNo()


def link_for(several: bool) -> Link:
    return SEVERAL_LABELS if several else ONE_LABEL


def mean_log(q: Array, p: Array, link: Link, xp: Arithmetic) -> Array:
    """Σ q log p for each distribution. Where q is the truth, that is the log-likelihood."""
    return link.summed(lambda q, p: q * xp.log(p + 1e-300), q, p, xp)
