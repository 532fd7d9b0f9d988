"""From the documents' labels to their targets. The kind of label is decided here, and only here."""

from __future__ import annotations

from array import array
from collections.abc import Sequence

from ..document import Document, labels_of
from ..errors import CorpusError
from ..maxent.links import link_for
from ..maxent.targets import Targets
from ..support import limits


class Outcomes:
    def __init__(self, multi_label: bool) -> None:
        """With `multi_label`, a document with no label has none. Otherwise that is a mistake."""
        self.may_be_none = self.several = multi_label
        self.numbers: dict[object, int] = {}  # by what a document has: a label, or a tuple
        self.sets: dict[tuple[str, ...], int] = {}  # the same numbers, by the sorted labels
        self.labels: set[str] = set()
        self.outcomes, self.weights = array("i"), array("d")

    def add(self, batch: Sequence[Document]) -> None:
        given = [d.label if d.labels is None else d.labels for d in batch]
        for place, key in enumerate(given) if set(given) - self.numbers.keys() else ():
            if key not in self.numbers:
                own = labels_of(batch[place], len(self.outcomes) + place + 1, self.may_be_none)
                self.numbers[key] = self.sets.setdefault(tuple(sorted(own)), len(self.sets))
                self.labels.update(own)
                self.several |= isinstance(key, tuple)
        if len(self.labels) > limits.LABELS:
            raise CorpusError(
                f"over the limit of {limits.LABELS:,} labels: are these really the labels?"
            )
        self.outcomes.fromlist(list(map(self.numbers.__getitem__, given)))
        self.weights.fromlist([document.weight for document in batch])

    def targets(self) -> Targets:
        labels = sorted(self.labels)
        places = {label: place for place, label in enumerate(labels)}
        rows = [{places[label]: 1.0 for label in own} for own in self.sets]
        return Targets(labels, rows, self.outcomes, self.weights, link_for(self.several))
