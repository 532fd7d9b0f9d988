"""Lines to rows: CSV, TSV and fastText's format."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from .. import limits
from ..errors import CorpusError, warn
from .columns import filled, find_header, label_side, roles_in
from .options import ReadOptions

Rows = Iterator[tuple[int, Sequence[object]]]  # each with the number of its first line
_FASTTEXT_LABEL = r"(?<!\S)__label__(\S+?)(?: ,|,)?(?!\S)"


def _sample_rows(sample: Sequence[str], delimiter: str) -> list[list[str]]:
    # The limit is the module's, not the reader's, and by default refuses a long article.
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS + 1))
    try:
        rows = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
        return [row for row in rows if filled(row)]
    except csv.Error:
        return []


def delimiter_of_header(sample: Sequence[str], options: ReadOptions) -> tuple[str, int] | None:
    """The delimiter that shows a header, and the number of usual names in that."""
    found = []
    for delimiter in ",\t;|":
        rows = _sample_rows(sample, delimiter)
        header = find_header(rows, options) if rows else None
        if header is not None and len(rows[header]) > 1:
            found.append((delimiter, roles_in(rows[header], options)))
    return max(found, key=lambda candidate: candidate[1], default=None)


def delimiter_of_rows(sample: Sequence[str], default: str) -> str:
    for delimiter in (default, *"\t,;"):
        widths = [len(row) for row in _sample_rows(sample, delimiter)]
        if widths and sum(width > 1 for width in widths) > 0.8 * len(widths):
            return delimiter
    return default


def _tabbed(sample: Sequence[str]) -> list[str]:
    return [line for line in sample if "\t" in line.strip()]  # an indent separates nothing


def is_tabbed(sample: Sequence[str]) -> bool:
    return len(_tabbed(sample)) > len(sample) / 2


def side_of_tab_label(sample: Sequence[str]) -> int | None:
    """For `label<TAB>text` 0, for `text<TAB>label` -1, and for other tabbed lines None."""
    return label_side([line.strip().split("\t") for line in _tabbed(sample)])


def delimited_rows(lines: Iterable[str], delimiter: str, name: str) -> Rows:
    if delimiter == "\t":
        yield from _tab_rows(iter(lines))
        return
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    number, warned = 1, False
    starts: set[str] = set()
    try:
        for row in reader:
            if row and len(starts) < 1000 and 0 < len(row[0]) <= 30:
                starts.add(row[0] + delimiter)
            if reader.line_num > number and not warned and _holds_a_row(row, starts, delimiter):
                warned = True
                warn(
                    f"{name}:{number}: a quoted cell runs to line {reader.line_num}, over what "
                    "looks like another row; if it is one, a quote is out of place"
                )
            yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is over the limit" if "limit" in str(error) else "a quote is out of place"
        raise CorpusError(f"{name}:{number}: {cause} ({error})") from error


def _holds_a_row(row: Sequence[str], starts: set[str], delimiter: str) -> bool:
    """Two stray quotes make valid CSV. The sign is a line that starts as earlier rows did."""
    lines = (line for cell in row for line in cell.split("\n")[1:])
    return any(line[: line.find(delimiter) + 1] in starts for line in lines)


def _tab_rows(lines: Iterator[str]) -> Rows:
    """Spreadsheets quote TSV cells and scripts do not, so a quote counts only where it closes
    properly, and never where it would swallow another row."""
    ahead: deque[str] = deque()

    def quoted(first: str) -> Iterator[str]:
        yield first + "\n"
        for position in range(limits.DOCUMENT_CHARACTERS):
            if position == len(ahead):
                if (line := next(lines, None)) is None:
                    return
                ahead.append(line)
            if "\t" in ahead[position].partition('"')[0]:
                return
            yield ahead[position] + "\n"

    number = 1
    while (line := ahead.popleft() if ahead else next(lines, None)) is not None:
        row, taken = line.split("\t") if line else [], 1
        if line.startswith('"') or '\t"' in line:
            reader = csv.reader(quoted(line), delimiter="\t", strict=True)
            try:
                cells = next(reader)
                if reader.line_num == 1 or not any("\t" in cell for cell in cells):
                    row, taken = cells, reader.line_num
            except csv.Error:
                pass
            for _ in range(taken - 1):
                ahead.popleft()
        yield number, row
        number += taken


def with_tabs_in_text(rows: Rows, side: int) -> Rows:
    """Rows of a label and a text, where any further tabs belong to the text."""
    for number, row in rows:
        cells = list(map(str, row))
        while len(cells) > 2 and not cells[-1].strip():
            cells.pop()
        label = cells.pop(side) if len(cells) > 1 else ""
        text = "\t".join(cells)
        yield number, (text, label) if side else (label, text)


def is_two_columns(sample: Sequence[str]) -> bool:
    tabs = [line.strip().count("\t") for line in _tabbed(sample)]
    return tabs.count(1) >= len(tabs) / 2


def is_fasttext(sample: Sequence[str]) -> bool:
    return sum(bool(re.search(_FASTTEXT_LABEL, line)) for line in sample) > len(sample) / 2


def fasttext_rows(lines: Iterable[str]) -> Rows:
    split = re.compile(_FASTTEXT_LABEL).split
    for number, line in enumerate(lines, 1):
        if line.strip():
            pieces = split(line)
            yield number, (pieces[1::2] or None, "".join(pieces[::2]).strip())
