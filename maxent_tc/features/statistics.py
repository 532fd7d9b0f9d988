"""Measure the terms over the training documents."""

from __future__ import annotations

import collections
import math
from array import array
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..backends.protocol import Array, Backend, Block

# Entropy is rounded to this many steps, which is finer than it is known and packs well.
_ENTROPY_STEPS = 16


class Frequencies(NamedTuple):
    """For every counted term."""

    documents: int
    df: Array
    mass: Array  # over the labels, the sum of the share of their documents that have the term
    information: Array  # and the sum of share * log(share)
    labels: int


def measure(
    blocks: Sequence[Block],
    groups: Sequence[int],
    labels: int,
    terms: int,
    entropy: bool,
    xp: Backend,
) -> Frequencies:
    """`groups` has each document's label; or `labels` to count it but not look at its label,
    as for a validation document; or -1 to leave it out."""
    sizes = collections.Counter(groups)
    df, mass, information = xp.zeros(terms), xp.zeros(terms), xp.zeros(terms)

    for group, numbers, documents in xp.document_frequencies(blocks, groups):
        xp.add_at(df, numbers, documents)
        if entropy and group < labels:
            # The share of the label's documents, so that a large label does not claim every term.
            share = documents / sizes[group]
            xp.add_at(mass, numbers, share)
            xp.add_at(information, numbers, share * xp.log(share))
    return Frequencies(len(groups) - sizes[-1], df, mass, information, labels)


def _entropy(frequencies: Frequencies, numbers: Array, xp: Backend) -> Array:
    """From 0 for a term of one label, to 1 for a term spread evenly or seen with no label."""
    mass = xp.take(frequencies.mass, numbers)
    information = xp.take(frequencies.information, numbers)
    # With p = share / mass: -sum(p log p) = log(mass) - sum(share log share) / mass.
    unseen = 1 - (mass > 0)
    mass = mass + unseen
    return (xp.log(mass) - information / mass) / math.log(frequencies.labels) + unseen


def statistics(
    names: Collection[str],
    frequencies: Frequencies,
    numbers: Array,
    terms: Sequence[str],
    xp: Backend,
) -> dict[str, array[float]]:
    """Those that a template names, for the terms that were kept."""
    columns = {}
    if "length" in names:
        columns["length"] = xp.floats(list(map(len, terms)))
    if "df" in names:
        columns["df"] = xp.take(frequencies.df, numbers)
    if "idf" in names:
        columns["idf"] = (
            xp.log((1 + frequencies.documents) / (1 + xp.take(frequencies.df, numbers))) + 1
        )
    if "entropy" in names:
        # The nudge keeps both backends on the same side of an exact half step.
        steps = _entropy(frequencies, numbers, xp) * _ENTROPY_STEPS + 1e-6
        columns["entropy"] = xp.rint(steps) / _ENTROPY_STEPS
    return {name: xp.to_array(column, "f") for name, column in columns.items()}
