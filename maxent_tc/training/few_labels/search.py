"""Choose which of the auxiliary data to learn from, by what each does to the held-out texts."""

from __future__ import annotations

from dataclasses import replace
from operator import sub
from typing import Any, NamedTuple

from ...features.auxiliary import Auxiliary, Guessed
from ...features.dataset import Dataset
from ...maxent.targets import Targets
from ...support.progress import Reporter
from ...validation.answers import Answers
from ...validation.significance import standard_errors, wilson_interval
from ...validation.splits import Folds
from ..held_out import HeldOutScores, calibrate
from ..plan import Plan
from ..procedure import learn, select
from ..terms import choose_terms
from .featurising import with_auxiliary

GUESS_WEIGHTS = (0.1, 0.3)  # of a guessed text: at 1, a poor teacher's mistakes are learnt too
_CLEARLY_WORSE = -1.01  # standard errors: one more mistake alone makes just -1
_TOO_GOOD, _ENOUGH_TO_TELL = 0.99, 30  # a share of agreement, and checked texts

Gains = dict[str, dict[str, Any]]  # for each kind: whether it is used, and the scores either way


class _Candidate(NamedTuple):
    data: Dataset
    plan: Plan
    held_out: HeldOutScores

    def answers(self) -> Answers:
        answers = calibrate(self.data, self.plan, self.held_out).answers
        assert answers
        return answers


def choose_auxiliary(
    data: Dataset, plan: Plan, folds: Folds, progress: Reporter
) -> tuple[Dataset, Plan, Gains]:
    """Each kind is tried in turn, on top of those already taken, and is kept or left out."""
    given = data.auxiliary
    unasked = Auxiliary(given.names if given.names and not given.names.described else None)
    kinds = [kind for kind in given.kinds() if kind not in unasked.kinds()]

    def using(auxiliary: Auxiliary) -> tuple[Dataset, Plan]:
        helped = replace(data, auxiliary=auxiliary)
        terms = choose_terms(helped, plan.recipe.cutoff)
        return helped, replace(plan, terms=terms, extend=with_auxiliary)

    def tried(auxiliary: Auxiliary) -> _Candidate:
        helped, its_plan = using(auxiliary)
        prior, held_out, _ = select(helped, replace(its_plan, keeps_folds=False), folds, progress)
        assert held_out
        priors = its_plan.priors[: its_plan.priors.index(prior) + 1]  # the rest are no better
        return _Candidate(helped, replace(its_plan, priors=priors), held_out)

    gains: Gains = {kind: {"used": True} for kind in kinds}
    if not folds:
        data, plan = using(_ways(given, "guessed")[0])
    else:
        best = tried(unasked)
        for kind in kinds:
            more = best.data.auxiliary._replace(**{kind: getattr(given, kind)})
            if kind == "guessed" and more.guessed and _is_informed(more.guessed, best):
                untested = more.guessed._replace(weight=GUESS_WEIGHTS[0], informed=True)
                best = tried(more._replace(guessed=untested))
                gains[kind]["informed"] = True
                continue
            rival = min(map(tried, _ways(more, kind)), key=lambda each: each.held_out.loss)
            gains[kind] = _verdict(kind, best, rival)
            best = rival if gains[kind]["used"] else best
        data, plan, _ = best
    if given.guessed:
        gains["guessed"] |= given.guessed.figures
    if data.auxiliary.guessed:
        gains["guessed"]["weight"] = data.auxiliary.guessed.weight
    return data, plan, gains


def _is_informed(guessed: Guessed, unaided: _Candidate) -> bool:
    """Whether the teacher plainly learnt from checked texts that are not marked as seen. Its other
    guesses would then pass their labels on. One sign is that it gets nearly all of them right."""
    checked, agreed = guessed.figures["also_checked"], guessed.figures["agreed"]
    if checked >= _ENOUGH_TO_TELL and agreed >= _TOO_GOOD * checked:
        return True
    if guessed.seen:  # the user has said which
        return False
    # The other: a model of the checked texts foretells the guesses better than it does the truth.
    data, plan, _ = unaided
    model = learn(data.copy(), plan, []).classifier()
    guesses = Targets(guessed.labels, guessed.rows, range(len(guessed.rows)), ())
    if data.targets.link.several:
        labels = [{guessed.labels[c] for c in row if row[c] > 0.5} for row in guessed.rows]
    else:
        labels = [{guessed.labels[stratum]} for stratum in guesses.strata]
    found = model.predictions(data.counts, guessed.blocks)
    foretold = sum(set(ours.chosen) == theirs for ours, theirs in zip(found, labels, strict=True))
    right = unaided.answers().right()
    return wilson_interval(foretold, len(labels))[0] > wilson_interval(sum(right), len(right))[1]


def _verdict(kind: str, best: _Candidate, rival: _Candidate) -> dict[str, Any]:
    """A teacher may be of any quality, so guesses must lower the loss. The other kinds nearly
    always help, which a few labels can seldom prove. So they stay unless they clearly harm."""
    without, with_it = best.answers(), rival.answers()
    by_loss = rival.held_out.gain_over(best.held_out, best.data.counts.xp)
    by_answers = standard_errors(list(map(sub, with_it.right(), without.right())))
    used = by_loss > 0 if kind == "guessed" else max(by_loss, by_answers) > _CLEARLY_WORSE
    return {"used": used, "without": _score(without), "with": _score(with_it)}


def _score(answers: Answers) -> float:
    found = answers.figures()
    return round(found.micro.f1 if answers.multi_label else found.accuracy, 4)


def _ways(auxiliary: Auxiliary, kind: str) -> list[Auxiliary]:
    """To learn from this kind. Only guesses leave a choice, which is their weight."""
    if not (kind == "guessed" and (guessed := auxiliary.guessed)):
        return [auxiliary]
    return [auxiliary._replace(guessed=guessed._replace(weight=each)) for each in GUESS_WEIGHTS]
