"""Whether the precision that a model was saved for still holds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .significance import wilson_interval


class Verdict(NamedTuple):
    """A test's precision against the one that the model was saved for.

    Attributes:
        wanted: The precision that it was saved for.
        precision: The share of its answers that were right. Those of rules do not count.
        answers: Their number.
        worse: Whether even the top of the 95% interval is under `wanted`, or it gave no answer.
        labels: The same for each label that was given.
    """

    wanted: float
    precision: float
    answers: int
    worse: bool
    labels: Mapping[str, Verdict]

    def to_dict(self) -> dict[str, Any]:
        labels = {label: own.to_dict() for label, own in self.labels.items()}
        return {k: v for k, v in (self._asdict() | {"labels": labels}).items() if v != {}}


def verdict_on(
    wanted: float, given: Mapping[str, int], right: Mapping[str, int], documents: int
) -> Verdict:
    """From the answers to the `documents` that no rule decided."""

    def judged(hits: int, answers: int, labels: Mapping[str, Verdict]) -> Verdict:
        is_silent = documents > 0 and not answers  # which no interval would show to be wrong
        worse = is_silent or wilson_interval(hits, answers)[1] < wanted - 1e-9
        return Verdict(wanted, hits / (answers or 1), answers, worse, labels)

    labels = {label: judged(right.get(label, 0), given[label], {}) for label in sorted(given)}
    return judged(sum(right.values()), sum(given.values()), labels)
