"""Lay a model's table out as the arrays that the compiled loop reads."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from maxent_tc import Document, PluginError
from maxent_tc.plugin import (
    CATEGORY_TOKENS,
    COUNT_STEP,
    EDGE,
    FLOOR,
    JOIN,
    LEAD_CHARACTERS,
    LONGEST,
    MARK_STEPS,
    RAMP,
    UNWRAP,
    WORD_MARK,
    Batch,
    Extractor,
    Normaliser,
    Scored,
    ScoredBatch,
    Table,
    category_term,
    is_flag,
)

from ..numpy_backend.arrays import Array
from ..numpy_backend.code_points import BEYOND_UNICODE, applied, encode, split_folds, tables
from ..numpy_backend.single import rows_of
from . import kernel

_ZONE_OF_BITS = np.array([0, 0, 1, 0, 2, 0, 1, 0])  # the first zone that a term is in
_LANES = 8  # rows are padded to whole vectors of this many floats
Named = Mapping[str, str] | None


class CompiledScorer:
    def __init__(self, table: Table, extractor: Extractor) -> None:
        self._table, self._labels, terms = table, table.labels, list(table.terms)
        normalisers, folded = split_folds(extractor.normalisers)
        unwraps = normalisers[-1] in (UNWRAP, JOIN)  # then the loop does so
        self._normalisers = normalisers[: len(normalisers) - unwraps]
        self._only_markup = all(each.triggers == "<&" for each in self._normalisers)
        numbered = enumerate(terms, 1) if table.categories else ()
        self._flags = {term: row for row, term in numbered if is_flag(term)}
        rows = rows_of(table, np.arange(1, len(terms) + 1), len(terms) + 1, _LANES)
        no_factors = np.zeros(0, np.float32)
        self._model = (*_index(terms, folded, normalisers[-1]), rows, no_factors, _settings(table))
        self._own = threading.local()

    def one(self, title: str, body: str, fields: Named = None, categories: Named = None) -> Scored:
        if fields or categories:
            document = Document("", fields=fields or {}, categories=categories or {})
            (p,), (best,), (known,) = self.many(Batch([title], [body], [document]))
            return p, best, known
        text = title + body
        if "<" in text or "&" in text or not self._only_markup:
            title, body = self._normalised([title, body])
            text = title + body
        try:
            tally = self._own.tally
        except AttributeError:
            tally = self._own.tally = self._tally()
        data = text.encode("utf-32", "surrogatepass")
        found: Scored = kernel.one(data, len(title), self._labels, self._model, tally)
        while found[1] < 0:
            self._tabulate(-found[1])
            found = kernel.one(data, len(title), self._labels, self._model, tally)
        return found

    def many(self, batch: Batch) -> ScoredBatch:
        titles, bodies, documents = batch
        fields = self._table.fields if documents else ()
        more = (own.fields.get(name, "") for name in fields for own in documents)
        texts = [*titles, *bodies, *more]
        text = "".join(texts)
        if "<" in text or "&" in text or not self._only_markup:
            text = "".join(texts := self._normalised(texts))
        lengths = np.fromiter(map(len, texts), np.int64, len(texts)).reshape(-1, len(bodies))
        ends, flags = lengths.cumsum().reshape(lengths.shape), self._rows_of_flags(batch)
        arguments = text.encode("utf-32", "surrogatepass"), ends - lengths, ends, flags
        while True:
            p, best, known, tally = kernel.many(
                *arguments, self._labels, self._model, self._tally()
            )
            if not tally:
                return p.tolist(), best.tolist(), known.tolist()
            self._tabulate(tally)

    def _normalised(self, texts: list[str]) -> list[str]:
        for normaliser in self._normalisers:
            texts = applied(normaliser, texts)
        return texts

    def _rows_of_flags(self, batch: Batch) -> Array:
        """For each document and category: its row, 0 if unknown, or -1 if it is not given."""
        names = self._table.categories
        given = ((name, own.categories.get(name, "")) for own in batch.documents for name in names)
        rows = [self._flags.get(term, 0) if term else -1 for term in map(category_term, given)]
        return np.array(rows, np.int64).reshape(len(batch.bodies), -1)

    def _tally(self) -> Array:
        return np.zeros(len(self._model[2]), np.uint32)

    def _tabulate(self, highest: int) -> None:
        """The factors of the postings are worked out as far as the counts that are met."""
        counts = np.arange(highest // kernel.TALLY_STEP + 1)
        postings = (counts[:, None] * COUNT_STEP + _ZONE_OF_BITS).ravel()
        characters, slots, rows, _, settings = self._model
        factors = np.array(self._table.posting_factors(postings), np.float32)
        self._model = characters, slots, rows, factors, settings


def _index(terms: Sequence[str], folded: Array | None, last: Normaliser) -> tuple[Array, Array]:
    """The kernel's `characters` and `slots`."""
    table, codes = tables(), encode("".join(terms))
    lengths = np.fromiter(map(len, terms), np.int64, len(terms))
    ends = lengths.cumsum()
    firsts = np.append(codes, 0)[ends - lengths]
    is_word = table.latin[firsts]
    used = np.zeros(BEYOND_UNICODE, bool)
    used[codes] = True
    numbers = (used.cumsum() * used).astype(np.uint32)
    if numbers.max() >> kernel.NUMBER_BITS or len(terms) + 1 >> kernel.ROW_BITS:
        raise PluginError("this model has too many different characters for numba: use numpy")

    folded = np.arange(BEYOND_UNICODE) if folded is None else folded
    entries = numbers[folded] << kernel.NUMBER_SHIFT | table.latin[folded] * kernel.LATIN
    if last in (UNWRAP, JOIN):
        breaks = table.space if last is JOIN else table.line_break
        entries |= table.space * kernel.SPACE | breaks * kernel.BREAK
        entries |= table.alphanumeric * kernel.ALPHANUMERIC
    alone, rows = ((lengths == 1) & ~is_word).nonzero()[0], np.zeros(numbers.max() + 1, np.uint32)
    rows[numbers[firsts[alone]]] = alone + 1
    marks = numbers[encode(EDGE + WORD_MARK + " ")]
    slots = np.zeros(1 << (3 * len(terms)).bit_length(), np.uint64)
    kernel.fill(numbers[codes], ends, is_word, slots)
    return np.concatenate([entries.astype(np.uint32), marks, rows]), slots


def _settings(table: Table) -> Array:
    """In the order in which the kernel reads them."""
    own, zeros = table.calibration, [0.0] * table.labels
    parts = (
        (table.step, table.norm, LEAD_CHARACTERS, CATEGORY_TOKENS, MARK_STEPS),
        (own.link.several, own.temperature, own.rivalry, own.offset, own.noise),
        own.usual or [0] * 4,
        (LONGEST, RAMP, FLOOR),
        table.bias or zeros,
        own.shares or zeros,
    )
    return np.fromiter(chain(*parts), np.float64)
