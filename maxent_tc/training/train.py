"""The `train` function."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from ..backends import load_backend
from ..classifier import Classifier
from ..corpus.given import labelled
from ..corpus.read import with_options
from ..errors import RecipeError
from ..output.overwriting import check_report
from ..support.keywords import NameOrPath, Number, Whole, options_for, plain
from ..support.progress import ProgressChoice, reporting
from ..validation.metrics import check_precision
from .extras import Descriptions, Extras, Guesses, Texts
from .job import Job, run
from .options import RecipeChoice, make_recipe
from .recipe_options import RecipeOptions, takes_recipe_options
from .refusals import refuse
from .sizing import parse_size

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
    guessed: Guesses | None = None,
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
        validate: Measure on held-out texts, by further fits. "auto" smoothing always measures.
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
        label_descriptions: A few words for each label, as a mapping or a file, or just a list of
            the labels' names.
        label_names: False keeps it from learning from the labels' own names.
        guessed: Labels that another model gave: a path, labelled `Document`s, or pairs of a text
            and its label, its `Prediction` or a mapping of probabilities.
        **options: Changes to the recipe, which `RecipeOptions` describes.

    Returns:
        The `Classifier`. Its `training["validation"]` has the figures from any validation split.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
        CorpusError: The documents cannot be read, or cannot be trained on.
    """
    extras = Extras(**options_for(Extras, locals()))
    budget = None if max_size is None else parse_size(plain(max_size))
    share = plain(precision)
    if isinstance(recipe, Iterable) and not isinstance(recipe, str | bytes | Mapping):
        if labels is not None:
            raise RecipeError("the labels were given twice: in the recipe's place, and as labels=")
        recipe, labels = "default", recipe
    recipe = make_recipe(cast(RecipeChoice, recipe), **options)
    documents = labelled(documents, labels, recipe.multi_label)
    documents = with_options(
        documents, labelled=True, level_separator=recipe.level_separator or None
    )
    xp = load_backend(backend)
    if share is not None:
        check_precision(share)
    check_report(report, language, force)
    if cluster is not None:
        refuse(["cluster"], vars(extras) | {"max_size": budget, "report": report})
        if recipe.trainer == "dual":  # its steps follow one another, so workers cannot share them
            if options.get("trainer"):
                raise RecipeError("the trainer 'dual' cannot use a cluster: give 'lbfgs', or none")
            recipe = replace(recipe, trainer="lbfgs")

    unnamed = options.get("segmenter") is None
    job = Job(documents, recipe, xp, extras, cluster, validate, share, budget, unnamed)
    with reporting(progress) as reporter:
        if report is None:
            return run(job, reporter)
        from .report import run_with_report

        return run_with_report(job, report, language, reporter)
