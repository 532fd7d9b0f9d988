"""The `train` function."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from ..backends import load_backend
from ..classifier import Classifier
from ..document import Document
from ..features.counts import Counts
from ..maxent.smoothing import resolve_smoothing
from ..progress import Progress, Reporter, silent
from ..recipe import Recipe
from ..storage.contents import Header, Parameters
from ..validation.out_of_fold import judge, out_of_fold
from ..validation.splits import validation_split
from .counting import count_corpus
from .fitting import fit_counts, learn
from .options import RecipeChoice, make_recipe
from .packing import pack
from .shrinking import fit_within, parse_size


def train(
    documents: Iterable[Document],
    recipe: RecipeChoice = "default",
    backend: str = "auto",
    *,
    validate: bool = False,
    max_size: int | str | None = None,
    progress: Reporter = silent,
    **options: Any,
) -> Classifier:
    """Train on labelled documents, reading them once. `options` replace fields of the recipe.

    `model.training["validation"]` has figures from a held-out cut. 'auto' smoothing makes that
    cut anyway; with any other, `validate=True` asks for it, at the cost of a second fit.
    `max_size`, such as "200KB", bounds the saved file, and always has those figures.
    """
    budget = None if max_size is None else parse_size(max_size)
    recipe = make_recipe(recipe, **options)
    xp = load_backend(backend)
    counts = count_corpus(documents, [recipe], xp, progress)[0].weighed()
    if budget is None:
        header, parameters = _fit(counts, recipe, validate, progress)
    else:
        header, parameters = fit_within(counts, recipe, budget, progress)
    return Classifier(header, lambda template: parameters, xp.NAME)


def _fit(
    counts: Counts, recipe: Recipe, validate: bool, progress: Reporter
) -> tuple[Header, Parameters]:
    def validating(step: Progress) -> None:
        progress(step._replace(stage="validating"))

    validation = None
    wanted = validate and not resolve_smoothing(recipe.smoothing).automatic
    if wanted and (held_out := validation_split(counts)):
        answers = out_of_fold(counts, [held_out], partial(learn, recipe, validating))
        validation = judge(counts, answers)
    fitted = fit_counts(counts, recipe, progress, last_use=True)
    return pack(recipe, fitted._replace(validation=fitted.validation or validation))
