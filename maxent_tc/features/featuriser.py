"""A model made ready for one backend: texts in, distributions over the labels out."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from ..backends import python
from ..backends.protocol import COUNT_STEP, Array, Backend, Block, Counter, Scorer, Sparse
from ..backends.python.single import SingleScorer
from ..document import Text
from ..storage.contents import Header, Parameters
from .template.tree import Template
from .text.normalise import NORMALISERS
from .text.terms import Extractor
from .values import FeatureMap, extra_attributes

# One sum counts two things: each known token adds 1, and a punctuation one this much more.
_PUNCTUATION = 2**26


class Answers(NamedTuple):
    distributions: array[float]  # texts by labels
    winners: list[int]
    known_shares: list[float]


class Engine:
    def __init__(
        self,
        header: Header,
        parameters: Parameters,
        extractor: Extractor,
        template: Template,
        xp: Backend,
    ) -> None:
        self.header, self.parameters, self.extractor, self.xp = header, parameters, extractor, xp
        self.template = template

    @functools.cached_property
    def feature_map(self) -> FeatureMap:
        parameters = self.parameters
        return FeatureMap(self.template, parameters.statistics, len(parameters.terms), self.xp)

    @functools.cached_property
    def counter(self) -> Counter:
        return self.xp.counter(
            self.extractor, extra_attributes(self.template), self.parameters.terms
        )

    @functools.cached_property
    def _scorer(self) -> Scorer:
        return self.xp.scorer(self.parameters.weights, len(self.header.labels), self.header.step)

    @functools.cached_property
    def _marks(self) -> Array:
        xp = self.xp
        marks, punctuation = (
            xp.zeros(len(self.parameters.terms)) + 1,
            xp.integers(self.parameters.punctuation),
        )
        xp.put(marks, punctuation, xp.take(marks, punctuation) + _PUNCTUATION)
        return marks

    @property
    def gains_from_threads(self) -> bool:
        """Only array work lets go of the interpreter, and a plugin may not expect threads."""
        built_in = set(self.extractor.normalisers) <= set(NORMALISERS.values())
        in_bulk = self.extractor.is_plain_characters and not extra_attributes(self.template)
        return self.xp is not python and built_in and in_bulk

    def features(self, block: Block) -> Sparse:
        features, xp = self.feature_map.features(block), self.xp
        if self.header.off_value:  # MaxentModel.probabilities says why
            values = xp.floats(features.values) - self.header.off_value
            return features._replace(values=xp.to_array(values, "f"))
        return features

    def distributions(self, block: Block) -> Array:
        p, doubt = self.xp.softmax(self._scorer.scores(self.features(block))), self.header.doubt
        return doubted(p, doubt, len(self.header.labels)) if doubt else p

    def classify(self, texts: Sequence[Text]) -> Answers:
        xp, block = self.xp, self.counter.count(texts)
        p = self.distributions(block)
        marks = xp.take(self._marks, block.terms) * (block.postings // COUNT_STEP)
        sums = xp.segment_sums(block.offsets, marks)
        shares = known_share(sums % _PUNCTUATION, sums // _PUNCTUATION, block.sizes)
        return Answers(xp.to_array(p, "d"), xp.best(p), xp.to_array(shares, "d").tolist())

    @functools.cached_property
    def single(self) -> SingleScorer | None:
        """The quickest way to score one text, for the models that allow it."""
        template, parameters = self.template, self.parameters
        simple = template.slots == 1 and not template.bias and not self.header.off_value
        if not (self.xp is python and self.extractor.is_plain_characters and simple):
            return None
        # Many terms have the same statistics, so each distinct row of them is worked out once.
        columns = parameters.statistics.values()
        rows = list(set(zip(*columns, strict=True))) or [()]
        distinct = dict(zip(parameters.statistics, zip(*rows, strict=True), strict=True))
        _, word_factor, term_factors = FeatureMap(template, distinct, len(rows), python).rules[0]
        if not word_factor.by_posting:
            return None
        factors = [1.0] * len(rows) if term_factors is None else term_factors.data
        factor_of = dict(zip(rows, factors, strict=True))
        return SingleScorer(
            self.extractor,
            parameters.terms,
            frozenset(parameters.punctuation),
            parameters.weights,
            self.header.step,
            lambda number: factor_of[tuple([column[number] for column in columns])],
            max(map(abs, factors)),
            functools.lru_cache(4096)(
                lambda posting: word_factor.of_postings(python.integers([posting])).data[0]
            ),
            template.norm,
        )


def doubted(p: Array, doubt: float, labels: int) -> Array:
    return p * (1 - doubt) + doubt / labels


def known_share(known: Array, punctuation: Array, tokens: Array) -> Array:
    return (known - punctuation) / (tokens - punctuation + 1e-300)
