"""Counts to events: give each document its row of feature values."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..backends.counting import Backend, Block
from ..backends.protocol import Array, Sparse
from ..backends.rows import rows_among, stacked
from ..features import evidence
from ..features.counts import part_of
from ..features.dataset import Dataset
from ..features.featuriser import Featuriser, Vocabulary
from ..features.statistics import Frequencies, measure
from ..maxent.design import Events
from ..maxent.evidence import Evidence
from ..maxent.targets import Targets
from .labels import with_label_weights
from .plan import Plan
from .sizing import require_memory, uses_shortlists
from .terms import Terms

_NAME_WEIGHT = 5.0  # a label's name or description counts as this many documents


class Validation(NamedTuple):
    """Held-out texts, as a model that had never seen them would find them."""

    rows: list[int]  # one for each text, however often it is repeated
    contexts: Sparse
    evidence: list[Evidence]


class Features(NamedTuple):
    featuriser: Featuriser
    terms: Terms
    events: Events  # every document, and then any names of labels and guessed texts
    validation: Validation | None = None
    finish: Callable[[Array], Array] | None = None  # from the solved weights to the model's


def featurise(data: Dataset, plan: Plan, held_out: Sequence[int] = ()) -> Features:
    """The rows `held_out` count for nothing as events, and their labels shape no feature.
    It uses up the counts of `data`."""
    if held_out:
        data = replace(data, auxiliary=data.auxiliary.for_a_fold())
    frequencies = measure(data, plan.terms.numbers, held_out)
    validation = _validation(data, plan, frequencies, held_out) if held_out else None
    featuriser = featuriser_of(data, plan, frequencies)
    events = events_of(data, plan, featuriser, held_out)
    if uses_shortlists(data, plan):
        events = _with_shortlists(events, data.counts.xp)
    features = Features(featuriser, plan.terms, events, validation)
    return plan.extend(data, features) if plan.extend else features


def featuriser_of(data: Dataset, plan: Plan, frequencies: Frequencies) -> Featuriser:
    template, terms, xp = plan.recipe.parsed_template, plan.terms, data.counts.xp
    names = {*template.attributes, *(evidence.STATISTICS if plan.adapts else ())}
    statistics = frequencies.statistics(names, lambda: terms.counter.terms(terms.numbers), xp)
    unspelt = [""] * len(terms.numbers)  # only the file needs their spellings
    vocabulary = Vocabulary(unspelt, terms.punctuation, statistics)
    return Featuriser(data.counts.counter.extractor, template, vocabulary, xp, data.counts.schema)


def events_of(
    data: Dataset, plan: Plan, featuriser: Featuriser, held_out: Sequence[int] = ()
) -> Events:
    require_memory(data, plan)
    targets, names = _with_names(data, with_label_weights(data.targets, plan.recipe))
    targets, guessed = _with_guesses(data, targets)
    weights = array("d", targets.weights)
    for row in held_out:
        weights[row] = 0.0
    design = data.counts.into_design(featuriser, plan.terms.numbers, names + guessed)
    order = data.in_own_order(range(len(data))) + array("i", range(len(data), len(targets)))
    return Events(design, replace(targets, weights=weights, order=order))


def _with_shortlists(events: Events, xp: Backend) -> Events:
    """For thousands of labels. Only the training events decide which pairs have a weight."""
    from ..maxent.shortlist import ShortlistDesign

    design, targets = events
    training = xp.nonzero(xp.floats(targets.weights))
    labels = xp.to_array(xp.take(xp.integers(targets.strata), training), "i")
    totals = xp.totals_by_label(rows_among(design.rows, training, xp), labels, len(targets.labels))
    return Events(ShortlistDesign(design.rows, targets.strata, totals, xp), targets)


def _validation(
    data: Dataset, plan: Plan, frequencies: Frequencies, held_out: Sequence[int]
) -> Validation:
    counts, xp, terms = data.counts, data.counts.xp, plan.terms
    held_out_df = xp.take(counts.df, terms.numbers) - frequencies.labelled_df
    # Familiarity is measured from the rarest term, so none may be rarer here than in the model.
    df = xp.maximum(frequencies.df - held_out_df, xp.smallest(frequencies.df))
    documents = frequencies.documents - len(held_out)
    unseen = frequencies._replace(documents=documents, df=xp.minimum(df, documents))
    featuriser = featuriser_of(data, plan, unseen)
    numbering = counts.numbering(terms.numbers)
    unknown = xp.take(terms.numbers, xp.nonzero(terms.needed > frequencies.labelled_df))
    xp.put(numbering, unknown, unknown * 0 - 1)
    rows = data.judged(held_out)
    blocks = [xp.renumber(block, numbering) for block in counts.blocks_of(rows)]
    contexts = stacked(map(featuriser.rows, blocks), featuriser.width, xp)
    found = [each for block in blocks for each in featuriser.each_evidence(block)]
    return Validation(rows, contexts, found)


def _with_names(data: Dataset, targets: Targets) -> tuple[Targets, list[Block]]:
    """A label's name or description is one more event."""
    names, xp = data.auxiliary.names, data.counts.xp
    places = {label: place for place, label in enumerate(targets.labels)}
    rows = [row for row, label in enumerate(names.labels if names else ()) if label in places]
    if not (names and rows):
        return targets, []
    weights = [_NAME_WEIGHT * sum(targets.weights) / len(targets)] * len(rows)
    targets = targets.followed_by([{places[names.labels[row]]: 1.0} for row in rows], weights)
    return targets, [part_of(names.block, xp.integers(rows), xp)]


def _with_guesses(data: Dataset, targets: Targets) -> tuple[Targets, list[Block]]:
    """A guessed text is one more event, whose targets are the teacher's probabilities."""
    if not (guessed := data.auxiliary.guessed):
        return targets, []
    # A fold of an experiment may lack a label, and then a guess of only that label has no weight.
    rows = Targets(guessed.labels, guessed.rows, (), ()).with_labels(targets.labels).rows
    pairs = zip(rows, guessed.rows, strict=True)
    weights = [guessed.weight * (len(row) == len(whole)) for row, whole in pairs]
    return targets.followed_by(rows, weights), guessed.blocks
