"""Mix a model's probabilities with safer ones, where its scores cannot be taken at their word."""

from __future__ import annotations

from typing import Any, NamedTuple


class Trust(NamedTuple):
    """Shares from 0 to 1: numbers for one context, or columns for several."""

    familiar: Any  # the rest is spread evenly, so it never changes which label wins
    informed: Any  # the rest goes by the labels' shares in training


FULL_TRUST = Trust(1.0, 1.0)


def doubted(p: Any, share: Any, labels: int, doubt: float, trust: Trust | None = None) -> Any:
    """`doubt` is spread evenly in every context, as some training labels are wrong."""
    familiar, informed = trust or FULL_TRUST
    kept = familiar * (1 - doubt) * informed
    spread = informed * (1 - familiar + familiar * doubt)  # informed - kept, without its rounding
    return p * kept + spread / labels + share * (1 - informed)
