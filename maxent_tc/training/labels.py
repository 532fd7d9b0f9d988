"""What a corpus's labels ask of a recipe."""

from __future__ import annotations

from array import array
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


def with_label_weights(targets: Targets, recipe: Recipe) -> Targets:
    """With each document's own weight multiplied by its label's."""
    if not recipe.label_weights:
        return targets
    if isinstance(recipe.label_weights, str):  # balanced: every label gets the same total
        shares = targets.shares()
        factors = [share and 1 / (share * sum(map(bool, shares))) for share in shares]
    else:
        factors = [recipe.label_weights.get(label, 1.0) for label in targets.labels]
    by_row = [sum(factors[label] * p for label, p in row.items()) for row in targets.rows]
    documents = zip(targets.outcomes, targets.weights, strict=True)
    weights = array("d", (by_row[row] * weight for row, weight in documents))
    return replace(targets, weights=weights)
