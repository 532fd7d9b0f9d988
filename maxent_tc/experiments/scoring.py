"""How good a recipe is under cross-validation, and whether another is really better."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..backends.protocol import Array
from ..features.dataset import Dataset
from ..recipe import Recipe
from ..support.progress import Reporter
from ..training.job import as_train_would
from ..training.labels import with_label_weights
from ..validation.out_of_fold import CountClassifier, answers_of, out_of_fold
from ..validation.significance import standard_errors
from ..validation.splits import one_fold

_STANDARD_ERRORS = 2.0
_SMALLEST_GAIN = 0.002  # as a share of the loss
_LOG_TEMPERATURES, _NARROWINGS = (-3.0, 9.0), 14
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Score:
    """Each text counts once, however often it is repeated, with its weight."""

    accuracy: float
    loss: float  # the Brier score: from 0, the best, to 2
    shares: Sequence[float] = field(repr=False)  # of the loss, for each different text

    def clearly_beats(self, other: Score) -> bool:
        """A paired test, text by text."""
        gains = [theirs - ours for theirs, ours in zip(other.shares, self.shares, strict=True)]
        worthwhile = sum(gains) > max(_SMALLEST_GAIN * other.loss, 1e-6)
        return worthwhile and standard_errors(gains) > _STANDARD_ERRORS


def score_recipe(
    data: Dataset, recipe: Recipe, tests: Sequence[Sequence[int]], progress: Reporter
) -> Score:
    """The loss is taken at the best temperature, so merely louder scores gain nothing. Unlike
    accuracy it is smooth; unlike log loss it is bounded, so a few wrong labels cannot steer it."""
    xp, labels = data.counts.xp, len(data.targets.labels)

    def classifier(training: Dataset) -> CountClassifier:
        # The loss has its own temperature, so one fold is enough, and only to choose the prior.
        return as_train_would(recipe, progress, training, one_fold).without_caution().classifier()

    answers = out_of_fold(data, tests, classifier)
    answers = {row: answers[row] for row in data.judged(answers)}
    rows, found = list(answers), (answer.probabilities for answer in answers.values())
    p = xp.floats([each.get(label, 0.0) for each in found for label in data.targets.labels])
    scores = xp.log(xp.table(p, labels) + 1e-300)
    scores = scores - xp.row_sums(scores) / labels
    scores = scores / (math.sqrt(xp.total(scores * scores) / len(rows)) or 1)

    targets, texts = data.targets.take(rows).table(xp), data.judged(range(len(data)))
    counted = with_label_weights(data.targets.take(texts), recipe)
    weights = dict(zip(texts, counted.weights, strict=True))
    importance = xp.floats([weights[row] for row in rows])
    importance = importance / (xp.total(importance) or 1)

    def losses(log_temperature: float) -> Array:
        miss = xp.softmax(scores * math.exp(log_temperature)) - targets
        return xp.flat(xp.row_sums(miss * miss)) * importance

    best = _lowest(lambda place: xp.total(losses(place)), *_LOG_TEMPERATURES)
    shares = list(xp.to_array(losses(best), "d"))
    right = xp.floats(answers_of(data, answers).right())
    return Score(xp.total(right * importance), sum(shares), shares)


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
