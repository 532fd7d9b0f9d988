"""Whether some lines are a table, and what separates its cells."""

from __future__ import annotations

import contextlib
import re
import shlex
from collections.abc import Sequence

from ..errors import CorpusError
from .columns import Row, filled
from .delimited import split_rows
from .header import find_header, label_side, names_in
from .options import ReadOptions

_USUAL = ",\t;|"


def declared(line: str) -> str | None:
    """From the line that Excel understands above a CSV, such as `sep=;`."""
    found = re.fullmatch(r'(?i)("?)sep=(.)\1[ ,;\t]*', line)
    return found[2] if found else None


def _rows(sample: Sequence[str], separator: str) -> list[Row]:
    rows: list[Row] = []
    with contextlib.suppress(CorpusError):  # the sample may end inside a quoted cell
        rows.extend(row for _, row in split_rows(sample, separator, "", []) if filled(row))
    return rows


def _mostly(truths: Sequence[bool]) -> bool:
    return sum(truths) >= 0.8 * len(truths)


def under_header(
    sample: Sequence[str], options: ReadOptions, piped: bool, surely_table: bool
) -> str | None:
    """The separator that shows the most names of columns."""
    scores = {}
    for separator in _USUAL:
        rows = _rows(sample, separator)
        at = find_header(rows, options, piped) if rows else None
        if at is not None and len(rows[at]) > 1:
            fits = _mostly([len(row) >= filled(rows[at]) for row in rows[at + 1 :]])
            scores[separator] = names_in(rows[at], options) * (fits or surely_table)
    return max(filter(scores.get, scores), key=scores.__getitem__, default=None)


def in_most_rows(sample: Sequence[str], default: str) -> str:
    for separator in (default, *_USUAL[:3]):
        rows = _rows(sample, separator)
        if rows and _mostly([len(row) > 1 for row in rows]):
            return separator
    return default


def side_of_label(sample: Sequence[str], separator: str, several: bool) -> int | None:
    """For lines of a label and a text, 0 if the label is first and -1 if it is last."""
    rows = [line.strip().split(separator) for line in sample]  # an indent separates nothing
    rows = [row for row in rows if len(row) > 1]
    sizes = [len(row) for row in rows]
    has_two = sizes.count(2) >= len(rows) / 2 or (several and 2 in sizes)
    return label_side(rows) if len(rows) > len(sample) / 2 and has_two else None


def is_tabbed(sample: Sequence[str]) -> bool:
    wide = [len(row) > 1 for row in _rows([line.strip() for line in sample], "\t")]
    return len(wide) > 1 and _mostly(wide)


def longer(sample: Sequence[str], separator: str) -> str | None:
    """The option to give, if every separator in the sample has the same marks on both sides."""
    found = re.search(rf"[|_!#@~^]+{re.escape(separator)}[|_!#@~^]+", sample[0]) if sample else None
    if found and all(line.count(found[0]) == sample[0].count(found[0]) for line in sample):
        return f"--separator {shlex.quote(found[0])}"
    return None


def advice(sample: Sequence[str]) -> str:
    """For a message: the option, with the marks that every line has in it if there are any."""
    marks = re.findall(r"[!-/:-@\[-`{-~]+|[｜丨：]", sample[0].strip()[1:-1]) if sample else []
    shared = [mark for mark in dict.fromkeys(marks[:20]) if all(mark in line for line in sample)]
    if not shared:
        return "--separator"
    mark = max(shared, key=len)
    quoted = mark if re.fullmatch(r"_[!_]*_", mark) else shlex.quote(mark)
    return f"--separator={quoted}" if mark.startswith("-") else f"--separator {quoted}"
