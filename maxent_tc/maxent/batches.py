"""Stepping many events at once: in what order, at what pace, and how to keep them from crowding.

None of this moves the dual solver's optimum. It only gets there sooner.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..backends.protocol import Arithmetic, Array
from .links import ONE_LABEL, Link

# benchmarks/constants.py measures what these gain.
_BATCHES = 32  # in a sweep: fewer crowd more, and more cost more calls
_FEWEST_BATCHES, _WORTH_A_CALL = 12, 32  # so a small corpus has fewer, of up to this many events
_LARGEST_BATCH = 512  # a larger one is no faster, and its events see staler weights
_LARGEST_FOR_SEVERAL = 48  # labels: every event pushes every bias, so batches crowd far sooner
_SETTLING = 0.3  # the share of a sweep over which steps shrink, so its last events do not dominate
_IRRATIONAL = 0.7548776662  # its multiples spread evenly, so each sweep has a new stride
_CHECK_EVERY = 8  # batches: a check scores a batch again, so it is rare until one is crowded
_CROWDED = 2.0  # once a batch is, check them all: one unchecked batch could undo a sweep
_SETTLED = 0.01  # the share of its batch's mean gap under which an event takes no step


def batches(
    rows: Array, sweep: int, xp: Arithmetic, link: Link = ONE_LABEL
) -> Iterator[tuple[Array, float]]:
    """The rows in batches, each with its pace: the share of a full step that it takes."""
    order, count = _mixed(rows, sweep, xp), len(rows)
    largest = _LARGEST_BATCH if link is ONE_LABEL else _LARGEST_FOR_SEVERAL
    smallest = max(1, min(count // _FEWEST_BATCHES, _WORTH_A_CALL))
    size = max(smallest, min(count // _BATCHES, largest))
    starts = range(0, count, size)
    for done, start in enumerate(starts):
        left = (len(starts) - done) / len(starts)
        yield order[start : start + size], min(left / _SETTLING, 1)


def unsettled(gaps: Array, mean: float, xp: Arithmetic) -> Array:
    """A column: 0 for an event too near its optimum to be worth a step, which a backend can then
    skip, and 1 for most others. It rises gradually, so that rounding cannot set backends apart."""
    return xp.minimum(xp.maximum(xp.row_sums(gaps) / (_SETTLED * mean + 1e-30) - 1, 0.0), 1.0)


def _mixed(rows: Array, sweep: int, xp: Arithmetic) -> Array:
    """A stride with no factor in common with the count visits every event, well mixed even
    if they are sorted by label. Unlike a random shuffle it is the same on every backend."""
    count = len(rows)
    stride = int(count * (sweep * _IRRATIONAL % 1)) or 1
    while math.gcd(stride, count) > 1:
        stride += 1
    return xp.take(rows, (xp.arange(count) * stride + sweep) % count)


@dataclass
class Crowding:
    """Similar events in a batch push the same weights, and together can overshoot."""

    # How much further a batch is expected to move its own scores than its events would one by one.
    factor: float = 1.0
    ever_crowded: bool = False
    unchecked: int = 0  # batches to go until the next check
    batches: int = 0  # in this sweep
    crowded_batches: int = 0

    def start_sweep(self) -> None:
        self.unchecked = self.batches = self.crowded_batches = 0

    def is_lasting(self) -> bool:
        """Whether most batches of this sweep were crowded, as they are by boilerplate."""
        return 2 * self.crowded_batches > self.batches

    def is_due(self, events: int) -> bool:
        """Count a batch of so many events, and say whether to measure it."""
        self.unchecked -= 1
        self.batches += 1
        return self.unchecked < 0 and events > 1

    def share_to_keep(self, together: float, alone: float, events: int, pace: float) -> float:
        """Of a step that moved its scores so far. Also sets what the next steps expect."""
        measured = min(max(together / alone, 1.0), events)
        kept = min(self.factor / (measured * pace), 1.0)
        self.factor = measured
        self.crowded_batches += measured > _CROWDED
        self.ever_crowded |= measured > _CROWDED
        self.unchecked = 0 if self.ever_crowded else _CHECK_EVERY
        return kept
