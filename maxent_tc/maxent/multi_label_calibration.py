"""Calibrate a model for several labels, and find the threshold at which it gives them."""

from __future__ import annotations

from collections.abc import Sequence

from ..backends.protocol import Arithmetic, Array
from .calibration import Calibration, HeldOut
from .links import sigmoid
from .multi_label import rivals

_PULL = (3.0, 3.0, 0.3)  # of a prior that holds each weight near its start, for a handful of texts
_MOST_STEPS, _CLOSE_ENOUGH = 30, 0.005
_LONGEST_STEP = (0.5, 0.5, 2.0)  # Newton's method overshoots where probabilities are extreme
_LOWEST_FACTOR, _HIGHEST_RIVALRY = 0.02, 1.0
_LOWEST_THRESHOLD = 0.1  # for a model so poor that F1 would have it give every label
_NEGLIGIBLE = 1e-4  # the probability under which a wrong label takes no part


def calibrate_several(held_out: HeldOut, start: Calibration, xp: Arithmetic) -> Calibration:
    """This is maximum entropy again, with three features: the label's score, its best rival's
    score and a constant. Newton's method solves it."""
    table, targets, event_weights = held_out
    weights = event_weights * (len(table) / xp.total(event_weights))
    columns = table, rivals(table, xp), targets, xp.broadcast(weights, len(start.shares))
    every = [xp.flat(column) for column in columns]
    first = (start.temperature, 0.0, 0.0)
    a, b, c = first
    for _ in range(_MOST_STEPS):
        p = sigmoid(every[0] * a + every[1] * b + c, xp)
        cells = xp.nonzero(p + every[2] > _NEGLIGIBLE)
        p, score, rival, truth, weight = (xp.take(column, cells) for column in (p, *every))
        features = score * start.temperature, rival * start.temperature, score * 0.0 + 1
        units = start.temperature, start.temperature, 1.0
        misses, spread = (truth - p) * weight, p * (1 - p) * weight
        gradient = [
            xp.total(feature * misses) - pull * (now - then) / unit
            for feature, pull, now, then, unit in zip(
                features, _PULL, (a, b, c), first, units, strict=True
            )
        ]
        hessian = [[xp.total(f * spread * g) for g in features] for f in features]
        for place, pull in enumerate(_PULL):
            hessian[place][place] += pull
        step = _solve(hessian, gradient)
        size = max(abs(each) / most for each, most in zip(step, _LONGEST_STEP, strict=True))
        da, db, dc = (each * unit / max(size, 1) for each, unit in zip(step, units, strict=True))
        a = max(a + da, a / 2, _LOWEST_FACTOR)
        b, c = min(max(b + db, -a * _HIGHEST_RIVALRY), a / 2), c + dc
        if size < _CLOSE_ENOUGH:
            break
    return start._replace(temperature=a, rivalry=-b / a, offset=c)


def _solve(matrix: Sequence[Sequence[float]], right: Sequence[float]) -> list[float]:
    """Gauss-Jordan elimination. The matrix is positive definite, so no pivot is 0."""
    rows = [[*row, value] for row, value in zip(matrix, right, strict=True)]
    for place in range(len(rows)):
        pivot = [cell / rows[place][place] for cell in rows[place]]
        rows = [[x - row[place] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[place] = pivot
    return [row[-1] for row in rows]


def micro_f1(p: Array, targets: Array, threshold: float, xp: Arithmetic) -> float:
    given = p >= threshold
    return 2 * xp.total(targets * given) / (xp.total(given) + xp.total(targets) or 1)


def threshold_of(p: Array, targets: Array, xp: Arithmetic) -> float:
    """A label raises F1 if its probability is over half the best F1 (Lipton and others, 2014).
    That rule needs far fewer documents than a search for the best threshold does."""
    threshold = max(xp.total(targets) / len(xp.flat(targets)) / 2, _LOWEST_THRESHOLD)
    for _ in range(4):
        threshold = max(micro_f1(p, targets, threshold, xp) / 2, _LOWEST_THRESHOLD)
    return round(threshold, 2)
