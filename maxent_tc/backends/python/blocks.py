"""Blocks of counted terms: their frequencies, their parts, and their rows."""

from __future__ import annotations

import collections
import math
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise
from operator import ne
from typing import Any

from ..counting import FINGERPRINT_BITS, Block, Categories
from ..protocol import Sparse
from .arrays import Grid, pick

__all__ = [
    "assemble",
    "beside",
    "document_frequencies",
    "earlier_equals",
    "entries_of",
    "min_hashes",
    "renumber",
]


def document_frequencies(
    blocks: Sequence[Any], groups: Sequence[int]
) -> Iterator[tuple[int, Grid, Grid]]:
    members: dict[int, array[int]] = collections.defaultdict(lambda: array("i"))
    remaining = iter(groups)
    for block in blocks:
        for (start, end), group in zip(pairwise(block.offsets.data), remaining, strict=False):
            members[group] += block.terms.data[start:end]
    for group in sorted(members):
        yield group, *_histogram(members.pop(group))


def _histogram(terms: Sequence[int]) -> tuple[Grid, Grid]:
    size = max(terms, default=0) + 1
    if 8 * len(terms) < size:  # too few to pay for reading a slot for every term
        found = collections.Counter(terms)
        return Grid(list(found)), Grid(list(found.values()))
    slots = [0] * size
    for term in terms:
        slots[term] += 1
    return Grid(list(compress(count(), slots))), Grid(list(filter(None, slots)))


def renumber(block: Any, numbers: Grid) -> Block:
    return without_unknown(block, pick(numbers.data, block.terms.data))


def without_unknown(block: Any, terms: Sequence[int]) -> Block:
    known = [term >= 0 for term in terms]
    offsets = [0]
    for start, end in pairwise(block.offsets.data):
        offsets.append(offsets[-1] + sum(known[start:end]))

    def kept(column: Any) -> Any:
        if isinstance(column, Categories):
            return Categories(kept(column.codes), column.names)
        return Grid(list(compress(column.data, known)))

    extras = {name: kept(column) for name, column in block.extras.items()}
    return Block(Grid(offsets), kept(Grid(terms)), kept(block.postings), extras, block.sizes)


def entries_of(offsets: Grid, rows: Grid) -> tuple[Grid, Grid]:
    ends, entries = array("q", [0]), array("q")
    for row in rows.data:
        entries.extend(range(offsets.data[row], offsets.data[row + 1]))
        ends.append(len(entries))
    return Grid(ends), Grid(entries)


def assemble(offsets: Grid, rules: Sequence[tuple[Grid, Grid]], norm: int, width: int) -> Sparse:
    ends, columns, values = array("q", [0]), array("i"), array("f")
    for start, end in pairwise(offsets.data):
        row: list[float] = []
        for rule_columns, rule_values in rules:
            columns.fromlist(list(rule_columns.data[start:end]))
            row += rule_values.data[start:end]
        length = math.hypot(*row) if norm == 2 else sum(map(math.fabs, row)) if norm else 0.0
        values.fromlist([value / length for value in row] if length else row)
        ends.append(len(columns))
    return Sparse(ends, columns, values, width)


def beside(left: Sparse, right: Sparse) -> Sparse:
    ends, columns, values = array("q", [0]), array("i"), array("f")
    for (start, end), (first, last) in zip(
        pairwise(left.offsets), pairwise(right.offsets), strict=True
    ):
        columns += left.columns[start:end]
        columns.fromlist([left.width + column for column in right.columns[first:last]])
        values += left.values[start:end] + right.values[first:last]
        ends.append(len(columns))
    return Sparse(ends, columns, values, left.width + right.width)


def min_hashes(block: Any, fingerprints: Grid, hashes: int, fewest: int) -> Grid:
    starts = [(number << FINGERPRINT_BITS) // hashes for number in range(hashes)]
    found, table = pick(fingerprints.data, block.terms.data), array("q")
    for first, end in pairwise(block.offsets.data):
        row = sorted(filter(None, found[first:end]))
        row = row if len(row) >= fewest else [0]
        table.extend(row[bisect_left(row, start) % len(row)] for start in starts)
    return Grid(table, hashes)


def earlier_equals(keys: Grid) -> tuple[Grid, Grid]:
    first_of: dict[int, int] = {}
    firsts = array("q", map(first_of.setdefault, keys.data, count()))
    later = [row for row in compress(count(), map(ne, firsts, count())) if keys.data[row]]
    return Grid(later), Grid([firsts[row] for row in later])
