"""User dictionaries in jieba's format, for jieba and rjieba."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

Tagger = Callable[[str], Iterable[tuple[str, str]]]  # text to (word, tag) pairs

_ENTRY = re.compile(r"(.+?)(?: +([0-9]{1,15}))?(?: +([a-z]+))?")
# Both libraries cut at other characters before they look in the dictionary.
_UNBROKEN = re.compile("[\u4e00-\u9fd5a-zA-Z0-9+#&._]+")
_INSIDE_LATIN = "(?<=[a-zA-Z0-9])[a-zA-Z0-9]"


def entries(dictionary: str) -> Iterator[tuple[str, int | None, str]]:
    """Each word, with its frequency and its tag."""
    for line in dictionary.splitlines():
        if entry := _ENTRY.fullmatch(line.strip().lstrip("\ufeff")):
            yield entry[1], int(entry[2]) if entry[2] else None, entry[3] or "x"


def keeping_marked_words(tagger: Tagger, dictionary: str) -> Tagger:
    """Take out user words such as "歼-20", longest first, and tag the text between them."""
    tags = {
        word: tag
        for word, frequency, tag in entries(dictionary)
        if frequency != 0 and not _UNBROKEN.fullmatch(word)
    }
    if not tags:
        return tagger
    words = "|".join(map(re.escape, sorted(tags, key=len, reverse=True)))
    split = re.compile(f"(?!{_INSIDE_LATIN})({words})(?!{_INSIDE_LATIN})").split

    def tag(text: str) -> Iterator[tuple[str, str]]:
        for place, piece in enumerate(split(text)):
            yield from [(piece, tags[piece])] if place % 2 else tagger(piece)

    return tag
