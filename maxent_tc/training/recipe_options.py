"""The keywords that change a recipe. Signatures, docstrings and the command line all follow this
one declaration."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, ParamSpec, TypedDict, TypeVar, get_type_hints

from ..maxent.smoothing import SmoothingChoice
from ..support.keywords import LabelWeights, NameOrPath, Names, Number, Whole, WordList, reusable


class Flag(NamedTuple):
    """How the command line spells an option. With no `metavar`, it is a switch."""

    metavar: str | None
    help: str
    parse: Callable[[str], Any] = str


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


# Each option has its type, its line in a docstring and, if commands take it, its flag.
class _DataOptions(TypedDict, total=False):
    name: Annotated[str | None, "What to call the recipe."]
    multi_label: Annotated[  # its flag is among those for reading a corpus
        bool | None, "A document may have several labels or none. Lists of labels imply it."
    ]
    template: Annotated[
        NameOrPath | None,
        "A feature template's name, path or text.",
        Flag("FILE", "a feature template, or the name of one"),
    ]
    segmenter: Annotated[
        str | None,
        '"chars", "spaces", "word-pairs", "tagged", "jieba" or another plugin\'s.',
        Flag("NAME", "chars, jieba, spaces, word-pairs, tagged or a plugin's"),
    ]
    normalisers: Annotated[
        Names | None,
        'Names in the order to apply them, such as ["html", "fold"].',
        Flag("A,B", "in order (default: html,join,fold)", _names),
    ]
    both_scripts: Annotated[
        bool | None,
        "Serve Simplified and Traditional text alike. Training needs OpenCC.",
        Flag(None, "serve Simplified and Traditional text alike"),
    ]
    level_separator: Annotated[
        str | None,
        "What stands between a parent's name and its child's in a label.",
        Flag("S", "with -, the label 组织-裁员 is a child of 组织"),
    ]
    pos_filter: Annotated[
        bool | None,
        "Drop function words by their POS tags.",
        Flag(None, "drop function words"),
    ]
    stopwords: Annotated[
        WordList | None,
        '"none", "builtin", a plugin\'s list, a path or a list of words.',
        Flag("S", "none, builtin, a plugin's list or a file"),
    ]
    user_dict: Annotated[
        WordList | None,
        "Words for the segmenter, as a path or a list of lines.",
        Flag("FILE", "words for the segmenter"),
    ]
    cutoff: Annotated[
        Whole | None,
        "The number of documents that a term must be in.",
        Flag("N", "different texts that a term must be in", int),
    ]


class _TrainerOption(TypedDict, total=False):
    trainer: Annotated[
        str | None,
        '"dual", "lbfgs", "gis", "iis" or a plugin\'s.',
        Flag("NAME", "dual, lbfgs, gis, iis or a plugin's"),
    ]


class _FittingOptions(TypedDict, total=False):
    iterations: Annotated[
        Whole | None,
        "The most iterations to run.",
        Flag("N", "at most this many", int),
    ]
    tolerance: Annotated[
        Number | None,
        "Stop when the trainer is this close to the solution.",
        Flag("X", "stop when this close", float),
    ]
    smoothing: Annotated[
        SmoothingChoice | None,
        '"auto", "none", "absolute:AD", "gaussian:VARIANCE" or a `Smoothing`.',
        Flag("S", "auto, none, absolute[:AD] or gaussian[:VARIANCE]"),
    ]
    label_weights: Annotated[
        LabelWeights | None,
        '"balanced", or a number for each label.',
        Flag("W", "balanced, or such as 体育=2,财经=0.5"),
    ]


class RecipeOptions(_DataOptions, _TrainerOption, _FittingOptions):
    """One for each field of `Recipe`. An option that is None keeps the recipe's value."""


class OptionsButTrainer(_DataOptions, _FittingOptions):
    """For a function that takes several trainers, and so declares that keyword itself."""


_DECLARED = get_type_hints(RecipeOptions, include_extras=True)
FLAGS: dict[str, Flag] = {
    name: flag for name, declared in _DECLARED.items() for flag in declared.__metadata__[1:]
}

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def takes_recipe_options(
    function: Callable[_Parameters, _Result],
) -> Callable[_Parameters, _Result]:
    """Make a function's `**options` behave as if each option were written out with a default of
    None. A line for `**options` in its docstring becomes a line for each."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    added = [name for name in _DECLARED if name not in signature.parameters]
    signature = signature.replace(parameters=[*own, *map(_parameter, added)])

    @functools.wraps(function)
    def with_options(*arguments: Any, **keywords: Any) -> _Result:
        for name in keywords:
            if name not in signature.parameters:
                raise TypeError(
                    f"{function.__name__}() got an unexpected keyword argument {name!r}"
                )
        options = {name: reusable(keywords.get(name)) for name in added}
        return function(*arguments, **(keywords | options))

    types = {name: _DECLARED[name].__origin__ for name in added}
    with_options.__signature__ = signature  # type: ignore[attr-defined]
    with_options.__annotations__ = function.__annotations__ | types
    del with_options.__annotations__["options"]
    with_options.__doc__ = re.sub(r"( *)\*\*options: .*", _described, function.__doc__ or "")
    return with_options


def _parameter(name: str) -> inspect.Parameter:
    """Its type is shown as it is written above, which is much shorter than what that stands for."""
    written = RecipeOptions.__annotations__[name].__forward_arg__
    kind = written.removeprefix("Annotated[").partition(",")[0]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def _described(line: re.Match[str]) -> str:
    indent = line[1]
    return "\n".join(f"{indent}{name}: {each.__metadata__[0]}" for name, each in _DECLARED.items())
