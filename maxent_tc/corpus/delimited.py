"""Lines to rows: cells between separators, or fastText's format.

The csv module takes only a separator of one character, and its limit on the length of a cell can
be raised only for the whole process.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ..errors import CorpusError
from ..output.sheets import unguarded
from ..support import limits
from .columns import is_our_header
from .decoding import too_long

Rows = Iterator[tuple[int, Sequence[object]]]  # each with the number of its first line
_Seen = set[tuple[int, str]]  # short cells of earlier rows, each with its column
_OPENING = re.compile(' *"')
_INSIDE = re.compile('[^"]*(?:""[^"]*)*')
_ROWS_REMEMBERED, _SHORT_CELL = 1000, 30
_ROWS_ABOVE_OUR_HEADER = 30
_FASTTEXT_LABEL = r"(?<!\S)__label__(\S+?)(?: ,|,)?(?!\S)"
_FIRST_LABEL = r'__label__[^\s"]+ '


class _StrayQuoteError(Exception):
    pass


def split_rows(
    lines: Iterable[str], separator: str, name: str, doubtful: list[tuple[str, int]]
) -> Rows:
    """`doubtful` gets the first and last line wherever two quotes enclose what could be rows.

    Scripts that write tabs, or a separator of their own, seldom quote. So there, a quote that
    does not close properly is text. With commas and semicolons, a quote that closes too early is
    read as the csv module reads it, and one that runs on over other lines is an error.
    """
    strict = separator in (",", ";")
    stream, number = iter(lines), 1
    seen: _Seen = set()
    line = next(stream, None)
    while line is not None:
        taken, row = [line], line.split(separator)
        if '"' in line:
            try:
                row = _quoted_cells(taken, stream, separator, f"{name}:{number}", strict)
                if len(taken) > 1 and (parts := _as_rows(taken, separator, len(row))):
                    if not strict and _share_a_column(parts, seen):
                        raise _StrayQuoteError
                    doubtful.append((f"{name}:{number}", number + len(taken) - 1))
            except _StrayQuoteError:
                if strict:
                    raise _out_of_place(f"{name}:{number}") from None
                again = taken.pop() if len(taken) > 1 else None  # it may open a cell of its own
                yield from enumerate((t.split(separator) if t else [] for t in taken), number)
                number, line = number + len(taken), next(stream, None) if again is None else again
                continue
        if not strict and number < _ROWS_REMEMBERED:
            seen.update(cell for cell in enumerate(row) if 0 < len(cell[1]) <= _SHORT_CELL)
        yield number, row if line else []
        number, line = number + len(taken), next(stream, None)


def _out_of_place(place: str) -> CorpusError:
    return CorpusError(
        f"{place}: a quote is out of place, as it opens a cell and no quote ends that cell: "
        "delete it, or put quotes around the whole cell and double those inside it"
    )


def up_to_the_rest(lines: Iterable[str], separator: str, width: int) -> Rows:
    """For a file that quotes nothing, and whose last column may hold the separator."""
    return enumerate((line.split(separator, width - 1) if line else [] for line in lines), 1)


def without_guards(rows: Rows) -> Rows:
    """From a header of our own on, cells lose the apostrophe that we gave them."""
    for number, row in islice(rows, _ROWS_ABOVE_OUR_HEADER):
        if is_our_header(row):
            ours = chain([(number, row)], rows)
            yield from ((at, [unguarded(str(cell)) for cell in cells]) for at, cells in ours)
            return
        yield number, row
    yield from rows


def _quoted_cells(
    taken: list[str], more: Iterator[str], separator: str, place: str, may_close_early: bool = False
) -> list[str]:
    """The row that starts with the line in `taken`, to which its further lines are added."""
    cells: list[str] = []
    line, position, room = taken[0], 0, limits.RECORD_CHARACTERS
    while True:
        if opening := not line.startswith(separator, position) and _OPENING.match(line, position):
            pieces, position = [], opening.end()
            while (end := _end_of_quoted(line, position)) == len(line):
                pieces.append(line[position:])
                if (following := next(more, None)) is None:
                    raise _StrayQuoteError
                line, position, room = following, 0, room - len(following) - 1
                taken.append(line)
                if room < 0:
                    raise too_long(f"{place} has a quote that is never closed, or it")
            cells.append("\n".join([*pieces, line[position:end]]).replace('""', '"'))
            end += 1
            if end < len(line) and not line.startswith(separator, end):
                if pieces or not may_close_early:
                    raise _StrayQuoteError
                cells[-1] += (rest := line[end:].partition(separator)[0])
                end += len(rest)
        else:
            end = line.find(separator, position)
            end = len(line) if end < 0 else end
            cells.append(line[position:end])
        if end == len(line):
            return cells
        position = end + len(separator)


def _end_of_quoted(line: str, position: int) -> int:
    inside = _INSIDE.match(line, position)
    return inside.end() if inside else position


def _as_rows(lines: Sequence[str], separator: str, width: int) -> list[list[str]]:
    """The lines of one row, if without its quotes each of them would be a whole row."""
    rows = [line.split(separator) for line in lines if line.strip()]
    return rows if all(len(row) >= width for row in rows) else []


def _share_a_column(rows: Sequence[Sequence[str]], seen: _Seen) -> bool:
    """As rows do and the lines of a text do not: all numbers, or all labels met before."""
    return any(
        all(map(str.isdecimal, cells))
        or (cells[0] and all(cell == cells[0] for cell in cells))
        or all((index, cell) in seen for cell in cells)
        for index, cells in enumerate(zip(*rows, strict=False))
    )


def label_and_text(
    rows: Rows, side: int, separator: str, sample: Sequence[str], name: str, several: bool
) -> Rows:
    """Rows of two cells. Further separators belong to the text, unless labels are `several`."""
    known = {line.strip().split(separator)[side].strip() for line in sample if separator in line}
    for number, row in rows:
        cells = list(map(str, row))
        while len(cells) > 2 and not cells[-1].strip():
            cells.pop()
        label: str | list[str] = cells.pop(side) if len(cells) > 1 else ""
        if len(cells) > 1 and several:
            label = [*cells[1:], str(label)] if side else [str(label), *cells[:-1]]
            cells = [cells[-1 - side]]
        elif len(cells) > 1 and cells[side].strip() in known:
            raise CorpusError(
                f"{name}:{number}: {cells[side][:30]!r} in column {len(cells) if side else 2} is a "
                "label too. If each further cell is a label, give --multi-label"
            )
        text = separator.join(cells)
        yield number, (text, label) if side else (label, text)


def is_fasttext(sample: Sequence[str], may_have_none: bool) -> bool:
    """Most lines may be waiting for a label, but prose hardly starts with one twice."""
    labelled = sum(bool(re.search(_FASTTEXT_LABEL, line)) for line in sample)
    leading = sum(bool(re.match(f'"?{_FIRST_LABEL}', line)) for line in sample)
    return leading > 1 or labelled > (0 if may_have_none else len(sample) / 2)


def _fasttext_lines(lines: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """doccano ends a line with its comments, and quotes the whole as a CSV cell if it has to."""
    stream, number, is_quoted = iter(lines), 1, re.compile(f'"{_FIRST_LABEL}').match
    for line in stream:
        taken = [line]
        try:
            [text] = (
                _quoted_cells(taken, stream, "\n", f"{name}:{number}") if is_quoted(line) else taken
            )
        except _StrayQuoteError:
            raise _out_of_place(f"{name}:{number}") from None
        yield number, text.partition(" __comment__")[0]
        number += len(taken)


def fasttext_rows(lines: Iterable[str], name: str, label_separator: str | None) -> Rows:
    split = re.compile(_FASTTEXT_LABEL).split
    for number, line in _fasttext_lines(lines, name):
        if line.strip():
            pieces = split(line)
            labels = list(dict.fromkeys(pieces[1::2]))
            comma = re.search("[,，]", "".join(labels))
            if comma and label_separator not in (",", "，"):
                raise CorpusError(
                    f"{name}:{number}: the label {pieces[1][:30]!r} has a comma inside it. If the "
                    f"comma ends the label, give --separator {comma[0]}; if it joins labels, give "
                    f"--label-separator {comma[0]}; otherwise write __label__ before each label, "
                    "and a space after it"
                )
            yield (
                number,
                (labels if len(labels) > 1 else "".join(labels), "".join(pieces[::2]).strip()),
            )
