"""Score one text in a single loop, with no arrays in between.

It serves any template whose one rule is (a factor of the word's profile) * (a factor of the term).
Terms with the same profile are simply added up, and each such sum is multiplied once.
"""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Collection, Sequence
from itertools import count, islice

from ...text.terms import LEAD, REST, TITLE, Extractor
from ..protocol import PROFILE_STEP
from .counting import count_characters
from .lanes import Lanes, scale_for

# With 16-bit weights, sums of up to 2 ** 24 terms fit in lanes of 64 bits.
_FACTOR_BITS = 23
_SQUARE_BITS = 38


class SingleScorer:
    def __init__(
        self,
        extractor: Extractor,
        terms: Sequence[str],
        hollow: Collection[int],
        weights: array[int],
        step: float,
        term_factors: Sequence[float],
        profile_factor: Callable[[int], float],
        norm: int,
    ) -> None:
        self.normalise, self.hollow, self.norm = extractor.normalise, hollow, norm
        self.weights, self.term_factors, self.profile_factor = weights, term_factors, profile_factor
        self.labels = len(weights) // len(terms)
        # A term's lanes: its weights, its share of the norm, is it hollow, and the constant 1.
        self.lanes = Lanes(self.labels + 3, 2.0**62)
        largest = max(map(abs, term_factors))
        self.scale = scale_for(largest, _FACTOR_BITS)
        self.norm_scale = scale_for(largest**norm, _SQUARE_BITS)
        self.step = step / self.scale
        # A term maps to its number until it is first met, and from then on to its lanes.
        self.rows = dict(zip(terms, count(), strict=False))
        self.size = len(terms)

    def _pack(self, term: str, number: int) -> int:
        factor = self.term_factors[number]
        weights = self.weights[number * self.labels : (number + 1) * self.labels]
        extra = round(abs(factor) ** self.norm * self.norm_scale), number in self.hollow, 1
        row = self.lanes.pack((*weights, 0, 0, 0)) * round(factor * self.scale)
        row = self.rows[term] = row + self.lanes.pack((*[0] * self.labels, *extra))
        return row

    def score(self, title: str, body: str) -> tuple[list[float], int, int, int]:
        """The scores; and of the text's tokens, how many are known, hollow, and there in all."""
        normalise, lookup, size, norm = self.normalise, self.rows.get, self.size, self.norm
        counts, in_title, in_lead = count_characters(title and normalise(title), normalise(body))
        remaining = iter(counts.items())
        scores, length, known, hollow = [0.0] * self.labels, 0.0, 0, 0
        for zone, terms in (
            (TITLE, in_title),
            (LEAD, in_lead),
            (REST, len(counts) - in_title - in_lead),
        ):
            if not terms:
                continue
            once = 0
            sums: dict[int, int] = {}
            for term, times in islice(remaining, terms):
                row = lookup(term)
                if row is not None:
                    if row < size:
                        row = self._pack(term, row)
                    if times == 1:
                        once += row
                    else:
                        sums[times] = sums.get(times, 0) + row
            sums[1] = once
            for times, packed in sums.items():
                factor = self.profile_factor(times * PROFILE_STEP + zone)
                lanes = self.lanes.unpack(packed)
                scores = [score + factor * lane for score, lane in zip(scores, lanes, strict=False)]
                length += abs(factor) ** norm * lanes[-3]
                hollow += times * lanes[-2]
                known += times * lanes[-1]
        length = length / self.norm_scale if norm and length else 1.0
        unit = self.step / (math.sqrt(length) if norm == 2 else length)
        return [score * unit for score in scores], known, hollow, sum(counts.values())
