"""How much a context gives a model to go on, and so how far its scores can be relied on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

LONGEST = 9.0  # times the usual length; past that, a shortfall is no surer
RAMP = 0.3  # reliability reaches its floor when a shortfall is this much more than is tolerated
FLOOR = 0.5  # leaves no probability over 3/4, which is under any usual threshold

Bound = Callable[..., Any]  # min or max, or a backend's `minimum` or `maximum` for arrays


class Evidence(NamedTuple):
    """Each field is a number for one context, or an array for several."""

    tokens: Any
    known_share: Any
    familiarity: Any  # the mean over the tokens of log(how common each was in training)
    strength: Any  # the sum over the tokens of how much each keeps to one label


class UsualEvidence(NamedTuple):
    """What the validation events offered. A context that offers less is relied on less."""

    strength: float = 0.5  # `informed` falls from 1 here to 0 at no strength
    tokens: float = 1.0  # the median
    familiarity: float = 0.0  # the median
    tolerated: float = 1.0  # the largest `shortfall` that costs nothing

    def shortfall(self, found: Evidence, least: Bound = min, most: Bound = max) -> Any:
        """Of its familiarity. In a long context it is less likely to be chance, and counts more."""
        times_as_long = least(most(found.tokens / self.tokens, 1.0), LONGEST)
        return (self.familiarity - found.familiarity) * times_as_long**0.5

    def reliability(
        self, found: Evidence, least: Bound = min, most: Bound = max
    ) -> tuple[Any, Any]:
        """How familiar the context is, and how well it informs: each from 0 to 1."""
        excess = (self.shortfall(found, least, most) / self.tolerated - 1) / RAMP
        familiar = 1 - (1 - FLOOR) * least(most(excess, 0.0), 1.0)
        return familiar, least(found.strength / self.strength, 1.0) ** 2
