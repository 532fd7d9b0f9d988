"""Counts to weights: the vocabulary, the events, and the trainer's run."""

from __future__ import annotations

import collections
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, count
from typing import NamedTuple

from ..backends.protocol import Array, Backend, Block, Sparse
from ..errors import CorpusError, RecipeError, suggest
from ..features.counts import Counts
from ..features.featuriser import doubted
from ..features.statistics import measure, statistics
from ..features.template.parser import parse_template
from ..features.text.terms import is_punctuation
from ..features.values import FeatureMap
from ..maxent.events import EventCollection
from ..maxent.fit import require_labels, run
from ..maxent.prior import fit_automatically
from ..maxent.problem import Problem
from ..maxent.smoothing import resolve_smoothing
from ..maxent.trace import TracePoint
from ..progress import Reporter, silent
from ..recipe import Recipe
from ..validation.metrics import Evaluation, summarise
from ..validation.splits import validation_split


class Featurised(NamedTuple):
    events: EventCollection  # every counted document; those left out weigh 0
    numbers: Array  # of the terms kept, in the counter
    statistics: Mapping[str, array[float]]


class Fitted(NamedTuple):
    featurised: Featurised
    problem: Problem
    weights: Array  # columns by labels
    temperature: float = 1.0  # the model's weights are `weights` times this
    doubt: float = 0.0
    variance: float | None = None
    validation: Evaluation | None = None

    def scores(self, rows: Sequence[int]) -> Array:
        xp = self.problem.xp
        scores = xp.take(self.problem.matrix.scores(self.weights), xp.integers(rows))
        return scores * self.temperature

    def probabilities(self, rows: Sequence[int]) -> Array:
        return doubted(self.problem.xp.softmax(self.scores(rows)), self.doubt, self.problem.labels)


def fit_counted(
    counted: Counts,
    recipe: Recipe,
    *,
    left_out: Iterable[int] = (),
    only: Array | None = None,
    last_use: bool = False,
    progress: Reporter = silent,
    trace: list[TracePoint] | None = None,
) -> Fitted:
    """Nothing is learnt from the rows `left_out`, not even their terms. `only` limits the terms.
    With `last_use`, the counts are freed as they turn into events."""
    xp, smoothing = counted.xp, resolve_smoothing(recipe.smoothing)
    weights = event_weights(counted, recipe, left_out)
    held_out = (
        validation_split(counted, list(compress(count(), weights))) if smoothing.automatic else []
    )
    featurised = featurise(counted, recipe, weights, held_out, only, last_use)
    problem = Problem(featurised.events, smoothing, xp)
    if not smoothing.automatic:
        found = run(problem, recipe.trainer, recipe.iterations, recipe.tolerance, progress, trace)
        return Fitted(featurised, problem, problem.as_table(found), variance=smoothing.variance)
    choice = fit_automatically(problem, held_out, recipe.iterations, recipe.tolerance, progress)
    validation = (
        judge(counted, held_out, xp.softmax(choice.validation_scores)) if held_out else None
    )
    table = problem.as_table(choice.weights)
    return Fitted(
        featurised, problem, table, choice.temperature, choice.doubt, choice.variance, validation
    )


def judge(counted: Counts, rows: Sequence[int], probabilities: Array) -> Evaluation:
    labels, xp = counted.labels, counted.xp
    results = zip(rows, xp.best(probabilities), xp.to_rows(probabilities), strict=True)
    return summarise(
        (labels[counted.outcomes[row]], labels[best], p[best]) for row, best, p in results
    )


def event_weights(counted: Counts, recipe: Recipe, left_out: Iterable[int]) -> array[float]:
    weights = counted.weights[:]
    for row in left_out:
        weights[row] = 0
    require_labels(
        [counted.labels[outcome] for outcome in set(compress(counted.outcomes, weights))]
    )
    if not recipe.label_weights:
        return weights
    if isinstance(recipe.label_weights, str):  # balanced: every label gets the same total
        totals = [0.0] * len(counted.labels)
        for outcome, weight in zip(counted.outcomes, weights, strict=True):
            totals[outcome] += weight
        mean = sum(totals) / sum(map(bool, totals))
        factors = [total and mean / total for total in totals]
    else:
        for label in recipe.label_weights.keys() - set(counted.labels):
            raise RecipeError(
                f"{label!r} has a weight but is not a label; {suggest(label, counted.labels)}"
            )
        factors = [recipe.label_weights.get(label, 1.0) for label in counted.labels]
    return array(
        "d", (factors[o] * weight for o, weight in zip(counted.outcomes, weights, strict=True))
    )


def featurise(
    counted: Counts,
    recipe: Recipe,
    weights: array[float],
    held_out: Sequence[int] = (),
    only: Array | None = None,
    last_use: bool = False,
) -> Featurised:
    xp, labels, template = counted.xp, len(counted.labels), parse_template(recipe.template)
    groups = array(
        "i", [o if weight else -1 for o, weight in zip(counted.outcomes, weights, strict=True)]
    )
    for row in held_out:
        groups[row] = labels
    size = len(counted.counter)
    frequencies = measure(
        counted.blocks, groups, labels, size, "entropy" in template.attributes, xp
    )

    sizes = collections.Counter(compress(counted.outcomes, weights))
    cutoff = recipe.cutoff or _cutoff_for(sizes, xp.total(frequencies.df) / frequencies.documents)
    numbers = xp.nonzero(frequencies.df >= cutoff) if only is None else only
    if not len(numbers):
        raise CorpusError(
            f"no term is in {cutoff} or more documents: are they empty, or all filtered out?"
        )

    terms = counted.counter.terms(numbers) if "length" in template.attributes else ()
    columns = statistics(template.attributes, frequencies, numbers, terms, xp)
    feature_map = FeatureMap(template, columns, len(numbers), xp)
    blocks = _draining(counted.blocks) if last_use else counted.blocks
    parts = map(feature_map.features, in_vocabulary(blocks, numbers, size, xp))
    contexts = _stacked(parts, feature_map.width, xp)
    events = EventCollection.from_matrix(contexts, counted.labels, counted.outcomes, weights)
    return Featurised(events, numbers, columns)


def in_vocabulary(blocks: Iterable[Block], kept: Array, terms: int, xp: Backend) -> Iterator[Block]:
    """Of so many counted terms, only those kept, numbered in that order."""
    numbers = xp.integers(xp.zeros(terms) - 1)
    xp.put(numbers, kept, xp.arange(len(kept)))
    return (xp.renumber(block, numbers) for block in blocks)


def has_known_term(blocks: Iterable[Block], terms: Sequence[str], xp: Backend) -> list[bool]:
    """For each document, numbered by these terms, whether a classifier would give it a label:
    punctuation alone does not count."""
    telling = xp.floats([not is_punctuation(term) for term in terms])
    sums = (xp.segment_sums(block.offsets, xp.take(telling, block.terms)) for block in blocks)
    return [amount > 0 for part in sums for amount in xp.to_array(part, "d")]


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
