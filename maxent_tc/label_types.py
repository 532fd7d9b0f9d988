"""Inside, every label is text. A model trained on integers or booleans answers with those, so that
comparing its answers with the user's own labels is right in Python, numpy and pandas alike."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any


class Spelt(str):
    """The text of a label that was given as an integer or a boolean."""

    __slots__ = ()


class IntegerLabel(int):
    """An integer that also equals its text, which is how `Classifier.labels` has it."""

    __slots__ = ()
    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        return str(self) == other if isinstance(other, str) else int.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return str(self) != other if isinstance(other, str) else int.__ne__(self, other)


def label_type(labels: Collection[str]) -> str | None:
    """ "int" or "bool", if every label spells one."""
    if set(labels) <= {"True", "False"}:
        return "bool"
    return "int" if all(re.fullmatch("0|-?[1-9][0-9]{0,99}", c) for c in labels) else None


def as_given(labels: Sequence[str]) -> tuple[Any, ...]:
    if label_type(labels) == "bool":
        return tuple(label == "True" for label in labels)
    return tuple(map(IntegerLabel, labels) if label_type(labels) else labels)
