"""What drift is measured from: how the model should answer texts like those of its training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from ..backends.counting import Block
from ..features.dataset import Dataset
from ..monitoring.drift import baseline_of, with_repeats
from .procedure import Learnt

_MOST_ANSWERED = 1000  # repeated documents: an even sample of more says as much


class Repeats(NamedTuple):
    """The documents that have a copy or a near-copy. Validation counts each such text once, but
    stock phrases and form letters come again and again in use, and the model has learnt them."""

    rows: frozenset[int]
    share: float  # of all the documents
    blocks: list[Block]  # the counts of a sample of the rows
    times: Sequence[int]  # how many documents each of those stands for


def repeats_in(data: Dataset) -> Repeats:
    """Take them before learning uses up the counts."""
    copies = data.copies
    rows = sorted({*copies.times, *chain.from_iterable(copies.near)})
    documents = [row for row in rows for _ in range(copies.times.get(row, 1))]
    times = Counter(documents[:: len(documents) // _MOST_ANSWERED + 1])
    share = len(documents) / (len(data) - len(rows) + len(documents))
    return Repeats(
        frozenset(rows), share, list(data.counts.blocks_of(list(times))), [*times.values()]
    )


def reference_of(
    data: Dataset, learnt: Learnt, repeats: Repeats, threshold: float
) -> dict[str, Any]:
    held_out = learnt.calibrated.predictions
    usual = baseline_of(held_out.values(), threshold)
    if repeats.share < 0.01:  # too few to move any share that drift looks at
        return usual
    found = learnt.classifier().predictions(data.counts, repeats.blocks)
    repeated = zip(found, repeats.times, strict=True)
    single = [prediction for row, prediction in held_out.items() if row not in repeats.rows]
    return with_repeats(usual, single, list(repeated), repeats.share)
