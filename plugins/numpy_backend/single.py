"""Score one text with one product of two small tables."""

from __future__ import annotations

from typing import Any

import numpy as np

from maxent_tc.plugin import COUNT_STEP, Evidence, Featuriser, WeightTable, evidence_of

from .arrays import Array
from .one_text import OneTextCounter

__all__ = ["text_scorer"]

_TABULATED_POSTINGS = 4096


class _TextScorer:
    """One product of a table by posting and a table by term gives every sum that a text needs."""

    def __init__(self, featuriser: Featuriser, weights: WeightTable) -> None:
        terms, labels = list(featuriser.vocabulary.terms), weights.labels
        stopwords, self._norm = featuriser.extractor.stopwords - {""}, featuriser.template.norm
        _, self._word_factor, term_factors = featuriser.words.rules[0]
        factors = np.ones(len(terms)) if term_factors is None else np.asarray(term_factors)
        largest = float(abs(factors).max(initial=0)) or 1.0
        factors = factors[:, None] / largest  # so that a square fits in 32 bits
        self._step, self._labels = weights.step * (1 if self._norm else largest), labels

        every = terms + sorted(stopwords.difference(terms))
        self._counter = OneTextCounter(featuriser.extractor, every)
        own = self._counter.numbers[: len(terms)]

        # A term's row has its weights, its share of the norm and its marks.
        marks = np.asarray(featuriser.known_marks.steps).reshape(len(terms), -1)
        rows = self._rows = np.zeros((self._counter.size, labels + 1 + marks.shape[1]), np.float32)
        steps = np.asarray(weights.steps).reshape(-1, labels)[: len(terms)]
        rows[own, :labels] = steps * factors.astype(np.float32)
        rows[own, labels : labels + 1] = abs(factors) ** self._norm
        rows[own, labels + 1 :] = marks
        if stopwords:  # they have no weights, and are marked as punctuation so as to be no tokens
            dropped = self._counter.numbers[[term in stopwords for term in every]]
            rows[dropped] = 0
            rows[dropped, labels + 2] = 1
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
        factors = np.asarray(self._word_factor.of_postings(postings))
        columns = [factors, abs(factors) ** self._norm, postings // COUNT_STEP]
        return np.stack(columns, 1).astype(np.float32)

    def score(self, title: str, body: str) -> tuple[list[float], Evidence]:
        terms, postings, tokens = self._counter.count(title, body)
        sums = self._factors(postings).T.dot(self._rows.take(terms, 0))
        (scores, squares, marks), labels = sums.tolist(), self._labels
        length = squares[labels] ** (1 / self._norm) if self._norm else 1.0
        unit = self._step / (length or 1.0)
        evidence = evidence_of(tokens, *marks[labels + 1 :])
        return [score * unit for score in scores[:labels]], evidence


def text_scorer(featuriser: Featuriser, weights: WeightTable) -> _TextScorer:
    return _TextScorer(featuriser, weights)
