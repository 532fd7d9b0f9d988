"""What a comparison found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from ..errors import MaxentError, suggest
from ..output.notebook import html_table
from ..validation.label_sets import MultiLabelEvaluation
from ..validation.metrics import Evaluation
from ..validation.significance import LEVEL, paired_test

Labels = str | tuple[str, ...]  # a label, or for a multi-label model a sorted tuple of them


@dataclass(frozen=True)
class Result:
    """Of one recipe or baseline, over the test documents of all folds."""

    evaluation: Evaluation
    predictions: Sequence[Labels | None] = field(repr=False)  # in the order of the documents
    has_probabilities: bool = True  # a plugin's baseline gives only labels

    @property
    def accuracy(self) -> float:
        return self.evaluation.accuracy

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval of the accuracy."""
        return self.evaluation.interval


class Pair(NamedTuple):
    first: str
    second: str
    difference: float  # the accuracy of the first, less that of the second
    wins: int  # documents that only the first gets right
    losses: int
    p: float

    @property
    def significant(self) -> bool:
        return self.p < LEVEL


@dataclass(frozen=True)
class Comparison:
    """The results of recipes and baselines on the same documents, from `compare`."""

    results: Mapping[str, Result]
    truth: Sequence[Labels] = field(repr=False)  # the label of each test document
    folds: int | None  # None for a given test set
    # The places in `truth` that the figures count. Cross-validation takes a repeated text once.
    judged: Sequence[int] = field(repr=False)
    notes: Sequence[str] = ()  # such as how to get a baseline that is not installed

    @property
    def multi_label(self) -> bool:
        """If so, a document is right when it is given all its labels and no other."""
        return any(isinstance(r.evaluation, MultiLabelEvaluation) for r in self.results.values())

    def pair(self, first: str, second: str) -> Pair:
        """McNemar's exact test of two results."""
        for name in {first, second} - self.results.keys():
            raise MaxentError(f"{name!r} was not compared; {suggest(name, self.results)}")
        test = paired_test(old=self._right(second), new=self._right(first))
        return Pair(first, second, test.difference, test.newly_right, test.newly_wrong, test.p)

    def _right(self, name: str) -> list[bool]:
        predictions = self.results[name].predictions
        return [predictions[place] == self.truth[place] for place in self.judged]

    def pairs(self) -> list[Pair]:
        """Every pair, the more accurate first."""
        ranked = sorted(self.results, key=lambda name: -self.results[name].accuracy)
        return [self.pair(*names) for names in combinations(ranked, 2)]

    def _repr_html_(self) -> str:
        results = [
            (name, f"{r.accuracy:.1%}", "{:.1%} to {:.1%}".format(*r.interval))
            for name, r in self.results.items()
        ]
        pairs = [
            (p.first, p.second, f"{100 * p.difference:+.1f}", p.wins, p.losses, f"{p.p:.2g}")
            for p in self.pairs()
        ]
        measure = "Exact match" if self.multi_label else "Accuracy"
        page = html_table(f"{len(self.judged):,} documents", ["", measure, "95% interval"], results)
        header = ["First", "Second", "Points", "Wins", "Losses", "p"]
        return f"<div>{page}{html_table('Paired tests', header, pairs) if pairs else ''}</div>"

    def to_dict(self) -> dict[str, Any]:
        return {
            "documents": len(self.judged),
            "folds": self.folds,
            "results": {
                name: {"interval": list(result.interval), **result.evaluation.to_dict()}
                | ({} if result.has_probabilities else {"calibration_error": None})
                for name, result in self.results.items()
            },
            "pairs": [pair._asdict() for pair in self.pairs()],
        }
