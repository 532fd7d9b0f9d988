"""Calibrate a model for several labels, and find the threshold at which it gives them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..backends.protocol import Arithmetic, Array
from .calibration import Calibration, HeldOut
from .links import sigmoid
from .multi_label import rivals

_PULL = (3.0, 3.0, 0.3)  # of a prior that holds each weight near its start, for a handful of texts
_MOST_STEPS, _CLOSE_ENOUGH = 30, 0.01
_LONGEST_STEP = (0.5, 0.5, 2.0)  # Newton's method overshoots where probabilities are extreme
_LOWEST_FACTOR = 0.02
_LOWEST_THRESHOLD = 0.1  # for a model so poor that F1 would have it give every label
_THRESHOLDS = (0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.6, 0.7)
_NEGLIGIBLE = 1e-4  # the probability under which a wrong label takes no part
_DOUBTS = (0.0, 0.02, 0.06, 0.12, 0.2)  # the shares to try of labels that apply but are left out
_EVIDENCE = 1.0  # the gain in log-likelihood that more doubt must bring


def calibrate_several(held_out: HeldOut, start: Calibration, xp: Arithmetic) -> Calibration:
    """Where labels are often left out, even the surest is often wrong. So try more and more
    doubt, for as long as that makes the held-out labels likelier."""
    table, targets, event_weights = held_out
    weights = event_weights * (len(table) / xp.total(event_weights))
    scores = table * start.temperature
    columns = scores, rivals(scores, xp), targets, xp.broadcast(weights, len(start.shares))
    cells = [xp.flat(column) for column in columns]
    fitted, best, doubt = _FIRST, -math.inf, 0.0
    for tried in _DOUBTS:
        found, likelihood = _fit(cells, fitted, tried, xp)
        if likelihood < best + _EVIDENCE:
            break
        fitted, best, doubt = found, likelihood, tried
    a, b, c = fitted
    return start._replace(temperature=start.temperature * a, doubt=doubt, rivalry=-b / a, offset=c)


_Weights = tuple[float, float, float]
_FIRST: _Weights = 1.0, 0.0, 0.0


def _fit(
    cells: Sequence[Array], start: _Weights, doubt: float, xp: Arithmetic
) -> tuple[_Weights, float]:
    """This is maximum entropy again, with three features: the label's score, its best rival's
    score and a constant. Newton's method finds their weights, and the log-likelihood."""
    a, b, c = start
    for _ in range(_MOST_STEPS):
        odds = cells[0] * a + cells[1] * b + c
        matter = xp.nonzero((odds > math.log(_NEGLIGIBLE)) + cells[2])
        odds, score, rival, truth, weight = (xp.take(each, matter) for each in (odds, *cells))
        sure = sigmoid(odds, xp)
        p = sure * (1 - doubt)
        slope = (1 - sure + 1e-9) / (1 - p + 1e-9)  # of the log-odds of p; with no doubt, 1
        misses, spread = (truth - p) * slope * weight, p * (1 - p) * slope * slope * weight
        features = score, rival, score * 0.0 + 1
        pulls = (k * (now - then) for k, now, then in zip(_PULL, (a, b, c), _FIRST, strict=True))
        gradient = [xp.total(f * misses) - pull for f, pull in zip(features, pulls, strict=True)]
        weighted = [f * spread for f in features]
        hessian = [[xp.total(f * g) for g in features] for f in weighted]
        for place, pull in enumerate(_PULL):
            hessian[place][place] += pull
        step = _solve(hessian, gradient)
        size = max(abs(each) / most for each, most in zip(step, _LONGEST_STEP, strict=True))
        if size < _CLOSE_ENOUGH:
            break
        da, db, dc = (each / max(size, 1) for each in step)
        a = max(a + da, a / 2, _LOWEST_FACTOR)
        b, c = min(max(b + db, -a), a / 2), c + dc  # so that a higher score stays the likelier
    return (a, b, c), xp.total(xp.log(abs(1 - truth - p) + 1e-9) * weight)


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


def best_threshold(p: Array, targets: Array, xp: Arithmetic) -> float:
    """By a search, as that rule holds only for calibrated probabilities."""
    return max(_THRESHOLDS, key=lambda threshold: micro_f1(p, targets, threshold, xp))
