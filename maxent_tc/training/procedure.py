"""The one training procedure: select a prior, solve, and calibrate."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..features.dataset import Dataset
from ..maxent.problem import WarmStart
from ..maxent.smoothing import Smoothing
from ..policy import Policy
from ..support.progress import Reporter, as_stage, reported, silent
from ..validation.out_of_fold import CountClassifier
from ..validation.splits import Folds, is_small
from .featurising import Features, featurise
from .held_out import Calibrated, FoldScores, HeldOutScores, calibrate, pooled, scores_of
from .plan import Plan
from .raw_model import RawModel
from .sizing import uses_shortlists
from .solving import solve

# In standard errors. A few texts' loss rises by chance, and most corpora suit a wide prior.
_CLEAR_RISE = 1.0


class Selection(NamedTuple):
    prior: Smoothing
    held_out: HeldOutScores | None = None  # under that prior, if there are folds
    warm_start: WarmStart | None = None  # for solving with all the rows


class Learnt(NamedTuple):
    prior: Smoothing
    raw: RawModel
    calibrated: Calibrated

    def without_caution(self) -> Learnt:
        """Noise and caution put a floor under every label, which would hide the worst."""
        bare = self.calibrated.calibration._replace(noise=0.0, usual=None)
        return self._replace(calibrated=self.calibrated._replace(calibration=bare))

    def classifier(self) -> CountClassifier:
        raw, calibration = self.raw, self.calibrated.calibration
        policy = Policy(raw.labels, self.calibrated.threshold, calibration.link.several)
        return CountClassifier(raw.featuriser, raw.rounded(calibration), raw.numbers, policy)


def learn(data: Dataset, plan: Plan, folds: Folds, progress: Reporter = silent) -> Learnt:
    """It takes what `prepared` gives, and uses up the counts."""
    prior, held_out, warm_start = select(data, plan, folds, progress)
    raw = solve(featurise(data, plan), plan, prior, warm_start, progress).raw_model()
    return Learnt(prior, raw, calibrate(data, plan, held_out))


def select(data: Dataset, plan: Plan, folds: Folds, progress: Reporter = silent) -> Selection:
    """Choose the prior, and score every fold under it."""
    if not folds:  # so few texts leave no room for noisy labels to show
        return Selection(plan.priors[-1])
    progress = as_stage("validating", progress)
    # One fold of a large corpus is enough to choose by, and all at once would fill the memory.
    choosing, others = (folds, []) if is_small(data) else (folds[:1], folds[1:])
    prior, held_out, warm_starts = _best_on_path(data, plan, choosing, progress)
    for rows in reported(others, "validating", progress):
        split = featurise(data.copy(), plan, rows)
        scores, _ = _score_fold(split, plan, prior, None, progress)
        held_out = pooled(data, plan, [*held_out.folds, scores])
    # A fixed prior's model must not depend on whether it was validated. Shortlists differ by fold.
    is_alike = plan.adapts and not uses_shortlists(data, plan)
    return Selection(prior, held_out, warm_starts[0] if is_alike else None)


class _Tried(NamedTuple):
    prior: Smoothing
    held_out: HeldOutScores
    warm_starts: Sequence[WarmStart]  # where each fold's trainer ended


def _best_on_path(data: Dataset, plan: Plan, folds: Folds, progress: Reporter) -> _Tried:
    """Walk from the narrowest prior towards the widest, and stop at a clear rise in the loss."""
    splits = [featurise(data.copy(), plan, rows) for rows in folds]

    def tried(prior: Smoothing, starts: Sequence[WarmStart | None]) -> _Tried:
        pairs = zip(splits, starts, strict=True)
        found = (_score_fold(split, plan, prior, start, progress) for split, start in pairs)
        scores, ends = zip(*found, strict=True)
        return _Tried(prior, pooled(data, plan, scores), ends)

    best = tried(plan.priors[0], [None] * len(splits))
    for prior in plan.priors[1:]:
        wider = tried(prior, best.warm_starts)
        if wider.held_out.gain_over(best.held_out, data.counts.xp) < -_CLEAR_RISE:
            break
        best = wider
    return best


def _score_fold(
    split: Features, plan: Plan, prior: Smoothing, start: WarmStart | None, progress: Reporter
) -> tuple[FoldScores, WarmStart]:
    """Solve without the fold's rows, and score them."""
    fit = solve(split, plan, prior, start, progress)
    return scores_of(fit, plan), fit.solution.warm_start()
