"""The `train` function."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ..backends import load_backend
from ..classifier import Classifier
from ..corpus.given import labelled
from ..corpus.remembering import remembered_columns
from ..corpus.spool import spooling
from ..errors import RecipeError
from ..features.counts import Counts
from ..maxent.smoothing import resolve_smoothing
from ..output.overwriting import check_report
from ..recipe import Recipe
from ..storage.contents import Header, Parameters
from ..support.cluster import connect
from ..support.keywords import (
    NameOrPath,
    Number,
    Whole,
    options_for,
    plain,
)
from ..support.progress import Progress, ProgressChoice, Reporter, reporting
from ..validation.metrics import check_precision
from ..validation.out_of_fold import judge, out_of_fold
from ..validation.sketch import sketch_of
from ..validation.splits import is_small, validation_tests
from .counting import count_corpus
from .cross_validation import cross_validate, threshold_figures, with_findings
from .extras import Descriptions, Extras, Texts
from .fitting import as_trained, fit_counts, learn
from .labelling import suited
from .options import RecipeChoice, make_recipe
from .packing import pack
from .recipe_options import RecipeOptions, takes_recipe_options
from .shrinking import fit_within, parse_size

if TYPE_CHECKING:
    from typing_extensions import Unpack


@takes_recipe_options
def train(
    documents: Iterable[Any] = (),
    recipe: RecipeChoice | Iterable[Any] = "default",
    backend: str = "auto",
    *,
    labels: Iterable[Any] | None = None,
    validate: bool = False,
    max_size: Whole | str | None = None,
    precision: Number | None = None,
    report: NameOrPath | None = None,
    language: str | None = None,
    force: bool = False,
    cluster: object = None,
    progress: ProgressChoice = None,
    vectors: NameOrPath | None = None,
    unlabelled: Texts | None = None,
    label_descriptions: Descriptions | None = None,
    label_names: bool = True,
    **options: Unpack[RecipeOptions],
) -> Classifier:
    """Train a classifier on labelled documents.

    A recipe option that is left as None keeps the recipe's value.

    Args:
        documents: Labelled `Document`s, such as those of `read_corpus`, which are read once.
            Or a pandas DataFrame, (text, label) pairs, or texts that go with `labels`.
        recipe: A built-in recipe's name, a JSON recipe file or a `Recipe`. A list, array or
            Series here is taken for `labels`, as in `train(texts, y)`.
        backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
        labels: A label, or a list of labels, for each text, in the same order.
        validate: Measure on a validation split, by a second fit. "auto" smoothing always measures.
        max_size: The most that the saved file may take, in bytes or as text such as "200KB".
        precision: Cross-validate, and save the threshold at which this share of answers is right.
            If that cannot be shown, it warns and takes the highest precision that can.
        report: An HTML page to write, from cross-validation.
        language: Of the report: "en" or "zh". By default it follows the locale.
        force: Let the report replace a file that is not an earlier report.
        cluster: Train on Dask: "local", "local:4:2GB", a scheduler's address or a `Client`.
        progress: True for progress bars, or a function to call with each `Progress`.
        vectors: Word vectors to learn from: a spaCy pipeline's name or folder, or a word2vec file.
        unlabelled: Texts of the same kind with no labels: strings, `Document`s or a path.
        label_descriptions: A few words for each label, as a mapping or a file.
        label_names: False keeps it from learning from the labels' own names.
        **options: Changes to the recipe, which `RecipeOptions` describes.

    Returns:
        The `Classifier`. Its `training["validation"]` has the figures from any validation split.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
        CorpusError: The documents cannot be read, or cannot be trained on.
    """
    extras = Extras(**options_for(Extras, locals()))
    budget = None if max_size is None else parse_size(plain(max_size))
    if isinstance(recipe, Iterable) and not isinstance(recipe, str | bytes | Mapping):
        if labels is not None:
            raise RecipeError("the labels were given twice: in the recipe's place, and as labels=")
        recipe, labels = "default", recipe
    recipe = make_recipe(cast(RecipeChoice, recipe), **options)
    documents = labelled(documents, labels, recipe.multi_label)
    xp = load_backend(backend)
    if (wanted := plain(precision)) is not None:
        check_precision(wanted)
    check_report(report, language, force)
    with ExitStack() as stack:
        tell = stack.enter_context(reporting(progress))
        spool = stack.enter_context(spooling(documents, report is not None))
        if cluster is None:
            counts = count_corpus(spool or documents, [recipe], xp, tell, extras)[0]
        else:
            from .parts.counts import check_options, count_in_parts

            check_options(
                vars(extras) | {"max_size": budget, "precision": wanted, "report": report}
            )
            workers = stack.enter_context(connect(cluster))
            counts = count_in_parts(documents, recipe, xp, tell, extras, workers)
        recipe, found = suited(recipe, counts), None
        if wanted or spool:
            found = cross_validate(counts, recipe, budget, tell, keep_models=bool(spool))
        figures = threshold_figures(found, float(wanted), counts) if wanted else {}
        finish = partial(with_findings, found, figures, remembered_columns(documents))
        counts = as_trained(counts, recipe)
        if budget is None:
            header, parameters = _fit(counts, recipe, validate, tell)
            header = finish(header._replace(sketch=sketch_of(counts.checksums)))
        else:
            header, parameters = fit_within(counts, recipe, budget, tell, finish)
        model = Classifier(header, lambda template: parameters, xp.NAME)
        if spool and report is not None:
            from ..evaluation.evaluate import report_on_training

            predictions, models = (found.answers, found.models) if found else ({}, {})
            folds = found.folds if found else 0
            report_on_training(
                report, model, predictions, models.__getitem__, folds, spool.again(), language
            )
        return model


def _fit(
    counts: Counts, recipe: Recipe, validate: bool, progress: Reporter
) -> tuple[Header, Parameters]:
    def validating(step: Progress) -> None:
        progress(step._replace(stage="validating"))

    validation, tests = None, []
    wanted = validate and not resolve_smoothing(recipe.smoothing).automatic
    if wanted and (tests := validation_tests(counts)):
        answers = out_of_fold(counts, tests, partial(learn, recipe, validating))
        validation = judge(counts, answers)
    fitted = fit_counts(counts, recipe, progress, last_use=True)
    if validation:
        fitted = fitted._replace(validation=validation, folds=len(tests) if is_small(counts) else 0)
    return pack(recipe, fitted)
