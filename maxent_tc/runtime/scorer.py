"""Score a text against the table, with the standard library alone.

A term's whole row is packed into one integer, so adding a term to a text costs one addition.
Terms with the same posting are simply added up, and each such sum is multiplied once.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Mapping
from itertools import count, islice
from operator import add

from ..backends.counting import COUNT_STEP
from ..backends.python.lanes import Lanes, scale_for
from ..features.documents import CATEGORY_TOKENS, category_term
from ..features.evidence import MARKS, evidence_of
from ..features.text.characters import count_characters
from ..maxent.evidence import Evidence
from .table import Table

# A lane of 64 bits holds a 16-bit weight, times a term's factor, times the postings' factors.
_TERM_BITS, _POSTING_BITS = 18, 29
_FINEST_LOAD = 2**12  # past this sum of posting factors, one product would round them too coarsely
# Below the lanes lie sums: one for each of the terms' marks, and one of their shares of the norm.
_MARK_BITS, _SQUARE_BITS = 34, 60
_MARKS_SHIFT = MARKS * _MARK_BITS
_SHIFT = _MARKS_SHIFT + _SQUARE_BITS
_MARK_MASK, _MARKS_MASK, _SUMS_MASK = 2**_MARK_BITS - 1, 2**_MARKS_SHIFT - 1, 2**_SHIFT - 1

Named = Mapping[str, str] | None  # a text's fields, or its categories


class TableScorer:
    def __init__(self, table: Table) -> None:
        self.table, self.labels, self.size = table, table.labels, len(table.kinds)
        self.lanes = Lanes(self.labels, 2.0**62)
        largest = max(map(abs, table.factors))
        self.scale = scale_for(largest, _TERM_BITS)
        self.norm_scale = scale_for(largest**table.norm, _SQUARE_BITS - 24)  # room to add up
        self.posting_factor = functools.lru_cache(4096)(lambda p: table.posting_factors([p])[0])
        self.of_kind = functools.cache(self._of_kind)
        # A term maps to its number until it is first met, and from then on to its packed row.
        self.rows: dict[str, int] = {}
        self.is_first_text = True

    def one(
        self, title: str, body: str, fields: Named = None, categories: Named = None
    ) -> tuple[list[float], int, float]:
        """Each label's probability, the place of the highest, and the share of known terms."""
        scores, evidence = self.scores(title, body, fields, categories)
        p = self.table.calibration.distribution(scores, evidence)
        return p, p.index(max(p)), evidence.known_share

    def scores(
        self, title: str, body: str, fields: Named = None, categories: Named = None
    ) -> tuple[list[float], Evidence]:
        table, size = self.table, self.size
        normalise, norm = table.normalise, table.norm
        more = map(normalise, fields.values()) if fields else ()
        counts, in_title, in_lead = count_characters(
            title and normalise(title), normalise(body), *more
        )
        flags = list(filter(None, map(category_term, categories.items()))) if categories else ()
        rows = self.rows or self._rows_for({*counts, *flags})
        lookup, remaining = rows.get, iter(counts.items())
        parts: list[tuple[float, int]] = []
        length, load, marks = 0.0, 0.0, 0
        for zone, terms in enumerate((in_title, in_lead, len(counts) - in_title - in_lead)):
            if not terms:
                continue
            once = 0
            by_count: dict[int, int] = {}
            for term, times in islice(remaining, terms):
                row = lookup(term)
                if row is not None:
                    if 0 <= row < size:
                        row = self._pack(rows, term, row)
                    if times == 1:
                        once += row
                    else:
                        by_count[times] = by_count.get(times, 0) + row
            by_count[1] = once
            for times, packed in by_count.items():
                factor = self.posting_factor(times * COUNT_STEP + zone)
                parts.append((factor, packed >> _SHIFT))
                sums = packed & _SUMS_MASK
                load += abs(factor) * ((sums & _MARK_MASK) + (sums >> _MARK_BITS & _MARK_MASK))
                marks += times * (sums & _MARKS_MASK)
                length += abs(factor) ** norm * (sums >> _MARKS_SHIFT)
        length = length / self.norm_scale if norm and length else 1.0
        unit = table.step / self.scale / (math.sqrt(length) if norm == 2 else length)
        scores = self._combine(parts, load, unit)

        for number in map(lookup, flags):  # these are not normalised, and are never packed
            if number is not None:
                kind = table.kinds[number]
                weights = table.weights[number * self.labels : (number + 1) * self.labels]
                unit = table.factors[kind] * table.step
                scores = [score + unit * own for score, own in zip(scores, weights, strict=True)]
                marks += CATEGORY_TOKENS * (self.of_kind(kind)[1] & _MARKS_MASK)
        evidence = evidence_of(
            sum(counts.values(), CATEGORY_TOKENS * len(flags)),
            marks & _MARK_MASK,
            marks >> _MARK_BITS & _MARK_MASK,
            marks >> 2 * _MARK_BITS & _MARK_MASK,
            marks >> 3 * _MARK_BITS,
        )
        return list(map(add, scores, table.bias)) if table.bias else scores, evidence

    def _rows_for(self, wanted: Collection[str]) -> dict[str, int]:
        """A process may have only one text, so the dict of all terms waits for a second."""
        if self.is_first_text:
            self.is_first_text = False
            return {term: number for number, term in enumerate(self.table.terms) if term in wanted}
        rows = self.rows = dict(zip(self.table.terms, count(), strict=False))
        return rows

    def _of_kind(self, kind: int) -> tuple[int, int]:
        """Its factor as a whole number, and the sums that lie below the lanes."""
        table = self.table
        factor, marks = table.factors[kind], table.marks[kind * MARKS : (kind + 1) * MARKS]
        square = round(abs(factor) ** table.norm * self.norm_scale)
        sums = sum(own << place * _MARK_BITS for place, own in enumerate([*marks, square]))
        return round(factor * self.scale), sums

    def _pack(self, rows: dict[str, int], term: str, number: int) -> int:
        factor, sums = self.of_kind(self.table.kinds[number])
        weights = self.table.weights[number * self.labels : (number + 1) * self.labels]
        row = self.lanes.pack(weights) * factor << _SHIFT | sums
        if not 0 <= row < self.size:  # or it would be taken for a number
            rows[term] = row
        return row

    def _combine(self, parts: list[tuple[float, int]], load: float, unit: float) -> list[float]:
        if 1 <= load <= _FINEST_LOAD:
            scale, total = 2.0**_POSTING_BITS / load, 0
            for factor, packed in parts:
                total += round(factor * scale) * packed
            unit /= scale
            return [lane * unit for lane in self.lanes.unpack(total)]
        scores = [0.0] * self.labels
        for factor, packed in parts:
            lanes = zip(scores, self.lanes.unpack(packed), strict=True)
            scores = [score + factor * unit * lane for score, lane in lanes]
        return scores
