"""Fit a model under one choice of how wide the prior is, and of how far to trust each hint."""

from __future__ import annotations

import math
from array import array
from dataclasses import replace

from ..backends.protocol import Array, Sparse
from ..backends.rows import stacked
from ..features.counts import Counts
from ..features.hints import Hints, Vectors
from ..maxent.events import EventCollection
from ..maxent.guessing import with_guesses
from ..maxent.prior import converge, solver_for
from ..maxent.sharing import problem_for
from ..maxent.shortlist import ShortlistProblem
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe
from ..support.progress import Reporter
from .featurising import Featurised, featurise
from .fitted import Choice, Fitted
from .sizing import uses_shortlists

_WIDEST_WITH_VECTORS = 0.4  # their columns are dense, and so quick to fit noise


def fit_choice(
    choice: Choice, recipe: Recipe, only: Array | None, progress: Reporter, counts: Counts
) -> Fitted:
    xp, (names, unlabelled, vectors, _) = counts.xp, counts.hints
    hints = Hints(
        names if choice.names else None,
        unlabelled if choice.unlabelled else None,
        vectors if choice.vectors else None,
    )
    part = featurise(replace(counts, hints=hints), recipe, (), only)
    events, width, labels = part.events, part.featuriser.width, len(counts.labels)
    if hints.vectors:
        places = _places(hints.vectors, part)
        dense, scale = _projected(events.contexts, hints.vectors, places, choice.vectors, counts)
        rows = xp.beside(events.contexts, dense)
        events = EventCollection.from_matrix(
            rows, events.labels, events.outcomes, events.weights, events.label_sets
        )

    smoothing, sparse = resolve_smoothing(recipe.smoothing), uses_shortlists(counts, recipe)
    problem = (
        ShortlistProblem(events, smoothing, xp)
        if sparse
        else problem_for(events, smoothing, xp, recipe.level_separator)
    )
    solver = solver_for(problem, min(choice.width, _WIDEST_WITH_VECTORS if hints.vectors else 1))
    converge(solver, xp.arange(len(events)), recipe.iterations, recipe.tolerance, progress)
    table = problem.by_label(solver.weights())
    weights = table[:width] if hints.vectors else table

    if hints.vectors:  # x·U + (x·E)·V is x·(U + E·V), so the vectors leave only weights behind
        folded = hints.vectors.table.fold(xp.to_array(table[width:] * scale, "f"), places)
        weights = weights + xp.table(xp.floats(folded), labels)
    if hints.unlabelled:
        blocks = counts.in_vocabulary(hints.unlabelled.blocks, part.numbers)
        pool = xp.matrix(stacked(map(part.featuriser.rows, blocks), width, xp))
        observed = problem.plain_matrix.expectations(problem.empirical)[:width]
        weights = with_guesses(weights, observed, pool, choice.unlabelled, xp)
    return Fitted(part.featuriser, part.numbers, problem, weights, solver.variance, choice=choice)


def _places(vectors: Vectors, part: Featurised) -> array[int]:
    """For each column, its term's place in the table of vectors."""
    featuriser, xp = part.featuriser, part.featuriser.xp
    terms = xp.arange(featuriser.words.width) // featuriser.template.slots
    places = xp.to_array(xp.take(xp.take(vectors.places, part.numbers), terms), "i")
    return places + array("i", [-1]) * (featuriser.width - len(places))


def _projected(
    rows: Sparse, vectors: Vectors, places: array[int], trust: float, counts: Counts
) -> tuple[Sparse, float]:
    """x·E for each row, scaled to have `trust` times the squared length of x, and that scale."""
    xp, dense = counts.xp, vectors.table.project(rows, places)
    ours, theirs = xp.floats(rows.values), xp.floats(dense.values)
    scale = math.sqrt(trust * xp.total(ours * ours) / (xp.total(theirs * theirs) or 1))
    return dense._replace(values=xp.to_array(theirs * scale, "f")), scale
