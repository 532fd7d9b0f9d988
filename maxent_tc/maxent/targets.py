"""The table of targets, p̃(c|d): what a model should say of each event."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..backends.protocol import Arithmetic, Array
from ..errors import RecipeError
from .contexts import is_number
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
        rows = [
            share for c in range(labels) for share in _checked(smoothing.targets(c, labels), labels)
        ]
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


def _checked(given: Iterable[float], labels: int) -> list[float]:
    shares = list(given) if isinstance(given, Iterable) else []
    are_shares = len(shares) == labels and all(is_number(s) and s >= 0 for s in shares)
    if not (are_shares and abs(sum(shares) - 1) < 1e-5):
        raise RecipeError(
            f"a smoothing's targets must be {labels} shares of 0 or more that sum to 1, "
            f"not {shares or given!r:.80}"
        )
    return shares
