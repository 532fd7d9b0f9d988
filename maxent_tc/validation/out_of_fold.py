"""Answer for each document with a model that has not seen it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..backends.counting import Block
from ..backends.protocol import Array
from ..features.counts import Counts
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

    def predictions(self, counts: Counts, blocks: Iterable[Block]) -> Iterator[Prediction]:
        """For blocks of the counter that these counts have."""
        policy = self.policy or Policy(self.model.labels)
        for block in counts.keeping(self.numbers, blocks):
            yield from predict(self.featuriser, self.model, block, policy)


def out_of_fold(
    data: Dataset, folds: Iterable[Sequence[int]], learn: Callable[[Dataset], CountClassifier]
) -> dict[int, Prediction]:
    """A prediction for each row of the folds. `learn` gets all the rows but one fold's: not even
    their terms reach it."""
    predictions: dict[int, Prediction] = {}
    for rows in folds:
        found = learn(data.without(rows)).predictions(data.counts, data.counts.blocks_of(rows))
        predictions.update(zip(rows, found, strict=True))
    return dict(sorted(predictions.items()))


def answers_of(
    data: Dataset, predictions: Mapping[int, Prediction], threshold: float = 0.0
) -> Answers:
    answers = Answers(data.targets.link.several, threshold)
    for truth, found in zip(data.targets.labels_of(predictions), predictions.values(), strict=True):
        answers.add(truth, found)
    return answers
