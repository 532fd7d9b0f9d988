"""Find the documents that repeat each other, exactly or nearly, in linear time."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, compress, count
from operator import ne
from typing import NamedTuple

from .counts import Counts, df_of

# Two texts are near-copies if they share this many distinctive terms, and this part of each one's.
_FEWEST_SHARED, _PERCENT = 8, 60
_HASHES, _FEWEST_AGREEING = 12, 6
_BANDS = [(n, (n + 5) % _HASHES) for n in range(_HASHES)]

Groups = list[list[int]]  # each has two rows or more, ascending


class Copies(NamedTuple):
    identical: Groups  # in every field and category: training counts these once
    near: Groups  # near-copies, whatever their categories: one text, for the rule on rare terms
    linked: Groups  # those, and rows that share a wording: the same text, for any figure
    fingerprints: Sequence[int]  # of each row's letters: an order that is not that of the file
    times: Mapping[int, int] = {}  # for a row that its copies were merged into, their number

    def take(self, rows: Sequence[int]) -> Copies:
        wanted = {*self.times, *chain.from_iterable(self.linked)}
        places = {row: place for place, row in enumerate(rows) if row in wanted}

        def remaining(groups: Groups) -> Groups:
            kept = ([places[row] for row in group if row in places] for group in groups)
            return [group for group in kept if len(group) > 1]

        times = {places[row]: times for row, times in self.times.items() if row in places}
        groups = remaining(self.identical), remaining(self.near), remaining(self.linked)
        return Copies(*groups, array("q", map(self.fingerprints.__getitem__, rows)), times)

    def documents_in(self, rows: Iterable[int]) -> int:
        return sum(self.times.get(row, 1) for row in rows)


def fingerprints_of(counts: Counts) -> array[int]:
    """Equal ones mean the same letters, whatever the digits and punctuation among them."""
    xp, fingerprints, sums = counts.xp, counts.counter.fingerprints(), array("q")
    for block in counts.blocks:
        sums += xp.to_array(xp.segment_sums(block.offsets, xp.take(fingerprints, block.terms)), "q")
    return sums


def find_copies(counts: Counts, identical: Groups, wordings: Sequence[int]) -> Copies:
    """`wordings` has two hashes for each row: those of `wordings_of`."""
    sums = fingerprints_of(counts)
    same_letters = joined(identical, groups_of(sums))
    near = joined(same_letters, _similar(counts, later_rows(same_letters)))
    return Copies(identical, near, joined(near, _sharing(wordings)), sums)


def _sharing(wordings: Sequence[int]) -> Groups:
    bodies, wholes = wordings[::2], wordings[1::2]
    if bodies == wholes:  # there are no titles
        return groups_of(bodies)
    groups = (sorted({place // 2 for place in group}) for group in groups_of(wordings))
    return [rows for rows in groups if len(rows) > 1]


def groups_of(keys: Sequence[Hashable]) -> Groups:
    """The rows that have equal keys. A key of 0 stands for none."""
    if len(set(keys)) == len(keys):
        return []
    firsts, later = dict[Hashable, int](), defaultdict[int, list[int]](list)
    originals = list(map(firsts.setdefault, keys, count()))
    for row in compress(count(), map(ne, originals, count())):
        if keys[row]:
            later[originals[row]].append(row)
    return [[first, *others] for first, others in later.items()]


def joined(*groupings: Groups) -> Groups:
    """Groups that have a row in common become one."""
    group_of: dict[int, list[int]] = {}
    for rows in chain.from_iterable(groupings):
        parts = [group_of.setdefault(row, [row]) for row in rows]
        largest = max(parts, key=len)
        for part in parts:
            if group_of[part[0]] is not largest:
                largest += part
                group_of.update(dict.fromkeys(part, largest))
    return sorted(sorted(group) for row, group in group_of.items() if row == group[0])


def later_rows(groups: Groups) -> list[int]:
    """All but the first of each group, ascending."""
    return sorted(row for group in groups for row in group[1:])


def _most_texts(texts: int) -> int:
    """A term that more texts than this have is common, or boilerplate, and marks no copy."""
    return min(max(20, math.isqrt(texts) // 2), max(3, texts // 2))


def _similar(counts: Counts, repeats: list[int]) -> Groups:
    """Pairs of a row and an earlier one with which it shares most of its distinctive terms."""
    xp, skipped = counts.xp, [False] * counts.documents
    for row in repeats:
        skipped[row] = True
    df = counts.df - df_of(list(counts.blocks_of(repeats)), len(counts.counter), xp)
    most = _most_texts(counts.documents - len(repeats))
    distinctive = counts.counter.fingerprints() * (most + 1 - df > 0)
    pairs = xp.similar_rows(
        counts.blocks,
        *(distinctive * (df > 1), skipped, _HASHES, _BANDS, _FEWEST_AGREEING, _FEWEST_SHARED),
    )
    terms = counts.terms_of(sorted(set(chain.from_iterable(pairs))), xp.nonzero(distinctive))

    leaders: dict[int, int] = {}
    for row, earlier in pairs:
        if row not in leaders:
            leader = leaders.get(earlier, earlier)  # so that no chain of small changes is a group
            ours, theirs = terms[row], terms[leader]
            shared = len(set(ours).intersection(theirs))
            if shared >= _FEWEST_SHARED and 100 * shared >= _PERCENT * max(len(ours), len(theirs)):
                leaders[row] = leader
    return [[leader, row] for row, leader in leaders.items()]
