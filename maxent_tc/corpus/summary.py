"""What one reading of a corpus found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ..document import Document
from ..errors import CorpusError, warn
from ..output.display import printable
from .options import kind_of

WHOLE_FILES = "each text file or page is one document"
UNLABELLED = "as nobody has labelled them"
_PLACES_NAMED = 3
_MOST_SET_ASIDE = 8_000_000  # characters: more than training takes of unlabelled text
_MOST_DAMAGE = 0.01
# Part of a corpus may be worse than the whole, so stop early only on this much.
_EARLY_DAMAGE, _EARLY_CHARACTERS = 0.05, 200_000


@dataclass
class Summary:
    documents: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    with_several: int = 0  # documents with more than one label
    with_none: int = 0  # documents whose list of labels is empty
    empty: int = 0
    labels_with_text: set[str] = field(default_factory=set)
    repeated: int = 0  # counted only with labelled=True: it takes memory for each document
    # Likewise: for each text that has different labels, the first row to disagree.
    conflicts: dict[int, str] = field(default_factory=dict)
    corrected: int | None = None  # documents whose labels were changed, if there were corrections
    columns: dict[str, str] = field(default_factory=dict)  # by role
    # Its names, each role's place among them, and whether the names are a header's.
    last_table: tuple[Sequence[str], dict[str, int], bool] | None = None
    notes: dict[str, None] = field(default_factory=dict)  # how files with no columns were read
    # Every row that is not empty is a document, or is counted here under its reason.
    skipped_rows: Counter[str] = field(default_factory=Counter)
    first_skipped: dict[str, list[str]] = field(default_factory=dict)  # some places, by reason
    doubtful_quotes: list[tuple[str, int]] = field(default_factory=list)
    label_places: dict[str, str] = field(default_factory=dict)  # where each label first stands
    named_by_file: list[str] = field(default_factory=list)  # files whose name is their label
    named_by_column: str | None = None  # a file that has a label column
    encodings: Counter[str] = field(default_factory=Counter)  # files in each
    characters: int = 0
    damaged: Counter[str] = field(default_factory=Counter)  # places in each file
    damage: int = 0
    skipped: list[str] = field(default_factory=list)  # files, strays aside
    options_used: set[str] = field(default_factory=set)
    has_ids: bool = False  # the table being read has an id column, and one label in a cell
    blank_is_ambiguous: bool = False  # in that table, a blank label could mean that none applies
    sheets: list[str] = field(default_factory=list)  # which rows of each sample sheet count
    unlabelled: list[Document] = field(default_factory=list)  # the rows that lack a label
    characters_set_aside: int = 0

    def note_document(self, document: Document) -> None:
        written = has_text(document)
        self.documents += 1
        self.empty += not written
        labels = document.labels
        if labels is None:
            labels = () if document.label is None else (document.label,)
        else:
            self.with_several += len(labels) > 1
            self.with_none += not labels
        for label in labels:
            self.labels[label] += 1
            self.label_places.setdefault(label, document.id or "")
            if written:
                self.labels_with_text.add(label)

    def skip(self, reason: str, place: str) -> None:
        self.skipped_rows[reason] += 1
        if self.skipped_rows[reason] <= _PLACES_NAMED:
            self.first_skipped.setdefault(reason, []).append(place)

    def set_aside(self, document: Document) -> None:
        self.skip(UNLABELLED, document.id or "")
        if self.characters_set_aside < _MOST_SET_ASIDE and has_text(document):
            self.characters_set_aside += len(document.title) + len(document.body)
            self.unlabelled.append(document)

    def _skips(self, reason: str) -> str:
        count, places = self.skipped_rows[reason], ", ".join(self.first_skipped[reason])
        return f"{count:,} {reason} ({places}{', …' * (count > _PLACES_NAMED)})"

    def note_text(self, name: str, characters: int, damage: int) -> None:
        self.characters += characters
        if damage:
            self.damaged[name] += damage
            self.damage += damage
            if self.characters > _EARLY_CHARACTERS:
                self.refuse_garbage(_EARLY_DAMAGE)

    def refuse_garbage(self, share: float = _MOST_DAMAGE) -> None:
        few = min(5, self.characters / 5)  # never cost a short text its reading
        if self.damage > max(share * self.characters, few):
            raise CorpusError(
                f"{self.damage / self.characters:.1%} of the text does not decode as "
                f"{' or '.join(self.encodings)}, most of all in {self.damaged.most_common(1)[0][0]}"
                ": if it is text in one encoding, name that, as in --encoding gb18030"
            )

    def describe(self) -> str:
        counts = [f"{printable(label)} {count:,}" for label, count in self.labels.most_common()]
        labels = f" in {len(counts):,} labels: {some(counts, 200)}" if counts else ""
        lines = [f"{self.documents:,} documents{labels}"]
        if self.with_several or self.with_none:
            lines.append(f"{self.with_several:,} with several labels, {self.with_none:,} with none")
        chosen = [f"{kind_of(role)} = {name!r}" for role, name in self.columns.items()]
        if chosen:
            lines.append(f"Columns: {', '.join(chosen)}")
        if notes := [*self.notes, *["each file's name is its label"] * bool(self.named_by_file)]:
            lines.append(f"Layout: {'; '.join(notes)}")
        lines.append(f"Encoding: {', '.join(self.encodings) or 'none needed'}")
        odd = {"empty": self.empty, "repeated": self.repeated, "damaged file(s)": len(self.damaged)}
        if any(odd.values()):
            lines.append(", ".join(f"{count:,} {what}" for what, count in odd.items() if count))
        if self.conflicts:
            places = some(list(map(printable, self.conflicts.values())), _PLACES_NAMED)
            lines.append(
                f"Conflicts: {len(self.conflicts):,} text(s) with different labels ({places})"
            )
        if self.corrected is not None:
            lines.append(f"Corrections: {self.corrected:,} label(s) changed")
        lines += [f"Sample sheet: {own}" for own in self.sheets]
        if self.unlabelled:
            lines.append(f"Unlabelled: {self.skipped_rows[UNLABELLED]:,} rows with a blank label")
        if self.skipped_rows.total() > 1 or self.skipped_rows.keys() - {"as a header"}:
            lines.append(f"Rows skipped: {'; '.join(map(self._skips, self.skipped_rows))}")
        return "\n".join(lines)

    def warn_of_losses(self) -> None:
        if self.doubtful_quotes:
            cells = [f"{at}: a quoted cell runs to line {end}" for at, end in self.doubtful_quotes]
            warn(f"{some(cells)}. If those lines are rows of their own, a quote is out of place")
        if WHOLE_FILES in self.notes and 1 < len(self.labels) == self.documents:
            warn("each label has only one document: if each line is a document, give --lines")
        if self.skipped_rows[UNLABELLED]:
            warn(
                f"some rows are no labelled documents: {self._skips(UNLABELLED)}. They count as "
                "not labelled yet. If a blank means that no label applies, give --multi-label"
            )
        if self.damaged:
            warn(
                f"{len(self.damaged):,} damaged file(s) were read, with {self.damage:,} bad "
                f"byte(s) or NULs in all: {some(self.damaged)}"
            )
        if textless := [repr(x[:30]) for x in self.labels if x not in self.labels_with_text]:
            warn(f"{len(textless):,} label(s) have only empty documents: {some(textless)}")
        if self.skipped:
            warn(
                f"{len(self.skipped):,} file(s) were skipped, as not text or outside the label "
                f"folders: {some(self.skipped)}"
            )


def has_text(document: Document) -> bool:
    return bool(document.body or document.title or any(document.fields.values()))


def some(names: Collection[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + more
