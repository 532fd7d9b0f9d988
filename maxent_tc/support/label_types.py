"""Inside, every label is text. A model trained on integers or booleans answers with those, so that
comparing its answers with the user's own labels is right in Python, numpy and pandas alike."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any


class Spelt(str):
    """The text of a label that was given as an integer or a boolean."""

    __slots__ = ()


class ByLabel(dict[Any, float]):
    """Figures by label. An integer or a boolean is also found by its text."""

    def __missing__(self, key: object) -> float:
        for label, figure in self.items():
            if str(label) == key:
                return figure
        raise KeyError(key)

    def get(self, key: object, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None


class TextLabels(tuple[str, ...]):
    """The labels of such a model, as text. Each is also found by its value."""

    def __contains__(self, label: object) -> bool:
        return super().__contains__(str(label))

    def index(self, label: object, *bounds: Any) -> int:
        return super().index(str(label), *bounds)


def label_type(labels: Collection[str]) -> str | None:
    """ "int" or "bool", if every label spells one."""
    if set(labels) <= {"True", "False"}:
        return "bool"
    return "int" if all(re.fullmatch("0|-?[1-9][0-9]{0,99}", c) for c in labels) else None


def as_given(labels: Sequence[str]) -> tuple[Any, ...]:
    if label_type(labels) == "bool":
        return tuple(label == "True" for label in labels)
    return tuple(map(int, labels) if label_type(labels) else labels)
