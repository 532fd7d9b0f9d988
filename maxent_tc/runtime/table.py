"""A model as a flat table with a row for each term. Every runtime is a short loop over it."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..maxent.calibration import Calibration


class Table(NamedTuple):
    """A term's value in a text is (the factor of its posting) * (the factor of its kind).

    A label's score is the sum of value * weight over the text's terms, divided by the norm of
    their values. The bias is added to that, and so are the text's categories, which are terms too.
    """

    terms: Sequence[str]
    weights: array[int]  # terms by labels, in steps
    step: float
    kinds: array[int]  # for each term: terms with the same statistics are of one kind
    factors: array[float]  # for each kind
    marks: array[int]  # for each kind, its MARKS
    posting_factors: Callable[[Sequence[int]], Sequence[float]]
    norm: int  # 1, 2, or 0 for none
    bias: Sequence[float]  # for each label, or empty
    calibration: Calibration
    normalise: Callable[[str], str]
    fields: Sequence[str] = ()
    categories: Sequence[str] = ()

    @property
    def labels(self) -> int:
        return len(self.weights) // len(self.kinds)
