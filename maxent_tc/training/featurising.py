"""Counts to events: choose the vocabulary, and give each document its row."""

from __future__ import annotations

import collections
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..backends.counting import Backend, Block
from ..backends.protocol import Array, Sparse
from ..features.counts import Counts
from ..features.featuriser import Featuriser
from ..features.privacy import kept_terms
from ..features.statistics import measure, vocabulary_of
from ..maxent.events import EventCollection
from ..maxent.fit import require_labels
from ..recipe import Recipe


class Featurised(NamedTuple):
    featuriser: Featuriser
    numbers: Array  # of its terms, in the counter
    events: EventCollection
    held_out_shares: list[float]  # of each held-out document's terms, those that others have too


def featurise(
    counts: Counts,
    recipe: Recipe,
    held_out: Sequence[int] = (),
    only: Array | None = None,
    last_use: bool = False,
) -> Featurised:
    """The labels of the rows `held_out` shape no feature. `only` limits the terms. With
    `last_use`, the counts are freed as they turn into events."""
    require_labels(counts.labels)
    xp, template, groups = counts.xp, recipe.parsed_template, counts.outcomes[:]
    for row in held_out:
        groups[row] = len(counts.labels)
    frequencies = measure(
        counts.blocks,
        groups,
        len(counts.labels),
        len(counts.counter),
        "entropy" in template.attributes,
        xp,
    )
    sizes = collections.Counter(counts.outcomes)
    cutoff = recipe.cutoff or _cutoff_for(sizes, xp.total(frequencies.df) / len(counts))
    numbers = (
        kept_terms(counts, frequencies.df, cutoff, bool(recipe.cutoff))
        if only is None
        else counts.counter.in_order(only)
    )
    vocabulary = vocabulary_of(counts.counter.terms(numbers), numbers, template, frequencies, xp)
    featuriser = Featuriser(recipe.extractor(), template, vocabulary, xp)

    taught = xp.take(frequencies.df - frequencies.held_out_df, numbers) > 0
    tested = counts.in_vocabulary(counts.blocks_of(held_out), numbers) if held_out else ()
    shares = [share for block in tested for share in featuriser.known_shares(block, taught)]

    blocks = counts.in_vocabulary(_draining(counts.blocks) if last_use else counts.blocks, numbers)
    rows = _stacked(map(featuriser.rows, blocks), featuriser.width, xp)
    events = EventCollection.from_matrix(
        rows, counts.labels, counts.outcomes, event_weights(counts, recipe)
    )
    return Featurised(featuriser, numbers, events, shares)


def event_weights(counts: Counts, recipe: Recipe) -> array[float]:
    """Each document's own weight, times its label's."""
    if not recipe.label_weights:
        return counts.document_weights
    documents = list(zip(counts.outcomes, counts.document_weights, strict=True))
    if isinstance(recipe.label_weights, str):  # balanced: every label gets the same total
        totals = [0.0] * len(counts.labels)
        for outcome, weight in documents:
            totals[outcome] += weight
        mean = sum(totals) / sum(map(bool, totals))
        factors = [total and mean / total for total in totals]
    else:
        factors = [recipe.label_weights.get(label, 1.0) for label in counts.labels]
    return array("d", (factors[outcome] * weight for outcome, weight in documents))


def _cutoff_for(sizes: collections.Counter[int], terms_in_a_document: float) -> int:
    """Rare terms are most of a vocabulary and add nothing, unless a label is rare too, or a text
    is so short that it has little else.
    """
    if sizes.total() < max(500, 10 * len(sizes)):
        return 1
    return min(max(min(sizes.values()) // 5, 2), 5 if terms_in_a_document >= 200 else 3)


def _draining(blocks: list[Block]) -> Iterator[Block]:
    blocks.reverse()
    while blocks:
        yield blocks.pop()


def _stacked(parts: Iterable[Sparse], width: int, xp: Backend) -> Sparse:
    offsets, columns, values = array("q", [0]), array("i"), array("f")
    for part in parts:
        offsets += xp.to_array(xp.integers(part.offsets)[1:] + len(columns), "q")
        columns.frombytes(memoryview(part.columns).cast("B") if len(part.columns) else b"")
        values.frombytes(memoryview(part.values).cast("B") if len(part.values) else b"")
    return Sparse(offsets, columns, values, width)
