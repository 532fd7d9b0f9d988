"""A parsed template, as plain data."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .attributes import DOCUMENT_ATTRIBUTES, Attribute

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


class Subject(NamedTuple):
    """What a feature of the whole document is about."""

    kind: str  # "list", "pattern", "category" or "document"
    name: str = ""  # for a category, empty to mean all that no other rule names
    words: tuple[str, ...] = ()
    pattern: str = ""
    ready_made: str = ""


class FlagRule(NamedTuple):
    """A `feature` statement without `word`. Its features are flags, which are not normalised."""

    subject: Subject
    conditions: tuple[Bands, ...] = ()
    value: Expression = 1.0
    line: int = 1


EVERY_CATEGORY = Subject("category")


@dataclass(frozen=True)
class Template:
    rules: tuple[Rule, ...]
    bias: float  # the value of the constant feature, or 0
    norm: int  # 1 or 2 to scale each document to unit length, or 0
    attributes: Mapping[str, Attribute]  # those that the rules use
    flags: tuple[FlagRule, ...] = (FlagRule(EVERY_CATEGORY),)  # the last is for every category
    ngrams: tuple[int, ...] = ()  # the lengths of those that join the segmenter's terms
    named_fields: tuple[str, ...] = ()

    @property
    def reads_documents(self) -> bool:
        """Whether a plain title and body need more than the counting of their terms."""
        own = (kind is DOCUMENT_ATTRIBUTES.get(name) for name, kind in self.attributes.items())
        return len(self.flags) > 1 or any(own)

    @property
    def meaning(self) -> object:
        """Equal for templates that differ only in layout, comments or unused statements."""
        rules = [rule._replace(line=0) for rule in self.rules]
        flags = [rule._replace(line=0) for rule in self.flags]
        return tuple(rules), tuple(flags), self.bias, self.norm, self.ngrams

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
