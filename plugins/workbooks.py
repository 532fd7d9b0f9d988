"""Write Excel workbooks with XlsxWriter."""

import contextlib
import datetime
import errno
import io
import json
import math
import re
import tempfile
import traceback
import unicodedata
import zipfile
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import Any, BinaryIO

from maxent_tc.plugin import MaxentError, SheetWriter, Shown, require, warn

ROWS, COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's limits
_DIGITS = 15  # that Excel keeps of a number
_MEASURED_ROWS, _NARROWEST, _WIDEST = 200, 8, 60
_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
    int: "0",  # or twelve digits would show as 1.23E+11
}
# XlsxWriter protects _x0041_ from being read as A, unless it shares an underscore with its like.
# Such a text is written in runs that split each of them. Runs cannot hold control characters.
_OVERLAPPING = re.compile(r"(_x[0-9A-Fa-f]{4}){2}_")
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f]")
_TO_EDIT = "#FFF2CC"
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def sheet_writer() -> SheetWriter:
    require("xlsxwriter", install="XlsxWriter", extra="excel")
    return _write


def _write(
    file: BinaryIO,
    rows: Iterable[Sequence[Any]],
    signature: bytes,
    to_edit: int | None,
    choices: Sequence[str] = (),
) -> None:
    packed = io.BytesIO()
    try:
        with tempfile.TemporaryDirectory() as folder:  # it holds the rows, so that memory need not
            _pack(packed, folder, rows, to_edit, choices)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise MaxentError(
            f"cannot write the workbook's temporary files in {tempfile.gettempdir()}: "
            f"{error.strerror}. Make room there, or set TMPDIR to another folder"
        ) from error
    with zipfile.ZipFile(packed, "a") as archive:
        archive.comment = signature
    file.write(packed.getvalue())


def _pack(
    packed: BinaryIO,
    folder: str,
    rows: Iterable[Sequence[Any]],
    to_edit: int | None,
    choices: Sequence[str],
) -> None:
    import xlsxwriter

    # Not in a `with`, which would go on to pack the book after a failure.
    options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
    book = xlsxwriter.Workbook(packed, options)
    sheet = book.add_worksheet()
    try:
        _fill(book, sheet, rows, to_edit)
        if choices:
            _offer(book, sheet, to_edit, choices)
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        cause = error.args[0]
        traceback.clear_frames(cause.__traceback__)  # its open archive must go before `packed`
        raise cause from None
    finally:
        # A failure leaves these open. They would complain later, and Windows could not remove them.
        for part in (file for own in book.worksheets() for file in (own.fh, own.row_data_fh)):
            with contextlib.suppress(OSError):
                part.close()


def _offer(book: Any, sheet: Any, column: int | None, choices: Sequence[str]) -> None:
    """A drop-down list. It reads a hidden sheet, as one in the cell holds only 255 characters."""
    hidden = book.add_worksheet("choices")
    hidden.hide()
    for row, choice in enumerate(choices):
        hidden.write_string(row, 0, _fitted(choice))
    # A person may still type a label that the model lacks.
    rule = {"validate": "list", "source": f"=choices!$A$1:$A${len(choices)}", "show_error": False}
    sheet.data_validation(1, column, ROWS - 1, column, rule)


def _fill(book: Any, sheet: Any, rows: Iterable[Sequence[Any]], to_edit: int | None) -> None:
    rest = iter(rows)
    first = list(islice(rest, _MEASURED_ROWS))
    if len(first[0]) > COLUMNS:
        raise MaxentError(f"a sheet holds only {COLUMNS:,} columns: write a .csv file")
    formats = {kind: book.add_format({"num_format": code}) for kind, code in _FORMATS.items()}
    heading = book.add_format({"bold": True, "bottom": 1})
    # As text, or a label such as 007 or 1-2 would change as it is typed.
    editable = book.add_format({"bg_color": _TO_EDIT, "num_format": "@"})
    for column, cells in enumerate(zip(*first, strict=True)):
        sheet.set_column(column, column, min(max(_NARROWEST, *map(_width, cells)) + 3, _WIDEST))
    sheet.freeze_panes(1, 0)
    shortened = []
    for number, row in enumerate(chain(first, rest)):
        if number == ROWS:
            raise MaxentError(f"a sheet holds only {ROWS - 1:,} rows: write a .csv file")
        for column, cell in enumerate(map(_storable, row)):
            if isinstance(cell, str):
                text = _fitted(cell)
                if len(text) < len(cell):
                    shortened.append(number + 1)
                style = heading if not number else editable if column == to_edit else None
                if _OVERLAPPING.search(text) and not _CONTROL.search(text):
                    runs = re.split("(?<=_)(?=x)", text)
                    parts = [part for run in runs for part in (book.formats[0], run)]
                    sheet.write_rich_string(number, column, *parts, *filter(None, [style]))
                elif text:
                    sheet.write_string(number, column, text, style)
                else:
                    sheet.write_blank(number, column, None, style)
            else:
                sheet.write(number, column, cell, formats.get(type(cell)))
    sheet.autofilter(0, 0, number, len(first[0]) - 1)
    if shortened:
        warn(
            f"{len(shortened):,} cell(s), the first in row {shortened[0]:,} of the workbook, were "
            f"cut to Excel's limit of {CELL_LENGTH:,} characters. The whole texts were judged"
        )


def _storable(cell: Any) -> Any:
    """The cell itself if Excel can hold it unchanged, and otherwise its text."""
    if isinstance(cell, Shown):
        cell = cell.value
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, int | Decimal):
        fits = len(Decimal(cell).as_tuple().digits) <= _DIGITS and math.isfinite(cell)
    elif isinstance(cell, float):
        fits = math.isfinite(cell)
    else:  # Excel has no time zones, and its calendar starts in 1900
        fits = type(cell) in _FORMATS and not getattr(cell, "tzinfo", None)
        fits = fits and getattr(cell, "year", 1901) > 1900
    return cell if fits else str(cell)


def _fitted(text: str) -> str:
    """Excel counts in UTF-16, where an emoji takes two places."""
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text.encode("utf-16-le")[: 2 * CELL_LENGTH].decode("utf-16-le", "ignore")


def _width(cell: Any) -> int:
    text = "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text[:_WIDEST])
