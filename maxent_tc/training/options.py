"""From a recipe's name and the user's options, with their names and paths, to one Recipe."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

from ..corpus.decoding import read_text
from ..errors import RecipeError, suggest
from ..features.template.builtin import TEMPLATES
from ..features.text.normalise import ONE_LINE
from ..features.text.segment import SEGMENTERS
from ..features.text.stopwords import STOPWORD_LISTS
from ..maxent.dual import require_prior
from ..maxent.fit import TRAINERS, check_stopping
from ..maxent.smoothing import resolve_smoothing
from ..recipe import (
    FAST_TRAINERS,
    OPENCC,
    RECIPES,
    SCALING_ITERATIONS,
    SCALING_SMOOTHING,
    Recipe,
    normalisers_for,
)
from ..support import registry
from ..support.keywords import Names
from .recipe_options import RecipeOptions, takes_recipe_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

RecipeChoice = str | os.PathLike[str] | Recipe


@takes_recipe_options
def make_recipe(
    recipe: RecipeChoice = "default",
    **options: Unpack[RecipeOptions],
) -> Recipe:
    """A recipe with some of its fields replaced.

    A recipe option that is left as None keeps the recipe's value.

    Args:
        recipe: A built-in recipe's name, a JSON recipe file or a `Recipe`.
        **options: Changes to the recipe, which `RecipeOptions` describes.

    Returns:
        A checked `Recipe` that holds the contents of any files that were named.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
    """
    base = _base(recipe)
    changes: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if base.label_weights is not None:
        changes.setdefault("label_weights", base.label_weights)  # to have it checked
    for name, resolve in _RESOLVERS.items():
        if name in changes:
            changes[name] = resolve(changes[name])
    chosen = Recipe.from_dict(base.to_dict() | changes)

    # What the base recipe chose gives way to what the user chose.
    cutter = registry.find("segmenter", chosen.segmenter, SEGMENTERS)
    if cutter.precut:
        changes.setdefault("normalisers", tuple(n for n in base.normalisers if n not in ONE_LINE))
    elif chosen.segmenter != base.segmenter and base.normalisers == normalisers_for("chars"):
        changes.setdefault("normalisers", normalisers_for(chosen.segmenter))
    names = changes.get("normalisers", base.normalisers)
    if OPENCC in names and not changes.setdefault("both_scripts", True):
        if options["normalisers"] is not None:
            raise RecipeError(f"the normaliser {OPENCC!r} serves both scripts, which is turned off")
        changes["normalisers"] = tuple(name for name in names if name != OPENCC)
    if base.smoothing == "auto" and changes.get("trainer", "dual") not in FAST_TRAINERS:
        changes.setdefault("smoothing", SCALING_SMOOTHING)
        if not resolve_smoothing(changes["smoothing"]).automatic:
            changes.setdefault("iterations", base.iterations or SCALING_ITERATIONS)

    result = Recipe.from_dict(base.to_dict() | changes)
    needs_tags = "pos" in result.parsed_template.attributes or changes.get("pos_filter")
    if needs_tags and cutter.function_tags is None:
        raise RecipeError(f"the segmenter {result.segmenter!r} gives no POS tags; 'jieba' does")
    result.extractor()  # refuses unknown normalisers, and what the segmenter cannot take
    _check_training(result)
    return result


def _check_training(recipe: Recipe) -> None:
    """Refuse what can be refused before any document is read."""
    check_stopping(recipe.iterations, recipe.tolerance)
    smoothing = resolve_smoothing(recipe.smoothing)
    registry.find("trainer", recipe.trainer, TRAINERS)
    if smoothing.automatic and not smoothing.variance:
        raise RecipeError("an automatic smoothing needs a variance, which is the widest to try")
    if recipe.trainer == "dual":
        require_prior(smoothing)
    if isinstance(recipe.label_weights, str) and recipe.label_weights != "balanced":
        raise RecipeError(
            f"label weights are 'balanced' or a number for each label, not {recipe.label_weights!r}"
        )


def _base(recipe: RecipeChoice) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    if not isinstance(recipe, str | os.PathLike):
        raise RecipeError(f"a recipe is a name, a path or a Recipe, not {recipe!r:.60}")
    if isinstance(recipe, str) and recipe in RECIPES:
        return RECIPES[recipe]
    if not os.path.isfile(recipe):
        name = os.fspath(recipe)
        raise RecipeError(f"{name!r} is neither a recipe nor a file; {suggest(name, RECIPES)}")
    try:
        return Recipe.from_dict(dict(json.loads(_read("recipe", recipe))))
    except RecipeError as error:
        raise RecipeError(f"{os.fspath(recipe)}: {error}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise RecipeError(f"{os.fspath(recipe)} is not a JSON recipe file: {error}") from error


def _read(kind: str, path: str | os.PathLike[str]) -> str:
    try:
        return read_text(path)
    except OSError as error:
        raise RecipeError(f"cannot read the {kind} {os.fspath(path)}: {error.strerror}") from error


def _strings(option: str, choice: Any) -> list[str]:
    items = list(choice) if isinstance(choice, Iterable) else [choice]
    for item in items:
        if not isinstance(item, str):
            raise RecipeError(f"{option} takes a path or a list of strings, and got {item!r:.60}")
    return items


def _is_file(choice: Any, built_in: Mapping[str, Any]) -> bool:
    if isinstance(choice, os.PathLike):
        return True
    # Names have no dot or slash, so a mistyped path is reported as a missing file.
    return choice not in built_in and (
        os.path.isfile(choice) or any(mark in choice for mark in "./\\")
    )


def _normalisers(choice: Names) -> Names:
    return choice if isinstance(choice, str) or not isinstance(choice, Iterable) else tuple(choice)


def _template(choice: str | os.PathLike[str]) -> str:
    if not isinstance(choice, str | os.PathLike):
        raise RecipeError(f"a template is a name, a path or its text, not {choice!r:.60}")
    if isinstance(choice, str) and "\n" in choice:
        return choice
    return (
        _read("template", choice)
        if _is_file(choice, TEMPLATES)
        else registry.find("template", str(choice), TEMPLATES)
    )


def _stopwords(choice: str | os.PathLike[str] | Iterable[str]) -> tuple[str, ...]:
    if isinstance(choice, str | os.PathLike):
        if _is_file(choice, STOPWORD_LISTS):
            return _stopwords(_read("stopword file", choice).split())
        return _stopwords(registry.find("stopword list", str(choice), STOPWORD_LISTS)())
    return tuple(sorted(set(_strings("stopwords", choice))))


def _user_dict(choice: str | os.PathLike[str] | Iterable[str]) -> str:
    if isinstance(choice, str | os.PathLike):
        return _read("user dictionary", choice)
    return "\n".join(_strings("user_dict", choice))


def _label_weights(choice: str | Mapping[Any, float]) -> str | dict[str, float]:
    if not isinstance(choice, Mapping):
        return choice
    for label, weight in choice.items():
        if not (isinstance(weight, Real) and 0 < float(weight) <= 1e9):
            raise RecipeError(f"the weight of label {label!r} must be above 0, not {weight!r}")
    return {str(label): float(weight) for label, weight in choice.items()}


_RESOLVERS: dict[str, Callable[[Any], Any]] = {
    "normalisers": _normalisers,
    "template": _template,
    "stopwords": _stopwords,
    "user_dict": _user_dict,
    "label_weights": _label_weights,
}
