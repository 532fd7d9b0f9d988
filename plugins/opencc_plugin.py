"""Traditional characters to Simplified: the table that training copies into a model."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from pathlib import Path

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Normaliser, require

# OpenCC can stop at a NUL, and refuses a lone surrogate.
_CONVERTIBLE = r"[^\x00\ud800-\udfff]+"
_IDEOGRAPHS = (range(0x3400, 0xA000), range(0x20000, 0x32400))


@functools.cache
def _converter(name: str = "t2s.json") -> Callable[[str], str]:
    opencc = require("opencc", install="opencc", extra="opencc")
    # By its full path, because OpenCC prefers any t2s.json in the current folder.
    packaged = next(Path(str(opencc.__file__)).parent.rglob(name), name)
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


@functools.cache
def script_table() -> str:
    """Each Traditional character, followed by its Simplified form."""
    characters = [chr(code) for block in _IDEOGRAPHS for code in block]
    table: dict[str, str] = {}
    # The standard forms come last, to prevail over those of Hong Kong.
    for name in ("hk2s.json", "t2s.json"):
        converted = _converter(name)("\n".join(characters)).split("\n")
        pairs = zip(characters, converted, strict=True)
        table |= {old: new for old, new in pairs if new != old and len(new) == 1}
    # Simplified text keeps these in a few words, so OpenCC converts them only within phrases.
    table |= {"藉": "借", "瞭": "了", "甦": "苏"}
    # A few results have a simpler form in turn, and both scripts must end at the same one.
    return "".join(old + table.get(new, new) for old, new in sorted(table.items()))


@hookimpl
def maxent_tc_services() -> dict[str, Callable[[], str]]:
    return {"script-table": script_table}


@hookimpl
def maxent_tc_normalisers() -> dict[str, Normaliser]:
    # Format 1 models have no table of their own, and call this while classifying.
    return {"opencc": Normaliser(simplify, one_for_one=True)}
