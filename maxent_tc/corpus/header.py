"""Which row of a table is its header, and what its columns are if it has none."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import CorpusError, warn
from .columns import (
    Columns,
    Row,
    cells_of,
    choose,
    filled,
    is_usual_name,
    name_key,
    role_of,
    undecided,
)
from .options import ReadOptions

FEW_ROWS = 10
_ROWS_SEARCHED = 30
_MOST_NOTES = 3  # rows above the header that are as full as it is


def _keys(columns: Mapping[str, str]) -> set[str]:
    return {name_key(name) for name in columns.values() if name and not name.isdecimal()}


def _is_expected(row: Row, options: ReadOptions) -> bool:
    return not _keys(options.expected_columns()).isdisjoint(map(name_key, row))


def names_in(row: Row, options: ReadOptions) -> int:
    """How many different roles the cells of this row name."""
    given = _keys(options.columns()) | _keys(options.expected_columns())
    found = {name_key(cell) if name_key(cell) in given else role_of(cell) for cell in row}
    return len(found - {None, "other"})


def find_header(rows: Sequence[Row], options: ReadOptions, piped: bool) -> int | None:
    """Among the first rows that are not empty. In a pipe, only the first can be the header."""
    scores = [names_in(row, options) for row in rows[: 1 if piped else _ROWS_SEARCHED]]
    best = scores.index(max(scores))
    row, above, below = rows[best], rows[:best], rows[best + 1 :]
    if scores[best] > 1:
        return best
    if scores[best] and best <= _MOST_NOTES and _is_header(row, above, below, options):
        return best
    return 0 if _stands_apart(rows[0], rows[1:]) else None


def _is_header(row: Row, above: Sequence[Row], below: Sequence[Row], options: ReadOptions) -> bool:
    """One known name is a weak sign, for a document or its label may be that very word."""
    if any(filled(title) > 1 for title in above):
        return False
    if filled(row) == 1:
        is_sure = not above and any(map(is_usual_name, row))
        by_number = any(map(str.isdecimal, options.columns().values()))
        return is_sure or (bool(below) and not by_number)  # `check_header` has the last word
    if any(role_of(cell) and _recurs(row, below, index) for index, cell in enumerate(row)):
        return False
    named = bool(options.columns()) or _is_expected(row, options)
    return filled(row) > 2 or named or all(map(_could_be_name, row))


def check_header(
    rows: Sequence[Row], numbers: Sequence[int], at: int, options: ReadOptions, name: str
) -> None:
    """Refuse where taking this row for the header could lose a document."""
    header, below = rows[at], rows[at + 1 :]
    if filled(header) == 1:
        known = any(map(is_usual_name, header)) or _is_expected(header, options)
        if not options.columns() and (at or not known):
            raise _header_or_document(f"{name}:{numbers[at]}", header, "body")
        return
    full = [index for index in range(at) if filled(rows[index]) >= filled(header)]
    for index in full:
        row = rows[index]
        if len(full) > _MOST_NOTES or any(_is_like(row, below, i) for i in range(len(row))):
            raise CorpusError(
                f"{name}:{numbers[index]}: this row looks like a document, but row {numbers[at]} "
                "looks like the header: put the header first"
            )


def _header_or_document(place: str, row: Row, *roles: str) -> CorpusError:
    error = undecided(place, "this row may be a header or a document", row, *roles)
    return CorpusError(f"{error} (by name for a header, by number for a document)")


def _could_be_name(cell: Any) -> bool:
    text = str(cell).strip()
    if text.isascii():
        return bool(re.fullmatch(r"(?![0-9.]+$)[\w.:()-]{0,40}( [\w()-]{1,20}){0,2}", text))
    return len(text) < 12 and not re.search("[，。！？]", text)


def _recurs(row: Row, others: Sequence[Row], index: int) -> bool:
    """Whether a cell is found again in its column, as a label is. Copies of the row aside."""
    return str(row[index]).strip() in cells_of([other for other in others if other != row], index)


def _is_numbers(rows: Sequence[Row], index: int) -> bool:
    cells = cells_of(rows, index)
    return bool(cells) and all(re.fullmatch(r"-?[0-9.]+", cell) for cell in cells)


def _is_like(row: Row, others: Sequence[Row], index: int) -> bool:
    return _recurs(row, others, index) or (_is_numbers([row], index) and _is_numbers(others, index))


def _stands_apart(first: Row, rest: Sequence[Row]) -> bool:
    """A header of names that we do not know: words over numbers, or English over Chinese."""
    places = range(len(first))
    rest = [row for row in rest if row != first]
    if filled(first) < 2 or not all(map(_could_be_name, first)):
        return False
    if any(_recurs(first, rest, index) for index in places):
        return False
    over_chinese = bool(rest) and not any(str(row).isascii() for row in rest)
    return any(filled(first[i : i + 1]) and _is_numbers(rest, i) for i in places) or (
        over_chinese and str(first).isascii()
    )


def label_side(rows: Sequence[Row]) -> int | None:
    """In rows of a label and a text, 0 if the label is first and -1 if it is last: it is the
    side that is short and repeats."""
    first, last = ([str(row[side]).strip() for row in rows] for side in (0, -1))
    for side, labels, texts in ((0, first, last), (-1, last, first)):
        all_labels, all_texts = "".join(labels).replace("__label__", ""), "".join(texts)
        length = len(all_labels) / (len(all_texts) or 1)
        variety = len(set(labels)) / len(set(texts))
        if variety < 0.8 and length < 2 and max(map(len, labels)) <= 100:
            return side
        # A few rows need not repeat a label. But in `好<TAB>positive` the short side is the text.
        only_labels_are_chinese = all_texts.isascii() and not all_labels.isascii()
        if len(rows) < FEW_ROWS and variety <= 1 and length < 0.5 and not only_labels_are_chinese:
            return side
    return None


def choose_without_header(
    rows: Sequence[Row], options: ReadOptions, place: str, need_label: bool
) -> Columns:
    width, given = max(map(len, rows)), [name for name in options.columns().values() if name]
    if given:
        by_name = not all(map(str.isdecimal, given))  # then the message shows what the row has
        names = map(str, rows[0] if by_name else range(1, width + 1))
        columns = choose(list(names), options, place, need_label)
        if _could_be_header(rows, columns):
            warn(f"{place} was read as a document; if it is a header, choose the columns by name")
        return columns
    numbered = any((options.remembered(role) or "").isdecimal() for role in ("title", "body"))
    usual_width = options.remembered("width") if numbered else None
    # A label and a text show by themselves which is which.
    is_plain = width == 2 and options.remembered("label") and label_side(rows) is not None
    if usual_width == str(width) and not is_plain:
        return choose(list(map(str, range(1, width + 1))), options, place, need_label)
    used = [index for index in range(width) if cells_of(rows, index)]
    serials = cells_of(rows, 0)
    has_ids = len(used) == 3 and all(map(str.isdecimal, serials)) and len(set(serials)) == len(rows)
    ids = {"id": used.pop(0)} if has_ids and len(rows) > 3 and not usual_width else {}
    if len(used) == 1 and not need_label:
        return {"body": used[0]}
    pairs = [[row[i] if i < len(row) else "" for i in used] for row in rows if len(used) == 2]
    side = label_side(pairs) if pairs else None
    if side is None:
        roles = ["label"] * need_label + ["body"] * (len(used) > 1)
        cause = "there is no header that we know"
        if usual_width:
            cause += f", and the model's own table had {usual_width} columns, not {width}"
        raise undecided(place, cause, rows[0], *roles)
    columns = {"label": used[side], "body": used[-1 - side], **ids}
    if _could_be_header(rows, columns):
        raise _header_or_document(place, rows[0], "label", "body")
    return columns


def _could_be_header(rows: Sequence[Row], columns: Columns) -> bool:
    """Whether the first row, with a label that no other has, may be names that we do not know."""
    first, label = rows[0], columns.get("label")
    if label is None or len(first) <= label or len(rows) <= 3:
        return False
    return all(map(_could_be_name, first)) and not _recurs(first, rows[1:], label)
