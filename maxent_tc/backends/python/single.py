"""Score one text in a single loop, with no arrays in between.

It serves any template whose one rule is (a factor of the word's posting) * (a factor of the term).
Terms with the same posting are simply added up, and each such sum is multiplied once.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count, islice

from ...features.evidence import MARKS, evidence_of, term_marks
from ...features.featuriser import Featuriser
from ...features.text.terms import LEAD, REST, TITLE
from ...features.values import CompiledRule, WordColumns
from ...maxent.evidence import Evidence
from ...maxent.model import MaxentModel
from ...maxent.weights import WeightTable
from ..counting import COUNT_STEP
from .lanes import Lanes, scale_for
from .terms import count_characters

# A lane of 64 bits holds a 16-bit weight, times a term's factor, times the postings' factors.
_TERM_BITS, _POSTING_BITS = 18, 29
_FINEST_LOAD = 2**12  # past this sum of posting factors, one product would round them too coarsely
# Below the lanes lie sums: one for each of the terms' marks, and one of their shares of the norm.
_MARK_BITS, _SQUARE_BITS = 34, 60
_MARKS_SHIFT = MARKS * _MARK_BITS
_SHIFT = _MARKS_SHIFT + _SQUARE_BITS
_MARK_MASK, _MARKS_MASK, _SUMS_MASK = 2**_MARK_BITS - 1, 2**_MARKS_SHIFT - 1, 2**_SHIFT - 1


def is_simple(featuriser: Featuriser, model: MaxentModel) -> bool:
    """Whether a `TextScorer` can serve this model."""
    template = featuriser.template
    return (
        featuriser.extractor.cuts_characters
        and template.slots == 1
        and not (model.off_value or template.reads_documents or any(featuriser.schema))
        and type(model.weights) is WeightTable
        and _rule(featuriser, []).word_factor.by_posting
    )


def _rule(featuriser: Featuriser, rows: Sequence[tuple[float, ...]]) -> CompiledRule:
    """The template's one rule, for terms with these statistics."""
    columns = _columns(featuriser, rows)
    return WordColumns(featuriser.template, columns, len(rows), featuriser.xp).rules[0]


def _columns(featuriser: Featuriser, rows: Sequence[tuple[float, ...]]) -> dict[str, list[float]]:
    names = featuriser.vocabulary.statistics
    return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def single_scorer(featuriser: Featuriser, weights: WeightTable) -> SingleScorer:
    statistics, xp = featuriser.vocabulary.statistics, featuriser.xp
    # Many terms have the same statistics, so each distinct row of them is worked out once.
    rows = list(set(zip(*statistics.values(), strict=True))) or [()]
    distinct = _columns(featuriser, rows)
    _, word_factor, term_factors = _rule(featuriser, rows)
    factors = [1.0] * len(rows) if term_factors is None else xp.to_array(term_factors, "d")

    @functools.lru_cache(4096)
    def posting_factor(posting: int) -> float:
        return xp.total(word_factor.of_postings(xp.integers([posting])))

    commonness, focus = (
        xp.to_array(xp.integers(each), "i") for each in term_marks(distinct, len(rows), xp)
    )
    marks = (
        1 | (c << _MARK_BITS * 2) | (f << _MARK_BITS * 3)
        for c, f in zip(commonness, focus, strict=True)
    )
    by_statistics = dict(zip(rows, zip(factors, marks, strict=True), strict=True))
    return SingleScorer(featuriser, weights, by_statistics, posting_factor)


class SingleScorer:
    def __init__(
        self,
        featuriser: Featuriser,
        weights: WeightTable,
        term_factors: Mapping[tuple[float, ...], tuple[float, int]],  # with marks, by statistics
        posting_factor: Callable[[int], float],
    ) -> None:
        terms, punctuation, statistics = featuriser.vocabulary
        self.normalise, self.norm = featuriser.extractor.normalise, featuriser.template.norm
        self.punctuation, self.statistics = frozenset(punctuation), statistics.values()
        self.term_factors, self.posting_factor = term_factors, posting_factor
        self.weights, self.labels = weights.steps, weights.labels
        self.lanes = Lanes(self.labels, 2.0**62)
        largest = max(abs(factor) for factor, _ in term_factors.values())
        self.scale = scale_for(largest, _TERM_BITS)
        self.norm_scale = scale_for(largest**self.norm, _SQUARE_BITS - 24)  # room to add up
        self.step = weights.step / self.scale
        # A term maps to its number until it is first met, and from then on to its packed row.
        self.rows: dict[str, int] = {}
        # Like punctuation, a stopword is no token, and it has no weights.
        self.stopwords = dict.fromkeys(featuriser.extractor.stopwords, 1 << _MARK_BITS)
        self.terms, self.size, self.is_first_text = terms, len(terms), True

    def _rows_for(self, wanted: Collection[str]) -> dict[str, int]:
        """A process may have only one text, so the table of all terms waits for a second."""
        if self.is_first_text:
            self.is_first_text = False
            found = {term: number for number, term in enumerate(self.terms) if term in wanted}
            return found | self.stopwords
        rows = dict(zip(self.terms, count(), strict=False))
        rows.update(self.stopwords)
        self.rows = rows
        return rows

    def _pack(self, rows: dict[str, int], term: str, number: int) -> int:
        factor, marks = self.term_factors[tuple([column[number] for column in self.statistics])]
        weights = self.weights[number * self.labels : (number + 1) * self.labels]
        square = round(abs(factor) ** self.norm * self.norm_scale)
        sums = square << _MARKS_SHIFT | (1 << _MARK_BITS if number in self.punctuation else marks)
        row = self.lanes.pack(weights) * round(factor * self.scale) << _SHIFT | sums
        if not 0 <= row < self.size:  # or it would be taken for a number
            rows[term] = row
        return row

    def score(self, title: str, body: str) -> tuple[list[float], Evidence]:
        normalise, size, norm = self.normalise, self.size, self.norm
        counts, in_title, in_lead = count_characters(title and normalise(title), normalise(body))
        rows = self.rows or self._rows_for(counts)
        lookup, remaining = rows.get, iter(counts.items())
        parts: list[tuple[float, int]] = []
        length, load, marks = 0.0, 0.0, 0
        for zone, terms in (
            (TITLE, in_title),
            (LEAD, in_lead),
            (REST, len(counts) - in_title - in_lead),
        ):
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
        unit = self.step / (math.sqrt(length) if norm == 2 else length)
        evidence = evidence_of(
            sum(counts.values()),
            marks & _MARK_MASK,
            marks >> _MARK_BITS & _MARK_MASK,
            marks >> 2 * _MARK_BITS & _MARK_MASK,
            marks >> 3 * _MARK_BITS,
        )
        return self._combine(parts, load, unit), evidence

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
