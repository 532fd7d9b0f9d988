"""HTML to text: what a reader of the page would read, and where each piece came from."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_BLOCKS = (
    "address|article|aside|blockquote|body|br|center|dd|div|dl|dt|figcaption|figure|footer|form|"
    "h1|h2|h3|h4|h5|h6|head|header|hr|html|li|main|nav|ol|p|pre|section|table|title|tr|ul"
)
_KNOWN = _BLOCKS + "|a|b|em|font|i|iframe|img|link|meta|script|span|strong|style|sub|sup|td|th|u"
_BLOCK_TAGS = frozenset(_BLOCKS.split("|"))
_FURNITURE = frozenset({"aside", "button", "footer", "nav", "select", "svg", "template", "title"})

# Patterns are compiled on first use: most text has no markup, and start-up time counts.
# Text is HTML only on evidence that prose such as "a<b and c>d" does not give.
_EVIDENCE = (
    rf"(?i)<(?:!--|!doctype|/(?:{_KNOWN})\s*>|(?:{_BLOCKS}|script|style)\s*/?>"
    rf"|(?:{_KNOWN})\s+[a-z-]+=)"
)
_MARKUP = r"""(?isx)
    <!--.*?(?:-->|\Z)
  | <(script|style|noscript|textarea)(?=[\s>]).*?(?:</\1\s*>|\Z)
  | <[!?][^<>]*>
  | <(?P<closing>/?)(?P<name>[a-z][a-z0-9:-]*)(?=[\s/>])
    [^<>=]* (?: = (?: \s*"[^"]*" | \s*'[^']*' | (?!\s*["']) ) [^<>=]* ){0,60} >
  | </?[a-z][a-z0-9:-]*[\s/][^<>]*>
"""
_ENTITY = r"&(?:\#[0-9]{1,7};?|\#[xX][0-9a-fA-F]{1,6};?|nbsp;?|[A-Za-z][A-Za-z0-9]{1,31};)"


class _Piece(NamedTuple):
    start: int
    text: str
    linked: bool = False
    end: int = 0  # only where the text stands for a whole tag or entity


def is_html(text: str) -> bool:
    return "<" in text and re.search(_EVIDENCE, text) is not None


def strip_html(text: str) -> str:
    """Drop tags, scripts, styles, navigation and link lists, and decode entities."""
    if "<" not in text and "&" not in text:
        return text
    return "".join(piece.text for piece in _pieces(text))


def html_origins(text: str) -> list[int]:
    """For each character of `strip_html(text)`, its offset in `text`."""
    return [piece.start + step for piece in _pieces(text) for step in range(len(piece.text))]


def html_ends(text: str) -> list[int]:
    """For each character of `strip_html(text)`, where its source ends in `text`."""
    return [
        piece.end or piece.start + step + 1
        for piece in _pieces(text)
        for step in range(len(piece.text))
    ]


def element_text(page: str, name: str) -> str:
    """The text of the first element with this name, on one line."""
    opening = re.search(rf"(?i)<{name}(?:\s[^<>]*)?>", page)
    if not opening:
        return ""
    inside, *closed = re.split(rf"(?i)</{name}\s*>", page[opening.end() :], maxsplit=1)
    return " ".join(strip_html(inside).split()) if closed else ""


def _pieces(text: str) -> Iterator[_Piece]:
    for piece in _visible(text) if is_html(text) else [_Piece(0, text)]:
        done = 0
        for entity in re.finditer(_ENTITY, piece.text):
            if (decoded := _decode(entity[0])) != entity[0]:
                yield _Piece(piece.start + done, piece.text[done : entity.start()])
                done = entity.end()
                yield _Piece(piece.start + entity.start(), decoded, end=piece.start + done)
        yield _Piece(piece.start + done, piece.text[done:], end=piece.end)


def _decode(entity: str) -> str:
    from html import entities, unescape

    # unescape() alone would turn the start of "&notice;" into a negation sign.
    return unescape(entity) if entity[1] == "#" else entities.html5.get(entity[1:], entity)


def _visible(page: str) -> list[_Piece]:
    lines: list[list[_Piece]] = [[]]
    opened: dict[str, int] = {}  # furniture that is open, and the line where it began
    done, linked = 0, False
    for tag in re.finditer(_MARKUP, page):
        lines[-1].append(_Piece(done, page[done : tag.start()], linked))
        done, name = tag.end(), (tag["name"] or "").lower()
        if name == "a":
            linked = not tag["closing"] and "href" in tag[0].lower()
        elif name in ("td", "th"):
            lines[-1].append(_Piece(tag.start(), " ", end=done))
        elif name in _BLOCK_TAGS or name in _FURNITURE:
            linked = linked and not (tag["closing"] and name in ("p", "li", "tr"))
            if name in _FURNITURE and not tag["closing"]:
                if not tag[0].endswith("/>"):  # or a later </svg> would take all in between
                    opened.setdefault(name, len(lines))
            elif name in opened:  # only when closed: an unclosed <nav> would take the whole page
                del lines[opened.pop(name) :]
            lines.append([_Piece(tag.start(), "\n", end=done)])
    lines[-1].append(_Piece(done, page[done:], linked))

    written = [line for line in lines if _weight(line)]
    prose = [line for line in written if 2 * _weight([p for p in line if p.linked]) < _weight(line)]
    return [piece for line in prose or written for piece in line]


def _weight(line: list[_Piece]) -> int:
    return sum(len(piece.text.replace("&nbsp;", "").strip()) for piece in line)
