"""Make stated probabilities match how often the model is right on held-out documents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..backends.protocol import Arithmetic, Array
from .doubt import doubted

# benchmarks/constants.py measures what these gain.
_DOUBTS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.25)  # the shares of wrong labels to try
_SHARPENINGS = (1.0, 1.15, 1.3, 1.5)  # doubt flattens p, so the best factor rises with it
_EVIDENCE = 3.0  # the gain in log-likelihood that a doubt must bring: one chance in 70
_UNSEEN_MISTAKES = 1  # a split with no mistake would ask for infinite confidence
# Safeguards of Newton's method.
_MOST_STEPS = 20  # enough to halve or double from one bound to the other
_CLOSE_ENOUGH = 0.002  # as a share of the factor, far less than a split can tell
_LOWEST_FACTOR, _HIGHEST_FACTOR = 0.005, 50.0  # useless scores would ask for 0, tiny ones for ∞


class Calibration(NamedTuple):
    temperature: float = 1.0  # the factor on the weights
    doubt: float = 0.0  # these two are as in MaxentModel
    shares: tuple[float, ...] = ()
    offset: float = 0.0  # and these two as in MultiLabelModel
    rivalry: float = 0.0
    threshold: float = 0.0  # the probability from which a label is given


class HeldOut(NamedTuple):
    scores: Array  # documents by labels
    targets: Array  # the same shape
    event_weights: Array  # a column


def fit_temperature(held_out: HeldOut, start: float, xp: Arithmetic) -> float:
    """The factor on the scores that makes the targets likeliest.

    This is maximum entropy again, with the score as the one feature, solved by Newton's method.
    """
    scores, targets, event_weights = held_out
    unseen = _UNSEEN_MISTAKES / (len(scores) + 2)
    targets = targets * (1 - unseen) + unseen * len(scores) / len(xp.flat(scores))
    observed = xp.total(xp.row_sums(targets * scores) * event_weights)
    factor = start
    for _ in range(_MOST_STEPS):
        p = xp.softmax(scores * factor)
        weighted = p * scores
        mean = xp.row_sums(weighted)
        spread = xp.total((xp.row_sums(weighted * scores) - mean * mean) * event_weights)
        change = (observed - xp.total(mean * event_weights)) / (abs(spread) + 1e-12)
        if abs(change) < _CLOSE_ENOUGH * factor:
            break
        factor = min(max(factor + change, factor / 2, _LOWEST_FACTOR), factor * 2, _HIGHEST_FACTOR)
    return factor


def calibrate(held_out: HeldOut, start: Calibration, xp: Arithmetic) -> Calibration:
    """Where labels are noisy, even the surest answers are often wrong, and no temperature mends
    that. From the best temperature alone, find the doubt and a temperature to go with it."""
    scores, targets, event_weights = held_out
    temperature, labels = start.temperature, len(start.shares)
    winners = xp.arange(len(scores)) * labels + xp.integers(xp.best(scores))
    right = xp.take(xp.flat(targets), winners)
    event_weights = xp.flat(event_weights) * (len(scores) / xp.total(event_weights))

    def loss(confidence: Array, doubt: float) -> float:
        stated = doubted(confidence, 0.0, labels, doubt)
        return -xp.total(xp.log(abs(1 - right - stated) + 1e-9) * event_weights)

    best = 0.0, temperature, 0.0
    for sharpening in _SHARPENINGS:
        confidence = xp.take(xp.flat(xp.softmax(scores * (temperature * sharpening))), winners)
        if sharpening == 1:
            best = loss(confidence, 0) - _EVIDENCE, temperature, 0.0
        best = min(best, *((loss(confidence, d), temperature * sharpening, d) for d in _DOUBTS))
        if not best[2]:
            break
    return Calibration(best[1], best[2], start.shares)


def label_shares(
    outcomes: Sequence[int],
    label_sets: Sequence[Sequence[int]],
    weights: Sequence[float],
    labels: int,
) -> tuple[float, ...]:
    """p̃(c)."""
    totals = [0.0] * (len(label_sets) or labels)
    for outcome, weight in zip(outcomes, weights, strict=True):
        totals[outcome] += weight
    everything = sum(totals)
    # The first sets are the single labels.
    for label_set, total in zip(label_sets[labels:], totals[labels:], strict=True):
        for label in label_set:
            totals[label] += total
    return tuple(min(total / everything, 1.0) for total in totals[:labels])
