"""Tables in memory: a pandas DataFrame, or texts beside their labels. It never imports pandas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

from ..document import Document, is_frame, is_missing
from ..errors import CorpusError
from ..support.keywords import plain
from .columns import Row, choose, filled
from .options import LABEL, kind_of
from .records import SAMPLE_ROWS, Record, Table

LABELS = "labels="  # the column for labels that come beside the texts


class Frame(NamedTuple):
    name: str
    names: Sequence[str]
    rows: Sequence[Row]


def frame_of(items: Any) -> Frame:
    if is_frame(items):
        rows = [list(map(_cell, row)) for row in items.itertuples(index=False, name=None)]
        return Frame("DataFrame", [str(name).strip() for name in items.columns], rows)
    texts = _column(items, "texts")
    if any(isinstance(text, Document) for text in texts):
        raise CorpusError("a Document has its own label: give labels= only beside plain texts")
    return Frame("texts", ["text"], [[text] for text in texts])


def with_labels(frame: Frame, labels: Any) -> Frame:
    """They are matched by position, as in scikit-learn."""
    cells = _column(labels, "labels")
    if len(cells) != len(frame.rows):
        raise CorpusError(f"there are {len(frame.rows):,} texts, but {len(cells):,} labels")
    rows = [[*row, cell] for row, cell in zip(frame.rows, cells, strict=True)]
    return Frame(frame.name, [*frame.names, LABELS], rows)


def read_frame(frame: Frame, table: Table) -> Iterator[Record]:
    """As a CSV's rows, but where labels are not wanted, an empty row is a document too."""
    columns = choose(frame.names, table.options, frame.name, table.need_label)
    table.check_columns(frame.names, frame.rows[:SAMPLE_ROWS], columns, frame.name)
    rows = (e for e in enumerate(frame.rows, 1) if not table.options.labelled or filled(e[1]))
    places = [at for role, at in columns.items() if kind_of(role) == LABEL]
    for document, names, row in table.with_columns(rows, frame.names, columns, headed=True):
        yield _typed(document, row[places[0]] if len(places) == 1 else None), names, row


def _typed(document: Document, cell: Any) -> Document:
    """A label that was a number or a boolean says so, and the model then answers in kind."""
    if document.label is not None and (whole := _whole(cell)) is not None:
        return replace(document, label=whole)
    if document.labels:
        cells = cell if isinstance(cell, list) else [cell]
        if None not in (wholes := list(map(_whole, cells))):
            named = {
                str(own): own for own in wholes
            }  # or else they are places in a list of 0 and 1
            labels: Any = [named[c] if c in named else int(c) for c in document.labels]
            return replace(document, labels=labels)
    return document


def _whole(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell if isinstance(cell, int) else None


def _column(given: Any, what: str) -> list[Any]:
    is_table = hasattr(given, "columns") or getattr(given, "ndim", 1) != 1
    if (
        is_table
        or isinstance(given, str | bytes | Mapping | Set)
        or not isinstance(given, Iterable)
    ):
        raise CorpusError(
            f"give the {what} as a list or a Series, not this {type(given).__name__}; "
            "to choose a table's columns, use read_corpus(table, label_column=…)"
        )
    return list(map(_cell, given))


def _cell(cell: Any) -> Any:
    """As JSON would hold it."""
    if type(cell) is str:
        return cell
    cell = plain(cell)
    if isinstance(cell, list | tuple | Set):
        return list(map(_cell, sorted(cell, key=str) if isinstance(cell, Set) else cell))
    return None if is_missing(cell) else cell
