"""The model for several labels: for each label, a model of two outcomes, yes and no."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..backends.protocol import Arithmetic, Array
from .calibration import Calibration
from .doubt import FULL_TRUST, Trust
from .links import LARGEST_SCORE, sigmoid
from .model import MaxentModel


@dataclass(frozen=True)
class MultiLabelModel(MaxentModel):
    """p(c applies|d) = 1 / (1 + exp(-score)), so the probabilities need not sum to 1.

    Attributes:
        doubt: The share of the labels that apply but are left out, as some were in training.
        offset: What calibration adds to every score.
        rivalry: The share of the best other label's score that calibration takes off. It is high
            where nearly every document has exactly one label, and 0 where labels are unrelated.
    """

    offset: float = 0.0
    rivalry: float = 0.0

    def distribution(self, scores: Sequence[float], trust: Trust | None = None) -> list[float]:
        second, first = sorted(scores)[-2:] if len(scores) > 1 else (0.0, scores[0])
        against = (self._odds(score, second if score == first else first) for score in scores)
        p = [(1 - self.doubt) / (1 + math.exp(min(-odds, LARGEST_SCORE))) for odds in against]
        if trust in (None, FULL_TRUST):
            return p
        return list(map(_trusted, p, self.shares, [trust] * len(p)))

    def distributions_of(self, scores: Array, xp: Arithmetic, trust: Trust | None = None) -> Array:
        p = sigmoid(self._odds(scores, rivals(scores, xp) if self.rivalry else 0.0), xp)
        p = p * (1 - self.doubt)
        result: Array = _trusted(p, self.table_of_shares(len(p), xp), trust) if trust else p
        return result

    def _odds(self, score: Any, rival: Any) -> Any:
        return score - rival * self.rivalry + self.offset


def calibrated_model(
    labels: Sequence[str],
    weights: Mapping[Any, Sequence[float]],
    off_value: float,
    found: Calibration,
    multi_label: bool,
) -> MaxentModel:
    """Of either kind. The temperature is already in the weights."""
    if multi_label:
        return MultiLabelModel(
            labels,
            weights,
            doubt=found.doubt,
            shares=found.shares,
            offset=found.offset,
            rivalry=found.rivalry,
        )
    return MaxentModel(labels, weights, off_value, doubt=found.doubt, shares=found.shares)


def _trusted(p: Any, share: Any, trust: Any) -> Any:
    """As far as a text is not trusted, each label is as likely as it was in training."""
    return share + (p - share) * (trust.familiar * trust.informed)


def rivals(scores: Array, xp: Arithmetic) -> Array:
    """For each score, the highest of the others in its row."""
    cells = xp.flat(scores)
    labels = len(cells) // len(scores)
    if labels == 1:
        return scores * 0.0
    starts = xp.arange(len(scores)) * labels
    winners, others = starts + xp.integers(xp.best(scores)), xp.copy(cells)
    xp.put(others, winners, xp.zeros(len(scores)) - 1e30)
    runners_up = starts + xp.integers(xp.best(xp.table(others, labels)))
    result = xp.flat(xp.broadcast(xp.table(xp.take(cells, winners), 1), labels))
    xp.put(result, winners, xp.take(cells, runners_up))
    return xp.table(result, labels)
