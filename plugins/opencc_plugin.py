"""The `opencc` normaliser: Traditional characters to Simplified."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from pathlib import Path

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Normaliser, require

# OpenCC can stop at a NUL, and refuses a lone surrogate.
_CONVERTIBLE = r"[^\x00\ud800-\udfff]+"


@functools.cache
def _converter() -> Callable[[str], str]:
    opencc = require("opencc", install="opencc", extra="opencc")
    # By its full path, because OpenCC prefers any t2s.json in the current folder.
    packaged = next(Path(str(opencc.__file__)).parent.rglob("t2s.json"), "t2s.json")
    convert: Callable[[str], str] = opencc.OpenCC(str(packaged)).convert
    return convert


def _convert(run: re.Match[str]) -> str:
    convert, text = _converter(), run[0]
    converted = convert(text)
    if len(converted) == len(text):
        return converted
    # OpenCC does not promise to keep the length, and offsets depend on it.
    return "".join(new if len(new := convert(old)) == 1 else old for old in text)


def simplify(text: str) -> str:
    return re.sub(_CONVERTIBLE, _convert, text)


@hookimpl
def maxent_tc_normalisers() -> dict[str, Normaliser]:
    return {"opencc": Normaliser(simplify, one_for_one=True)}
