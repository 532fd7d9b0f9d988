"""Tables of predicates by labels in which nearly every cell is empty."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from maxent_tc.plugin import Sparse

from .arrays import Array
from .sparse import Rows

__all__ = ["highest", "pair_rows", "sparse_scorer", "totals_by_label"]


def _csr(rows: Sparse) -> csr_array:
    offsets, columns, values = Rows.of(*rows[:3])
    return csr_array((values, columns, offsets), (len(offsets) - 1, rows.width))


def totals_by_label(events: Sparse, outcomes: Sequence[int], labels: int) -> Sparse:
    offsets, columns, values = Rows.of(*events[:3])
    own = np.asarray(outcomes, np.int32).repeat(np.diff(offsets))
    totals = csr_array((values, (columns, own)), (events.width, labels))
    totals.sum_duplicates()  # this also sorts each row
    starts, found = totals.indptr.astype(np.int64), totals.indices.astype(np.int32)
    return Sparse(starts, found, totals.data, labels)


class _SparseScorer:
    def __init__(self, weights: Sparse) -> None:
        self.weights = _csr(weights)

    def scores(self, features: Sparse) -> Array:
        return (_csr(features) @ self.weights).toarray()


def sparse_scorer(weights: Sparse) -> _SparseScorer:
    return _SparseScorer(weights)


def highest(table: Array, count: int) -> Array:
    # A shortlist is so short that picking one at a time beats partitioning, most of all with ties.
    rest, rows, found = table.copy(), np.arange(len(table)), []
    for _ in range(count):
        found.append(rest.argmax(axis=1))
        rest[rows, found[-1]] = -np.inf
    return np.stack(found, axis=1)


def pair_rows(rows: Sparse, pairs: Sparse, labels: Array) -> Sparse:
    each = np.arange(len(labels)).repeat(labels.shape[1])
    offsets, columns, values = Rows.of(*rows[:3]).select(each)
    wanted, own = (
        labels.ravel().astype(np.int32).repeat(np.diff(offsets)),
        np.asarray(pairs.columns),
    )
    starts = np.asarray(pairs.offsets)
    low, ends = starts.take(columns), starts.take(columns + 1)
    # A binary search in each predicate's labels, for all the entries at once.
    high, searching = ends.copy(), (ends > low).nonzero()[0]
    while len(searching):
        middle = (low[searching] + high[searching]) >> 1
        below = own.take(middle) < wanted[searching]
        low[searching[below]], high[searching[~below]] = middle[below] + 1, middle[~below]
        searching = searching[low[searching] < high[searching]]
    found = ((low < ends) & (own.take(low, mode="clip") == wanted)).nonzero()[0]
    return Sparse(found.searchsorted(offsets), low[found].astype(np.int32), values[found], len(own))
