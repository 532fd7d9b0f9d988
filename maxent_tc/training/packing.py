"""Fitted weights to a model's contents."""

from __future__ import annotations

import math
import re
from array import array
from collections.abc import Container, Iterable
from itertools import compress, count
from typing import Any

from .. import registry
from ..features.counts import Counts
from ..features.template.attributes import ATTRIBUTES
from ..features.template.parser import parse_template
from ..features.text.normalise import NORMALISERS
from ..features.text.segment import SEGMENTERS
from ..features.text.terms import is_punctuation
from ..maxent.fit import TRAINERS
from ..maxent.smoothing import SMOOTHINGS
from ..recipe import Recipe
from ..storage.contents import Header, Parameters, PluginUse
from ..validation.metrics import Evaluation
from .fitting import Fitted

# Weights are rounded to a common step, which moves a typical document's scores by about this.
SCORE_ERROR = 0.001
_LARGEST_WEIGHT = 32_000  # in steps: they are stored in 16 bits


def pack(
    counted: Counts, recipe: Recipe, fitted: Fitted, score_error: float = SCORE_ERROR
) -> tuple[Header, Parameters]:
    xp, problem, weights = counted.xp, fitted.problem, fitted.weights
    typical_length = (
        math.sqrt(xp.total(problem.matrix.squared_norms()) / len(problem.events)) or 1.0
    )
    largest = max(xp.largest(weights), -xp.smallest(weights)) * fitted.temperature
    # Rounding to a step s has a standard deviation of s / sqrt(12).
    step = max(score_error * math.sqrt(12) / typical_length, largest / _LARGEST_WEIGHT)
    rounded = array("h")
    rows = max(1, 100_000 // problem.labels)  # a part at a time, to spare memory
    for start in range(0, len(weights), rows):
        rounded += xp.to_array(
            xp.rint(weights[start : start + rows] * (fitted.temperature / step)), "h"
        )

    terms = counted.counter.terms(fitted.featurised.numbers)
    parameters = Parameters(terms, _punctuation(terms), fitted.featurised.statistics, rounded)
    training: dict[str, Any] = {
        "documents": len(counted.outcomes),
        "terms": len(terms),
        "backend": xp.NAME,
    }
    if fitted.variance:
        training |= {
            "variance": float(f"{fitted.variance:.4g}"),
            "temperature": round(fitted.temperature, 4),
        }
    if fitted.validation:
        training["validation"] = validation_figures(fitted.validation)
    labels, off_value = tuple(counted.labels), problem.smoothing.off_value
    header = Header(recipe, labels, step, off_value, fitted.doubt, _plugins_in(recipe), training)
    return header, parameters


def validation_figures(found: Evaluation) -> dict[str, float]:
    return {"documents": found.documents, "accuracy": found.accuracy, "macro_f1": found.macro.f1}


def _punctuation(terms: list[str]) -> array[int]:
    marks = set(filter(is_punctuation, set(re.findall(r"[\W_]", "".join(terms)))))
    return array("i", compress(count(), map(marks.issuperset, terms)))


def _plugins_in(recipe: Recipe) -> tuple[PluginUse, ...]:
    used: list[tuple[str, Iterable[str], Container[str]]] = [
        ("normaliser", recipe.normalisers, NORMALISERS),
        ("segmenter", [recipe.segmenter], SEGMENTERS),
        ("attribute", parse_template(recipe.template).attributes, ATTRIBUTES),
        ("smoothing", [recipe.smoothing.partition(":")[0]], SMOOTHINGS),
        ("trainer", [recipe.trainer], TRAINERS),
    ]
    return tuple(
        PluginUse(kind, name, offer.plugin, offer.version)
        for kind, names, built_in in used
        for name in names
        if name not in built_in and (offer := registry.sole_offer(kind, name))
    )
