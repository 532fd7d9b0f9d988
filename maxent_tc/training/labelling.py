"""What a corpus's labels ask of a recipe, and what they rule out."""

from __future__ import annotations

from dataclasses import replace

from ..errors import CorpusError, RecipeError, suggest
from ..features.counts import Counts
from ..features.template.builtin import MULTI_LABEL
from ..maxent.fit import require_labels
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe


def require_outcomes(counts: Counts) -> None:
    if not (counts.label_sets and len(counts)):
        require_labels(counts.labels)
    elif len(set(counts.outcomes)) < 2:
        labels = list(counts.true_sets([0])[0])
        raise CorpusError(f"every document has the labels {labels}: there is nothing to learn")


def check_labelling(recipe: Recipe, counts: Counts) -> None:
    labels, separator = counts.labels, recipe.level_separator
    if isinstance(recipe.label_weights, dict):
        for label in recipe.label_weights.keys() - set(labels):
            raise RecipeError(
                f"{label!r} has a weight but is not a label; {suggest(label, labels)}"
            )
    if separator and not any(separator in label for label in labels):
        raise RecipeError(f"no label has the level separator {separator!r}, as in {labels[0]!r}")
    if not counts.label_sets:
        return
    smoothing = resolve_smoothing(recipe.smoothing)
    if recipe.label_weights:
        raise RecipeError(
            "label weights weigh a document by its one label, and these have several or none: "
            "give the documents weights, or change the threshold"
        )
    if smoothing.off_value or smoothing.targets:
        raise RecipeError(
            f"{recipe.smoothing!r} smoothing moves probability from one label to the others, which "
            "has no meaning where a document has several: use 'auto', 'gaussian' or 'none'"
        )


def suited(recipe: Recipe, counts: Counts) -> Recipe:
    """The recipe as it is applied to these labels."""
    if not counts.label_sets:
        return recipe
    is_default = recipe.parsed_template.meaning == Recipe().parsed_template.meaning
    return replace(
        recipe, multi_label=True, template=MULTI_LABEL if is_default else recipe.template
    )
