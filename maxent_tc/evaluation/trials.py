"""Train on one part of a counted corpus, and answer for another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..backends.protocol import Array, Block
from ..features.counts import Counts
from ..features.featuriser import Engine
from ..features.template.parser import parse_template
from ..features.values import FeatureMap
from ..recipe import Recipe
from ..training.fitting import event_weights, featurise, fit_counted, has_known_term, in_vocabulary
from ..training.packing import pack
from .baselines import Baseline

Answer = tuple[str | None, float]  # a label, and its probability


def try_recipe(recipe: Recipe, training: Counts, test: Counts) -> Iterator[Answer]:
    """The answers of the model that `train` would give, its rounded weights included."""
    xp, fitted = training.xp, fit_counted(training, recipe)
    header, parameters = pack(training, recipe, fitted)
    engine = Engine(header, parameters, recipe.extractor(), parse_template(recipe.template), xp)
    blocks = _in_vocabulary(test, fitted.featurised.numbers)
    tables = map(engine.distributions, blocks)
    return _answers(training, parameters.terms, blocks, tables)


def try_baseline(
    baseline: Baseline, recipe: Recipe, training: Counts, test: Counts
) -> Iterator[Answer]:
    """The baseline's answers, from the terms that the recipe keeps."""
    xp, recipe = training.xp, replace(recipe, template=baseline.template, label_weights=None)
    events, numbers, statistics = featurise(training, recipe, event_weights(training, recipe, ()))
    feature_map = FeatureMap(parse_template(baseline.template), statistics, len(numbers), xp)
    blocks = _in_vocabulary(test, numbers)
    tables = baseline.distributions(events, map(feature_map.features, blocks), xp)
    return _answers(training, training.counter.terms(numbers), blocks, tables)


def _in_vocabulary(test: Counts, numbers: Array) -> list[Block]:
    return list(in_vocabulary(test.blocks, numbers, len(test.counter), test.xp))


def _answers(
    training: Counts, terms: Sequence[str], blocks: list[Block], tables: Iterable[Array]
) -> Iterator[Answer]:
    xp = training.xp
    distributions = (row for table in tables for row in xp.to_rows(table))
    for known, p in zip(has_known_term(blocks, terms, xp), distributions, strict=True):
        yield training.labels[p.index(max(p))] if known else None, max(p)
