"""Fit a model into a byte budget: keep the terms that matter most, refit, and round coarsely."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..backends.protocol import Array
from ..errors import RecipeError
from ..features.auxiliary import Auxiliary
from ..features.dataset import Dataset
from ..features.featuriser import Vocabulary
from ..maxent.problem import Problem
from ..maxent.smoothing import Smoothing
from ..storage.contents import Header, Parameters
from ..storage.file import encode
from ..support.progress import Progress, Reporter, reported
from ..validation.sketch import sketch_of
from ..validation.splits import Folds
from .featurising import featurise
from .held_out import FoldScores, calibrate, pooled, scores_of
from .packing import Packer, script_table
from .plan import Plan
from .procedure import Learnt, learn
from .raw_model import SCORE_ERROR, RawModel
from .solving import Fit, solve
from .terms import terms_of

# Rounding that moves scores by this much costs less accuracy than the terms that it makes room for.
_COARSE_ERROR = 0.3
_ROUNDING_STEPS = 5
_FEWEST_TERMS, _BYTES_FOR_A_TERM, _BYTES_TO_SPARE = 10, 6, 250
_ROOM_FOR_SKETCH = 1.04


class Shrunk(NamedTuple):
    learnt: Learnt
    packer: Packer
    score_error: float


def learn_within(
    budget: int,
    data: Dataset,
    plan: Plan,
    folds: Folds,
    progress: Reporter,
    packer_of: Callable[[Learnt, float | None], Packer],
    precision: float | None,
) -> Shrunk:
    """The whole model chooses the prior. Each fold then shrinks it without its validation rows,
    so the calibration and the figures are those of the small model."""
    prior, whole, calibrated = learnt = learn(data.copy(), plan, folds, progress)
    packer = packer_of(learnt, None)
    figures = {"full_size": _size(packer, whole, SCORE_ERROR)}
    if calibrated.answers:
        figures["full_accuracy"] = packer.figures["validation"]["accuracy"]

    def within_budget(packer: Packer) -> Packer:
        sketch = sketch_of(data.checksums, budget)
        return packer._replace(figures={**packer.figures, **figures}, sketch=sketch)

    packer = within_budget(packer)
    _require_room(*packer.pack(whole), budget)
    if _size(packer, whole, SCORE_ERROR) + _BYTES_TO_SPARE <= budget:
        return Shrunk(learnt, within_budget(packer_of(learnt, precision)), SCORE_ERROR)

    def scores_in(held_out: Sequence[int]) -> FoldScores:
        fit, error = _shrunk(budget, data, plan, prior, packer, held_out)
        assert fit.features.validation
        model = fit.raw_model().rounded(packer.calibration, error)
        scores = model.table_of_scores(fit.features.validation.contexts, data.counts.xp)
        return scores_of(fit, plan)._replace(scores=scores / packer.calibration.temperature)

    scores = list(map(scores_in, reported(folds, "measuring the cost of shrinking", progress)))
    calibrated = calibrate(data, plan, pooled(data, plan, scores) if folds else None)
    packer = within_budget(packer_of(learnt._replace(calibrated=calibrated), precision))
    progress(Progress("shrinking", 0))
    fit, error = _shrunk(budget, data, plan, prior, packer, ())
    return Shrunk(Learnt(prior, fit.raw_model(), calibrated), packer, error)


def _size(packer: Packer, raw: RawModel, score_error: float) -> int:
    return len(encode(*packer.pack(raw, score_error)))


def _require_room(header: Header, parameters: Parameters, budget: int) -> None:
    (terms, punctuation, statistics), weights, _ = parameters
    no_terms = Vocabulary([], punctuation[:0], {name: c[:0] for name, c in statistics.items()})
    some = [terms[place] for place in range(0, len(terms), math.ceil(len(terms) / _FEWEST_TERMS))]
    for_terms = sum(
        len(term.encode("utf-8", "surrogatepass")) + _BYTES_FOR_A_TERM + len(weights) // len(terms)
        for term in some
    )
    header = header._replace(sketch="", script_table=script_table(header.recipe, some))
    empty = len(encode(header, Parameters(no_terms, weights[:0])))
    smallest = math.ceil((empty + for_terms + _BYTES_TO_SPARE) * _ROOM_FOR_SKETCH / 100) * 100
    if budget < smallest:
        raise RecipeError(
            f"no model fits in {budget:,} bytes: with this recipe and these labels, "
            f"the smallest is {smallest} bytes"
        )


def _shrunk(
    budget: int,
    data: Dataset,
    plan: Plan,
    prior: Smoothing,
    packer: Packer,
    held_out: Sequence[int],
) -> tuple[Fit, float]:
    """One that is within the budget, and the error to round it to."""
    xp = data.counts.xp
    while True:
        fit = solve(featurise(data.copy(), plan, held_out), plan, prior)
        raw, terms = fit.raw_model(), plan.terms
        if (size := _size(packer, raw, _COARSE_ERROR)) <= budget:
            return fit, _finest_error(budget, packer, raw)
        if len(terms.numbers) == 1:
            raise RecipeError(f"no model fits in {budget:,} bytes: the smallest is {size}")
        # The terms that stay have the larger weights, and so take more than their share. A long
        # way down is taken in steps, as a refit changes which terms matter. The share is rounded,
        # so that a few bytes' difference between backends does not change it.
        share = max(0.9 * math.floor(20 * budget / size) / 20, 0.25)
        ranked = _ranked_terms(fit.solution.problem, raw, data.auxiliary)
        kept = xp.integers(sorted(ranked[: max(int(len(ranked) * share), 1)]))
        fewer = terms_of(data, xp.take(terms.numbers, kept), xp.take(terms.needed, kept))
        plan = replace(plan, terms=fewer)


def _finest_error(budget: int, packer: Packer, raw: RawModel) -> float:
    """Spend what is left of the budget on finer weights."""
    too_fine, fits = SCORE_ERROR, _COARSE_ERROR
    if _size(packer, raw, too_fine) <= budget:
        return too_fine
    for _ in range(_ROUNDING_STEPS):
        error = math.sqrt(too_fine * fits)
        too_fine, fits = (error, fits) if _size(packer, raw, error) > budget else (too_fine, error)
    return fits


def _ranked_terms(problem: Problem, raw: RawModel, auxiliary: Auxiliary) -> list[int]:
    """Their places, by how far each sets the labels' scores apart in training, most first."""
    xp, terms = problem.xp, raw.counter.terms(raw.numbers)
    use = abs(problem.matrix.expectations(problem.event_weights))[: len(raw.weights)]
    use = use + _use_elsewhere(raw, auxiliary) * xp.total(use)
    centred = problem.link.centred(raw.weights, problem.labels, xp)
    by_column, slots = (
        xp.flat(use * xp.row_sums(centred * centred)),
        raw.featuriser.template.slots,
    )
    worth = xp.row_sums(xp.table(by_column[: len(terms) * slots], slots))
    # Ties are common, and go by spelling: the places and the last digits depend on the backend.
    keys = [(float(f"{x:.3g}"), t) for x, t in zip(xp.to_array(worth, "d"), terms, strict=True)]
    return sorted(range(len(terms)), key=keys.__getitem__, reverse=True)


def _use_elsewhere(raw: RawModel, auxiliary: Auxiliary) -> Array | float:
    """Each column's share of the unlabelled text, and of the text that the vectors came from.
    These speak for the terms that no labelled document has."""
    (_, vectors, _, unlabelled), featuriser, shares = auxiliary, raw.featuriser, []
    xp = featuriser.xp
    if unlabelled:
        shares.append(xp.take(unlabelled.df, raw.numbers) / xp.total(unlabelled.df))
    if vectors:
        frequencies = xp.floats([0.0, *vectors.table.frequencies])
        shares.append(xp.take(frequencies, xp.take(vectors.places, raw.numbers) + 1))
    if not shares:
        return 0.0
    columns, words = xp.zeros(featuriser.width), xp.arange(featuriser.words.width)
    xp.put(columns, words, xp.take(sum(shares[1:], shares[0]), words // featuriser.template.slots))
    return xp.table(columns, 1)
