"""Refuse an update that would teach a model to give one label to nearly every text."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from ..errors import CorpusError
from ..maxent.targets import Targets
from ..output.display import listed
from ..storage.contents import Header

# A batch may lack this share of the old documents in other labels. One such makes up for three.
_MOST_LOPSIDED, _WORTH_OF_ANOTHER = 0.2, 3


class Run(NamedTuple):
    """Updates in a row that had too few documents without these labels."""

    labels: Sequence[str]
    new: bool = False  # whether those updates brought the labels
    documents: int = 0
    own: int = 0  # those that have one of the labels


def require_variety(old: Header, targets: Targets) -> list[Run]:
    """Many documents of one label do the same harm at once as in parts. So this judges the batch
    together with the old model's runs, and gives the runs that the new model must remember."""
    total, batch = old.training.get("documents", 0), targets.labels_of(range(len(targets)))
    shares = old.calibration.shares or [1 / len(old.labels)] * len(old.labels)
    had = {label: share * total for label, share in zip(old.labels, shares, strict=True)}
    earlier = [Run(*run) for run in old.training.get("lopsided", ())]
    runs = {c: Run([c]) for c in old.labels} | {r.labels[0]: r for r in earlier if not r.new}
    brought = next((run for run in earlier if run.new), Run([], new=True))
    new = {*brought.labels, *set(targets.labels).difference(old.labels)}

    sizes, lopsided = Counter(chain.from_iterable(batch)), []
    for run in [*runs.values(), brought._replace(labels=sorted(new))]:
        size = sum(not new.isdisjoint(own) for own in batch) if run.new else sizes[run.labels[0]]
        documents, own, before = run.documents + len(batch), run.own + size, total - run.documents
        share = 0.0 if run.new else max(had[run.labels[0]] - run.own, 0) / max(before, 1)
        usual, others = (1 - share) * documents, documents - own
        wanted = math.ceil((usual - _MOST_LOPSIDED * before) / _WORTH_OF_ANOTHER)
        if others < wanted:
            which = "documents of this update and the last ones" if run.own else "documents"
            raise CorpusError(
                f"{own:,} of these {documents:,} {which} have the label {listed(run.labels)}, and "
                f"the model was trained on only {before:,}, so it would give that to nearly "
                f"any text: add at least {2 * wanted - others:,} documents with the other labels"
            )
        if usual > _WORTH_OF_ANOTHER * others:
            lopsided.append(run._replace(documents=documents, own=own))
    return lopsided
