"""Find the calibration whose stated probabilities best predict which answers are right.

This is maximum likelihood again, on the validation events and with a handful of parameters.
Fisher scoring solves it: that is Newton's method with the expected curvature.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..backends.protocol import Arithmetic, Array
from .calibration import Calibration, rivals
from .evidence import Evidence, UsualEvidence

# Of each parameter, the lowest value and the highest. Rivalry's keep a higher score the likelier.
_RANGES = {"temperature": (0.05, 50), "rivalry": (-0.5, 1), "offset": (-50, 50), "noise": (0, 0.5)}
_FIRST_NOISE = 0.05
_SIGNIFICANT = 3.0  # the gain in log-likelihood that noise must bring: one chance in 70
_MOST_STEPS, _CLOSE_ENOUGH = 20, 0.2  # a gain in log-likelihood

_ENOUGH_STRENGTH = 2.0  # that of two tokens that each belong to one label
_OUTLIERS = 0.05  # the share of the validation events that are relied on less, on each count
_LEAST_TOLERATED = 0.3  # events that are all alike must not make any other suspect


class Scored(NamedTuple):
    scores: Array  # events by labels
    targets: Array  # the same shape
    weights: Array  # a column, with a mean of 1


def fit_scale(held_out: Scored, start: Calibration, xp: Arithmetic) -> Calibration:
    """The temperature, and whatever else the link has use for."""
    return _fisher_scoring(held_out, start, start.link.calibrated, xp)[0]


def fit_noise(held_out: Scored, scaled: Calibration, xp: Arithmetic) -> Calibration:
    """Where labels are noisy even the surest answers are often wrong, and no temperature mends
    that. The noise is kept only if it makes the answers significantly likelier."""
    names = scaled.link.calibrated
    _, without = _fisher_scoring(held_out, scaled, names, xp)
    start = scaled._replace(noise=_FIRST_NOISE)
    noisy, with_noise = _fisher_scoring(held_out, start, (*names, "noise"), xp)
    return noisy if with_noise - without > _SIGNIFICANT else scaled


def losses(held_out: Scored, calibration: Calibration, xp: Arithmetic) -> Array:
    """For each event, minus its log-likelihood, times its weight."""
    p = calibration.probabilities(held_out.scores, xp)
    log_p = calibration.link.summed(lambda q, p: q * xp.log(p + 1e-12), held_out.targets, p, xp)
    return -xp.row_sums(log_p) * held_out.weights


def _fisher_scoring(
    held_out: Scored, now: Calibration, names: Sequence[str], xp: Arithmetic
) -> tuple[Calibration, float]:
    """The best values of these parameters, and the log-likelihood that they reach."""
    (scores, targets, weights), link = held_out, now.link
    labels, cells = len(xp.flat(scores[:1])), link.stated(scores, xp)

    def stated(table: Array) -> Array:
        return xp.take(xp.flat(table), cells)

    # One imagined mistake, or else answers that are all right would ask for infinite confidence.
    mean = xp.total(targets) / len(xp.flat(targets))
    right = stated(targets) + (mean - stated(targets)) / (len(scores) + 2)
    weights = xp.take(xp.flat(weights), cells // labels)
    rival = rivals(scores, xp) if "rivalry" in names else 0.0
    for _ in range(_MOST_STEPS):
        lead = scores - rival * now.rivalry
        table = link.probabilities(lead * now.temperature + now.offset, xp)
        to_chance = link.chance(labels) - stated(table)
        p = stated(table) + to_chance * now.noise
        moves = {"temperature": lead, "rivalry": rival * -now.temperature, "offset": 1.0}
        slopes = [  # of p, by each parameter
            stated(link.derivative(table, moves[name], xp)) * (1 - now.noise)
            if name in moves
            else to_chance
            for name in names
        ]
        precision, misses = weights / (p * (1 - p) + 1e-12), right - p
        weighted = [slope * precision for slope in slopes]
        gradient = [xp.total(each * misses) for each in weighted]
        step = _solved(
            [[xp.total(each * slope) for slope in slopes] for each in weighted], gradient
        )
        if sum(g * s for g, s in zip(gradient, step, strict=True)) < _CLOSE_ENOUGH:
            break
        now = _stepped(now, dict(zip(names, step, strict=True)))
    terms = right * xp.log(p + 1e-12) + (1 - right) * xp.log(abs(1 - p) + 1e-12)
    return now, xp.total(terms * weights)


def _stepped(now: Calibration, step: Mapping[str, float]) -> Calibration:
    """Newton's method overshoots where probabilities are extreme, so a long step is shortened."""
    longest = {"temperature": now.temperature / 2, "rivalry": 0.5, "offset": 2.0}
    excess = max(1.0, *(abs(step.get(name, 0)) / most for name, most in longest.items()))
    values = {}
    for name, change in step.items():
        (lowest, highest), value = _RANGES[name], getattr(now, name) + change / excess
        values[name] = min(
            max(value, lowest, now.noise / 4 if name == "noise" else lowest), highest
        )
    return now._replace(**values)  # type: ignore[arg-type]


def _solved(matrix: Sequence[Sequence[float]], right: Sequence[float]) -> list[float]:
    """Gauss-Jordan elimination. A little added to the diagonal keeps every pivot above 0."""
    rows = [[*row, value] for row, value in zip(matrix, right, strict=True)]
    for place, row in enumerate(rows):
        row[place] += 1.0
    for place in range(len(rows)):
        pivot = [cell / rows[place][place] for cell in rows[place]]
        rows = [[x - row[place] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows[place] = pivot
    return [row[-1] for row in rows]


def usual_evidence(held_out: Iterable[Evidence]) -> UsualEvidence:
    known = [found for found in held_out if found.known_share]
    if not known:
        return UsualEvidence()

    def quantile(values: Iterable[float], share: float) -> float:
        return round(sorted(values)[int(share * len(known))], 3)

    usual = UsualEvidence(
        min(quantile((found.strength for found in known), _OUTLIERS), _ENOUGH_STRENGTH),
        quantile((found.tokens for found in known), 0.5),
        quantile((found.familiarity for found in known), 0.5),
    )
    tolerated = quantile(map(usual.shortfall, known), 1 - _OUTLIERS)
    return usual._replace(tolerated=max(tolerated, _LEAST_TOLERATED))
