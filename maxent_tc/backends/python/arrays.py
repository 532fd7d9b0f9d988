"""Dense arrays on lists. Every loop is a `map` over built-ins, so it runs in C."""

from __future__ import annotations

import contextlib
import math
import operator
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, count, pairwise, repeat
from typing import Any

_Operator = Callable[[Any, Any], Any]
_LONG = 500_000  # numbers


def _forward(function: _Operator) -> Callable[[Grid, Any], Grid]:
    return lambda grid, other: _combine(function, grid, other)


def _backward(function: _Operator) -> Callable[[Grid, Any], Grid]:
    return lambda grid, other: _combine(function, other, grid)


class Grid:
    """A table stored row after row. A vector or a column has width 1."""

    __slots__ = ("data", "width")

    def __init__(self, data: Any, width: int = 1) -> None:
        self.data, self.width = data, width

    def __len__(self) -> int:
        return len(self.data) // self.width

    def __getitem__(self, rows: slice) -> Grid:
        start, stop, _ = rows.indices(len(self))
        return Grid(self.data[start * self.width : stop * self.width], self.width)

    def __abs__(self) -> Grid:
        return _apply(abs, self)

    def __neg__(self) -> Grid:
        return _apply(operator.neg, self)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*[iter(self.data)] * self.width, strict=False)

    __add__, __radd__ = _forward(operator.add), _backward(operator.add)
    __sub__, __rsub__ = _forward(operator.sub), _backward(operator.sub)
    __mul__, __rmul__ = _forward(operator.mul), _backward(operator.mul)
    __truediv__, __rtruediv__ = _forward(operator.truediv), _backward(operator.truediv)
    # math.pow raises where ** would return a complex number.
    __pow__, __rpow__ = _forward(math.pow), _backward(math.pow)
    __floordiv__, __mod__ = _forward(operator.floordiv), _forward(operator.mod)
    __gt__, __ge__ = _forward(operator.gt), _forward(operator.ge)


def _spread(operand: Any, width: int) -> Iterable[Any]:
    if not isinstance(operand, Grid):
        return repeat(operand)
    if operand.width == width:
        return operand.data  # type: ignore[no-any-return]
    return chain.from_iterable(zip(*[operand.data] * width, strict=False))


def _combine(function: _Operator, left: Any, right: Any) -> Grid:
    width = max(getattr(left, "width", 1), getattr(right, "width", 1))
    results = map(function, _spread(left, width), _spread(right, width))
    return Grid(_stored(results, len(left if isinstance(left, Grid) else right) * width), width)


def _apply(function: Callable[[Any], Any], grid: Grid) -> Grid:
    return Grid(_stored(map(function, grid.data), len(grid.data)), grid.width)


def _stored(numbers: Iterator[Any], size: int) -> Sequence[Any]:
    """A list is faster, but an array holds floats in a quarter of the memory."""
    if size < _LONG:
        return list(numbers)
    first = next(numbers)
    stored = array("d", [first]) if isinstance(first, float) else [first]
    stored.extend(numbers)
    return stored


def integers(values: Iterable[Any]) -> Grid:
    if isinstance(values, Grid):
        return _apply(int, values)
    return Grid(values if isinstance(values, array) else list(values))


def floats(values: Iterable[Any]) -> Grid:
    return _apply(float, values) if isinstance(values, Grid) else integers(values)


def arange(size: int) -> Grid:
    return Grid(range(size))


def zeros(size: int) -> Grid:
    return Grid([0.0] * size if size < _LONG else array("d", [0.0]) * size)


def table(vector: Grid, width: int) -> Grid:
    return Grid(vector.data, width)


def flat(grid: Grid) -> Grid:
    return Grid(grid.data)


def transposed(grid: Grid) -> Grid:
    columns = (grid.data[column :: grid.width] for column in range(grid.width))
    return Grid(list(chain.from_iterable(columns)), len(grid))


def to_rows(grid: Grid) -> list[list[float]]:
    return list(map(list, grid.rows()))


def to_array(grid: Grid, typecode: str) -> array[Any]:
    return array(typecode, grid.data)


def exp(grid: Grid) -> Grid:
    return _apply(math.exp, grid)


def log(grid: Grid) -> Grid:
    return _apply(math.log, grid)


def sqrt(grid: Grid) -> Grid:
    return _apply(math.sqrt, grid)


def rint(grid: Grid) -> Grid:
    return _apply(float.__round__, grid)


def minimum(grid: Grid, other: Grid | float) -> Grid:
    pairs = zip(grid.data, _spread(other, grid.width), strict=False)
    return Grid([a if a < b else b for a, b in pairs], grid.width)


def maximum(grid: Grid, other: Grid | float) -> Grid:
    pairs = zip(grid.data, _spread(other, grid.width), strict=False)
    return Grid([a if a > b else b for a, b in pairs], grid.width)


def quietly() -> contextlib.nullcontext[None]:
    return contextlib.nullcontext()


def total(grid: Grid) -> float:
    return float(sum(grid.data))


def dot(left: Grid, right: Grid) -> float:
    return float(sum(map(operator.mul, left.data, right.data)))


def largest(grid: Grid) -> float:
    return float(max(grid.data, default=-math.inf))


def smallest(grid: Grid) -> float:
    return float(min(grid.data, default=math.inf))


def row_sums(grid: Grid) -> Grid:
    return Grid(list(map(sum, grid.rows())))


def column_sums(grid: Grid) -> Grid:
    return Grid([sum(grid.data[column :: grid.width]) for column in range(grid.width)], grid.width)


def softmax_row(scores: Sequence[float]) -> list[float]:
    top, exponential = max(scores), math.exp  # less the largest, so that nothing overflows
    powers = [exponential(score - top) for score in scores]
    normaliser = sum(powers)
    return [power / normaliser for power in powers]


def softmax(grid: Grid) -> Grid:
    return Grid(list(chain.from_iterable(map(softmax_row, grid.rows()))), grid.width)


def best(grid: Grid) -> list[int]:
    return [row.index(max(row)) for row in grid.rows()]


def segment_sums(offsets: Grid, values: Grid) -> Grid:
    return Grid([sum(values.data[start:end]) for start, end in pairwise(offsets.data)])


def pick(values: Any, keys: Collection[Any]) -> Sequence[Any]:
    """values[key] for each key. One tight loop lets the processor overlap the memory reads."""
    if len(keys) < 2:  # itemgetter would not give a tuple
        return [values[key] for key in keys]
    return operator.itemgetter(*keys)(values)  # type: ignore[no-any-return]


def take(grid: Grid, rows: Grid) -> Grid:
    data, width = grid.data, grid.width
    if width == 1:
        return Grid(list(pick(data, rows.data)))
    taken: list[float] = []
    for row in rows.data:
        taken += data[row * width : row * width + width]
    return Grid(taken, width)


def put(target: Grid, rows: Grid, values: Grid) -> None:
    data, width = target.data, target.width
    if width == 1:
        for row, value in zip(rows.data, values.data, strict=False):
            data[row] = value
        return
    kind = partial(array, data.typecode) if isinstance(data, array) else tuple
    for row, replacement in zip(rows.data, map(kind, values.rows()), strict=True):
        data[row * width : row * width + width] = replacement


def add_at(target: Grid, places: Grid, amounts: Grid) -> None:
    data = target.data
    for place, amount in zip(places.data, amounts.data, strict=True):
        data[place] += amount


def nonzero(vector: Grid) -> Grid:
    return Grid(array("q", compress(count(), vector.data)))


def copy(values: Grid) -> Grid:
    return Grid(_stored(iter(values.data), len(values.data)), values.width)


def single_precision(values: Grid) -> Grid:
    return Grid(array("f", values.data), values.width)


def broadcast(column: Grid, width: int) -> Grid:
    return Grid(list(_spread(column, width)), width)
