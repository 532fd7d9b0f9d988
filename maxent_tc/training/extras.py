"""The options of `train` that help it to learn from few labels, and the labels' own names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..document import Document
from ..features.auxiliary import Names
from ..features.dataset import Dataset
from ..support.keywords import NameOrPath

Texts = NameOrPath | Iterable[Document | str]
Descriptions = NameOrPath | Mapping[Any, str] | Sequence[str]
Guesses = NameOrPath | Iterable[Any]


@dataclass(frozen=True)
class Extras:
    vectors: NameOrPath | None = None
    unlabelled: Texts | None = None
    label_descriptions: Descriptions | None = None
    label_names: bool = True
    guessed: Guesses | None = None

    @property
    def supplied(self) -> bool:
        return not (
            self.vectors is self.unlabelled is self.label_descriptions is self.guessed is None
        )


def names_of(data: Dataset, own_names: bool, descriptions: Mapping[str, str]) -> Names | None:
    counts, labels = data.counts, data.targets.labels
    # A name such as "pos" or "3" would teach nothing about Chinese text.
    rows = [(c, c) for c in labels if own_names and re.search("[\u3400-\u9fff]", c)]
    rows += [(label, text) for label, text in descriptions.items() if label in labels]
    if not rows:
        return None
    block = counts.counter.count([("", text) for _, text in rows], flagged=False)
    return Names(block, counts.xp.integers(block.terms), [c for c, _ in rows], bool(descriptions))
