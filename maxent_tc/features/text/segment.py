"""Segmenters: cut normalised text into terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

LISTED_WORD = r"""[^\s,，;|'"\[\]]+"""  # in 71 10 20, or in [71, 10, 20]


class Token(NamedTuple):
    term: str
    tag: str
    start: int
    end: int


@dataclass(frozen=True)
class Segmenter:
    cut: Callable[[str], Iterable[Token]]
    # The tags that the POS filter drops. None for a segmenter that does not tag.
    function_tags: frozenset[str] | None = None
    # Given the text of a user dictionary, a `cut` that knows its words.
    with_dictionary: Callable[[str], Callable[[str], Iterable[Token]]] | None = None
    # The text is already cut, so a line break separates words and must not be unwrapped.
    precut: bool = False


def locate(text: str, words: Iterable[tuple[str, str]]) -> Iterator[Token]:
    """Tokens from (word, tag) pairs that follow each other in `text`."""
    cursor, find = 0, text.find
    new = tuple.__new__  # Token() would run a Python function for each word
    for word, tag in words:
        size = len(word)
        start = find(word, cursor, cursor + size + 100)
        if start < 0:
            start = cursor
        cursor = start + size
        yield new(Token, (word, tag, start, cursor))


EDGE = "¶"  # stands before and after a text
WORD_MARK = "§"  # stands for a Latin word among the characters
LATIN_WORD = re.compile("([A-Za-zÀ-ÖØ-öø-ɏ]+)")


def character_ngrams(text: str) -> Iterator[Token]:
    """Every character, every pair of neighbours, and every Latin word whole.

    "看nba了" gives ¶ 看 § 了, then ¶看 看§ §了 了¶, then nba.
    """
    if not text:
        return
    units = [Token(EDGE, "", 0, 0)]
    for match in re.finditer(f"(?s){LATIN_WORD.pattern}|.", text):
        units.append(Token(WORD_MARK if match[1] else match[0], "", *match.span()))
        if match[1]:
            yield Token(match[1], "", *match.span())
    following = [*units[1:], Token(EDGE, "", len(text), len(text))]
    for unit, neighbour in zip(units, following, strict=True):
        yield unit
        yield Token(unit.term + neighbour.term, "", unit.start, neighbour.end)


def with_ngrams(segmenter: Segmenter, lengths: tuple[int, ...]) -> Segmenter:
    """Its terms, and beside them the n-grams in each run of Chinese characters and digits."""

    def cut(text: str) -> Iterator[Token]:
        tokens = list(segmenter.cut(text))
        given = {(token.start, token.end) for token in tokens}
        for run in re.finditer(r"[^\W_A-Za-zÀ-ɏ]+", text):
            for length in lengths:
                for start in range(run.start(), run.end() - length + 1):
                    if (start, end := start + length) not in given:
                        tokens.append(Token(text[start:end], "", start, end))
        return iter(sorted(tokens, key=lambda token: token.start))

    return replace(segmenter, cut=cut)


def spaced_words(text: str, word: str = r"\S+") -> Iterator[Token]:
    """Text that is already cut: "北京 欢迎 你"."""
    return (Token(match[0], "", *match.span()) for match in re.finditer(word, text))


def word_pairs(text: str) -> Iterator[Token]:
    """Words that are already cut, and each pair of neighbours. They may be printed as a list."""
    words = list(spaced_words(text, LISTED_WORD))
    for word, following in zip_longest(words, words[1:]):
        yield word
        if following:
            yield Token(f"{word.term}_{following.term}", "", word.start, following.end)


def tagged_words(text: str) -> Iterator[Token]:
    """Text that is already cut and tagged: "北京/ns 欢迎/v 你/r"."""
    for token in spaced_words(text):
        word, _, tag = token.term.rpartition("/")
        is_tag = word and tag.isascii() and tag.isalpha()
        yield Token(word, tag, token.start, token.start + len(word)) if is_tag else token


# Conjunctions, exclamations, onomatopoeia, prepositions, particles and punctuation, in the
# Peking University tag set and jieba's extension of it.
FUNCTION_TAGS = frozenset("c e o p u ud ug uj ul uv uz y w".split())

CHARACTERS = Segmenter(character_ngrams)
SEGMENTERS = {
    "chars": CHARACTERS,
    "spaces": Segmenter(spaced_words, precut=True),
    "word-pairs": Segmenter(word_pairs, precut=True),
    "tagged": Segmenter(tagged_words, FUNCTION_TAGS, precut=True),
}
