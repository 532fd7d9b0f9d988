"""The classifiers that the paper measures maximum entropy against."""

from __future__ import annotations

import heapq
import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..backends.protocol import Arithmetic, Array, Matrix, Sparse
from ..features.auxiliary import Auxiliary
from ..features.dataset import Dataset
from ..features.template.builtin import TEMPLATES
from ..maxent.design import Events
from ..recipe import Recipe
from ..training.featurising import featurise
from ..training.labels import require_outcomes
from ..training.plan import plan_for
from ..training.terms import choose_terms
from ..validation.out_of_fold import CountClassifier

NEIGHBOURS = 10
# Rows are compared a few at a time, in dense tables of at most about this size.
_TABLE_CELLS, _MOST_ROWS = 2_000_000, 64

_TF_IDF = """\
template L = label

feature word & L = count * idf
normalise l2
"""


Distributions = Callable[[Sparse], Array]  # rows to a table of rows by labels


def naive_bayes(events: Events, xp: Arithmetic) -> Distributions:
    """Multinomial, with add-one smoothing: p(c|d) is in proportion to p(c) Π p(w|c)^count(w)."""
    design, targets = events
    mass = targets.table(xp) * xp.table(xp.floats(targets.weights), 1)
    counts = design.matrix(xp).expectations(mass) + 1
    log_likelihoods = xp.log(counts / xp.take(xp.column_sums(counts), xp.arange(len(counts)) * 0))
    priors = list(map(math.log, targets.shares()))

    def distributions(rows: Sparse) -> Array:
        scores = xp.matrix(rows).scores(log_likelihoods)
        return xp.softmax(scores + _table([priors] * len(scores), xp))

    return distributions


def nearest_neighbours(events: Events, xp: Arithmetic) -> Distributions:
    """The ten most similar events vote, each with its similarity times its weight."""
    matrix, targets = events.design.matrix(xp), events.targets

    def vote(cosines: array[float]) -> list[float]:
        votes = [0.0] * len(targets.labels)
        for event in heapq.nlargest(NEIGHBOURS, range(len(targets)), key=cosines.__getitem__):
            votes[targets.strata[event]] += cosines[event] * targets.weights[event]
        total = sum(votes)
        return [share / total if total else 1 / len(votes) for share in votes]

    # Rows and events are of unit length, so a product is a cosine.
    return lambda rows: _table(list(map(vote, _products(matrix, rows, xp))), xp)


def _products(matrix: Matrix, rows: Sparse, xp: Arithmetic) -> Iterator[array[float]]:
    """For each row, its dot product with every event."""
    offsets, columns, values, width = rows
    step = min(max(_TABLE_CELLS // width, 1), _MOST_ROWS)
    for first in range(0, len(offsets) - 1, step):
        size = min(step, len(offsets) - 1 - first)
        dense = xp.zeros(width * size)
        for place in range(size):
            part = slice(offsets[first + place], offsets[first + place + 1])
            xp.put(dense, xp.integers(columns[part]) * size + place, xp.floats(values[part]))
        products = xp.to_array(matrix.scores(xp.table(dense, size)), "d")
        yield from (products[place::size] for place in range(size))


def _table(rows: list[list[float]], xp: Arithmetic) -> Array:
    return xp.table(xp.floats([value for row in rows for value in row]), len(rows[0]))


class _Model(NamedTuple):
    labels: Sequence[str]
    of_rows: Distributions

    def distributions(self, rows: Sparse, xp: Arithmetic, found: object) -> Array:
        return self.of_rows(rows)


class Baseline(NamedTuple):
    template: str  # gives the terms their values
    fit: Callable[[Events, Arithmetic], Distributions]

    def learn(self, recipe: Recipe, data: Dataset) -> CountClassifier:
        """From the terms that the recipe keeps."""
        recipe = replace(recipe, template=self.template, label_weights=None)
        data = replace(data.without_weightless(), auxiliary=Auxiliary(), dense=True)
        require_outcomes(data.targets)
        plan = plan_for(recipe, choose_terms(data, recipe.cutoff))
        featuriser, terms, events, *_ = featurise(data, plan)
        model = _Model(data.targets.labels, self.fit(events, data.counts.xp))
        return CountClassifier(featuriser, model, terms.numbers)


BASELINES = {
    "naive-bayes": Baseline(TEMPLATES["paper-frequency"], naive_bayes),
    "knn": Baseline(_TF_IDF, nearest_neighbours),
}
