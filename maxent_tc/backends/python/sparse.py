"""Sparse products in fixed point, with all labels of a row in the lanes of one `int`."""

from __future__ import annotations

import functools
import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, count, pairwise
from operator import mul

from ..protocol import Sparse
from .arrays import Grid, pick
from .lanes import Lanes, scale_for, whole

__all__ = ["matrix", "scorer"]

_VALUE_BITS = 24  # those of a 32-bit float
_TABLE_BITS = 44
_COEFFICIENT_BITS = 20


def _magnitude(values: Sequence[float]) -> float:
    return max(max(values, default=0), -min(values, default=0))


class _Runs:
    """A row has few distinct values, and adding wide ints is far cheaper than multiplying them.

    So a row's equal values are put side by side, and each entry holds its `rise` over the one
    before: the values 5 5 5 2 2 are stored as 5 0 0 -3 0. Only a rise costs a multiplication.
    """

    def __init__(self, events: Sparse, finest: float = math.inf) -> None:
        self.offsets, columns, values, _ = events
        self.scale = scale = min(scale_for(_magnitude(values), _VALUE_BITS), finest)
        self.columns = array("i")
        self.rises = rises = array("i", [0]) * len(values)
        for start, end in pairwise(self.offsets):
            runs: dict[float, list[int]] = defaultdict(list)
            for column, value in zip(columns[start:end], values[start:end], strict=True):
                runs[value].append(column)
            row: list[int] = []
            previous = 0
            for value, run in runs.items():
                level = round(value * scale)
                rises[start + len(row)], previous = level - previous, level
                row += run
            self.columns.fromlist(row)

    def gather(self, packed: list[int], rows: Iterable[int]) -> Iterable[int]:
        offsets, columns = self.offsets, self.columns
        for row in rows:
            start, end = offsets[row], offsets[row + 1]
            # A rise applies to its entry and all that follow, so sum from the row's end.
            rises = self.rises[start:end][::-1].tolist()
            tails = accumulate(reversed(pick(packed, columns[start:end])))
            yield sum(map(mul, compress(tails, rises), filter(None, rises)))

    def scatter(self, packed: list[int], rows: Iterable[int], amounts: Iterable[int]) -> None:
        offsets, columns, rises = self.offsets, self.columns, self.rises
        for row, amount in zip(rows, amounts, strict=True):
            if amount:
                start, end = offsets[row], offsets[row + 1]
                value = product = 0
                for column, rise in zip(columns[start:end], rises[start:end], strict=False):
                    if rise:
                        value += rise
                        product = amount * value
                    packed[column] += product


class _Matrix:
    def __init__(self, events: Sparse) -> None:
        self.events, self.offsets, self.width = events, events.offsets, events.width
        self.norms = [math.hypot(*events.values[a:b]) for a, b in pairwise(self.offsets)]

    @functools.cached_property
    def runs(self) -> _Runs:
        return _Runs(self.events)

    def _packed(self, table: Grid, addends: int) -> tuple[Lanes, list[int], float]:
        lanes = Lanes(table.width, addends * 2.0 ** (_VALUE_BITS + _TABLE_BITS))
        values = list(filter(None, table.data))
        scale = scale_for(_magnitude(values), _TABLE_BITS)
        if 2 * len(values) < len(table.data):  # with no prior, most pairs are not features
            places = compress(count(), table.data)
            packed = lanes.pack_cells(len(table), places, whole(values, scale))
        else:
            packed = lanes.pack_table(table.data, scale)
        return lanes, packed, scale * self.runs.scale

    def scores(self, weights: Grid) -> Grid:
        lanes, packed, scale = self._packed(weights, addends=self.width)
        sums = self.runs.gather(packed, range(len(self.norms)))
        return Grid(list(lanes.unpack_table(sums, scale)), weights.width)

    def expectations(self, mass: Grid) -> Grid:
        lanes, amounts, scale = self._packed(mass, addends=len(self.norms))
        sums = [0] * self.width
        self.runs.scatter(sums, range(len(self.norms)), amounts)
        return Grid(list(lanes.unpack_table(sums, scale)), mass.width)

    @functools.cached_property
    def _by_column(self) -> list[list[tuple[int, float]]]:
        entries: list[list[tuple[int, float]]] = [[] for _ in range(self.width)]
        runs = self.runs  # its rounded values, to agree exactly with `expectations`
        for row, (start, end) in enumerate(pairwise(self.offsets)):
            values = accumulate(runs.rises[start:end])
            for column, value in zip(runs.columns[start:end], values, strict=True):
                entries[column].append((row, value / runs.scale))
        return entries

    def tilted(self, mass: Grid, sums: Grid, cells: Grid, deltas: Grid) -> tuple[Grid, Grid]:
        labels, by_column, exp = mass.width, self._by_column, math.exp
        by_label = [(mass.data[label::labels], sums.data[label::labels]) for label in range(labels)]
        results, slopes = [], []
        for cell, delta in zip(cells.data, deltas.data, strict=True):
            label_mass, label_sums = by_label[cell % labels]
            result = slope = 0.0
            for row, value in by_column[cell // labels]:
                size = label_sums[row]
                term = value * label_mass[row] * exp(delta * size)
                result += term
                slope += term * size
            results.append(result)
            slopes.append(slope)
        return Grid(results), Grid(slopes)

    def squared_norms(self) -> Grid:
        return Grid([norm * norm for norm in self.norms])

    def accumulator(
        self, labels: int, limit: float, whole: bool = False
    ) -> _Accumulator | _PairAccumulator:
        if labels == 2 and not whole:
            return _PairAccumulator(self.events)
        return _Accumulator(self, labels, limit)


class _Accumulator:
    def __init__(self, events: _Matrix, labels: int, limit: float) -> None:
        self.runs = events.runs
        reach = max(events.norms) ** 2 or 1.0  # no two events have a larger product
        # Coefficients are as fine as keeps every score to 2 ** -20, yet fit in 64 bits.
        self.scale = min(2.0**_COEFFICIENT_BITS * reach, scale_for(limit, 61))
        # |score| <= limit * reach; the factor 4 is room for rounding.
        self.lanes = Lanes(labels, 4 * limit * reach * self.scale * self.runs.scale**2)
        self.packed = [0] * events.width

    def select(self, rows: Grid) -> Grid:
        return rows

    def scores(self, selection: Grid) -> Grid:
        return self._scores(self.runs, selection.data)

    def scores_of(self, features: Sparse) -> Grid:
        return self._scores(_Runs(features, self.runs.scale), range(len(features.offsets) - 1))

    def _scores(self, runs: _Runs, rows: Iterable[int]) -> Grid:
        sums, scale = runs.gather(self.packed, rows), self.scale * self.runs.scale * runs.scale
        return Grid(list(self.lanes.unpack_table(sums, scale)), self.lanes.count)

    def add(self, selection: Grid, coefficients: Grid) -> None:
        amounts = self.lanes.pack_table(coefficients.data, self.scale)
        self.runs.scatter(self.packed, selection.data, amounts)

    def weights(self) -> Grid:
        values = self.lanes.unpack_table(self.packed, self.scale * self.runs.scale)
        return Grid(array("f", values), self.lanes.count)


class _PairAccumulator:
    """With two labels only the difference of their weights counts, and a float needs no lanes."""

    def __init__(self, events: Sparse) -> None:
        self.events = events
        self.first = [0.0] * events.width  # the second label's weights are the opposite

    def select(self, rows: Grid) -> Grid:
        return rows

    def scores(self, selection: Grid) -> Grid:
        return self._scores(self.events, selection.data)

    def scores_of(self, features: Sparse) -> Grid:
        return self._scores(features, range(len(features.offsets) - 1))

    def _scores(self, events: Sparse, rows: Iterable[int]) -> Grid:
        (offsets, columns, values, _), weights = events, self.first
        scores: list[float] = []
        for row in rows:
            start, end = offsets[row], offsets[row + 1]
            score = sum(map(mul, pick(weights, columns[start:end]), values[start:end]), 0.0)
            scores += score, -score
        return Grid(scores, 2)

    def add(self, selection: Grid, coefficients: Grid) -> None:
        (offsets, columns, values, _), weights = self.events, self.first
        for row, (first, second) in zip(selection.data, coefficients.rows(), strict=True):
            start, end, amount = offsets[row], offsets[row + 1], (first - second) / 2
            for column, value in zip(columns[start:end], values[start:end], strict=False):
                weights[column] += amount * value

    def weights(self) -> Grid:
        return Grid(array("f", [both for weight in self.first for both in (weight, -weight)]), 2)


class _Scorer(dict[int, int]):
    """Maps a column to its packed weights, packing each when it is first needed."""

    def __init__(self, weights: array[int], labels: int, step: float) -> None:
        self.weights, self.step = weights, step
        self.lanes = Lanes(labels, 2.0 ** (15 + _VALUE_BITS) * len(weights) / labels)

    def __missing__(self, column: int) -> int:
        labels = self.lanes.count
        packed = self[column] = self.lanes.pack(
            self.weights[column * labels : (column + 1) * labels]
        )
        return packed

    def scores(self, features: Sparse) -> Grid:
        scores: list[float] = []
        for start, end in pairwise(features.offsets):
            values = features.values[start:end].tolist()
            scale = scale_for(_magnitude(values), _VALUE_BITS)
            rows = map(self.__getitem__, features.columns[start:end])
            packed = sum(map(mul, rows, whole(values, scale)))
            scores += self.lanes.unpack_table([packed], scale / self.step)
        return Grid(scores, self.lanes.count)


def matrix(events: Sparse) -> _Matrix:
    return _Matrix(events)


def scorer(weights: array[int], labels: int, step: float) -> _Scorer:
    return _Scorer(weights, labels, step)
