"""Count the character n-grams of a text in a few calls. `character_ngrams` defines them."""

from __future__ import annotations

import collections
from itertools import chain
from operator import add

from .segment import EDGE, LATIN_WORD, WORD_MARK
from .terms import LEAD_CHARACTERS


def count_characters(title: str, *bodies: str) -> tuple[dict[str, int], int, int]:
    """Each term's count in these normalised texts, and the number of terms in title and lead.

    A dict keeps the order of first appearance, so those of the title come first, then the leads'.
    """
    if not title and len(bodies) == 1 and 0 < len(bodies[0]) <= LEAD_CHARACTERS:
        # A Counter costs as much to make as a headline does to count, and few terms repeat here.
        terms = _ngrams(bodies[0])
        counts = dict.fromkeys(terms, 0)
        for term in terms:
            counts[term] += 1
        return counts, 0, len(counts)
    counts = collections.Counter(_ngrams(title) if title else None)
    in_title, rests = len(counts), []
    for body in filter(None, bodies):
        if len(body) <= LEAD_CHARACTERS:
            counts.update(_ngrams(body))
            continue
        parts = LATIN_WORD.split(body)
        lead, in_lead = LATIN_WORD.subn(WORD_MARK, body[:LEAD_CHARACTERS])
        stream = [EDGE, *WORD_MARK.join(parts[::2]), EDGE]
        words, end = parts[1::2], len(lead) + 1
        counts.update(chain(stream[:end], map(add, stream, stream[1 : end + 1]), words[:in_lead]))
        rest = stream[end:-1]
        rests += [rest, map(add, rest, stream[end + 1 :]), words[in_lead:]]
    in_lead = len(counts) - in_title
    if rests:
        counts.update(chain(*rests))
    return counts, in_title, in_lead


def _ngrams(text: str) -> list[str]:
    parts = LATIN_WORD.split(text)
    stream = [EDGE, *WORD_MARK.join(parts[::2])]
    return [*stream, *map(add, stream, stream[1:]), stream[-1] + EDGE, *parts[1::2]]
