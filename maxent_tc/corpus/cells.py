"""What one cell holds as a text or a name."""

from __future__ import annotations

from typing import Any

from ..errors import CorpusError


class Shown(str):
    """A date or the like as the text that the core reads, with the `value` to write back."""

    value: Any


class Undecoded(str):
    """Bytes that are not UTF-8, shown with escapes. They may be copied, but not read as text."""


def cell_text(cell: Any, place: str) -> str:
    """`place` is empty where the cell is only being copied."""
    if isinstance(cell, str):
        if type(cell) is Undecoded and place:
            raise CorpusError(f"{place}: these bytes are not UTF-8: give --encoding, as in gb18030")
        return cell
    if isinstance(cell, list) and all(isinstance(part, str | int) for part in cell):
        return "\n".join(cell_text(part, place) for part in cell)  # paragraphs, or words
    if isinstance(cell, list | dict):
        hint = '; from pandas, save with orient="records"' if "0" in cell else ""
        raise CorpusError(f"{place}: expected text, but found a {type(cell).__name__}{hint}")
    if cell is None or cell != cell:  # NaN is how pandas writes an empty cell
        return ""
    # A spreadsheet holds 1 as 1.0.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def cell_name(cell: Any, place: str) -> str:
    """A category or a label, which has to be spelt the same in every kind of file."""
    name = cell_text(cell, place).strip()
    if name.endswith(".0") and name[:-2].lstrip("-").isdecimal():
        return name[:-2]  # a column of whole numbers that has been through floats
    return name
