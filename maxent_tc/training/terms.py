"""Choose the terms that get a weight."""

from __future__ import annotations

from array import array
from typing import NamedTuple

from ..backends.protocol import Array
from ..errors import CorpusError
from ..features.dataset import Dataset
from ..features.documents import DocumentCounter
from ..features.privacy import DIFFERENT_TEXTS, kept_terms
from ..features.statistics import punctuation_among


class Terms(NamedTuple):
    """They stay in the counter's order, which has the common ones together and so trains faster."""

    counter: DocumentCounter
    numbers: Array
    needed: Array  # for each, the documents that it took to keep it
    punctuation: array[int]


def choose_terms(data: Dataset, cutoff: int | None, earlier: Array | None = None) -> Terms:
    """Those that the documents let in, and those that come from no document: the terms of
    auxiliary data, the template's flags, and those of an `earlier` model."""
    xp, counter, kept = data.counts.xp, data.counts.counter, kept_terms(data, cutoff)
    if earlier is None and not xp.total(data.counts.counted_df):
        raise CorpusError("the documents have no terms: are they empty, or all filtered out?")
    by_default = DIFFERENT_TEXTS - counter.single_characters() * (DIFFERENT_TEXTS - 1)
    needed = kept * cutoff if cutoff else by_default
    given = [kind.terms for kind in data.auxiliary if kind]
    given += [counter.number(flags)] if (flags := counter.template_flags()) else []
    if earlier is not None:
        given.append(earlier)
    elif cutoff and not xp.total(kept):
        given = []  # they must not hide that the user's cutoff leaves nothing
    for numbers in given:
        xp.put(kept, numbers, xp.zeros(len(numbers)) + 1)
        xp.put(needed, numbers, xp.zeros(len(numbers)))
    if not len(numbers := xp.nonzero(kept)):
        raise CorpusError(
            f"no term is in {cutoff or DIFFERENT_TEXTS} or more documents, counting copies once: "
            "give --cutoff 1 to keep every term, which the model file will then reveal"
        )
    return terms_of(data, numbers, xp.take(needed, numbers))


def terms_of(data: Dataset, numbers: Array, needed: Array) -> Terms:
    counter, xp = data.counts.counter, data.counts.xp
    places = xp.nonzero(1 - (xp.take(counter.fingerprints(), numbers) > 0))  # not all letters
    marks = xp.integers(punctuation_among(counter.terms(xp.take(numbers, places))))
    return Terms(counter, numbers, needed, xp.to_array(xp.take(places, marks), "i"))
