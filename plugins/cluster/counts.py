"""Counts whose blocks are on the workers. Terms are matched across parts by their spelling."""

from __future__ import annotations

import collections
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, cast

from ...backends import load_backend
from ...backends.counting import Backend, Block
from ...backends.protocol import Array, Sparse
from ...backends.rows import stacked
from ...document import Document, batches
from ...errors import CorpusError, RecipeError
from ...features.counts import Counts, blocks_of, count_batches
from ...features.documents import DocumentCounter
from ...features.featuriser import Featuriser, Vocabulary
from ...features.fields import Schema
from ...features.outcomes import Outcomes
from ...maxent.events import EventCollection
from ...recipe import Recipe
from ...support.cluster import Cluster, Held
from ...support.progress import Progress, Reporter, silent
from ..counting import check_counts
from ..few_labels.reading import Extras, Gatherer
from ..fitting import as_trained
from .dealing import dealt
from .events import Part, PartedEvents, followed_by

_BYTES_FOR_A_WEIGHT = 80  # its copies during a sweep, and as much room again for the rows
_NEEDING_ONE_PROCESS = {
    "vectors": "projects every row in one process",
    "unlabelled": "guesses labels with every row in one process",
    "label_descriptions": "is for a few documents, which one process holds",
    "max_size": "fits many times, with every row in one process",
    "precision": "cross-validates with every row in one process",
    "report": "cross-validates with every row in one process",
}


def check_options(given: Mapping[str, object]) -> None:
    for name, reason in _NEEDING_ONE_PROCESS.items():
        if given[name] is not None:
            raise RecipeError(f"--{name.replace('_', '-')} {reason}, so it cannot use a cluster")


@dataclass(frozen=True, kw_only=True)
class PartedCounts(Counts):
    """It has no `blocks`. Each part holds a list of its own, with the terms of `counter`."""

    parts: Sequence[Part]
    cluster: Cluster

    def _each(self, function: Callable[..., Any], column: Sequence[int]) -> Iterator[Any]:
        return self.cluster.gather(
            self.cluster.submit(_on, held, self.xp.NAME, function, column[rows])
            for held, rows in self.parts
        )

    def _chosen(self, rows: Sequence[int]) -> Iterator[tuple[Held, int]]:
        for part in self.parts:
            if own := part.own(rows):
                yield self.cluster.submit(_on, part.held, self.xp.NAME, blocks_of, own), len(own)

    def blocks_of(self, rows: Sequence[int]) -> Iterator[Block]:
        return chain.from_iterable(self.cluster.gather(held for held, _ in self._chosen(rows)))

    def select(self, rows: Sequence[int]) -> Counts:
        parts: tuple[Part, ...] = ()
        for held, size in self._chosen(rows):
            parts = followed_by(parts, held, size)
        return replace(
            cast(PartedCounts, Counts.select(replace(self, parts=()), rows)), parts=parts
        )

    def document_frequencies(self, groups: Sequence[int]) -> Iterator[tuple[int, Array, Array]]:
        xp = self.xp
        totals: dict[int, Array] = collections.defaultdict(lambda: xp.zeros(len(self.counter)))
        for group, numbers, documents in chain.from_iterable(self._each(_frequencies, groups)):
            xp.add_at(totals[group], numbers, documents)
        for group in sorted(totals):
            numbers = xp.nonzero(total := totals.pop(group))
            yield group, numbers, xp.take(total, numbers)

    def events(
        self,
        blocks: Iterable[Block],
        numbers: Array,
        featuriser: Featuriser,
        recipe: Recipe,
        outcomes: Sequence[int],
        weights: Sequence[float],
    ) -> EventCollection:
        needed = featuriser.width * len(self.labels) * _BYTES_FOR_A_WEIGHT
        if needed > self.cluster.memory:  # Dask would pause its workers, and wait for ever
            raise CorpusError(
                f"every worker holds the weights, and for {len(self.labels):,} labels and "
                f"{len(numbers):,} terms it needs about {needed / 1e6:,.0f} MB, but has "
                f"{self.cluster.memory / 1e6:,.0f} MB: give it more, or use a higher --cutoff"
            )
        # Rows are made from the statistics of the terms, so their spellings need not travel.
        unspelt = featuriser.vocabulary._replace(terms=cast(Any, range(len(numbers))))
        cluster, renumbering = self.cluster, self.xp.to_array(self.renumbering(numbers), "i")
        shared = cluster.submit(tuple, (self.xp.NAME, recipe, unspelt, renumbering))
        parts = [Part(cluster.submit(_rows, held, shared), rows) for held, rows in self.parts]
        if further := len(outcomes) - len(self):
            parts = [*followed_by(parts, cluster.submit(_rows, list(blocks), shared), further)]
        # Wait for the rows, so that each later task can be sent to where its own are.
        collections.deque(cluster.gather(cluster.submit(len, part.held) for part in parts), 0)
        events = super().events((), numbers, featuriser, recipe, outcomes, weights)
        return PartedEvents(events, parts, cluster, recipe.level_separator)


def _on(blocks: list[Block], backend: str, function: Callable[..., Any], column: Any) -> list[Any]:
    return list(function(blocks, column, load_backend(backend)))


def _frequencies(blocks: list[Block], groups: Sequence[int], xp: Backend) -> Iterator[Any]:
    return xp.document_frequencies(blocks, groups)


def _rows(blocks: list[Block], shared: tuple[str, Recipe, Vocabulary, array[int]]) -> Sparse:
    backend, recipe, vocabulary, renumbering = shared
    xp = load_backend(backend)
    featuriser = Featuriser(recipe.extractor(), recipe.parsed_template, vocabulary, xp)
    kept = _renumbered(blocks, renumbering, xp)
    return stacked(map(featuriser.rows, kept), featuriser.width, xp)


def _renumbered(blocks: list[Block], numbers: array[int], xp: Backend) -> Iterator[Block]:
    places = xp.integers(numbers)
    return (xp.renumber(block, places) for block in blocks)


def _counter(recipe: Recipe, xp: Backend) -> DocumentCounter:
    return DocumentCounter(recipe.extractor(), recipe.parsed_template, None, xp)


def _count(documents: list[Document], recipe: Recipe, backend: str) -> tuple[list[Block], Any]:
    """A part's blocks; and its terms, with the rest of its counts, which go to the client."""
    xp = load_backend(backend)
    if not any(document.weight for document in documents):
        return [], None
    counter = _counter(recipe, xp)
    [counts] = count_batches(batches(documents), [counter], xp, silent, recipe.multi_label)
    counts = as_trained(counts, recipe)
    bare = replace(counts, blocks=[], xp=cast(Any, None), counter=cast(Any, None))
    return counts.blocks, (counter.terms(xp.arange(len(counter))), counter.flags_met, bare)


def _report(counted: tuple[list[Block], Any]) -> Any:
    return counted[1]


def _numbered(counted: tuple[list[Block], Any], numbers: array[int], backend: str) -> list[Block]:
    xp = load_backend(backend)
    blocks = _renumbered(counted[0], numbers, xp)
    return [block._replace(terms=xp.integers(xp.to_array(block.terms, "i"))) for block in blocks]


def count_in_parts(
    documents: Iterable[Document],
    recipe: Recipe,
    xp: Backend,
    progress: Reporter,
    extras: Extras,
    cluster: Cluster,
) -> Counts:
    """As `count_corpus`, and already `as_trained`."""
    gatherer, counter = Gatherer(extras, [recipe], progress), _counter(recipe, xp)
    counted = collections.deque(
        cluster.submit(_count, part, recipe, xp.NAME)
        for part in dealt(documents, cluster, progress)
    )
    numbering, schema, total = Outcomes(recipe.multi_label), Schema(), len(counted)
    outcomes, identical, originals, groups, times = (array("i") for _ in range(5))
    weights, checksums = array("d"), array("I")
    copies: collections.Counter[str] = collections.Counter()
    parts: tuple[Part, ...] = ()
    for report in cluster.gather([cluster.submit(_report, each) for each in counted]):
        held = counted.popleft()
        progress(Progress("counting parts", total - len(counted), total))
        if report is None:
            continue
        terms, flags, own = report
        counter.flags_met |= flags
        numbers, start = (
            xp.to_array(counter.number(terms), "i") if terms else array("i"),
            len(times),
        )
        parts = followed_by(parts, cluster.submit(_numbered, held, numbers, xp.NAME), len(own))
        given = own.true_sets(range(len(own))) if own.label_sets else own.truth(range(len(own)))
        examples = {
            key: Document("", labels=key) if own.label_sets else Document("", label=key)
            for key in set(given)
        }
        outcomes.fromlist(numbering.of([examples[key] for key in given], start))
        originals.extend(start + row for row in own.originals)
        groups.extend(start + row for row in own.groups)
        identical.extend(start + row for row in own.identical)
        times += own.times
        weights += own.document_weights
        checksums += own.checksums
        copies.update(own.copies())
        schema = Schema(*(tuple(sorted({*a, *b})) for a, b in zip(schema, own.schema, strict=True)))
    labels, label_sets, outcomes = numbering.in_order(outcomes)
    columns = (
        labels,
        outcomes,
        weights,
        identical,
        originals,
        groups,
        times,
        checksums,
        dict(copies),
    )
    counts = PartedCounts(
        xp,
        counter,
        [],
        *columns,
        label_sets=label_sets,
        schema=schema,
        whole_tables=True,
        parts=parts,
        cluster=cluster,
    )
    check_counts(counts, recipe)
    return gatherer.hinted([counts])[0]
