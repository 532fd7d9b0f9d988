"""The event collection {(d1, c1), ..., (dN, cN)}.

An event is a context d with its label c. A context is described by predicates, such as words,
each with a value. Every (predicate, label) pair can become a feature:

    f(d, c) = the predicate's value in d if c is the pair's label, and otherwise 0.
"""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ..backends.protocol import Sparse
from ..errors import CorpusError, RecipeError
from .contexts import checked_event, is_number, without_rare
from .design import Design
from .links import SEVERAL_LABELS, SoftmaxInSmallBatches
from .targets import Targets


class EventCollection:
    """Built from `(context, label)` or `(context, label, weight)` tuples, read once.

    A predicate is kept if at least `cutoff` events have it. An event of weight 0 is left out,
    as if it had never been seen. Each value takes 8 bytes.
    """

    predicates: Sequence[Hashable]
    labels: Sequence[Any]
    contexts: Sparse  # events by predicates
    outcomes: Sequence[int]  # each event's label, as an index into `labels`
    label_sets: Sequence[Sequence[int]] = ()  # for several labels, what the outcomes index
    weights: Sequence[float]  # how many times each event counts

    def __init__(self, events: Iterable[tuple[Any, ...]], cutoff: int = 1) -> None:
        if not (is_number(cutoff) and cutoff >= 1 and cutoff % 1 == 0):
            raise RecipeError(f"cutoff must be a whole number from 1 up, not {cutoff!r}")
        numbers: dict[Hashable, int] = {}
        offsets, columns, values = array("q", [0]), array("i"), array("f")
        labels, weights = [], array("d")
        for row, event in enumerate(events, 1):
            try:
                context, label, weight = checked_event(event)
            except CorpusError as error:
                raise CorpusError(f"event {row}: {error}") from None
            if weight:
                columns.extend(numbers.setdefault(predicate, len(numbers)) for predicate in context)
                values.extend(context.values())
                offsets.append(len(columns))
                labels.append(label)
                weights.append(weight)
        self.labels = sorted(dict.fromkeys(labels), key=str)
        index = {label: number for number, label in enumerate(self.labels)}
        self.outcomes, self.weights = array("i", map(index.__getitem__, labels)), weights
        self.predicates = list(numbers)
        self.contexts = Sparse(offsets, columns, values, len(numbers))
        if cutoff > 1:
            self.predicates, self.contexts = without_rare(self.predicates, self.contexts, cutoff)

    @classmethod
    def from_matrix(
        cls,
        contexts: Sparse,
        labels: Sequence[Any],
        outcomes: Sequence[int],
        weights: Sequence[float],
        label_sets: Sequence[Sequence[int]] = (),
    ) -> EventCollection:
        """Events whose predicates are already numbered."""
        events = cls([])
        events.predicates, events.contexts = range(contexts.width), contexts
        events.label_sets = label_sets
        events.labels, events.outcomes, events.weights = labels, outcomes, weights
        return events

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def design(self) -> Design:
        """The contexts, as a trainer takes them."""
        return Design(self.contexts)

    @property
    def targets(self) -> Targets:
        """The labels, as a trainer takes them."""
        sets = self.label_sets or [[label] for label in range(len(self.labels))]
        rows = [dict.fromkeys(own, 1.0) for own in sets]
        link = SEVERAL_LABELS if self.label_sets else SoftmaxInSmallBatches()
        return Targets(self.labels, rows, self.outcomes, self.weights, link)
