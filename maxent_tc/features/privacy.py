"""Choose the vocabulary so that a model does not spell out what only one text said."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..backends.protocol import Array
from .counts import Counts

_FORM_LETTERS = 3  # so many must have a term, and so many lack it, for it to tell them apart


def kept_terms(counts: Counts, df: Array, cutoff: int | None) -> Array:
    """For each counted term, whether these documents let it into a model. It needs `cutoff`
    different texts: by default two, or one for a single character. `df` counts copies too."""
    if cutoff == 1:
        return df > 0
    xp, texts = counts.xp, _different_texts(counts, df)
    if cutoff:
        return texts >= cutoff
    kept = texts + counts.counter.single_characters() >= 2
    telling = xp.integers(sorted(_telling_form_letters_apart(counts, kept)))
    xp.put(kept, telling, xp.zeros(len(telling)) + 1)
    return kept


def _different_texts(counts: Counts, df: Array) -> Array:
    """Near-copies are one text. So are the rows of a group, for a term that all of them have."""
    xp, texts = counts.xp, counts.xp.copy(df)
    for _, terms, rows in _frequencies_within(counts, counts.originals):
        xp.add_at(texts, terms, 1 - rows)
    sizes = Counter(counts.groups)
    different = Counter(dict(zip(counts.originals, counts.groups, strict=True)).values())
    mixed = [group if different[group] > 1 else -1 - row for row, group in enumerate(counts.groups)]
    for group, terms, rows in _frequencies_within(counts, mixed):
        xp.add_at(texts, terms, (rows >= sizes[group]) * (1 - different[group]))
    return texts


def _frequencies_within(
    counts: Counts, groups: Sequence[int]
) -> Iterator[tuple[int, Array, Array]]:
    """For each group of several rows: its terms, and the rows that have each."""
    sizes = Counter(groups)
    rows = [row for row, group in enumerate(groups) if sizes[group] > 1]
    blocks = list(counts.blocks_of(rows))
    return counts.xp.document_frequencies(blocks, [groups[row] for row in rows])


def _telling_form_letters_apart(counts: Counts, kept: Array) -> set[int]:
    """Repeated texts that have the same `kept` words but different labels are form letters.
    A code or a category is then all that there is to learn from, so the rule must not drop it."""
    xp, documents = counts.xp, Counter[int]()
    for original, times in zip(counts.originals, counts.times, strict=True):
        documents[original] += times
    rows = [row for row, own in enumerate(counts.originals) if documents[own] >= _FORM_LETTERS]
    if len({counts.outcomes[row] for row in rows}) < 2:
        return set()
    words, forms, remaining = counts.counter.fingerprints() * kept, defaultdict(list), iter(rows)
    for block in counts.blocks_of(rows):
        sums = xp.to_array(xp.segment_sums(block.offsets, xp.take(words, block.terms)), "q")
        spans = pairwise(xp.to_array(block.offsets, "q"))
        for form, (start, end), row in zip(sums, spans, remaining, strict=False):
            forms[form].append((row, block.terms[start:end]))

    telling: set[int] = set()
    for letters in forms.values():
        if len({counts.outcomes[row] for row, _ in letters}) > 1:
            having, total = Counter[int](), sum(counts.times[row] for row, _ in letters)
            for row, terms in letters:
                having.update(dict.fromkeys(xp.to_array(terms, "q"), counts.times[row]))
            telling.update(t for t, n in having.items() if min(n, total - n) >= _FORM_LETTERS)
    return telling
