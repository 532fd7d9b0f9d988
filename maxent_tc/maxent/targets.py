"""The table of targets, p̃(c|d): what a model should say of each event."""

from __future__ import annotations

from collections.abc import Sequence

from ..backends.protocol import Arithmetic, Array
from .smoothing import Smoothing


def targets_of(outcomes: Sequence[int], labels: int, smoothing: Smoothing, xp: Arithmetic) -> Array:
    """1 for the event's own label, unless the smoothing spreads it."""
    if smoothing.targets:
        rows = [share for own in range(labels) for share in smoothing.targets(own, labels)]
        return xp.take(xp.table(xp.floats(rows), labels), xp.integers(outcomes))
    cells = xp.zeros(len(outcomes) * labels)
    own_cells = xp.arange(len(outcomes)) * labels + xp.integers(outcomes)
    xp.put(cells, own_cells, xp.zeros(len(outcomes)) + 1)
    return xp.table(cells, labels)
