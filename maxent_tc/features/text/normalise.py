"""Normalisers: make texts that read the same be the same."""

from __future__ import annotations

import functools
import re
import sys
import unicodedata
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .markup import html_ends, html_origins, strip_html


@dataclass(frozen=True)
class Normaliser:
    apply: Callable[[str], str]
    # For each character of the result, its offset in the input. Without it, we align the two.
    origins: Callable[[str], list[int]] | None = None
    # Where each one's source ends, if that can be longer than a character.
    ends: Callable[[str], list[int]] | None = None
    # A promise to swap characters one for one, and never for a line break.
    one_for_one: bool = False
    # If given, a promise to leave text with none of these characters as it is.
    triggers: str = ""
    # If given, all that it does: each character here is followed by the one that replaces it.
    pairs: str = ""


FOLDED_RANGES = (
    (0x0041, 0x052F),  # Latin, Greek, Cyrillic
    (0x2460, 0x24EA),  # circled digits and letters
    (0x2F00, 0x2FD5),  # Kangxi radicals, which PDF files use for ordinary characters
    (0x3000, 0x3000),  # ideographic space
    (0xF900, 0xFAFF),  # compatibility ideographs
    (0xFE10, 0xFE6B),  # vertical and small punctuation
    (0xFF01, 0xFFEE),  # full-width and half-width forms
)


@functools.cache
def _fold_table() -> array[int]:
    # array("H", range(0x10000)) from its low and high bytes, because start-up time counts.
    pairs, low = bytearray(0x20000), int(sys.byteorder == "big")
    pairs[low::2] = bytes(range(256)) * 256
    pairs[1 - low :: 2] = b"".join(bytes([high]) * 256 for high in range(256))
    table = array("H", pairs)
    for first, last in FOLDED_RANGES:
        for code in range(first, last + 1):
            folded = unicodedata.normalize("NFKC", chr(code)).lower()
            if len(folded) == 1 and ord(folded) <= 0xFFFF:
                table[code] = ord(folded)
    return table


def fold(text: str) -> str:
    """Fold width and case, one character for one, so that offsets stay put."""
    return text.translate(_fold_table())


ALPHANUMERIC = "[0-9A-Za-zÀ-ɏ０-９Ａ-Ｚａ-ｚ]"
_BREAK_BETWEEN_WORDS = re.compile(rf"\n(?<={ALPHANUMERIC}\n)(?={ALPHANUMERIC})")


def unwrap(text: str) -> str:
    """Rejoin wrapped lines, and reduce other white space to single spaces.

    Chinese wraps anywhere, even inside a word, so a line break and its indentation vanish.
    Between two Latin words a space stays.
    """
    if "\n" not in text and text.isprintable() and "  " not in text:
        return text.strip()
    lines = "\n".join(filter(None, map(str.strip, text.splitlines())))
    return " ".join(_BREAK_BETWEEN_WORDS.sub(" ", lines).replace("\n", "").split())


_LOOSE_SPACE = re.compile(rf" (?:(?<!{ALPHANUMERIC} )|(?!{ALPHANUMERIC}))")


def join(text: str) -> str:
    """Drop all white space but one space between two Latin words or numbers. So a text reads the
    same whether or not it was wrapped, or cut into words."""
    text = " ".join(text.split())
    return _LOOSE_SPACE.sub("", text) if " " in text else text


def _origins_without_spaces(apply: Callable[[str], str], text: str) -> list[int]:
    origins, cursor = [], 0
    for character in apply(text):
        cursor = cursor if character == " " else text.index(character, cursor)
        origins.append(cursor)
        cursor += 1
    return origins


def origins(normaliser: Normaliser, text: str) -> list[int]:
    """For each character of the normalised text, its offset in `text`."""
    if normaliser.one_for_one:
        return list(range(len(text)))
    if normaliser.origins:
        return normaliser.origins(text)
    result = normaliser.apply(text)
    if len(result) == len(text):
        return list(range(len(text)))
    from difflib import SequenceMatcher

    return [
        max(0, min(start + step, end - 1))
        for _, start, end, first, last in SequenceMatcher(None, text, result).get_opcodes()
        for step in range(last - first)
    ]


def leave_one_line(normalisers: Sequence[Normaliser]) -> bool:
    """Whether these normalisers are sure to leave no line break."""
    return [each for each in normalisers if not each.one_for_one][-1:] in ([UNWRAP], [JOIN])


FOLD = Normaliser(fold, one_for_one=True)
UNWRAP = Normaliser(unwrap, functools.partial(_origins_without_spaces, unwrap))
JOIN = Normaliser(join, functools.partial(_origins_without_spaces, join))
ONE_LINE = ("unwrap", "join")  # these two would join words that are already cut
NORMALISERS = {
    "html": Normaliser(strip_html, html_origins, html_ends, triggers="<&"),
    "unwrap": UNWRAP,
    "join": JOIN,
    "fold": FOLD,
}
