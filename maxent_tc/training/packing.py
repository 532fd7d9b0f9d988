"""A raw model as the contents of a file."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple, cast

from ..backends.protocol import Array
from ..features.counts import numbering
from ..features.dataset import Dataset
from ..features.featuriser import Vocabulary
from ..features.template.attributes import ATTRIBUTES
from ..features.text.normalise import NORMALISERS
from ..features.text.scripts import pairs_touching
from ..features.text.segment import SEGMENTERS
from ..hierarchy import ancestors
from ..maxent.calibration import Calibration
from ..maxent.fit import TRAINERS
from ..maxent.smoothing import SMOOTHINGS
from ..maxent.weights import WeightTable
from ..policy import Edits
from ..recipe import OPENCC, Recipe, whole_script_table
from ..storage.contents import Header, Parameters, PluginUse
from ..support import registry
from ..support.label_types import Spelt, label_type
from ..validation.label_sets import MultiLabelEvaluation
from ..validation.metrics import FEW_JUDGED, Evaluation
from ..validation.sketch import sketch_of
from .held_out import Calibrated
from .raw_model import SCORE_ERROR, RawModel
from .thresholds import threshold_figures


class Packer(NamedTuple):
    """All that goes into a file besides the weights."""

    recipe: Recipe
    calibration: Calibration
    threshold: float
    figures: Mapping[str, Any]
    columns: Mapping[str, str]
    sketch: str
    edits: Edits = Edits()

    def pack(self, raw: RawModel, score_error: float = SCORE_ERROR) -> tuple[Header, Parameters]:
        vocabulary, order = _in_order_of_spelling(raw)
        model, recipe = raw.rounded(self.calibration, score_error, order), self.recipe
        weights = cast(WeightTable, model.weights)
        training: dict[str, Any] = {
            "terms": len(vocabulary.terms),
            "backend": raw.featuriser.xp.NAME,
        }
        if raw.smoothing.variance:  # what an update needs to go on under the same objective
            training["variance"] = float(f"{raw.smoothing.variance:.4g}")
            training["margin"] = raw.smoothing.margin
            training["temperature"] = round(self.calibration.temperature, 4)
        if any(isinstance(c, Spelt) for c in model.labels) and (kind := label_type(model.labels)):
            training["label_type"] = kind
        header = Header(
            recipe,
            tuple(map(str, model.labels)),
            weights.step,
            model.off_value,
            model.calibration,
            _plugins_in(recipe),
            {**self.figures, **training},
            self.sketch,
            script_table(recipe, chain(vocabulary.terms, dict(self.edits.rules))),
            self.threshold,
            raw.featuriser.schema,
            self.columns,
            self.edits,
        )
        return header, Parameters(vocabulary, weights.steps, weights.pairs)


def packer_for(
    data: Dataset,
    recipe: Recipe,
    found: Calibrated,
    precision: float | None,
    columns: Mapping[str, str],
    gains: Mapping[str, Any],
) -> Packer:
    figures: dict[str, Any] = {**data.figures(), **({"hints": gains} if gains else {})}
    threshold = found.threshold
    if precision:
        figures["precision"] = threshold_figures(found.answers, precision)
        threshold = figures["precision"].get("threshold", threshold)
    if found.answers:
        figures |= _validation_figures(found.answers.evaluation(), data.targets.labels)
        figures |= {"folds": len(found.folds)} if len(found.folds) > 1 else {}
    if not precision and _paths_end_at_leaves(data, recipe):  # a forced leaf is less precise
        figures["ends_at_leaves"] = True
    if found.answers and threshold != found.threshold:  # as the model will be used
        in_use = found.answers.at(threshold).evaluation()
        figures["seldom_given"] = in_use.seldom_given()
        figures |= {"held_back": labels} if (labels := in_use.held_back()) else {}
    return Packer(recipe, found.calibration, threshold, figures, columns, sketch_of(data.checksums))


def _paths_end_at_leaves(data: Dataset, recipe: Recipe) -> bool:
    """Whether some labels are parents too, and no document has one without a child of it."""
    separator, labels = recipe.level_separator, list(map(str, data.targets.labels))
    if not (separator and recipe.multi_label):
        return False
    above = [set(ancestors(label, separator)) for label in labels]
    parents = set(labels).intersection(chain(*above))
    return bool(parents) and all(
        parents.intersection(labels[c] for c in row) <= set(chain(*(above[c] for c in row)))
        for row in map(data.targets.rows.__getitem__, set(data.targets.outcomes))
    )


def _in_order_of_spelling(raw: RawModel) -> tuple[Vocabulary, Array]:
    """The vocabulary and its columns in an order that says nothing of the texts, and packs well."""
    featuriser, xp = raw.featuriser, raw.featuriser.xp
    terms, punctuation, statistics = featuriser.vocabulary
    in_order = raw.counter.in_order(raw.numbers)
    order = xp.take(numbering(raw.numbers, len(raw.counter), xp), in_order)
    marks = xp.zeros(len(terms))
    xp.put(marks, xp.integers(punctuation), xp.zeros(len(punctuation)) + 1)
    vocabulary = Vocabulary(
        raw.counter.terms(in_order),
        xp.to_array(xp.nonzero(xp.take(marks, order)), "i"),
        {name: xp.to_array(xp.take(xp.floats(c), order), "f") for name, c in statistics.items()},
    )
    return vocabulary, featuriser.columns_of(order)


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


def _validation_figures(found: Evaluation, labels: Iterable[str]) -> dict[str, Any]:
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
