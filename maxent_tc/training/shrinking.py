"""Fit a model into a byte budget: keep the terms that matter most, refit, and round coarsely."""

from __future__ import annotations

import math
import re
from array import array
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from ..backends.protocol import Array
from ..errors import RecipeError
from ..features.counts import Counts
from ..features.featuriser import Vocabulary
from ..features.hints import Hints
from ..recipe import Recipe
from ..storage.contents import Header, Parameters
from ..storage.file import encode
from ..support.progress import Progress, Reporter
from ..validation.out_of_fold import Learnt, judge, out_of_fold
from ..validation.sketch import sketch_of
from ..validation.splits import is_small, validation_tests
from .fitted import SCORE_ERROR, Choice, Fitted
from .fitting import fit_counts
from .packing import pack, script_table, validation_figures

# Rounding that moves scores by this much costs less accuracy than the terms that it makes room for.
_COARSE_ERROR = 0.3
_ROUNDING_STEPS = 5
_FEWEST_TERMS, _BYTES_FOR_A_TERM, _BYTES_TO_SPARE = 10, 6, 250
_ROOM_FOR_SKETCH = 1.04
_UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3, "ki": 2**10, "mi": 2**20, "gi": 2**30}


# Adds to a header whatever else is saved, which has to fit in the budget too.
Finish = Callable[[Header], Header]


class _Packed(NamedTuple):
    fitted: Fitted
    error: float
    header: Header
    parameters: Parameters
    size: int


def parse_size(size: int | str) -> int:
    """Bytes, from a number or from text such as "200KB". A KB is 1,000 bytes, a KiB 1,024."""
    pattern = r"([0-9]{1,15}(?:\.[0-9]+)?) ?((?:[kmg]i?)?)b?"
    match = re.fullmatch(pattern, str(size).strip().lower())
    if not match:
        raise RecipeError(f"a size is a number of bytes, or such as 200KB or 1.5MB, not {size!r}")
    return int(Fraction(match[1]) * _UNITS[match[2]])


def fit_within(
    counts: Counts, recipe: Recipe, budget: int, progress: Reporter, finish: Finish
) -> tuple[Header, Parameters]:
    """What shrinking costs is measured by doing all of it without the documents that judge it."""
    counts = replace(counts, whole_tables=True)
    full = fit_counts(counts, recipe, progress)
    whole = _packed(recipe, full, SCORE_ERROR, {}, sketch_of(counts.checksums), finish)
    figures: dict[str, Any] = {"full_size": whole.size} | (
        {"hints": full.hints} if full.hints else {}
    )
    tests, trials = validation_tests(counts), list[Fitted]()

    def learn_whole(training: Counts) -> Learnt:
        trials.append(fit_counts(training, recipe, choice=full.choice, quick=True))
        return trials[-1].learnt()

    def learn_shrunk(training: Counts) -> Learnt:
        small = _shrunk(training, recipe, trials.pop(0), budget, figures, finish, quick=True)
        return small.fitted.learnt(small.error)

    if tests:
        progress(Progress("measuring the cost of shrinking", 0))
        before = judge(counts, out_of_fold(counts, tests, learn_whole))
        # The trials carry figures too, or they would have more room than the model they stand for.
        figures |= validation_figures(before, counts.labels) | {"full_accuracy": before.accuracy}
        figures |= {"folds": len(tests)} if is_small(counts) else {}
    _require_room(whole, counts.hints, figures, budget)
    if tests:
        after = judge(counts, out_of_fold(counts, tests, learn_shrunk))
        figures |= validation_figures(after, counts.labels)
    progress(Progress("shrinking", 0))
    small = _shrunk(counts, recipe, full, budget, figures, finish)
    return small.header, small.parameters


def fit_unmeasured(
    counts: Counts, recipe: Recipe, budget: int | None, choice: Choice | None = None
) -> tuple[Fitted, float]:
    """The model that `train` would give, and the error to round it to. With a `choice`, it is
    left for the caller to calibrate."""
    full = fit_counts(counts, recipe, choice=choice, quick=bool(choice))
    if budget is None:
        return full, SCORE_ERROR
    small = _shrunk(counts, recipe, full, budget, {}, lambda header: header, bool(choice))
    return small.fitted, small.error


def _packed(
    recipe: Recipe,
    fitted: Fitted,
    error: float,
    figures: Mapping[str, Any],
    sketch: str,
    finish: Finish,
) -> _Packed:
    header, parameters = pack(recipe, fitted, error)
    header = finish(header._replace(training={**header.training, **figures}, sketch=sketch))
    return _Packed(fitted, error, header, parameters, len(encode(header, parameters)))


def _require_room(whole: _Packed, hints: Hints, figures: Mapping[str, Any], budget: int) -> None:
    header, ((terms, punctuation, statistics), weights, _) = whole.header, whole.parameters
    no_terms = Vocabulary([], punctuation[:0], {name: c[:0] for name, c in statistics.items()})
    fewest = [term for term, _ in _ranked_terms(whole, hints)[:_FEWEST_TERMS]]
    for_terms = sum(
        len(term.encode("utf-8", "surrogatepass")) + _BYTES_FOR_A_TERM + len(weights) // len(terms)
        for term in fewest
    )
    header = header._replace(training={**header.training, **figures}, sketch="")
    header = header._replace(script_table=script_table(header.recipe, fewest))
    empty = len(encode(header, Parameters(no_terms, weights[:0])))
    smallest = math.ceil((empty + for_terms + _BYTES_TO_SPARE) * _ROOM_FOR_SKETCH / 100) * 100
    if budget < smallest:
        raise RecipeError(
            f"no model fits in {budget:,} bytes: with this recipe and these labels, "
            f"the smallest is {smallest} bytes"
        )


def _shrunk(
    counts: Counts,
    recipe: Recipe,
    full: Fitted,
    budget: int,
    figures: Mapping[str, Any],
    finish: Finish,
    quick: bool = False,
) -> _Packed:
    sketch = sketch_of(counts.checksums, budget)
    best = _packed(recipe, full, _COARSE_ERROR, figures, sketch, finish)
    while best.size > budget:
        ranked = _ranked_terms(best, counts.hints)
        if len(ranked) == 1:
            raise RecipeError(f"no model fits in {budget:,} bytes: the smallest is {best.size}")
        # The terms that stay have the larger weights, and so take more than their share. A long
        # way down is taken in steps, as a refit changes which terms matter.
        share = 0.9 * min(budget / _size_on_any_backend(best), 1)
        kept = max(int(len(ranked) * max(share, 0.25)), 1)
        # In order of spelling, the terms pack better.
        only = counts.xp.integers([number for _, number in sorted(ranked[:kept])])
        refitted = fit_counts(counts, recipe, only=only, choice=full.choice, quick=quick)
        best = _packed(recipe, refitted, _COARSE_ERROR, figures, sketch, finish)

    # Spend what is left on finer weights.
    too_fine, fits, error = SCORE_ERROR, _COARSE_ERROR, SCORE_ERROR
    for _ in range(_ROUNDING_STEPS):
        finer = _packed(recipe, best.fitted, error, figures, sketch, finish)
        if finer.size > budget:
            too_fine = error
        elif error == SCORE_ERROR:
            return finer
        else:
            best, fits = finer, error
        error = math.sqrt(too_fine * fits)
    return best


def _size_on_any_backend(packed: _Packed) -> int:
    """Each backend lists the terms in its own order, and some orders pack better than others."""
    header, ((terms, punctuation, statistics), weights, _) = packed.header, packed.parameters
    order, marks = sorted(range(len(terms)), key=terms.__getitem__), set(punctuation)
    width = header.recipe.parsed_template.slots * len(header.labels)
    rows = array("h")
    for term in order:
        rows += weights[term * width : (term + 1) * width]
    spelt = Vocabulary(
        sorted(terms),
        array("i", (place for place, term in enumerate(order) if term in marks)),
        {name: array(c.typecode, map(c.__getitem__, order)) for name, c in statistics.items()},
    )
    parameters = Parameters(spelt, rows + weights[len(rows) :])
    # Stand-ins for what else in the header depends on the backend, if only in its last digits.
    figures = {**header.training, "backend": "any", "full_size": 0}
    return len(encode(header._replace(step=1 / 7, doubt=0.0, training=figures), parameters))


def _ranked_terms(packed: _Packed, hints: Hints) -> list[tuple[str, int]]:
    """With their numbers, by how far each sets the labels' scores apart in training, most first."""
    fitted, slots = packed.fitted, packed.header.recipe.parsed_template.slots
    problem, xp = fitted.problem, fitted.problem.xp
    use = abs(problem.plain_matrix.expectations(problem.event_weights))[: len(fitted.weights)]
    use = use + _use_elsewhere(fitted, hints) * xp.total(use)
    centred = fitted.weights
    if not problem.events.label_sets:  # what all labels share cancels
        centred = centred - xp.row_sums(centred) / problem.labels
    by_column = xp.flat(use * xp.row_sums(centred * centred))
    numbers = xp.to_array(fitted.numbers, "q")
    worth = xp.row_sums(xp.table(by_column[: len(numbers) * slots], slots))
    # Ties are common, and go by spelling: the numbers and the last digits depend on the backend.
    rounded = (float(f"{value:.3g}") for value in xp.to_array(worth, "d"))
    ranked = sorted(
        zip(rounded, packed.parameters.vocabulary.terms, numbers, strict=True), reverse=True
    )
    return [(term, number) for _, term, number in ranked]


def _use_elsewhere(fitted: Fitted, hints: Hints) -> Array | float:
    """Each column's share of the unlabelled text, and of the text that the vectors came from.
    These speak for the terms that no labelled document has."""
    featuriser, xp, shares = fitted.featuriser, fitted.featuriser.xp, []
    if hints.unlabelled:
        shares.append(xp.take(hints.unlabelled.df, fitted.numbers) / xp.total(hints.unlabelled.df))
    if hints.vectors:
        frequencies = xp.floats([0.0, *hints.vectors.table.frequencies])
        shares.append(xp.take(frequencies, xp.take(hints.vectors.places, fitted.numbers) + 1))
    if not shares:
        return 0.0
    columns, words = xp.zeros(featuriser.width), xp.arange(featuriser.words.width)
    xp.put(columns, words, xp.take(sum(shares[1:], shares[0]), words // featuriser.template.slots))
    return xp.table(columns, 1)
