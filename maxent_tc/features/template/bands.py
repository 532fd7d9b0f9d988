"""Read the `{A: 1..3, ...}` of a `template` statement, and check that it sorts every value once."""

from __future__ import annotations

import math

from ...errors import suggest
from .attributes import Attribute
from .scanner import Scanner, Symbol
from .tree import OTHER, Bands


def read_bands(scanner: Scanner, name: str, subject: Symbol, attribute: Attribute) -> Bands:
    read = _read_categories if attribute.kind == "category" else _read_ranges
    return read(scanner, name, subject, attribute)


def _read_ranges(scanner: Scanner, name: str, subject: Symbol, attribute: Attribute) -> Bands:
    whole = attribute.kind == "integer"
    ranges = []
    for key in scanner.entries():
        low = high = -math.inf if scanner.next.text == ".." else scanner.number()
        if scanner.accept(".."):
            high = math.inf if scanner.next.text in (",", "}") else scanner.number()
        if whole and any(math.isfinite(end) and end % 1 for end in (low, high)):
            raise key.error(f"{subject.text} is a whole number, so the range of {key.text} must be")
        # Whole-number ranges include their end; from here on, none does.
        low, high = max(low, attribute.lowest), high + whole
        if low >= high:
            raise key.error(f"the range of {key.text} holds no value of {subject.text}")
        ranges.append((low, high, key))
    ranges.sort()

    covered, previous = attribute.lowest, ranges[0][2]
    for low, high, key in ranges:
        if low < covered:
            raise key.error(f"the ranges of {previous.text} and {key.text} overlap at {low:.15g}")
        if low > covered:
            gap = (
                f"{covered:.15g}"
                if low - whole == covered
                else f"{covered:.15g}..{low - whole:.15g}"
            )
            raise key.error(f"no range covers {subject.text} = {gap}")
        covered, previous = high, key
    if covered < math.inf:
        raise previous.error(f"no range covers {subject.text} = {covered:.15g} and above")
    starts, _, keys = zip(*ranges, strict=True)
    return Bands(name, subject.text, tuple(key.text for key in keys), starts, ())


def _read_categories(scanner: Scanner, name: str, subject: Symbol, attribute: Attribute) -> Bands:
    names: list[str] = []
    members: dict[str, int] = {}
    for key in scanner.entries():
        names.append(key.text)
        categories = [scanner.word(f"a value of {subject.text}")]
        while scanner.next.kind in ("name", "string"):
            categories.append(scanner.word("a value"))
        for category in categories:
            if attribute.categories and category.text not in (*attribute.categories, OTHER):
                hint = suggest(category.text, attribute.categories)
                raise category.error(f"{subject.text} is never {category.text!r}; {hint}")
            if category.text in members:
                earlier = names[members[category.text]]
                raise category.error(f"{earlier} and {key.text} overlap at {category.text!r}")
            members[category.text] = len(names) - 1
    missing = [value for value in attribute.categories or [OTHER] if value not in members]
    if missing and OTHER not in members:
        raise subject.error(
            f"no band of {name} covers {missing[0]!r}: add one, as in X: {missing[0]}"
        )
    return Bands(name, subject.text, tuple(names), (), tuple(members.items()))
