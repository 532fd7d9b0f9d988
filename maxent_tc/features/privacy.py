"""Choose the vocabulary so that a model does not spell out what only one text said."""

from __future__ import annotations

from collections import Counter, defaultdict

from ..backends.protocol import Array
from .copies import Copies, later_rows
from .counts import Counts
from .dataset import Dataset

DIFFERENT_TEXTS = 2  # the fewest that a term needs by default, unless it is a single character
_FORM_LETTERS = 3  # so many must have a term, and so many lack it, for it to tell them apart


def kept_terms(data: Dataset, cutoff: int | None) -> Array:
    """For each counted term, whether these documents let it into a model. Without a cutoff, a
    single character needs one text, and any other term needs two."""
    counts, xp, texts = data.counts, data.counts.xp, data.counts.df
    if cutoff == 1:
        return texts > 0
    repeats = _repeats(data.copies, counts)
    xp.add_at(texts, xp.integers(list(repeats)), -xp.floats(list(repeats.values())))
    if cutoff:
        return texts >= cutoff
    kept = texts * (1 + counts.counter.single_characters() * DIFFERENT_TEXTS) >= DIFFERENT_TEXTS
    telling = xp.integers(sorted(_telling_form_letters_apart(data, kept)))
    xp.put(kept, telling, xp.zeros(len(telling)) + 1)
    return kept


def _repeats(copies: Copies, counts: Counts) -> Counter[int]:
    """For each term, the rows that have it without being a further text. Near-copies are one
    text. So are the rows with one body, for a term that all of them have."""
    repeats, later = Counter[int](), set(later_rows(copies.near))
    for first, *others in counts.terms_by_group(copies.near):
        seen = set(first)
        for terms in others:
            repeats.update(seen.intersection(terms))
            seen.update(terms)
    mixed = [group for group in copies.linked if not later.issuperset(group[1:])]
    for group, (first, *others) in zip(mixed, counts.terms_by_group(mixed), strict=True):
        further = sum(row not in later for row in group) - 1
        repeats.update(dict.fromkeys(set(first).intersection(*others), further))
    return repeats


def _telling_form_letters_apart(data: Dataset, kept: Array) -> set[int]:
    """Repeated texts that have the same `kept` words but different labels are form letters.
    A code or a category is then all that there is to learn from, so the rule must not drop it."""
    copies, outcomes, xp = data.copies, data.targets.outcomes, data.counts.xp
    groups = [*copies.near, *([row] for row in copies.times)]
    rows = sorted(
        {row for each in groups if copies.documents_in(each) >= _FORM_LETTERS for row in each}
    )
    if len({outcomes[row] for row in rows}) < 2:
        return set()
    words, forms = xp.to_array(data.counts.counter.fingerprints() * kept, "q"), defaultdict(list)
    for row, [terms] in zip(rows, data.counts.terms_by_group([row] for row in rows), strict=True):
        forms[sum(map(words.__getitem__, terms))].append(row)

    telling: set[int] = set()
    mixed = [letters for letters in forms.values() if len({outcomes[row] for row in letters}) > 1]
    for letters, their_terms in zip(mixed, data.counts.terms_by_group(mixed), strict=True):
        having, total = Counter[int](), copies.documents_in(letters)
        for row, terms in zip(letters, their_terms, strict=True):
            having.update(dict.fromkeys(terms, copies.times.get(row, 1)))
        telling.update(t for t, n in having.items() if min(n, total - n) >= _FORM_LETTERS)
    return telling
