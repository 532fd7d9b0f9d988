"""Measure the terms over the training documents."""

from __future__ import annotations

import collections
import math
import re
from array import array
from collections.abc import Callable, Collection, Sequence
from itertools import compress, count
from typing import NamedTuple

from ..backends.counting import Backend
from ..backends.protocol import Array
from ..maxent.targets import Targets
from .dataset import Dataset
from .text.terms import is_punctuation

# These are rounded to so many steps, which is finer than they are known and packs well.
_ENTROPY_STEPS, _RARITY_STEPS = 16, 8
_NUDGE = 1e-6  # keeps both backends on the same side of an exact half step
_UNSEEN_FOCUS = 0.25  # of a term known only from auxiliary data: half that of a term seen once


class Frequencies(NamedTuple):
    """For each of some terms."""

    documents: int
    df: Array
    labelled_df: Array  # the part of that from documents whose label may be looked at
    focus: Array
    entropy: Array  # from 0 for a term of one label, to 1 for one spread evenly or never labelled

    def statistics(
        self, names: Collection[str], terms: Callable[[], Sequence[str]], xp: Backend
    ) -> dict[str, array[float]]:
        formulas: dict[str, Callable[[], Array]] = {
            "length": lambda: xp.floats(list(map(len, terms()))),
            "df": lambda: xp.maximum(self.df, 1.0),
            "idf": lambda: xp.log((1 + self.documents) / (1 + self.df)) + 1,
            "rarity": lambda: _rarity(self.df, self.documents, xp),
            "entropy": lambda: _in_steps(self.entropy, xp),
            "focus": lambda: _in_steps(self.focus, xp),
        }
        return {name: xp.to_array(of(), "f") for name, of in formulas.items() if name in names}


def measure(data: Dataset, terms: Array, held_out: Sequence[int] = ()) -> Frequencies:
    """The rows `held_out` are counted, but their labels are not looked at."""
    counts, xp, groups = data.counts, data.counts.xp, data.targets.strata[:]
    for row in held_out:
        groups[row] = -1
    frequencies = counts.document_frequencies(groups)
    guessed = data.auxiliary.guessed
    if guessed and guessed.weight:  # a guess counts under its likeliest label
        targets = Targets(guessed.labels, guessed.rows, range(len(guessed.rows)), ())
        groups += targets.with_labels(data.targets.labels).strata
        frequencies = xp.document_frequencies([*counts.blocks, *guessed.blocks], groups)
    sizes = collections.Counter(groups)
    seen, mass, information = (xp.zeros(len(counts.counter)) for _ in range(3))
    for group, numbers, documents in frequencies:
        if group >= 0:
            # The share of the label's documents, so that a large label does not claim every term.
            share = documents / sizes[group]
            xp.add_at(seen, numbers, documents)
            xp.add_at(mass, numbers, share)
            xp.add_at(information, numbers, share * xp.log(share))
    seen, mass, information = (xp.take(each, terms) for each in (seen, mass, information))

    # With p = share / mass: -sum(p log p) = log(mass) - sum(share log share) / mass.
    unseen, strata = 1 - (seen > 0), len(data.targets.labels) + data.targets.link.several
    mass = mass + unseen
    entropy = (xp.log(mass) - information / mass) / math.log(max(strata, 2)) + unseen
    focus = (1 - entropy) * seen / (seen + 1) + unseen * (_UNSEEN_FOCUS * data.auxiliary.supplied)
    size, df = len(data), counts.df
    if pool := data.auxiliary.unlabelled:  # they show how rare a term is, as held-out rows do
        size, df = size + pool.documents, df + pool.df
    if guessed:
        in_guesses = xp.zeros(len(df))
        xp.put(in_guesses, xp.arange(len(guessed.df)), guessed.df)
        size, df = size + len(guessed.rows), df + in_guesses
        seen = seen - xp.take(in_guesses, terms) * bool(guessed.weight)
    return Frequencies(size, xp.take(df, terms), seen, focus, entropy)


def _rarity(df: Array, documents: int, xp: Backend) -> Array:
    """log(documents / df). Its root is rounded, which keeps small values apart and packs well."""
    root = xp.sqrt(xp.log(documents / xp.maximum(df, 1.0)))
    return (xp.rint(root * _RARITY_STEPS + _NUDGE) / _RARITY_STEPS) ** 2


def _in_steps(shares: Array, xp: Backend) -> Array:
    return xp.rint(shares * _ENTROPY_STEPS + _NUDGE) / _ENTROPY_STEPS


def punctuation_among(terms: Sequence[str]) -> array[int]:
    marks = set(filter(is_punctuation, set(re.findall(r"[\W_]", "".join(terms)))))
    return array("i", compress(count(), map(marks.issuperset, terms)))
