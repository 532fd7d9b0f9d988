"""Sparse products."""

from __future__ import annotations

import functools
from array import array
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from maxent_tc.plugin import MaxentError, Sparse, has_second_core

from . import kernels
from .arrays import Array, segment_sums

__all__ = ["matrix", "scorer"]

_CACHED_CELLS = 100_000  # working arrays of this size stay in the processor's cache
_WORTH_HALVING = 4000  # a row's entries times the labels
_SIGNS = np.array([1, -1], np.float32)


class Rows(NamedTuple):
    offsets: Array
    columns: Array
    values: Array

    @classmethod
    def of(cls, offsets: Array, columns: Array, values: Array) -> Rows:
        if len(columns) >= 2**31:
            raise MaxentError("the numpy backend holds at most 2**31 feature values")
        return cls(np.asarray(offsets, np.int32), np.asarray(columns, np.int32), np.asarray(values))

    def select(self, rows: Array) -> Rows:
        return Rows(*kernels.select(self, rows))

    def times(self, table: Array) -> Array:
        return kernels.times(self, table)

    def add_transposed(self, table: Array, result: Array) -> Array:
        return kernels.add_transposed(self, table, result)


class _Matrix:
    def __init__(self, events: Sparse) -> None:
        self.rows, self.width = Rows.of(*events[:3]), events.width

    @functools.cached_property
    def _precise(self) -> Rows:
        return self.rows._replace(values=self.rows.values.astype(np.float64))

    def scores(self, weights: Array) -> Array:
        return self._precise.times(weights.astype(np.float64, copy=False))

    def expectations(self, mass: Array) -> Array:
        return self._precise.add_transposed(mass, np.zeros((self.width, mass.shape[1])))

    @functools.cached_property
    def _by_column(self) -> Rows:
        offsets, columns, values = self._precise
        flipped = csr_array((values, columns, offsets), (len(offsets) - 1, self.width)).tocsc()
        return Rows.of(flipped.indptr, flipped.indices, flipped.data)

    def tilted(self, mass: Array, sums: Array, cells: Array, deltas: Array) -> tuple[Array, Array]:
        predicates = cells // mass.shape[1]
        labels = cells - predicates * mass.shape[1]
        starts = self._by_column.offsets
        lengths = starts.take(predicates + 1) - starts.take(predicates)
        ends = lengths.cumsum(dtype=np.int64)
        bounds = ends.searchsorted(np.arange(_CACHED_CELLS, ends[-1], _CACHED_CELLS)).tolist()
        result, slope = np.zeros((2, len(cells)))
        for part in map(slice, [0, *bounds], [*bounds, None]):
            offsets, events, values = self._by_column.select(predicates[part])
            places = labels[part].repeat(lengths[part]) + events * np.int64(mass.shape[1])
            sizes = sums.take(places)
            terms = deltas[part].repeat(lengths[part])
            terms *= sizes
            np.exp(terms, out=terms)
            terms *= values
            rows = csr_array((terms, places, offsets), (len(offsets) - 1, mass.size))
            result[part] = rows @ mass.ravel()
            rows.data *= sizes
            slope[part] = rows @ mass.ravel()
        return result, slope

    def squared_norms(self) -> Array:
        return self._squared_norms

    @functools.cached_property
    def _squared_norms(self) -> Array:
        offsets, _, values = self.rows
        parts = []
        for first in range(0, len(offsets) - 1, 512):  # a few rows at a time, to spare memory
            ends = offsets[first : first + 513]
            squares = np.square(values[ends[0] : ends[-1]], dtype=np.float64)
            parts.append(segment_sums(ends - ends[0], squares))
        return np.concatenate(parts)[:, None]

    def accumulator(
        self, labels: int, limit: float, whole: bool = False
    ) -> _Accumulator | _HalvedAccumulator:
        def of(labels: int) -> _Accumulator:
            return _Accumulator(self.rows, np.zeros((self.width, labels), np.float32))

        if labels == 2 and not whole:
            return _PairAccumulator(self.rows, np.zeros(self.width, np.float32))
        # Weights are whole for several labels, whose batches are too small to hand to a thread.
        work = labels * len(self.rows.columns) / len(self.rows.offsets)
        if labels < 4 or work < _WORTH_HALVING or whole or not has_second_core():
            return of(labels)
        return _HalvedAccumulator(of(labels // 2), of(labels - labels // 2), ThreadPoolExecutor(1))


def _amounts(coefficients: Array) -> Array:
    # Vanishing amounts would become subnormal floats, which are a hundred times slower.
    return (coefficients * (abs(coefficients) > 1e-25)).astype(np.float32)


class _Accumulator:
    def __init__(self, events: Rows, table: Array) -> None:
        self.select, self.table = events.select, table

    def scores(self, selection: Rows) -> Array:
        return selection.times(self.table)

    def scores_of(self, features: Sparse) -> Array:
        return self.scores(Rows.of(*features[:3]))

    def add(self, selection: Rows, coefficients: Array) -> None:
        selection.add_transposed(_amounts(coefficients), self.table)

    def weights(self) -> Array:
        return self.table


class _PairAccumulator(_Accumulator):
    """The first of two labels' weights; the second's are the opposite."""

    def scores(self, selection: Rows) -> Array:
        return selection.times(self.table)[:, None] * _SIGNS

    def add(self, selection: Rows, coefficients: Array) -> None:
        amounts = _amounts((coefficients[:, 0] - coefficients[:, 1]) / 2)
        selection.add_transposed(amounts, self.table)

    def weights(self) -> Array:
        return self.table[:, None] * _SIGNS


class _HalvedAccumulator(NamedTuple):
    """Half the labels on each of two cores. No label's arithmetic depends on another's."""

    first: _Accumulator
    second: _Accumulator
    helper: ThreadPoolExecutor  # its thread ends when it is collected

    def select(self, rows: Array) -> Rows:
        return self.first.select(rows)

    def scores(self, selection: Rows) -> Array:
        second = self.helper.submit(self.second.scores, selection)
        return np.hstack([self.first.scores(selection), second.result()])

    def scores_of(self, features: Sparse) -> Array:
        return self.scores(Rows.of(*features[:3]))

    def add(self, selection: Rows, coefficients: Array) -> None:
        half = self.first.table.shape[1]
        second = self.helper.submit(self.second.add, selection, coefficients[:, half:])
        self.first.add(selection, coefficients[:, :half])
        second.result()

    def weights(self) -> Array:
        return np.hstack([self.first.table, self.second.table])


class _Scorer:
    def __init__(self, weights: array[int], labels: int, step: float) -> None:
        self.table = np.asarray(weights).reshape(-1, labels) * np.float32(step)

    def scores(self, features: Sparse) -> Array:
        return Rows.of(*features[:3]).times(self.table)


def matrix(events: Sparse) -> _Matrix:
    return _Matrix(events)


def scorer(weights: array[int], labels: int, step: float) -> _Scorer:
    return _Scorer(weights, labels, step)
