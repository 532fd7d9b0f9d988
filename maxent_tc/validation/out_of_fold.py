"""Score each document of a counted corpus by a model that has seen no copy of it."""

from __future__ import annotations

from collections.abc import Sequence

from ..backends.protocol import Array
from ..errors import CorpusError
from ..features.counts import Counts
from ..progress import Reporter
from ..recipe import Recipe
from ..training.fitting import fit_counted
from .splits import folds


def fair_folds(counted: Counts, count: int | None, usual: int) -> list[list[int]]:
    """The test rows of each fold. A text stays in training where its label would otherwise have
    nothing left there, as no model could get it right."""
    if count is None:
        count = min(usual, len(set(counted.originals)))
        if count < 2:
            return []
    elif not isinstance(count, int):
        raise CorpusError(f"folds is a whole number, not {count!r:.60}")
    outcomes, originals, tests = counted.outcomes, counted.originals, []
    for rows in folds(counted, count):
        tested = set(rows)
        taught = {o for row, o in enumerate(outcomes) if counted.weights[row] and row not in tested}
        needed = {originals[row] for row in rows if outcomes[row] not in taught}
        tests.append([row for row in rows if originals[row] not in needed])
    return list(filter(None, tests))


def held_out_scores(
    counted: Counts, recipe: Recipe, rows: Sequence[int], progress: Reporter
) -> Array:
    """These rows by labels, from a model trained on the others."""
    return fit_counted(counted, recipe, left_out=rows, progress=progress).scores(rows)
