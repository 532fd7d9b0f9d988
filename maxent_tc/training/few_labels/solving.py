"""Solve with word vectors and unlabelled text, and leave only ordinary weights behind."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator, Sequence

from ...backends.protocol import Array
from ...backends.rows import stacked
from ...features.auxiliary import Vectors
from ...features.dataset import Dataset
from ...maxent.design import Design
from ...recipe import Recipe
from ...support.progress import Reporter
from ..featurising import Features
from ..solving import Solution, solve, training_events
from .votes import with_votes

_VECTORS_SHARE = 0.5  # of a row's squared length, that its vector is given
_WIDEST_WITH_VECTORS = 0.4  # their columns are dense, and so quick to fit noise


def solve_with_auxiliary(
    data: Dataset, features: Features, recipe: Recipe, widths: Sequence[float], progress: Reporter
) -> Iterator[Solution]:
    (_, vectors, _, unlabelled), xp, featuriser = (
        data.auxiliary,
        data.counts.xp,
        features.featuriser,
    )
    if vectors:
        found = _with_vectors(vectors, features, recipe, widths, progress)
    else:
        found = solve(features, recipe, widths, progress)
    for solution in found:
        if unlabelled:
            blocks = data.counts.keeping(features.terms.numbers, unlabelled.blocks)
            pool = xp.matrix(stacked(map(featuriser.rows, blocks), featuriser.width, xp))
            design, targets = training_events(features)
            mass = targets.table(xp) * (xp.table(xp.floats(targets.weights), 1) > 0)
            observed = design.matrix(xp).expectations(mass)
            solution = solution._replace(table=with_votes(solution.weights(), observed, pool, xp))
        yield solution


def _with_vectors(
    vectors: Vectors,
    features: Features,
    recipe: Recipe,
    widths: Sequence[float],
    progress: Reporter,
) -> Iterator[Solution]:
    """Each row x also gets the values s x·E. As x·U + s (x·E)·V is x·(U + s E·V), the vectors can
    then be folded into the weights of the terms."""
    xp, rows = features.featuriser.xp, features.events.design.rows
    places = _places(vectors, features)
    dense = vectors.table.project(rows, places)
    ours, theirs = xp.floats(rows.values), xp.floats(dense.values)
    scale = math.sqrt(_VECTORS_SHARE * xp.total(ours * ours) / (xp.total(theirs * theirs) or 1))
    design = Design(xp.beside(rows, dense._replace(values=xp.to_array(theirs * scale, "f"))))
    wider = features._replace(events=features.events._replace(design=design))
    for solution in solve(wider, recipe, [min(w, _WIDEST_WITH_VECTORS) for w in widths], progress):
        table: Array = solution.weights()
        folded = vectors.table.fold(xp.to_array(table[rows.width :] * scale, "f"), places)
        weights = table[: rows.width] + xp.table(xp.floats(folded), solution.problem.labels)
        yield solution._replace(table=weights)


def _places(vectors: Vectors, features: Features) -> array[int]:
    """For each column, its term's place in the table of vectors."""
    featuriser, xp = features.featuriser, features.featuriser.xp
    terms = xp.arange(featuriser.words.width) // featuriser.template.slots
    places = xp.to_array(xp.take(xp.take(vectors.places, features.terms.numbers), terms), "i")
    return places + array("i", [-1]) * (featuriser.width - len(places))
