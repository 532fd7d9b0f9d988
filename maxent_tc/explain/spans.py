"""Spread the contributions of terms over the text, to find the passages that matter."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from operator import add, itemgetter, lt
from typing import NamedTuple

from ..features.text.segment import EDGE, LATIN_WORD, WORD_MARK
from ..features.text.terms import Extractor, is_punctuation

# A character joins a span with this many times the mean pull, so that a span stays word-like.
_JOINS = 0.5
_NOTABLE = 0.15  # of the strongest span


class Span(NamedTuple):
    part: str  # "title", "body" or a field's name
    start: int  # in the text as it was given
    end: int
    text: str
    contribution: float


class Units(NamedTuple):
    """A unit is a character, or a word that no term splits."""

    starts: Sequence[int]
    ends: Sequence[int]
    pulls: Sequence[float]


class Tokens:
    """A text's tokens, by any segmenter. This defines how they pull."""

    def __init__(self, text: str, extractor: Extractor) -> None:
        self.tokens = list(extractor.spans(text))

    def terms(self) -> Iterator[str]:
        return map(itemgetter(0), self.tokens)

    def units(self, shares: Mapping[str, float]) -> Units:
        """Each token's share is divided among the units that it covers."""
        placed = [token for token in self.tokens if token.start < token.end]
        ends: dict[int, int] = {}
        for token in placed:
            ends[token.start] = min(token.end, ends.get(token.start, token.end))
        starts = sorted(ends)
        index, pulls = {start: n for n, start in enumerate(starts)}, [0.0] * len(starts)
        for token in placed:
            first = last = index[token.start]
            while last + 1 < len(starts) and starts[last + 1] < token.end:
                last += 1
            for unit in range(first, last + 1):
                pulls[unit] += shares.get(token.term, 0.0) / (last + 1 - first)
        # A plugin's tokens may overlap; units must not.
        limits = [*starts[1:], max(ends.values(), default=0)]
        return Units(starts, list(map(min, map(ends.__getitem__, starts), limits)), pulls)


class Characters:
    """The same for character n-grams, with no object for each token."""

    def __init__(self, normalised: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        parts = LATIN_WORD.split(normalised)
        self.stream, self.words = WORD_MARK.join(parts[::2]), parts[1::2]
        self.starts, self.ends = array("i"), array("i")
        self.word_places, done = [], 0
        for word in LATIN_WORD.finditer(normalised):
            self.starts.extend(starts[done : word.start() + 1])
            self.ends.extend(ends[done : word.start()])
            self.word_places.append(len(self.ends))
            done = word.end()
            self.ends.append(ends[done - 1])
        self.starts.extend(starts[done:])
        self.ends.extend(ends[done:])

    def _pairs(self) -> Iterator[str]:
        return map(add, EDGE + self.stream, self.stream + EDGE)

    def terms(self) -> Iterator[str]:
        return chain(EDGE, self.stream, self._pairs(), self.words)

    def units(self, shares: Mapping[str, float]) -> Units:
        pairs = list(map(shares.get, self._pairs(), repeat(0.0)))
        pairs[0] *= 2  # a pair with an edge has only one unit
        pairs[-1] *= 2
        around = zip(map(shares.get, self.stream, repeat(0.0)), pairs, pairs[1:], strict=False)
        pulls = array("d", (own + (before + after) / 2 for own, before, after in around))
        for place, word in zip(self.word_places, self.words, strict=True):
            pulls[place] += shares.get(word, 0.0)
        return Units(self.starts, self.ends, pulls)


def tokens_of(text: str, extractor: Extractor) -> Tokens | Characters:
    if extractor.is_plain_characters:
        normalised, starts, ends = extractor.located(text)
        # A normaliser may make several characters of one, and those are one unit.
        apart = all(map(lt, starts, ends)) and not any(map(lt, islice(starts, 1, None), ends))
        if normalised and apart:
            return Characters(normalised, starts, ends)
    return Tokens(text, extractor)


def notable_spans(
    parts: Mapping[str, str], by_term: Mapping[str, float], extractor: Extractor
) -> list[Span]:
    """Share each term among its appearances and their characters, then join strong neighbours."""
    tokens = {part: tokens_of(text, extractor) for part, text in parts.items() if text}
    terms = chain.from_iterable(found.terms() for found in tokens.values())
    appearances = Counter(filter(by_term.__contains__, terms))
    shares = {term: by_term[term] / times for term, times in appearances.items()}
    units = {part: found.units(shares) for part, found in tokens.items()}
    pulls = [found.pulls for found in units.values()]
    floor = _JOINS * sum(map(abs, chain.from_iterable(pulls))) / (sum(map(len, pulls)) or 1)
    runs = [(part, *run) for part in units for run in _runs(units[part], parts[part], floor)]
    least = _NOTABLE * max((abs(run[-1]) for run in runs), default=0.0)
    spans = [
        Span(part, start, end, parts[part][start:end], pull)
        for part, start, end, pull in runs
        if abs(pull) >= least
    ]
    return sorted(spans, key=lambda span: -abs(span.contribution))


def _runs(units: Units, text: str, floor: float) -> Iterator[tuple[int, int, float]]:
    """Strong units that pull one way, with nothing between them but white space: no markup, and
    no dropped word."""
    first, last, total = 0, 0, 0.0
    for start, end, pull in zip(*units, strict=True):
        strong = abs(pull) > floor and not is_punctuation(text[start:end])
        if total and not (strong and (pull > 0) == (total > 0) and not text[last:start].strip()):
            yield first, last, total
            total = 0.0
        if strong:
            first, last, total = first if total else start, end, total + pull
    if total:
        yield first, last, total
