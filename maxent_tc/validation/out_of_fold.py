"""Answer for each document with a model that has not seen it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ..backends.protocol import Array
from ..features.dataset import Dataset
from ..features.featuriser import Featuriser
from ..policy import Model, Policy, predict
from ..prediction import Prediction
from .answers import Answers


class CountClassifier(NamedTuple):
    """A classifier for documents that are already counted."""

    featuriser: Featuriser
    model: Model
    numbers: Array  # of the featuriser's terms, in the counter
    policy: Policy | None = None  # by default, give the likeliest label


def out_of_fold(
    data: Dataset, folds: Iterable[Sequence[int]], learn: Callable[[Dataset], CountClassifier]
) -> dict[int, Prediction]:
    """A prediction for each row of the folds. `learn` gets all the rows but one fold's: not even
    their terms reach it."""
    predictions: dict[int, Prediction] = {}
    for rows in folds:
        featuriser, model, terms, policy = learn(data.without(rows))
        blocks = data.counts.keeping(terms, data.counts.blocks_of(rows))
        found = (predict(featuriser, model, own, policy or Policy(model.labels)) for own in blocks)
        predictions.update(zip(rows, chain.from_iterable(found), strict=True))
    return dict(sorted(predictions.items()))


def answers_of(
    data: Dataset, predictions: Mapping[int, Prediction], threshold: float = 0.0
) -> Answers:
    answers = Answers(data.targets.link.several, threshold)
    for truth, found in zip(data.targets.labels_of(predictions), predictions.values(), strict=True):
        answers.add(truth, found)
    return answers
