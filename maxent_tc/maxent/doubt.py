"""Mix a model's probabilities with safer ones, where its scores cannot be taken at their word."""

from __future__ import annotations

from typing import Any, NamedTuple


class Trust(NamedTuple):
    """Shares from 0 to 1: numbers for one context, or columns for several."""

    familiar: Any  # the rest is spread evenly, so it never changes which label wins
    informed: Any  # the rest goes by the labels' shares in training


FULL_TRUST = Trust(1.0, 1.0)


def mixture(labels: int, doubt: float, trust: Trust | None) -> tuple[Any, Any, Any]:
    """The share of a probability that is kept, what is added to each, and the share that goes by
    training. `doubt` is spread evenly in every context, as some training labels are wrong."""
    familiar, informed = trust or FULL_TRUST
    kept = familiar * (1 - doubt) * informed
    spread = informed * (1 - familiar + familiar * doubt)  # informed - kept, without its rounding
    return kept, spread / labels, 1 - informed


def doubted(p: Any, share: Any, labels: int, doubt: float, trust: Trust | None = None) -> Any:
    kept, even, uninformed = mixture(labels, doubt, trust)
    return p * kept + even + share * uninformed
