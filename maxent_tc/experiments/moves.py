"""What `tune` can change in a recipe, and the steps that it tries."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from ..features.template.editing import WrittenTable, with_numbers, written_tables
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe

# (recipe, factor) -> the recipe with one thing larger by about that factor; or the same recipe.
Move = Callable[[Recipe, float], Recipe]
_Change = Callable[[WrittenTable, float], list[float]]

_VARIANCES = 1e-6, 1e6


def moves_for(recipe: Recipe, keep_prior: bool) -> list[Move]:
    """Those that usually gain most come first, as time may run out."""
    moves = list(_table_moves(written_tables(recipe.template)))
    if keep_prior:
        return moves
    # A prior that is there sets the scale for the tables. Adding one slows every later trial.
    has_prior = resolve_smoothing(recipe.smoothing).variance
    return [_move_prior, *moves] if has_prior else [*moves, _move_prior]


def _table_moves(tables: list[WrittenTable]) -> Iterator[Move]:
    for place, table in enumerate(tables):
        if len(table.keys) > 2:
            yield partial(_move_table, place, _scale_edges if table.is_bands else _steepen)
    for place, table in enumerate(tables):
        for entry in range(table.is_bands, len(table.keys)):  # the first band's start is fixed
            yield partial(_move_table, place, partial(_scale_one, entry))


def _move_table(place: int, change: _Change, recipe: Recipe, factor: float) -> Recipe:
    table = written_tables(recipe.template)[place]
    numbers = change(table, factor)
    if table.is_bands and any(low >= high for low, high in pairwise(numbers)):
        return recipe
    return replace(recipe, template=with_numbers(recipe.template, table, numbers))


def _scale_one(entry: int, table: WrittenTable, factor: float) -> list[float]:
    numbers = list(table.numbers)
    if not numbers[entry]:  # no factor moves 0
        step = max((abs(n) for n in numbers if math.isfinite(n)), default=0) or 1
        moved = step * math.log2(factor) / 4
        numbers[entry] = round(moved) if table.whole else _rounded(moved)
    elif table.whole:
        numbers[entry] = (math.ceil if factor > 1 else math.floor)(numbers[entry] * factor)
    else:
        numbers[entry] = _rounded(numbers[entry] * factor)
    if table.whole and entry:  # go as far as the neighbours allow
        highest = numbers[entry + 1] - 1 if entry + 1 < len(numbers) else math.inf
        numbers[entry] = min(max(numbers[entry], numbers[entry - 1] + 1), highest)
    return numbers


def _scale_edges(table: WrittenTable, factor: float) -> list[float]:
    numbers = [table.numbers[0]]
    for start in table.numbers[1:]:
        edge = start * factor
        numbers.append(max(round(edge), numbers[-1] + 1) if table.whole else _rounded(edge))
    return numbers


def _steepen(table: WrittenTable, factor: float) -> list[float]:
    """Raise the ratios between the table's entries to a power."""
    unit = min(filter(None, map(abs, table.numbers)), default=1)
    with_signs = ((min(abs(n) / unit, 1e30), math.copysign(unit, n)) for n in table.numbers)
    return [_rounded(ratio**factor * signed) for ratio, signed in with_signs]


def _move_prior(recipe: Recipe, factor: float) -> Recipe:
    smoothing, name = resolve_smoothing(recipe.smoothing), recipe.smoothing.partition(":")[0]
    if name == "auto":  # it finds its own variance
        number = min((smoothing.margin or 1) * factor, 20)
    elif name == "absolute":
        number = smoothing.off_value * factor**2
    elif name in ("none", "gaussian"):  # a variance matters by orders of magnitude
        name, number = "gaussian", (smoothing.variance or 1) * factor ** math.log2(10)
        number = min(max(number, _VARIANCES[0]), _VARIANCES[1])
    else:  # what a plugin's number means is its own affair
        return recipe
    return replace(recipe, smoothing=f"{name}:{_rounded(number):g}")


def _rounded(number: float) -> float:
    """Two figures: cross-validation cannot tell a third."""
    return float(f"{number:.2g}")
