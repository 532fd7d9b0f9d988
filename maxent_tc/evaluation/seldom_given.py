"""Why some labels are almost never given, and what would help. The commands and the report
say the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..classifier import Classifier

_RARE = 0.5  # of an even share of the training texts


class Finding(NamedTuple):
    """The sentences are English format strings, which the report translates."""

    opening: str  # with a place for the labels
    labels: Mapping[str, Sequence[int]]  # the documents rightly given each, and all that have it
    remedy: str


def findings(
    model: Classifier, seldom: Mapping[str, Sequence[int]], held_back: Collection[str]
) -> Iterator[Finding]:
    """From an evaluation's `seldom_given` and `held_back`."""
    opening = "Almost never given: {}."
    if held := {label: counts for label, counts in seldom.items() if label in held_back}:
        remedy = "The threshold is the cause: a lower one finds more of them, at a lower precision."
        yield Finding(opening, held, remedy)
        opening = "Almost never given, even with no threshold: {}."
    if rest := {label: counts for label, counts in seldom.items() if label not in held}:
        remedy = "To find more of them, label more such texts."
        if model.multi_label:
            remedy = "To find more of them, give a lower threshold, or label more such texts."
        # A threshold that holds back common labels would hold these back, whatever their weight.
        elif not held and _mostly_rare(model, rest):
            remedy = (
                "To find more of them, train with --label-weights balanced, "
                "or label more such texts."
            )
        yield Finding(opening, rest, remedy)


def _mostly_rare(model: Classifier, labels: Collection[str]) -> bool:
    """Balanced weights help only a label that weighed much less than others in training."""
    header = model.header
    if not header.calibration.shares:  # a fixed prior keeps none
        return model.recipe.label_weights != "balanced"
    shares = defaultdict[str, float](float)
    for column, share in zip(header.labels, header.calibration.shares, strict=True):
        shares[header.edits.names.get(column, column)] += share
    rare = [label for label in labels if 0 < shares[label] < _RARE / len(model.labels)]
    return 2 * len(rare) >= len(labels)
