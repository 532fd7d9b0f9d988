"""How much a text gives a model to go on, and so how far its scores deserve trust."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..backends.protocol import Arithmetic, Array
from ..maxent.doubt import FULL_TRUST, Trust

STATISTICS = ("focus", "rarity")  # those that the marks are made of
MARKS = 4  # whole numbers for each term, which are summed over a text's tokens
_STEPS = 16  # of a mark, for each 1 of what it measures
_NOVELTY = 2.3  # an unknown term counts as ten times as rare as the rarest known one

_ENOUGH = 2.0  # the strength of two tokens that each belong to one label
_OUTLIERS = 0.05  # the share of the held-out texts that lose some trust, on each count
_LEAST_TOLERATED = 0.3  # texts that are all alike must not make any other suspect
_LONGEST = 9.0  # times the usual length; past that, a shortfall is no surer
_RAMP = 0.3  # trust reaches its floor when a shortfall is this much more than is tolerated
_UNFAMILIAR_TRUST = 0.5  # leaves no probability over 3/4, which is under any usual threshold

_Bound = Callable[..., Any]


class Evidence(NamedTuple):
    """Each field is a number for one text, or an array for several. Punctuation never counts."""

    tokens: Any
    known_share: Any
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
    return Evidence(counted, words / counted, commonness / counted / _STEPS, focus / _STEPS)


class UsualText(NamedTuple):
    """What held-out texts were like. A text that offers less than they did is trusted less."""

    strength: float = 0.5  # trust falls from 1 here to 0 at no strength
    tokens: float = 1.0  # the median
    familiarity: float = 0.0  # the median
    tolerated: float = 1.0  # the largest `shortfall` that costs no trust

    def shortfall(self, text: Evidence, least: _Bound = min, most: _Bound = max) -> Any:
        """Of its familiarity. In a long text it is less likely to be chance, and counts more."""
        times_as_long = least(most(text.tokens / self.tokens, 1.0), _LONGEST)
        return (self.familiarity - text.familiarity) * times_as_long**0.5

    def trust(self, text: Evidence, least: _Bound = min, most: _Bound = max) -> Trust:
        """For arrays, pass the backend's `minimum` and `maximum`."""
        excess = (self.shortfall(text, least, most) / self.tolerated - 1) / _RAMP
        if least is min and excess <= 0 and text.strength >= self.strength:
            return FULL_TRUST  # as for most texts
        familiar = 1 - (1 - _UNFAMILIAR_TRUST) * least(most(excess, 0.0), 1.0)
        return Trust(familiar, least(text.strength / self.strength, 1.0) ** 2)


def usual_text(held_out: Sequence[Evidence]) -> UsualText:
    known = [text for text in held_out if text.known_share]
    if not known:
        return UsualText()

    def quantile(values: Iterable[float], share: float) -> float:
        return round(sorted(values)[int(share * len(known))], 3)

    usual = UsualText(
        min(quantile((text.strength for text in known), _OUTLIERS), _ENOUGH),
        quantile((text.tokens for text in known), 0.5),
        quantile((text.familiarity for text in known), 0.5),
    )
    tolerated = quantile(map(usual.shortfall, known), 1 - _OUTLIERS)
    return usual._replace(tolerated=max(tolerated, _LEAST_TOLERATED))
