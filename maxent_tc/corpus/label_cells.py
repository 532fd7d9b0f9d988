"""The one decoder of labels, for every format.

A cell holds a name, a list, a mapping to 0 and 1, or a tool's answer, and any of these may be
written as text. A list inside a list is a path. Several columns make one mapping, path or list.
"""

from __future__ import annotations

import ast
import contextlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..errors import CorpusError
from .cells import Shown, cell_name, cell_text
from .columns import filled
from .labels import in_brackets, is_bracketed, is_printed_list, is_spreadsheet_error, split_at
from .options import ReadOptions

# As a Document takes them: its one label, or its list, or neither.
Labelling = tuple[str | None, tuple[str, ...] | None]

NOT_LABELLED = Shown()  # from a tool that tells this from "no label applies"
_ANSWERS = ("choices", "taxonomy")  # Label Studio's, which are lists even of one label
_TRUTHS = dict.fromkeys("1 true t yes y 是 有 √ ✓ ✔".split(), True)
_TRUTHS |= dict.fromkeys(["", *"0 false f no n 否 无 × ✗ ✘".split()], False)
_QUOTED = r"""u?('(?:[^'\\\n]|\\[\\'nrtxuU])*'|"(?:[^"\\\n]|\\[\\"/nrtu])*")"""
_ITEM = re.compile(rf"""(?:{_QUOTED}|([^\s,，'"\[\](){{}}]+))([\s,，]*)""")
_NESTED = re.compile(r"""\[\s*[\[{]|\{\s*['"].*['"]\s*:""")
_BARE_VECTOR = re.compile(r"[01](?:[ ,] ?[01]){2,}")
_DATABASE_BLANK = "\\N"  # as Hive, MySQL and PostgreSQL write one
_OPENINGS = ("[", "{", "(")
_MOSTLY = 0.9
_LONGEST_NESTED = 100_000  # characters
_NARROW = " " + "".join(map(chr, range(0x21, 0x7F)))
_WIDE = "\u3000" + "".join(map(chr, range(0xFF01, 0xFF5F)))
_TO_WIDE, _TO_NARROW = str.maketrans(_NARROW, _WIDE), str.maketrans(_WIDE, _NARROW)


def decoder(
    names: Sequence[str], sample: Sequence[Sequence[Any]], options: ReadOptions, place: str
) -> Callable[[Sequence[Any], str], Labelling]:
    """For a row's cells in the label columns. `sample` has those of the table's first rows, which
    settle what one row cannot: [0, 1] may be two labels, or say that only the second applies."""
    rows = list(filter(filled, sample))
    if len(names) == 1:
        with contextlib.suppress(CorpusError):  # the row itself will say so
            lists = [_value(cell, place, options) for (cell,) in rows]
            if len(lists) > 2 and all(
                _is_vector(own) and len(own) == len(lists[0]) for own in lists
            ):
                return lambda cells, at: cell_labels(cells[0], at, options, is_vector=True)
        return lambda cells, at: cell_labels(cells[0], at, options)
    levels = options.level_separator
    if _are_marks(rows) and (not levels or any(levels in name for name in names)):
        return lambda cells, at: _of_columns(dict(zip(names, cells, strict=True)), at, options)
    if levels:
        return lambda cells, at: cell_labels(_path(cells, at, options), at, options)
    if options.multi_label:
        return lambda cells, at: cell_labels(list(cells), at, options)
    raise CorpusError(
        f"{place}: the label columns {', '.join(map(repr, names))} hold names, not 0 and 1. If "
        "they are the levels of one label, give --level-separator /; otherwise give --multi-label"
    )


def cell_labels(cell: Any, place: str, options: ReadOptions, is_vector: bool = False) -> Labelling:
    if cell is NOT_LABELLED:
        return None, None
    value = _value(cell, place, options)
    if not isinstance(value, list | tuple | dict):
        if not options.wants_lists():
            return _name(value, place) or None, None
        value = [value]
    elif _is_vector(value) and (is_vector or len(value) > len(set(map(truth_of, value)))):
        if not (options.multi_label or options.whole_labels):
            raise CorpusError(
                f"{place}: {value!r:.60} looks like a 0 or a 1 for each label: to take the places "
                "of the 1s for labels, give --multi-label; otherwise list the labels' names"
            )
        value = dict(enumerate(value)) if options.multi_label else value
    names = list(_names(value, place, options))
    if separator := options.label_separator:
        names = [_name(part, place) for name in names for part in _split(name, separator)]
    labels = tuple(dict.fromkeys(filter(None, names)))
    if len(labels) == 1 and _is_answer(value) and not options.wants_lists():
        return labels[0], None
    return None, labels if labels or not names or options.multi_label else None


def _are_marks(rows: Sequence[Sequence[Any]]) -> bool:
    """Whether cells tick their columns. A stray or an unknown mark is then refused in its row."""
    cells = [cell for row in rows for cell in row if cell not in (None, "")]
    known = sum(truth_of(cell) is not None for cell in cells)
    others = {str(cell) for cell in cells if truth_of(cell) is None}
    # Two names could not fill three columns of one row.
    are_two_marks = len(others) == 2 < max(map(filled, rows), default=0)
    return known >= _MOSTLY * len(cells) or (len(rows) > 2 and (len(others) == 1 or are_two_marks))


def has_only_ticks(sample: Sequence[Sequence[Any]]) -> bool:
    """Whether several label columns say no with a blank, and never with a 0."""
    cells = [cell for row in sample if len(row) > 1 for cell in row if filled([cell])]
    return bool(cells) and all(map(truth_of, cells))


def _of_columns(cells: dict[str, Any], place: str, options: ReadOptions) -> Labelling:
    is_blank = not any(cell_text(cell, place).strip() for cell in cells.values())
    return cell_labels(None if is_blank else cells, place, options)


def nested(text: str) -> Any:
    """The mapping or the list of lists that a text spells, or else that text."""
    if _NESTED.match(text) and len(text) < _LONGEST_NESTED:
        for parse in (json.loads, ast.literal_eval):
            with contextlib.suppress(
                ValueError, SyntaxError, TypeError, RecursionError, MemoryError
            ):
                return parse(text)
    return text


def _value(cell: Any, place: str, options: ReadOptions) -> Any:
    """A list or a mapping that was written as text becomes one again."""
    if not isinstance(cell, str) or options.whole_labels:
        return cell
    if not (text := in_brackets(cell.strip())).startswith(_OPENINGS):
        is_vector = not options.level_separator and _BARE_VECTOR.fullmatch(text)
        return re.findall("[01]", text) if is_vector else cell
    if (parsed := nested(text)) is not text:
        return parsed
    # Without an option, [0, 10] may well be one label's name, so the check after reading asks.
    is_list = is_printed_list(text) or is_bracketed(text)
    return _printed_items(text, place) if is_list and options.wants_lists() else cell


def _names(value: Any, place: str, options: ReadOptions) -> Iterator[str]:
    if isinstance(value, dict) and not _is_answer(value):
        for name, mark in value.items():
            if (applies := truth_of(mark)) is None:
                raise CorpusError(f"{place}: {name!r} has {mark!r:.40}, where 0 or 1 should be")
            if applies:
                yield _name(name, place)
        return
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, dict) and _is_answer(item):
            [answer] = [item[key] for key in _ANSWERS if key in item][:1]
            yield from _names(answer, place, options)
        elif isinstance(item, list | tuple) and all(isinstance(part, str) for part in item):
            yield _path(item, place, options)
        elif isinstance(item, list | tuple | dict):
            raise CorpusError(f"{place}: {item!r:.60} is no label, as a span of a text is not")
        else:
            yield _name(item, place)


def _is_answer(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and any(isinstance(first.get(key), list) for key in _ANSWERS)


def truth_of(cell: Any) -> bool | None:
    if isinstance(cell, list | dict):
        return None
    return _TRUTHS.get(re.sub(r"\.0*$", "", cell_name(cell, "").lower()))  # as in 1. and 1.00


def _is_vector(value: Any) -> bool:
    marks = ("0", "1", "0.0", "1.0", "0.", "1.", "True", "False")
    return (
        isinstance(value, list | tuple) and len(value) > 1 and all(str(x) in marks for x in value)
    )


def _path(levels: Sequence[Any], place: str, options: ReadOptions) -> str:
    names = [_name(level, place) for level in levels]
    given = list(filter(None, names))
    if names[: len(given)] != given:
        raise CorpusError(f"{place}: {given[-1]!r} has an empty level above it: fill that in")
    return (options.level_separator or "/").join(given)


def _name(cell: Any, place: str) -> str:
    label = cell_name(cell_text(cell, place).strip().removeprefix("__label__"), place)
    if label.startswith(("#", "Err", "错误")) and is_spreadsheet_error(label):
        raise CorpusError(f"{place}: the label is the spreadsheet error {label}")
    return "" if label == _DATABASE_BLANK else label


def _split(text: str, separator: str) -> list[str]:
    """A Chinese keyboard types either width of a mark, so one file often has both."""
    for twin in (separator.translate(_TO_WIDE), separator.translate(_TO_NARROW)):
        text = text.replace(twin, separator)
    return split_at(text, separator) or [""]


def _printed_items(text: str, place: str) -> Sequence[str]:
    """Of a list as Python, JSON or numpy prints it. Python would join numpy's ['a' 'b'] up."""
    inside, items, position = text[1:-1].strip(), [], 0
    has_commas = bool(re.search("[,，]", inside))
    try:
        while position < len(inside):
            found = _ITEM.match(inside, position)
            if not found:
                raise ValueError
            quoted, bare, gap = found.groups()
            position = found.end()
            if position < len(inside) and not (gap.strip() if bare and has_commas else gap):
                raise ValueError
            if bare not in ("None", "nan", "null"):
                items.append(bare or (json.loads if quoted[0] == '"' else ast.literal_eval)(quoted))
    except (ValueError, SyntaxError):
        raise CorpusError(
            f"{place}: {text[:60]!r} looks like a list of labels, but cannot be read as one: "
            "write it as ['a', 'b']"
        ) from None
    return items
