"""From vectors of words to vectors of terms, and the arithmetic that training does with them."""

from __future__ import annotations

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maxent_tc.plugin import CHARACTERS, LATIN_WORD, Extractor, Sparse, WordVectors

from .vectors_sources import unreadable

MOST_TERMS = 200_000
MOST_DIMENSIONS = 160
SAMPLE_ROWS = 20_000  # that the whitening is fitted on
BLOCK_ROWS = 50_000  # that are whitened at a time
RANK_OFFSET = 10  # Zipf's law: word n has the frequency 1 / (n + RANK_OFFSET)
CHARACTER_WEIGHT = 0.7  # a lone character says less of its words than a pair does
_HAN_WORD = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+")


@dataclass
class Table:
    """A `TermVectors`."""

    terms: Sequence[str]
    frequencies: Sequence[float]
    dimensions: int
    vectors: NDArray[np.float16]

    def project(self, rows: Sparse, places: array[int]) -> Sparse:
        from scipy.sparse import csr_matrix

        count, width = len(rows.offsets) - 1, self.dimensions
        columns, where = np.asarray(rows.columns), np.asarray(places)
        matrix = csr_matrix(
            (np.asarray(rows.values, np.float32), columns, np.asarray(rows.offsets)),
            shape=(count, len(where)),
        )
        used = np.zeros(len(where), bool)
        used[columns] = True
        needed = np.flatnonzero(used & (where >= 0))
        product = matrix[:, needed] @ self.vectors[where[needed]].astype(np.float32)
        return Sparse(
            _packed("q", np.arange(count + 1) * width),
            array("i", range(width)) * count,
            _packed("f", product),
            width,
        )

    def fold(self, weights: array[float], places: array[int]) -> array[float]:
        where = np.asarray(places)
        by_label = np.asarray(weights, np.float32).reshape(self.dimensions, -1)
        folded = np.zeros((len(where), by_label.shape[1]), np.float32)
        known = np.flatnonzero(where >= 0)
        for start in range(0, len(known), BLOCK_ROWS):
            block = known[start : start + BLOCK_ROWS]
            folded[block] = self.vectors[where[block]].astype(np.float32) @ by_label
        return _packed("f", folded)


def _packed(code: str, numbers: NDArray[Any]) -> array[Any]:
    return array(code, np.asarray(numbers, code).tobytes())


def _unit(rows: NDArray[Any]) -> NDArray[Any]:
    unit: NDArray[Any] = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return unit


def _terms(word: str, by_character: bool) -> Sequence[str]:
    if _HAN_WORD.fullmatch(word):
        return [*word, *map(str.__add__, word, word[1:])] if by_character else [word]
    return [word] if LATIN_WORD.fullmatch(word) else []


def _whitening(sample: NDArray[Any]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The centre, and the map that leaves each direction the root of its singular value."""
    sample = _unit(sample.astype(np.float64))
    centre = sample.mean(axis=0)
    sample = _unit(sample - centre)
    squares, directions = np.linalg.eigh(sample.T @ sample)
    kept = np.flatnonzero(squares > 1e-8)[::-1][:MOST_DIMENSIONS]
    scaled = directions[:, kept] / squares[kept] ** 0.25
    return centre.astype(np.float32), scaled.astype(np.float32)


def derive(name: str, source: WordVectors, extractor: Extractor) -> Table:
    from scipy.sparse import csr_matrix

    table = np.asarray(source.table, np.float32)
    rows = np.arange(len(source.words)) if source.rows is None else np.asarray(source.rows, int)
    fits = table.ndim == 2 and len(rows) == len(source.words)
    if not fits or ((rows < 0) | (rows >= len(table))).any():
        raise unreadable(name, "its words do not match its rows of numbers")
    squares = np.einsum("ij,ij->i", table, table)
    ranks = np.flatnonzero((np.isfinite(squares) & (squares > 0))[rows])

    by_character = extractor.segmenter is CHARACTERS
    numbers: dict[str, int] = {}
    term_numbers, word_ranks = array("i"), array("i")
    for rank in ranks.tolist():
        for term in _terms(extractor.normalise(source.words[rank]), by_character):
            term_numbers.append(numbers.setdefault(term, len(numbers)))
            word_ranks.append(rank)
    if not numbers:
        raise unreadable(name, "it has no vector for a Chinese or Latin word in UTF-8")

    shares = 1 / (np.asarray(word_ranks) + RANK_OFFSET)
    totals = np.bincount(term_numbers, shares)
    order = np.argsort(-totals, kind="stable")[:MOST_TERMS]
    every_term = list(numbers)
    terms = [every_term[number] for number in order.tolist()]
    shares /= totals[term_numbers]
    means = csr_matrix(
        (shares.astype(np.float32), (term_numbers, rows[word_ranks])), (len(totals), len(table))
    )[order].tocsc()

    distinct, firsts = np.unique(rows[ranks], return_index=True)
    centre, whiten = _whitening(table[distinct[np.argsort(firsts)[:SAMPLE_ROWS]]])
    if not whiten.size:
        raise unreadable(name, "all its words have the same vector")
    vectors = np.zeros((len(terms), whiten.shape[1]), np.float32)
    needed = np.flatnonzero(np.diff(means.indptr))
    for start in range(0, len(needed), BLOCK_ROWS):
        block = needed[start : start + BLOCK_ROWS]
        vectors += means[:, block] @ _unit((_unit(table[block]) - centre) @ whiten)
    if by_character:
        vectors[[len(term) == 1 for term in terms]] *= CHARACTER_WEIGHT
    frequencies = (totals[order] / totals.sum()).tolist()
    return Table(terms, frequencies, vectors.shape[1], vectors.astype(np.float16))
