"""Count character n-grams by viewing a batch of text as an array of code points."""

from __future__ import annotations

import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from maxent_tc.plugin import (
    COUNT_STEP,
    FINGERPRINT_BITS,
    LEAD_CHARACTERS,
    WORD_MARK,
    Block,
    Extractor,
    Text,
    load_backend,
)

from .arrays import Array
from .code_points import BEYOND_UNICODE, decode, encode, normalised, tables, without
from .keys import KeyTable

# A term's key is two 21-bit halves. Halves past Unicode mark terms that are not a pair.
_HALF = 21
_NOTHING = BEYOND_UNICODE
_FIRST_WORD = _NOTHING << _HALF
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_WORTH_RETURNING = 30_000  # numbers
_ZONE_BITS = 2
_ZONES = np.arange(3)


class CharacterCounter:
    def __init__(self, extractor: Extractor, terms: Sequence[str] | None) -> None:
        self._normalisers, self._latin = extractor.normalisers, tables().latin
        self._extractor, self._growing = extractor, terms is None
        self._table = KeyTable()
        self._characters = np.full(_NOTHING, -1, np.int32)  # looked up directly, without hashing
        self._words: dict[str, int] = {}
        if terms:
            self._add_vocabulary(terms)

    def __len__(self) -> int:
        return self._table.size

    def _keys_of(self, terms: Sequence[str]) -> tuple[Array, Array, Array, Array]:
        """Each term's key and first character, whether that is all, and whether it is a word."""
        first, second, alone, is_word = spellings(terms)
        return first << _HALF | np.where(alone, _NOTHING, second), first, alone, is_word

    def number(self, terms: Sequence[str]) -> Array:
        keys, first, alone, is_word = self._keys_of(terms)
        numbers, words = np.empty(len(terms), np.intp), is_word.nonzero()[0]
        numbers[alone & ~is_word] = self._number_characters(first[alone & ~is_word])
        numbers[~alone & ~is_word] = self._number_keys(keys[~alone & ~is_word])
        numbers[words] = self._number_words([terms[place] for place in words.tolist()])
        return numbers

    def _add_vocabulary(self, terms: Sequence[str]) -> None:
        keys, first, alone, is_word = self._keys_of(terms)
        words = is_word.nonzero()[0]
        keys[words] = _FIRST_WORD + words.astype(np.int64)
        self._words = {terms[number]: number for number in words.tolist()}
        characters = (alone & ~is_word).nonzero()[0]
        self._characters[first[characters]] = characters
        self._table.add(keys)

    def terms(self, numbers: Array) -> list[str]:
        keys = self._table.keys[numbers]
        codes = np.stack([keys >> _HALF, keys & (2**_HALF - 1), np.full(len(keys), ord("\n"))], 1)
        words = (keys >= _FIRST_WORD).nonzero()[0]
        codes[words, :2] = _NOTHING
        terms = decode(codes[codes < _NOTHING]).split("\n")[:-1]
        by_number = dict(zip(self._words.values(), self._words, strict=True))
        for place, number in zip(words.tolist(), numbers[words].tolist(), strict=True):
            terms[place] = by_number[number]
        return terms

    def _halves(self, numbers: Array | slice) -> tuple[Array, Array]:
        """A word has nothing in either half."""
        keys = self._table.keys[numbers]
        words = keys >= _FIRST_WORD
        keys = np.where(words, _FIRST_WORD | _NOTHING, keys)
        return keys >> _HALF, keys & 2**_HALF - 1

    def fingerprints(self) -> Array:
        python = load_backend("python")
        codes = (self._characters >= 0).nonzero()[0]
        letter = np.zeros(_NOTHING + 1, bool)
        letter[codes] = list(map(str.isalpha, decode(codes)))
        first, second = self._halves(slice(len(self)))
        keys = self._table.keys[: len(self)].view(np.uint64) * _MULTIPLIER
        keys = (keys ^ keys >> np.uint64(32)) * _MULTIPLIER >> np.uint64(64 - FINGERPRINT_BITS)
        found: Array = keys.view(np.int64) * (
            letter[first] & (letter[second] | (second == _NOTHING))
        )
        words = python.counter(self._extractor, {}, list(self._words)).fingerprints()
        found[list(self._words.values())] = python.to_array(words, "q")
        return found

    def single_characters(self) -> Array:
        found = np.zeros(len(self), bool)
        found[self._characters[self._characters >= 0]] = True
        found[[number for word, number in self._words.items() if len(word) == 1]] = True
        return found

    def in_order(self, numbers: Array) -> Array:
        first, second = self._halves(numbers)
        keys = first << _HALF | np.where(second == _NOTHING, 0, second + 1)
        # No other term starts with a Latin letter, so a word needs only its rank among the words.
        words = (first == _NOTHING).nonzero()[0]
        spelt = self.terms(numbers[words])
        ranked = sorted(range(len(spelt)), key=spelt.__getitem__)
        keys <<= _HALF - 1
        keys[words[ranked]] = [
            (ord(spelt[place][0]) << 2 * _HALF - 1) + rank for rank, place in enumerate(ranked)
        ]
        return numbers.take(keys.argsort())

    def count(self, texts: Sequence[Text]) -> Block:
        codes, words, *bounds = self._cut(texts)
        return self._tally(*self._numbered(codes, words), *bounds)

    def count_each(self, batches: Iterable[Sequence[Text]]) -> Iterator[Block]:
        """Numbering mostly waits for memory, so a second thread does that for the next batch."""
        waiting: list[Callable[[], Block]] = []
        with ThreadPoolExecutor(1) as helper:
            for codes, words, *bounds in map(self._cut, batches):
                numbered = helper.submit(self._numbered, codes, words)
                if waiting:
                    yield waiting.pop()()
                waiting.append(partial(self._tally_when_done, numbered, bounds))
            yield from (tally() for tally in waiting)

    def _tally_when_done(self, numbered: Future[Any], bounds: Sequence[Array]) -> Block:
        return self._tally(*numbered.result(), *bounds)

    def _cut(self, texts: Sequence[Text]) -> tuple[Array, list[str], Array, Array]:
        """The code points, the Latin words, and where each zone ends among either."""
        codes, ends = normalised(list(chain.from_iterable(texts)), self._normalisers)
        # Where each document's title, lead and rest end.
        bounds = np.zeros(3 * len(texts) + 1, np.intp)
        bounds[1::3], bounds[3::3] = ends[::2], ends[1::2]
        bounds[2::3] = np.minimum(ends[::2] + (LEAD_CHARACTERS + 1), ends[1::2])

        words: list[str] = []
        word_bounds = bounds * 0
        letters = self._latin.take(codes).nonzero()[0]
        if len(letters):
            first = np.ones(len(letters), bool)
            np.not_equal(letters[1:], letters[:-1] + 1, out=first[1:])
            spaced = np.full(2 * len(letters), ord(" "))
            spaced[np.arange(len(letters)) + first.cumsum() - 1] = codes[letters]
            words = decode(spaced).split()
            starts = letters[first]
            word_bounds = starts.searchsorted(bounds)
            codes[starts] = ord(WORD_MARK)
            codes, bounds = without(codes, bounds, letters[~first])
        return codes, words, bounds, word_bounds

    def _numbered(self, codes: Array, words: list[str]) -> tuple[Array, Array, Array]:
        characters, pairs = self._number_characters(codes[:-1]), self._number_pairs(codes)
        return characters, pairs, self._number_words(words)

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
        return self._number_keys(keys)

    def _number_keys(self, keys: Array) -> Array:
        numbers = self._table.find(keys)
        if self._growing and len(missing := (numbers < 0).nonzero()[0]):
            keys = keys[missing]
            self._table.add(distinct(keys))
            numbers[missing] = self._table.find(keys)
        return numbers

    def _number_words(self, words: list[str]) -> Array:
        if not words:
            return self._characters[:0]
        if self._growing and (
            new := [word for word in dict.fromkeys(words) if word not in self._words]
        ):
            fresh = np.arange(len(self), len(self) + len(new), dtype=np.int64)
            self._words.update(zip(new, fresh.tolist(), strict=True))
            self._table.add(_FIRST_WORD + fresh)
        return np.fromiter(map(self._words.get, words, repeat(-1)), np.int32, len(words))

    def _tally(
        self, characters: Array, pairs: Array, latin: Array, bounds: Array, word_bounds: Array
    ) -> Block:
        """Sort the tokens by (document, term, zone): a run is one word, and it starts with the
        zone of its first appearance. An unknown term's -1 sets every bit, and sorts last."""
        documents, term_bits = len(bounds) // 3, len(self).bit_length()
        shift = term_bits + _ZONE_BITS
        fits = shift + documents.bit_length() <= 32  # narrow keys sort twice as fast
        signed, unsigned = (np.int32, np.uint32) if fits else (np.int64, np.uint64)
        rows = np.arange(documents, dtype=np.int64)[:, None]
        tags = (rows << shift | _ZONES).astype(signed).ravel()
        keys: Array = np.concatenate([characters, pairs, latin], dtype=signed)
        keys <<= _ZONE_BITS
        keys[: 2 * len(pairs)].reshape(2, len(pairs))[:] |= tags.repeat(bounds[1:] - bounds[:-1])
        if len(latin):
            keys[2 * len(pairs) :] |= tags.repeat(word_bounds[1:] - word_bounds[:-1])
        keys = keys.view(unsigned)
        keys.sort()

        firsts: Array = np.arange(documents + 1, dtype=unsigned)
        firsts <<= unsigned(shift)
        keys = keys[: keys.searchsorted(firsts[-1])]
        words = keys >> _ZONE_BITS
        changes = np.ones(len(keys) + 1, bool)
        np.not_equal(words[1:], words[:-1], out=changes[1:-1])
        runs = changes.nonzero()[0]
        keys = keys.take(runs[:-1])
        postings: Array = (runs[1:] - runs[:-1]).astype(np.int32)
        postings *= COUNT_STEP
        postings |= (keys & 3).view(signed)
        terms = (keys >> _ZONE_BITS & 2**term_bits - 1).view(signed).astype(np.int32, copy=False)
        if self._growing:  # training keeps every block, until it has made rows of them
            narrow = postings.max(initial=0) < 2**15
            terms, postings = (
                _returnable(terms, np.int32),
                _returnable(postings, np.int16 if narrow else np.int32),
            )
        tokens = 2 * bounds[::3] + word_bounds[::3]
        return Block(keys.searchsorted(firsts), terms, postings, {}, tokens[1:] - tokens[:-1])


def _returnable(values: Array, kind: type) -> Array:
    """A copy whose memory goes back to the system when it is freed, which malloc's would not."""
    if len(values) < _WORTH_RETURNING:
        return values.astype(kind)
    copy: Array = np.frombuffer(mmap.mmap(-1, len(values) * np.dtype(kind).itemsize), kind)
    copy[:] = values
    return copy


def spellings(terms: Sequence[str]) -> tuple[Array, Array, Array, Array]:
    """Each term's first two code points, whether it has only one, and whether it is a word."""
    codes = encode("\n".join(terms) + "\n\n").astype(np.int64)
    ends = (codes == ord("\n")).nonzero()[0][:-1]
    starts = np.concatenate([[0], ends[:-1] + 1])
    first, lengths = codes[starts], ends - starts
    return first, codes[starts + 1], lengths == 1, tables().latin[first] | (lengths > 2)


def distinct(values: Array) -> Array:
    """Like np.unique, which is several times slower since it took to hashing."""
    values = np.sort(values)
    return values[np.concatenate([[True], values[1:] != values[:-1]])] if len(values) else values
