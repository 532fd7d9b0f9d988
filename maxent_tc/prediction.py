"""What a model says about one text."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from .errors import MaxentError


class Prediction(NamedTuple):
    label: str | None  # None if the model knows nothing in the text, or is under the threshold
    probability: float  # of the likeliest label
    known_share: float  # of the text's terms, punctuation aside; low for garbled or foreign text
    labels: Sequence[str]
    distribution: Sequence[float]  # in the order of `labels`

    @property
    def probabilities(self) -> dict[str, float]:
        return dict(zip(self.labels, self.distribution, strict=True))

    def top(self, k: int) -> list[tuple[str, float]]:
        """The k likeliest labels, best first."""
        if k < 1:
            raise MaxentError(f"top takes 1 or more labels, not {k}")
        return sorted(self.probabilities.items(), key=itemgetter(1), reverse=True)[:k]

    def __repr__(self) -> str:
        return (
            f"Prediction(label={self.label!r}, probability={self.probability:.3f}, "
            f"known_share={self.known_share:.2f})"
        )
