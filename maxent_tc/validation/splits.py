"""OperatingPoint a corpus in proportion to its labels, with all copies of a text on one side."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence

from ..errors import CorpusError
from ..features.counts import Counts

_FEWEST_TO_VALIDATE = 50
_MOST_HELD_OUT = 5000


def _originals_by_label(counted: Counts, rows: Iterable[int]) -> list[list[int]]:
    groups: list[list[int]] = [[] for _ in counted.labels]
    originals, outcomes = counted.originals, counted.outcomes
    for row in rows:
        if originals[row] == row:
            groups[outcomes[row]].append(row)
    return groups


def validation_split(counted: Counts, rows: Sequence[int]) -> list[int]:
    """A tenth of these rows, or up to a fifth of a small corpus, evenly spaced. Every label keeps
    most of its documents. Empty if the corpus is too small to spare any."""
    groups = _originals_by_label(counted, rows)
    distinct = sum(map(len, groups))
    if distinct < _FEWEST_TO_VALIDATE:
        return []
    every = distinct // min(max(distinct // 10, min(distinct // 5, 200)), _MOST_HELD_OUT)
    candidates = [row for group in groups for row in group[1:]]
    chosen, originals = set(candidates[every // 2 :: every]), counted.originals
    return [row for row in rows if originals[row] in chosen]


def folds(counted: Counts, count: int) -> list[list[int]]:
    """The test rows of each fold of a cross-validation."""
    groups = _originals_by_label(counted, range(len(counted.outcomes)))
    distinct = sum(map(len, groups))
    if not 2 <= count <= distinct:
        raise CorpusError(
            f"{distinct} different documents cannot make {count} folds: give 2 or more, up to that"
        )
    shuffler = random.Random(0)
    for group in groups:
        shuffler.shuffle(group)
    fold_of = {
        row: turn % count for turn, row in enumerate(row for group in groups for row in group)
    }
    tests: list[list[int]] = [[] for _ in range(count)]
    for row, original in enumerate(counted.originals):
        tests[fold_of[original]].append(row)
    return tests
