"""Blocks of counted terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from maxent_tc.plugin import (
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

__all__ = ["assemble", "beside", "counter", "document_frequencies", "entries_of", "renumber"]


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
    members: dict[int, list[Array]] = defaultdict(list)
    remaining = np.asarray(groups)
    for block in blocks:
        own, remaining = np.split(remaining, [len(block.sizes)])
        order = own.argsort(kind="stable")
        offsets, terms, _ = Rows.of(block.offsets, block.terms, block.terms).select(order)
        present, firsts = np.unique(own[order], return_index=True)
        for group, part in zip(present.tolist(), np.split(terms, offsets[firsts[1:]]), strict=True):
            members[group].append(part)
    for group in sorted(members):
        yield group, *np.unique(np.concatenate(members.pop(group)), return_counts=True)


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
