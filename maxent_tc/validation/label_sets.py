"""The figures of a test in which a document has several labels, or none."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from ..errors import CorpusError
from .metrics import Evaluation, mean_scores, scores_of
from .significance import wilson_interval


@dataclass(frozen=True)
class MultiLabelEvaluation(Evaluation):
    """`accuracy` is the exact match: the share of documents given all their labels and no other.
    `confidences` and `hits` have an entry for each label that was given."""

    given: Mapping[str, int] = field(default_factory=dict, repr=False)

    @property
    def exact_match(self) -> float:
        return self.accuracy

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.accuracy * self.documents, self.documents)

    def answers(self) -> Counter[str | None]:
        return Counter[str | None](dict(self.given.items()))


def summarise_sets(
    results: Iterable[tuple[Collection[str], Mapping[str, float]]],
) -> MultiLabelEvaluation:
    """From each document's true labels, and those that it was given with their probabilities."""
    true, given, right = Counter[str](), Counter[str](), Counter[str]()
    confidences, hits, documents, exact = array("d"), bytearray(), 0, 0
    for truth, chosen in results:
        documents += 1
        exact += chosen.keys() == set(truth)
        true.update(truth)
        for label, probability in chosen.items():
            given[label] += 1
            right[label] += label in truth
            confidences.append(probability)
            hits.append(label in truth)
    if not documents:
        raise CorpusError("there are no documents to evaluate")
    per_label = {c: scores_of(right[c], given[c], true[c]) for c in sorted({*true, *given})}
    micro, macro = scores_of(sum(hits), len(hits), true.total()), mean_scores(per_label.values())
    return MultiLabelEvaluation(
        documents, exact / documents, micro, macro, per_label, {}, confidences, hits, given=given
    )
