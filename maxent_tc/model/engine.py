"""A model made ready for one backend: texts in, distributions over the labels out."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from ..backends import python
from ..backends.protocol import PROFILE_STEP, Array, Backend, Block, Counter, Scorer, Sparse
from ..backends.python.single import SingleScorer
from ..document import Text
from ..features.values import FeatureMap, extra_attributes
from ..template.tree import Template
from ..text.normalise import NORMALISERS
from ..text.terms import Extractor
from .contents import Header, Parameters

# One sum counts two things: each known token adds 1, and a hollow one this much more.
_HOLLOW = 2**26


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
        marks, hollow = (
            xp.zeros(len(self.parameters.terms)) + 1,
            xp.integers(self.parameters.hollow),
        )
        xp.put(marks, hollow, xp.take(marks, hollow) + _HOLLOW)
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
        marks = xp.take(self._marks, block.terms) * (block.profiles // PROFILE_STEP)
        sums = xp.stretch_sums(block.offsets, marks)
        shares = known_share(sums % _HOLLOW, sums // _HOLLOW, block.sizes)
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
        if not word_factor.by_profile:
            return None
        factors = [1.0] * len(rows) if term_factors is None else term_factors.data
        factor_of = dict(zip(rows, factors, strict=True))
        return SingleScorer(
            self.extractor,
            parameters.terms,
            frozenset(parameters.hollow),
            parameters.weights,
            self.header.step,
            lambda number: factor_of[tuple([column[number] for column in columns])],
            max(map(abs, factors)),
            functools.lru_cache(4096)(
                lambda profile: word_factor.of_profiles(python.integers([profile])).data[0]
            ),
            template.norm,
        )


def doubted(p: Array, doubt: float, labels: int) -> Array:
    return p * (1 - doubt) + doubt / labels


def known_share(known: Array, hollow: Array, tokens: Array) -> Array:
    return (known - hollow) / (tokens - hollow + 1e-300)
