"""A recipe: the whole configuration, as plain data."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from . import registry
from .errors import RecipeError, suggest
from .features.template.builtin import TEMPLATES
from .features.template.parser import parse_template
from .features.template.tree import Template
from .features.text.normalise import NORMALISERS
from .features.text.segment import SEGMENTERS
from .features.text.stopwords import STOPWORD_LISTS
from .features.text.terms import Extractor


@dataclass(frozen=True)
class Recipe:
    """It holds contents, not paths, so a model needs no file but its own."""

    name: str = "default"
    normalisers: tuple[str, ...] = ("html", "unwrap", "fold")
    segmenter: str = "chars"
    user_dict: str = field(default="", repr=False)
    pos_filter: bool = False
    stopwords: tuple[str, ...] = field(default=(), repr=False)
    template: str = TEMPLATES["default"]
    cutoff: int | None = None  # documents that a term needs; None chooses by corpus size
    smoothing: str = "auto"
    trainer: str = "dual"
    iterations: int | None = None
    tolerance: float | None = None
    label_weights: str | Mapping[str, float] | None = None  # "balanced", or by label

    def __post_init__(self) -> None:
        for name, allowed in _TYPES.items():
            value = getattr(self, name)
            if (
                not isinstance(value, allowed)
                or (isinstance(value, bool) and allowed is not bool)  # True is an int to Python
                or (isinstance(value, tuple) and not all(isinstance(item, str) for item in value))
            ):
                raise RecipeError(f"a recipe's {name} cannot be {value!r:.60}")
        if self.cutoff is not None and not 1 <= self.cutoff <= 10**9:
            raise RecipeError(f"cutoff must be 1 or more, not {self.cutoff}")

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Recipe:
        check_option_names(values)
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in values.items()
        }
        return cls(**fields)

    @functools.cached_property
    def parsed_template(self) -> Template:
        return parse_template(self.template)

    def __getstate__(self) -> dict[str, Any]:
        return self.to_dict()  # a parsed template holds functions, which do not pickle

    def extractor(self) -> Extractor:
        normalisers = tuple(
            registry.find("normaliser", name, NORMALISERS) for name in self.normalisers
        )
        segmenter = registry.find("segmenter", self.segmenter, SEGMENTERS)
        if segmenter.precut and "unwrap" in self.normalisers:
            raise RecipeError(
                f"'unwrap' would join words that the segmenter {self.segmenter!r} keeps apart"
            )
        # Listed words must look as they will in normalised text.
        normalise = Extractor(normalisers, segmenter).normalise
        if self.user_dict:
            if not segmenter.with_dictionary:
                raise RecipeError(
                    f"the segmenter {self.segmenter!r} takes no user dictionary; 'jieba' does"
                )
            dictionary = "\n".join(map(normalise, self.user_dict.splitlines()))
            segmenter = replace(segmenter, cut=segmenter.with_dictionary(dictionary))
        return Extractor(
            normalisers, segmenter, self.pos_filter, frozenset(map(normalise, self.stopwords))
        )


_TYPES: dict[str, Any] = {
    **dict.fromkeys(("name", "segmenter", "user_dict", "template", "smoothing", "trainer"), str),
    **dict.fromkeys(("normalisers", "stopwords"), tuple),
    **dict.fromkeys(("cutoff", "iterations"), int | None),
    "pos_filter": bool,
    "tolerance": int | float | None,
    "label_weights": str | dict | None,
}


def check_option_names(options: Mapping[str, Any]) -> None:
    for name in options:
        if name not in _TYPES:
            raise RecipeError(f"unknown option {name!r}; {suggest(name, _TYPES)}")


def _paper(name: str) -> Recipe:
    return Recipe(
        name,
        segmenter="jieba",
        pos_filter=True,
        stopwords=tuple(STOPWORD_LISTS["builtin"]()),
        template=TEMPLATES[name],
        cutoff=1,
        smoothing="none",
        trainer="gis",
        iterations=100,
    )


RECIPES = {name: Recipe() if name == "default" else _paper(name) for name in TEMPLATES}
