"""A fitted model as the contents of a file."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import Any, cast

from .. import registry
from ..features.template.attributes import ATTRIBUTES
from ..features.text.normalise import NORMALISERS
from ..features.text.segment import SEGMENTERS
from ..maxent.fit import TRAINERS
from ..maxent.smoothing import SMOOTHINGS
from ..maxent.weights import WeightTable
from ..recipe import Recipe
from ..storage.contents import Header, Parameters, PluginUse
from ..validation.metrics import Evaluation
from .fitted import SCORE_ERROR, Fitted


def pack(
    recipe: Recipe, fitted: Fitted, score_error: float = SCORE_ERROR
) -> tuple[Header, Parameters]:
    model, vocabulary = fitted.model(score_error), fitted.featuriser.vocabulary
    weights = cast(WeightTable, model.weights)
    training: dict[str, Any] = {
        "documents": len(fitted.problem.events),
        **fitted.copies,
        "terms": len(vocabulary.terms),
        "backend": fitted.problem.xp.NAME,
    }
    if fitted.variance:
        training |= {
            "variance": float(f"{fitted.variance:.4g}"),
            "temperature": round(fitted.calibration.temperature, 4),
        }
    if fitted.validation:
        training["validation"] = validation_figures(fitted.validation)
    if fitted.folds:
        training["folds"] = fitted.folds
    labels, plugins = tuple(model.labels), _plugins_in(recipe)
    header = Header(recipe, labels, weights.step, model.off_value, model.doubt, plugins, training)
    header = header._replace(shares=fitted.calibration.shares, usual_text=fitted.featuriser.usual)
    return header, Parameters(vocabulary, weights.steps)


def validation_figures(found: Evaluation) -> dict[str, float]:
    return {"documents": found.documents, "accuracy": found.accuracy, "macro_f1": found.macro.f1}


def _plugins_in(recipe: Recipe) -> tuple[PluginUse, ...]:
    used: list[tuple[str, Iterable[str], Container[str]]] = [
        ("normaliser", recipe.normalisers, NORMALISERS),
        ("segmenter", [recipe.segmenter], SEGMENTERS),
        ("attribute", recipe.parsed_template.attributes, ATTRIBUTES),
        ("smoothing", [recipe.smoothing.partition(":")[0]], SMOOTHINGS),
        ("trainer", [recipe.trainer], TRAINERS),
    ]
    return tuple(
        PluginUse(kind, name, offer.plugin, offer.version)
        for kind, names, built_in in used
        for name in names
        if name not in built_in and (offer := registry.sole_offer(kind, name))
    )
