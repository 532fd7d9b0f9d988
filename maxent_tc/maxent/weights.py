"""The weights of numbered predicates, rounded so that a large model stays small."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping, Sequence

from ..backends.protocol import Arithmetic, Array, Scorer

LARGEST_WEIGHT = 32_000  # in steps: they are stored in 16 bits
_CELLS_AT_A_TIME = 100_000  # to spare memory


class WeightTable(Mapping[int, Sequence[float]]):
    """Maps a predicate's number to its λ for each label. Each λ is a whole number of steps."""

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

    def scorer(self, xp: Arithmetic) -> Scorer:
        if xp.NAME not in self._scorers:
            self._scorers[xp.NAME] = xp.scorer(self.steps, self.labels, self.step)
        return self._scorers[xp.NAME]


def rounded(table: Array, labels: int, factor: float, step: float, xp: Arithmetic) -> WeightTable:
    """The table times `factor`, to the nearest `step`."""
    steps, rows = array("h"), max(1, _CELLS_AT_A_TIME // labels)
    for start in range(0, len(table), rows):
        steps += xp.to_array(xp.rint(table[start : start + rows] * (factor / step)), "h")
    return WeightTable(steps, labels, step)
