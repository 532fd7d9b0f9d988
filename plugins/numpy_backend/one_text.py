"""Count the character n-grams of one text, in as few array calls as possible."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from maxent_tc.plugin import COUNT_STEP, EDGE, LEAD_CHARACTERS, WORD_MARK, Extractor

from .arrays import Array
from .characters import spellings
from .code_points import BEYOND_UNICODE, decode, encode, split_folds, tables

_ZONES = np.tile(np.arange(3, dtype=np.int32), 3)  # of the characters, the pairs and the words
# An operation with a Python number takes twice as long as one with an array.
_ZONE_BITS, _ZONE_MASK, _COUNT_STEP = (np.array(n, np.int32) for n in (2, 3, COUNT_STEP))


class _PairTable:
    """A square table that keeps only its blocks with a number in them. The rest of it is 0."""

    def __init__(self, side: int, firsts: Array, seconds: Array, numbers: Array) -> None:
        bits = int(side / (len(numbers) + 1) ** 0.5).bit_length()  # the least memory in all
        self._side, self._bits, self._mask = (
            np.array(n, np.int64) for n in (side, bits, 2**bits - 1)
        )
        places = firsts.astype(np.int64) * side + seconds
        used, blocks = np.unique(places >> bits, return_inverse=True)
        self._starts = np.zeros((side * side >> bits) + 1, np.int32)
        self._starts[used] = np.arange(1, len(used) + 1) << bits
        self._cells = np.zeros(len(used) + 1 << bits, np.int32)
        self._cells[blocks + 1 << bits | places & self._mask] = numbers

    def of_neighbours(self, characters: Array) -> Array:
        places = characters[:-1] * self._side
        places += characters[1:]
        starts = self._starts.take(places >> self._bits)
        places &= self._mask
        places += starts
        return self._cells.take(places)


class OneTextCounter:
    """It has its own numbers for the terms, all under `size`. Characters come first, so that two
    of them give a place in a table of pairs, and 0 is for everything unknown."""

    def __init__(self, extractor: Extractor, terms: Sequence[str]) -> None:
        first, second, alone, is_word = spellings(terms)
        alone, paired, words = alone & ~is_word, ~alone & ~is_word, is_word.nonzero()[0]
        codes = np.unique(np.concatenate([first[~is_word], second[paired]]))
        by_code = np.zeros(BEYOND_UNICODE, np.int32)
        by_code[codes] = np.arange(1, len(codes) + 1)
        self.size = len(codes) + 1 + len(terms)
        self.numbers = np.where(alone, by_code[first], np.arange(len(codes) + 1, self.size))
        halves = by_code[first[paired]], by_code[second[paired]]
        self._pairs = _PairTable(len(codes) + 1, *halves, self.numbers[paired])
        self._words = {terms[place]: int(self.numbers[place]) for place in words.tolist()}

        # The text itself is never folded: the table and the pattern take it as it is.
        self._normalisers, folded = split_folds(extractor.normalisers)
        folded = np.arange(BEYOND_UNICODE) if folded is None else folded
        self._characters = by_code.take(folded)
        letters = tables().latin.take(folded).nonzero()[0]
        self._fold_letters = dict(zip(letters.tolist(), folded[letters].tolist(), strict=True))
        letter = f"[{re.escape(decode(letters))}]"
        self._word = re.compile(f"({letter}{letter}*)")  # found twice as fast as with +

    def count(self, title: str, body: str) -> tuple[Array, Array, int]:
        """The terms' numbers, their postings, and the number of tokens."""
        for normaliser in self._normalisers:
            title, body = title and normaliser.apply(title), normaliser.apply(body)
        title, body = title and EDGE + title, body and EDGE + body
        parts = self._word.split(title + body + EDGE)
        characters: Array = self._characters.take(encode(WORD_MARK.join(parts[::2])))
        tokens, words = [characters[:-1], self._pairs.of_neighbours(characters)], parts[1::2]
        if words:
            words = " ".join(words).translate(self._fold_letters).split()
            tokens.append(np.fromiter(map(self._words.get, words, repeat(0)), np.int32, len(words)))

        # The characters and the words that start in each zone.
        title, title_words = self._word.subn(WORD_MARK, title)
        lead, lead_words = self._word.subn(WORD_MARK, body[: len(EDGE) + LEAD_CHARACTERS])
        sizes = [len(title), len(lead), len(characters) - 1 - len(title) - len(lead)] * 2
        sizes += [title_words, lead_words, len(words) - title_words - lead_words]

        # As for a batch: once sorted, a run is one term, and it starts with the term's first zone.
        keys: Array = np.concatenate(tokens)
        keys <<= _ZONE_BITS
        keys |= _ZONES.repeat(sizes)
        keys.sort()
        terms: Array = keys >> _ZONE_BITS
        changes = np.empty(len(keys) + 1, bool)
        changes[0] = changes[-1] = True
        np.not_equal(terms[1:], terms[:-1], changes[1:-1])
        runs = changes.nonzero()[0]
        firsts = runs[:-1]
        postings = runs[1:] - firsts
        postings *= _COUNT_STEP
        postings |= keys.take(firsts) & _ZONE_MASK
        return terms.take(firsts), postings, len(keys)
