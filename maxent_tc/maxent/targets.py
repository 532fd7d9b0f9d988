"""The table of targets, p̃(c|d): what a model should say of each event."""

from __future__ import annotations

from collections.abc import Sequence

from ..backends.protocol import Arithmetic, Array
from .smoothing import Smoothing


def targets_of(
    outcomes: Sequence[int],
    label_sets: Sequence[Sequence[int]],
    labels: int,
    smoothing: Smoothing,
    xp: Arithmetic,
) -> Array:
    """1 for each of the event's own labels, unless the smoothing spreads it."""
    if smoothing.targets:
        rows = [share for c in range(labels) for share in smoothing.targets(c, labels)]
        return xp.take(xp.table(xp.floats(rows), labels), xp.integers(outcomes))
    if label_sets:
        own = xp.integers(
            [row * labels + c for row, outcome in enumerate(outcomes) for c in label_sets[outcome]]
        )
    else:
        own = xp.arange(len(outcomes)) * labels + xp.integers(outcomes)
    cells = xp.zeros(len(outcomes) * labels)
    xp.put(cells, own, xp.zeros(len(own)) + 1)
    return xp.table(cells, labels)
