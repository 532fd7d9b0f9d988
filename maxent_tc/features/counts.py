"""A labelled corpus reduced to counts, in one reading. Its texts are not kept."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .. import limits
from ..backends.protocol import Backend, Block, Counter
from ..document import Document, batches, require_label
from ..errors import CorpusError
from ..maxent.fit import require_labels
from ..progress import Progress, Reporter
from .template.tree import Template
from .text.terms import Extractor
from .values import extra_attributes


@dataclass(frozen=True)
class Counts:
    xp: Backend
    counter: Counter
    blocks: list[Block]
    labels: list[str]
    outcomes: array[int]  # each document's label, as an index into `labels`
    weights: array[float]
    originals: array[int]  # for each document, the first with the same text


def count_corpus(
    documents: Iterable[Document],
    extractor: Extractor,
    template: Template,
    xp: Backend,
    progress: Reporter,
) -> Counts:
    counter = xp.counter(extractor, extra_attributes(template), None)
    return count_batches(batches(documents), [counter], xp, progress)[0]


def count_batches(
    stream: Iterable[list[Document]], counters: Sequence[Counter], xp: Backend, progress: Reporter
) -> list[Counts]:
    """The corpus as each counter sees it."""
    blocks: list[list[Block]] = [[] for _ in counters]
    outcomes, weights, originals = array("i"), array("d"), array("i")
    numbers: dict[str | None, int] = {}
    first_with_hash: dict[int, int] = {}
    for batch in stream:
        given = [document.label for document in batch]
        for label in dict.fromkeys(given):
            if label not in numbers:
                place = given.index(label)
                numbers[require_label(batch[place], len(outcomes) + place + 1)] = len(numbers)
        if len(numbers) > limits.LABELS:
            raise CorpusError(
                f"over the limit of {limits.LABELS:,} labels: are these really the labels?"
            )
        texts = [(document.title, document.body) for document in batch]
        rows = range(len(outcomes), len(outcomes) + len(batch))
        originals.fromlist(list(map(first_with_hash.setdefault, map(hash, texts), rows)))
        outcomes.fromlist([numbers[label] for label in given])
        weights.fromlist([document.weight for document in batch])
        for counter, own in zip(counters, blocks, strict=True):
            own.append(counter.count(texts))
        progress(Progress("reading", len(outcomes)))
    labels = sorted(map(str, numbers))
    require_labels(labels)
    sorted_number = {numbers[label]: number for number, label in enumerate(labels)}
    outcomes = array("i", map(sorted_number.__getitem__, outcomes))
    return [
        Counts(xp, counter, own, labels, outcomes, weights, originals)
        for counter, own in zip(counters, blocks, strict=True)
    ]
