"""Blocks of counted terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from maxent_tc.plugin import (
    FINGERPRINT_BITS,
    Attribute,
    Block,
    Categories,
    Counter,
    Extractor,
    Sparse,
    Text,
    load_backend,
)

from .arrays import Array, segment_sums
from .characters import CharacterCounter
from .sparse import Rows

__all__ = [
    "assemble",
    "beside",
    "counter",
    "document_frequencies",
    "earlier_equals",
    "entries_of",
    "min_hashes",
    "renumber",
]


def _map_extras(block: Block, function: Callable[[Any], Array]) -> dict[str, Any]:
    return {
        name: Categories(function(column.codes), column.names)
        if isinstance(column, Categories)
        else function(column)
        for name, column in block.extras.items()
    }


class _WordCounter:
    """A segmenter's words are Python strings, which a dict counts best."""

    def __init__(self, *arguments: Any) -> None:
        self._python = load_backend("python")
        self._counter = self._python.counter(*arguments)

    def __len__(self) -> int:
        return len(self._counter)

    def terms(self, numbers: Array) -> list[str]:
        return self._counter.terms(self._python.integers(numbers.tolist()))

    def number(self, terms: Sequence[str]) -> Array:
        return np.asarray(self._python.to_array(self._counter.number(terms), "q"))

    def fingerprints(self) -> Array:
        return np.asarray(self._python.to_array(self._counter.fingerprints(), "q"))

    def single_characters(self) -> Array:
        return np.asarray(self._python.to_array(self._counter.single_characters(), "b"), bool)

    def in_order(self, numbers: Array) -> Array:
        ordered = self._counter.in_order(self._python.integers(numbers.tolist()))
        return np.asarray(self._python.to_array(ordered, "q"))

    def count(self, texts: Sequence[Text]) -> Block:
        def convert(column: Any, typecode: str = "i") -> Array:
            return np.asarray(self._python.to_array(column, typecode))

        block = self._counter.count(texts)
        extras = {
            name: Categories(convert(column.codes), column.names)
            if isinstance(column, Categories)
            else convert(column, "d")
            for name, column in block.extras.items()
        }
        offsets, sizes = convert(block.offsets, "q"), convert(block.sizes, "q")
        return Block(offsets, convert(block.terms), convert(block.postings), extras, sizes)


def counter(
    extractor: Extractor, extras: Mapping[str, Attribute], terms: Sequence[str] | None
) -> Counter:
    if extractor.is_plain_characters and not extras:
        return CharacterCounter(extractor, terms)
    return _WordCounter(extractor, extras, terms)


def document_frequencies(
    blocks: Sequence[Block], groups: Sequence[int]
) -> Iterator[tuple[int, Array, Array]]:
    members: dict[int, list[tuple[Rows, Array]]] = defaultdict(list)
    remaining, size = np.asarray(groups), 0
    for block in blocks:
        own, remaining = np.split(remaining, [len(block.sizes)])
        rows, order = Rows.of(block.offsets, block.terms, block.terms), own.argsort(kind="stable")
        present, firsts = np.unique(own[order], return_index=True)
        for group, part in zip(present.tolist(), np.split(order, firsts[1:]), strict=False):
            members[group].append((rows, part))
        size = max(size, int(rows.columns.max(initial=0)) + 1)
    for group in sorted(members):  # one at a time, so that the terms are never all copied
        parts = [
            rows.columns if len(part) == len(rows.offsets) - 1 else rows.select(part).columns
            for rows, part in members.pop(group)
        ]
        yield group, *_histogram(parts, size)


def _histogram(parts: list[Array], size: int) -> tuple[Array, Array]:
    if 8 * sum(map(len, parts)) < size:  # too few to pay for reading a slot for every term
        return np.unique(np.concatenate(parts), return_counts=True)
    slots, ones = np.zeros(size, np.int32), np.ones(max(map(len, parts)) + 1, np.int32)
    for terms in parts:  # np.bincount would first copy them all to 64 bits
        Rows.of([0, len(terms)], terms, ones[: len(terms)]).add_transposed(ones[:1], slots)
    found = (slots > 0).nonzero()[0]
    return found, slots.take(found).astype(np.intp)


def renumber(block: Any, numbers: Array) -> Block:
    terms = numbers.take(block.terms)
    kept = (terms >= 0).nonzero()[0]
    extras = _map_extras(block, lambda column: column.take(kept))
    offsets = kept.searchsorted(block.offsets)
    return Block(offsets, terms.take(kept), block.postings.take(kept), extras, block.sizes)


def entries_of(offsets: Array, rows: Array) -> tuple[Array, Array]:
    starts, lengths = offsets[rows], offsets[rows + 1] - offsets[rows]
    ends = np.concatenate([[0], lengths.cumsum(dtype=np.int64)])
    return ends, (starts - ends[:-1]).repeat(lengths) + np.arange(ends[-1])


def assemble(offsets: Array, rules: Sequence[tuple[Array, Array]], norm: int, width: int) -> Sparse:
    columns, values = rules[0]
    if len(rules) > 1:
        columns, values = (np.stack(parts, axis=1).ravel() for parts in zip(*rules, strict=True))
        offsets = offsets * len(rules)
    if norm:
        lengths = segment_sums(offsets, values * values if norm == 2 else abs(values)) ** (1 / norm)
        values = values * (1 / (lengths + 1e-300)).repeat(offsets[1:] - offsets[:-1])
    return Sparse(offsets, columns.astype(np.int32, copy=False), values.astype(np.float32), width)


def beside(left: Sparse, right: Sparse) -> Sparse:
    offsets = np.asarray(right.offsets)
    places = np.asarray(left.offsets)[1:].repeat(np.diff(offsets))
    columns = np.insert(left.columns, places, np.asarray(right.columns) + left.width)
    values = np.insert(left.values, places, right.values)
    return Sparse(left.offsets + offsets, columns, values, left.width + right.width)


def min_hashes(block: Any, fingerprints: Array, hashes: int, fewest: int) -> Array:
    starts = (np.arange(hashes, dtype=np.int64) << FINGERPRINT_BITS) // hashes
    kept = (fingerprints > 0).take(block.terms).nonzero()[0]
    offsets = kept.searchsorted(block.offsets)
    sizes = np.diff(offsets)
    tags = np.arange(len(sizes), dtype=np.int64) << FINGERPRINT_BITS
    keys = fingerprints.take(block.terms.take(kept)) | tags.repeat(sizes)
    keys.sort()
    enough = (sizes >= fewest).nonzero()[0][:, None]
    places = keys.searchsorted(tags[enough] | starts)
    places = np.where(places < offsets[enough + 1], places, offsets[enough])
    table = np.zeros((len(sizes), hashes), np.int64)
    table[enough[:, 0]] = keys[places] & 2**FINGERPRINT_BITS - 1
    return table


def earlier_equals(keys: Array) -> tuple[Array, Array]:
    rows = keys.nonzero()[0]
    rows = rows[keys[rows].argsort()]
    starts = (np.diff(keys[rows], prepend=0) != 0).nonzero()[0]
    firsts = np.minimum.reduceat(rows, starts).repeat(np.diff(starts, append=len(rows)))
    later = (rows != firsts).nonzero()[0]
    return rows[later], firsts[later]
