"""What users pass as keywords, made ready for the code behind the public functions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any, SupportsFloat, SupportsIndex

# The protocols let numpy's scalars through a type checker.
Whole = SupportsIndex
Number = SupportsFloat
NameOrPath = str | os.PathLike[str]
Names = Iterable[str]
WordList = NameOrPath | Iterable[str]
LabelWeights = str | Mapping[Any, Number]
Column = str | Whole


def plain(value: Any) -> Any:
    """Python's own form of a numpy number, boolean, string or array. Anything else is kept."""
    return value.tolist() if hasattr(value, "tolist") else value


def reusable(value: Any) -> Any:
    """As `plain`, and a list for an iterator, which the first of several recipes would spend."""
    return list(value) if isinstance(value, Iterator) else plain(value)


def options_for(target: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Of a function's `locals()` on entry, those that are fields of the dataclass `target`.

    So a signature names each option for editors and type checkers, and no body repeats them.
    """
    given = {
        field.name: arguments[field.name] for field in fields(target) if field.name in arguments
    }
    streams = ("unlabelled", "guessed")  # they may be large, and are read only once
    return {name: (plain if name in streams else reusable)(given[name]) for name in given}
