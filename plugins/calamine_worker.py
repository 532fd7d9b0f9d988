"""The process that calamine_plugin starts: a workbook on standard input, and its rows on
standard output as JSON lists, one a line. A JSON string there is the reason for stopping."""

import contextlib
import io
import json
import sys
from collections.abc import Iterator
from typing import Any

_MEMORY_BYTES = 2**30
_CELLS = 20_000_000  # in the rectangle around a sheet's cells


class _RefusedError(Exception):
    pass


def _cap_memory() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError, OSError):  # a lower cap is already in force
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))


def _load(calamine: Any, book: Any, name: str) -> tuple[Any, list[Any]]:
    """A sheet and its merged ranges."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > _CELLS:
        raise _RefusedError(
            f"sheet {name!r} reaches row {sheet.end[0] + 1:,} and column {sheet.end[1] + 1:,}, "
            f"over the limit of {_CELLS:,} cells: delete any cells far from the table"
        )
    return sheet, merged


def _choose(calamine: Any, book: Any, wanted: str | None) -> str | None:
    """The sheet that was asked for, or else the one visible sheet with anything in it."""
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    if wanted is not None:
        names = [sheet.name for sheet in sheets]
        if wanted not in names:
            raise _RefusedError(f"there is no sheet {wanted!r}. The sheets are {_listed(names)}")
        return wanted
    names = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    if len(names) > 1:
        names = [name for name in names if any(_rows(*_load(calamine, book, name)))]
    if len(names) > 1:
        raise _RefusedError(f"several sheets have data, {_listed(names)}: choose with --sheet")
    return names[0] if names else None


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))


def _rows(sheet: Any, merged: list[Any]) -> Iterator[list[Any]]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # calamine keeps the empty rows above, but not these columns
    spans: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merged:
        spans.setdefault(top, []).append((column, bottom))
    carried: dict[int, tuple[int, Any]] = {}
    for number, cells in enumerate(sheet.iter_rows(preserve_errors=True)):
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
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, str | int | float):
        return cell
    return str(getattr(cell, "value", cell))  # an error such as #N/A, or a date or a time


def _main(wanted: str | None = None) -> None:
    import python_calamine as calamine

    _cap_memory()
    data = io.BytesIO(sys.stdin.buffer.read())
    try:
        book = calamine.load_workbook(data)
        name = _choose(calamine, book, wanted)
        if name is not None:
            for row in _rows(*_load(calamine, book, name)):
                sys.stdout.write(json.dumps(row) + "\n")
    except _RefusedError as error:
        print(json.dumps(str(error)))
    except calamine.CalamineError as error:
        cause = f"not a workbook that can be read ({str(error)[:200]!r})"
        print(json.dumps(f"{cause}: save it as CSV, or if it is text, give --format"))


if __name__ == "__main__":
    _main(*sys.argv[1:])
