"""How much a text gives a model to go on, and so how far its scores deserve trust."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..backends.protocol import Arithmetic, Array
from ..maxent.doubt import Trust

STATISTICS = ("focus", "rarity")  # those that the marks are made of
MARKS = 4  # whole numbers for each term, which are summed over a text's tokens
_STEPS = 16  # of a mark, for each 1 of what it measures
_NOVELTY = 2.3  # an unknown term counts as ten times as rare as the rarest known one

_ENOUGH = 2.0  # the strength of two tokens that each belong to one label
_WEAK_SHARE, _UNFAMILIAR_SHARE = 0.05, 0.05  # of the held-out texts, those that lose some trust
_UNFAMILIAR_TRUST = 0.5  # leaves no probability over 3/4, which is under any usual threshold


class Evidence(NamedTuple):
    """Each field is a number for one text, or an array for several. Punctuation never counts."""

    known_share: Any  # of the tokens
    familiarity: Any  # the mean over the tokens of log(how common each was in training)
    strength: Any  # the sum over the tokens of their `focus`


def term_marks(
    statistics: Mapping[str, Sequence[float]], terms: int, xp: Arithmetic
) -> list[Array]:
    """What one token of each term adds to familiarity and to strength."""
    if not statistics.keys() >= set(STATISTICS):
        return [xp.zeros(terms), xp.zeros(terms)]
    rarity, focus = xp.floats(statistics["rarity"]), xp.floats(statistics["focus"])
    commonness = xp.largest(rarity) + _NOVELTY - rarity
    steps = commonness * _STEPS, focus * _STEPS + 1  # any known token is worth a little
    return [xp.rint(xp.minimum(xp.maximum(each, 0.0), 1000.0)) for each in steps]


def marks_table(
    known: Array, punctuation: Array, marks: Sequence[Array], xp: Arithmetic
) -> array[int]:
    """Terms by marks, in the order that `evidence_of` takes their sums."""
    words = known * (1 - punctuation)
    table = array("h", [0]) * (MARKS * len(known))
    for place, column in enumerate([words, known * punctuation, *(words * each for each in marks)]):
        table[place::MARKS] = xp.to_array(xp.integers(column), "h")
    return table


def evidence_of(tokens: Any, words: Any, punctuation: Any, commonness: Any, focus: Any) -> Evidence:
    counted = tokens - punctuation + 1e-300
    return Evidence(words / counted, commonness / counted / _STEPS, focus / _STEPS)


class UsualText(NamedTuple):
    """What held-out texts were like. A text that offers less than they did is trusted less."""

    strength: float = 0.5  # trust falls from 1 here to 0 at no strength
    familiar: float = 0.0  # and from 1 here
    unfamiliar: float = -1.0  # to its floor here

    def trust(
        self, evidence: Evidence, least: Callable[..., Any] = min, most: Callable[..., Any] = max
    ) -> Trust:
        """For arrays, pass the backend's `minimum` and `maximum`."""
        likeness = (evidence.familiarity - self.unfamiliar) / (self.familiar - self.unfamiliar)
        familiar = _UNFAMILIAR_TRUST + (1 - _UNFAMILIAR_TRUST) * least(most(likeness, 0.0), 1.0)
        return Trust(familiar, least(evidence.strength / self.strength, 1.0) ** 2)


def usual_text(held_out: Sequence[Evidence]) -> UsualText:
    known = [text for text in held_out if text.known_share]
    if not known:
        return UsualText()
    strengths = sorted(text.strength for text in known)
    familiarities = sorted(text.familiarity for text in known)
    low, middle = (familiarities[int(q * len(known))] for q in (_UNFAMILIAR_SHARE, 0.5))
    strength = min(strengths[int(_WEAK_SHARE * len(known))], _ENOUGH)
    numbers = strength, low, low - max((middle - low) / 3, 0.1)
    return UsualText(*(round(number, 3) for number in numbers))
