"""Stepping many events at once: in what order, and how to keep them from overshooting together.

None of this moves the dual solver's optimum. It only lets a backend work on whole arrays.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..backends.protocol import Arithmetic, Array
from .links import Link

_BATCHES = 16  # in a sweep, at the least: fewer overshoot more, and more cost more calls
_IRRATIONAL = 0.7548776662  # its multiples spread evenly, so each sweep has a new stride
_CHECK_EVERY = 8  # batches: a check scores a batch again, so it is rare until one overshoots
_OVERSHOOT = 2.0  # from here on, check them all: one unchecked batch could undo a sweep
_PIECE = 1000  # events
_FEWEST_SAMPLED, _MOST_SAMPLED = 250, 2000  # events; between these, a sample is an eighth


def batches(rows: Array, sweep: int, link: Link, xp: Arithmetic) -> Iterator[Array]:
    order, count = _mixed(rows, sweep, xp), len(rows)
    size = min(max(count // _BATCHES, 1), link.largest_batch)
    return (order[start : start + size] for start in range(0, count, size))


def pieces(rows: Array) -> Iterator[Array]:
    """For work in which the events do not affect each other. It only spares memory."""
    return (rows[start : start + _PIECE] for start in range(0, len(rows), _PIECE))


def sample_of(rows: Array, sweep: int, xp: Arithmetic) -> Array:
    """The events whose gap is measured after a sweep. To measure all would take half a sweep."""
    every = max(len(rows) // min(max(len(rows) // 8, _FEWEST_SAMPLED), _MOST_SAMPLED), 1)
    return xp.take(rows, xp.arange(len(rows) // every) * every + sweep % every)


def _mixed(rows: Array, sweep: int, xp: Arithmetic) -> Array:
    """A stride with no factor in common with the count visits every event, well mixed even
    if they are sorted by label. Unlike a random shuffle it is the same on every backend."""
    count = len(rows)
    stride = int(count * (sweep * _IRRATIONAL % 1)) or 1
    while math.gcd(stride, count) > 1:
        stride += 1
    return xp.take(rows, (xp.arange(count) * stride + sweep) % count)


@dataclass
class Damping:
    """Similar events in a batch push the same weights, so their step size must be smaller."""

    # How much further a batch is expected to move its own scores than its events would one by one.
    factor: float = 1.0
    ever_overshot: bool = False
    unchecked: int = 0  # batches to go until the next check

    def start_sweep(self) -> None:
        self.unchecked = 0

    def is_due(self, events: int) -> bool:
        """Count a batch of so many events, and say whether to measure it."""
        self.unchecked -= 1
        return self.unchecked < 0 and events > 1

    def share_to_keep(self, measured: float, events: int) -> float:
        """Of a step whose factor was `measured`. Also sets what the next steps expect."""
        expected, self.factor = self.factor, min(max(measured, 1.0), events)
        self.ever_overshot |= self.factor > _OVERSHOOT
        self.unchecked = 0 if self.ever_overshot else _CHECK_EVERY
        return min(expected / self.factor, 1.0)
