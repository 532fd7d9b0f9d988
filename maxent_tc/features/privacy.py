"""Choose the vocabulary so that a model does not spell out what only one text said."""

from __future__ import annotations

from collections.abc import Sequence

from ..backends.protocol import Array
from ..errors import CorpusError
from .counts import Counts

_COMMON_CATEGORY = 5  # documents


def texts_with(counts: Counts, df: Array) -> Array:
    """For each term, how many different texts have it: copies count once."""
    repeats = counts.xp.zeros(len(counts.counter))
    for numbers, documents in counts.repeats():
        counts.xp.add_at(repeats, numbers, documents)
    return df - repeats


def kept_terms(
    counts: Counts, texts: Array, cutoff: int, chosen: bool, besides: Sequence[Array]
) -> Array:
    """The terms that `cutoff` different texts have, in order of spelling. Unless the user has
    `chosen` the cutoff, a term with a digit or a Latin letter needs two at least. The terms
    `besides` are kept too."""
    xp, counter = counts.xp, counts.counter
    # A category may be all that tells form letters apart, so there their copies count too.
    if not chosen and (common := counter.categories_in(_COMMON_CATEGORY)):
        places = counter.number(common)
        besides = [*besides, xp.take(places, xp.nonzero(xp.take(texts, places) > 0))]
    numbers = xp.nonzero(texts >= cutoff)
    if cutoff == 1 and not chosen:
        spare = xp.take(texts, numbers) - counter.alphanumeric(numbers)
        numbers = xp.take(numbers, xp.nonzero(spare > 0))
    # Hints must not hide that the documents are empty, or that the user's cutoff leaves nothing.
    if besides and (len(numbers) if chosen else xp.total(texts)):
        wanted = xp.zeros(len(counter))
        for some in (numbers, *besides):
            xp.put(wanted, some, xp.zeros(len(some)) + 1)
        numbers = xp.nonzero(wanted)
    if len(numbers):
        return counter.in_order(numbers)
    if xp.total(texts):
        raise CorpusError(
            f"no term is in {max(cutoff, 2)} or more documents, counting copies once: "
            "give --cutoff 1 to keep every term, which the model file will then reveal"
        )
    raise CorpusError(
        f"no term is in {cutoff} or more documents: are they empty, or all filtered out?"
    )
