"""A training from end to end: count, plan, learn and pack, with any steps that options add."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..backends.counting import Backend
from ..classifier import Classifier
from ..corpus.remembering import remembered_columns
from ..document import Document
from ..features.dataset import Dataset
from ..recipe import Recipe
from ..support.progress import Reporter
from ..validation.splits import Folds, fair_folds, one_fold, unseen_by_teacher, validation_folds
from .anonymised import suited_to_numbers
from .datasets import count_corpus, count_on_cluster
from .extras import Extras
from .packing import Packer, packer_for
from .plan import Plan, prepared
from .procedure import Learnt, learn
from .raw_model import SCORE_ERROR, RawModel
from .reference import reference_of, repeats_in

_MOST_ANSWERS_FROM_A_CLUSTER = 20_000


@dataclass(frozen=True)
class Job:
    """The checked arguments of `train`."""

    documents: Iterable[Document]
    recipe: Recipe
    xp: Backend
    extras: Extras
    cluster: object
    validate: bool
    precision: float | None
    budget: int | None  # bytes
    may_change_segmenter: bool


class Trained(NamedTuple):
    """A model, and what it was made from."""

    model: Classifier
    data: Dataset
    plan: Plan
    learnt: Learnt
    packer: Packer


def run(job: Job, progress: Reporter) -> Classifier:
    with counted(job, job.documents, progress) as (data, plan):
        if job.precision:  # it takes many answers, but a cluster's would not all fit here
            is_too_large = job.cluster is not None and len(data) > _MOST_ANSWERS_FROM_A_CLUSTER
            folds = one_fold(data) if is_too_large else fair_folds(data, None)
        elif plan.needs_validation or job.validate or job.budget is not None:
            folds = validation_folds(data)
        else:
            folds = []
        return trained(job, data, plan, unseen_by_teacher(data, folds), progress).model


@contextmanager
def counted(
    job: Job, stream: Iterable[Document], progress: Reporter
) -> Iterator[tuple[Dataset, Plan]]:
    """`stream` gives the job's documents."""
    recipe = job.recipe
    if job.cluster is not None:
        with count_on_cluster(job.cluster, stream, recipe, job.xp, progress, job.extras) as data:
            yield prepared(data, recipe)
        return
    with suited_to_numbers(recipe, stream, job.may_change_segmenter) as (recipe, stream):
        [data] = count_corpus(stream, [recipe], job.xp, progress, job.extras, job.documents)
    data, plan = prepared(data, recipe)  # the counts from before merging must not stay in memory
    yield data, plan


def trained(job: Job, data: Dataset, plan: Plan, folds: Folds, progress: Reporter) -> Trained:
    if job.budget is not None:
        data = replace(data, dense=True)
    data, plan, gains = with_help(data, plan, folds, progress)
    columns = remembered_columns(job.documents)

    repeats = repeats_in(data)

    def packer_of(learnt: Learnt, precision: float | None) -> Packer:
        packer = packer_for(data, plan.recipe, learnt.calibrated, precision, columns, gains)
        if not learnt.calibrated.answers:
            return packer
        usual = reference_of(data, learnt, repeats, packer.threshold)
        return packer._replace(figures={**packer.figures, "held_out": usual})

    if job.budget is not None:
        from .shrinking import learn_within

        learnt, packer, score_error = learn_within(
            job.budget, data, plan, folds, progress, packer_of, job.precision
        )
    else:
        learnt = learn(data, plan, folds, progress)
        packer, score_error = packer_of(learnt, job.precision), SCORE_ERROR
    model = classifier_of(packer, learnt.raw, score_error, job.xp.NAME)
    return Trained(model, data, plan, learnt, packer)


def with_help(
    data: Dataset, plan: Plan, folds: Folds, progress: Reporter
) -> tuple[Dataset, Plan, dict[str, Any]]:
    """From any descriptions, vectors, guesses and unlabelled text, and what each of them gains."""
    if not data.auxiliary.supplied:
        return data, plan, {}
    from .few_labels.search import choose_auxiliary

    return choose_auxiliary(data, plan, folds, progress)


def classifier_of(packer: Packer, raw: RawModel, score_error: float, backend: str) -> Classifier:
    header, parameters = packer.pack(raw, score_error)
    return Classifier(header, lambda template: parameters, backend)


def as_train_would(
    recipe: Recipe,
    progress: Reporter,
    data: Dataset,
    folds_of: Callable[[Dataset], Folds] = validation_folds,
) -> Learnt:
    """For the folds of an experiment."""
    data, plan = prepared(data, recipe)
    folds = folds_of(data) if plan.needs_validation else []
    data, plan, _ = with_help(data, plan, folds, progress)
    return learn(data, plan, folds, progress)
