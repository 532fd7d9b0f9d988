"""Tables for a spreadsheet: CSV, and workbooks, which a plugin writes."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, BinaryIO, cast

from ..errors import PluginError
from ..support import registry

_FORMULA = re.compile(r"[\s\ufeff]*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?"

# It takes a file, rows of one length with the header first, a signature to end the file with
# (a zip comment), and the index of the column that the user is to edit. A list of choices for that
# column may follow.
SheetWriter = Callable[..., None]


def sheet_writer() -> SheetWriter:
    if make := registry.service("workbook"):
        return cast(SheetWriter, make())
    raise PluginError(
        "writing a workbook needs the 'excel' extra: " + registry.how_to_get("'maxent_tc[excel]'")
    )


def _needs_guard(text: str) -> bool:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula. A text that has
    such apostrophes of its own gets one more, so that taking one off always gives the text back."""
    bare = text.lstrip("'")
    return bool(_FORMULA.match(bare)) and not re.fullmatch(_NUMBER, bare)


def unguarded(cell: str) -> str:
    """The text of a cell that `write_delimited` wrote."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def write_delimited(file: BinaryIO, rows: Iterable[Sequence[Any]], delimiter: str) -> None:
    import csv

    def as_text(cell: Any) -> str:
        # A spreadsheet would drop a NUL, or stop at it.
        text = "" if cell is None else str(cell).replace("\0", "\ufffd")
        return "'" + text if _needs_guard(text) else text

    file.write(codecs.BOM_UTF8)  # without it, Excel takes UTF-8 for the local encoding
    writer = csv.writer(codecs.getwriter("utf-8")(file, "backslashreplace"), delimiter=delimiter)
    writer.writerows(map(as_text, row) for row in rows)
