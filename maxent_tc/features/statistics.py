"""Measure the terms over the training documents."""

from __future__ import annotations

import collections
import math
import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from itertools import compress, count
from typing import NamedTuple

from ..backends.counting import Backend
from ..backends.protocol import Array
from .featuriser import Vocabulary
from .text.terms import is_punctuation

# Entropy is rounded to this many steps, which is finer than it is known and packs well.
_ENTROPY_STEPS = 16
_RARITY_STEPS = 8
_NUDGE = 1e-6  # keeps both backends on the same side of an exact half step


class Frequencies(NamedTuple):
    """For every counted term."""

    documents: int
    df: Array
    held_out_df: Array  # the part of that from documents whose label is hidden
    mass: Array  # over the labels, the sum of the share of their documents that have the term
    information: Array  # and the sum of share * log(share)
    labels: int
    unseen_focus: float = 0.0  # of a term in no labelled document, but known from elsewhere


def measure(
    by_group: Iterable[tuple[int, Array, Array]],
    groups: Sequence[int],
    labels: int,
    terms: int,
    entropy: bool,
    xp: Backend,
) -> Frequencies:
    """`groups` has each document's label; or `labels` to count it but not look at its label,
    as for a validation document. `by_group` has the document frequencies of those groups."""
    sizes = collections.Counter(groups)
    df, held_out_df, mass, information = (xp.zeros(terms) for _ in range(4))

    for group, numbers, documents in by_group:
        xp.add_at(df, numbers, documents)
        if group == labels:
            xp.add_at(held_out_df, numbers, documents)
        elif entropy:
            # The share of the label's documents, so that a large label does not claim every term.
            share = documents / sizes[group]
            xp.add_at(mass, numbers, share)
            xp.add_at(information, numbers, share * xp.log(share))
    return Frequencies(len(groups), df, held_out_df, mass, information, labels)


def _entropy(frequencies: Frequencies, numbers: Array, xp: Backend) -> Array:
    """From 0 for a term of one label, to 1 for a term spread evenly or seen with no label."""
    mass = xp.take(frequencies.mass, numbers)
    information = xp.take(frequencies.information, numbers)
    # With p = share / mass: -sum(p log p) = log(mass) - sum(share log share) / mass.
    unseen = 1 - (mass > 0)
    mass = mass + unseen
    return (xp.log(mass) - information / mass) / math.log(frequencies.labels) + unseen


def rarity(df: Array, documents: int, xp: Backend) -> Array:
    """log(documents / df). Its root is rounded, which keeps small values apart and packs well."""
    root = xp.sqrt(xp.log(documents / xp.maximum(df, 1.0)))
    return (xp.rint(root * _RARITY_STEPS + _NUDGE) / _RARITY_STEPS) ** 2


def vocabulary_of(
    terms: Sequence[str],
    numbers: Array,
    names: Collection[str],
    frequencies: Frequencies,
    xp: Backend,
) -> Vocabulary:
    """The terms with these numbers, and the statistics with these names."""
    columns = {}
    if "length" in names:
        columns["length"] = xp.floats(list(map(len, terms)))
    if "df" in names:
        columns["df"] = xp.maximum(xp.take(frequencies.df, numbers), 1.0)
    if "idf" in names:
        columns["idf"] = (
            xp.log((1 + frequencies.documents) / (1 + xp.take(frequencies.df, numbers))) + 1
        )
    if "rarity" in names:
        columns["rarity"] = rarity(xp.take(frequencies.df, numbers), frequencies.documents, xp)
    if "entropy" in names:
        columns["entropy"] = _in_steps(_entropy(frequencies, numbers, xp), xp)
    if "focus" in names:
        seen = xp.take(frequencies.df, numbers) - xp.take(frequencies.held_out_df, numbers)
        focus = (1 - _entropy(frequencies, numbers, xp)) * seen / (seen + 1)
        columns["focus"] = _in_steps(focus + (1 - (seen > 0)) * frequencies.unseen_focus, xp)
    statistics = {name: xp.to_array(column, "f") for name, column in columns.items()}
    return Vocabulary(terms, _punctuation(terms), statistics)


def _in_steps(shares: Array, xp: Backend) -> Array:
    return xp.rint(shares * _ENTROPY_STEPS + _NUDGE) / _ENTROPY_STEPS


def _punctuation(terms: Sequence[str]) -> array[int]:
    marks = set(filter(is_punctuation, set(re.findall(r"[\W_]", "".join(terms)))))
    return array("i", compress(count(), map(marks.issuperset, terms)))
