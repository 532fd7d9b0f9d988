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
        if self.noise:
            p = [self._noisy(own, len(p)) for own in p]
        if found and self.usual and min(reliability := self.usual.reliability(found)) < 1:
            pairs = zip(p, self.shares, strict=True)
            p = [self._cautious(own, share, *reliability) for own, share in pairs]
        return p

    def probabilities(self, scores: Array, xp: Arithmetic, found: Evidence | None = None) -> Array:
        """The `distribution` of each row of a table."""
        labels = len(xp.flat(scores)) // len(scores)
        if self.rivalry or self.offset or self.temperature != 1:
            scores = self._adjusted(scores, rivals(scores, xp) if self.rivalry else 0.0)
        p = self.link.probabilities(scores, xp)
        if self.noise:
            p = self._noisy(p, labels)
        if found and self.usual:
            familiar, informed = self.usual.reliability(found, xp.minimum, xp.maximum)
            shares = xp.take(xp.table(xp.floats(self.shares), labels), xp.arange(len(p)) * 0)
            p = self._cautious(p, shares, xp.table(familiar, 1), xp.table(informed, 1))
        return p

    # These three take numbers or arrays alike.

    def _adjusted(self, score: Any, rival: Any) -> Any:
        return (score - rival * self.rivalry) * self.temperature + self.offset

    def _noisy(self, p: Any, labels: int) -> Any:
        return p * (1 - self.noise) + self.noise * self.link.chance(labels)

    def _cautious(self, p: Any, share: Any, familiar: Any, informed: Any) -> Any:
        p = p * familiar + self.link.unfamiliar(share, len(self.shares)) * (1 - familiar)
        return p * informed + share * (1 - informed)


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
