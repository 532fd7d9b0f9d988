"""Derive the flat table from a featuriser and a linear model."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from ..features.documents import is_flag
from ..features.evidence import marks_table, term_marks
from ..features.featuriser import Featuriser
from ..features.template.attributes import POSTING_ATTRIBUTES, STATISTICS
from ..features.template.tree import attributes_in
from ..features.values import WordColumns, factors_of
from ..maxent.model import MaxentModel
from ..maxent.weights import WeightTable
from .table import Table

_WORD, _PUNCTUATION, _STOPWORD, _CATEGORY = range(4)


def why_not_flat(featuriser: Featuriser, model: MaxentModel) -> str | None:
    """What keeps a model from being a `Table`, to follow "it"."""
    template = featuriser.template
    needs = [attributes_in(factor) for factor in factors_of(template.rules[0].value)]
    reasons = {
        "cuts text into other terms than characters and their pairs": (
            not featuriser.extractor.cuts_characters
        ),
        "has several features for each term": template.slots > 1,
        "has a template that reads whole documents": (
            template.reads_documents or not isinstance(template.flags[-1].value, float)
        ),
        "has a feature that is no product of a word's count, zone and statistics": not all(
            own <= POSTING_ATTRIBUTES or own <= STATISTICS for own in needs
        ),
        "uses absolute discounting": bool(model.off_value),
        "has sparse weights, for its many labels": type(model.weights) is not WeightTable,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def flatten(featuriser: Featuriser, model: MaxentModel) -> Table:
    template, xp, weights = featuriser.template, featuriser.xp, model.weights
    assert isinstance(weights, WeightTable)
    terms, roles = _terms_and_roles(featuriser)
    known, labels = len(featuriser.vocabulary.terms), weights.labels
    steps, statistics = weights.steps, featuriser.vocabulary.statistics
    if template.bias or len(terms) > known:
        steps = steps[: known * labels] + array("h", [0]) * ((len(terms) - known) * labels)

    # Many terms have the same statistics, so each different row of them is worked out once.
    numbers: dict[tuple[float, ...], int] = defaultdict(count().__next__)
    padded = (column + column[:1] * (len(terms) - known) for column in statistics.values())
    kinds = array("i", map(numbers.__getitem__, zip(roles, *padded, strict=True)))
    own_roles, *columns = map(list, zip(*numbers, strict=True))
    distinct = dict(zip(statistics, columns, strict=True))
    _, word_factor, term_factors = WordColumns(template, distinct, len(numbers), xp).rules[0]
    found = [1.0] * len(numbers) if term_factors is None else xp.to_array(term_factors, "d")
    fixed = {_STOPWORD: 0.0, _CATEGORY: template.flags[-1].value}
    no_token = xp.floats([role in (_PUNCTUATION, _STOPWORD) for role in own_roles])

    def posting_factors(postings: Sequence[int]) -> Sequence[float]:
        return xp.to_array(word_factor.of_postings(xp.integers(postings)), "d")

    return Table(
        terms,
        steps,
        weights.step,
        kinds,
        array("f", map(fixed.get, own_roles, found)),  # type: ignore[arg-type]
        marks_table(no_token, term_marks(distinct, len(numbers), xp), xp),
        posting_factors,
        template.norm,
        model.scores({featuriser.width - 1: template.bias}) if template.bias else [],
        model.calibration,
        featuriser.extractor.normalise,
        *featuriser.schema,
    )


def _terms_and_roles(featuriser: Featuriser) -> tuple[Sequence[str], bytearray]:
    """A stopword gets a row too, which says that it is no token."""
    terms, punctuation, _ = featuriser.vocabulary
    stopwords = featuriser.extractor.stopwords - {""}
    if stopwords:
        terms = [*terms, *sorted(stopwords.difference(terms))]
    roles = bytearray([_WORD]) * len(terms)
    for number in punctuation:
        roles[number] = _PUNCTUATION
    if stopwords or featuriser.schema.categories:
        for number, term in enumerate(terms):
            if term in stopwords or is_flag(term):
                roles[number] = _STOPWORD if term in stopwords else _CATEGORY
    return terms, roles
