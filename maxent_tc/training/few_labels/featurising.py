"""Add word vectors and unlabelled text to the features, and leave only ordinary weights behind."""

from __future__ import annotations

import math
from array import array

from ...backends.protocol import Array
from ...backends.rows import stacked
from ...features.auxiliary import Unlabelled, Vectors
from ...features.dataset import Dataset
from ...maxent.design import Design
from ..featurising import Features
from .votes import with_votes

_VECTORS_SHARE = 0.5  # of a row's squared length, that its vector is given


def with_auxiliary(data: Dataset, plain: Features) -> Features:
    (_, vectors, _, unlabelled), features = data.auxiliary, plain
    if vectors:
        features = _with_vectors(vectors, plain)
    if unlabelled:
        features = _with_unlabelled(unlabelled, data, plain, features)
    return features


def _with_vectors(vectors: Vectors, features: Features) -> Features:
    """Each row x also gets the values s x·E. As x·U + s (x·E)·V is x·(U + s E·V), the vectors can
    then be folded into the weights of the terms."""
    xp, (design, targets) = features.featuriser.xp, features.events
    rows, places = design.rows, _places(vectors, features)
    dense = vectors.table.project(rows, places)
    ours, theirs = xp.floats(rows.values), xp.floats(dense.values)
    scale = math.sqrt(_VECTORS_SHARE * xp.total(ours * ours) / (xp.total(theirs * theirs) or 1))
    wider = Design(xp.beside(rows, dense._replace(values=xp.to_array(theirs * scale, "f"))))

    def folded(table: Array) -> Array:
        by_term = vectors.table.fold(xp.to_array(table[rows.width :] * scale, "f"), places)
        return table[: rows.width] + xp.table(xp.floats(by_term), len(targets.labels))

    return features._replace(events=features.events._replace(design=wider), finish=folded)


def _with_unlabelled(
    unlabelled: Unlabelled, data: Dataset, plain: Features, features: Features
) -> Features:
    """The texts vote once the weights are known."""
    featuriser, xp, (design, targets) = plain.featuriser, data.counts.xp, plain.events
    blocks = data.counts.keeping(plain.terms.numbers, unlabelled.blocks)
    pool = xp.matrix(stacked(map(featuriser.rows, blocks), featuriser.width, xp))
    mass = targets.table(xp) * (xp.table(xp.floats(targets.weights), 1) > 0)
    observed, before = design.matrix(xp).expectations(mass), features.finish

    def voted(table: Array) -> Array:
        return with_votes(before(table) if before else table, observed, pool, xp)

    return features._replace(finish=voted)


def _places(vectors: Vectors, features: Features) -> array[int]:
    """For each column, its term's place in the table of vectors."""
    featuriser, xp = features.featuriser, features.featuriser.xp
    terms = xp.arange(featuriser.words.width) // featuriser.template.slots
    places = xp.to_array(xp.take(xp.take(vectors.places, features.terms.numbers), terms), "i")
    return places + array("i", [-1]) * (featuriser.width - len(places))
