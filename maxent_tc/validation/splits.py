"""Split a corpus in proportion to its labels, with all the linked copies of a text on one side."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable
from itertools import chain, compress, groupby
from numbers import Integral

from ..errors import CorpusError
from ..features.dataset import Dataset

FOLDS = 5
_FEWEST_FOR_ONE_SPLIT = 1000  # texts: a fifth of fewer gives a rough figure
_MOST_TEXTS_FITTED = 3000  # in all the folds of a small corpus, so that it trains quickly too
_ENOUGH_HELD_OUT = 200  # more calibrate a little better, but their labels are lost to `focus`
_MOST_HELD_OUT = 5000  # more would only take time to answer for
_MOST_HELD_OUT_SCORES = 4_000_000  # documents times labels, to spare memory

Folds = list[list[int]]  # for each, the rows that it holds out, ascending


def is_small(data: Dataset) -> bool:
    return data.different_texts() < _FEWEST_FOR_ONE_SPLIT


def validation_folds(data: Dataset) -> Folds:
    """Three to five for a small corpus, so that nearly every text is judged, and otherwise one."""
    if not is_small(data):
        return one_fold(data)
    return fair_folds(data, None, min(FOLDS, _MOST_TEXTS_FITTED // data.different_texts()))


def one_fold(data: Dataset) -> Folds:
    """A tenth of the rows, or up to a fifth if a tenth is too few, evenly spaced. Every label keeps
    most of its documents. There is no fold if the corpus is too small to spare any."""
    strata, texts = _by_stratum(data), data.different_texts()
    most = min(_MOST_HELD_OUT, _MOST_HELD_OUT_SCORES // len(data.targets.labels))
    every = texts // max(min(max(texts // 10, min(texts // 5, _ENOUGH_HELD_OUT)), most), 1)
    candidates = list(chain.from_iterable(rows[1:] for rows in strata))
    return list(filter(None, [_with_copies(data, candidates[every // 2 :: every])]))


def folds(data: Dataset, count: int) -> Folds:
    """Those of a cross-validation."""
    strata, texts = _by_stratum(data), data.different_texts()
    if not isinstance(count, Integral):
        raise CorpusError(f"folds is a whole number, not {count!r:.60}")
    if not 2 <= count <= texts:
        raise CorpusError(
            f"{texts} different documents cannot make {count} folds: give 2 or more, up to that"
        )
    shuffler = random.Random(0)
    for rows in strata:
        shuffler.shuffle(rows)
    dealt = [row for rows in strata for row in rows]
    return [_with_copies(data, dealt[fold::count]) for fold in range(count)]


def fair_folds(data: Dataset, count: int | None, usual: int = FOLDS) -> Folds:
    """As `folds`, but a text stays in training where its label would otherwise have nothing left
    there, as no model could get it right."""
    if count is None:
        count = min(usual, data.different_texts())
        if count < 2:
            return []
    strata, weights, fair = data.targets.strata, data.targets.weights, []
    sizes = Counter(compress(strata, weights))
    for rows in folds(data, count):
        taught = sizes - Counter(strata[row] for row in rows if weights[row])
        needed = _with_copies(data, [row for row in rows if strata[row] not in taught])
        fair.append(sorted(set(rows).difference(needed)))
    return list(filter(None, fair))


def unseen_by_teacher(data: Dataset, folds: Folds) -> Folds:
    """A teacher that learnt a text's label passes it on in its guesses, so that text is no test."""
    if not ((guessed := data.auxiliary.guessed) and guessed.seen):
        return folds
    seen = _with_copies(data, (row for row, at in enumerate(data.places) if at in guessed.seen))
    return [rows for own in folds if (rows := sorted(set(own).difference(seen)))]


def _by_stratum(data: Dataset) -> list[list[int]]:
    """One row for each text, in an order that does not depend on that of the corpus."""
    stratum = data.targets.strata.tolist().__getitem__
    rows = data.in_own_order(data.one_of_each(data.copies.linked, range(len(data))))
    return [list(same) for _, same in groupby(sorted(rows, key=stratum), stratum)]


def _with_copies(data: Dataset, rows: Iterable[int]) -> list[int]:
    chosen = set(rows)
    return sorted(chosen.union(*(g for g in data.copies.linked if not chosen.isdisjoint(g))))
