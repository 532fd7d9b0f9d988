"""Count character n-grams by viewing a batch of text as an array of code points."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from maxent_tc.plugin import (
    EDGE,
    FOLD,
    LATIN_WORD,
    LEAD_CHARACTERS,
    PROFILE_STEP,
    WORD_MARK,
    Array,
    Block,
    Extractor,
    Text,
)

from .keys import KeyTable

# A term's key is two 21-bit halves. Halves past Unicode mark terms that are not a pair.
_HALF = 21
_NOTHING = sys.maxunicode + 1
_FIRST_WORD = _NOTHING << _HALF
_ZONE_BITS = 2


def _encode(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _decode(codes: Array) -> str:
    return str(codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass"))


@functools.cache
def _tables(folding: bool) -> tuple[Array, Array]:
    """By code point: what it folds to, and whether it is a Latin letter. Both come from the
    core's own definitions, which touch only the Basic Multilingual Plane."""
    folded = np.arange(_NOTHING, dtype=np.int32)
    plane = _decode(folded[:0x10000])
    if folding:
        folded[:0x10000] = _encode(FOLD.apply(plane))
    latin = np.zeros(_NOTHING, bool)
    latin[_encode("".join(LATIN_WORD.findall(plane)))] = True
    return folded, latin


class CharacterCounter:
    def __init__(self, extractor: Extractor, terms: Sequence[str] | None) -> None:
        folding = extractor.normalisers[-1:] == (FOLD,)
        if folding:
            extractor = replace(extractor, normalisers=extractor.normalisers[:-1])
        self._normalisers = [normaliser.apply for normaliser in extractor.normalisers]
        self._folded, self._latin = _tables(folding)
        self._growing = terms is None
        self._table = KeyTable()
        self._characters = np.full(_NOTHING, -1, np.int32)  # looked up directly, without hashing
        self._words: dict[str, int] = {}
        if terms:
            self._add_vocabulary(terms)

    def __len__(self) -> int:
        return self._table.size

    def _add_vocabulary(self, terms: Sequence[str]) -> None:
        codes = _encode("\n".join(terms) + "\n\n").astype(np.int64)
        ends = (codes == ord("\n")).nonzero()[0][:-1]
        starts = np.concatenate([[0], ends[:-1] + 1])
        first, alone = codes[starts], ends - starts == 1
        keys = first << _HALF | np.where(alone, _NOTHING, codes[starts + 1])
        is_word = self._latin[first] | (ends - starts > 2)
        words = is_word.nonzero()[0]
        keys[words] = _FIRST_WORD + words
        self._words = {terms[number]: number for number in words.tolist()}
        characters = (alone & ~is_word).nonzero()[0]
        self._characters[first[characters]] = characters
        self._table.add(keys)

    def terms(self, numbers: Array) -> list[str]:
        keys = self._table.keys[numbers]
        codes = np.stack([keys >> _HALF, keys & (2**_HALF - 1), np.full(len(keys), ord("\n"))], 1)
        words = (keys >= _FIRST_WORD).nonzero()[0]
        codes[words, :2] = _NOTHING
        terms = _decode(codes[codes < _NOTHING]).split("\n")[:-1]
        by_number = dict(zip(self._words.values(), self._words, strict=True))
        for place, number in zip(words.tolist(), numbers[words].tolist(), strict=True):
            terms[place] = by_number[number]
        return terms

    def count(self, texts: Sequence[Text]) -> Block:
        fields = list(chain.from_iterable(texts))
        for normalise in self._normalisers:
            fields = [field and normalise(field) for field in fields]
        # Each field that is not empty takes its length, plus one for the EDGE before it.
        codes = self._folded.take(_encode(EDGE.join(["", *filter(None, fields), ""])))
        lengths = np.fromiter(map(len, fields), np.int64, len(fields))
        lengths += lengths > 0
        zone_lengths = np.zeros((len(texts), 2**_ZONE_BITS), np.int64)
        zone_lengths[:, 0] = lengths[::2]
        zone_lengths[:, 1] = np.minimum(lengths[1::2], LEAD_CHARACTERS + 1)
        zone_lengths[:, 2] = lengths[1::2] - zone_lengths[:, 1]
        places = np.arange(zone_lengths.size, dtype=np.int32).repeat(zone_lengths.ravel())

        words: list[str] = []
        word_places = places[:0]
        latin = self._latin.take(codes)
        if latin.any():
            inside = np.zeros(len(codes), bool)  # after a letter
            inside[1:] = latin[:-1]
            words = _decode(np.where(latin, codes, ord(" "))[latin | inside]).split()
            starts = (latin > inside).nonzero()[0]
            word_places = places[starts]
            codes[starts] = ord(WORD_MARK)
            kept = ~(latin & inside)
            codes, places = codes[kept], places[kept[:-1]]

        codes = codes.astype(np.int64)
        numbers = [self._number_characters(codes[:-1]), self._number_pairs(codes)]
        numbers.append(self._number_words(words))
        return self._tally(numbers, [places, places, word_places], len(texts))

    def _number_characters(self, codes: Array) -> Array:
        numbers = self._characters.take(codes)
        if self._growing and len(new := distinct(codes[numbers < 0])):
            self._characters[new] = np.arange(len(self), len(self) + len(new))
            self._table.add(new << _HALF | _NOTHING)
            numbers = self._characters.take(codes)
        return numbers

    def _number_pairs(self, codes: Array) -> Array:
        keys = codes[:-1] << _HALF
        keys |= codes[1:]
        numbers = self._table.find(keys)
        if self._growing and len(missing := (numbers < 0).nonzero()[0]):
            keys = keys[missing]
            self._table.add(distinct(keys))
            numbers[missing] = self._table.find(keys)
        return numbers

    def _number_words(self, words: list[str]) -> Array:
        if self._growing and (
            new := [word for word in dict.fromkeys(words) if word not in self._words]
        ):
            fresh = np.arange(len(self), len(self) + len(new))
            self._words.update(zip(new, fresh.tolist(), strict=True))
            self._table.add(_FIRST_WORD + fresh)
        return np.fromiter(map(self._words.get, words, repeat(-1)), np.int32, len(words))

    def _tally(self, numbers: list[Array], places: list[Array], documents: int) -> Block:
        """Sort the tokens by (document, term, zone): a run is one word, and it starts with the
        zone of its first appearance. An unknown term's -1 sets every bit, and sorts last."""
        term_bits = len(self).bit_length()
        shift = term_bits + _ZONE_BITS
        fits = shift + documents.bit_length() <= 32  # narrow keys sort twice as fast
        signed, unsigned = (np.int32, np.uint32) if fits else (np.int64, np.uint64)
        every_place: Array = np.arange(documents << _ZONE_BITS, dtype=signed)
        tags = every_place >> _ZONE_BITS << shift | every_place & 3
        keys: Array = np.concatenate(numbers, dtype=signed)
        keys <<= _ZONE_BITS
        character_tags = tags.take(places[0])
        keys |= np.concatenate([character_tags, character_tags, tags.take(places[2])])
        keys = keys.view(unsigned)
        keys.sort()

        firsts: Array = np.arange(documents + 1, dtype=unsigned)
        firsts <<= unsigned(shift)
        keys = keys[: keys.searchsorted(firsts[-1])]
        words = keys >> _ZONE_BITS
        changes = np.ones(len(keys) + 1, bool)
        np.not_equal(words[1:], words[:-1], out=changes[1:-1])
        bounds = changes.nonzero()[0]
        keys = keys.take(bounds[:-1])
        profiles = (bounds[1:] - bounds[:-1]).astype(np.int32)
        profiles *= PROFILE_STEP
        profiles |= (keys & 3).astype(np.int32)
        terms = (keys >> _ZONE_BITS & 2**term_bits - 1).astype(np.int32)

        edges = every_place[:: 2**_ZONE_BITS]
        ends = [np.append(part.searchsorted(edges), len(part)) for part in (places[0], places[2])]
        sizes = np.diff(2 * ends[0] + ends[1])
        return Block(keys.searchsorted(firsts), terms, profiles, {}, sizes)


def distinct(values: Array) -> Array:
    """Like np.unique, which is several times slower since it took to hashing."""
    values = np.sort(values)
    return values[np.concatenate([[True], values[1:] != values[:-1]])] if len(values) else values
