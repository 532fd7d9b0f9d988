"""Score one text with one product of two small tables."""

from __future__ import annotations

from typing import Any

import numpy as np

from maxent_tc.plugin import COUNT_STEP, MARKS, Extractor, Scored, Table, TableScorer, evidence_of

from .arrays import Array
from .one_text import OneTextCounter

__all__ = ["table_scorer"]

_TABULATED_POSTINGS = 4096


def rows_of(table: Table, places: Array, size: int, lanes: int = 1) -> Array:
    """At each term's place: its weights times its factor, the factor itself, and its marks."""
    kinds, labels = np.asarray(table.kinds), table.labels
    factors = np.asarray(table.factors)[kinds, None]
    width = -(-(labels + 1 + MARKS) // lanes) * lanes
    cells = np.zeros(size * width + 16, np.float32)
    start = -cells.ctypes.data % 64 // 4  # so that a short row lies in one line of the cache
    rows = cells[start : start + size * width].reshape(size, width)
    rows[places, :labels] = np.asarray(table.weights).reshape(-1, labels) * factors
    rows[places, labels : labels + 1] = factors
    rows[places, labels + 1 : labels + 1 + MARKS] = np.reshape(table.marks, (-1, MARKS))[kinds]
    return rows


class _TextScorer:
    """One product of a table by posting and a table by term gives every sum that a text needs."""

    def __init__(self, table: Table, extractor: Extractor) -> None:
        self._table, self._labels, labels = table, table.labels, table.labels
        self._counter = OneTextCounter(extractor, list(table.terms))
        rows = self._rows = rows_of(table, self._counter.numbers, self._counter.size)
        largest = max(map(abs, table.factors)) or 1.0
        rows[:, : labels + 1] /= largest  # so that a square fits in 32 bits
        rows[:, labels] = abs(rows[:, labels]) ** table.norm
        self._step = table.step * (1 if table.norm else largest)
        self._bias = table.bias or [0.0] * labels
        self._by_posting: Array = np.empty((0, 3), np.float32)

    def _factors(self, postings: Array) -> Array:
        """For each posting, what multiplies the weights, the share of the norm and the marks."""
        try:
            return self._by_posting.take(postings, 0)
        except IndexError:
            highest = postings.max()
        if highest >= _TABULATED_POSTINGS:
            return self._worked_out(postings)
        table = self._by_posting = self._worked_out(np.arange(highest + 1))
        return table.take(postings, 0)

    def _worked_out(self, postings: Any) -> Array:
        factors = np.asarray(self._table.posting_factors(postings))
        columns = [factors, abs(factors) ** self._table.norm, postings // COUNT_STEP]
        return np.stack(columns, 1).astype(np.float32)

    def one(self, title: str, body: str) -> Scored:
        terms, postings, tokens = self._counter.count(title, body)
        sums = self._factors(postings).T.dot(self._rows.take(terms, 0))
        (scores, squares, marks), labels, norm = sums.tolist(), self._labels, self._table.norm
        unit = self._step / ((squares[labels] ** (1 / norm) if norm else 1.0) or 1.0)
        evidence = evidence_of(tokens, *marks[labels + 1 :])
        scores = [score * unit + bias for score, bias in zip(scores, self._bias, strict=False)]
        p = self._table.calibration.distribution(scores, evidence)
        return p, p.index(max(p)), evidence.known_share


def table_scorer(table: Table, extractor: Extractor) -> _TextScorer | TableScorer:
    has_parts = table.fields or table.categories  # which the counter of one text does not take
    return TableScorer(table) if has_parts else _TextScorer(table, extractor)
