"""Template source to symbols, and a cursor over them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import TemplateError
from ...support import limits

_SYMBOL = re.compile(
    r"""(?P<blank>[^\S\n]+|\#[^\n]*|\ufeff)
      | (?P<newline>\n)
      | (?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<name>[^\W\d]\w*)
      | (?P<string>"(?:\\.|[^"\\\n])*"|“[^”\n]*”)
      | (?P<mark>\.\.|\*\*|[-+*/^&=:,(){}])
      | (?P<stray>.)""",
    re.VERBOSE,
)
# A Chinese keyboard types full-width punctuation.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


class Symbol(NamedTuple):
    kind: str
    text: str
    line: int
    column: int

    def error(self, cause: str) -> TemplateError:
        return TemplateError(cause, self.line, self.column)


def _symbols(source: str) -> Iterator[Symbol]:
    line, line_start, open_brackets = 1, 0, 0
    for match in _SYMBOL.finditer(source.translate(_HALF_WIDTH) + "\n"):
        symbol = Symbol(str(match.lastgroup), match[0], line, match.start() - line_start + 1)
        if symbol.kind == "string":  # as it was typed
            symbol = symbol._replace(text=source[match.start() : match.end()])
        if symbol.kind == "stray" and symbol.text in '"“':
            raise symbol.error("this quotation mark is not closed on its line")
        if symbol.kind == "stray":
            raise symbol.error(f"unexpected character {symbol.text!r}")
        open_brackets += (symbol.text in "({") - (symbol.text in ")}")
        if symbol.kind == "newline":
            line, line_start = line + 1, match.end()
        if symbol.kind != "blank" and not (symbol.kind == "newline" and open_brackets > 0):
            yield symbol
    yield Symbol("end", "", line - 1, 1)


class Scanner:
    def __init__(self, source: str) -> None:
        if len(source) > limits.TEMPLATE_CHARACTERS:
            raise TemplateError(
                f"over the limit of {limits.TEMPLATE_CHARACTERS:,} characters", 1, 1
            )
        self._symbols = _symbols(source)
        self.next = next(self._symbols)

    def take(self) -> Symbol:
        taken, self.next = self.next, next(self._symbols, self.next)
        return taken

    def accept(self, text: str) -> bool:
        return self.next.text == text and bool(self.take())

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected("the end of the line" if text == "\n" else repr(text))

    def name(self, what: str = "a name") -> Symbol:
        if self.next.kind != "name":
            raise self.unexpected(what)
        return self.take()

    def word(self, what: str) -> Symbol:
        """A name, or any text in quotes, without them."""
        if self.next.kind != "string":
            return self.name(what)
        return self.next._replace(text=self.take().text[1:-1])

    def number(self) -> float:
        sign = -1 if self.accept("-") else 1
        if self.next.kind != "number" or math.isinf(float(self.next.text)):
            raise self.unexpected("a number")
        return sign * float(self.take().text)

    def unexpected(self, wanted: str) -> TemplateError:
        endings = {"newline": "the end of the line", "end": "the end of the template"}
        found = endings.get(self.next.kind, repr(self.next.text))
        return self.next.error(f"expected {wanted}, found {found}")

    def entries(self) -> Iterator[Symbol]:
        """Walk `{key: ..., key: ...}`, yielding each key when its value is next."""
        seen = set()
        self.expect("{")
        while True:
            key = self.name()
            if key.text in seen:
                raise key.error(f"{key.text!r} appears twice")
            seen.add(key.text)
            self.expect(":")
            yield key
            if not self.accept(",") or self.next.text == "}":
                break
        self.expect("}")
