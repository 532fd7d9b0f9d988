"""Count a word list's words, or a pattern's matches, in normalised text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

# Every repeat here is bounded or ends the pattern, so even `re` takes linear time.
READY_MADE = {
    "url": r"(?:https?://|www\.)[!-~]+",
    "email": r"[a-z0-9_]@[a-z0-9-]{1,63}\.[a-z]",
    "phone": r"(?<!\d)(?:(?:86)?1[3-9]\d(?:[- ]?\d{4}){2}|0\d{2,3}(?:-|\)? ?)\d{7,8}"
    r"|[48]00[- ]?(?:\d{3}[- ]?\d{4}|\d{4}[- ]\d{3}))(?!\d)",
    "number": r"\d+(?:[.,]\d+)*",
}
_IN_A_NUMBER = re.compile(r"(?<=[0-9])\.?[0-9]|(?<=[0-9]\.)[0-9]")


def ready_made_counter(name: str) -> Callable[[str], int]:
    find = re.compile(READY_MADE[name], re.IGNORECASE).findall
    return lambda text: len(find(text))


def word_counter(words: Iterable[str]) -> Callable[[str], int]:
    """From left to right, the longest word counts. A Latin word must stand whole."""
    known = set(filter(None, words))
    lengths: dict[str, list[int]] = {}
    for initial, length in sorted({(word[0], len(word)) for word in known}, reverse=True):
        lengths.setdefault(initial, []).append(length)

    def count(text: str) -> int:
        found, done = 0, 0
        for start, character in enumerate(text):
            if character in lengths and start >= done and not _splits_a_word(text, start):
                for length in lengths[character]:
                    end = start + length
                    if text[start:end] in known and not _splits_a_word(text, end):
                        found, done = found + 1, end
                        break
        return found

    return count


def has_word(text: str, word: str) -> bool:
    """For a rule, which is certain, and so must not fire inside a Latin word or a number."""

    def is_inside(place: int) -> bool:
        return _splits_a_word(text, place) or bool(_IN_A_NUMBER.match(text, place))

    start = text.find(word)
    while start >= 0 and (is_inside(start) or is_inside(start + len(word))):
        start = text.find(word, start + 1)
    return start >= 0


def _splits_a_word(text: str, place: int) -> bool:
    pair = text[place - 1 : place + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalpha()
