"""Rows and JSON objects to documents."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from .. import limits
from ..document import Document
from ..errors import CorpusError
from .columns import (
    Columns,
    Row,
    choose,
    choose_without_header,
    could_be_document,
    filled,
    find_header,
    warn_of_unknown_label,
)
from .options import ROLES, ReadOptions
from .summary import Summary

SAMPLE_ROWS = 300
_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}

# A document, with the column names and cells of the row that it came from, if any.
Record = tuple[Document, Sequence[str], Row]


class Table:
    """One file's rows. `label` is that of the folder around it."""

    def __init__(self, name: str, label: str | None, options: ReadOptions, summary: Summary):
        self.name, self.label, self.options, self.summary = name, label, options, summary
        self.need_label = bool(options.labelled) and label is None

    def from_rows(self, rows: Iterator[tuple[int, Row]]) -> Iterator[Record]:
        rows = (entry for entry in rows if self._is_document(entry[1]))
        sample = _sample(rows)
        written = [entry for entry in sample if filled(entry[1])]
        if not written:
            return
        cells = [row for _, row in written]
        header_at = find_header(cells, self.options)
        number, header = written[header_at or 0]
        place, rows = f"{self.name}:{number}", chain(sample, rows)
        if header_at is None:
            columns = choose_without_header(cells, self.options, place, self.need_label)
            names = [f"column {index + 1}" for index in range(max(map(len, cells)))]
        else:
            names = [cell_text(cell, place).strip() for cell in header]
            columns = choose(names, self.options, place, self.need_label)
            below = cells[header_at + 1 :]
            self._skip_titles(written[:header_at], columns, below, number)
            self._check_for_labels(names, below, columns, place)
            rows = (entry for entry in rows if entry[0] > number)
            if len(header) > 1:  # joined files repeat their header
                rows = (entry for entry in rows if entry[1] != header)
        yield from self.with_columns(rows, names, columns)

    def _is_document(self, row: Row) -> bool:
        if row and isinstance(row[-1], str) and row[-1].strip():  # the usual case, quickly
            return True
        # In a table of one column, "" is how a blank document is written.
        return bool(filled(row)) or (len(row) == 1 and not self.options.labelled)

    def _skip_titles(
        self, above: Sequence[tuple[int, Row]], columns: Columns, below: Sequence[Row], header: int
    ) -> None:
        for number, row in above:
            if could_be_document(row, columns, below):
                raise CorpusError(
                    f"{self.name}:{number}: this row looks like a document, but row {header} "
                    "looks like the header: put the header first"
                )
        self.summary.rows_above_header += len(above)

    def _check_for_labels(
        self, names: Sequence[str], rows: Sequence[Row], columns: Columns, place: str
    ) -> None:
        if self.options.labelled is None and self.label is None and "label" not in columns:
            warn_of_unknown_label(names, rows, columns, place)

    def with_columns(
        self, rows: Iterator[tuple[int, Row]], names: Sequence[str], columns: Columns
    ) -> Iterator[Record]:
        document_of, width = self._maker(names, columns), len(names)
        for number, row in rows:
            if len(row) != width:
                if not filled(row):
                    continue
                row = self._fitted(row, width, columns, f"{self.name}:{number}")
            yield document_of(number, row), names, row

    def _fitted(self, row: Row, width: int, columns: Columns, place: str) -> Row:
        if filled(row[width:]):
            raise CorpusError(
                f"{place}: this row has more than {width} cells; "
                "a text that holds the separator needs quotes around it"
            )
        has_only_label = columns.get("label", width) < len(row) <= columns.get("body", 0)
        if has_only_label and _label(row[columns["label"]], place) not in self.summary.labels:
            raise CorpusError(
                f"{place}: this row has {len(row)} of {width} cells; "
                "a text that holds a line break needs quotes around it"
            )
        return [*row[:width], *[""] * (width - len(row))]

    def from_objects(self, values: Iterator[tuple[int, Any]]) -> Iterator[Record]:
        sample = _sample(values)
        # An object may leave out a key that others have.
        usual = list(dict.fromkeys(k for _, v in sample if isinstance(v, Mapping) for k in v))
        if usual:
            place, names = f"{self.name}:{sample[0][0]}", list(map(str, usual))
            rows = [[v.get(k) for k in usual] for _, v in sample if isinstance(v, Mapping)]
            columns = choose(names, self.options, place, self.need_label)
            self._check_for_labels(names, rows, columns, place)
        keys: tuple[str, ...] | None = None
        for number, value in chain(sample, values):
            if isinstance(value, str):
                value = {"text": value}
            elif not isinstance(value, Mapping):
                raise CorpusError(
                    f'{self.name}:{number}: expected an object such as {{"label": …, "text": …}}'
                )
            if tuple(value) != keys:
                keys = tuple(value)
                names = [*keys, *(k for k in usual if k not in value)]
                document_of = self._object_maker(tuple(map(str, names)), number)
                padding = [None] * (len(names) - len(keys))
            row = [*value.values(), *padding]
            yield document_of(number, row), names, row

    def _object_maker(self, names: Sequence[str], number: int) -> Callable[[int, Row], Document]:
        columns = choose(names, self.options, f"{self.name}:{number}", self.need_label)
        return self._maker(names, columns)

    def _maker(self, names: Sequence[str], columns: Columns) -> Callable[[int, Row], Document]:
        self.summary.columns |= {role: names[index] for role, index in columns.items()}
        label_at, title_at, body_at, id_at, weight_at = map(columns.get, ROLES)
        name, own_label = self.name, self.label

        def document_of(number: int, row: Row) -> Document:
            place = f"{name}:{number}"
            label = own_label if label_at is None else _label(row[label_at], place)
            if label is None and self.options.labelled:
                raise CorpusError(f"{place}: this row has no label; give it one, or delete it")
            return Document(
                "" if body_at is None else cell_text(row[body_at], place).strip(),
                "" if title_at is None else cell_text(row[title_at], place).strip(),
                label,
                place if id_at is None else cell_text(row[id_at], place).strip() or place,
                1.0 if weight_at is None else _weight(row[weight_at], place),
            )

        return document_of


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


def _label(cell: Any, place: str) -> str | None:
    if isinstance(cell, list):
        if len(cell) > 1:
            raise CorpusError(
                f"{place} has {len(cell)} labels. The model shares one unit of probability "
                "among the labels, so a document takes exactly one"
            )
        cell = cell[0] if cell else None
    label = cell_text(cell, place).strip()
    if label in _SPREADSHEET_ERRORS:
        raise CorpusError(f"{place}: the label is the spreadsheet error {label}")
    if label.endswith(".0") and label[:-2].lstrip("-").isdecimal():
        return label[:-2]  # a column of whole numbers that has been through floats
    return label or None


def _weight(cell: Any, place: str) -> float:
    try:
        return float(cell_text(cell, place).strip() or 1)
    except ValueError:
        raise CorpusError(f"{place}: the weight {cell!r:.40} is not a number") from None


def _sample(entries: Iterator[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """The first rows: fewer of them if they are long, so that they fit in memory."""
    sample, room = [], limits.RECORD_CHARACTERS
    for entry in islice(entries, SAMPLE_ROWS):
        sample.append(entry)
        cells = entry[1].values() if isinstance(entry[1], Mapping) else entry[1]
        if isinstance(cells, str):
            room -= len(cells)
        elif hasattr(cells, "__iter__"):
            room -= sum(len(cell) for cell in cells if isinstance(cell, str))
        if room < 0:
            break
    return sample
