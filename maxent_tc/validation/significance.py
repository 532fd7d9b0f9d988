"""How much of a measured accuracy, or of a difference between two, could be chance."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)
_FALSE_ALARMS = 1e-6
BRIEF = "(95% interval)"


def wilson_interval(right: float, documents: int, z: float = _Z) -> tuple[float, float]:
    """The confidence interval of an accuracy: by default, that of 95%."""
    if not documents:
        return 0.0, 1.0
    centre = right + z**2 / 2
    reach = z * math.sqrt(max(right * (documents - right), 0) / documents + z**2 / 4)
    scale = documents + z**2
    return max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)


def difference_interval(wins: int, losses: int, documents: int) -> tuple[float, float]:
    """Agresti and Min's 95% interval for the difference between two paired accuracies."""
    count = documents + 2
    centre = (wins - losses) / count
    reach = _Z * math.sqrt(wins + losses + 1 - count * centre**2) / count
    return max(centre - reach, -1.0), min(centre + reach, 1.0)


def stated(share: float, count: int, *, brief: bool = False) -> str:
    """Every accuracy or precision is printed by this. `brief` is for a table under `BRIEF`."""
    if not count:
        return "none of 0"
    low, high = wilson_interval(share * count, count)
    name = "" if brief else "95% interval "
    return f"{share:.2%} of {count:,} ({name}{low:.1%} to {high:.1%})"


def beyond_chance(found: int, expected: float) -> bool:
    """Whether a count of rare events is too high for chance, by a bound on Poisson's tail."""
    if found <= expected:
        return False
    log_term = found * math.log(expected) - expected - math.lgamma(found + 1)
    return log_term - math.log(1 - expected / (found + 1)) < math.log(_FALSE_ALARMS)


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided p-value, from the documents that only one of two systems gets right.

    If neither system is better, each of those documents is the toss of a fair coin.
    """
    tosses, ways, tail = wins + losses, 1, 0
    for heads in range(min(wins, losses) + 1):
        tail += ways
        ways = ways * (tosses - heads) // (heads + 1)
    return min(2 * tail / (1 << tosses), 1.0)


class PairedTest(NamedTuple):
    """McNemar's exact test. `difference` is the new model's accuracy less the old one's."""

    documents: int
    difference: float
    interval: tuple[float, float]
    newly_right: int
    newly_wrong: int
    p: float

    @property
    def worse(self) -> bool:
        return self.p < LEVEL and self.difference < 0


def paired_test(old: Iterable[bool], new: Iterable[bool]) -> PairedTest:
    """From whether each of two models got each of the same documents right."""
    leads = [after - before for before, after in zip(old, new, strict=True)]
    wins, losses, count = leads.count(1), leads.count(-1), len(leads)
    interval = difference_interval(wins, losses, count)
    return PairedTest(count, (wins - losses) / count, interval, wins, losses, mcnemar(wins, losses))


def standard_errors(gains: Sequence[float]) -> float:
    """The sum of paired differences, in units of its standard error: Student's paired t.

    It is 0 for fewer than two, and infinite if they are all the same and not 0.
    """
    total, count = sum(gains), len(gains)
    if count < 2 or not total:
        return 0.0
    mean = total / count
    variance = sum((gain - mean) ** 2 for gain in gains) / (count - 1)
    return total / math.sqrt(count * variance) if variance else math.copysign(math.inf, total)
