"""Read an update's labels, old names and new, as the columns of the model's weights."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..classifier import Classifier
from ..document import Document, as_documents
from ..errors import warn
from ..maxent.targets import Targets
from ..output.display import listed
from ..policy import Edits

_MISSED = 5  # a label that should have this many documents in a batch is not absent by chance


class Columns:
    def __init__(self, model: Classifier) -> None:
        self._header, self.names = model.header, dict(model.header.edits.names)
        self._unedited = model._with(model.header._replace(edits=Edits()))
        self._former: dict[str, str] = {}  # the former names that were met, and today's
        self._of_label: dict[str, list[str]] = {}
        for column in model.header.labels:
            self._of_label.setdefault(self.names.get(column, column), []).append(column)

    def relabelled(self, documents: Iterable[Document]) -> Iterable[Document]:
        edits = self._header.edits
        return self._relabelled(documents) if edits.names or edits.aliases else documents

    def _relabelled(self, documents: Iterable[Document]) -> Iterator[Document]:
        for own in as_documents(documents):
            if own.labels is not None:
                yield replace(own, labels=[self._column(label, own) for label in own.labels])
            else:
                yield replace(own, label=own.label and self._column(own.label, own))

    def _column(self, given: str, document: Document) -> str:
        label = self._header.edits.aliases.get(given, given)
        if label != given:
            self._former[given] = label
        if label not in self._of_label:
            column = label
            while column in self.names:  # that of a label which now has another name
                column += "'"
            self._of_label[label] = [column]
            self.names |= {column: label} if column != label else {}
        columns = self._of_label[label]
        if len(columns) == 1 or (given != label and given in columns):
            return given if given in columns else columns[0]
        # Merged labels keep their own weights, and a document teaches those that suit it best.
        p = self._unedited.with_text_labels().classify(document).probabilities
        return max(columns, key=p.__getitem__)

    def warn_of_renaming(self, targets: Targets) -> None:
        for former, label in self._former.items():
            warn(
                f"{former!r} is a former name of {label!r}, so its documents were learnt as that. "
                f"If it is a new topic, update with another name for it, and then rename that"
            )
        old, shares = self._header, dict(zip(targets.labels, targets.shares(), strict=True))
        usual = old.calibration.shares or [1 / len(old.labels)] * len(old.labels)
        present = {self.names.get(column, column) for column, share in shares.items() if share}
        had = {self.names.get(column, column) for column in old.labels}
        expected = (
            c for c, p in zip(old.labels, usual, strict=True) if p * len(targets) >= _MISSED
        )
        gone = sorted({self.names.get(c, c) for c in expected} - present - set(old.edits.retired))
        new = sorted(present - had)
        if gone and new and len(present) > 1:  # one new label alone is simply being added
            warn(
                f"these documents have the new label(s) {listed(new)}, but not {listed(gone)}. "
                "If labels were renamed, the old names will go on winning: first run "
                "maxent-tc edit --rename OLD=NEW, and update that model"
            )
