"""How accuracy grows with the number of labelled texts."""

from __future__ import annotations

import random
from functools import partial

from ..features.dataset import Dataset
from ..recipe import Recipe
from ..validation.answers import Answers
from ..validation.out_of_fold import CountClassifier, answers_of, out_of_fold
from ..validation.splits import Folds
from .procedure import learn

_PARTS = (4, 2, 1)  # a quarter of the labelled texts, half and all
_ENOUGH_JUDGED = 1000


def learning_curve(data: Dataset, recipe: Recipe, folds: Folds) -> list[tuple[int, Answers]]:
    """For each size, the answers to the same held-out texts. No prior is chosen, to save time."""
    folds = [own for n, own in enumerate(folds) if sum(map(len, folds[:n])) < _ENOUGH_JUDGED]

    def learn_from(part: int, training: Dataset) -> CountClassifier:
        rows = random.Random(0).sample(range(len(training)), len(training))
        by_label: dict[int, list[int]] = {}
        for row in rows:
            by_label.setdefault(training.targets.strata[row], []).append(row)
        some = sorted(row for own in by_label.values() for row in own[::part])
        return learn(training.take(some), recipe, []).classifier()

    judged = data.representatives(row for rows in folds for row in rows)
    curve = []
    for part in _PARTS if folds else ():
        found = out_of_fold(data, folds, partial(learn_from, part))
        answers = answers_of(data, {row: found[row] for row in judged})
        curve.append(((len(data) - len(folds[0])) // part, answers))
    return curve
