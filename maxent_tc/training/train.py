"""The `train` function."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..backends import load_backend
from ..classifier import Classifier
from ..document import Document
from ..features.counts import Counts, count_corpus
from ..features.template.parser import parse_template
from ..maxent.smoothing import resolve_smoothing
from ..progress import Reporter, silent
from ..recipe import Recipe
from ..storage.contents import Header, Parameters
from ..validation.metrics import Evaluation
from ..validation.splits import validation_split
from .fitting import fit_counted, judge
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
    counted = count_corpus(
        documents, recipe.extractor(), parse_template(recipe.template), xp, progress
    )
    if budget is None:
        header, parameters = _fit(counted, recipe, validate, progress)
    else:
        header, parameters = fit_within(counted, recipe, budget, progress)
    return Classifier(header, lambda template: parameters, xp.NAME)


def _fit(
    counted: Counts, recipe: Recipe, validate: bool, progress: Reporter
) -> tuple[Header, Parameters]:
    validation = None
    if validate and not resolve_smoothing(recipe.smoothing).automatic:
        validation = _validate(counted, recipe, progress)
    fitted = fit_counted(counted, recipe, last_use=True, progress=progress)
    return pack(counted, recipe, fitted._replace(validation=fitted.validation or validation))


def _validate(counted: Counts, recipe: Recipe, progress: Reporter) -> Evaluation | None:
    held_out = validation_split(counted, range(len(counted.outcomes)))
    if not held_out:
        return None
    trial = fit_counted(
        counted,
        recipe,
        left_out=held_out,
        progress=lambda step: progress(step._replace(stage="validating")),
    )
    return judge(counted, held_out, trial.probabilities(held_out))
