"""Counts to events: give each document its row of feature values."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..backends.counting import Block
from ..backends.protocol import Array, Sparse
from ..backends.rows import rows_among, stacked
from ..features import evidence
from ..features.counts import part_of
from ..features.dataset import Dataset
from ..features.featuriser import Featuriser, Vocabulary
from ..features.statistics import Frequencies, measure
from ..maxent.design import Events
from ..maxent.evidence import Evidence
from ..maxent.smoothing import resolve_smoothing
from ..maxent.targets import Targets
from ..recipe import Recipe
from .sizing import require_memory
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
    training: Array  # the events that are not held out
    validation: Validation | None = None


def featurise(
    data: Dataset, recipe: Recipe, terms: Terms, held_out: Sequence[int] = ()
) -> Features:
    """The labels of the rows `held_out` shape no feature. It uses up the counts of `data`."""
    frequencies = measure(data, terms.numbers, held_out)
    validation = _validation(data, recipe, terms, frequencies, held_out) if held_out else None
    featuriser = featuriser_of(data, recipe, terms, frequencies)
    return features_of(data, recipe, terms, featuriser, held_out)._replace(validation=validation)


def features_of(
    data: Dataset,
    recipe: Recipe,
    terms: Terms,
    featuriser: Featuriser,
    held_out: Sequence[int] = (),
) -> Features:
    xp = data.counts.xp
    require_memory(data, recipe, len(terms.numbers))
    targets, names = _with_names(data, weighted(data.targets, recipe))
    targets, guessed = _with_guesses(data, targets)
    events = Events(data.counts.into_design(featuriser, terms.numbers, names + guessed), targets)
    is_training = xp.zeros(len(targets)) + 1
    xp.put(is_training, xp.integers(held_out), xp.zeros(len(held_out)))
    return Features(featuriser, terms, events, xp.nonzero(is_training))


def with_shortlists(features: Features) -> Features:
    """For thousands of labels. Only the training events decide which pairs have a weight."""
    from ..maxent.shortlist import ShortlistDesign

    (design, targets), xp = features.events, features.featuriser.xp
    own = xp.to_array(xp.take(xp.integers(targets.strata), features.training), "i")
    totals = xp.totals_by_label(
        rows_among(design.rows, features.training, xp), own, len(targets.labels)
    )
    return features._replace(
        events=Events(ShortlistDesign(design.rows, targets.strata, totals, xp), targets)
    )


def featuriser_of(
    data: Dataset, recipe: Recipe, terms: Terms, frequencies: Frequencies
) -> Featuriser:
    template, xp = recipe.parsed_template, data.counts.xp
    names = set(template.attributes)
    if resolve_smoothing(recipe.smoothing).automatic:
        names.update(evidence.STATISTICS)
    statistics = frequencies.statistics(names, lambda: terms.counter.terms(terms.numbers), xp)
    unspelt = [""] * len(terms.numbers)  # only the file needs their spellings
    vocabulary = Vocabulary(unspelt, terms.punctuation, statistics)
    return Featuriser(data.counts.counter.extractor, template, vocabulary, xp, data.counts.schema)


def weighted(targets: Targets, recipe: Recipe) -> Targets:
    """With each document's own weight multiplied by its label's."""
    if not recipe.label_weights:
        return targets
    if isinstance(recipe.label_weights, str):  # balanced: every label gets the same total
        shares = targets.shares()
        factors = [share and 1 / (share * sum(map(bool, shares))) for share in shares]
    else:
        factors = [recipe.label_weights.get(label, 1.0) for label in targets.labels]
    by_row = [sum(factors[label] * p for label, p in row.items()) for row in targets.rows]
    documents = zip(targets.outcomes, targets.weights, strict=True)
    return replace(targets, weights=array("d", (by_row[row] * own for row, own in documents)))


def _validation(
    data: Dataset, recipe: Recipe, terms: Terms, frequencies: Frequencies, held_out: Sequence[int]
) -> Validation:
    counts, xp, rows = data.counts, data.counts.xp, data.representatives(held_out)
    own_df = xp.take(counts.df, terms.numbers) - frequencies.labelled_df
    # Familiarity is measured from the rarest term, so none may be rarer here than in the model.
    df = xp.maximum(frequencies.df - own_df, xp.smallest(frequencies.df))
    unseen = frequencies._replace(documents=frequencies.documents - len(held_out), df=df)
    featuriser = featuriser_of(data, recipe, terms, unseen)
    numbering = counts.numbering(terms.numbers)
    unknown = xp.take(terms.numbers, xp.nonzero(terms.needed > frequencies.labelled_df))
    xp.put(numbering, unknown, unknown * 0 - 1)
    blocks = [xp.renumber(block, numbering) for block in counts.blocks_of(rows)]
    contexts = stacked(map(featuriser.rows, blocks), featuriser.width, xp)
    return Validation(rows, contexts, [e for own in blocks for e in featuriser.each_evidence(own)])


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
    own = Targets(guessed.labels, guessed.rows, (), ()).with_labels(targets.labels).rows
    pairs = zip(own, guessed.rows, strict=True)
    weights = [guessed.weight * (len(row) == len(whole)) for row, whole in pairs]
    return targets.followed_by(own, weights), guessed.blocks
