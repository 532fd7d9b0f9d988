"""The figures of a test in which a document has several labels, or none."""

from __future__ import annotations

import functools
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

from ..errors import CorpusError
from ..prediction import Prediction
from .metrics import Bin, Evaluation, Level, OperatingPoint, bins_of, mean_scores, scores_of

LOWEST_THRESHOLD = 0.01  # keeping every label of every document would fill the memory
# Nearly all labels are rightly given nearly 0, and they would hide any error in calibration.
LOWEST_CALIBRATED = 0.1


@dataclass(frozen=True)
class MultiLabelEvaluation(Evaluation):
    """`accuracy` is the exact match: the share of documents given all their labels and no other.

    `confidences` and `hits` have an entry for each label that was given, or that a threshold of
    0.01 would give. The coverage of a threshold is its recall. `confusion` is empty.
    """

    given: Mapping[str, int] = field(default_factory=dict, repr=False)
    bins: Sequence[Bin] = field(default=(), repr=False)
    given_none: int = field(default=0, repr=False)

    @property
    def unanswered(self) -> int:
        """The documents given no label, which is right for those that have none."""
        return self.given_none

    def answers(self) -> Counter[str | None]:
        return Counter[str | None](dict(self.given.items()))

    def calibration(self) -> list[Bin]:
        """Of each document's likeliest label and any other from 0.1, given or not."""
        return list(self.bins)

    @functools.cached_property
    def _ascending(self) -> tuple[list[float], list[float]]:
        return sorted(self.confidences), sorted(compress(self.confidences, self.hits))

    def _counts_from(self, threshold: float) -> tuple[int, int]:
        given, right = (len(each) - bisect_left(each, threshold) for each in self._ascending)
        return given, right

    def answered_at(self, point: OperatingPoint) -> int:
        return self._counts_from(point.threshold)[0]

    def point_at(self, threshold: float) -> OperatingPoint:
        """A threshold under the lowest that was kept is raised to it."""
        threshold = max(threshold, min([LOWEST_THRESHOLD, *self._ascending[0][:1]]))
        given, right = self._counts_from(threshold)
        return OperatingPoint(threshold, right / (given or 1), right / (self.micro.support or 1))

    def each_point(self) -> Iterator[OperatingPoint]:
        return map(self.point_at, sorted(set(self.confidences), reverse=True))

    def rounded(self, point: OperatingPoint) -> OperatingPoint:
        shorter = super().rounded(point)
        return shorter if shorter.threshold >= LOWEST_THRESHOLD else point

    def to_dict(self) -> dict[str, Any]:
        figures = super().to_dict()
        del figures["confusion"]
        return figures | {"exact_match": self.exact_match}


class Tally:
    """Counts true labels against those given, a document at a time."""

    def __init__(self) -> None:
        self.true, self.given, self.right = Counter[str](), Counter[str](), Counter[str]()
        self.documents = self.exact = self.unanswered = 0

    def add(self, truth: Collection[str], given: Collection[str]) -> None:
        truth, given = set(truth), set(given)
        self.documents += 1
        self.exact += truth == given
        self.unanswered += not given
        for label in truth:
            self.true[label] += 1
        for label in given:
            self.given[label] += 1
            self.right[label] += label in truth

    def figures(self) -> Level:
        if not self.documents:
            raise CorpusError("there are no documents to evaluate")
        true, given, right = self.true, self.given, self.right
        per_label = {c: scores_of(right[c], given[c], true[c]) for c in sorted({*true, *given})}
        micro = scores_of(right.total(), given.total(), true.total())
        macro = mean_scores(per_label.values())
        return Level(self.exact / self.documents, micro, macro, per_label, self.unanswered)


def summarise_sets(results: Iterable[tuple[Collection[str], Prediction]]) -> MultiLabelEvaluation:
    """From each document's true labels and its prediction."""
    tally, confidences, hits = Tally(), array("d"), bytearray()
    stated, applied = array("d"), bytearray()
    for truth, found in results:
        tally.add(truth, found.chosen)
        if not found.known_share:  # no threshold gives it a label
            continue
        best = max(found.distribution)
        lowest = 0.0 if len(found.chosen) > 1 else min(best, LOWEST_THRESHOLD)
        for label, p in zip(found.labels, found.distribution, strict=True):
            if p < lowest:
                continue
            if p >= LOWEST_THRESHOLD or label in found.chosen:
                confidences.append(p)
                hits.append(label in truth)
            if p >= LOWEST_CALIBRATED or p == best:
                stated.append(p)
                applied.append(label in truth)
    exact, micro, macro, per_label, unanswered = tally.figures()
    return MultiLabelEvaluation(
        *(tally.documents, exact, micro, macro, per_label, {}, confidences, hits),
        given=tally.given,
        bins=bins_of(stated, applied),
        given_none=unanswered,
    )
