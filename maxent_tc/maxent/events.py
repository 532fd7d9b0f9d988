"""The event collection {(d1, c1), ..., (dN, cN)}.

An event is a context d with its label c. A context is described by predicates, such as words,
each with a value. Every (predicate, label) pair can become a feature:

    f(d, c) = the predicate's value in d if c is the pair's label, and otherwise 0.
"""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from ..backends.protocol import Sparse
from ..errors import CorpusError

Context = Mapping[Any, float] | Iterable[Hashable]


def predicate_values(context: Context) -> Mapping[Hashable, float]:
    """A context is a mapping from predicates to values, or a list of predicates to count."""
    if isinstance(context, str):
        raise CorpusError(
            f"a context is a mapping or a list of predicates, not the string {context!r}"
        )
    values = context if isinstance(context, Mapping) else Counter(context)
    for predicate, value in values.items():
        if not (hasattr(value, "__float__") and abs(float(value)) < 1e30):
            raise CorpusError(
                f"predicate {predicate!r} has the value {value!r}: give a finite number"
            )
    return {predicate: float(value) for predicate, value in values.items() if value}


class EventCollection:
    """Built from `(context, label)` or `(context, label, weight)` tuples, read once.

    A predicate is kept if at least `cutoff` events have it. Each value takes 8 bytes.
    """

    predicates: Sequence[Hashable]
    labels: Sequence[Any]
    contexts: Sparse  # events by predicates
    outcomes: Sequence[int]  # each event's label, as an index into `labels`
    weights: Sequence[float]  # how many times each event counts

    def __init__(self, events: Iterable[tuple[Any, ...]], cutoff: int = 1) -> None:
        numbers: dict[Hashable, int] = {}
        offsets, columns, values = array("q", [0]), array("i"), array("f")
        labels, weights = [], array("d")
        for context, label, *weight in events:
            for predicate, value in predicate_values(context).items():
                columns.append(numbers.setdefault(predicate, len(numbers)))
                values.append(value)
            offsets.append(len(columns))
            labels.append(label)
            weights.append(weight[0] if weight else 1)
            if label is None or not 0 <= weights[-1] < math.inf:
                raise CorpusError(f"event {len(labels)} needs a label and a weight of 0 or more")
        self.labels = sorted(set(labels), key=str)
        index = {label: number for number, label in enumerate(self.labels)}
        self.outcomes, self.weights = array("i", map(index.__getitem__, labels)), weights
        self.predicates, self.contexts = (
            list(numbers),
            Sparse(offsets, columns, values, len(numbers)),
        )
        if cutoff > 1:
            self._drop_rare(cutoff)

    def _drop_rare(self, cutoff: int) -> None:
        offsets, columns, values, _ = self.contexts
        common = [column for column, events in Counter(columns).items() if events >= cutoff]
        numbers = {column: number for number, column in enumerate(common)}
        self.predicates = [self.predicates[column] for column in common]
        self.contexts = kept = Sparse(array("q", [0]), array("i"), array("f"), len(common))
        for start, end in pairwise(offsets):
            entries = [entry for entry in range(start, end) if columns[entry] in numbers]
            kept.columns.extend(numbers[columns[entry]] for entry in entries)
            kept.values.extend(values[entry] for entry in entries)
            kept.offsets.append(len(kept.columns))

    @classmethod
    def from_matrix(
        cls,
        contexts: Sparse,
        labels: Sequence[Any],
        outcomes: Sequence[int],
        weights: Sequence[float],
    ) -> EventCollection:
        """Events whose predicates are already numbered."""
        events = cls([])
        events.predicates, events.contexts = range(contexts.width), contexts
        events.labels, events.outcomes, events.weights = labels, outcomes, weights
        return events

    def __len__(self) -> int:
        return len(self.outcomes)
