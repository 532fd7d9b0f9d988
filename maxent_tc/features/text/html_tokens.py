"""HTML to tags and text with their offsets, by `html.parser`.

Python versions read broken markup differently, and some take quadratic time over it. So the parser
is given a repaired copy of the same length, in which every "<" opens something that is complete.
"""

from __future__ import annotations

import re
from html.parser import HTMLParser
from typing import Literal, NamedTuple

_HAN = "[\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
_NAME = "[a-z][a-z0-9:_-]*"
_ATTRIBUTE = r"""[^ <>"'=/]+ (?: \ *=\ * (?: "[^"]*" | '[^']*' | [^ <>"'=][^ <>"']* ) )?"""
_MARKUP = rf"""(?aix)
    (?P<marker> <!\[CDATA\[ | \]\]> | <!---?> )
  | (?P<comment> <!-- )
  | (?P<end_tag> </{_NAME} (?: [ /][ a-z0-9=/]* )? > )
  | (?P<declaration> <(?: [!?] | /{_NAME}[ /] ) [^<>]*> )
  | <(?P<name>{_NAME}) (?: (?: \ +{_ATTRIBUTE} )* \ */?> | (?P<malformed> [ /][^<>]*> ) )
  | <
"""
_CODE = ("script", "style")
_UNSEEN = (*_CODE, "noscript", "textarea")


class Token(NamedTuple):
    kind: Literal["text", "start", "end", "empty"]
    start: int
    end: int
    name: str = ""
    is_link: bool = False


def tokenise(text: str, whole_page: bool) -> list[Token]:
    """The tags and runs of text, less comments, scripts and styles.

    Unless it is a whole page, Chinese is text wherever it stands, bar the value of an attribute.
    """
    parser = _Parser(text, whole_page)
    parser.feed(_repair(text, whole_page))
    parser.close()
    return parser.tokens


class _Parser(HTMLParser):
    def __init__(self, text: str, whole_page: bool) -> None:
        super().__init__()
        self.text, self.whole_page = text, whole_page
        self.tokens: list[Token] = []

    def set_cdata_mode(self, *args: object, **options: object) -> None:
        """Read no element as raw text: versions differ on which are, such as <title>."""

    def handle_data(self, data: str) -> None:
        start = self.getpos()[1]
        self.tokens.append(Token("text", start, start + len(data)))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add_tag("start", tag, dict(attrs))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add_tag("empty", tag, dict(attrs))

    def handle_endtag(self, tag: str) -> None:
        start = self.getpos()[1]
        self.tokens.append(Token("end", start, self.text.index(">", start) + 1, tag))

    def _add_tag(
        self, kind: Literal["start", "empty"], name: str, attributes: dict[str, str | None]
    ) -> None:
        start, source = self.getpos()[1], self.get_starttag_text() or ""
        if attributes and not self.whole_page:
            before = self.text[start - 1 : start]
            compares = before.isascii() and before.isalnum() and "=" not in source  # a<b and c>d
            if compares or re.search(_HAN, "".join(attributes)):
                self.handle_data(source)
                return
        is_link = "href" in attributes or "onclick" in attributes
        self.tokens.append(Token(kind, start, start + len(source), name, is_link))


def _repair(text: str, whole_page: bool) -> str:
    # On one line and with no entities, a column of the parser's is an offset in the text.
    text = re.sub(r"[^\S ]|\0", " ", text).replace("&", "#")
    markup = re.compile(_MARKUP)
    ahead: dict[str, tuple[int, int]] = {}

    def find(pattern: str, start: int) -> tuple[int, int]:
        """The span of the next match, remembered so that nothing is searched twice."""
        if pattern not in ahead or ahead[pattern][0] < start:
            found = re.compile(pattern).search(text, start)
            ahead[pattern] = found.span() if found else (len(text), len(text) + 1)
        return ahead[pattern]

    parts: list[str] = []
    done = 0
    while match := markup.search(text, done):
        (start, end), source, name = match.span(), match[0], (match["name"] or "").lower()
        hidden = bool(match["marker"] or match["declaration"])
        if match["comment"]:
            hidden, end = True, find("--!?>", end)[1]
        elif name in (_UNSEEN if whole_page else _CODE) and not source.endswith("/>"):
            hidden, end = True, find(f"(?ai)</{name} *>", end)[1]
        if not whole_page and (end > len(text) or find(_HAN, start)[0] < end):
            hidden, end = False, match.end()

        if hidden:
            source = "<?".ljust(min(end, len(text)) - start - 1) + ">"
        elif match["malformed"]:  # an open quote would run on, and versions differ on "=="
            source = re.sub(r"""["']|=(?=[ "']*=)""", " ", source)
        elif not name and not match["end_tag"]:
            source = " " * len(source)  # the parser takes it for text
        parts += text[done:start], source
        done = end
    return "".join([*parts, text[done:]])
