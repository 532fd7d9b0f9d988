"""Counts to a fitted model. Under 'auto' smoothing, held-out texts settle every choice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..backends.counting import Block
from ..backends.protocol import Array
from ..errors import CorpusError
from ..features.counts import Counts
from ..features.evidence import Evidence
from ..maxent.calibration import Calibration
from ..maxent.dual import DualSolver
from ..maxent.fit import run
from ..maxent.model import MaxentModel
from ..maxent.multi_label_calibration import best_threshold
from ..maxent.prior import WIDTHS, converge, solver_for, widening
from ..maxent.sharing import problem_for
from ..maxent.smoothing import Smoothing, resolve_smoothing
from ..maxent.targets import targets_of
from ..recipe import Recipe
from ..support.progress import Reporter, reported, silent
from ..validation.out_of_fold import Learnt, out_of_fold
from ..validation.splits import is_small, validation_split, validation_tests
from .choices import fit_choice
from .featurising import featurise
from .fitted import Choice, Fitted
from .labelling import suited
from .sizing import uses_shortlists
from .trials import Examiner, Trial

# The levels of trust to try for each hint, the usual one first.
_LEVELS = {"names": (1.0,), "vectors": (0.6, 0.25), "unlabelled": (2.0, 0.8)}
# The gain that each hint must show, in standard errors. A few labels can seldom prove one, so
# guesses and descriptions are used unless they do harm. Vectors either help a lot, as with topics,
# or mislead, as with sentiment, where a word and its opposite are alike.
_NEEDED = {"names": -1.0, "vectors": 1.0, "unlabelled": -1.0}
_CLEARLY = 1.0  # standard errors, by which another level must beat the usual one
_NO_ROOM_TO_GAIN = 0.95  # an accuracy


def fit_counts(
    counts: Counts,
    recipe: Recipe,
    progress: Reporter = silent,
    *,
    only: Array | None = None,
    last_use: bool = False,
    choice: Choice | None = None,
    quick: bool = False,
) -> Fitted:
    """`only` and `last_use` are as for `featurise`. An earlier fit's `choice` spares the search
    for one. `quick` spares a small corpus its folds, at the cost of its calibration."""
    recipe = suited(recipe, counts)
    counts, smoothing = as_trained(counts, recipe), resolve_smoothing(recipe.smoothing)
    if not smoothing.automatic:
        threshold = _held_out_threshold(counts, recipe, only) if counts.label_sets else 0.0
        fitted = _as_told(recipe, only, progress, counts, last_use)
        fitted = fitted._replace(calibration=Calibration(threshold=threshold))
    elif (
        counts.hints.vectors
        or counts.hints.unlabelled
        or uses_shortlists(counts, recipe)
        or (is_small(counts) and (choice or not quick))
    ):
        fitted = _by_trials(counts, recipe, progress, only, choice, quick)
    else:
        fitted = _on_the_way(counts, recipe, progress, only, last_use)
    return fitted._replace(copies=counts.copies())


def as_trained(counts: Counts, recipe: Recipe) -> Counts:
    """'auto' smoothing merges repeated texts. Any other takes each document at its word."""
    counts = counts.weighed()
    return counts.merged() if resolve_smoothing(recipe.smoothing).automatic else counts


def learn(recipe: Recipe, progress: Reporter, counts: Counts) -> Learnt:
    """What `train` would give, for `out_of_fold`."""
    return fit_counts(counts, recipe, progress, last_use=True).learnt()


def _as_told(
    recipe: Recipe, only: Array | None, progress: Reporter, counts: Counts, last_use: bool = True
) -> Fitted:
    featuriser, numbers, events, _ = featurise(counts, recipe, (), only, last_use)
    smoothing = resolve_smoothing(recipe.smoothing)
    problem = problem_for(events, smoothing, counts.xp, recipe.level_separator)
    weights = run(problem, recipe.trainer, recipe.iterations, recipe.tolerance, progress)
    return Fitted(featuriser, numbers, problem, problem.by_label(weights), smoothing.variance)


def _held_out_threshold(counts: Counts, recipe: Recipe, only: Array | None) -> float:
    """A model is surer of its training documents than of new ones, so it takes a second fit."""
    xp, rows = counts.xp, validation_split(counts)
    if not rows:
        return 0.5
    answers = out_of_fold(
        counts, [rows], lambda part: _as_told(recipe, only, silent, part).learnt()
    )
    p = xp.floats([each for row in rows for each in answers[row].distribution])
    truth = [counts.outcomes[row] for row in rows]
    targets = targets_of(truth, counts.label_sets, len(counts.labels), Smoothing(), xp)
    return best_threshold(p, xp.flat(targets), xp)


def _by_trials(
    counts: Counts,
    recipe: Recipe,
    progress: Reporter,
    only: Array | None,
    choice: Choice | None,
    quick: bool,
) -> Fitted:
    """Each choice is tried out of fold, so no guess is ever made with a label that judges it."""
    tests = [] if choice and quick else validation_tests(counts)
    examiner = Examiner(counts, recipe, sorted(row for rows in tests for row in rows))
    lean = replace(counts, hints=counts.hints.for_trials())

    def attempt(tried: Choice) -> Trial:
        def learn_part(training: Counts) -> Learnt:
            return fit_choice(tried, recipe, only, silent, training).learnt()

        steps = reported(tests, f"trying {tried.describe()}", progress)
        found = out_of_fold(lean, steps, learn_part, _scores_and_evidence)
        scores, evidence = zip(*map(found.__getitem__, examiner.rows), strict=True)
        table = counts.xp.floats([score for row in scores for score in row])
        return examiner.trial(counts.xp.table(table, len(counts.labels)), evidence)

    offered = [hint for hint in _LEVELS if getattr(counts.hints, hint)]
    trial, gains = None, {hint: {"used": True} for hint in offered}
    try:
        if tests and choice:
            trial = attempt(choice)
        elif tests:
            choice, trial, gains = _search(offered, attempt, counts)
    except CorpusError:  # a fold of a tiny corpus may have no term left
        pass
    choice = choice or Choice(WIDTHS[-1], **{hint: _LEVELS[hint][0] for hint in offered})
    fitted = examiner.calibrated(fit_choice(choice, recipe, only, progress, counts), trial)
    return fitted._replace(folds=len(tests) if trial and is_small(counts) else 0, hints=gains)


def _search(
    offered: Sequence[str], attempt: Callable[[Choice], Trial], counts: Counts
) -> tuple[Choice, Trial, dict[str, dict[str, Any]]]:
    """Choose the prior, then take up the hints one by one, and note what each one adds."""

    def best_of(choices: Sequence[Choice]) -> tuple[Choice, Trial]:
        trials = zip(choices, map(attempt, choices), strict=True)
        return min(trials, key=lambda pair: counts.xp.total(pair[1].losses))

    (choice, trial), gains = best_of(list(map(Choice, WIDTHS))), {}
    for hint in offered:
        rival, *others = (choice._replace(**{hint: level}) for level in _LEVELS[hint])
        its_trial = attempt(rival)
        for other in others:
            if (found := attempt(other)).gain_over(its_trial, counts) > _CLEARLY:
                rival, its_trial = other, found
        used = _is_used(hint, trial, its_trial, counts)
        gains[hint] = _gain(used, trial, its_trial)
        if used:
            choice, trial = rival, its_trial
    return choice, trial, gains


def _is_used(hint: str, without: Trial, with_it: Trial, counts: Counts) -> bool:
    names, vectors = counts.hints.names, counts.hints.vectors
    needed = _NEEDED[hint]
    if hint == "names" and names and names.described and with_it.accuracy >= without.accuracy:
        return True  # their worth is in words that no document has, which no trial can show
    if hint == "names" and names and not (names.described or vectors):
        needed = 0.0  # they came unasked. With vectors, a name says more than its own trial shows
    elif without.accuracy >= _NO_ROOM_TO_GAIN:
        needed = min(needed, -0.5)
    return with_it.gain_over(without, counts) > needed


def _gain(used: bool, without: Trial, with_it: Trial) -> dict[str, Any]:
    return {"used": used, "without": round(without.accuracy, 4), "with": round(with_it.accuracy, 4)}


def _scores_and_evidence(learnt: Learnt, block: Block) -> list[tuple[list[float], Evidence]]:
    featuriser, model = learnt.featuriser, learnt.model
    assert isinstance(model, MaxentModel)
    scores = featuriser.xp.to_rows(model.table_of_scores(featuriser.rows(block), featuriser.xp))
    return list(zip(scores, featuriser.each_evidence(block), strict=True))


def _on_the_way(
    counts: Counts, recipe: Recipe, progress: Reporter, only: Array | None, last_use: bool
) -> Fitted:
    """One solver answers for the held-out rows on its way, and then takes them in. On a large
    corpus that saves every further fit."""
    held_out, xp = validation_split(counts), counts.xp
    examiner = Examiner(counts, recipe, held_out)
    featuriser, numbers, events, found = featurise(counts, recipe, held_out, only, last_use)
    problem = problem_for(events, resolve_smoothing(recipe.smoothing), xp, recipe.level_separator)
    evidence = list(map(dict(zip(held_out, found, strict=True)).__getitem__, examiner.rows))

    def tried(solver: DualSolver) -> tuple[Trial, DualSolver]:
        selection = solver.accumulator.select(xp.integers(examiner.rows))
        return examiner.trial(solver.accumulator.scores(selection), evidence), solver

    trial, gains, rows = None, {}, xp.arange(len(events))
    if held_out:
        is_training = xp.zeros(len(counts)) + 1
        xp.put(is_training, xp.integers(held_out), xp.zeros(len(held_out)))
        solvers = widening(problem, xp.nonzero(is_training), progress)
        trial, solver = min(map(tried, solvers), key=lambda pair: xp.total(pair[0].losses))
        if len(events) > len(counts):  # the names are the last events
            named = solver.loosened(solver.variance)
            named.sweep(rows[len(counts) :])
            its_trial, _ = tried(named)
            gains["names"] = _gain(_is_used("names", trial, its_trial, counts), trial, its_trial)
            if gains["names"]["used"]:
                trial, solver = its_trial, named
            else:
                rows = rows[: len(counts)]
    else:
        solver = solver_for(problem, WIDTHS[-1])
    converge(solver, rows, recipe.iterations, recipe.tolerance, progress)
    table = problem.by_label(solver.weights())
    fitted = Fitted(featuriser, numbers, problem, table, solver.variance, hints=gains)
    return examiner.calibrated(fitted, trial)
