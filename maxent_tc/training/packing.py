"""A fitted model as the contents of a file."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import Any, cast

from ..features.template.attributes import ATTRIBUTES
from ..features.text.normalise import NORMALISERS
from ..features.text.scripts import pairs_touching
from ..features.text.segment import SEGMENTERS
from ..maxent.fit import TRAINERS
from ..maxent.smoothing import SMOOTHINGS
from ..maxent.weights import WeightTable
from ..recipe import OPENCC, Recipe, whole_script_table
from ..storage.contents import Header, Parameters, PluginUse
from ..support import registry
from ..support.label_types import Spelt, label_type
from ..validation.label_sets import MultiLabelEvaluation
from ..validation.metrics import FEW_JUDGED, Evaluation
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
        training |= validation_figures(fitted.validation, model.labels)
    if fitted.hints:
        training["hints"] = fitted.hints
    if fitted.folds:
        training["folds"] = fitted.folds
    if any(isinstance(c, Spelt) for c in model.labels) and (kind := label_type(model.labels)):
        training["label_type"] = kind
    labels, plugins = tuple(map(str, model.labels)), _plugins_in(recipe)
    header = Header(recipe, labels, weights.step, model.off_value, model.doubt, plugins, training)
    header = header._replace(shares=fitted.calibration.shares, usual_text=fitted.featuriser.usual)
    header = header._replace(script_table=script_table(recipe, vocabulary.terms))
    _, _, _, offset, rivalry, threshold = fitted.calibration
    header = header._replace(offset=offset, rivalry=rivalry, threshold=threshold)
    header = header._replace(schema=fitted.featuriser.schema)
    return header, Parameters(vocabulary, weights.steps, fitted.pairs())


def script_table(recipe: Recipe, terms: Iterable[str]) -> str:
    """As much of the table for both scripts as can matter to a model of these terms."""
    if not recipe.both_scripts:
        return ""
    # A segmenter, a stopword or a plugin's normaliser may depend on characters in no term.
    built_in = set(recipe.normalisers) <= {*NORMALISERS, OPENCC}
    built_in &= len(recipe.parsed_template.flags) == 1  # so may a list or a pattern
    if built_in and recipe.segmenter == "chars" and not recipe.stopwords:
        return pairs_touching(whole_script_table(), terms)
    return whole_script_table()


def validation_figures(found: Evaluation, labels: Iterable[str]) -> dict[str, Any]:
    """Macro F1 is the mean over those of the model's `labels` that some document judged."""
    judged = {c: found.per_label[c].support if c in found.per_label else 0 for c in labels}
    f1s = [scores.f1 for scores in found.per_label.values() if scores.support]
    macro_f1 = sum(f1s) / (len(f1s) or 1)
    validation = {"documents": found.documents, "accuracy": found.accuracy, "macro_f1": macro_f1}
    several = {"micro_f1": found.micro.f1} if isinstance(found, MultiLabelEvaluation) else {}
    return {
        **several,
        "validation": validation,
        "judged_labels": len(f1s),
        "seldom_given": found.seldom_given(),
        "accuracy_interval": [round(end, 4) for end in found.interval],
        "barely_judged": {label: count for label, count in judged.items() if count < FEW_JUDGED},
    }


def _plugins_in(recipe: Recipe) -> tuple[PluginUse, ...]:
    used: list[tuple[str, Iterable[str], Container[str]]] = [
        ("normaliser", recipe.normalisers, {*NORMALISERS, OPENCC}),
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
