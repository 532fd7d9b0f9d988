"""What one cell holds: a text, a category, a label or several."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Sequence
from typing import Any

from ..errors import CorpusError
from .labels import is_printed_list, is_spreadsheet_error
from .options import ReadOptions

# As a Document takes them: its one label, or its list, or neither.
Labelling = tuple[str | None, tuple[str, ...] | None]

_QUOTED = r"""u?('(?:[^'\\\n]|\\[\\'nrtxuU])*'|"(?:[^"\\\n]|\\[\\"/nrtu])*")"""
_ITEM = re.compile(rf"""(?:{_QUOTED}|([^\s,，'"\[\](){{}}]+))([\s,，]*)""")
_NARROW = " " + "".join(map(chr, range(0x21, 0x7F)))
_WIDE = "\u3000" + "".join(map(chr, range(0xFF01, 0xFF5F)))
_TO_WIDE, _TO_NARROW = str.maketrans(_NARROW, _WIDE), str.maketrans(_WIDE, _NARROW)


def cell_text(cell: Any, place: str) -> str:
    if isinstance(cell, str):
        return cell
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


def cell_labels(cell: Any, place: str, options: ReadOptions) -> Labelling:
    if isinstance(cell, dict) and "choices" in cell:  # Label Studio's JSON-MIN
        cell = cell["choices"]
        cell = cell[0] if isinstance(cell, list) and len(cell) == 1 else cell
    if not isinstance(cell, list | tuple):
        label = _label(cell, place)
        if not options.wants_lists():
            return label or None, None
        is_list = not options.whole_labels and is_printed_list(label)
        cell = _printed_items(label, place) if is_list else [label]
    names = [_label(item, place) for item in cell]
    if len(names) > len(set(names)) and set(names) <= {"0", "1"} and not options.whole_labels:
        raise CorpusError(
            f"{place}: {cell!r:.60} looks like a 0 or a 1 for each label: "
            "list the names of the labels that apply"
        )
    if separator := options.label_separator:
        names = [_label(part, place) for name in names for part in _split(name, separator)]
    labels = tuple(dict.fromkeys(filter(None, names)))
    return None, labels if labels or not cell or options.multi_label else None


def _label(cell: Any, place: str) -> str:
    label = cell_name(cell_text(cell, place).strip().removeprefix("__label__"), place)
    if label.startswith(("#", "Err", "错误")) and is_spreadsheet_error(label):
        raise CorpusError(f"{place}: the label is the spreadsheet error {label}")
    return label


def _split(text: str, separator: str) -> list[str]:
    """A Chinese keyboard types either width of a mark, so one file often has both."""
    for twin in (separator.translate(_TO_WIDE), separator.translate(_TO_NARROW)):
        text = text.replace(twin, separator)
    return text.split(separator)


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
