"""HTML to text: what a reader of the page would read, and where each piece came from."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .html_tokens import Token

_BLOCKS = (
    "address|article|aside|blockquote|body|br|center|dd|div|dl|dt|figcaption|figure|footer|form|"
    "h1|h2|h3|h4|h5|h6|head|header|hr|html|li|main|nav|ol|p|pre|section|table|title|tr|ul"
)
_KNOWN = _BLOCKS + "|a|b|em|font|i|iframe|img|link|meta|script|span|strong|style|sub|sup|td|th|u"
_BLOCK_TAGS = frozenset(_BLOCKS.split("|"))
_FURNITURE = frozenset({"aside", "button", "footer", "nav", "select", "svg", "template", "title"})
_CONTAINERS = frozenset({"article", "div", "main", "section", "table"})
_LINK_LINES_OF_A_SITE = 10  # a page with fewer is taken to be all article
_ARTICLE_SHARE = 0.8  # of a page's prose

# Patterns are compiled on first use: most text has no markup, and start-up time counts.
# Text is HTML only on evidence that prose such as "a<b and c>d" does not give.
EVIDENCE_OF_HTML = (
    rf"(?i)<(?:!--|!doctype|!\[CDATA\[|/(?:{_KNOWN})\s*>|(?:{_BLOCKS}|script|style|textarea)\s*/?>"
    rf"|(?:{_KNOWN})\s+[a-z-]+=)"
)
_PAGE_START = (
    r"(?is)[\s\ufeff]*(?:(?:<\?[^<>]*>|<!--(?:(?!-->).)*-->)\s*)*"
    r"<(?:!doctype\s+html|html|head|body)(?:\s[^<>]*)?>"
)
ENTITY = r"&(?:\#[0-9]{1,7};?|\#[xX][0-9a-fA-F]{1,6};?|nbsp;?|[A-Za-z][A-Za-z0-9]{1,31};)"
_PUNCTUATION = r"[，。！？；]|[a-z][,.!?](?: |$)"


class _Piece(NamedTuple):
    start: int
    text: str
    linked: bool = False
    end: int = 0  # only where the text stands for a whole tag or entity


class _Layout(NamedTuple):
    lines: list[list[_Piece]]
    containers: list[tuple[int, int]]  # ranges of lines, inner ones first


def is_html(text: str) -> bool:
    return "<" in text and re.search(EVIDENCE_OF_HTML, text) is not None


def is_page(text: str) -> bool:
    """Whether the text opens as a whole page does: with a doctype, <html>, <head> or <body>."""
    return re.match(_PAGE_START, text) is not None


def strip_html(text: str) -> str:
    """Drop tags and decode entities. A whole page also loses its navigation and link lists."""
    if is_html(text):
        return "".join(piece.text for piece in _pieces(text))
    return decode_entities(text)


def decode_entities(text: str) -> str:
    return re.sub(ENTITY, lambda entity: _decode(entity[0]), text) if "&" in text else text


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


def read_tokens(text: str, whole_page: bool = True) -> list[Token]:
    from .html_tokens import Token, tokenise  # html.parser is slow to import

    return tokenise(text, whole_page) if is_html(text) else [Token("text", 0, len(text))]


def element_text(page: str, tokens: list[Token], name: str) -> str:
    """The text of the first element with this name that has any, on one line."""
    first = None
    for number, token in enumerate(tokens):
        if token.name == name and token.kind == "start":
            first = number + 1
        elif token.name == name and token.kind == "end" and first is not None:
            pieces = _page_pieces(page, tokens[first:number])
            if words := "".join(piece.text for piece in pieces).split():
                return " ".join(words)
            first = None
    return ""


def article_lines(page: str, tokens: list[Token], headlines: Collection[str]) -> list[str]:
    """The lines of a page, less what a site puts around its article."""
    lines, containers = _lay_out(page, tokens, _FURNITURE)
    texts = ["".join(piece.text for piece in _decoded(line)) for line in lines]
    own = ["" if _is_links(line) else text for line, text in zip(lines, texts, strict=True)]
    prose = (len(text.strip()) if re.search(_PUNCTUATION, text) else 0 for text in own)
    before = [0, *accumulate(prose)]
    if own.count("") < _LINK_LINES_OF_A_SITE or not before[-1]:
        return _tidy(own if any(own) else texts)

    # What is above the headline is not the article, unless it is most of the prose.
    early = (n for n, text in enumerate(own) if text and 2 * before[n] < before[-1])
    headline = next((n for n in early if " ".join(own[n].split()) in headlines), -1)
    top = headline + 1
    enough = _ARTICLE_SHARE * (before[-1] - before[top])
    first, last = top, len(lines)
    for start, end in containers:
        # One long paragraph does not stand for the whole article.
        if end - start > 1 and before[end] - before[max(start, top)] >= enough > 0:
            first, last = max(start, top), end
            break
    if headline < 0:
        return _tidy(own[first:last])
    # A summary can stand between the headline and the article's element.
    summary = [own[n] for n in range(top, first) if before[n + 1] > before[n]]
    return _tidy([own[headline], *summary, *own[first:last]])


def _tidy(texts: Iterable[str]) -> list[str]:
    lines = (" ".join(line.split()) for text in texts for line in text.splitlines())
    return list(filter(None, lines))


def _pieces(text: str) -> Iterator[_Piece]:
    if not is_html(text):
        return _decoded([_Piece(0, text)])
    if is_page(text):
        return _page_pieces(text, read_tokens(text))
    lines = _lay_out(text, read_tokens(text, whole_page=False), dropped=()).lines
    return _decoded(piece for line in lines for piece in line)


def _page_pieces(page: str, tokens: list[Token]) -> Iterator[_Piece]:
    lines = _lay_out(page, tokens, _FURNITURE).lines
    kept = [line for line in lines if not _is_links(line)] or lines
    return _decoded(piece for line in kept for piece in line)


def _decoded(pieces: Iterable[_Piece]) -> Iterator[_Piece]:
    for piece in pieces:
        if "&" not in piece.text:
            yield piece
            continue
        done = 0
        for entity in re.finditer(ENTITY, piece.text):
            if (decoded := _decode(entity[0])) != entity[0]:
                yield _Piece(piece.start + done, piece.text[done : entity.start()])
                done = entity.end()
                yield _Piece(piece.start + entity.start(), decoded, end=piece.start + done)
        yield _Piece(piece.start + done, piece.text[done:], end=piece.end)


def _decode(entity: str) -> str:
    from html import entities, unescape

    # unescape() alone would turn the start of "&notice;" into a negation sign.
    return unescape(entity) if entity[1] == "#" else entities.html5.get(entity[1:], entity)


def _lay_out(page: str, tokens: list[Token], dropped: Collection[str]) -> _Layout:
    """Break a page into the lines that have text, and leave out the `dropped` elements."""
    lines: list[list[_Piece]] = []
    containers: list[tuple[int, int]] = []
    container_starts: list[int] = []
    furniture: list[tuple[str, int, int]] = []  # what is open: the lines and containers before it
    depth = dict.fromkeys(dropped, 0)
    line: list[_Piece] = []
    linked = False
    for kind, start, end, name, is_link in tokens:
        closing = kind == "end"
        if kind == "text":
            line.append(_Piece(start, page[start:end], linked))
        elif name == "a":
            linked = kind == "start" and is_link
        elif name in ("td", "th"):
            line.append(_Piece(start, " ", end=end))
        elif name in _BLOCK_TAGS or name in _FURNITURE:
            if _weight(line):
                lines.append(line)
            line = [_Piece(start, "\n", end=end)]
            linked = linked and not (closing and name in ("p", "li", "tr"))
            if kind == "empty":  # or a later </svg> would take all since an <svg/>
                continue
            if name in _CONTAINERS and not closing:
                container_starts.append(len(lines))
            elif name in _CONTAINERS and container_starts:
                containers.append((min(container_starts.pop(), len(lines)), len(lines)))
            elif name in dropped and not closing:
                furniture.append((name, len(lines), len(containers)))
                depth[name] += 1
            elif depth.get(name):  # only when closed: an unclosed <nav> would take the whole page
                closed = ""
                while closed != name:  # it closes whatever was opened inside it
                    closed, first_line, first_container = furniture.pop()
                    depth[closed] -= 1
                    del lines[first_line:], containers[first_container:]
    if _weight(line):
        lines.append(line)
    return _Layout(lines, containers)


def _is_links(line: list[_Piece]) -> bool:
    linked = [piece for piece in line if piece.linked]
    return bool(linked) and 2 * _weight(linked) >= _weight(line)


def _weight(line: list[_Piece]) -> int:
    return sum([len(piece.text.replace("&nbsp;", "").strip()) for piece in line])
