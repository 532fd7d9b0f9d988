"""The arguments that choose and change a recipe."""

from __future__ import annotations

import argparse
from typing import Any

from ..errors import RecipeError
from .arguments import add_backend_argument, add_reading_arguments

_OPTIONS: dict[str, dict[str, Any]] = {
    "template": {"metavar": "FILE", "help": "a feature template, or the name of one"},
    "segmenter": {"metavar": "NAME", "help": "chars, jieba, spaces, tagged or a plugin's"},
    "normalisers": {
        "metavar": "A,B",
        "type": lambda names: tuple(filter(None, map(str.strip, names.split(",")))),
        "help": "in order (default: html,unwrap,fold)",
    },
    "both_scripts": {
        "action": argparse.BooleanOptionalAction,
        "help": "serve Simplified and Traditional text alike",
    },
    "level_separator": {"metavar": "S", "help": "with -, the label 组织-裁员 is a child of 组织"},
    "pos_filter": {"action": argparse.BooleanOptionalAction, "help": "drop function words"},
    "stopwords": {"metavar": "S", "help": "none, builtin, a plugin's list or a file"},
    "user_dict": {"metavar": "FILE", "help": "words for the segmenter"},
    "cutoff": {"metavar": "N", "type": int, "help": "different texts that a term must be in"},
    "trainer": {"metavar": "NAME", "help": "dual, gis, iis or a plugin's"},
    "iterations": {"metavar": "N", "type": int, "help": "at most this many"},
    "tolerance": {"metavar": "X", "type": float, "help": "stop when this close"},
    "smoothing": {"metavar": "S", "help": "auto, none, absolute[:AD] or gaussian[:VARIANCE]"},
    "label_weights": {"metavar": "W", "help": "balanced, or such as 体育=2,财经=0.5"},
}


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
    for name, settings in _OPTIONS.items():
        group.add_argument("--" + name.replace("_", "-"), **settings)


def recipe_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, as `make_recipe` takes them."""
    options = {name: getattr(arguments, name) for name in _OPTIONS}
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
