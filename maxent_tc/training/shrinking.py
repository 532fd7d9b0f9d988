"""Fit a model into a byte budget: keep the terms that matter most, refit, and round coarsely."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..backends.protocol import Array
from ..errors import RecipeError
from ..features.auxiliary import Auxiliary
from ..features.dataset import Dataset
from ..features.featuriser import Vocabulary
from ..recipe import Recipe
from ..storage.contents import Header, Parameters
from ..storage.file import encode
from ..support.progress import Progress, Reporter, reported, silent
from ..validation.sketch import sketch_of
from ..validation.splits import Folds
from .calibrating import Calibrated, FoldScores, calibrate, trial_of
from .packing import Packer, packer_for, script_table
from .procedure import Candidate, learn, solutions
from .raw_model import SCORE_ERROR, RawModel
from .solving import Solution
from .terms import terms_of

# Rounding that moves scores by this much costs less accuracy than the terms that it makes room for.
_COARSE_ERROR = 0.3
_ROUNDING_STEPS = 5
_FEWEST_TERMS, _BYTES_FOR_A_TERM, _BYTES_TO_SPARE = 10, 6, 250
_ROOM_FOR_SKETCH = 1.04


class Shrunk(NamedTuple):
    raw: RawModel
    score_error: float
    calibrated: Calibrated
    packer: Packer


def learn_within(
    budget: int,
    data: Dataset,
    recipe: Recipe,
    folds: Folds,
    progress: Reporter,
    keep: bool,
    precision: float | None,
    columns: Mapping[str, str],
) -> Shrunk:
    """The whole model chooses the candidate. Each fold then shrinks it without its validation
    rows, so the calibration and the figures are those of the small model."""
    candidate, whole, calibrated = learn(data.copy(), recipe, folds, progress, keep)
    packer = packer_for(data, recipe, calibrated, None, columns)
    figures = {"full_size": _size(packer, whole, SCORE_ERROR)}
    if calibrated.answers:
        figures["full_accuracy"] = packer.figures["validation"]["accuracy"]

    def within_budget(own: Packer) -> Packer:
        sketch = sketch_of(data.checksums, budget)
        return own._replace(figures={**own.figures, **figures}, sketch=sketch)

    packer = within_budget(packer)
    _require_room(*packer.pack(whole), budget)
    if _size(packer, whole, SCORE_ERROR) + _BYTES_TO_SPARE <= budget:
        packer = within_budget(packer_for(data, recipe, calibrated, precision, columns))
        return Shrunk(whole, SCORE_ERROR, calibrated, packer)

    def scores_in(held_out: Sequence[int]) -> FoldScores:
        solution, error = _shrunk(budget, data, recipe, candidate, packer, held_out)
        found, calibration = FoldScores.of(solution, keep), packer.calibration
        assert solution.features.validation
        model = solution.raw_model().rounded(calibration, error)
        scores = model.table_of_scores(solution.features.validation.contexts, data.counts.xp)
        return found._replace(scores=scores / calibration.temperature)

    scores = list(map(scores_in, reported(folds, "measuring the cost of shrinking", progress)))
    trial = trial_of(data, recipe, scores) if folds else None
    calibrated = calibrate(data, recipe, trial)._replace(gains=calibrated.gains)
    packer = within_budget(packer_for(data, recipe, calibrated, precision, columns))
    progress(Progress("shrinking", 0))
    solution, error = _shrunk(budget, data, recipe, candidate, packer, ())
    return Shrunk(solution.raw_model(), error, calibrated, packer)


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
    recipe: Recipe,
    candidate: Candidate,
    packer: Packer,
    held_out: Sequence[int],
) -> tuple[Solution, float]:
    """A solution that fits in the budget, and the error to round it to."""
    xp = data.counts.xp
    while True:
        [solution] = solutions(data.copy(), recipe, candidate, [candidate.width], held_out, silent)
        raw, terms = solution.raw_model(), candidate.terms
        if (size := _size(packer, raw, _COARSE_ERROR)) <= budget:
            return solution, _finest_error(budget, packer, raw)
        if len(terms.numbers) == 1:
            raise RecipeError(f"no model fits in {budget:,} bytes: the smallest is {size}")
        # The terms that stay have the larger weights, and so take more than their share. A long
        # way down is taken in steps, as a refit changes which terms matter. The share is rounded,
        # so that a few bytes' difference between backends does not change it.
        share = max(0.9 * math.floor(20 * budget / size) / 20, 0.25)
        ranked = _ranked_terms(solution, raw, candidate.auxiliary)
        kept = xp.integers(sorted(ranked[: max(int(len(ranked) * share), 1)]))
        fewer = terms_of(data, xp.take(terms.numbers, kept), xp.take(terms.needed, kept))
        candidate = candidate._replace(terms=fewer)


def _finest_error(budget: int, packer: Packer, raw: RawModel) -> float:
    """Spend what is left of the budget on finer weights."""
    too_fine, fits = SCORE_ERROR, _COARSE_ERROR
    if _size(packer, raw, too_fine) <= budget:
        return too_fine
    for _ in range(_ROUNDING_STEPS):
        error = math.sqrt(too_fine * fits)
        too_fine, fits = (error, fits) if _size(packer, raw, error) > budget else (too_fine, error)
    return fits


def _ranked_terms(solution: Solution, raw: RawModel, auxiliary: Auxiliary) -> list[int]:
    """Their places, by how far each sets the labels' scores apart in training, most first."""
    problem, xp, terms = solution.problem, solution.problem.xp, raw.counter.terms(raw.numbers)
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
