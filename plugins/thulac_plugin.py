"""The `thulac` segmenter. THULAC's makers ask for a licence for commercial use."""

from __future__ import annotations

import contextlib
import functools
import io
import re
import threading
import warnings
from collections.abc import Iterator
from typing import Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import PluginError, Segmenter, Token, locate, require

# Conjunctions, exclamations, onomatopoeia, prepositions, particles and modal particles. Its `w`
# is left to the test for punctuation, and its `x` holds the Latin words.
_FUNCTION_TAGS = frozenset("c e o p u y".split())
# thulac has buffers of fixed size, and takes time quadratic in a line's length.
_PIECE = re.compile(r"\S{1,1000}(?:[。！？!?；;]|(?!\S))|\S{1,1000}")
_BEYOND_ITS_TABLES = re.compile("[\0\ud800-\udfff]")
_in_use = threading.Lock()  # it works in those buffers


@functools.cache
def _tagger() -> Any:
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()) as printed:
        warnings.simplefilter("ignore")
        try:
            return require("thulac", install="thulac", extra="thulac").thulac()
        except SystemExit:  # how it reports a missing file
            raise PluginError(f"thulac cannot load: {printed.getvalue().strip()}") from None


def _cut(text: str) -> Iterator[Token]:
    for piece in _PIECE.finditer(_BEYOND_ITS_TABLES.sub(" ", text)):
        with _in_use:
            words = _tagger().cut(piece[0])
        for term, tag, start, end in locate(piece[0], words):
            yield Token(term, tag, piece.start() + start, piece.start() + end)


@hookimpl
def maxent_tc_segmenters() -> dict[str, Segmenter]:
    return {"thulac": Segmenter(_cut, _FUNCTION_TAGS)}
