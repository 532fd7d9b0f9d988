"""Split a corpus in proportion to its labels, with all near-copies of a text on one side."""

from __future__ import annotations

import random
from numbers import Integral

from ..errors import CorpusError
from ..features.counts import Counts

_FOLDS, _FEWEST_FOR_ONE_SPLIT = 5, 1000  # a fifth of fewer texts gives a rough figure
_ENOUGH_HELD_OUT = 200  # more calibrate a little better, but their labels are lost to `focus`
_MOST_HELD_OUT = 5000  # more would only take time to answer for
_MOST_HELD_OUT_SCORES = 4_000_000  # documents times labels, to spare memory
_FEWEST_TO_VALIDATE = 50  # under that, a split costs accuracy and calibrates nothing


def _originals_by_label(counts: Counts) -> list[list[int]]:
    """Repeated texts come last, so that where their copies stand moves no other text."""
    sizes = [0] * len(counts)
    for original, times in zip(counts.groups, counts.times, strict=True):
        sizes[original] += times
    groups: list[list[int]] = [[] for _ in range(counts.number_of_strata)]
    for row in counts.representatives(range(len(counts))):
        groups[counts.strata[row]].append(counts.groups[row])
    for group in groups:
        group.sort(key=sizes.__getitem__)
    return groups


def validation_split(counts: Counts) -> list[int]:
    """A tenth of the rows, or up to a fifth of a small corpus, evenly spaced. Every label keeps
    most of its documents. Empty if the corpus is too small to spare any."""
    groups = _originals_by_label(counts)
    distinct = sum(map(len, groups))
    if distinct < _FEWEST_TO_VALIDATE:
        return []
    most = min(_MOST_HELD_OUT, _MOST_HELD_OUT_SCORES // len(counts.labels))
    every = distinct // min(max(distinct // 10, min(distinct // 5, _ENOUGH_HELD_OUT)), most)
    candidates = [row for group in groups for row in group[1:]]
    chosen = set(candidates[every // 2 :: every])
    return [row for row, original in enumerate(counts.groups) if original in chosen]


def folds(counts: Counts, count: int) -> list[list[int]]:
    """The test rows of each fold of a cross-validation."""
    groups = _originals_by_label(counts)
    distinct = sum(map(len, groups))
    if not isinstance(count, Integral):
        raise CorpusError(f"folds is a whole number, not {count!r:.60}")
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
    for row, original in enumerate(counts.groups):
        tests[fold_of[original]].append(row)
    return tests


def fair_folds(counts: Counts, count: int | None, usual: int) -> list[list[int]]:
    """As `folds`, but a text stays in training where its label would otherwise have nothing left
    there, as no model could get it right."""
    if count is None:
        count = min(usual, len(set(counts.groups)))
        if count < 2:
            return []
    outcomes, originals, document_weights, tests = (
        counts.strata,
        counts.groups,
        counts.document_weights,
        [],
    )
    for rows in folds(counts, count):
        tested = set(rows)
        taught = {
            o for row, o in enumerate(outcomes) if document_weights[row] and row not in tested
        }
        needed = {originals[row] for row in rows if outcomes[row] not in taught}
        tests.append([row for row in rows if originals[row] not in needed])
    return list(filter(None, tests))


def is_small(counts: Counts) -> bool:
    return len(set(counts.groups)) < _FEWEST_FOR_ONE_SPLIT


def validation_tests(counts: Counts) -> list[list[int]]:
    """The rows that validation tests: in folds for a small corpus, and otherwise one split."""
    return fair_folds(counts, None, _FOLDS) if is_small(counts) else [validation_split(counts)]
