"""What makes two documents the same text, before any term is counted.

A text's wording is its letters and digits, whatever their case and width, and whatever stands
between them. Two documents are the same text if they share a wording, or are near-copies, which
`copies.py` finds. Splits, guesses and test sets all go by this.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from zlib import crc32

from ..document import Document

_LETTERS = re.compile(r"[一-龥\w]+")  # the range is in \w too, but is quicker to test
_FULL_WIDTH = re.compile("[０-ｚ]")


def _wording(text: str) -> str:
    letters = "".join(_LETTERS.findall(text)) or text.strip()  # such as the face :-)
    return (
        unicodedata.normalize("NFKC", letters) if _FULL_WIDTH.search(letters) else letters
    ).lower()


def wordings_of(document: Document) -> tuple[str, str]:
    """That of its body, and that of its title and body as one text. Without a body, both are the
    title's, and without either, they are those of its fields."""
    body = _wording(document.body)
    whole = _wording(document.title) + body if document.title else body
    whole = whole or _wording("".join(document.fields.values()))
    return body or whole, whole


def checksum(text: str, start: int = 0) -> int:
    """It is the same in every process, as `hash` is not."""
    return crc32(text.encode("utf-8", "surrogatepass"), start)


def details_of(document: Document) -> int:
    """A checksum of its fields and categories. It is 0 if they are all empty."""
    named: Iterable[tuple[str, str]] = (*document.fields.items(), *document.categories.items())
    return checksum("\0".join(map("\0".join, sorted(item for item in named if item[1]))))
