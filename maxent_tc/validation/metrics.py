"""The figures of a test: precision and recall, calibration, and what each threshold gives."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, groupby
from numbers import Real
from typing import Any, NamedTuple

from ..errors import CorpusError, MaxentError, TooFewDocumentsError
from ..output.notebook import html_table
from .significance import wilson_interval
from .verdict import Verdict

_CALIBRATION_BINS = 10
FEW_JUDGED = 5  # a label's F1 says little on fewer documents
_SELDOM = 0.2  # a recall
# A threshold's precision must hold this many standard errors down, a one-sided bound of 80%. On
# samples of 500, less fell short on new text, and more refused to answer for noisy reviews.
_STANDARD_ERRORS = 0.84
_FEWEST_ANSWERS = 10

Labels = tuple[str, ...]  # of one document


class Scores(NamedTuple):
    """Precision, recall and F1."""

    precision: float
    recall: float
    f1: float
    support: int


class Bin(NamedTuple):
    confidence: float
    accuracy: float
    documents: int


class OperatingPoint(NamedTuple):
    """What a threshold gives: the share of documents answered, and of those the share right.
    For several labels, the coverage is the share of the true labels that are given."""

    threshold: float
    precision: float
    coverage: float


class Level(NamedTuple):
    """The figures at one level of a hierarchy. For several labels, accuracy is the exact match."""

    accuracy: float
    micro: Scores
    macro: Scores
    per_label: Mapping[str, Scores]
    unanswered: int

    def to_dict(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "unanswered": self.unanswered,
            "micro": self.micro._asdict(),
            "macro": self.macro._asdict(),
            "labels": {label: scores._asdict() for label, scores in self.per_label.items()},
        }


def bins_of(confidences: Iterable[float], hits: Iterable[int]) -> list[Bin]:
    bins: dict[int, list[float]] = {}
    for confidence, hit in zip(confidences, hits, strict=True):
        sums = bins.setdefault(
            min(int(confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1), [0, 0, 0]
        )
        sums[:] = sums[0] + confidence, sums[1] + hit, sums[2] + 1
    return [Bin(sure / n, right / n, int(n)) for _, (sure, right, n) in sorted(bins.items())]


def check_precision(precision: float) -> None:
    if not (isinstance(precision, Real) and 0 < precision <= 1):
        raise MaxentError(f"a precision is above 0 and at most 1, not {precision}")


def _answers_needed(observed: float, wanted: float) -> float:
    """For the lower Wilson bound of the observed precision to be the wanted one."""
    if observed <= wanted:
        return math.inf
    needed = wanted * (1 - wanted) * (_STANDARD_ERRORS / (observed - wanted)) ** 2
    return max(math.ceil(needed), _FEWEST_ANSWERS)


def precision_figures(precision: float, answers: int) -> dict[str, Any]:
    interval = wilson_interval(precision * answers, answers)
    return {"answers": answers, "precision_interval": list(interval)}


def figures_of(outcomes: Counter[tuple[Labels, Labels]]) -> Level:
    """From the number of documents with each pair of true labels and labels given."""
    if not outcomes:
        raise CorpusError("there are no documents to evaluate")
    true, given, right = Counter[str](), Counter[str](), Counter[str]()
    exact = unanswered = 0
    for (truth, answer), documents in outcomes.items():
        if truth == answer:
            exact += documents
        if not answer:
            unanswered += documents
        for label in truth:
            true[label] += documents
        for label in answer:
            given[label] += documents
            if label in truth:
                right[label] += documents
    per_label = {c: _scores(right[c], given[c], true[c]) for c in sorted({*true, *given})}
    micro, macro = _scores(right.total(), given.total(), true.total()), _mean(per_label.values())
    return Level(exact / outcomes.total(), micro, macro, per_label, unanswered)


def _scores(right: int, predicted: int, true: int) -> Scores:
    return Scores(
        right / (predicted or 1), right / (true or 1), 2 * right / (predicted + true or 1), true
    )


def _mean(labels: Collection[Scores]) -> Scores:
    precision, recall, f1, support = (sum(each[i] for each in labels) for i in range(4))
    count = len(labels) or 1
    return Scores(precision / count, recall / count, f1 / count, int(support))


def confusion_of(
    outcomes: Counter[tuple[Labels, Labels]], labels: Iterable[str]
) -> dict[str, Counter[str | None]]:
    """For one label each: the documents by true label, and then by answer."""
    confusion = {label: Counter[str | None]() for label in labels}
    for ((true,), answer), documents in outcomes.items():
        confusion[true][answer[0] if answer else None] = documents
    return confusion


@dataclass(frozen=True)
class Evaluation:
    """The figures of a test. A document counts as right if it is given exactly its own labels.

    For a multi-label model, `confusion` is empty. With a hierarchy, `levels` has the figures of
    each level, from 1 at the top down to the leaves. Where a `threshold` holds back a
    single-label model, `unthresholded` has the figures that it would get with none.
    `thresholds` has those of the labels that have their own. `retired` counts the documents that
    got no label because their likeliest was retired.
    """

    documents: int
    accuracy: float
    micro: Scores
    macro: Scores  # the mean over the labels that are true or predicted
    per_label: Mapping[str, Scores] = field(repr=False)
    confusion: Mapping[str, Mapping[str | None, int]] = field(repr=False)  # [true][predicted]
    # Of the documents that were given a label:
    confidences: Sequence[float] = field(repr=False)
    hits: Sequence[int] = field(repr=False)
    unknown_labels: Sequence[str] = field(default=(), repr=False)  # true, but not the model's
    absent_labels: Sequence[str] = field(default=(), repr=False)  # the model's, but never true
    trained_on: int = field(default=0, repr=False)  # about so many were training documents
    is_fresh: bool = field(default=True, repr=False)  # at most a tenth of its different texts were
    levels: Mapping[int, Level] = field(default_factory=dict, repr=False)
    threshold: float = field(default=0.0, repr=False)
    unthresholded: Evaluation | None = field(default=None, repr=False)
    bins: Sequence[Bin] = field(default=(), repr=False)
    ruled: int = field(default=0, repr=False)  # documents that a rule decided
    by_rules: Level | None = field(default=None, repr=False)  # the figures of those alone
    verdict: Verdict | None = field(default=None, repr=False)  # if it was saved for a precision
    thresholds: Mapping[str, float] = field(default_factory=dict, repr=False)
    retired: int = field(default=0, repr=False)

    @property
    def exact_match(self) -> float:
        """The accuracy, by its usual name for several labels."""
        return self.accuracy

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval of the accuracy."""
        return wilson_interval(round(self.accuracy * self.documents), self.documents)

    def _repr_html_(self) -> str:
        scores = [*self.per_label.items(), ("Micro mean", self.micro), ("Macro mean", self.macro)]
        rows = [(name, *(f"{x:.1%}" for x in s[:3]), f"{s.support:,}") for name, s in scores]
        low, high = self.interval
        caption = (
            f"{self.accuracy:.1%} of {self.documents:,} documents are right "
            f"(95% interval {low:.1%} to {high:.1%})"
        )
        return html_table(caption, ["Label", "Precision", "Recall", "F1", "Documents"], rows)

    def answers(self) -> Counter[str | None]:
        """How often each label was given, which is the count behind its precision."""
        given: Counter[str | None] = Counter()
        for row in self.confusion.values():
            given.update(row)
        return given

    def answered_at(self, point: OperatingPoint) -> int:
        """The count behind a point's precision."""
        return round(point.coverage * self.documents)

    @property
    def answered(self) -> int:
        """The labels given, which is the count behind the micro precision."""
        return sum(count for label, count in self.answers().items() if label is not None)

    @property
    def unanswered(self) -> int:
        return self.documents - len(self.hits)

    def seldom_given(self) -> dict[str, list[int]]:
        """The labels that are nearly always missed, which no overall figure shows if they are
        rare. Each has the documents that were rightly given it, and all that have it."""
        return {
            label: [round(scores.recall * scores.support), scores.support]
            for label, scores in sorted(self.per_label.items(), key=lambda item: -item[1].support)
            if scores.support >= FEW_JUDGED
            and scores.recall < _SELDOM
            and label not in self.unknown_labels
        }

    def held_back(self) -> list[str]:
        """Those of `seldom_given` that would be found but for a threshold."""
        anyway = (self.unthresholded or self).seldom_given()
        return [label for label in self.seldom_given() if label not in anyway]

    def calibration(self) -> list[Bin]:
        """Of the model's own answers, without those of rules."""
        return list(self.bins)

    @property
    def calibration_error(self) -> float:
        """The expected gap between stated probability and accuracy, over ten bins."""
        bins = self.calibration()
        gaps = (abs(part.confidence - part.accuracy) * part.documents for part in bins)
        return sum(gaps) / (sum(part.documents for part in bins) or 1)

    def commonest_confusions(self) -> list[tuple[str, str | None, int]]:
        """(true label, wrong answer, documents), the commonest first."""
        mistakes = [
            (true, predicted, count)
            for true, row in self.confusion.items()
            for predicted, count in row.items()
            if predicted != true
        ]
        return sorted(mistakes, key=lambda mistake: -mistake[2])

    def points(self) -> list[OperatingPoint]:
        """Every threshold that makes a difference, from the highest down."""
        return list(self.each_point())

    def each_point(self) -> Iterator[OperatingPoint]:
        right, answered = sorted(compress(self.confidences, self.hits)), 0
        for confidence, tied in groupby(sorted(self.confidences, reverse=True)):
            answered += sum(1 for _ in tied)
            hits = len(right) - bisect_left(right, confidence)
            yield OperatingPoint(confidence, hits / answered, answered / self.documents)

    def point_at(self, threshold: float) -> OperatingPoint:
        pairs = zip(self.confidences, self.hits, strict=True)
        hits = bytes(hit for confidence, hit in pairs if confidence >= threshold)
        return OperatingPoint(threshold, sum(hits) / (len(hits) or 1), len(hits) / self.documents)

    def threshold_for(self, precision: float) -> OperatingPoint:
        """The lowest threshold at which this share of the answers should be right on new text.

        Raises:
            TooFewDocumentsError: Thresholds reach it here, but on too few documents to rely on.
            MaxentError: No threshold reaches it.
        """
        check_precision(precision)
        if self.unthresholded:
            return self.unthresholded.threshold_for(precision)
        reached = [point for point in self.each_point() if point.precision >= precision]
        if not reached:
            most = max((point.precision for point in self.each_point()), default=0)
            raise MaxentError(
                f"no threshold reaches a precision of {precision}; the best is {most:.3f}"
            )
        for point in reversed(reached):
            if self.answered_at(point) >= _answers_needed(point.precision, precision):
                return point
        needed = min(
            _answers_needed(p.precision, precision) / (self.answered_at(p) / self.documents)
            for p in reached
        )
        remedy = "no number of documents with these results would: ask for less"
        if needed < math.inf:
            remedy = f"about {math.ceil(needed):,} with results like these would"
        raise TooFewDocumentsError(
            f"{self.documents:,} document(s) cannot show that a precision of {precision} holds "
            f"on new text; {remedy}"
        )

    def highest_precision(self) -> float:
        """The most that `threshold_for` can be asked for, in whole hundredths. It may be 0."""
        whole = self.unthresholded or self
        counted = ((point.precision, whole.answered_at(point)) for point in whole.each_point())
        bounds = (
            wilson_interval(precision * answers, answers, _STANDARD_ERRORS)[0]
            for precision, answers in counted
            if answers >= _FEWEST_ANSWERS
        )
        return max(math.floor(100 * max(bounds, default=0) - 1e-6), 0) / 100

    def rounded(self, point: OperatingPoint) -> OperatingPoint:
        """The same point with a threshold of few digits. It keeps clear of the probabilities on
        either side, whose last digits depend on the backend."""
        if self.unthresholded:
            return self.unthresholded.rounded(point)
        lower = (confidence for confidence in self.confidences if confidence < point.threshold)
        gap = point.threshold - max(lower, default=0.9 * point.threshold)
        middle = point.threshold - gap / 2
        for digits in range(1, 16):
            if abs(round(middle, digits) - middle) < 0.4 * gap:
                return point._replace(threshold=round(middle, digits))
        return point

    def to_dict(self) -> dict[str, Any]:
        answers = self.answers()
        levels = [{"level": number} | level.to_dict() for number, level in self.levels.items()]
        rules = self.by_rules and {"documents": self.ruled} | self.by_rules.to_dict()
        more = {
            "levels": levels,
            "rules": rules,
            "verdict": self.verdict and self.verdict.to_dict(),
            "thresholds": dict(self.thresholds),
            "retired": self.retired,
            "unthresholded_confusion": self.unthresholded and self.unthresholded._confusion_dict(),
        }
        return {
            "documents": self.documents,
            "accuracy": self.accuracy,
            "interval": list(self.interval),
            "threshold": self.threshold,
            "unthresholded_accuracy": self.unthresholded and self.unthresholded.accuracy,
            "trained_on": self.trained_on,
            "absent_labels": list(self.absent_labels),
            "unanswered": self.unanswered,
            "unknown_labels": list(self.unknown_labels),
            "calibration_error": self.calibration_error,
            "micro": self.micro._asdict() | precision_figures(self.micro.precision, self.answered),
            "macro": self.macro._asdict(),
            "labels": {
                label: scores._asdict() | precision_figures(scores.precision, answers[label])
                for label, scores in self.per_label.items()
            },
            "confusion": self._confusion_dict(),
        } | {name: own for name, own in more.items() if own}

    def _confusion_dict(self) -> dict[str, dict[str, int]]:
        # No label is empty, so "" is free to stand for no answer.
        return {
            true: {predicted or "": count for predicted, count in row.items()}
            for true, row in self.confusion.items()
        }
