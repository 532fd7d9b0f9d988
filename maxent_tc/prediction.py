"""What a model says about a text, and the one place where probabilities become a label."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from numbers import Real
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

from .backends.counting import Block
from .backends.protocol import Arithmetic, Array, Sparse
from .errors import MaxentError
from .features.featuriser import Featuriser
from .maxent.doubt import Trust


class Prediction(NamedTuple):
    """A model's answer for one text.

    Attributes:
        label: The likeliest label. None under the threshold, or if nothing in the text is known.
        probability: That of the likeliest label, even where `label` is None.
        known_share: The share of the text's terms, punctuation aside, that the model knows.
        labels: Every label of the model.
        distribution: Their probabilities, in the same order.
    """

    label: str | None
    probability: float
    known_share: float
    labels: Sequence[str]
    distribution: list[float]

    @property
    def probabilities(self) -> dict[str, float]:
        """Each label's probability."""
        return dict(zip(self.labels, self.distribution, strict=True))

    def top(self, k: int) -> list[tuple[str, float]]:
        """The k likeliest labels with their probabilities, best first."""
        if k < 1:
            raise MaxentError(f"top takes 1 or more labels, not {k}")
        return sorted(self.probabilities.items(), key=itemgetter(1), reverse=True)[:k]

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        """What `classify --json` prints, less the id. `top` adds the likeliest labels."""
        result: dict[str, Any] = {
            "label": self.label,
            "probability": self.probability,
            "known_share": round(self.known_share, 3),
        }
        if top is not None:
            result["top"] = [{"label": label, "probability": p} for label, p in self.top(top)]
        return result

    def __repr__(self) -> str:
        return (
            f"Prediction(label={self.label!r}, probability={self.probability:.3f}, "
            f"known_share={self.known_share:.2f})"
        )


class Model(Protocol):
    """A `MaxentModel`, or a baseline that stands in for one."""

    @property
    def labels(self) -> Sequence[str]: ...
    def distributions(self, rows: Sparse, xp: Arithmetic, trust: Trust | None, /) -> Array: ...


def decide(
    labels: Sequence[str], threshold: float, p: list[float], best: int, known_share: float
) -> Prediction:
    """`best` is the place of the highest probability in `p`."""
    label = labels[best] if known_share and p[best] >= threshold else None
    # Prediction(...) would run a second Python function, which a headline would notice.
    return tuple.__new__(Prediction, (label, p[best], known_share, labels, p))


def decide_all(
    labels: Sequence[str], threshold: float, table: Array, known_shares: Array, xp: Arithmetic
) -> list[Prediction]:
    rows, winners, known = xp.to_rows(table), xp.best(table), xp.to_array(known_shares, "d")
    return list(map(decide, repeat(labels), repeat(threshold), rows, winners, known))


def predict(
    featuriser: Featuriser, model: Model, block: Block, threshold: float = 0.0
) -> list[Prediction]:
    xp, evidence = featuriser.xp, featuriser.evidence(block)
    table = model.distributions(featuriser.rows(block), xp, featuriser.trust(evidence))
    return decide_all(model.labels, threshold, table, evidence.known_share, xp)


def check_threshold(threshold: float) -> None:
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise MaxentError(f"a threshold is a probability from 0 to 1, not {threshold!r}")
