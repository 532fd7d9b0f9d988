"""What a corpus's labels ask of a recipe."""

from __future__ import annotations

from dataclasses import replace

from ..errors import CorpusError, RecipeError, suggest
from ..features.template.builtin import MULTI_LABEL
from ..maxent.fit import require_labels
from ..maxent.targets import Targets
from ..recipe import Recipe


def require_outcomes(targets: Targets) -> None:
    if not (targets.link.several and len(targets)):
        require_labels(targets.labels)
    elif len(set(targets.outcomes)) < 2:
        [labels] = targets.labels_of([0])
        raise CorpusError(
            f"every document has the labels {list(labels)}: there is nothing to learn"
        )


def check_labels_named(recipe: Recipe, targets: Targets) -> None:
    labels, separator = targets.labels, recipe.level_separator
    if isinstance(recipe.label_weights, dict):
        for label in recipe.label_weights.keys() - set(labels):
            raise RecipeError(
                f"{label!r} has a weight but is not a label; {suggest(label, labels)}"
            )
    if separator and not any(separator in label for label in labels):
        raise RecipeError(f"no label has the level separator {separator!r}, as in {labels[0]!r}")


def suited(recipe: Recipe, targets: Targets) -> Recipe:
    """The recipe as it is applied to these labels."""
    if not targets.link.several:
        return recipe
    is_default = recipe.parsed_template.meaning == Recipe().parsed_template.meaning
    template = MULTI_LABEL if is_default else recipe.template
    return replace(recipe, multi_label=True, template=template)
