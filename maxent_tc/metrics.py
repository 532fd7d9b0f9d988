"""From (true label, predicted label, probability) to the figures of a test."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from .errors import CorpusError, MaxentError

_CALIBRATION_BINS = 10


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


class Bin(NamedTuple):
    confidence: float
    accuracy: float
    documents: int


class Cut(NamedTuple):
    """What a threshold gives: the share of documents answered, and of those the share right."""

    threshold: float
    precision: float
    coverage: float


def _scores(right: int, predicted: int, true: int) -> Scores:
    return Scores(
        right / (predicted or 1), right / (true or 1), 2 * right / (predicted + true or 1), true
    )


@dataclass(frozen=True)
class Evaluation:
    """A document given no label counts as wrong."""

    documents: int
    accuracy: float
    micro: Scores
    macro: Scores  # the mean over the labels that are true or predicted
    per_label: Mapping[str, Scores] = field(repr=False)
    confusion: Mapping[str, Mapping[str | None, int]] = field(repr=False)  # [true][predicted]
    # Of the documents that were given a label:
    confidences: Sequence[float] = field(repr=False)
    hits: Sequence[int] = field(repr=False)

    @property
    def unanswered(self) -> int:
        return self.documents - len(self.hits)

    def calibration(self) -> list[Bin]:
        bins: dict[int, list[float]] = {}
        for confidence, hit in zip(self.confidences, self.hits, strict=True):
            sums = bins.setdefault(
                min(int(confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1), [0, 0, 0]
            )
            sums[:] = sums[0] + confidence, sums[1] + hit, sums[2] + 1
        return [Bin(sure / n, right / n, int(n)) for _, (sure, right, n) in sorted(bins.items())]

    @property
    def calibration_error(self) -> float:
        """The expected gap between stated probability and accuracy, over ten bins."""
        gaps = (
            abs(part.confidence - part.accuracy) * part.documents for part in self.calibration()
        )
        return sum(gaps) / (len(self.hits) or 1)

    def cuts(self) -> list[Cut]:
        """Every threshold that makes a difference, from the highest down."""
        cuts, answered, right = [], 0, 0
        ranked = sorted(zip(self.confidences, self.hits, strict=True), reverse=True)
        for confidence, tied in groupby(ranked, itemgetter(0)):
            hits = [hit for _, hit in tied]
            answered, right = answered + len(hits), right + sum(hits)
            cuts.append(Cut(confidence, right / answered, answered / self.documents))
        return cuts

    def threshold_for(self, precision: float) -> Cut:
        """The lowest threshold at which this share of the answers was right."""
        if not 0 < precision <= 1:
            raise MaxentError(f"a precision is above 0 and at most 1, not {precision}")
        cuts = self.cuts()
        reached = [cut for cut in cuts if cut.precision >= precision]
        if not reached:
            most = max((cut.precision for cut in cuts), default=0)
            raise MaxentError(
                f"no threshold reaches a precision of {precision}; the best is {most:.3f}"
            )
        return reached[-1]

    def to_dict(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "accuracy": self.accuracy,
            "unanswered": self.unanswered,
            "calibration_error": self.calibration_error,
            "micro": self.micro._asdict(),
            "macro": self.macro._asdict(),
            "labels": {label: scores._asdict() for label, scores in self.per_label.items()},
            # No label is empty, so "" is free to stand for no answer.
            "confusion": {
                true: {predicted or "": count for predicted, count in row.items()}
                for true, row in self.confusion.items()
            },
        }


def summarise(results: Iterable[tuple[str, str | None, float]]) -> Evaluation:
    confusion: dict[str, Counter[str | None]] = {}
    predictions: Counter[str] = Counter()
    confidences, hits = array("d"), bytearray()
    for true, predicted, probability in results:
        if true not in confusion:
            confusion[true] = Counter()
        confusion[true][predicted] += 1
        if predicted is not None:
            predictions[predicted] += 1
            confidences.append(probability)
            hits.append(predicted == true)
    if not confusion:
        raise CorpusError("there are no documents to evaluate")
    rows = {label: confusion.get(label, Counter()) for label in sorted({*confusion, *predictions})}
    per_label = {
        label: _scores(row[label], predictions[label], row.total()) for label, row in rows.items()
    }
    documents = sum(scores.support for scores in per_label.values())
    precision, recall, f1, _ = (
        sum(column) / len(rows) for column in zip(*per_label.values(), strict=True)
    )
    micro, macro = (
        _scores(sum(hits), len(hits), documents),
        Scores(precision, recall, f1, documents),
    )
    return Evaluation(documents, micro.recall, micro, macro, per_label, rows, confidences, hits)
