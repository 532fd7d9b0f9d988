"""A labelled corpus reduced to counts, in one reading. Its texts are not kept."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count

from .. import limits
from ..backends.counting import Backend, Block, Categories, Counter
from ..backends.protocol import Array
from ..document import Document, require_label
from ..errors import CorpusError
from ..maxent.fit import require_labels
from ..progress import Progress, Reporter
from .fingerprints import fingerprints_of


@dataclass(frozen=True)
class Counts:
    xp: Backend
    counter: Counter
    blocks: list[Block]
    labels: list[str]
    outcomes: array[int]  # each document's label, as an index into `labels`
    document_weights: array[float]
    originals: array[int]  # for each document, the first with the same text
    fingerprints: Sequence[int] = ()  # of all the texts read that have weight, whatever is selected

    def __len__(self) -> int:
        return len(self.outcomes)

    def truth(self, rows: Iterable[int]) -> list[str]:
        return [self.labels[self.outcomes[row]] for row in rows]

    def select(self, rows: Sequence[int]) -> Counts:
        """These rows, ascending, as a corpus of their own: with no trace of the others' labels."""
        present = sorted({self.outcomes[row] for row in rows})
        outcome_of = {outcome: number for number, outcome in enumerate(present)}
        firsts: dict[int, int] = {}
        originals = (firsts.setdefault(self.originals[row], new) for new, row in enumerate(rows))
        return replace(
            self,
            blocks=list(self.blocks_of(rows)),
            labels=[self.labels[outcome] for outcome in present],
            outcomes=array("i", (outcome_of[self.outcomes[row]] for row in rows)),
            document_weights=array("d", map(self.document_weights.__getitem__, rows)),
            originals=array("i", originals),
        )

    def without(self, rows: Iterable[int]) -> Counts:
        return self.select(sorted(set(range(len(self))).difference(rows)))

    def weighed(self) -> Counts:
        """Less the documents of weight 0, which teach nothing: not even that their label exists."""
        if all(self.document_weights):
            return self
        return self.select(list(compress(count(), self.document_weights)))

    def blocks_of(self, rows: Sequence[int]) -> Iterator[Block]:
        """The counts of these rows, which ascend."""
        start = 0
        for block in self.blocks:
            end = start + len(block.sizes)
            inside = rows[bisect_left(rows, start) : bisect_left(rows, end)]
            if len(inside) == len(block.sizes):
                yield block
            elif inside:
                yield _part_of(block, self.xp.integers(inside) - start, self.xp)
            start = end

    def in_vocabulary(self, blocks: Iterable[Block], kept: Array) -> Iterator[Block]:
        """Of the counted terms only those kept, numbered in that order."""
        xp = self.xp
        numbers = xp.integers(xp.zeros(len(self.counter)) - 1)
        xp.put(numbers, kept, xp.arange(len(kept)))
        return (xp.renumber(block, numbers) for block in blocks)


def _part_of(block: Block, rows: Array, xp: Backend) -> Block:
    offsets, entries = xp.entries_of(block.offsets, rows)

    def whole_numbers(column: Array) -> Array:
        return xp.integers(xp.to_array(xp.take(column, entries), "i"))

    extras = {
        name: Categories(whole_numbers(column.codes), column.names)
        if isinstance(column, Categories)
        else xp.take(column, entries)
        for name, column in block.extras.items()
    }
    terms, postings = whole_numbers(block.terms), whole_numbers(block.postings)
    return Block(offsets, terms, postings, extras, xp.take(block.sizes, rows))


def count_batches(
    stream: Iterable[list[Document]], counters: Sequence[Counter], xp: Backend, progress: Reporter
) -> list[Counts]:
    """The corpus as each counter sees it."""
    blocks: list[list[Block]] = [[] for _ in counters]
    outcomes, document_weights, originals = array("i"), array("d"), array("i")
    numbers: dict[str | None, int] = {}
    first_with_hash: dict[int, int] = {}
    fingerprints = array("I")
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
        document_weights.fromlist([document.weight for document in batch])
        fingerprints.fromlist(fingerprints_of(compress(batch, document_weights[rows.start :])))
        for counter, own in zip(counters, blocks, strict=True):
            own.append(counter.count(texts))
        progress(Progress("reading", len(outcomes)))
    labels = sorted(map(str, numbers))
    require_labels(labels)
    sorted_number = {numbers[label]: number for number, label in enumerate(labels)}
    outcomes = array("i", map(sorted_number.__getitem__, outcomes))
    return [
        Counts(
            xp,
            counter,
            own,
            labels,
            outcomes,
            document_weights,
            originals,
            fingerprints=fingerprints,
        )
        for counter, own in zip(counters, blocks, strict=True)
    ]
