"""The table behind every figure: each tested document's true labels, and a model's answer."""

from __future__ import annotations

import copy
from array import array
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from operator import eq, not_

from ..hierarchy import Hierarchy
from ..prediction import Prediction
from .label_sets import LabelProbabilities, multi_label_evaluation
from .levels import at_the_leaves, figures_by_level
from .metrics import Evaluation, Labels, Level, bins_of, confusion_of, figures_of
from .verdict import Verdict, verdict_on


class Answers:
    """A row for each document. It keeps a few dozen bytes of each prediction, so that a test set
    can be streamed.

    The predictions were made with `threshold`, or with `thresholds` for the labels that have their
    own. With a `hierarchy`, a parent that is given in place of a child counts at its own level,
    and is no answer in any other figure.
    """

    def __init__(
        self,
        multi_label: bool,
        threshold: float = 0.0,
        hierarchy: Hierarchy | None = None,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        self.multi_label, self.threshold, self.hierarchy = multi_label, threshold, hierarchy
        self.thresholds = dict(thresholds or {})
        self.truth: list[Labels] = []
        self.chosen: list[Labels] = []  # as the user gets them, with any parents
        self.given: list[Labels] = []  # as they are scored, without
        self._likeliest: list[Labels] = []  # one label, or none if no threshold would give one
        self._highest = array("d")  # its probability
        self._probabilities = LabelProbabilities()  # only a multi-label model needs more
        self._shared = _SharedLabels()
        self._by_model = bytearray()  # and not by a rule
        self._retired = 0

    def add(self, truth: Labels, found: Prediction, retired: bool = False) -> Prediction:
        """Returns the prediction as it is scored. `retired` is for a text whose likeliest label
        was retired, which the prediction does not show."""
        given = chosen = self._shared[found.chosen]
        if self.hierarchy:
            found = at_the_leaves(found, self.threshold, self.thresholds, self.hierarchy.separator)
            given = self._shared[found.chosen]
        if self.multi_label:
            self._probabilities.add(len(self.truth), found)
        else:
            self._likeliest.append(() if retired else self._shared[_likeliest(found)])
            self._retired += retired
            self._highest.append(found.probability)
        self._by_model.append(found.rule is None)
        self.truth.append(self._shared[truth])
        self.chosen.append(chosen)
        self.given.append(given)
        return found

    def right(self) -> list[bool]:
        """For each document, whether it was given all its labels and no other."""
        return list(map(eq, self.truth, self.given))

    def at(self, threshold: float) -> Answers:
        """The answers under another threshold, with no parents. It is for reading, not adding to.
        For several labels, a threshold under `LOWEST_THRESHOLD` misses some."""
        if self.multi_label:
            reaching = self._probabilities.reaching(threshold, len(self.truth))
            given = [self._shared[labels] for labels in reaching]
        else:
            rows = zip(self._likeliest, self._highest, strict=True)
            given = [label if p >= threshold else () for label, p in rows]
        other = copy.copy(self)
        other.threshold, other.thresholds, other.hierarchy = threshold, {}, None
        other.chosen = other.given = given
        return other

    def figures(self) -> Level:
        """Precision and recall. Unlike `evaluation`, it lets a model that gives one label be
        tested on documents that have several."""
        return figures_of(self._outcomes())

    def evaluation(self) -> Evaluation:
        if self.multi_label:
            found: Evaluation = multi_label_evaluation(self.truth, self.given, self._probabilities)
        else:
            found = self._one_label_evaluation()
        if self.hierarchy:
            outcomes = Counter(zip(self.truth, self.chosen, self.given, strict=True))
            found = replace(found, levels=figures_by_level(outcomes, self.hierarchy))
        if not all(self._by_model):
            rows = zip(self.truth, self.given, strict=True)
            ruled = Counter(compress(rows, map(not_, self._by_model)))
            found = replace(found, by_rules=figures_of(ruled), ruled=ruled.total())
        return replace(found, threshold=self.threshold, thresholds=self.thresholds)

    def verdict(self, wanted: float) -> Verdict:
        given, right = Counter[str](), Counter[str]()
        for truth, labels in compress(zip(self.truth, self.given, strict=True), self._by_model):
            given.update(labels)
            right.update(set(labels).intersection(truth))
        return verdict_on(wanted, given, right, sum(self._by_model))

    def _one_label_evaluation(self) -> Evaluation:
        outcomes = self._outcomes()
        accuracy, micro, macro, per_label, _ = figures_of(outcomes)
        stated = [
            bool(given) and own for given, own in zip(self.given, self._by_model, strict=True)
        ]
        has_threshold = self.threshold or any(self.thresholds.values())
        return Evaluation(
            documents=len(self.truth),
            accuracy=accuracy,
            micro=micro,
            macro=macro,
            per_label=per_label,
            confusion=confusion_of(outcomes, per_label),
            confidences=array("d", compress(self._highest, self.given)),
            hits=bytearray(compress(self.right(), self.given)),
            bins=bins_of(compress(self._highest, stated), compress(self.right(), stated)),
            unthresholded=self.at(0.0).evaluation() if has_threshold else None,
            retired=self._retired,
        )

    def _outcomes(self) -> Counter[tuple[Labels, Labels]]:
        return Counter(zip(self.truth, self.given, strict=True))


class _SharedLabels(dict[Labels, Labels]):
    """Labels in sorted order, so that they compare as sets. Rows share these tuples."""

    def __missing__(self, labels: Labels) -> Labels:
        self[labels] = tuple(sorted(set(labels)))
        return self[labels]


def _likeliest(found: Prediction) -> Labels:
    p = found.distribution
    return (found.labels[p.index(max(p))],) if found.known_share or found.rule else ()
