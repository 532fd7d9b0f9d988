"""A batch of normalised text as one array of code points, with an EDGE around each field."""

from __future__ import annotations

import functools
import re
import sys
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, takewhile

import numpy as np

from maxent_tc.plugin import ALPHANUMERIC, EDGE, FOLD, JOIN, LATIN_WORD, UNWRAP, Normaliser

from .arrays import Array

BEYOND_UNICODE = sys.maxunicode + 1


def encode(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def decode(codes: Array) -> str:
    return str(codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass"))


class _Tables:
    """By code point. All come from the core's own definitions, which touch only the Basic
    Multilingual Plane."""

    def __init__(self) -> None:
        plane = decode(np.arange(0x10000))
        spaces = re.findall(r"\s", plane)
        self.space = self._true_for(spaces)
        self.line_break = self._true_for([c for c in spaces if c.splitlines() != [c]])
        self.alphanumeric = self._true_for(re.findall(ALPHANUMERIC, plane))
        self.latin = self._true_for(LATIN_WORD.findall(plane))
        self.folded = np.arange(BEYOND_UNICODE, dtype=np.int64)
        self.folded[: len(plane)] = encode(FOLD.apply(plane))

    @staticmethod
    def _true_for(characters: Sequence[str]) -> Array:
        table = np.zeros(BEYOND_UNICODE, bool)
        table[encode("".join(characters))] = True
        return table


tables = functools.cache(_Tables)


@functools.lru_cache(4)
def _joined(folds: tuple[Normaliser, ...]) -> Array:
    """One table, by code point, that does the work of several in turn."""
    steps = [tables().folded if each is FOLD else _swaps(each.pairs) for each in folds]
    return functools.reduce(lambda first, second: second.take(first), steps)


def split_folds(normalisers: tuple[Normaliser, ...]) -> tuple[tuple[Normaliser, ...], Array | None]:
    """The normalisers less the last ones that only swap characters, and one table for those."""
    folds = tuple(takewhile(lambda each: each is FOLD or each.pairs, reversed(normalisers)))[::-1]
    return normalisers[: len(normalisers) - len(folds)], _joined(folds) if folds else None


def _swaps(pairs: str) -> Array:
    table, codes = np.arange(BEYOND_UNICODE, dtype=np.int64), encode(pairs)
    table[codes[::2]] = codes[1::2]
    return table


def applied(normaliser: Normaliser, texts: list[str]) -> list[str]:
    """It is called only for the texts that it may change, as most have no markup."""
    if not normaliser.triggers:
        return [text and normaliser.apply(text) for text in texts]
    joined = "".join(texts)
    if not any(map(joined.__contains__, normaliser.triggers)):
        return texts
    texts, ends = list(texts), list(accumulate(map(len, texts)))
    trigger, start = re.compile(f"[{re.escape(normaliser.triggers)}]"), 0
    while found := trigger.search(joined, start):
        place = bisect_right(ends, found.start())
        texts[place], start = normaliser.apply(texts[place]), ends[place]
    return texts


def normalised(fields: list[str], normalisers: tuple[Normaliser, ...]) -> tuple[Array, Array]:
    """The code points, and where each field ends. A field that is not empty takes its length,
    plus one for the EDGE before it."""
    normalisers, folded = split_folds(normalisers)
    unwrapping = normalisers[-1] in (UNWRAP, JOIN)
    for normaliser in normalisers[: len(normalisers) - unwrapping]:
        fields = applied(normaliser, fields)
    if unwrapping:
        fields = list(map(str.strip, fields))
    codes = encode(EDGE.join(["", *filter(None, fields), ""])).astype(np.int64)
    lengths = np.fromiter(map(len, fields), np.intp, len(fields))
    ends = (lengths + (lengths > 0)).cumsum()
    if unwrapping:
        codes, ends = _unwrapped(codes, ends, normalisers[-1] is JOIN)
    return codes if folded is None else folded.take(codes), ends


def _unwrapped(codes: Array, ends: Array, joins: bool) -> tuple[Array, Array]:
    """A run of white space leaves one space, or outside Latin text it may leave none."""
    table = tables()
    spaces = table.space.take(codes).nonzero()[0]
    if not len(spaces):
        return codes, ends
    gaps = np.ones(len(spaces) + 1, bool)
    np.not_equal(spaces[1:], spaces[:-1] + 1, out=gaps[1:-1])
    firsts = gaps[:-1].nonzero()[0]
    stays = table.alphanumeric[codes[spaces[firsts] - 1]]
    stays &= table.alphanumeric[codes[spaces[gaps[1:]] + 1]]
    if not joins:
        stays |= ~np.logical_or.reduceat(table.line_break[codes[spaces]], firsts)
    codes[spaces] = ord(" ")
    goes = np.ones(len(spaces), bool)
    goes[firsts[stays]] = False
    return without(codes, ends, spaces[goes])


def without(codes: Array, bounds: Array, dropped: Array) -> tuple[Array, Array]:
    """The codes less those at some ascending places, and the bounds moved to match."""
    if not len(dropped):
        return codes, bounds
    kept = np.ones(len(codes), bool)
    kept[dropped] = False
    return codes[kept], bounds - dropped.searchsorted(bounds)
