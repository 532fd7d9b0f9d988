"""Corrections: labels that replace those of the rows with the same id or text."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ..data.chinese import CHINESE
from ..document import Document
from ..errors import CorpusError, warn
from .cells import cell_name, cell_text
from .label_cells import Labelling, cell_labels
from .labels import is_printed_list
from .options import ReadOptions
from .records import Record
from .summary import has_text, some

# The two columns of an audit sheet that are read back.
LABEL_HEADING, KEY_HEADING = "label (correct it here)", "audit_key"

Read = Callable[[ReadOptions], Iterator[Record]]


@dataclass(frozen=True)
class Correction:
    place: str
    id: str | None
    text: str | None  # a digest
    labelling: Labelling


def audit_key(document: Document, cell: str, several: bool) -> str:
    """What a row of an audit sheet is about, and what its label was. So an unedited row is known
    as such, and an edited one finds its text though a spreadsheet has cut or changed that."""
    return f"{'several' if several else 'one'}-{_text_digests(document)[0]}-{_label_digest(cell)}"


def _digest(*texts: str) -> str:
    evenly = "\n".join(" ".join(text.split()) for text in texts)
    return hashlib.sha256(evenly.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def _label_digest(cell: Any) -> str:
    return _digest(cell_name(cell, ""))[:8]


def _text_digests(document: Document) -> list[str]:
    """With its fields and categories if it has any, and then without."""
    further = [f"{k}={v}" for k, v in sorted({**document.fields, **document.categories}.items())]
    plain = _digest(document.title, document.body)
    return [_digest(document.title, document.body, *further), plain] if further else [plain]


def read_corrections(name: str, read: Read, options: ReadOptions) -> list[Correction]:
    """A file is an audit sheet, or has the corpus's columns, or usual ones, or ids and labels."""
    usual = ReadOptions(
        labelled=True,
        whole_labels=options.whole_labels,
        label_separator=options.label_separator,
        multi_label=options.multi_label,
        level_separator=options.level_separator,
    )
    as_sheet = ReadOptions(labelled=False, body_column=KEY_HEADING, title_column="")
    own = replace(options, labelled=True, format=None, sheet=None, weight_column=None)
    layouts = [as_sheet, own, replace(own, separator=None, id_column=None), usual]
    for ids in dict.fromkeys([options.id_column or "id", "id", "编号"]):
        for labels in dict.fromkeys([options.label_column, None]):
            layouts.append(replace(usual, id_column=ids, body_column=ids, label_column=labels))
    errors = []
    for layout in layouts:
        try:
            first = list(islice(read(layout), 1))
        except CorpusError as error:
            errors += [error] * (layout is not as_sheet)
            continue
        if layout is not as_sheet:
            ids_only = layout.id_column is not None and layout.id_column == layout.body_column
            return list(_from_table(read(layout), name, ids_only))
        if not first or KEY_HEADING in first[0][1]:  # an audit may have found nothing
            return list(_from_audit(read(replace(layout, id_column="")), options))
    raise CorpusError(f"corrections need a label, and an id or a text: {errors[0]}")


def _from_table(records: Iterable[Record], name: str, ids_only: bool) -> Iterator[Correction]:
    for document, _, _ in records:
        if document.label is None and document.labels is None:
            raise CorpusError(f"{document.id}: this correction has no label; give it one")
        given = None if _is_position(document.id, name) else document.id
        text = _text_digests(document)[0] if has_text(document) and not ids_only else None
        place = f"{name} (id {given})" if given else str(document.id)
        labels = None if document.labels is None else tuple(document.labels)
        yield Correction(place, given, text, (document.label, labels))


def _from_audit(records: Iterable[Record], options: ReadOptions) -> Iterator[Correction]:
    for document, names, cells in records:
        place, key = str(document.id), document.body.split("-")
        found = [
            cell
            for name, cell in zip(names, cells, strict=True)
            if name in (LABEL_HEADING, CHINESE[LABEL_HEADING])
        ]
        if not found or len(key) != 3:
            raise CorpusError(
                f"{place}: each row of an audit sheet needs the columns {LABEL_HEADING!r} and "
                f"{KEY_HEADING!r}, the second as audit wrote it"
            )
        if _label_digest(found[0]) == key[2]:
            continue
        cell, how = cell_text(found[0], place).strip(), ReadOptions()
        if key[0] == "several" and is_printed_list(cell):
            how = ReadOptions(multi_label=True)
        elif key[0] == "several":
            cell = cell.replace(options.label_separator or "|", "|")
            how = ReadOptions(multi_label=True, label_separator="|")
        labelling = cell_labels(cell, place, how)
        if labelling == (None, None):
            raise CorpusError(f"{place}: the label was deleted; give the row a label")
        yield Correction(place, None, key[1], labelling)


def _is_position(identifier: str | None, file: str) -> bool:
    name, _, row = (identifier or "").rpartition(":")
    return name == file and row.isdecimal()


def _names(label: str | None, labels: Iterable[str] | None) -> frozenset[str]:
    return frozenset(labels or filter(None, [label]))


class Corrector:
    """Applies corrections during one reading of a corpus."""

    def __init__(self, corrections: list[Correction]) -> None:
        self.corrections, self.changed = corrections, 0
        self._by_id: dict[str | None, list[Correction]] = defaultdict(list)
        self._by_text: dict[str | None, list[Correction]] = defaultdict(list)
        for correction in corrections:
            self._by_id[correction.id].append(correction)
            self._by_text[correction.text].append(correction)
        self._found_id: set[Correction] = set()
        self._found_text: set[Correction] = set()
        self._id_of_another_text: dict[Correction, None] = {}
        self._known_labels: set[str] = set()

    def corrected(self, document: Document, file: str) -> Document:
        before = _names(document.label, document.labels)
        self._known_labels |= before
        by_text = [c for text in _text_digests(document) for c in self._by_text.get(text, ())]
        # A position names another row once the table is sorted, so there only the text counts.
        has_id = document.id and not _is_position(document.id, file)
        by_id = self._by_id.get(document.id, []) if has_id else []
        self._found_text.update(by_text)
        self._found_id.update(by_id)
        self._id_of_another_text |= {c: None for c in by_id if c.text and c not in by_text}
        if not (found := by_id + by_text):
            return document
        label, labels = found[0].labelling
        after = _names(label, labels)
        for other in found:
            if _names(*other.labelling) != after:
                raise CorpusError(
                    f"the corrections {found[0].place} and {other.place} contradict each other: "
                    f"they give {document.id} the labels {sorted(after)} and "
                    f"{sorted(_names(*other.labelling))}. Change or delete one of them"
                )
        if after == before:
            return document
        self.changed += 1
        if label is not None and document.labels is not None:
            return replace(document, labels=(label,))
        return replace(document, label=label, labels=labels)

    def check(self, corpus: str) -> None:
        """After the last document."""
        for correction in self._id_of_another_text:
            if correction in self._found_text:
                raise CorpusError(
                    f"the correction {correction.place} has the id of one row of {corpus} and the "
                    "text of another: mend its id, or delete the column of ids"
                )
        if places := [correction.place for correction in self._id_of_another_text]:
            warn(f"{len(places):,} correction(s) matched an id with another text: {some(places)}")
        used = self._found_id | self._found_text
        if unused := [c.place for c in self.corrections if c not in used]:
            warn(
                f"{len(unused):,} correction(s) match no row of {corpus}, and were not used: "
                f"{some(unused)}. A row is found by its id column or its whole text, never by "
                "its position alone"
            )
        given = {name for correction in used for name in _names(*correction.labelling)}
        if new := sorted(given - self._known_labels):
            warn(f"the corrections add label(s) that {corpus} lacks: {some(list(map(repr, new)))}")
