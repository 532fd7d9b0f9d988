"""The `rjieba` segmenter: jieba in Rust. It cuts a little differently, so it has its own name."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import FUNCTION_TAGS, Segmenter, Token, locate, require

from .user_words import Tagger, entries, keeping_marked_words

_SURROGATE = re.compile("[\ud800-\udfff]")  # Rust strings cannot hold one


@functools.lru_cache(maxsize=4)
def _tagger(dictionary: str) -> Tagger:
    tagger = require("rjieba", install="rjieba", extra="rjieba").Jieba()
    dictionary = _SURROGATE.sub("\ufffd", dictionary)
    for entry in entries(dictionary):
        tagger.add_word(*entry)
    return keeping_marked_words(tagger.tag, dictionary)


def _with_dictionary(dictionary: str) -> Callable[[str], Iterator[Token]]:
    # A model keeps its tagger, however many others are built.
    tagger = functools.cache(lambda: _tagger(dictionary))

    def cut(text: str) -> Iterator[Token]:
        text = _SURROGATE.sub("\ufffd", text)
        return locate(text, tagger()(text))

    return cut


@hookimpl
def maxent_tc_segmenters() -> dict[str, Segmenter]:
    return {"rjieba": Segmenter(_with_dictionary(""), FUNCTION_TAGS, _with_dictionary)}
