"""Find the documents that repeat each other, exactly or nearly, in linear time."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from operator import mul, ne
from typing import NamedTuple

from ..backends.counting import Backend, Block
from ..backends.protocol import Array
from .counts import Counts

# Two texts are near-copies if they share this many distinctive terms, and this part of each one's.
_FEWEST_SHARED, _PERCENT = 8, 60
_HASHES, _FEWEST_AGREEING = 12, 6
_BANDS = [(n, (n + 5) % _HASHES) for n in range(_HASHES)]
_PAIRS_AT_A_TIME = 5000  # whose terms are held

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
    sums = array("q")
    for some in counts.by_row(_sums, counts.counter.fingerprints()):
        sums += counts.xp.to_array(some, "q")
    return sums


def _sums(block: Block, fingerprints: Array, xp: Backend) -> Array:
    return xp.segment_sums(block.offsets, xp.take(fingerprints, block.terms))


def find_copies(counts: Counts, wholes: Sequence[int], wordings: Sequence[int]) -> Copies:
    """`wholes` has a hash of each row, and `wordings` two: those of `wordings_of`."""
    xp, sums = counts.xp, fingerprints_of(counts)
    identical = _groups_of(wholes, xp)
    same_letters = joined(identical, _groups_of(sums, xp))
    near = joined(same_letters, _similar(counts, later_rows(same_letters)))
    return Copies(identical, near, joined(near, _sharing(wordings, xp)), sums)


def _sharing(wordings: Sequence[int], xp: Backend) -> Groups:
    keys = array("q", wordings)
    keys[1::2] = array("q", map(mul, keys[1::2], map(ne, keys[::2], keys[1::2])))  # each only once
    return [sorted({place // 2 for place in group}) for group in _groups_of(keys, xp)]


def _groups_of(keys: Sequence[int], xp: Backend) -> Groups:
    """The rows that have equal keys. A key of 0 stands for none."""
    rows, firsts = (xp.to_array(each, "q") for each in xp.earlier_equals(xp.integers(keys)))
    later = defaultdict[int, list[int]](list)
    for first, row in sorted(zip(firsts, rows, strict=True)):
        later[first].append(row)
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
    xp = counts.xp
    df = counts.df - counts.df_of_rows(repeats)
    most = _most_texts(counts.documents - len(repeats))
    distinctive = counts.counter.fingerprints() * (most + 1 - df > 0)
    hashes = [array("i") for _ in range(_HASHES)]  # 31 bits of each tell them apart well enough
    for table in counts.by_row(_min_hashes, distinctive * (df > 1)):
        cells = xp.to_array(xp.flat(table) % 2**31, "i")
        for number, column in enumerate(hashes):
            column += cells[number::_HASHES]
    for column, row in product(hashes, repeats):
        column[row] = 0

    pairs = sorted(set(_agreeing(hashes, xp)))
    # A row is compared with the leader of the earlier one, so that no chain of changes is a group.
    leaders: dict[int, int] = {}
    among = xp.nonzero(distinctive)
    for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
        some = pairs[start : start + _PAIRS_AT_A_TIME]
        rows = {*chain.from_iterable(some), *(leaders.get(earlier, earlier) for _, earlier in some)}
        terms = counts.terms_of(sorted(rows), among)
        for row, earlier in some:
            if row not in leaders and _are_near(terms[row], terms[leaders.get(earlier, earlier)]):
                leaders[row] = leaders.get(earlier, earlier)
    return [[leader, row] for row, leader in leaders.items()]


def _min_hashes(block: Block, fingerprints: Array, xp: Backend) -> Array:
    return xp.min_hashes(block, fingerprints, _HASHES, _FEWEST_SHARED)


def _agreeing(hashes: Sequence[array[int]], xp: Backend) -> Iterator[tuple[int, int]]:
    """Each row, with the first that has the same two hashes in some band, if many more agree."""
    for left, right in _BANDS:
        rows, firsts = xp.earlier_equals(
            xp.integers(hashes[left]) * 2**31 + xp.integers(hashes[right])
        )
        differing = xp.zeros(len(rows))
        for column in map(xp.integers, hashes):
            differing = differing + (abs(xp.take(column, rows) - xp.take(column, firsts)) > 0)
        close = xp.nonzero(_HASHES - differing >= _FEWEST_AGREEING)
        yield from zip(
            *(xp.to_array(xp.take(each, close), "q") for each in (rows, firsts)), strict=True
        )


def _are_near(ours: Sequence[int], theirs: Sequence[int]) -> bool:
    shared = len(set(ours).intersection(theirs))
    return shared >= _FEWEST_SHARED and 100 * shared >= _PERCENT * max(len(ours), len(theirs))
