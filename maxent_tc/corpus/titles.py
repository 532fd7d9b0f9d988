"""Find the title of a text or a web page."""

from __future__ import annotations

import re

from ..markup import element_text, strip_html

_LONGEST_TITLE = 60
_HEADER_CHARACTERS = 1000
_TITLE_FIELD = r"(?m)^[^\S\n]*(?:【\s*标\s*题\s*】[:：]?|标[^\S\n]*题[^\S\n]*[:：])(.*)$"
_BODY_FIELD = r"【\s*正\s*文\s*】[:：]?"


def split_text(text: str) -> tuple[str, str]:
    """(title, body). A text of one line is all body."""
    text = text.strip()
    field = re.search(_TITLE_FIELD, text[:_HEADER_CHARACTERS])
    if field:
        above, below = text[: field.start()], text[field.end() :]
        body = re.search(_BODY_FIELD, below[:_HEADER_CHARACTERS])
        if body and (not above or above.startswith("【")):  # the other fields are dates and names
            wrapped = below[: body.start()].partition("【")[0]
            return " ".join((field[1] + wrapped).split()), below[body.end() :].strip()
        if field[1].strip() and above.count("\n") <= 5 and len(field[1]) <= 2 * _LONGEST_TITLE:
            return field[1].strip(), (above + below).strip()
    first, _, rest = text.partition("\n")
    first, second = first.strip(), rest[: 2 * _LONGEST_TITLE].partition("\n")[0].strip()
    # The first line of a wrapped paragraph is a clause about as long as the next line.
    wraps = len(first) >= 25 and "，" in first and abs(len(second) - len(first)) <= 3
    prose = len(first) > _LONGEST_TITLE or "。" in first or first.endswith(("，", "、", "；"))
    return ("", text) if not rest or prose or wraps else (first, rest.strip())


def split_page(page: str) -> tuple[str, str]:
    title, heading = element_text(page, "title"), element_text(page, "h1")
    # <title> tends to add the site's name, but <h1> is sometimes nothing else.
    if len(heading) >= min(0.4 * len(title), 10):
        title = heading
    lines = [" ".join(line.split()) for line in strip_html(page).splitlines()]
    if title in lines:
        lines.remove(title)
    return title, "\n".join(filter(None, lines))
