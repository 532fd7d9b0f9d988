"""The table of targets, p̃(c|d): what a model should say of each event."""

from __future__ import annotations

import functools
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from ..backends.protocol import Arithmetic, Array
from ..errors import RecipeError
from .contexts import is_number
from .links import ONE_LABEL, Link

Row = Mapping[int, float]  # from a label's number to its probability, where that is not 0


@dataclass(frozen=True)
class Targets:
    """A row has 1 for an event's one label, or for each of several, or any probabilities.
    Most events share their row with many others, so each different row is kept once."""

    labels: Sequence[Any]
    rows: Sequence[Row]
    outcomes: Sequence[int]  # each event's place in `rows`
    weights: Sequence[float]  # how many times each event counts
    link: Link = ONE_LABEL
    order: Sequence[int] = ()  # for a trainer that takes the events in turn, if not as they stand

    def __len__(self) -> int:
        return len(self.outcomes)

    def table(self, xp: Arithmetic) -> Array:
        """Events by labels."""
        width, used = len(self.labels), sorted(set(self.outcomes))
        cells = xp.zeros(len(used) * width)
        places = [n * width + label for n, row in enumerate(used) for label in self.rows[row]]
        shares = [share for row in used for share in self.rows[row].values()]
        xp.put(cells, xp.integers(places), xp.floats(shares))
        numbers = xp.integers(xp.zeros(len(self.rows)))
        xp.put(numbers, xp.integers(used), xp.arange(len(used)))
        return xp.take(xp.table(cells, width), xp.take(numbers, xp.integers(self.outcomes)))

    def take(self, events: Sequence[int]) -> Targets:
        outcomes = array("i", map(self.outcomes.__getitem__, events))
        weights = array("d", map(self.weights.__getitem__, events))
        return replace(self, outcomes=outcomes, weights=weights, order=())

    def with_labels(self, labels: Sequence[Any]) -> Targets:
        """The same targets under another list of labels, which has all that are in use."""
        numbers = {label: number for number, label in enumerate(labels)}
        places = {old: numbers[label] for old, label in enumerate(self.labels) if label in numbers}
        rows = [{places[c]: share for c, share in row.items() if c in places} for row in self.rows]
        return replace(self, labels=labels, rows=rows)

    def followed_by(self, rows: Sequence[Row], weights: Iterable[float]) -> Targets:
        added = range(len(self.rows), len(self.rows) + len(rows))
        outcomes, every = array("i", chain(self.outcomes, added)), chain(self.weights, weights)
        return replace(self, rows=[*self.rows, *rows], outcomes=outcomes, weights=array("d", every))

    def smoothed(self, spread: Callable[[int, int], Sequence[float]]) -> Targets:
        """Each label is replaced by the distribution `spread(label, number of labels)`."""
        count = len(self.labels)
        spreads = [_checked(spread(label, count), count) for label in range(count)]
        rows = [
            {c: sum(share * spreads[own][c] for own, share in row.items()) for c in range(count)}
            for row in self.rows
        ]
        return replace(self, rows=rows)

    def labels_in_use(self) -> list[Any]:
        used = {label for outcome in set(self.outcomes) for label in self.rows[outcome]}
        return [self.labels[label] for label in sorted(used)]

    def labels_of(self, events: Iterable[int]) -> list[tuple[Any, ...]]:
        names = [tuple(self.labels[label] for label in row) for row in self.rows]
        return [names[self.outcomes[event]] for event in events]

    def shares(self) -> tuple[float, ...]:
        """p̃(c)."""
        by_row, totals = [0.0] * len(self.rows), [0.0] * len(self.labels)
        for outcome, weight in zip(self.outcomes, self.weights, strict=True):
            by_row[outcome] += weight
        for row, weight in zip(self.rows, by_row, strict=True):
            for label, share in row.items():
                totals[label] += share * weight
        everything = sum(by_row)
        return tuple(min(total / everything, 1.0) for total in totals)

    @functools.cached_property
    def strata(self) -> array[int]:
        """One class for each event: its likeliest label, or of equals the rarest. Events with no
        label have a further class."""
        sizes = Counter[int]()
        for outcome, events in Counter(self.outcomes).items():
            sizes.update(dict.fromkeys(self.rows[outcome], events))

        def stratum(row: Row) -> int:
            return max(row, key=lambda c: (row[c], -sizes[c]), default=len(self.labels))

        return array("i", map(list(map(stratum, self.rows)).__getitem__, self.outcomes))


def _checked(given: Iterable[float], labels: int) -> list[float]:
    shares = list(given) if isinstance(given, Iterable) else []
    are_shares = len(shares) == labels and all(is_number(s) and s >= 0 for s in shares)
    if not (are_shares and abs(sum(shares) - 1) < 1e-5):
        raise RecipeError(
            f"a smoothing's targets must be {labels} shares of 0 or more that sum to 1, "
            f"not {shares or given!r:.80}"
        )
    return shares
