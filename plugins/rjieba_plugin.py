"""The `rjieba` segmenter: jieba in Rust. It cuts a little differently, so it has its own name."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import FUNCTION_TAGS, Segmenter, Token, locate, require

_ENTRY = re.compile(r"(.+?)(?: +([0-9]{1,15}))?(?: +([a-z]+))?")  # word, frequency, tag
_SURROGATE = re.compile("[\ud800-\udfff]")  # Rust strings cannot hold one


@functools.lru_cache(maxsize=4)
def _tagger(dictionary: str) -> Any:
    tagger = require("rjieba", install="rjieba", extra="rjieba").Jieba()
    for line in _SURROGATE.sub("\ufffd", dictionary).splitlines():
        if entry := _ENTRY.fullmatch(line.strip()):
            tagger.add_word(entry[1], entry[2] and int(entry[2]), entry[3] or "x")
    return tagger


def _with_dictionary(dictionary: str) -> Callable[[str], Iterator[Token]]:
    # A model keeps its tagger, however many others are built.
    tagger = functools.cache(lambda: _tagger(dictionary))

    def cut(text: str) -> Iterator[Token]:
        text = _SURROGATE.sub("\ufffd", text)
        return locate(text, tagger().tag(text))

    return cut


@hookimpl
def maxent_tc_segmenters() -> dict[str, Segmenter]:
    return {"rjieba": Segmenter(_with_dictionary(""), FUNCTION_TAGS, _with_dictionary)}
