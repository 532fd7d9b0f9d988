"""Cross-validate the whole of training, and find the threshold for a precision."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..classifier import Classifier
from ..errors import CorpusError, MaxentError, warn
from ..features.counts import Counts
from ..prediction import Policy, Prediction, decide
from ..recipe import Recipe
from ..storage.contents import Header
from ..support.progress import Reporter, reported
from ..validation.metrics import Evaluation
from ..validation.out_of_fold import Learnt, judge, out_of_fold
from ..validation.splits import fair_folds
from .fitted import Fitted
from .fitting import as_trained
from .packing import pack, validation_figures
from .shrinking import fit_unmeasured

_FOLDS = 5


class CrossValidation(NamedTuple):
    answers: Mapping[int, Prediction]  # by document, for one of each group of near-copies
    evaluation: Evaluation
    folds: int
    models: Mapping[int, Classifier]  # by document, the one that answered, if they were kept


def cross_validate(
    counts: Counts, recipe: Recipe, budget: int | None, progress: Reporter, keep_models: bool
) -> CrossValidation | None:
    """None if the documents are too few. No fold's weights have seen the texts that it answers."""
    weights, models = counts.document_weights, list[Classifier]()
    tests = [[row for row in rows if weights[row]] for rows in fair_folds(counts, None, _FOLDS)]
    if not (tests := list(filter(None, tests))):
        return None

    final, _ = fit_unmeasured(as_trained(counts, recipe), recipe, budget)

    def learn(training: Counts) -> Learnt:
        fitted, error = fit_unmeasured(as_trained(training, recipe), recipe, budget, final.choice)
        fitted = _calibrated_like(final, fitted)
        if keep_models:
            header, parameters = pack(recipe, fitted, error)
            models.append(Classifier(header, lambda template: parameters, "python"))
        return fitted.learnt(error)

    try:
        answers = out_of_fold(counts, reported(tests, "cross-validating", progress), learn)
    except CorpusError:  # a fold of a tiny corpus may have no term left
        return None
    answers = {row: answers[row] for row in counts.representatives(answers)}
    by_row = {row: model for rows, model in zip(tests, models, strict=False) for row in rows}
    return CrossValidation(answers, judge(counts, answers), len(tests), by_row)


def _calibrated_like(final: Fitted, fold: Fitted) -> Fitted:
    """A threshold has to be on the final model's scale. Its doubt caps every probability, so one
    found with less doubt could leave it no answers at all."""
    if not final.choice:  # the fold chose its own prior, and a temperature to suit that
        return fold._replace(calibration=fold.calibration._replace(doubt=final.calibration.doubt))
    return fold._replace(
        calibration=final.calibration._replace(shares=fold.calibration.shares),
        featuriser=fold.featuriser.expecting(final.featuriser.usual),
    )


def threshold_figures(
    found: CrossValidation | None, wanted: float, counts: Counts
) -> dict[str, Any]:
    """The threshold for this precision, or with a warning for the highest that can be shown."""
    figures: dict[str, Any] = {"wanted": wanted, "shown": 0.0}
    if found is None:
        warn("no threshold is set for the precision: there are too few documents to hold any out")
        return figures
    evaluation, shown = found.evaluation, wanted
    try:
        point = evaluation.threshold_for(wanted)
    except MaxentError as error:
        if not (shown := evaluation.highest_precision()):
            warn(f"{error}. No lower precision can be shown either, so no threshold is set for it")
            return figures
        point = evaluation.threshold_for(shown)
        warn(f"{error}. The threshold is set for {shown} instead, the most that can be shown")
    threshold, in_use = evaluation.rounded(point).threshold, {}
    for row, answer in found.answers.items():
        policy, p = Policy(answer.labels, threshold, bool(counts.label_sets)), answer.distribution
        in_use[row] = decide(policy, p, p.index(max(p)), answer.known_share)
    return figures | {
        "shown": shown,
        "seldom_given": judge(counts, in_use).seldom_given(),
        "threshold": threshold,
        "measured": round(point.precision, 6),
        "coverage": round(point.coverage, 6),
        "answers": evaluation.answered_at(point),
    }


def with_findings(
    found: CrossValidation | None,
    precision: Mapping[str, Any],
    columns: Mapping[str, str],
    header: Header,
) -> Header:
    training = {**header.training, **({"precision": precision} if precision else {})}
    if found and "folds" in training and "full_size" not in training:
        # Two figures for one cross-validation would puzzle a reader.
        training |= validation_figures(found.evaluation, header.labels)
    if "seldom_given" in precision:  # under the threshold, which is how the model will be used
        training["precision"] = dict(precision)
        training["seldom_given"] = training["precision"].pop("seldom_given")
    threshold = precision.get("threshold", header.threshold)
    return header._replace(training=training, threshold=threshold, columns=columns)
