"""A recipe: the whole configuration, as plain data."""

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import UnionType
from typing import Any, get_args, get_origin

from .errors import PluginError, RecipeError, suggest
from .features.template.builtin import TEMPLATES
from .features.template.parser import parse_template
from .features.template.tree import Template
from .features.text.normalise import NORMALISERS, ONE_LINE
from .features.text.scripts import swapping
from .features.text.segment import SEGMENTERS, with_ngrams
from .features.text.stopwords import STOPWORD_LISTS
from .features.text.terms import Extractor
from .support import registry
from .support.keywords import plain

_NORMALISERS = ("html", "unwrap", "fold")
OPENCC = "opencc"  # among the normalisers, the place of the table for both scripts
# Only these two reach the optimum of "auto" smoothing quickly, so the others default to less.
FAST_TRAINERS = ("dual", "lbfgs")
SCALING_SMOOTHING, SCALING_ITERATIONS = "gaussian", 100
_TO_SUIT: Any = ...  # the default of a field that follows the segmenter or the trainer


@dataclass(frozen=True)
class Recipe:
    """The whole configuration of a model, as plain data.

    Its fields are the options of `make_recipe`, but it holds contents and not paths, so a model
    needs no file but its own. If they are left out, `normalisers` suits the segmenter, and
    `smoothing` and `iterations` suit the trainer.
    """

    name: str = "default"
    normalisers: tuple[str, ...] = _TO_SUIT
    segmenter: str = "chars"
    user_dict: str = field(default="", repr=False)
    pos_filter: bool = False
    stopwords: tuple[str, ...] = field(default=(), repr=False)
    template: str = TEMPLATES["default"]
    cutoff: int | None = None  # documents that a term needs; None chooses by corpus size
    smoothing: str = _TO_SUIT
    trainer: str = "dual"
    iterations: int | None = _TO_SUIT
    tolerance: float | None = None
    label_weights: str | Mapping[str, float] | None = None  # "balanced", or by label
    both_scripts: bool = False
    multi_label: bool = False  # also set by training, when documents have lists of labels
    level_separator: str = ""  # between a parent's name and its child's

    def __post_init__(self) -> None:
        for name, kind in _TYPES.items():
            value = _as_data(name, getattr(self, name))
            if value is _TO_SUIT:
                continue
            object.__setattr__(self, name, value)
            if not _has_type(value, kind):
                raise RecipeError(f"a recipe's {name} cannot be {value!r:.60}")
        if self.cutoff is not None and not 1 <= self.cutoff <= 10**9:
            raise RecipeError(f"cutoff must be 1 or more, not {self.cutoff}")
        if self.normalisers is _TO_SUIT:
            object.__setattr__(self, "normalisers", normalisers_for(self.segmenter))
        fast = self.trainer in FAST_TRAINERS
        if self.smoothing is _TO_SUIT:
            object.__setattr__(self, "smoothing", "auto" if fast else SCALING_SMOOTHING)
        if self.iterations is _TO_SUIT:
            to_the_end = fast or self.smoothing.partition(":")[0] == "auto"
            object.__setattr__(self, "iterations", None if to_the_end else SCALING_ITERATIONS)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Recipe":
        _check_option_names(values)
        return cls(**values)

    @functools.cached_property
    def parsed_template(self) -> Template:
        return parse_template(self.template)

    def __getstate__(self) -> dict[str, Any]:
        return self.to_dict()  # a parsed template holds functions, which do not pickle

    def extractor(self, script_table: str | None = None) -> Extractor:
        """For both scripts, a saved model brings its own table. Otherwise OpenCC gives it."""
        names, built_in = self.normalisers, NORMALISERS
        if self.both_scripts:
            table = whole_script_table() if script_table is None else script_table
            built_in = {**built_in, OPENCC: swapping(table)}
            names = names if OPENCC in names else (*names, OPENCC)
        normalisers = tuple(registry.find("normaliser", name, built_in) for name in names)
        segmenter = registry.find("segmenter", self.segmenter, SEGMENTERS)
        for name in set(ONE_LINE).intersection(self.normalisers) if segmenter.precut else ():
            raise RecipeError(
                f"{name!r} would join words that the segmenter {self.segmenter!r} keeps apart"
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
        if lengths := self.parsed_template.ngrams:
            segmenter = with_ngrams(segmenter, lengths)
        return Extractor(
            normalisers, segmenter, self.pos_filter, frozenset(map(normalise, self.stopwords))
        )


_TYPES = {each.name: each.type for each in dataclasses.fields(Recipe)}


def normalisers_for(segmenter: str) -> tuple[str, ...]:
    """To a segmenter of words, a space is a boundary that is worth keeping."""
    if registry.find("segmenter", segmenter, SEGMENTERS).precut:
        return "html", "fold"
    return "html", "join" if segmenter == "chars" else "unwrap", "fold"


def whole_script_table() -> str:
    table = registry.service("script-table")
    if table is None:
        raise PluginError(
            "training for both scripts needs OpenCC: " + registry.how_to_get("'maxent_tc[opencc]'")
        )
    return str(table())


def _has_type(value: Any, kind: Any) -> bool:
    if isinstance(kind, UnionType):
        return any(_has_type(value, each) for each in get_args(kind))
    if isinstance(value, bool):  # True is an int to Python
        return kind is bool
    if isinstance(value, tuple) and not all(isinstance(item, str) for item in value):
        return False
    return isinstance(value, (int, float) if kind is float else get_origin(kind) or kind)


def _as_data(name: str, value: Any) -> Any:
    value = plain(value)
    if isinstance(value, list):
        return tuple(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if name == "smoothing" and dataclasses.is_dataclass(value):
        from .maxent.smoothing import Smoothing, as_text  # classifying has no use for them

        return as_text(value) if isinstance(value, Smoothing) else value
    return value


def _check_option_names(options: Mapping[str, Any]) -> None:
    for name in options:
        if name not in _TYPES:
            raise RecipeError(f"unknown option {name!r}; {suggest(name, _TYPES)}")


def _paper(name: str) -> Recipe:
    return Recipe(
        name,
        normalisers=_NORMALISERS,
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
