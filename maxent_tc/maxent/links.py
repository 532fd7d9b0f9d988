"""How scores become probabilities: one choice among the labels, or a yes or no for each."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..backends.protocol import Arithmetic, Array

_Term = Callable[[Array, Array], Array]
LARGEST_SCORE = 500.0  # exp() overflows at 710


class Link(NamedTuple):
    probabilities: Callable[[Array, Arithmetic], Array]
    # Σ term(q, p) over the outcomes of each distribution in two tables of probabilities.
    summed: Callable[[_Term, Array, Array, Arithmetic], Array]
    squared: Callable[[Array, Arithmetic], Array]  # Σ change² over the same outcomes
    weighted_outcomes: float  # the share of a distribution's outcomes that have weights


def sigmoid(scores: Array, xp: Arithmetic) -> Array:
    """exp(score) / Z for two outcomes, where "no" has no features and so scores 0."""
    scores = xp.floats(scores)  # 32 bits would round 1 - p too coarsely for a trainer to finish
    return 1 / (1 + xp.exp(xp.minimum(-scores, LARGEST_SCORE)))


ONE_LABEL = Link(
    probabilities=lambda scores, xp: xp.softmax(scores),
    summed=lambda term, q, p, xp: xp.row_sums(term(q, p)),
    squared=lambda change, xp: xp.row_sums(change * change),
    weighted_outcomes=1.0,
)
SEVERAL_LABELS = Link(
    probabilities=sigmoid,
    summed=lambda term, q, p, xp: term(q, p) + term(1 - q, 1 - p),
    squared=lambda change, xp: 2 * change * change,  # "no" loses what "yes" gains
    weighted_outcomes=0.5,
)
