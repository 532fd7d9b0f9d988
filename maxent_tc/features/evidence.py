"""Sum up a text's tokens as `Evidence`. Punctuation never counts."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

from ..backends.protocol import Arithmetic, Array
from ..maxent.evidence import Evidence

STATISTICS = ("focus", "rarity")  # those that the marks are made of
MARKS = 4  # whole numbers for each term, which are summed over a text's tokens
MARK_STEPS = 16  # of a mark, for each 1 of what it measures
_NOVELTY = 2.3  # an unknown term counts as ten times as rare as the rarest known one


def term_marks(
    statistics: Mapping[str, Sequence[float]], terms: int, xp: Arithmetic
) -> list[Array]:
    """What one token of each term adds to familiarity and to strength."""
    if not statistics.keys() >= set(STATISTICS):
        return [xp.zeros(terms), xp.zeros(terms)]
    rarity, focus = xp.floats(statistics["rarity"]), xp.floats(statistics["focus"])
    commonness = xp.largest(rarity) + _NOVELTY - rarity
    steps = commonness * MARK_STEPS, focus * MARK_STEPS + 1  # any known token is worth a little
    return [xp.rint(xp.minimum(xp.maximum(each, 0.0), 1000.0)) for each in steps]


def marks_table(punctuation: Array, marks: Sequence[Array], xp: Arithmetic) -> array[int]:
    """Terms by marks, in the order that `evidence_of` takes their sums."""
    words = 1 - punctuation
    table = array("h", [0]) * (MARKS * len(words))
    for place, column in enumerate([words, punctuation, *(words * each for each in marks)]):
        table[place::MARKS] = xp.to_array(xp.integers(column), "h")
    return table


def evidence_of(tokens: Any, words: Any, punctuation: Any, commonness: Any, focus: Any) -> Evidence:
    counted = tokens - punctuation + 1e-300
    return Evidence(counted, words / counted, commonness / counted / MARK_STEPS, focus / MARK_STEPS)
