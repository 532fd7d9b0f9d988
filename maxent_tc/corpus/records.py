"""Rows and JSON objects to documents."""

from __future__ import annotations

import contextlib
import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from ..document import NOTHING, Document
from ..errors import CorpusError, warn
from ..support import limits
from .cells import cell_name, cell_text
from .columns import (
    LIST_HEADINGS,
    Columns,
    Row,
    check_body_column,
    choose,
    filled,
    further,
    in_column,
    naming_the_labels,
    repeating,
    undecided,
)
from .exports import annotation_column, plain_rows
from .header import check_header, choose_without_header, find_header, names_in
from .label_cells import decoder, has_only_ticks
from .layout import refuse_split_as_label
from .options import CATEGORY, FIELD, LABEL, ROLES, ReadOptions, kind_of
from .summary import Summary, some

SAMPLE_ROWS = 300

# A document, with the column names and cells of the row that it came from, if any.
Record = tuple[Document, Sequence[str], Row]


class Origin(NamedTuple):
    """What a file's surroundings say about it."""

    label: str | None = None  # the name of its folder, or its own name
    in_folder: bool = False  # the label is its folder's
    by_lines: bool = False  # it is one of several lists of documents, each named after a label
    given: bool = False  # the user named this very file
    piped: bool = False
    keys: Mapping[str, str | None] = NOTHING  # the columns in its key=value folders' names


class Table:
    """One file's rows."""

    def __init__(self, name: str, origin: Origin, options: ReadOptions, summary: Summary):
        self.name, self.origin, self.options, self.summary = name, origin, options, summary
        self.need_label = bool(options.labelled) and origin.label is None
        self._first_rows: list[Mapping[str, Any]] = []
        self._are_annotations, self._annotated = False, set[int]()

    def outer_label(self, by_name: bool = True) -> str | None:
        """For documents with no label of their own. Without `by_name`, only a folder gives one."""
        if self.options.labelled is False or not (self.origin.in_folder or by_name):
            return None
        if self.origin.label is not None and not self.options.whole_labels:
            refuse_split_as_label(self.origin.label, self.name)
        if self.origin.label is not None and not self.origin.in_folder:
            self.summary.named_by_file.append(self.name)
        return self.origin.label

    def from_rows(self, rows: Iterator[tuple[int, Row]]) -> Iterator[Record]:
        rows = (entry for entry in rows if self._is_document(entry[1]))
        sample = _sample(rows)
        written = [entry for entry in sample if filled(entry[1])]
        if not written:
            return
        numbers, cells = zip(*written, strict=True)
        header_at = find_header(cells, self.options, self.origin.piped)
        number, header = written[header_at or 0]
        place, rows = f"{self.name}:{number}", chain(sample, rows)
        if header_at is None:
            columns = choose_without_header(cells, self.options, place, self.need_label)
            # The narrowest whole row stands in for a header. A wider one may be a text in pieces.
            whole = (len(row) for row in cells if len(row) > max(columns.values()))
            names = [f"column {index + 1}" for index in range(min(whole, default=len(header)))]
        else:
            check_header(cells, numbers, header_at, self.options, self.name)
            names = [cell_text(cell, place).strip() for cell in header]
            columns = choose(names, self.options, place, self.need_label)
            self.check_columns(names, cells[header_at + 1 :], columns, place)
            for above in numbers[:header_at]:
                self.summary.skip("above the header", f"{self.name}:{above}")
            known = names_in(header, self.options)
            self.summary.skip("as a header" if known else "as a header of unknown names", place)
            rows = self._below(header, number, rows)
        yield from self.with_columns(rows, names, columns, headed=header_at is not None)

    def _is_document(self, row: Row) -> bool:
        if row and isinstance(row[-1], str) and row[-1].strip():  # the usual case, quickly
            return True
        # In a table of one column, "" is how a blank document is written.
        return bool(filled(row)) or (row == [""] and not self.options.labelled)

    def _below(
        self, header: Row, header_number: int, rows: Iterator[tuple[int, Row]]
    ) -> Iterator[tuple[int, Row]]:
        for number, row in rows:
            if number > header_number:
                if row == header and len(header) > 1:  # joined files repeat their header
                    self.summary.skip("as a header", f"{self.name}:{number}")
                else:
                    yield number, row

    def check_columns(
        self, names: Sequence[str], rows: Sequence[Row], columns: Columns, place: str
    ) -> None:
        check_body_column(names, rows, columns, self.options, place)
        if self.options.labelled is False or "label" in self.options.columns():
            return
        if self.options.remembered("label") is not None:  # training has settled it
            return
        if "label" in columns:
            for name in islice(naming_the_labels(names, rows, columns), 1):
                warn(
                    f"{place}: the labels in {names[columns['label']]!r} are numbers, and the "
                    f"column {name!r} seems to name them. To use those: --label-column {name}"
                )
        elif not self.origin.in_folder:
            for name in islice(repeating(names, rows, columns), 1):
                if self.origin.label is not None:
                    cause = f"the labels could be in {name!r}, or be the files' names"
                    error = undecided(place, cause, names, "label")
                    raise CorpusError(f"{error}, or give --label-column '' for the files' names")
                cause = f"the documents have no labels, as {name!r} is not a usual name for them"
                warn(str(undecided(place, cause, names, "label")))

    def with_columns(
        self, rows: Iterator[tuple[int, Row]], names: Sequence[str], columns: Columns, headed: bool
    ) -> Iterator[Record]:
        sample, width = _sample(rows), len(names)
        self._first_rows = [dict(zip(names, row, strict=False)) for _, row in sample]
        document_of, rows = self._maker(names, columns, headed), chain(sample, rows)
        first_cells: set[str] = set()
        for number, row in rows:
            if len(row) != width:
                if not filled(row):
                    continue
                row = self._fitted(row, width, columns, first_cells, f"{self.name}:{number}")
            elif len(first_cells) < limits.LABELS and len(start := str(row[0])) < 100:
                first_cells.add(start)
            if self._is_new(document := document_of(number, row), number):
                yield document, names, row

    def _is_new(self, document: Document, number: int) -> bool:
        """Where each annotator has a row, those who agree make one document."""
        if not self._are_annotations:
            return True
        key = hash((document.id, document.body, document.label, frozenset(document.labels or ())))
        if is_repeat := key in self._annotated:
            self.summary.skip("as an annotation that agrees with another", f"{self.name}:{number}")
        self._annotated.add(key)
        return not is_repeat

    def _fitted(
        self, row: Row, width: int, columns: Columns, first_cells: set[str], place: str
    ) -> Row:
        if filled(row[width:]):
            advice = f". If the text is the rest of each line, give --body-column {width}-"
            raise CorpusError(
                f"{place}: this row has more than {width} cells; a text that holds the separator "
                "needs quotes around it, and further columns need a header"
                + advice
                * (columns.get("body") == width - 1)
            )
        starts_as_a_row = str(row[0]) in first_cells or str(row[0]).strip().isdecimal()
        if len(row) <= columns.get("body", 0) and not starts_as_a_row:
            raise CorpusError(
                f"{place}: this row has {len(row)} of {width} cells; "
                "a text that holds a line break needs quotes around it"
            )
        return [*row[:width], *[""] * (width - len(row))]

    def from_objects(self, values: Iterator[tuple[int, Any]]) -> Iterator[Record]:
        values = plain_rows(values, self.name, self.options)
        wanted = (self.options.columns() | self.options.expected_columns()).values()
        if (paths := [name for name in wanted if "." in name]) or self.origin.keys:
            values = ((at, _widened(value, paths, self.origin.keys)) for at, value in values)
        sample = _sample(values)
        # An object may leave out a key that others have.
        usual = list(dict.fromkeys(k for _, v in sample if isinstance(v, Mapping) for k in v))
        if usual:
            self._first_rows = [v for _, v in sample if isinstance(v, Mapping)]
            place, names = f"{self.name}:{sample[0][0]}", list(map(str, usual))
            rows = [[v.get(k) for k in usual] for _, v in sample if isinstance(v, Mapping)]
            columns = choose(names, self.options, place, self.need_label)
            self.check_columns(names, rows, columns, place)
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
            if self._is_new(document := document_of(number, row), number):
                yield document, names, row

    def _object_maker(self, names: Sequence[str], number: int) -> Callable[[int, Row], Document]:
        columns = choose(names, self.options, f"{self.name}:{number}", self.need_label)
        return self._maker(names, columns, headed=True)

    def _maker(
        self, names: Sequence[str], columns: Columns, headed: bool
    ) -> Callable[[int, Row], Document]:
        self.summary.columns |= {role: names[index] for role, index in columns.items()}
        self.summary.last_table = names, columns, headed
        label_at, title_at, body_at, id_at, weight_at = map(columns.get, ROLES)
        name, own_label = self.name, self.outer_label() if label_at is None else None
        if self.options.labelled is False:
            label_at = None
        elif label_at is not None:
            self.summary.named_by_column = name
        options = self.options
        if label_at is not None and names[label_at] in LIST_HEADINGS and not options.whole_labels:
            options = replace(options, multi_label=True, label_separator="|")
        fields = further(FIELD, names, columns, options, headed)
        categories = further(CATEGORY, names, columns, options, headed)
        if len(dict(fields + categories)) < len(fields + categories):
            raise CorpusError(f"{name}: two of the chosen columns have the same name: rename one")
        for role in sorted(dict(fields).keys() & {"title", "body"}):
            raise CorpusError(
                f"{name}: a further field cannot be named {role!r}: "
                f"make that column the first --{role}-column, or rename it"
            )

        label_places = [at for role, at in columns.items() if kind_of(role) == LABEL]
        headings = [names[at] for at in label_places] if label_at is not None else []
        first = [[row.get(heading) for heading in headings] for row in self._first_rows]
        labels_of = decoder(headings, first, options, name)
        # A row for each of a document's labels shows itself only by the ids.
        is_plain = all(isinstance(cell, str | int) for cells in first for cell in cells)
        done_at = annotation_column(names)  # there, such rows are different annotators' answers
        is_plain = is_plain and done_at is None
        self._are_annotations = done_at is not None and label_at is not None and id_at is not None
        can_say_none = options.multi_label or done_at is not None
        is_list = bool(options.label_separator) or has_only_ticks(first)
        self.summary.blank_is_ambiguous = is_list and not can_say_none
        first_places = self.summary.label_places
        self.summary.has_ids = id_at is not None and len(headings) == 1 and is_plain

        def document_of(number: int, row: Row) -> Document:
            place, at = f"{name}:{number}", label_at
            try:
                label, labels = (
                    (own_label, None)
                    if at is None
                    else labels_of([row[index] for index in label_places], place)
                )
                if labels == () and done_at is not None and not filled([row[done_at]]):
                    labels = None
                for own in labels or filter(None, [label]):
                    first_places.setdefault(own, place)
                at = body_at
                body = "" if at is None else cell_text(row[at], place).strip()
                at = title_at
                title = "" if at is None else cell_text(row[at], place).strip()
            except CorpusError as error:
                if at == label_at and len(headings) > 1:
                    listed = some(list(map(repr, headings)))
                    raise CorpusError(f"{error}. The label columns are {listed}") from None
                error, cell = in_column(error, names[at or 0]), row[at or 0]
                if isinstance(cell, dict) and cell:
                    path = f"{names[at or 0]}.{next(iter(cell))}"
                    error = CorpusError(f"{error}. To read one of its keys, name it as in {path}")
                raise error from None
            return Document(
                body,
                title,
                label,
                place if id_at is None else cell_text(row[id_at], place).strip() or place,
                1.0 if weight_at is None else _weight(row[weight_at], place),
                labels,
                {k: cell_text(row[i], place).strip() for k, i in fields} if fields else NOTHING,
                {k: cell_name(row[i], place) for k, i in categories} if categories else NOTHING,
            )

        return document_of


def _widened(value: Any, paths: Sequence[str], keys: Mapping[str, str | None]) -> Any:
    """An object with further columns: those that paths such as mood.whole name inside it, and its
    folders' keys. Its own columns come first."""
    if not isinstance(value, Mapping):
        return value
    more: dict[str, Any] = dict(keys)
    for path in paths:
        with contextlib.suppress(KeyError, TypeError):  # as any object may leave out a key
            more[path] = functools.reduce(operator.getitem, path.split("."), value)
    return {**value, **{name: cell for name, cell in more.items() if name not in value}}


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
