"""How much of a measured accuracy, or of a difference between two, could be chance."""

from __future__ import annotations

import math
from statistics import NormalDist

LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)


def wilson_interval(right: int, documents: int) -> tuple[float, float]:
    """The 95% confidence interval of an accuracy."""
    centre = right + _Z**2 / 2
    reach = _Z * math.sqrt(right * (documents - right) / documents + _Z**2 / 4)
    scale = documents + _Z**2
    return max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided p-value, from the documents that only one of two systems gets right.

    If neither system is better, each of those documents is the toss of a fair coin.
    """
    tosses, ways, tail = wins + losses, 1, 0
    for heads in range(min(wins, losses) + 1):
        tail += ways
        ways = ways * (tosses - heads) // (heads + 1)
    return min(2 * tail / (1 << tosses), 1.0)
