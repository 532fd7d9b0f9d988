"""What a model says about a text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from .errors import MaxentError
from .support.label_types import ByLabel


class Prediction(NamedTuple):
    """A model's answer for one text.

    Attributes:
        label: The likeliest label. None under the threshold, or if nothing in the text is known.
        probability: That of the likeliest label, even where `label` is None.
        known_share: The share of the text's terms, punctuation aside, that the model knows.
        labels: Every label of the model.
        distribution: Their probabilities, in the same order.
        chosen: The labels given, best first. It is at most one, unless the model is multi-label.
        parents: For a hierarchy, each parent's probability. Where no child reaches the threshold
            but a parent does, the parent is given, with its own probability.
        rule: The word of the rule that decided, if one did. Its label has a probability of 1.
    """

    label: str | None
    probability: float
    known_share: float
    labels: Sequence[str]
    distribution: list[float]
    chosen: tuple[str, ...] = ()
    parents: Mapping[str, float] | None = None
    rule: str | None = None

    @property
    def probabilities(self) -> dict[str, float]:
        """Each label's probability."""
        kind = dict if isinstance(next(iter(self.labels), ""), str) else ByLabel
        return kind(zip(self.labels, self.distribution, strict=True))

    def chosen_probabilities(self) -> dict[str, float]:
        """The labels given, best first, with their probabilities."""
        return dict.fromkeys(self.chosen, self.probability)

    def top(self, k: int) -> list[tuple[str, float]]:
        """The k likeliest labels with their probabilities, best first."""
        if k < 1:
            raise MaxentError(f"top takes 1 or more labels, not {k}")
        return sorted(
            zip(self.labels, self.distribution, strict=True), key=itemgetter(1), reverse=True
        )[:k]

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        """What `classify --json` prints, less the id. `top` adds the likeliest labels."""
        result: dict[str, Any] = {
            "label": self.label,
            "probability": self.probability,
            "known_share": round(self.known_share, 3),
        }
        if self.parents is not None:
            result["parents"] = self.parents
        if self.rule is not None:
            result["rule"] = self.rule
        if top is not None:
            result["top"] = [{"label": label, "probability": p} for label, p in self.top(top)]
        return result

    def _repr_html_(self) -> str:
        from .output.notebook import html_table

        given = ", ".join(map(str, self.chosen)) or "No label"
        rows = [(label, f"{p:.1%}") for label, p in self.top(10)]
        caption = f"{given} ({self.known_share:.0%} of the terms are known)"
        return html_table(caption, ["Label", "Probability"], rows)

    def __repr__(self) -> str:
        return (
            f"Prediction(label={self.label!r}, probability={self.probability:.3f}, "
            f"known_share={self.known_share:.2f})"
        )


class MultiLabelPrediction(Prediction):
    """Its JSON has all the labels given, under "labels"."""

    __slots__ = ()

    def chosen_probabilities(self) -> dict[str, float]:
        parents, p = self.parents or {}, self.distribution
        return {c: parents[c] if c in parents else p[self.labels.index(c)] for c in self.chosen}

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        given = self.chosen_probabilities()
        return super().to_dict(top) | {"labels": list(given), "probabilities": list(given.values())}

    def __repr__(self) -> str:
        given = ", ".join(f"{label!r}: {p:.3f}" for label, p in self.chosen_probabilities().items())
        return f"Prediction(chosen={{{given}}}, known_share={self.known_share:.2f})"


class Predictions(Iterator[Prediction]):
    """The iterator that `classify_many` returns. It can be read once."""

    def __init__(self, stream: Iterator[Prediction], index: Any, multi_label: bool) -> None:
        self._stream, self._index = stream, index
        self._columns = ["label", "probability", "known_share", *["chosen"] * multi_label]

    def __iter__(self) -> Iterator[Prediction]:
        return self._stream  # so that a loop makes no Python call for each prediction

    def __next__(self) -> Prediction:
        return next(self._stream)

    def to_frame(self) -> Any:
        """A pandas DataFrame of `label`, `probability` and `known_share`, and for a multi-label
        model `chosen`. It has the index of the DataFrame or Series that was classified."""
        from .support.registry import require

        pandas = require("pandas", install="pandas")
        rows = list(map(attrgetter(*self._columns), self._stream))
        if self._index is not None and len(rows) != len(self._index):
            raise MaxentError("some of these predictions were already read: classify again")
        frame = pandas.DataFrame(rows, index=self._index, columns=self._columns)
        if (
            frame["label"].dtype.kind == "f"
        ):  # integers beside a None, which large ones can't survive
            frame["label"] = pandas.Series([row[0] for row in rows], frame.index, dtype=object)
        return frame

    def _repr_html_(self) -> str:
        from .output.notebook import html_table

        first = list(islice(self._stream, 10))
        self._stream = chain(first, self._stream)
        rows = [
            (", ".join(map(str, p.chosen)), f"{p.probability:.1%}", f"{p.known_share:.0%}")
            for p in first
        ]
        caption = f"The first {len(first)} predictions; to_frame() gives them all"
        return html_table(caption, ["Label", "Probability", "Known terms"], rows)
