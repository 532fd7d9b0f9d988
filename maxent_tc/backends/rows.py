"""Cut and join sparse rows, on any backend."""

from __future__ import annotations

from array import array
from collections.abc import Iterable

from .counting import Backend
from .protocol import Arithmetic, Array, Sparse


def stacked(parts: Iterable[Sparse], width: int, xp: Arithmetic) -> Sparse:
    offsets, columns, values = array("q", [0]), array("i"), array("f")
    for part in parts:
        offsets += xp.to_array(xp.integers(part.offsets)[1:] + len(columns), "q")
        columns.frombytes(memoryview(part.columns).cast("B") if len(part.columns) else b"")
        values.frombytes(memoryview(part.values).cast("B") if len(part.values) else b"")
    return Sparse(offsets, columns, values, width)


def rows_between(rows: Sparse, start: int, stop: int, xp: Arithmetic) -> Sparse:
    first, end = int(rows.offsets[start]), int(rows.offsets[stop])
    offsets = xp.to_array(xp.integers(rows.offsets[start : stop + 1]) - first, "q")
    return Sparse(offsets, rows.columns[first:end], rows.values[first:end], rows.width)


def rows_among(rows: Sparse, chosen: Array, xp: Backend) -> Sparse:
    offsets, entries = xp.entries_of(xp.integers(rows.offsets), chosen)
    columns, values = (
        xp.take(xp.integers(rows.columns), entries),
        xp.take(xp.floats(rows.values), entries),
    )
    return Sparse(
        xp.to_array(offsets, "q"), xp.to_array(columns, "i"), xp.to_array(values, "f"), rows.width
    )
