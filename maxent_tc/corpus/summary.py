"""What one reading of a corpus found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from ..display import printable
from ..document import Document
from ..errors import CorpusError, warn

_MOST_DAMAGE = 0.01
# Part of a corpus may be worse than the whole, so stop early only on this much.
_EARLY_DAMAGE, _EARLY_CHARACTERS = 0.05, 200_000


@dataclass
class Summary:
    documents: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    empty: int = 0
    labels_with_text: set[str] = field(default_factory=set)
    repeated: int = 0  # counted only with labelled=True: it takes memory for each document
    columns: dict[str, str] = field(default_factory=dict)  # by role
    rows_above_header: int = 0
    encodings: Counter[str] = field(default_factory=Counter)  # files in each
    characters: int = 0
    damaged: Counter[str] = field(default_factory=Counter)  # places in each file
    damage: int = 0
    skipped: list[str] = field(default_factory=list)  # files, strays aside
    options_used: set[str] = field(default_factory=set)

    def note_document(self, document: Document) -> None:
        has_text = bool(document.body or document.title)
        self.documents += 1
        self.empty += not has_text
        if document.label is not None:
            self.labels[document.label] += 1
            if has_text:
                self.labels_with_text.add(document.label)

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
        lines = [f"{self.documents:,} documents in {len(counts):,} labels: {some(counts, 200)}"]
        if self.columns:
            chosen = ", ".join(f"{role} = {name!r}" for role, name in self.columns.items())
            above = self.rows_above_header
            lines.append(f"Columns: {chosen}" + f"; {above} row(s) above the header" * bool(above))
        lines.append(f"Encoding: {', '.join(self.encodings) or 'none needed'}")
        lines.append(
            f"{self.empty:,} empty, {self.repeated:,} repeated, "
            f"{len(self.damaged):,} damaged file(s)"
        )
        return "\n".join(lines)

    def warn_of_losses(self) -> None:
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


def some(names: Collection[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + more
