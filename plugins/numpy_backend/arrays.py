"""Dense arrays."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

# Here arrays are numpy's own, with all that they can do beyond the core's `Array`.
Array = Any

exp, log, sqrt, rint = np.exp, np.log, np.sqrt, np.rint
minimum, maximum, zeros = np.minimum, np.maximum, np.zeros


def arange(size: int) -> Array:
    # Here and elsewhere the type is named: numpy 1 on Windows has 32-bit integers by default.
    return np.arange(size, dtype=np.intp)


def integers(values: Iterable[int]) -> Array:
    return np.asarray(values, dtype=np.intp)


def floats(values: Iterable[float]) -> Array:
    return np.asarray(values, dtype=np.float64)


def table(vector: Array, width: int) -> Array:
    return vector.reshape(-1, width)


def flat(values: Array) -> Array:
    return values.reshape(-1)


def transposed(values: Array) -> Array:
    return np.ascontiguousarray(values.T)


def to_rows(values: Array) -> list[list[float]]:
    rows: list[list[float]] = values.tolist()
    return rows


def to_array(values: Array, typecode: str) -> array[Any]:
    result = array(typecode)
    result.frombytes(np.ascontiguousarray(values, dtype=typecode).reshape(-1).view(np.uint8).data)
    return result


def quietly() -> np.errstate:
    return np.errstate(all="ignore")


def total(values: Array) -> float:
    return float(values.sum(dtype=np.float64))


def dot(left: Array, right: Array) -> float:
    return float(np.vdot(left, right))


def largest(values: Array) -> float:
    return float(values.max()) if values.size else -np.inf


def smallest(values: Array) -> float:
    return float(values.min()) if values.size else np.inf


def row_sums(values: Array) -> Array:
    # Several times faster than sum(axis=1) on short rows.
    return np.einsum("ij->i", values)[:, None]


def column_sums(values: Array) -> Array:
    return np.einsum("ij->j", values, dtype=np.float64)[None, :]


def softmax(scores: Array) -> Array:
    # Reducing along short rows is slow, so work with a row for each label.
    powers = scores.T.astype(np.float64, order="C")
    powers -= powers.max(axis=0)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=0)
    return np.ascontiguousarray(powers.T)


def best(values: Array) -> list[int]:
    winners: list[int] = values.argmax(axis=1).tolist()
    return winners


def segment_sums(offsets: Array, values: Array) -> Array:
    if len(offsets) == 2:
        return values.sum(keepdims=True)
    # reduceat gives an empty segment the next value, not 0.
    filled = (offsets[1:] > offsets[:-1]).nonzero()[0]
    sums = np.zeros(len(offsets) - 1, values.dtype)
    sums[filled] = np.add.reduceat(values, offsets[filled])
    return sums


def take(values: Array, rows: Array) -> Array:
    return values.take(rows, axis=0)


def put(target: Array, rows: Array, values: Array) -> None:
    target[rows] = values


def add_at(target: Array, places: Array, amounts: Array) -> None:
    target[places] += amounts


def nonzero(vector: Array) -> Array:
    return vector.nonzero()[0]


def copy(values: Array) -> Array:
    return values.copy()


def single_precision(values: Array) -> Array:
    return values.astype(np.float32)


def broadcast(column: Array, width: int) -> Array:
    return column.repeat(width, axis=1)
