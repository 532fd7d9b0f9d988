"""Tables of predicates by labels in which nearly every cell is empty."""

from __future__ import annotations

import heapq
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..protocol import Sparse
from .arrays import Grid

__all__ = ["highest", "pair_rows", "sparse_scorer", "totals_by_label"]


def totals_by_label(events: Sparse, outcomes: Sequence[int], labels: int) -> Sparse:
    totals: dict[int, float] = defaultdict(float)
    for (start, end), label in zip(pairwise(events.offsets), outcomes, strict=True):
        for column, value in zip(events.columns[start:end], events.values[start:end], strict=True):
            totals[column * labels + label] += value
    cells = sorted(totals)
    offsets = array("q", (bisect_left(cells, row * labels) for row in range(events.width + 1)))
    own = array("i", (cell % labels for cell in cells))
    return Sparse(offsets, own, array("f", map(totals.__getitem__, cells)), labels)


class _SparseScorer(NamedTuple):
    weights: Sparse

    def scores(self, features: Sparse) -> Grid:
        (starts, labels, weights, width), table = self.weights, list[float]()
        offsets, columns, values, _ = features
        for start, end in pairwise(offsets):
            row = [0.0] * width
            for column, value in zip(columns[start:end], values[start:end], strict=True):
                first, last = starts[column], starts[column + 1]
                for label, weight in zip(labels[first:last], weights[first:last], strict=False):
                    row[label] += value * weight
            table += row
        return Grid(table, width)


def sparse_scorer(weights: Sparse) -> _SparseScorer:
    return _SparseScorer(weights)


def highest(table: Grid, count: int) -> Grid:
    places = range(table.width)
    found = (heapq.nlargest(count, places, key=row.__getitem__) for row in table.rows())
    return Grid([place for row in found for place in row], count)


def pair_rows(rows: Sparse, pairs: Sparse, labels: Grid) -> Sparse:
    (starts, own, _, _), (offsets, columns, values, _) = pairs, rows
    result = Sparse(array("q", [0]), array("i"), array("f"), len(own))
    for (start, end), shortlist in zip(pairwise(offsets), labels.rows(), strict=True):
        entries = [
            (starts[columns[i]], starts[columns[i] + 1], values[i]) for i in range(start, end)
        ]
        for label in shortlist:
            for first, last, value in entries:
                place = bisect_left(own, label, first, last)
                if place < last and own[place] == label:
                    result.columns.append(place)
                    result.values.append(value)
            result.offsets.append(len(result.columns))
    return result
