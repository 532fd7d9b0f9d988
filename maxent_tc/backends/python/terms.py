"""Count terms with dictionaries."""

from __future__ import annotations

import collections
import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, repeat
from numbers import Real
from typing import Any

from ...document import Text
from ...errors import PluginError
from ...features.template.attributes import Attribute
from ...features.text.characters import count_characters
from ...features.text.terms import LEAD, REST, TITLE, Extractor, Word
from ..counting import COUNT_STEP, FINGERPRINT_BITS, Block, Categories
from .arrays import Grid, pick
from .blocks import without_unknown

_MULTIPLIER, _WORD = 0x9E3779B97F4A7C15, 2**64 - 1


def _fingerprint(term: str) -> int:
    """Characters and pairs take only arithmetic, which a backend can do on whole arrays."""
    if len(term) > 2:
        import hashlib  # not at the top: it loads OpenSSL, which classifying has no use for

        key = int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), "big")
    else:
        key = ord(term[0]) << 21 | (ord(term[1]) if len(term) == 2 else 0x110000)
    key = key * _MULTIPLIER & _WORD
    return ((key ^ key >> 32) * _MULTIPLIER & _WORD) >> 64 - FINGERPRINT_BITS


class TermCounter:
    def __init__(
        self, extractor: Extractor, extras: Mapping[str, Attribute], terms: Sequence[str] | None
    ) -> None:
        self.extractor, self.extras, self.growing = extractor, extras, terms is None
        self.in_bulk = extractor.is_plain_characters and not extras
        self.numbers: dict[str, int] = (
            collections.defaultdict(count().__next__)
            if terms is None
            else dict(zip(terms, count(), strict=False))
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def terms(self, numbers: Any) -> list[str]:
        return list(pick(list(self.numbers), numbers.data))

    def number(self, terms: Sequence[str]) -> Grid:
        return Grid(array("q", pick(self.numbers, terms)))

    def fingerprints(self) -> Grid:
        return Grid(array("q", (_fingerprint(t) if t.isalpha() else 0 for t in self.numbers)))

    def single_characters(self) -> Grid:
        return Grid([len(term) == 1 for term in self.numbers])

    def in_order(self, numbers: Any) -> Grid:
        return Grid(array("q", sorted(numbers.data, key=list(self.numbers).__getitem__)))

    def count(self, texts: Sequence[Text]) -> Block:
        offsets, terms, postings, sizes = array("q", [0]), array("i"), array("i"), array("q")
        extras: dict[str, list[Any]] = {name: [] for name in self.extras}
        for title, body in texts:
            counts, zones = self._count_one(title, body, extras)
            if self.growing:
                terms.fromlist(list(pick(self.numbers, counts)))
            else:
                terms.fromlist(list(map(self.numbers.get, counts, repeat(-1))))
            entries = zip(counts.values(), zones, strict=False)
            postings.fromlist([times * COUNT_STEP + zone for times, zone in entries])
            offsets.append(len(terms))
            sizes.append(sum(counts.values()))
        columns = {name: _column(name, self.extras[name], extras[name]) for name in extras}
        block = Block(Grid(offsets), Grid(terms), Grid(postings), columns, Grid(sizes))
        return block if self.growing else without_unknown(block, terms)

    def _count_one(
        self, title: str, body: str, extras: dict[str, list[Any]]
    ) -> tuple[dict[str, int], Iterable[int]]:
        if self.in_bulk:
            normalise = self.extractor.normalise
            counts, in_title, in_lead = count_characters(
                title and normalise(title), normalise(body)
            )
            return counts, chain(repeat(TITLE, in_title), repeat(LEAD, in_lead), repeat(REST))
        words = self.extractor.words(title, body).values()
        if extras:  # a word's offset counts in the normalised text
            title, body = self.extractor.normalise(title), self.extractor.normalise(body)
        for name, values in extras.items():
            values += _read(name, self.extras[name], words, title, body)
        return {word.term: word.count for word in words}, [word.zone for word in words]


def _read(
    name: str, attribute: Attribute, words: Iterable[Word], title: str, body: str
) -> list[Any]:
    if attribute.read is None:
        raise PluginError(f"the attribute {name!r} has no `read` function")
    return [attribute.read(word, title, body) for word in words]


def _column(name: str, attribute: Attribute, values: list[Any]) -> Grid | Categories:
    distinct = dict(zip(dict.fromkeys(values), count(), strict=False))
    for value in distinct:
        if attribute.kind == "category":
            allowed = isinstance(value, str) and value in (attribute.categories or (value,))
        else:
            allowed = isinstance(value, Real) and attribute.lowest <= float(value) < math.inf
        if not allowed:
            raise PluginError(f"the attribute {name!r} gave {value!r}, which it does not declare")
    if attribute.kind == "category":
        return Categories(Grid(array("i", map(distinct.__getitem__, values))), list(distinct))
    return Grid(array("d", values))
