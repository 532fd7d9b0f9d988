"""Train, and write a report from the folds' answers."""

from __future__ import annotations

import random
import tempfile
from dataclasses import replace
from functools import cache, partial

from ..classifier import Classifier
from ..corpus.spool import Spool
from ..features.dataset import Dataset
from ..support.keywords import NameOrPath
from ..support.progress import Reporter
from ..validation.answers import Answers
from ..validation.out_of_fold import CountClassifier, answers_of, out_of_fold
from ..validation.splits import Folds, fair_folds, unseen_by_teacher
from .job import Job, classifier_of, counted, trained
from .plan import Plan
from .procedure import learn
from .raw_model import SCORE_ERROR
from .terms import choose_terms

_PARTS = (4, 2, 1)  # a quarter of the labelled texts, half and all
_ENOUGH_JUDGED = 1000


def run_with_report(
    job: Job, path: NameOrPath, language: str | None, progress: Reporter
) -> Classifier:
    """Each mistake is explained by the fold's model that made it."""
    from ..evaluation.evaluate import report_on_training

    with tempfile.TemporaryFile("w+", encoding="ascii") as file:
        documents = Spool(job.documents, file)
        with counted(job, documents, progress) as (whole, plan):
            folds = unseen_by_teacher(whole, fair_folds(whole, None))
            model, data, plan, learnt, packer = trained(
                job, whole.copy(), replace(plan, keeps_folds=True), folds, progress
            )
            chosen = replace(plan, priors=(learnt.prior,))
            curve = learning_curve(replace(data, counts=whole.counts), chosen, folds)

        scored, places = learnt.calibrated.folds, data.places
        fold_of = {places[row]: number for number, fold in enumerate(scored) for row in fold.rows}

        @cache
        def model_of(fold: int) -> Classifier:
            raw = scored[fold].raw
            assert raw
            return classifier_of(packer, raw, SCORE_ERROR, "python")

        report_on_training(
            path,
            model,
            {places[row]: found for row, found in learnt.calibrated.predictions.items()},
            lambda row: model_of(fold_of[row]),
            len(scored),
            documents.again(),
            language,
            curve,
        )
    return model


def learning_curve(data: Dataset, plan: Plan, folds: Folds) -> list[tuple[int, Answers]]:
    """For each number of labelled texts, the answers to the same held-out texts."""
    folds = [rows for n, rows in enumerate(folds) if sum(map(len, folds[:n])) < _ENOUGH_JUDGED]

    def learn_from(part: int, training: Dataset) -> CountClassifier:
        by_label: dict[int, list[int]] = {}
        for row in random.Random(0).sample(range(len(training)), len(training)):
            by_label.setdefault(training.targets.strata[row], []).append(row)
        some = training.take(sorted(row for rows in by_label.values() for row in rows[::part]))
        terms = choose_terms(some, plan.recipe.cutoff)
        return learn(some, replace(plan, terms=terms), []).classifier()

    judged = data.judged(row for rows in folds for row in rows)
    curve = []
    for part in _PARTS if folds else ():
        found = out_of_fold(data, folds, partial(learn_from, part))
        answers = answers_of(data, {row: found[row] for row in judged})
        curve.append(((len(data) - len(folds[0])) // part, answers))
    return curve
