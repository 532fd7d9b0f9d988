"""A row of whole numbers side by side in one `int`.

Adding two such ints adds the rows, and multiplying by a whole number scales the row, so
`sum(map(mul, rows, values))` scores every label in one C-level loop. The arithmetic is exact:
a lane may spill into its neighbour on the way, and only the row that is unpacked has to fit.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from operator import mul
from struct import Struct


class Lanes:
    def __init__(self, count: int, bound: float) -> None:
        """`count` lanes, wide enough for any number up to `bound` in size."""
        size = max(8, math.frexp(bound)[1] // 8 + 1)  # bytes; there is always a bit for the sign
        self.count, self._bytes = count, count * size
        # A number goes in at the low end of its lane, and the top 64 bits come out.
        self._write = Struct("<" + f"q{size - 8}x" * count).pack
        self._read = Struct("<" + f"{size - 8}xq" * count).unpack
        self._shifts = range(0, 8 * self._bytes, 8 * size)
        self.unit = 256.0 ** (size - 8)  # what 1 in an unpacked row is worth
        ones = int.from_bytes(self._write(*[1] * count), "little")
        self._written_signs, self._lane_signs = ones << 63, ones << (8 * size - 1)

    def pack(self, row: Iterable[int]) -> int:
        packed = int.from_bytes(self._write(*row), "little")
        return packed - ((packed & self._written_signs) << 1)  # from two's complement

    def unpack(self, packed: int) -> tuple[int, ...]:
        # Raising each lane by half its range settles the borrows of negative lanes.
        settled = (packed + self._lane_signs) ^ self._lane_signs
        return self._read(settled.to_bytes(self._bytes, "little"))

    def pack_table(self, values: Iterable[float], scale: float) -> list[int]:
        return list(map(self.pack, zip(*[whole(values, scale)] * self.count, strict=False)))

    def pack_cells(self, rows: int, places: Iterable[int], numbers: Iterable[int]) -> list[int]:
        """A table that is 0 but for these places. It pays where most cells are 0."""
        packed, lanes, shifts = [0] * rows, self.count, list(self._shifts)
        for place, number in zip(places, numbers, strict=True):
            packed[place // lanes] += number << shifts[place % lanes]
        return packed

    def unpack_table(self, rows: Iterable[int], scale: float) -> Iterator[float]:
        return map(mul, chain.from_iterable(map(self.unpack, rows)), repeat(self.unit / scale))


def whole(values: Iterable[float], scale: float) -> Iterator[int]:
    return map(float.__round__, map(mul, values, repeat(scale)))


def scale_for(largest: float, bits: int) -> float:
    """The power of two that brings `largest` just under 2 ** bits."""
    return 2.0 ** (bits - max(math.frexp(largest)[1], -200))
