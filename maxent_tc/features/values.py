"""Apply a template to blocks of counted words.

An expression is evaluated on whole columns, and each factor of it as seldom as possible: once
for each term if it depends only on the term, once for each posting if only on count and zone.
"""

from __future__ import annotations

import functools
import math
import operator
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, cast

from ..backends.counting import COUNT_STEP, Backend, Block, Categories
from ..backends.protocol import Array, Sparse
from ..errors import TemplateError
from .template.attributes import (
    ATTRIBUTES,
    DOCUMENT_ATTRIBUTES,
    POSTING_ATTRIBUTES,
    STATISTICS,
    Attribute,
)
from .template.tree import OTHER, Bands, Call, Expression, Rule, Template, Weight, attributes_in
from .text.terms import REST, TITLE, ZONES

# Among a block's extras, if it has flags: for each entry its flag rule, from 1, or 0 for a word.
FLAG = "(flag)"

_Columns = Callable[[str], Any]  # an attribute's name to its column
_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "abs": abs,
}
_BACKEND_FUNCTIONS = {"min": "minimum", "max": "maximum"}
# Two factors of this size still make a 32-bit float.
_LARGEST_FACTOR = 1e15
# One word repeated a million times must not cost a table of four million rows.
_TABULATED_POSTINGS = 4096


def extra_attributes(template: Template) -> dict[str, Attribute]:
    """The attributes that have to be read word by word while counting."""
    supplied = POSTING_ATTRIBUTES | STATISTICS
    return {
        name: kind
        for name, kind in template.attributes.items()
        if name not in supplied and kind is not DOCUMENT_ATTRIBUTES.get(name)
    }


def taken(column: Any, entries: Array, xp: Backend, whole: bool = False) -> Any:
    """These entries of a block's column."""
    if isinstance(column, Categories):
        return Categories(taken(column.codes, entries, xp, whole=True), column.names)
    found = xp.take(column, entries)
    return xp.integers(xp.to_array(found, "i")) if whole else found


def _only(block: Block, wanted: Array, xp: Backend) -> Block:
    entries = xp.nonzero(wanted)
    places = xp.to_array(entries, "q")
    offsets = xp.integers([bisect_left(places, end) for end in xp.to_array(block.offsets, "q")])
    extras = {name: taken(column, entries, xp) for name, column in block.extras.items()}
    terms, postings = xp.take(block.terms, entries), xp.take(block.postings, entries)
    return Block(offsets, terms, postings, extras, block.sizes)


def _evaluate(expression: Expression, columns: _Columns, size: int, xp: Backend) -> Array:
    if isinstance(expression, str):
        return xp.floats(columns(expression))
    if isinstance(expression, Weight):
        bands = expression.bands
        return xp.take(xp.floats(expression.values), _band_of(bands, columns(bands.attribute), xp))
    if isinstance(expression, Call):
        name, arguments = expression
        function = _OPERATORS.get(name) or getattr(xp, _BACKEND_FUNCTIONS.get(name, name))
        values: Array = function(
            *(_evaluate(argument, columns, size, xp) for argument in arguments)
        )
        # Checked at every step: one backend raises at 1 / 0, and in another min() would hide it.
        if not math.isfinite(xp.total(values)):
            raise ArithmeticError
        return values
    return xp.zeros(size) + expression


def _band_of(bands: Bands, column: Any, xp: Backend) -> Array:
    if isinstance(column, Categories):
        members = dict(bands.members)
        by_code = [members.get(name, members.get(OTHER, 0)) for name in column.names]
        return xp.take(xp.integers(by_code), column.codes)
    none: Array = xp.integers(xp.zeros(len(column)))
    return sum((column >= start for start in bands.starts[1:]), none)


def factors_of(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, Call) and expression.function in ("*", "/"):
        left, right = expression.arguments
        yield from factors_of(left)
        yield from factors_of(right) if expression.function == "*" else [Call("/", (1.0, right))]
    else:
        yield expression


def _joined(function: str, parts: list[Expression], empty: float) -> Expression:
    # Halving keeps the tree shallow, however many parts there are.
    if len(parts) < 2:
        return parts[0] if parts else empty
    half = len(parts) // 2
    return Call(
        function, (_joined(function, parts[:half], empty), _joined(function, parts[half:], empty))
    )


def _slot_of(rule: Rule, first: int) -> Expression:
    parts: list[Expression] = [float(first)]
    stride = rule.slots
    for bands in rule.conditions:
        stride //= len(bands.names)
        parts.append(Weight(bands, tuple(float(stride * band) for band in range(len(bands.names)))))
    return _joined("+", parts, 0.0)


class _Formula:
    """An expression with a value for each entry of a block."""

    def __init__(
        self, expression: Expression, line: int, statistics: Mapping[str, Array], xp: Backend
    ) -> None:
        self.expression, self.line, self.statistics, self.xp = expression, line, statistics, xp
        self.by_posting = attributes_in(expression) <= POSTING_ATTRIBUTES
        self._table = xp.zeros(0)

    def evaluate(self, columns: _Columns, size: int) -> Array:
        xp = self.xp
        try:
            with xp.quietly():
                values = _evaluate(self.expression, columns, size, xp)
                if max(xp.largest(values), -xp.smallest(values)) <= _LARGEST_FACTOR:
                    # Anything smaller counts as 0: its weight, or its length's inverse, overflows.
                    return values * (abs(values) >= 1 / _LARGEST_FACTOR)
        except (ArithmeticError, ValueError):
            pass
        cause = "for some word the feature is undefined or huge, as with log(0) or a division by 0"
        raise TemplateError(cause, self.line, 1)

    def table(self, posting: int) -> Array:
        """The value for every posting up to this one, or further."""
        table = self._table
        if posting >= len(table):
            size = (posting // COUNT_STEP + 1) * COUNT_STEP
            postings = self.xp.arange(size)
            table = self._table = self.evaluate(lambda name: self._of_posting(name, postings), size)
        return table

    def of_postings(self, postings: Array) -> Array:
        xp = self.xp
        highest = int(max(xp.largest(postings), 0))
        if highest < max(_TABULATED_POSTINGS, len(postings)):
            return xp.take(self.table(highest), postings)
        return self.evaluate(lambda name: self._of_posting(name, postings), len(postings))

    def values(self, block: Block) -> Array:
        if self.by_posting:
            return self.of_postings(block.postings)
        return self.evaluate(functools.partial(self._of_entry, block), len(block.terms))

    def _of_entry(self, block: Block, name: str) -> Any:
        if name in STATISTICS:
            return self.xp.take(self.statistics[name], block.terms)
        return (
            block.extras[name] if name in block.extras else self._of_posting(name, block.postings)
        )

    def _of_posting(self, name: str, postings: Array) -> Any:
        # The table has rows for postings that no word has, such as a count of 0.
        if name == "count":
            return self.xp.maximum(postings // COUNT_STEP, 1)
        zones = self.xp.minimum(postings % COUNT_STEP, REST)
        if name == "zone":
            return Categories(zones, ZONES)
        return Categories((zones > TITLE) * 1, ATTRIBUTES["position"].categories)


class CompiledRule(NamedTuple):
    slot: _Formula
    word_factor: _Formula
    term_factors: Array | None


class WordColumns:
    """The group of columns that a template's rules make of a vocabulary's terms."""

    def __init__(
        self, template: Template, statistics: Mapping[str, Any], terms: int, xp: Backend
    ) -> None:
        self.template, self.xp = template, xp
        self.width, self._slots = terms * template.slots, template.slots
        columns = {name: xp.floats(values) for name, values in statistics.items()}
        self.rules: list[CompiledRule] = []
        first_slot = 0
        for rule in template.rules:
            formula = functools.partial(_Formula, line=rule.line, statistics=columns, xp=xp)
            of_term: list[Expression] = []
            of_word: list[Expression] = []
            for factor in factors_of(rule.value):
                needs = attributes_in(factor)
                (of_term if needs and needs <= STATISTICS else of_word).append(factor)
            term_factors = None
            if of_term:
                term_factors = formula(_joined("*", of_term, 1.0)).evaluate(
                    columns.__getitem__, terms
                )
            slot, word_factor = (
                formula(_slot_of(rule, first_slot)),
                formula(_joined("*", of_word, 1.0)),
            )
            self.rules.append(CompiledRule(slot, word_factor, term_factors))
            first_slot += rule.slots

    def rows(self, block: Block) -> Sparse:
        if FLAG not in block.extras:
            return self._of_words(block)
        xp, rules = self.xp, cast(Array, block.extras[FLAG])
        is_flag = rules > 0
        words = self._of_words(_only(block, 1 - is_flag, xp))
        # Both take their columns from the one vocabulary, so the flags' are not to be shifted.
        return xp.beside(words._replace(width=0), self._of_flags(_only(block, is_flag, xp)))

    def _of_flags(self, block: Block) -> Sparse:
        """A flag has its term's first slot, and is not normalised: a long text cannot drown it."""
        xp, rules, values = (
            self.xp,
            cast(Array, block.extras[FLAG]),
            self.xp.zeros(len(block.terms)),
        )
        for number, rule in enumerate(self.template.flags, 1):
            if len(entries := xp.nonzero(1 - (abs(rules - number) > 0))):
                columns = {"count": block.postings // COUNT_STEP, **block.extras}
                own = {n: taken(columns[n], entries, xp) for n in attributes_in(rule.value)}
                formula = _Formula(rule.value, rule.line, {}, xp)
                xp.put(values, entries, formula.evaluate(own.__getitem__, len(entries)))
        return xp.assemble(block.offsets, [(block.terms * self._slots, values)], 0, self.width)

    def _of_words(self, block: Block) -> Sparse:
        xp, rules = self.xp, []
        for slot, word_factor, term_factors in self.rules:
            columns, values = block.terms, word_factor.values(block)
            if self._slots > 1:
                columns = xp.integers(slot.values(block)) + columns * self._slots
            if term_factors is not None:
                values = values * xp.take(term_factors, block.terms)
            rules.append((columns, values))
        return xp.assemble(block.offsets, rules, self.template.norm, self.width)
