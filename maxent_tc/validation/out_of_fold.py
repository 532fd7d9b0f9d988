"""Answer for each document with a model that has not seen it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ..backends.counting import Block
from ..backends.protocol import Array
from ..features.counts import Counts
from ..features.featuriser import Featuriser
from ..prediction import Model, Policy, Prediction, predict
from .answers import Answers
from .metrics import Evaluation


class Learnt(NamedTuple):
    """A classifier for documents that are already counted."""

    featuriser: Featuriser
    model: Model
    numbers: Array  # of the featuriser's terms, in the counter
    policy: Policy | None = None  # by default, give the likeliest label


def _predictions(learnt: Learnt, block: Block) -> Iterable[Any]:
    return predict(
        learnt.featuriser, learnt.model, block, learnt.policy or Policy(learnt.model.labels)
    )


def out_of_fold(
    counts: Counts,
    tests: Iterable[Sequence[int]],
    learn: Callable[[Counts], Learnt],
    answer: Callable[[Learnt, Block], Iterable[Any]] = _predictions,
) -> dict[int, Any]:
    """An answer for each tested row, by default its `Prediction`. For each list of rows, `learn`
    gets all the others: not even their terms reach it."""
    answers: dict[int, Any] = {}
    for rows in tests:
        learnt = learn(counts.without(rows))
        blocks = counts.in_vocabulary(counts.blocks_of(rows), learnt.numbers)
        found = chain.from_iterable(answer(learnt, block) for block in blocks)
        answers.update(zip(rows, found, strict=True))
    return dict(sorted(answers.items()))


def judge(
    counts: Counts, answers: Mapping[int, Prediction], rows: Sequence[int] | None = None
) -> Evaluation:
    """On these rows, or else on one for each group of near-copies."""
    if rows is None:
        rows = counts.representatives(answers)
    table = Answers(multi_label=bool(counts.label_sets))
    for row, truth in zip(rows, counts.true_sets(rows), strict=True):
        table.add(truth, answers[row])
    return table.evaluation()
