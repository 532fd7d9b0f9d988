"""From scores to probabilities that match how often the model is right."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .evidence import Evidence, UsualEvidence
from .links import ONE_LABEL, Link

if TYPE_CHECKING:
    from ..backends.protocol import Arithmetic, Array


class Calibration(NamedTuple):
    """With its defaults it changes nothing, and the probabilities are the link's own.

    Attributes:
        link: How scores become probabilities: one choice among the labels, or yes or no for each.
        temperature: The factor on every score.
        rivalry: The share of the best other label's score that is taken off.
        offset: What is added to every score.
        noise: The label-noise rate: the share of events whose labelling went wrong.
        shares: Each label's share of the training events. It answers where nothing is known.
        usual: What the validation events gave to go on, if that was measured.
    """

    link: Link = ONE_LABEL
    temperature: float = 1.0
    rivalry: float = 0.0
    offset: float = 0.0
    noise: float = 0.0
    shares: Sequence[float] = ()
    usual: UsualEvidence | None = None

    def distribution(self, scores: Sequence[float], found: Evidence | None = None) -> list[float]:
        if self.rivalry or self.offset or self.temperature != 1:
            second, first = sorted(scores)[-2:] if len(scores) > 1 else (0.0, scores[0])
            scores = [self._adjusted(own, second if own == first else first) for own in scores]
        p = self.link.distribution(scores)
        reliability = self.usual.reliability(found) if found and self.usual else (1.0, 1.0)
        if self.noise or min(reliability) < 1:
            keep, pull, floor = self._mixture(len(p), *reliability)
            pairs = zip(p, self.shares or p, strict=True)
            p = [own * keep + share * pull + floor for own, share in pairs]
        return p

    def probabilities(self, scores: Array, xp: Arithmetic, found: Evidence | None = None) -> Array:
        """The `distribution` of each row of a table."""
        labels = len(xp.flat(scores)) // len(scores)
        if self.rivalry or self.offset or self.temperature != 1:
            scores = self._adjusted(scores, rivals(scores, xp) if self.rivalry else 0.0)
        p = self.link.probabilities(scores, xp)
        if not (found and self.usual):
            keep, _, floor = self._mixture(labels, 1.0, 1.0)
            return p * keep + floor if self.noise else p
        reliability = self.usual.reliability(found, xp.minimum, xp.maximum)
        keep, pull, floor = (xp.table(own, 1) for own in self._mixture(labels, *reliability))
        shares = xp.take(xp.table(xp.floats(self.shares), labels), xp.arange(len(p)) * 0)
        return p * keep + shares * pull + floor

    # These two take numbers or arrays alike.

    def _adjusted(self, score: Any, rival: Any) -> Any:
        return (score - rival * self.rivalry) * self.temperature + self.offset

    def _mixture(self, labels: int, familiar: Any, informed: Any) -> tuple[Any, Any, Any]:
        """Noise and caution turn each p into  keep * p + pull * (its label's share) + floor."""

        def mixed(p: float, share: float) -> Any:
            noisy = p * (1 - self.noise) + self.noise * self.link.chance(labels)
            cautious = noisy * familiar + self.link.unfamiliar(share, labels) * (1 - familiar)
            return cautious * informed + share * (1 - informed)

        floor = mixed(0.0, 0.0)
        return mixed(1.0, 0.0) - floor, mixed(0.0, 1.0) - floor, floor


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
