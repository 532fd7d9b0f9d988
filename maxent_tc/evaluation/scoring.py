"""How good a recipe is under cross-validation, and whether another is really better."""

from __future__ import annotations

import collections
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..backends.protocol import Array
from ..features.counts import Counts
from ..progress import Reporter
from ..recipe import Recipe
from ..training.fitting import event_weights
from ..validation.out_of_fold import held_out_scores

_STANDARD_ERRORS = 2.0
_SMALLEST_GAIN = 0.002  # as a share of the loss
_LOG_TEMPERATURES, _NARROWINGS = (-3.0, 9.0), 14
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Score:
    """Each document counts as it does in training."""

    accuracy: float
    loss: float  # the Brier score: from 0, the best, to 2
    shares: Sequence[float] = field(repr=False)  # of the loss, for each different text

    def clearly_beats(self, other: Score) -> bool:
        """A paired test, text by text."""
        gains = [theirs - ours for theirs, ours in zip(other.shares, self.shares, strict=True)]
        gain, texts = sum(gains), len(gains)
        if texts < 2:
            return False
        error = math.sqrt(sum((part - gain / texts) ** 2 for part in gains) * texts / (texts - 1))
        return gain > max(_STANDARD_ERRORS * error, _SMALLEST_GAIN * other.loss, 1e-6)


def cross_validate(
    counted: Counts, recipe: Recipe, tests: Sequence[Sequence[int]], progress: Reporter
) -> Score:
    """The loss is taken at the best temperature, so merely louder scores gain nothing. Unlike
    accuracy it is smooth; unlike log loss it is bounded, so a few wrong labels cannot steer it."""
    xp, labels = counted.xp, len(counted.labels)
    rows = [row for test in tests for row in test]
    parts = (xp.flat(held_out_scores(counted, recipe, test, progress)) for test in tests)
    scores = xp.table(xp.floats([s for part in parts for s in xp.to_array(part, "d")]), labels)
    scores = scores - xp.row_sums(scores) / labels
    scores = scores / (math.sqrt(xp.total(scores * scores) / len(rows)) or 1)

    truth = [counted.outcomes[row] for row in rows]
    targets = xp.table(xp.floats([own == c for own in truth for c in range(labels)]), labels)
    weights = xp.take(xp.floats(event_weights(counted, recipe, ())), xp.integers(rows))
    weights = weights / (xp.total(weights) or 1)

    def losses(log_temperature: float) -> Array:
        miss = xp.softmax(scores * math.exp(log_temperature)) - targets
        return xp.flat(xp.row_sums(miss * miss)) * weights

    best = _lowest(lambda place: xp.total(losses(place)), *_LOG_TEMPERATURES)
    shares: dict[int, float] = collections.defaultdict(float)
    for row, loss in zip(rows, xp.to_array(losses(best), "d"), strict=True):
        shares[counted.originals[row]] += loss
    right = xp.floats([own == found for own, found in zip(truth, xp.best(scores), strict=True)])
    return Score(xp.total(right * weights), sum(shares.values()), list(shares.values()))


def _lowest(function: Callable[[float], float], low: float, high: float) -> float:
    """Golden-section search."""
    left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
    at_left, at_right = function(left), function(right)
    for _ in range(_NARROWINGS):
        if at_left <= at_right:
            high, right, at_right = right, left, at_left
            left = high - _GOLDEN * (high - low)
            at_left = function(left)
        else:
            low, left, at_left = left, right, at_right
            right = low + _GOLDEN * (high - low)
            at_right = function(right)
    return left if at_left <= at_right else right
