"""The weights of numbered predicates, rounded so that a large model stays small."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..backends.protocol import Arithmetic, Array, Scorer, Sparse

LARGEST_WEIGHT = 32_000  # in steps: they are stored in 16 bits
_CELLS_AT_A_TIME = 100_000  # to spare memory


class WeightTable(Mapping[int, Sequence[float]]):
    """Maps a predicate's number to its λ for each label. Each λ is a whole number of steps."""

    pairs: Pairs | None = None

    def __init__(self, steps: array[int], labels: int, step: float) -> None:
        self.steps, self.labels, self.step = steps, labels, step
        self._scorers: dict[str, Scorer] = {}

    def __len__(self) -> int:
        return len(self.steps) // self.labels

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __getitem__(self, predicate: int) -> list[float]:
        if predicate not in range(len(self)):
            raise KeyError(predicate)
        start = predicate * self.labels
        return [steps * self.step for steps in self.steps[start : start + self.labels]]

    def of_label(self, predicates: Iterable[int], label: int) -> list[float]:
        """One label's λ for each of these predicates."""
        return [self.steps[each * self.labels + label] * self.step for each in predicates]

    def scorer(self, xp: Arithmetic) -> Scorer:
        if xp.NAME not in self._scorers:
            self._scorers[xp.NAME] = xp.scorer(self.steps, self.labels, self.step)
        return self._scorers[xp.NAME]


class Pairs(NamedTuple):
    """For each predicate, the labels that it has a weight for."""

    offsets: array[int]  # as in Sparse
    labels: array[int]


class SparseWeightTable(WeightTable):
    """Its steps are those of the `pairs`. Every other weight is 0."""

    pairs: Pairs

    def __init__(self, steps: array[int], labels: int, step: float, pairs: Pairs) -> None:
        super().__init__(steps, labels, step)
        self.pairs = pairs

    def __len__(self) -> int:
        return len(self.pairs.offsets) - 1

    def __getitem__(self, predicate: int) -> list[float]:
        if predicate not in range(len(self)):
            raise KeyError(predicate)
        row, (offsets, labels) = [0.0] * self.labels, self.pairs
        for entry in range(offsets[predicate], offsets[predicate + 1]):
            row[labels[entry]] = self.steps[entry] * self.step
        return row

    def of_label(self, predicates: Iterable[int], label: int) -> list[float]:
        found, (offsets, labels) = [], self.pairs
        for each in predicates:
            entry = bisect_left(labels, label, offsets[each], end := offsets[each + 1])
            is_paired = entry < end and labels[entry] == label
            found.append(self.steps[entry] * self.step if is_paired else 0.0)
        return found

    def scorer(self, xp: Arithmetic) -> Scorer:
        if xp.NAME not in self._scorers:
            values = xp.to_array(xp.floats(self.steps) * self.step, "f")
            self._scorers[xp.NAME] = xp.sparse_scorer(Sparse(*self.pairs, values, self.labels))
        return self._scorers[xp.NAME]


def weight_table(steps: array[int], labels: int, step: float, pairs: Pairs | None) -> WeightTable:
    if pairs is None:
        return WeightTable(steps, labels, step)
    return SparseWeightTable(steps, labels, step, pairs)


def rounded(weights: Array, rows: Array, step: float, xp: Arithmetic) -> array[int]:
    """These rows of the weights, in whole steps."""
    steps, size = array("h"), max(_CELLS_AT_A_TIME // len(xp.flat(weights[:1])), 1)
    for start in range(0, len(rows), size):
        steps += xp.to_array(xp.rint(xp.take(weights, rows[start : start + size]) / step), "h")
    return steps
