"""Counts to events: choose the vocabulary, and give each document its row."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ..backends.counting import Backend, Block
from ..backends.protocol import Array
from ..errors import CorpusError
from ..features import evidence
from ..features.counts import Counts, part_of
from ..features.evidence import Evidence
from ..features.featuriser import Featuriser, Vocabulary
from ..features.hints import Earlier, Hints
from ..features.privacy import kept_terms
from ..features.statistics import Frequencies, measure, rarity, vocabulary_of
from ..maxent.events import EventCollection
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe
from .labelling import require_outcomes
from .sizing import require_memory

_NAME_WEIGHT = 5.0  # a label's name or description counts as this many documents
_UNSEEN_FOCUS = 0.25  # half that of a term seen once


class Featurised(NamedTuple):
    featuriser: Featuriser
    numbers: Array  # of its terms, in the counter
    events: EventCollection  # the documents, and then any names of labels
    held_out: list[Evidence]


def featurise(
    counts: Counts,
    recipe: Recipe,
    held_out: Sequence[int] = (),
    only: Array | None = None,
    last_use: bool = False,
) -> Featurised:
    """The labels of the rows `held_out` shape no feature. `only` limits the terms. With
    `last_use`, the counts are freed as they turn into events."""
    if not counts.hints.earlier:  # an update has the old model's labels to tell its own from
        require_outcomes(counts)
    xp, template, groups = counts.xp, recipe.parsed_template, counts.strata[:]
    for row in held_out:
        groups[row] = counts.number_of_strata
    names = set(template.attributes)
    if resolve_smoothing(recipe.smoothing).automatic:
        names.update(evidence.STATISTICS)
    by_label = bool(names & {"entropy", "focus"})
    by_group = counts.document_frequencies(groups)
    frequencies = measure(
        by_group, groups, counts.number_of_strata, len(counts.counter), by_label, xp
    )
    cutoff = recipe.cutoff or 2
    numbers = _kept(counts, frequencies.df, recipe.cutoff) if only is None else only
    numbers = counts.counter.in_order(numbers)
    require_memory(counts, recipe, len(numbers))
    frequencies = _with_hints(frequencies, counts.hints)
    vocabulary = vocabulary_of(counts.counter.terms(numbers), numbers, names, frequencies, xp)
    if earlier := counts.hints.earlier:  # its weights were learnt for these values
        vocabulary = _keeping(vocabulary, earlier, counts.places(earlier.numbers, numbers), xp)
    featuriser = Featuriser(recipe.extractor(), template, vocabulary, xp, schema=counts.schema)

    found: list[Evidence] = []
    if held_out:  # as a model that had never seen them would find them
        df = xp.take(frequencies.df - frequencies.held_out_df, numbers)
        unseen = {"rarity": xp.to_array(rarity(df, len(counts), xp), "f")}
        if not recipe.cutoff:
            df = df + xp.take(counts.counter.single_characters(), numbers)
        marks = featuriser.marks(
            {**vocabulary.statistics, **unseen}, df >= (cutoff if only is None else 1)
        )
        for block in counts.in_vocabulary(counts.blocks_of(held_out), numbers):
            found += featuriser.each_evidence(block, marks)

    blocks: Iterable[Block] = _draining(counts.blocks) if last_use else counts.blocks
    outcomes, weights = counts.outcomes, event_weights(counts, recipe)
    if names_given := counts.hints.names:
        places = {label: place for place, label in enumerate(counts.labels)}
        known = [row for row, label in enumerate(names_given.labels) if label in places]
        block = part_of(names_given.block, xp.integers(known), xp)
        blocks = chain(blocks, [block] if known else [])
        outcomes = outcomes + array("i", (places[names_given.labels[row]] for row in known))
        weights = weights + array("d", [_NAME_WEIGHT * sum(weights) / len(weights)]) * len(known)
    events = counts.events(blocks, numbers, featuriser, recipe, outcomes, weights)
    return Featurised(featuriser, numbers, events, found)


def _kept(counts: Counts, df: Array, cutoff: int | None) -> Array:
    """The terms that the documents let in, and those that come from no document."""
    xp, counter, hints = counts.xp, counts.counter, counts.hints
    kept = kept_terms(counts, df, cutoff)
    if not (hints.earlier or xp.total(df)):
        raise CorpusError("the documents have no terms: are they empty, or all filtered out?")
    # Hints must not hide that the user's cutoff leaves nothing.
    if hints.earlier or not cutoff or xp.total(kept):
        flags = counter.template_flags()
        for terms in [*hints.terms(), *([counter.number(flags)] if flags else [])]:
            xp.put(kept, terms, xp.zeros(len(terms)) + 1)
    if not xp.total(kept):
        raise CorpusError(
            f"no term is in {cutoff or 2} or more documents, counting copies once: "
            "give --cutoff 1 to keep every term, which the model file will then reveal"
        )
    return xp.nonzero(kept)


def _with_hints(frequencies: Frequencies, hints: Hints) -> Frequencies:
    """Unlabelled texts show how rare a term is, as held-out ones do."""
    if hints.earlier:
        documents = frequencies.documents + hints.earlier.documents
        frequencies = frequencies._replace(documents=documents)
    if pool := hints.unlabelled:
        frequencies = frequencies._replace(
            documents=frequencies.documents + pool.documents,
            df=frequencies.df + pool.df,
            held_out_df=frequencies.held_out_df + pool.df,
        )
    supplied = pool or hints.vectors or (hints.names and hints.names.described)
    return frequencies._replace(unseen_focus=_UNSEEN_FOCUS) if supplied else frequencies


def _keeping(vocabulary: Vocabulary, earlier: Earlier, places: Array, xp: Backend) -> Vocabulary:
    statistics = {}
    for name, values in earlier.statistics.items():
        column = xp.floats(vocabulary.statistics[name])
        xp.put(column, places, xp.floats(values))
        statistics[name] = xp.to_array(column, "f")
    return vocabulary._replace(statistics=statistics)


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


def _draining(blocks: list[Block]) -> Iterator[Block]:
    blocks.reverse()
    while blocks:
        yield blocks.pop()
