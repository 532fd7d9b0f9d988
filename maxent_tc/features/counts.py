"""A labelled corpus reduced to counts, in one reading. Its texts are not kept."""

from __future__ import annotations

import collections
import functools
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count
from typing import TYPE_CHECKING

from ..backends.counting import Backend, Block
from ..backends.protocol import Array
from ..backends.rows import stacked
from ..document import Document
from ..maxent.events import EventCollection
from ..support.progress import Progress, Reporter
from .checksums import checksums_of, details_of
from .copies import find_originals, joined_by_body
from .documents import DocumentCounter
from .fields import Schema, have_more
from .hints import Hints
from .outcomes import Outcomes
from .values import taken

if TYPE_CHECKING:
    from ..recipe import Recipe
    from .featuriser import Featuriser


@dataclass(frozen=True)
class Counts:
    xp: Backend
    counter: DocumentCounter
    blocks: list[Block]
    labels: list[str]
    outcomes: array[int]  # each document's label, as an index into `labels`
    document_weights: array[float]
    identical: array[int]  # for each document, the first that is exactly the same
    originals: array[int]  # the first of its near-copies, whatever their categories
    groups: array[int]  # and the first of those that every split must keep it with
    times: array[int]  # the documents that each row stands for: 1 until they are merged
    checksums: Sequence[int]  # of all the texts read that have weight, whatever is selected
    before_merging: dict[str, int] | None = None  # the figures of `copies`
    hints: Hints = field(default_factory=Hints)
    # For several labels, `outcomes` index these sets instead. The first are the single labels.
    label_sets: Sequence[tuple[int, ...]] = ()
    schema: Schema = field(default_factory=Schema)
    whole_tables: bool = False  # every term is to have a weight for every label, however many

    def __len__(self) -> int:
        return len(self.outcomes)

    def truth(self, rows: Iterable[int]) -> list[str]:
        return [self.labels[self.outcomes[row]] for row in rows]

    def true_sets(self, rows: Iterable[int]) -> list[tuple[str, ...]]:
        sets = self.label_sets or [(label,) for label in range(len(self.labels))]
        names = [tuple(map(self.labels.__getitem__, label_set)) for label_set in sets]
        return [names[self.outcomes[row]] for row in rows]

    @functools.cached_property
    def strata(self) -> array[int]:
        """One class for each document: its label; of several, the rarest; or a last for none."""
        if not self.label_sets:
            return self.outcomes
        sizes = collections.Counter(c for own in self.outcomes for c in self.label_sets[own])
        rarest = [min(s, key=sizes.__getitem__, default=len(self.labels)) for s in self.label_sets]
        return array("i", map(rarest.__getitem__, self.outcomes))

    @property
    def number_of_strata(self) -> int:
        return len(self.labels) + bool(self.label_sets)

    def select(self, rows: Sequence[int]) -> Counts:
        """These rows, ascending, as a corpus of their own: with no trace of the others' labels."""
        present = range(len(self.label_sets)) or sorted({self.outcomes[row] for row in rows})
        outcome_of = {outcome: number for number, outcome in enumerate(present)}
        return replace(
            self,
            blocks=list(self.blocks_of(rows)),
            labels=[self.labels[outcome] for outcome in present[: len(self.labels)]],
            outcomes=array("i", (outcome_of[self.outcomes[row]] for row in rows)),
            document_weights=array("d", map(self.document_weights.__getitem__, rows)),
            originals=_firsts(self.originals, rows),
            groups=_firsts(self.groups, rows),
            identical=_firsts(self.identical, rows),
            times=array("i", map(self.times.__getitem__, rows)),
        )

    def representatives(self, rows: Iterable[int]) -> list[int]:
        """Of these rows one for each group, ascending: the first with its commonest label."""
        firsts: dict[int, int] = {}
        groups: dict[int, list[int]] = {}
        for row in rows:
            if (first := firsts.setdefault(self.groups[row], row)) != row:
                groups.setdefault(first, [first]).append(row)
        for first, group in groups.items():
            votes: collections.Counter[int] = collections.Counter()
            for row in group:
                votes[self.outcomes[row]] += self.times[row]
            [(commonest, _)] = votes.most_common(1)
            firsts[self.groups[first]] = next(r for r in group if self.outcomes[r] == commonest)
        return sorted(firsts.values())

    def copies(self) -> dict[str, int]:
        """The documents, those that repeat an earlier text and its label, those that nearly repeat
        a text, and any texts whose labels conflict."""
        if self.before_merging:
            return self.before_merging
        documents, texts = sum(self.times), len(set(self.identical))
        near = texts - len(set(self.originals))
        labelled = set(zip(self.identical, self.outcomes, strict=True))
        found = {"documents": documents, "copies": documents - len(labelled), "near_copies": near}
        labellings = collections.Counter(text for text, _ in labelled)
        conflicts = sum(count > 1 for count in labellings.values())
        return found | {"conflicts": conflicts} if conflicts else found

    def merged(self) -> Counts:
        """One row for each text and label. A text's labels share its mean weight."""
        copies = collections.Counter(self.identical)
        if self.before_merging or len(copies) == len(self):
            return self
        weights, times = array("d", [0]) * len(self), array("i", [0]) * len(self)
        firsts: dict[tuple[int, int], int] = {}
        for row, (text, outcome) in enumerate(zip(self.identical, self.outcomes, strict=True)):
            first = firsts.setdefault((text, outcome), row)
            weights[first] += self.document_weights[row] / copies[text]
            times[first] += 1
        whole = replace(self, document_weights=weights, times=times, before_merging=self.copies())
        return whole if all(times) else whole.select(list(compress(count(), times)))

    def without(self, rows: Iterable[int]) -> Counts:
        return self.select(sorted(set(range(len(self))).difference(rows)))

    def weighed(self) -> Counts:
        """Less the documents of weight 0, which teach nothing: not even that their label exists."""
        if all(self.document_weights):
            return self
        return self.select(list(compress(count(), self.document_weights)))

    def blocks_of(self, rows: Sequence[int]) -> Iterator[Block]:
        """The counts of these rows, which ascend."""
        return blocks_of(self.blocks, rows, self.xp)

    # On a cluster the workers do the work of `blocks_of`, `select` and the next two.

    def document_frequencies(self, groups: Sequence[int]) -> Iterator[tuple[int, Array, Array]]:
        return self.xp.document_frequencies(self.blocks, groups)

    def events(
        self,
        blocks: Iterable[Block],
        numbers: Array,
        featuriser: Featuriser,
        recipe: Recipe,
        outcomes: Sequence[int],
        weights: Sequence[float],
    ) -> EventCollection:
        """From `blocks`, which are its own and then any further ones, with the terms `numbers`."""
        kept = self.in_vocabulary(blocks, numbers)
        rows = stacked(map(featuriser.rows, kept), featuriser.width, self.xp)
        return EventCollection.from_matrix(rows, self.labels, outcomes, weights, self.label_sets)

    def in_vocabulary(self, blocks: Iterable[Block], kept: Array) -> Iterator[Block]:
        """Of the counted terms only those kept, numbered in that order."""
        numbers = self.renumbering(kept)
        return (self.xp.renumber(block, numbers) for block in blocks)

    def places(self, numbers: Array, kept: Array) -> Array:
        """Where these counted terms stand among those kept."""
        return self.xp.take(self.renumbering(kept), numbers)

    def renumbering(self, kept: Array) -> Array:
        numbers = self.xp.integers(self.xp.zeros(len(self.counter)) - 1)
        self.xp.put(numbers, kept, self.xp.arange(len(kept)))
        return numbers


def blocks_of(blocks: Iterable[Block], rows: Sequence[int], xp: Backend) -> Iterator[Block]:
    start = 0
    for block in blocks:
        end = start + len(block.sizes)
        inside = rows[bisect_left(rows, start) : bisect_left(rows, end)]
        if len(inside) == len(block.sizes):
            yield block
        elif inside:
            yield part_of(block, xp.integers(inside) - start, xp)
        start = end


def _firsts(groups: Sequence[int], rows: Sequence[int]) -> array[int]:
    firsts: dict[int, int] = {}
    return array("i", map(firsts.setdefault, map(groups.__getitem__, rows), count()))


def part_of(block: Block, rows: Array, xp: Backend) -> Block:
    offsets, entries = xp.entries_of(block.offsets, rows)
    extras = {name: taken(column, entries, xp) for name, column in block.extras.items()}
    terms, postings = (taken(own, entries, xp, whole=True) for own in (block.terms, block.postings))
    return Block(offsets, terms, postings, extras, xp.take(block.sizes, rows))


def count_batches(
    stream: Iterable[list[Document]],
    counters: Sequence[DocumentCounter],
    xp: Backend,
    progress: Reporter,
    multi_label: bool = False,
) -> list[Counts]:
    """The corpus as each counter sees it."""
    blocks: list[list[Block]] = [[] for _ in counters]
    outcomes, document_weights, identical = array("i"), array("d"), array("i")
    numbering = Outcomes(multi_label)
    first_with_hash: dict[int, int] = {}
    bodies = array("q")
    checksums = array("I")
    schema, details = Schema(), dict[int, int]()  # by row, a hash of any fields and categories
    for batch in stream:
        texts = [(document.title, document.body) for document in batch]
        rows = range(len(outcomes), len(outcomes) + len(batch))
        keys: Iterable[object] = texts
        if documents := batch if have_more(batch) else []:
            schema = schema.including(document for document in batch if document.weight)
            details |= {
                row: found for row, d in zip(rows, batch, strict=True) if (found := details_of(d))
            }
            keys = (
                (t, details[r]) if r in details else t for r, t in zip(rows, texts, strict=True)
            )
        identical.fromlist(list(map(first_with_hash.setdefault, map(hash, keys), rows)))
        bodies.fromlist([hash(body.strip() or title.strip()) for title, body in texts])
        outcomes.fromlist(numbering.of(batch, len(outcomes)))
        document_weights.fromlist([document.weight for document in batch])
        checksums.fromlist(checksums_of(compress(batch, document_weights[rows.start :])))
        for counter, own in zip(counters, blocks, strict=True):
            own.append(counter.count(texts, documents))
        progress(Progress("reading", len(outcomes)))
    labels, label_sets, outcomes = numbering.in_order(outcomes)
    # The first counter decides, so that all of them get the same folds.
    originals = find_originals(blocks[0], counters[0].fingerprints(), identical, xp)
    groups, times = joined_by_body(originals, bodies), array("i", [1]) * len(outcomes)
    columns = labels, outcomes, document_weights, identical, originals, groups, times, checksums
    return [
        Counts(xp, counter, own, *columns, label_sets=label_sets, schema=schema)
        for counter, own in zip(counters, blocks, strict=True)
    ]
