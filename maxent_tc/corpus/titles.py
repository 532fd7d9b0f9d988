"""Find the title of a text or a web page."""

from __future__ import annotations

import re

from ..features.text.markup import article_lines, element_text, read_tokens

_LONGEST_TITLE = 60
_NARROWEST_WRAP = 25
_HEADER_CHARACTERS = 1000
_TITLE_FIELD = r"【\s*[标標]\s*[题題]\s*】[:：]?"
_TITLE_LINE = rf"(?m)^[^\S\n]*(?:{_TITLE_FIELD}\s*|[标標][^\S\n]*[题題][^\S\n]*[:：])(.*)$"
_BODY_FIELD = r"【\s*正\s*文\s*】[:：]?"
# A 【tag】 inside a headline is not a field.
_OTHER_FIELD = r"(?m)^[^\S\n]*【[^【】\n]{1,12}】[:：]?"
_BEFORE_SITE_NAME = r"\s*(?:[_|｜]|[-–—]+)\s*"


def split_text(text: str) -> tuple[str, str]:
    """(title, body). A text of one line is all body."""
    text = text.strip()
    return _by_fields(text) or _by_title_line(text) or _by_first_line(text)


def _by_fields(text: str) -> tuple[str, str] | None:
    """A header of 【fields】 that ends with 【正文】."""
    body = re.search(_BODY_FIELD, text[:_HEADER_CHARACTERS])
    field = body and re.search(_TITLE_FIELD, text[: body.start()])
    if not (body and field and text.startswith("【")):
        return None
    line, _, below = text[field.end() : body.start()].partition("\n")
    wrapped, *others = re.split(_OTHER_FIELD, below)
    # Dates and names go last, because the start of a body weighs more.
    parts = [text[body.end() :], *re.split(_OTHER_FIELD, text[: field.start()]), *others]
    return " ".join(f"{line} {wrapped}".split()), "\n".join(filter(None, map(str.strip, parts)))


def _by_title_line(text: str) -> tuple[str, str] | None:
    field = re.search(_TITLE_LINE, text[:_HEADER_CHARACTERS])
    if not field or field.end() == _HEADER_CHARACTERS:
        return None
    title, above, below = field[1].strip(), text[: field.start()], text[field.end() :]
    if not 0 < len(title) <= 2 * _LONGEST_TITLE or above.count("\n") > 5 or "。" in above:
        return None
    return title, (above + below.removeprefix("\n")).strip()


def _by_first_line(text: str) -> tuple[str, str]:
    lines = text[:_HEADER_CHARACTERS].splitlines(keepends=True)
    # A rule of dashes is not a title.
    number = next((n for n, line in enumerate(lines) if any(map(str.isalnum, line))), len(lines))
    if number + 1 >= len(lines) or _is_prose(lines[number].strip(), lines[number + 1].rstrip()):
        return "", text
    above = "".join(lines[:number])
    return lines[number].strip(), (above + text[len(above) + len(lines[number]) :]).strip()


def _is_prose(line: str, following: str) -> bool:
    if len(line) > _LONGEST_TITLE or "。" in line or line.endswith(("，", "、", "；", ",", ";")):
        return True
    # A wrapped paragraph goes on in a line about as long, or ends in a shorter one.
    shorter_by = len(line) - len(following.strip())
    ends_paragraph = shorter_by > 0 and following.endswith("。") and not following[0].isspace()
    has_clauses = "，" in line or "," in line
    return len(line) >= _NARROWEST_WRAP and has_clauses and (abs(shorter_by) <= 3 or ends_paragraph)


def split_page(page: str) -> tuple[str, str]:
    tokens = read_tokens(page)
    title, heading = element_text(page, tokens, "title"), element_text(page, tokens, "h1")
    # <title> tends to add the site's name, but <h1> is sometimes nothing else.
    headline = max(re.split(_BEFORE_SITE_NAME, title), key=len)
    if heading and len(heading) >= min(len(headline), 10):
        title = heading
    lines = article_lines(page, tokens, (title, headline))
    if title not in lines and (headline in lines or headline == heading):
        title = headline
    if title in lines:
        lines.remove(title)
    return title, "\n".join(lines)
