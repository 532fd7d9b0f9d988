"""Simplified and Traditional characters: serve both with one table, or notice the wrong ones."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from itertools import islice

from ...document import Text
from ...errors import warn
from .normalise import Normaliser

SIMPLIFIED, TRADITIONAL = "Simplified", "Traditional"
_TERMS_SAMPLED, _TEXTS_SAMPLED, _CHARACTERS_READ = 1000, 16, 300
_FEWEST_SIGNS = 3  # different characters, because a name or a slip brings one or two
_NEGLIGIBLE = 0.1  # a share of the texts, or of a vocabulary's signs
_ALL_READ, _THEN_ONE_IN = 20, 16  # of the texts that come one at a time


@functools.lru_cache(8)
def swapping(pairs: str) -> Normaliser:
    """`pairs` has each character followed by the one that replaces it."""
    table = str.maketrans(pairs[::2], pairs[1::2])
    return Normaliser(lambda text: text.translate(table), one_for_one=True, pairs=pairs)


def pairs_touching(pairs: str, terms: Iterable[str]) -> str:
    """Those that can make or unmake one of the terms."""
    used = set("".join(terms))
    both = zip(pairs[::2], pairs[1::2], strict=True)
    return "".join(old + new for old, new in both if old in used or new in used)


def _signs(text: str) -> dict[str, set[str]]:
    """The Chinese characters that only one script's national character set has."""
    gb, big5 = (set(text.encode(codec, "ignore").decode(codec)) for codec in ("gb2312", "big5"))
    return {
        SIMPLIFIED: {c for c in gb - big5 if "\u4e00" <= c <= "\u9fff"},
        TRADITIONAL: {c for c in big5 - gb if "\u4e00" <= c <= "\u9fff"},
    }


def _script_of(text: Text) -> str | None:
    signs = _signs(text[0][:_CHARACTERS_READ] + text[1][:_CHARACTERS_READ])
    fewer, more = sorted(signs, key=lambda script: len(signs[script]))
    return more if len(signs[more]) >= max(_FEWEST_SIGNS, 3 * len(signs[fewer])) else None


def missing_script(terms: Sequence[str]) -> str | None:
    """The script that a vocabulary lacks. None if it has both, or neither."""
    sample = "".join(islice(terms, 0, None, len(terms) // _TERMS_SAMPLED + 1))
    uses = {
        script: sum(map(signs.__contains__, sample)) for script, signs in _signs(sample).items()
    }
    fewer, more = sorted(uses, key=uses.__getitem__)
    return fewer if uses[more] >= _FEWEST_SIGNS and uses[fewer] < _NEGLIGIBLE * uses[more] else None


class ScriptWatch:
    """Reads a sample of the texts, and warns once if they are in the script `missing`."""

    def __init__(self, missing: str | None) -> None:
        self._missing, self._seen, self._foreign = missing, 0, 0

    def see_one(self, text: Text) -> None:
        self._seen += 1
        due = self._seen <= _ALL_READ or self._seen % _THEN_ONE_IN == 0
        if due and self._missing and _script_of(text) == self._missing:
            self._warn()

    def see_batch(self, titles: Sequence[str], bodies: Sequence[str]) -> None:
        if self._missing:
            step = len(bodies) // (_TEXTS_SAMPLED if self._seen < _TEXTS_SAMPLED else 2) + 1
            scripts = list(map(_script_of, zip(titles[::step], bodies[::step], strict=True)))
            self._seen += len(scripts)
            self._foreign += scripts.count(self._missing)
            if self._foreign > _NEGLIGIBLE * self._seen:
                self._warn()

    def _warn(self) -> None:
        missing, self._missing = self._missing, None
        if missing:  # another thread may have been first
            known = SIMPLIFIED if missing == TRADITIONAL else TRADITIONAL
            warn(
                f"the model knows {known} characters, and is less accurate on this text in "
                f"{missing} ones: train it with --both-scripts (in Python, both_scripts=True)"
            )
