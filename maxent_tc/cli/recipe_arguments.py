"""The arguments that choose and change a recipe."""

from __future__ import annotations

import argparse
from typing import Any

from ..errors import RecipeError
from ..training.recipe_options import FLAGS
from .arguments import add_backend_argument, add_reading_arguments


def add_training_arguments(parser: argparse.ArgumentParser, *, base: bool = True) -> None:
    """For every command that trains on a corpus."""
    add_backend_argument(parser)
    add_recipe_arguments(parser, base=base)
    add_reading_arguments(parser, training=True)


def add_recipe_arguments(parser: argparse.ArgumentParser, *, base: bool = True) -> None:
    group = parser.add_argument_group("the recipe")
    if base:
        group.add_argument(
            "--recipe",
            default="default",
            help="default, paper, paper-templates, paper-frequency or a JSON file",
        )
    for name, flag in FLAGS.items():
        spelling = "--" + name.replace("_", "-")
        if flag.metavar is None:
            group.add_argument(spelling, action=argparse.BooleanOptionalAction, help=flag.help)
        else:
            group.add_argument(spelling, metavar=flag.metavar, type=flag.parse, help=flag.help)


def recipe_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, as `make_recipe` takes them."""
    options = {name: getattr(arguments, name) for name in FLAGS}
    options["multi_label"] = getattr(arguments, "multi_label", False) or None  # readers need it too
    if "=" in (options["label_weights"] or ""):
        options["label_weights"] = _label_weights(options["label_weights"])
    return {name: value for name, value in options.items() if value is not None}


def recipe_files(arguments: argparse.Namespace) -> list[str | None]:
    return [
        getattr(arguments, name, None) for name in "recipe template stopwords user_dict".split()
    ]


def _label_weights(text: str) -> dict[str, float]:
    pairs = [pair.rpartition("=") for pair in text.replace("，", ",").split(",")]
    try:
        return {label.strip(): float(weight) for label, _, weight in pairs}
    except ValueError:
        raise RecipeError(f"write label weights as LABEL=NUMBER,…, not {text!r}") from None
