"""Text for a terminal: nothing in it acts as a command, and columns line up with Chinese."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence


def joined(given: Iterable[str], labels: Iterable[str]) -> str:
    """Some of a model's labels in one cell, in a form that the reader takes back."""
    if "|" in (spelling := "".join(labels)) or "｜" in spelling:
        import json

        return json.dumps(list(given), ensure_ascii=False)
    return "|".join(given)


def printable(text: str) -> str:
    """Control characters become visible escapes."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text
    )


def listed(items: Sequence[str], most: int = 10) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return printable(", ".join(items[:most])) + rest


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def table(rows: Iterable[Sequence[object]], left: int = 1) -> str:
    """The first `left` columns are aligned left, and the rest right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - width(cell))
        return cell + padding if index < left else padding + cell

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in cells)
