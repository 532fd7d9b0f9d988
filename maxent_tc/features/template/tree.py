"""A parsed template, as plain data."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .attributes import Attribute

OTHER = "other"  # in a template over categories: everything not named


class Bands(NamedTuple):
    """A `template` statement: it sorts an attribute's values into a few named bands."""

    name: str
    attribute: str
    names: tuple[str, ...]
    starts: tuple[float, ...]  # over numbers: where each band begins, ascending
    members: tuple[tuple[str, int], ...]  # over categories: (category, band)


class Weight(NamedTuple):
    """A weight table: one number for each band."""

    bands: Bands
    values: tuple[float, ...]


class Call(NamedTuple):
    function: str  # "+", "log" and so on
    arguments: tuple[Expression, ...]


Expression = float | str | Weight | Call  # a string is an attribute's name


class Rule(NamedTuple):
    """A `feature word & ... & L = value` statement."""

    conditions: tuple[Bands, ...]
    value: Expression
    line: int

    @property
    def slots(self) -> int:
        """How many features the rule makes for each (word, label)."""
        return math.prod(len(bands.names) for bands in self.conditions)


@dataclass(frozen=True)
class Template:
    rules: tuple[Rule, ...]
    bias: float  # the value of the constant feature, or 0
    norm: int  # 1 or 2 to scale each document to unit length, or 0
    attributes: Mapping[str, Attribute]  # those that the rules use

    @property
    def slots(self) -> int:
        return sum(rule.slots for rule in self.rules)

    def columns(self, terms: int) -> int:
        """Features for each label. Term t has those from t * slots on, and the bias is last."""
        return terms * self.slots + bool(self.bias)

    def slot_names(self) -> list[str]:
        """What follows the word in each slot's name, such as " & F=B"."""
        names = []
        for rule in self.rules:
            endings = [""]
            for bands in rule.conditions:
                endings = [
                    f"{end} & {bands.name}={band}" for end in endings for band in bands.names
                ]
            names += endings
        return names


def attributes_in(expression: Expression) -> frozenset[str]:
    if isinstance(expression, Call):
        return frozenset().union(*map(attributes_in, expression.arguments))
    if isinstance(expression, Weight):
        return frozenset({expression.bands.attribute})
    return frozenset({expression} if isinstance(expression, str) else ())
