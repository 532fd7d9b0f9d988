"""Find near-copies among counted documents, in linear time."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from ..backends.counting import Backend, Block
from ..backends.protocol import Array

# Two texts are near-copies if they share this many distinctive terms, and this part of each one's.
_FEWEST_SHARED, _PERCENT = 8, 60
_HASHES, _FEWEST_AGREEING = 12, 6
_BANDS = [(n, (n + 5) % _HASHES) for n in range(_HASHES)]


def find_originals(
    blocks: Sequence[Block], fingerprints: Array, identical: Sequence[int], xp: Backend
) -> array[int]:
    """For each document, the first of its group. `identical` has the first with the same text."""
    sums = array("q")
    for block in blocks:
        sums += xp.to_array(xp.segment_sums(block.offsets, xp.take(fingerprints, block.terms)), "q")
    # Equal sums mean the same letters, whatever the digits and punctuation among them.
    firsts: dict[int, int] = {}
    originals = [
        firsts.setdefault(total, row) if total else identical[row] for row, total in enumerate(sums)
    ]
    repeats = [original != row for row, original in enumerate(originals)]
    leaders = _leaders(blocks, fingerprints, repeats, xp)
    return array("i", map(leaders.get, originals, originals))


def joined_by_body(originals: Sequence[int], bodies: Sequence[int]) -> array[int]:
    """For each document, the first that a chain of near-copies and equal bodies links it to.
    `bodies` has a hash of each, which is 0 for an empty one."""
    groups = array("i", originals)
    if len(set(bodies)) == len(bodies):
        return groups

    def first(row: int) -> int:
        while groups[row] != row:
            groups[row] = groups[groups[row]]
            row = groups[row]
        return row

    with_body: dict[int, int] = {}
    for row, body in enumerate(bodies):
        if body and (other := with_body.setdefault(body, row)) != row:
            earlier, later = sorted((first(row), first(other)))
            groups[later] = earlier
    return array("i", map(first, range(len(groups))))


def _most_texts(texts: int) -> int:
    """A term that more texts than this have is common, or boilerplate, and marks no copy."""
    return min(max(20, math.isqrt(texts) // 2), max(3, texts // 2))


def _leaders(
    blocks: Sequence[Block], fingerprints: Array, repeats: list[bool], xp: Backend
) -> dict[int, int]:
    """For a row that shares most of its distinctive terms with an earlier one, that one."""
    df = xp.zeros(len(fingerprints))
    for repeat, numbers, documents in xp.document_frequencies(blocks, repeats):
        if not repeat:
            xp.add_at(df, numbers, documents)
    distinctive = fingerprints * (_most_texts(repeats.count(False)) + 1 - df > 0)
    starts = [0, *accumulate(len(block.sizes) for block in blocks)]
    offsets = [xp.to_array(block.offsets, "q") for block in blocks]

    @lru_cache(maxsize=256)
    def terms_of(row: int) -> set[int]:
        number = bisect_right(starts, row) - 1
        place, ends = row - starts[number], offsets[number]
        terms = blocks[number].terms[ends[place] : ends[place + 1]]
        return set(filter(None, xp.to_array(xp.take(distinctive, terms), "q")))

    leaders: dict[int, int] = {}
    for row, earlier in xp.similar_rows(
        blocks, distinctive * (df > 1), repeats, _HASHES, _BANDS, _FEWEST_AGREEING, _FEWEST_SHARED
    ):
        if row not in leaders:
            leader = leaders.get(earlier, earlier)  # so that no chain of small changes is a group
            ours, theirs = terms_of(row), terms_of(leader)
            shared = len(ours & theirs)
            if shared >= _FEWEST_SHARED and 100 * shared >= _PERCENT * max(len(ours), len(theirs)):
                leaders[row] = leader
    return leaders
