"""The one training procedure: select, solve, calibrate.

Each candidate is trained without the validation rows of each fold, and scores them. The one whose
scores fit best is then trained on all the rows, and its validation scores calibrate it. A hold-out
is one fold, and a fixed prior is one candidate.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..backends.protocol import Array
from ..features.auxiliary import Auxiliary
from ..features.dataset import Dataset
from ..maxent.smoothing import resolve_smoothing
from ..policy import Policy
from ..recipe import Recipe
from ..support.progress import Reporter, reported, silent
from ..validation.out_of_fold import CountClassifier
from ..validation.significance import standard_errors
from ..validation.splits import Folds, is_small, validation_folds
from .calibrating import Calibrated, FoldScores, Trial, calibrate, trial_of
from .featurising import featurise, with_shortlists
from .labels import require_outcomes, suited
from .raw_model import RawModel
from .sizing import uses_shortlists
from .solving import WIDTHS, Solution, solve, stop_early
from .terms import Terms, choose_terms

GUESS_WEIGHTS = (0.1, 0.3)  # of a guessed text: at 1, a poor teacher's mistakes are learnt too
_CLEARLY_WORSE = -1.0  # standard errors: a few labels can seldom prove a gain, but can show harm


class Candidate(NamedTuple):
    auxiliary: Auxiliary  # what it learns from besides the documents
    terms: Terms
    width: float  # of the prior


class Validated(NamedTuple):
    candidate: Candidate
    trial: Trial | None  # None if there are no folds
    solution: Solution | None = None  # if its solver can go on with the validation rows

    @property
    def losses(self) -> Array:
        assert self.trial
        return self.trial.losses


class Trained(NamedTuple):
    """The results of the three steps: select, solve and calibrate."""

    candidate: Candidate
    raw: RawModel
    calibrated: Calibrated

    def without_caution(self) -> Trained:
        """Noise and caution put a floor under every label, which would hide the worst."""
        bare = self.calibrated.calibration._replace(noise=0.0, usual=None)
        return self._replace(calibrated=self.calibrated._replace(calibration=bare))

    def classifier(self) -> CountClassifier:
        raw, calibration = self.raw, self.calibrated.calibration
        policy = Policy(raw.labels, self.calibrated.threshold, calibration.link.several)
        return CountClassifier(raw.featuriser, raw.rounded(calibration), raw.numbers, policy)


def learn(
    data: Dataset, recipe: Recipe, folds: Folds, progress: Reporter = silent, keep: bool = False
) -> Trained:
    """It takes what `prepared` gives, and uses up the counts. `keep` keeps each fold's weights."""
    (candidate, trial, solution), gains = _select(data, recipe, folds, progress, keep)
    if solution and solution.solver:
        every_row = data.counts.xp.arange(len(solution.problem.targets))
        stop_early(solution.solver, every_row, progress, recipe)
    else:
        [solution] = solutions(data, recipe, candidate, [candidate.width], (), progress)
    if guessed := data.auxiliary.guessed:
        gains["guessed"] |= guessed.figures
    if guessed := candidate.auxiliary.guessed:
        gains["guessed"]["weight"] = guessed.weight
    calibrated = calibrate(data, recipe, trial)
    return Trained(candidate, solution.raw_model(), calibrated._replace(gains=gains))


def prepared(data: Dataset, recipe: Recipe) -> tuple[Dataset, Recipe]:
    """'auto' smoothing merges repeated texts. Any other takes each document at its word."""
    data = data.weighed()
    require_outcomes(data.targets)
    if not (data.auxiliary.supplied or is_small(data)):  # the labels' names help only a few texts
        data = replace(data, auxiliary=Auxiliary())
    automatic = resolve_smoothing(recipe.smoothing).automatic
    return data.merged() if automatic else data, suited(recipe, data.targets)


def needs_validation(recipe: Recipe) -> bool:
    """A fixed prior leaves nothing to choose, unless there is a threshold to find."""
    return resolve_smoothing(recipe.smoothing).automatic or recipe.multi_label


def as_train_would(recipe: Recipe, progress: Reporter, data: Dataset) -> Trained:
    """For the folds of an experiment."""
    data, recipe = prepared(data, recipe)
    return learn(data, recipe, validation_folds(data) if needs_validation(recipe) else [], progress)


def solutions(
    data: Dataset,
    recipe: Recipe,
    candidate: Candidate,
    widths: Sequence[float],
    held_out: Sequence[int],
    progress: Reporter,
) -> Iterator[Solution]:
    """Featurise once, and solve under each of these priors."""
    data = replace(data, auxiliary=candidate.auxiliary)
    sparse = uses_shortlists(data, recipe)
    features = featurise(data, recipe, candidate.terms, held_out)
    if data.auxiliary.vectors or data.auxiliary.unlabelled:
        from .few_labels.solving import solve_with_auxiliary

        return solve_with_auxiliary(data, features, recipe, widths, progress)
    return solve(with_shortlists(features) if sparse else features, recipe, widths, progress)


def _select(
    data: Dataset, recipe: Recipe, folds: Folds, progress: Reporter, keep: bool
) -> tuple[Validated, dict[str, Any]]:
    """Choose the prior. Then take up any auxiliary data, and note what each kind adds."""
    given, automatic = data.auxiliary, resolve_smoothing(recipe.smoothing).automatic
    unasked = Auxiliary(given.names if given.names and not given.names.described else None)
    to_try = [kind for kind in given.kinds() if kind not in unasked.kinds()]
    if not folds:
        untested = _candidates(data, recipe, given, WIDTHS[-1])[0]
        return Validated(untested, None), {kind: {"used": True} for kind in to_try}

    [candidate], xp = _candidates(data, recipe, unasked, WIDTHS[-1]), data.counts.xp
    best = _best(data, recipe, candidate, WIDTHS if automatic else [1.0], folds, progress, keep)
    gains = {}
    for kind in to_try:
        more = best.candidate.auxiliary._replace(**{kind: getattr(given, kind)})
        rivals = (
            _best(data, recipe, own, [own.width], folds, progress, keep)
            for own in _candidates(data, recipe, more, best.candidate.width)
        )
        rival = min(rivals, key=lambda own: xp.total(own.losses))
        differences = xp.to_array(best.losses - rival.losses, "d")
        without, with_it = (calibrate(data, recipe, each.trial).score() for each in (best, rival))
        used = with_it >= without or standard_errors(differences) > _CLEARLY_WORSE
        gains[kind] = {"used": used, "without": without, "with": with_it}
        best = rival if used else best
    return best, gains


def _candidates(
    data: Dataset, recipe: Recipe, auxiliary: Auxiliary, width: float
) -> list[Candidate]:
    """Each way to learn from this auxiliary data. Only guesses that have no weight yet leave a
    choice, and as noisy labels they need the narrow prior."""
    terms = choose_terms(replace(data, auxiliary=auxiliary), recipe.cutoff)
    guessed = auxiliary.guessed
    if not guessed or guessed is not data.auxiliary.guessed:
        return [Candidate(auxiliary, terms, width)]
    ways = (auxiliary._replace(guessed=guessed._replace(weight=own)) for own in GUESS_WEIGHTS)
    return [Candidate(own, terms, WIDTHS[0]) for own in ways]


def _best(
    data: Dataset,
    recipe: Recipe,
    candidate: Candidate,
    widths: Sequence[float],
    folds: Folds,
    progress: Reporter,
    keep: bool,
) -> Validated:
    """The candidate under the width of prior whose validation scores fit best."""
    # One fold holds out few rows, so its solver can simply go on with them. That saves a fit.
    goes_on = len(folds) == 1 and resolve_smoothing(recipe.smoothing).automatic
    goes_on &= not (keep or data.auxiliary.supplied or uses_shortlists(data, recipe))
    scores: dict[float, list[FoldScores]] = {width: [] for width in widths}
    unfinished: dict[float, Solution] = {}
    for held_out in reported(folds, "validating", progress):
        own = data if goes_on else data.copy()
        found = solutions(own, recipe, candidate, widths, held_out, _quietly(progress))
        for width, solution in zip(widths, found, strict=True):
            scores[width].append(FoldScores.of(solution, keep))
            unfinished |= {width: solution} if goes_on else {}
    trials = {width: trial_of(data, recipe, own) for width, own in scores.items()}
    width = min(trials, key=lambda width: data.counts.xp.total(trials[width].losses))
    return Validated(candidate._replace(width=width), trials[width], unfinished.get(width))


def _quietly(progress: Reporter) -> Reporter:
    """A fold's iterations count as the stage that they serve."""
    return lambda step: progress(step._replace(stage="validating", done=0, total=None))
