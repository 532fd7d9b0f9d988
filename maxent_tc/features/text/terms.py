"""The plain term extractor. It defines what the terms are; bulk paths are tested equal to it."""

from __future__ import annotations

import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .normalise import Normaliser, leave_one_line, origins
from .segment import CHARACTERS, Segmenter, Token

ZONES = ("title", "lead", "rest")
TITLE, LEAD, REST = range(3)
LEAD_CHARACTERS = 100
# Unicode's categories of punctuation, separators and controls. Unassigned code points (Cn) are not
# among them: they are the emoji and rare characters that a later Python knows.
_MARKS = frozenset("Pc Pd Pe Pf Pi Po Ps Zl Zp Zs Cc Cf Co Cs".split())


@dataclass(slots=True)
class Word:
    """A term in one document. All but `count` describe its first appearance."""

    term: str
    count: int
    zone: int
    offset: int  # in the normalised title and body, one after the other
    tag: str


def is_punctuation(term: str) -> bool:
    return not term.isalnum() and _MARKS.issuperset(map(unicodedata.category, term))


@dataclass(frozen=True)
class Extractor:
    normalisers: tuple[Normaliser, ...]
    segmenter: Segmenter
    pos_filter: bool = False
    stopwords: frozenset[str] = frozenset()

    @property
    def is_plain_characters(self) -> bool:
        """Whether the terms are exactly the character n-grams, which backends count in bulk."""
        return self.cuts_characters and not self.stopwords

    @property
    def cuts_characters(self) -> bool:
        """Whether the terms are the character n-grams, less any stopwords."""
        on_one_line = leave_one_line(self.normalisers)
        return self.segmenter is CHARACTERS and on_one_line and not self.pos_filter

    def normalise(self, text: str) -> str:
        for normaliser in self.normalisers:
            text = normaliser.apply(text)
        return text

    def passes_pos_filter(self, token: Token) -> bool:
        if not self.pos_filter:
            return True
        # Punctuation goes by Unicode category: taggers also give its tag to rare characters.
        return not (token.tag in (self.segmenter.function_tags or ()) or is_punctuation(token.term))

    def tokens(self, normalised: str) -> Iterator[Token]:
        tokens, stopwords = self.segmenter.cut(normalised), self.stopwords
        for token in filter(self.passes_pos_filter, tokens) if self.pos_filter else tokens:
            term = token.term  # never with a line break: the model file has a term a line
            if term and "\n" not in term and term not in stopwords:
                yield token

    def words(self, title: str, body: str) -> dict[str, Word]:
        title, body = self.normalise(title), self.normalise(body)
        words: dict[str, Word] = {}
        for text, in_title in ((title, True), (body, False)):
            for term, tag, start, _ in self.tokens(text):
                if term in words:
                    words[term].count += 1
                elif in_title:
                    words[term] = Word(term, 1, TITLE, start, tag)
                else:
                    zone = LEAD if start < LEAD_CHARACTERS else REST
                    words[term] = Word(term, 1, zone, len(title) + start, tag)
        return words

    def located(self, text: str) -> tuple[str, Sequence[int], Sequence[int]]:
        """The normalised text, and where each of its characters starts and ends in `text`."""
        starts: Sequence[int] = range(len(text))
        ends: Sequence[int] = range(1, len(text) + 1)
        for normaliser in self.normalisers:
            before, text = text, normaliser.apply(text)
            if not normaliser.one_for_one and text != before:
                firsts = origins(normaliser, before)
                lasts = (end - 1 for end in normaliser.ends(before)) if normaliser.ends else firsts
                starts = array("i", map(starts.__getitem__, firsts))
                ends = array("i", map(ends.__getitem__, lasts))
        return text, starts, ends

    def spans(self, text: str) -> Iterator[Token]:
        """The tokens of `text`, with offsets into it as it was before normalising."""
        text, starts, ends = self.located(text)
        for term, tag, start, end in self.tokens(text):
            end = min(end, len(text))
            span = (starts[start], ends[end - 1]) if start < end else (0, 0)
            yield Token(term, tag, *span)
