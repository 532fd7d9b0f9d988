"""Find a template's tables in its source, and change their numbers but nothing around them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...support import registry
from .attributes import ATTRIBUTES, DOCUMENT_ATTRIBUTES
from .scanner import Scanner, Symbol


class WrittenTable(NamedTuple):
    """The `{...}` of a `weight` statement, or of a `template` statement over numbers."""

    name: str
    is_bands: bool
    whole: bool  # bands over whole numbers
    keys: tuple[str, ...]
    numbers: tuple[float, ...]  # the table's entries; or where each band begins, ascending
    cells: tuple[list[Symbol], ...]  # what follows each key

    def entries(self) -> list[str]:
        """Each cell as the language writes it."""
        if not self.is_bands:
            return list(map(_written, self.numbers))
        ends = [start - self.whole for start in self.numbers[1:]] + [math.inf]
        return [
            _written(start) if start == end else f"{_written(start)}..{_written(end)}"
            for start, end in zip(self.numbers, ends, strict=True)
        ]

    def __str__(self) -> str:
        return "{" + ", ".join(map("{}: {}".format, self.keys, self.entries())) + "}"


def _written(number: float) -> str:
    return f"{number:.15g}" if math.isfinite(number) else ""


def written_tables(source: str) -> list[WrittenTable]:
    """In the order of the source, which must parse."""
    scanner, tables = Scanner(source), []
    while scanner.next.kind != "end":
        words: list[str] = []
        while scanner.next.text != "\n" and (scanner.next.text != "{" or words[0] == "list"):
            words.append(scanner.take().text)
        if scanner.accept("\n"):
            continue
        cells = {key.text: list(_cell(scanner)) for key in scanner.entries()}
        is_bands, whole, lowest = words[0] == "template", False, -math.inf
        if is_bands:
            if words[-1] in DOCUMENT_ATTRIBUTES:  # such bands are settled while counting
                continue
            attribute = registry.find("attribute", words[-1], ATTRIBUTES)
            if attribute.kind == "category":
                continue
            whole, lowest = attribute.kind == "integer", attribute.lowest
        numbers = {key: max(_first_number(cell), lowest) for key, cell in cells.items()}
        keys = sorted(cells, key=numbers.__getitem__) if is_bands else list(cells)
        tables.append(
            WrittenTable(
                words[1],
                is_bands,
                whole,
                tuple(keys),
                tuple(numbers[key] for key in keys),
                tuple(cells[key] for key in keys),
            )
        )
    return tables


def _cell(scanner: Scanner) -> Iterator[Symbol]:
    while scanner.next.text not in (",", "}"):
        yield scanner.take()


def _first_number(cell: list[Symbol]) -> float:
    if cell[0].text == "..":
        return -math.inf
    return -float(cell[1].text) if cell[0].text == "-" else float(cell[0].text)


def with_numbers(source: str, table: WrittenTable, numbers: Sequence[float]) -> str:
    """The source, with these numbers in one of its tables."""
    changed = table._replace(numbers=tuple(numbers))
    edits = [
        (symbol.line, symbol.column, symbol.text, new if symbol is cell[0] else "")
        for cell, old, new in zip(table.cells, table.entries(), changed.entries(), strict=True)
        if new != old
        for symbol in cell
    ]
    lines = source.split("\n")
    for number, column, old, new in sorted(edits, reverse=True):  # so that places stay true
        line = lines[number - 1]
        lines[number - 1] = line[: column - 1] + new + line[column - 1 + len(old) :]
    return "\n".join(lines)
