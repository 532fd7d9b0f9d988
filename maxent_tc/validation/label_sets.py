"""The figures of a test in which a document has several labels, or none."""

from __future__ import annotations

import functools
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Any

from ..prediction import Prediction
from .metrics import Evaluation, Labels, OperatingPoint, bins_of, figures_of

LOWEST_THRESHOLD = 0.01  # keeping every label of every document would fill the memory
# Nearly all labels are rightly given nearly 0, and they would hide any error in calibration.
LOWEST_CALIBRATED = 0.1


@dataclass(frozen=True)
class MultiLabelEvaluation(Evaluation):
    """`accuracy` is the exact match: the share of documents given all their labels and no other.

    `confidences` and `hits` have an entry for each label that was given, or that a threshold of
    0.01 would give. Calibration is of each document's likeliest label and any other from 0.1.
    The coverage of a threshold is its recall. `confusion` is empty.
    """

    given: Mapping[str, int] = field(default_factory=dict, repr=False)
    given_none: int = field(default=0, repr=False)

    @property
    def unanswered(self) -> int:
        """The documents given no label, which is right for those that have none."""
        return self.given_none

    def answers(self) -> Counter[str | None]:
        return Counter[str | None](dict(self.given.items()))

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


class LabelProbabilities:
    """Of each document's labels, those that are given, likeliest, or not negligible."""

    def __init__(self) -> None:
        self._rows, self._labels, self._probabilities = array("i"), list[str](), array("d")
        self._likeliest, self.ruled = bytearray(), set[int]()

    def add(self, row: int, found: Prediction) -> None:
        if not (found.known_share or found.rule):  # no threshold gives it a label
            return
        if found.rule:
            self.ruled.add(row)
        best = max(found.distribution)
        lowest, chosen = min(best, LOWEST_THRESHOLD), found.chosen
        for label, p in zip(found.labels, found.distribution, strict=True):
            if (p >= lowest and found.known_share) or label in chosen:
                self._rows.append(row)
                self._labels.append(label)
                self._probabilities.append(p)
                self._likeliest.append(p == best)

    def __iter__(self) -> Iterator[tuple[int, str, float, int]]:
        """(row, label, probability, whether it is the row's likeliest)."""
        return zip(self._rows, self._labels, self._probabilities, self._likeliest, strict=True)

    def reaching(self, threshold: float, rows: int) -> list[Labels]:
        """For each row, the labels that this threshold gives."""
        given: list[Labels] = [()] * rows
        for row, label, p, _ in self:
            if p >= threshold:
                given[row] += (label,)
        return given


def multi_label_evaluation(
    truth: Sequence[Labels], given: Sequence[Labels], probabilities: LabelProbabilities
) -> MultiLabelEvaluation:
    exact, micro, macro, per_label, unanswered = figures_of(Counter(zip(truth, given, strict=True)))
    confidences, hits = array("d"), bytearray()  # for thresholds
    stated, applied = array("d"), bytearray()  # for calibration
    for row, label, p, likeliest in probabilities:
        if p >= LOWEST_THRESHOLD or label in given[row]:
            confidences.append(p)
            hits.append(label in truth[row])
        if (p >= LOWEST_CALIBRATED or likeliest) and row not in probabilities.ruled:
            stated.append(p)
            applied.append(label in truth[row])
    return MultiLabelEvaluation(
        *(len(truth), exact, micro, macro, per_label, {}, confidences, hits),
        given=Counter(chain.from_iterable(given)),
        bins=bins_of(stated, applied),
        given_none=unanswered,
    )
