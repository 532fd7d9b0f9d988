"""Check the contexts and events that users give."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from ..backends.protocol import Sparse
from ..errors import CorpusError

Context = Mapping[Any, Any] | Iterable[Hashable]


def predicate_values(context: Context) -> Mapping[Hashable, float]:
    """A context is a list of predicates to count, or a mapping from predicates to numbers.
    As in NLTK, a mapping may also have names with text, False or None: each pair is a predicate."""
    if isinstance(context, str | bytes) or not isinstance(context, Iterable):
        raise CorpusError(f"a context is a mapping or a list of predicates, not {context!r:.60}")
    try:
        values = context if isinstance(context, Mapping) else Counter(context)
    except TypeError as error:
        raise CorpusError(f"a predicate must be hashable: {error}") from error
    found: dict[Hashable, float] = {}
    for predicate, value in values.items():
        if value is None or value is False or isinstance(value, str | tuple):
            if not _is_hashable(value):
                raise CorpusError(f"predicate {predicate!r} needs a hashable value: {value!r:.60}")
            found[predicate, value] = 1.0
        elif not is_number(value):
            raise CorpusError(
                f"predicate {predicate!r} needs a finite number or text, not {value!r:.60}"
            )
        elif value:
            found[predicate] = float(value)
    return found


def is_number(value: Any) -> bool:
    try:
        return math.fabs(value) < 1e30  # within a 32-bit float, and not NaN
    except (TypeError, ValueError, OverflowError):
        return False


def _is_hashable(value: object) -> bool:
    try:
        hash(value)  # a tuple claims to be `Hashable`, whatever is in it
    except TypeError:
        return False
    return True


def checked_event(event: Any) -> tuple[Mapping[Hashable, float], Hashable, float]:
    if not (isinstance(event, tuple | list) and len(event) in (2, 3)):
        raise CorpusError(f"give (context, label) or (context, label, weight), not {event!r:.60}")
    context, label, weight = event[0], event[1], event[2] if len(event) == 3 else 1
    if label is None or not _is_hashable(label) or label != label:  # NaN is a blank cell
        raise CorpusError(f"it needs one label, not {label!r:.60}")
    if not (is_number(weight) and weight >= 0):
        raise CorpusError(f"it needs a weight of 0 or more, not {weight!r:.60}")
    return predicate_values(context), label, weight


def without_rare(
    predicates: Sequence[Hashable], contexts: Sparse, cutoff: int
) -> tuple[list[Hashable], Sparse]:
    """Only the predicates that at least `cutoff` contexts have."""
    offsets, columns, values, _ = contexts
    common = [column for column, events in Counter(columns).items() if events >= cutoff]
    numbers = {column: number for number, column in enumerate(common)}
    kept = Sparse(array("q", [0]), array("i"), array("f"), len(common))
    for start, end in pairwise(offsets):
        entries = [entry for entry in range(start, end) if columns[entry] in numbers]
        kept.columns.extend(numbers[columns[entry]] for entry in entries)
        kept.values.extend(values[entry] for entry in entries)
        kept.offsets.append(len(kept.columns))
    return [predicates[column] for column in common], kept
