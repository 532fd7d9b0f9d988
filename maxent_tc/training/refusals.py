"""The one table of options that cannot go together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import fields

from ..errors import RecipeError
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe

_RECIPE = " ".join(["recipe", *(field.name for field in fields(Recipe))])
_AUXILIARY = "vectors unlabelled label_descriptions guessed"
_AGAIN = "Leave it out, or train again on all the documents"

# A situation, the options that it rules out, and the message, in which {} is those that were given.
_REFUSALS = [
    ("fixed smoothing", _AUXILIARY, "{} needs 'auto' smoothing, which chooses whether to use it"),
    (
        "several labels",
        "unlabelled",
        "{} guesses exactly one label for each text, so it cannot help a multi-label model",
    ),
    (
        "several labels",
        "label_weights",
        "label weights weigh a document by its one label, and these have several or none: "
        "give the documents weights, or change the threshold",
    ),
    (
        "several labels",
        "spreading",
        "this smoothing moves probability from one label to the others, which has no meaning "
        "where a document has several: use 'auto', 'gaussian' or 'none'",
    ),
    (
        "cluster",
        f"{_AUXILIARY} max_size report",
        "{} works with every row in one process, so it cannot use a cluster",
    ),
    (
        "update",
        _RECIPE,
        "--from cannot go with {}: the old weights have a meaning only under the old model's "
        f"recipe. {_AGAIN}",
    ),
    (
        "update",
        f"{_AUXILIARY} no_label_names max_size cluster precision report language",
        f"--from cannot go with {{}}: it is for training on all the documents. {_AGAIN}",
    ),
]


def refuse(situations: Iterable[str], options: Mapping[str, object]) -> None:
    """An option counts as given unless it is None."""
    for situation, names, message in _REFUSALS:
        given = [name for name in names.split() if options.get(name) is not None]
        if given and situation in situations:
            flags = ", ".join("--" + name.replace("_", "-") for name in given)
            raise RecipeError(message.format(flags))


def refuse_for_several_labels(recipe: Recipe, unlabelled: object) -> None:
    smoothing = resolve_smoothing(recipe.smoothing)
    spreading = smoothing.off_value or smoothing.targets
    given = {"label_weights": recipe.label_weights or None, "spreading": spreading or None}
    refuse(["several labels"], given | {"unlabelled": unlabelled})
