"""Number the documents' labels, or their sets of labels, as they are read."""

from __future__ import annotations

from array import array
from collections.abc import Sequence

from ..document import Document, labels_of
from ..errors import CorpusError
from ..support import limits


class Outcomes:
    def __init__(self, multi_label: bool) -> None:
        """With `multi_label`, a document with no label has none. Otherwise that is a mistake."""
        self.may_be_none = self.several = multi_label
        self.numbers: dict[object, int] = {}  # by what a document has: a label, or a tuple
        self.sets: list[tuple[str, ...]] = []
        self.labels: set[str] = set()

    def of(self, batch: Sequence[Document], before: int) -> list[int]:
        """A provisional number for each document. `before` documents were read before these."""
        given = [d.label if d.labels is None else d.labels for d in batch]
        for place, key in enumerate(given) if set(given) - self.numbers.keys() else ():
            if key not in self.numbers:
                self.numbers[key] = len(self.sets)
                self.sets.append(labels_of(batch[place], before + place + 1, self.may_be_none))
                self.labels.update(self.sets[-1])
                self.several |= isinstance(key, tuple)
        if len(self.labels) > limits.LABELS:
            raise CorpusError(
                f"over the limit of {limits.LABELS:,} labels: are these really the labels?"
            )
        return list(map(self.numbers.__getitem__, given))

    def in_order(
        self, provisional: array[int]
    ) -> tuple[list[str], list[tuple[int, ...]], array[int]]:
        """The sorted labels, any sets of them, and each document's outcome, as in `Counts`."""
        labels = sorted(self.labels)
        places = {label: place for place, label in enumerate(labels)}
        met = [tuple(sorted(map(places.__getitem__, own))) for own in self.sets]
        sets = list(dict.fromkeys([*zip(range(len(labels))), *sorted(met)]))
        outcome_of = {own: outcome for outcome, own in enumerate(sets)}
        final = list(map(outcome_of.__getitem__, met))
        return labels, sets if self.several else [], array("i", map(final.__getitem__, provisional))
