"""Deal the events into new parts, each a fair sample of the whole.

The dual solver takes the parts in turn. If the corpus were sorted by label and left as it is,
each turn would undo what the last had learnt.
"""

from __future__ import annotations

import math
import random
from array import array
from itertools import chain, pairwise
from typing import Any, NamedTuple

from maxent_tc.plugin import Backend, Held, Sparse, rows_among, rows_between, stacked

from .tasks import Workers

_MOST_HANDS = 16  # in one round, so that the tasks do not grow as parts times parts


class Part(NamedTuple):
    held: Held  # a Sparse
    events: array[int]  # the number of each of its rows, in the whole design


def dealt(parts: list[Part], workers: Workers) -> list[Part]:
    """Each round deals every part into hands. The parts that one hand gets are dealt again."""
    if len(parts) <= 1:
        return parts
    rounds = math.ceil(math.log(len(parts), _MOST_HANDS))
    count = math.ceil(len(parts) ** (1 / rounds))
    found = []
    for hand in zip(*(_split(part, count, workers) for part in parts), strict=True):
        shares = [share for share in hand if share.events]
        groups = (shares[first : first + count] for first in range(0, len(shares), count))
        found += dealt([_joined(group, workers) for group in groups], workers)
    return found


def _split(part: Part, count: int, workers: Workers) -> list[Part]:
    size = len(part.events)
    order = array("i", random.Random(size).sample(range(size), size))
    shuffled = workers.submit(_in_order, part.held, order)
    events = array("i", map(part.events.__getitem__, order))
    return [
        Part(workers.submit(rows_between, shuffled, start, stop), events[start:stop])
        for start, stop in pairwise(size * hand // count for hand in range(count + 1))
    ]


def _joined(parts: list[Part], workers: Workers) -> Part:
    events = array("i", chain.from_iterable(part.events for part in parts))
    return Part(workers.submit(_stacked, *(part.held for part in parts)), events)


def _in_order(rows: Sparse, order: array[int], xp: Backend) -> Sparse:
    return rows_among(rows, xp.integers(order), xp)


def _stacked(*arguments: Any) -> Sparse:
    *parts, xp = arguments
    return stacked(parts, parts[0].width, xp)
