"""Whether new texts are answered as the held-out texts were. It needs no true labels."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ..classifier import Classifier
from ..errors import MaxentError
from ..output.display import printable
from ..prediction import MultiLabelPrediction, Prediction

FEWEST_TEXTS = 100  # under this many, the tests' approximations fail
_Z = 3.09  # standard errors, which chance passes once in a thousand times
# What is enough to matter, as shares of the texts. benchmarks/drift.py measures the alarms.
_MORE_UNSURE, _MOVED = 0.05, 0.1
_UNSURE_SHARE = 0.1  # of the held-out texts, if the threshold leaves fewer than this unanswered
MIX_MOVED = "the mix of labels has moved from training's"
NO_BASELINE = (
    "the model does not remember how held-out texts were answered, as it is an update, an older "
    "model, a multi-label one with merged labels or one with no validation: give it labelled "
    "texts with maxent-tc edit --test FILE"
)

Labels = tuple[str, ...]
# Whether a text got a label, whether a rule decided, and the labels that reach the cut.
Outcome = tuple[bool, bool, Labels]


@dataclass(frozen=True)
class Drift:
    """How some texts were answered, beside the model's held-out texts.

    Attributes:
        documents: The number of texts.
        unanswered: The share of them that got no label.
        drifted: Whether any finding is beyond chance and large enough to matter. It is None if
            there are under 100 texts, or if the model has nothing to compare them with.
        findings: A sentence for each thing that has moved.
    """

    documents: int
    unanswered: float
    drifted: bool | None
    findings: Sequence[str] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def drift(model: Classifier, predictions: Iterable[Prediction]) -> Drift:
    """Compare a model's predictions, as from `classify_many`, with those of its held-out texts."""
    if not isinstance(model, Classifier):
        raise MaxentError(f"drift() takes a model from train or load, not {model!r:.60}")
    watch = DriftWatch(model)
    return watch.drift(Counter(map(watch.outcome, predictions)))


def baseline_of(predictions: Iterable[Prediction], threshold: float) -> dict[str, Any]:
    """What a model remembers. It has a cut of its own, so that it outlasts any edit of the
    threshold, and so that a model that answers every text can still be seen to grow unsure."""
    found = [own for own in predictions if own.rule is None]
    highest = sorted(max(own.distribution) for own in found) or [0.0]
    several = any(isinstance(own, MultiLabelPrediction) for own in found[:1])
    low = 0.0 if several else math.floor(1000 * highest[int(_UNSURE_SHARE * len(found))]) / 1000
    cut = max(threshold, low)
    return {"cut": cut, **_tallied(Counter(_sure(own, cut) for own in found))}


def with_repeats(
    usual: Mapping[str, Any],
    single: Sequence[Prediction],
    repeated: Sequence[tuple[Prediction, int]],
    share: float,
) -> dict[str, Any]:
    """`usual` counts each text once. Add what is usual if this `share` of the texts are repeats, as
    in training. The `single` ones were held out, and the others come with how often they occur."""
    documents = len(single) / (1 - share) if single else usual["documents"]
    times = Counter[Labels]()
    for found, count in repeated:
        times[_sure(found, usual["cut"])] += count
    texts = Counter(_sure(found, usual["cut"]) for found in single)
    texts.update({sure: round(documents * share * n / times.total()) for sure, n in times.items()})
    return {**usual, "with_repeats": _tallied(texts)}


def _tallied(texts: Counter[Labels]) -> dict[str, Any]:
    labels = Counter(label for sure in texts.elements() for label in sure)
    return {"documents": texts.total(), "unsure": texts[()], "labels": dict(sorted(labels.items()))}


def _sure(found: Prediction, cut: float) -> Labels:
    if not found.known_share:
        return ()
    p = found.distribution
    if isinstance(found, MultiLabelPrediction):
        return tuple(str(c) for c, own in zip(found.labels, p, strict=True) if own >= cut)
    return (str(found.labels[p.index(best)]),) if (best := max(p)) >= cut else ()


class DriftWatch:
    """Reduces each prediction to an outcome, which says nothing of its text."""

    def __init__(self, model: Classifier) -> None:
        self._usual: Mapping[str, Any] = model.training.get("held_out", {})
        self._cut = self._usual.get("cut", 1.0)
        self._is_threshold = self._cut == model.threshold and not model.header.edits.thresholds

    def outcome(self, found: Prediction) -> Outcome:
        if not isinstance(found, Prediction):
            raise MaxentError(f"drift takes predictions, from classify_many, not {found!r:.60}")
        return bool(found.chosen), found.rule is not None, _sure(found, self._cut)

    def drift(self, outcomes: Counter[Outcome]) -> Drift:
        documents, unanswered, ruled = outcomes.total(), 0, 0
        labels, unsure = Counter[str](), 0
        for (answered, by_rule, sure), texts in outcomes.items():
            unanswered += 0 if answered else texts
            ruled += texts if by_rule else 0
            unsure += 0 if sure or by_rule else texts
            labels.update({} if by_rule else dict.fromkeys(sure, texts))
        share = unanswered / (documents or 1)
        repeating = self._usual.get("with_repeats", self._usual)
        has_reference = self._usual.get("documents") and repeating["documents"]
        if not has_reference or documents - ruled < FEWEST_TEXTS:
            return Drift(documents, share, None)

        def findings_against(usual: Mapping[str, Any]) -> list[str]:
            more_unsure = self._more_unsure(usual, unsure, documents - ruled, documents, unanswered)
            # The held-out texts met no rules, which may have taken these from any one label.
            return more_unsure + _moved(
                Counter(usual["labels"]), labels, _MOVED + ruled / documents
            )

        # Training's copies may be stock phrases, which come again, or may have been made for it.
        findings = findings_against(repeating)
        findings = findings if findings_against(self._usual) else []
        return Drift(documents, share, bool(findings), findings)

    def _more_unsure(
        self,
        reference: Mapping[str, Any],
        unsure: int,
        judged: int,
        documents: int,
        unanswered: int,
    ) -> list[str]:
        """A fall is no news: the saved model has learnt from more texts than it was tested with."""
        before, held_out = reference["unsure"], reference["documents"]
        now, usual, pooled = unsure / documents, before / held_out, (unsure + before)
        pooled /= documents + held_out
        error = math.sqrt(pooled * (1 - pooled) * (1 / judged + 1 / held_out))
        if now - usual < max(_Z * error, _MORE_UNSURE):
            return []
        same = self._is_threshold and unsure == unanswered  # the caller may have given another
        what = "got no label" if same else f"had no label as likely as {self._cut:g}"
        return [f"{now:.1%} of the texts {what}, against {usual:.1%} of the held-out ones"]


def _moved(usual: Counter[str], now: Counter[str], enough: float) -> list[str]:
    """Pearson's test of two samples, and the share of answers that would have to move back."""
    n, m, labels = now.total(), usual.total(), sorted(now | usual)
    if not (n and m and len(labels) > 1):
        return []
    gaps = {label: now[label] / n - usual[label] / m for label in labels}
    chi2 = n * m * sum(gap**2 / (now[label] + usual[label]) for label, gap in gaps.items())
    freedom = len(labels) - 1
    spread = 2 / (9 * freedom)  # Wilson and Hilferty: the cube root of χ² is nearly normal
    is_chance = ((chi2 / freedom) ** (1 / 3) - 1 + spread) / math.sqrt(spread) < _Z
    if is_chance or sum(map(abs, gaps.values())) / 2 < enough:
        return []
    largest = sorted(labels, key=lambda label: -abs(gaps[label]))[:3]
    moves = (f"{printable(c)} from {usual[c] / m:.1%} to {now[c] / n:.1%}" for c in largest)
    return [f"{MIX_MOVED}: {', '.join(moves)}"]
