"""Choose the vocabulary so that a model does not spell out what only one text said."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain

from ..backends.protocol import Array
from .copies import Copies
from .dataset import Dataset

DIFFERENT_TEXTS = 2  # the fewest that a term needs by default, unless it is a single character
_FORM_LETTERS = 3  # so many must have a term, and so many lack it, for it to tell them apart

_Terms = Mapping[int, "array[int]"]  # by row


def kept_terms(data: Dataset, cutoff: int | None) -> Array:
    """For each counted term, whether these documents let it into a model. Without a cutoff, a
    single character needs one text, and any other term needs two."""
    counts, xp, texts = data.counts, data.counts.xp, data.counts.df
    if cutoff == 1:
        return texts > 0
    terms = counts.terms_of(sorted({*data.copies.times, *chain.from_iterable(data.copies.linked)}))
    repeats = _repeats(data.copies, terms)
    xp.add_at(texts, xp.integers(list(repeats)), -xp.floats(list(repeats.values())))
    if cutoff:
        return texts >= cutoff
    kept = texts * (1 + counts.counter.single_characters() * DIFFERENT_TEXTS) >= DIFFERENT_TEXTS
    telling = xp.integers(sorted(_telling_form_letters_apart(data, terms, kept)))
    xp.put(kept, telling, xp.zeros(len(telling)) + 1)
    return kept


def _repeats(copies: Copies, terms: _Terms) -> Counter[int]:
    """For each term, the rows that have it without being a further text. Near-copies are one
    text. So are the rows with one body, for a term that all of them have."""
    repeats, later = Counter[int](), set[int]()
    for first, *others in copies.near:
        seen = set(terms[first])
        for row in others:
            repeats.update(seen.intersection(terms[row]))
            seen.update(terms[row])
        later.update(others)
    for group in copies.linked:
        if further := sum(row not in later for row in group) - 1:
            shared = set(terms[group[0]]).intersection(*map(terms.__getitem__, group))
            repeats.update(dict.fromkeys(shared, further))
    return repeats


def _telling_form_letters_apart(data: Dataset, terms: _Terms, kept: Array) -> set[int]:
    """Repeated texts that have the same `kept` words but different labels are form letters.
    A code or a category is then all that there is to learn from, so the rule must not drop it."""
    copies, outcomes, xp = data.copies, data.targets.outcomes, data.counts.xp
    groups = [*copies.near, *([row] for row in copies.times)]
    rows = {row for own in groups if copies.documents_in(own) >= _FORM_LETTERS for row in own}
    if len({outcomes[row] for row in rows}) < 2:
        return set()
    words, forms = xp.to_array(data.counts.counter.fingerprints() * kept, "q"), defaultdict(list)
    for row in rows:
        forms[sum(map(words.__getitem__, terms[row]))].append(row)

    telling: set[int] = set()
    for letters in forms.values():
        if len({outcomes[row] for row in letters}) > 1:
            having, total = Counter[int](), copies.documents_in(letters)
            for row in letters:
                having.update(dict.fromkeys(terms[row], copies.times.get(row, 1)))
            telling.update(t for t, n in having.items() if min(n, total - n) >= _FORM_LETTERS)
    return telling
