"""Arrays as bytes that compress well: all the lowest bytes, then all the next, and so on."""

from __future__ import annotations

import sys
from array import array
from typing import Any


def _significance(size: int) -> range:
    return range(size)[:: 1 if sys.byteorder == "little" else -1]


def to_planes(values: array[Any]) -> bytes:
    data, size = values.tobytes(), values.itemsize
    return b"".join(data[place::size] for place in _significance(size))


def from_planes(data: bytes, typecode: str) -> array[Any]:
    size = array(typecode).itemsize
    length, woven = len(data) // size, bytearray(len(data))
    for plane, place in enumerate(_significance(size)):
        woven[place::size] = data[plane * length : (plane + 1) * length]
    return array(typecode, woven)
