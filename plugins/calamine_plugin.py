"""Read Excel workbooks with python-calamine, and offer the service that writes them."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any
from xml.etree import ElementTree

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import (
    CorpusError,
    Reader,
    ReadOptions,
    Shown,
    check_expansion,
    limits,
    require,
)

from .workbooks import sheet_writer

_CELLS = 2**24  # in the rectangle around a sheet's cells; all that an .xls sheet can have
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^<>/]*>""")
_ERROR_TYPE = re.compile(rb"""(<(?:\w+:)?c\s(?:[^<>]*\s)?t=["'])e(?=["'])""")
_FORMAT = rb"""(<(?:\w+:)?xf\s(?:[^<>]*\s)?numFmtId=["'])(?:%s)(?=["'])"""
_CHINESE_DATES = re.compile(_FORMAT % rb"2[7-9]|3[016]|5[0-478]")
_CHINESE_TIMES = re.compile(_FORMAT % rb"3[2-5]|5[56]")


def _read(stream: IO[bytes], options: ReadOptions) -> Iterator[list[Any]]:
    calamine = require("python_calamine", install="python-calamine", extra="excel")
    data = stream.read(limits.WHOLE_FILE_BYTES + 1)
    if len(data) > limits.WHOLE_FILE_BYTES:
        raise CorpusError(
            f"the workbook is over the limit of {limits.WHOLE_FILE_BYTES >> 20} MB: save it as CSV"
        )
    try:
        is_zip = data.startswith(b"PK")
        data = _mended(data) if is_zip else data
        book = calamine.load_workbook(io.BytesIO(data))

        def rows(name: str) -> Iterator[list[Any]]:
            if is_zip:
                _check_size(data, name)
            return _rows(calamine, book, name)

        usual = options.remembered("sheet")
        wanted = usual if options.sheet is None and usual in book.sheet_names else options.sheet
        name = _choose(calamine, book, wanted, rows)
        if name is not None:
            yield from rows(name)
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ElementTree.ParseError,
        RuntimeError,
        OSError,
    ) as error:
        raise CorpusError(
            f"not a workbook that can be read ({str(error)[:200]!r}): "
            "save it as CSV, or if it is text, give --format"
        ) from error


def _check_size(data: bytes, name: str) -> None:
    """calamine allocates the whole rectangle around a sheet's cells, gigabytes for one far cell,
    and aborts the process if that fails. So look first, at the one sheet that it is to read."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{part}"))
            for part in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        sheets = (own for own in book.iterfind(".//{*}sheet") if own.get("name") == name)
        ids = {value for own in sheets for key, value in own.items() if key.endswith("}id")}
        # calamine takes a part's name in any case. If none is found here, all are looked at.
        ends = [own.get("Target", "").lower() for own in links if own.get("Id") in ids]
        parts = [
            own for own in archive.infolist() if f"/{own.filename.lower()}".endswith(tuple(ends))
        ]
        for member in parts or archive.infolist():
            with archive.open(member) as part:
                rows, columns = _extent(part)
            if rows * columns > _CELLS:
                raise CorpusError(
                    f"a sheet reaches row {rows:,} and column {columns:,}, over the limit of "
                    f"{_CELLS:,} cells: delete any cells far from the table"
                )


def _extent(part: IO[bytes]) -> tuple[int, int]:
    rows, names, chunk = 0, set(), b""
    while more := part.read(2**20):
        chunk = chunk[-200:] + more  # a tag may lie across two reads
        cells = _FILLED_CELL.findall(chunk)
        names |= {column.upper() for column, _ in cells}
        rows = max([rows, *(int(row) for _, row in cells)])
    numbers = (sum((c - 64) * 26**place for place, c in enumerate(name[::-1])) for name in names)
    return rows, max(numbers, default=0)


def _mended(data: bytes) -> bytes:
    """calamine knows only the older errors, not #SPILL!. Before 0.9 it reads them as empty, and
    takes Excel's built-in Chinese formats of dates and times for numbers."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_expansion("the workbook", len(data), sum(m.file_size for m in archive.infolist()))
        names, mended = archive.namelist(), dict[str, bytes]()
        if "xl/workbook.xml" not in names:
            raise zipfile.BadZipFile("it is not in the .xlsx format")
        for name in names:
            if name.startswith("xl/worksheets/") or name == "xl/styles.xml":
                part = new = archive.read(name)
                if name == "xl/styles.xml":
                    new = _CHINESE_DATES.sub(rb"\g<1>14", _CHINESE_TIMES.sub(rb"\g<1>21", part))
                elif b't="e"' in part or b"t='e'" in part:
                    new = _ERROR_TYPE.sub(rb"\1str", part)
                mended |= {name: new} if new != part else {}
        if not mended:
            return data
        changed = io.BytesIO()
        with zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for name in dict.fromkeys(names):
                copy.writestr(name, mended.get(name) or archive.read(name))
    return changed.getvalue()


def _load(calamine: Any, book: Any, name: str) -> tuple[Any, list[Any], dict[str, bool]]:
    """A sheet, its merged ranges, and the options with which to read its rows."""
    if not hasattr(calamine, "CellError"):  # 0.8, the last for Python 3.10
        sheet = book.get_sheet_by_name(name)
        return sheet, sheet.merged_cell_ranges or [], {}
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, merged, {"preserve_errors": True}


def _choose(calamine: Any, book: Any, wanted: str | None, rows: Callable[[str], Any]) -> str | None:
    """The sheet that was asked for, or else the one visible sheet with anything in it."""
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    if wanted is not None:
        names = [sheet.name for sheet in sheets]
        if wanted not in names:
            raise CorpusError(f"there is no sheet {wanted!r}. The sheets are {_listed(names)}")
        return wanted
    names = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    if len(names) > 1:
        names = [name for name in names if any(rows(name))]
    if len(names) > 1:
        raise CorpusError(f"several sheets have data, {_listed(names)}: choose with --sheet")
    return names[0] if names else None


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))


def _rows(calamine: Any, book: Any, name: str) -> Iterator[list[Any]]:
    sheet, merged, options = _load(calamine, book, name)
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # calamine keeps the empty rows above, but not these columns
    spans: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merged:
        spans.setdefault(top, []).append((column, bottom))
    carried: dict[int, tuple[int, Any]] = {}
    for number, cells in enumerate(sheet.iter_rows(**options)):
        if cells.count("") == len(cells):
            yield []
            continue
        row = margin + list(map(_as_shown, cells))
        # A cell merged downwards, as a label often is, belongs to each of its rows.
        carried = {column: span for column, span in carried.items() if span[0] >= number}
        for column, bottom in spans.get(number, ()):
            if column < len(row):
                carried[column] = bottom, row[column]
        for column, (_, value) in carried.items():
            row[column] = value
        yield row


def _as_shown(cell: Any) -> Any:
    if isinstance(cell, bool | datetime.date | datetime.time | datetime.timedelta):
        shown = Shown(str(cell).upper() if isinstance(cell, bool) else cell)
        shown.value = cell
        return shown
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, str | int | float):
        return cell
    return str(getattr(cell, "value", cell))  # an error such as #N/A


@hookimpl
def maxent_tc_readers() -> dict[str, Reader]:
    return dict.fromkeys(("xlsx", "xlsm", "xls"), _read)


@hookimpl
def maxent_tc_services() -> dict[str, Callable[[], Any]]:
    return {"workbook": sheet_writer}
