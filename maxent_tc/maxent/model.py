"""The exponential model: equations 6 and 7. A text classifier is this model over text features."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..backends.protocol import Arithmetic, Array, Sparse
from ..errors import MaxentError
from .calibration import Calibration
from .contexts import Context, predicate_values
from .evidence import Evidence
from .weights import WeightTable


@dataclass(frozen=True)
class MaxentModel:
    """p(c|d) = exp(Σ λ_i f_i(d, c)) / Z(d), over any predicates.

    Attributes:
        labels: The labels, in the order of each predicate's weights.
        weights: For each predicate, its λ for each label.
        off_value: A feature's value for the other labels: `ad` in equation 16.
        trace: What `fit(..., trace=True)` measured after each iteration.
        calibration: How scores become probabilities. By default it is just the equation above.
    """

    labels: Sequence[Any]
    weights: Mapping[Any, Sequence[float]] = field(repr=False)
    off_value: float = 0.0
    trace: Sequence[Any] = field(default=(), repr=False)
    calibration: Calibration = field(default_factory=Calibration, repr=False)

    def classify(self, context: Context) -> Any:
        """The likeliest label, given a context in any form that `fit` takes."""
        p = self.probabilities(context)
        return max(p, key=p.__getitem__)

    def probabilities(self, context: Context) -> dict[Any, float]:
        """p(c|d) for each label."""
        p = self.calibration.distribution(self.scores(predicate_values(context)))
        return dict(zip(self.labels, p, strict=True))

    def scores(self, values: Mapping[Any, float]) -> list[float]:
        """Σ λ_i f_i(d, c) for each label."""
        scores = [0.0] * len(self.labels)
        for predicate, value in values.items():
            # `off_value` times the sum of a predicate's weights goes to every label alike
            # and cancels in Z, which leaves value - off_value for the feature's own label.
            for label, weight in enumerate(self.weights.get(predicate, ())):
                scores[label] += weight * (value - self.off_value)
        return scores

    def table_of_scores(self, rows: Sparse, xp: Arithmetic) -> Array:
        """The `scores` of many contexts at once, whose predicates are column numbers."""
        if not isinstance(self.weights, WeightTable):
            raise MaxentError("only the model of a classifier has numbered predicates")
        if self.off_value:
            rows = rows._replace(values=xp.to_array(xp.floats(rows.values) - self.off_value, "f"))
        return self.weights.scorer(xp).scores(rows)

    def distributions(self, rows: Sparse, xp: Arithmetic, found: Evidence | None = None) -> Array:
        """Their probabilities."""
        return self.calibration.probabilities(self.table_of_scores(rows, xp), xp, found)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON. Labels and predicates must be text, numbers, None or tuples of them."""
        from .model_file import write

        write(path, self.labels, self.weights, self.off_value, self.calibration)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> MaxentModel:
        """Read what `save` wrote. Nothing in the file is run as code."""
        from .model_file import read

        labels, weights, off_value = read(path)
        return cls(labels, weights, off_value)
