"""The `train` function."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from ..backends import load_backend
from ..classifier import Classifier
from ..corpus.given import labelled
from ..corpus.read import with_options
from ..corpus.remembering import remembered_columns
from ..corpus.spool import Spool, spooling
from ..document import Document
from ..errors import RecipeError
from ..features.dataset import Dataset
from ..output.overwriting import check_report
from ..support.keywords import NameOrPath, Number, Whole, options_for, plain
from ..support.progress import ProgressChoice, reporting
from ..validation.answers import Answers
from ..validation.metrics import check_precision
from ..validation.splits import fair_folds, unseen_by_teacher, validation_folds
from .calibrating import Calibrated
from .counting import count_corpus, count_on_cluster, suited_to_numbers
from .extras import Descriptions, Extras, Guesses, Texts
from .learning_curve import learning_curve
from .options import RecipeChoice, make_recipe
from .packing import Packer, packer_for
from .procedure import learn, needs_validation, prepared
from .raw_model import SCORE_ERROR, RawModel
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
    wanted = plain(precision)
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
    if wanted is not None:
        check_precision(wanted)
    check_report(report, language, force)
    if cluster is not None:
        refuse(
            ["cluster"], vars(extras) | {"max_size": budget, "precision": wanted, "report": report}
        )

    with ExitStack() as stack:
        tell = stack.enter_context(reporting(progress))
        spool = stack.enter_context(spooling(documents, report is not None))
        if cluster is None:
            stream: Iterable[Document] = spool or documents
            if options.get("segmenter") is None:
                recipe, stream = suited_to_numbers(recipe, stream)
            [data] = count_corpus(stream, [recipe], xp, tell, extras, documents)
        else:
            data = stack.enter_context(
                count_on_cluster(cluster, documents, recipe, xp, tell, extras)
            )
        data, recipe = prepared(data, recipe)

        if wanted or spool:  # these read an answer for every text
            folds = fair_folds(data, None)
        else:
            folds = validation_folds(data) if validate or budget or needs_validation(recipe) else []
        folds = unseen_by_teacher(data, folds)
        curve = learning_curve(data, recipe, folds) if spool else []

        columns, keep = remembered_columns(documents), spool is not None
        if budget is None:
            _, raw, calibrated = learn(data, recipe, folds, tell, keep)
            score_error, packer = SCORE_ERROR, packer_for(data, recipe, calibrated, wanted, columns)
        else:
            from .shrinking import learn_within

            raw, score_error, calibrated, packer = learn_within(
                budget, replace(data, dense=True), recipe, folds, tell, keep, wanted, columns
            )
        model = _classifier(packer, raw, score_error, xp.NAME)
        if spool and report is not None:
            _write_report(report, language, model, spool, data, calibrated, packer, curve)
        return model


def _classifier(packer: Packer, raw: RawModel, score_error: float, backend: str) -> Classifier:
    header, parameters = packer.pack(raw, score_error)
    return Classifier(header, lambda template: parameters, backend)


def _write_report(
    path: NameOrPath,
    language: str | None,
    model: Classifier,
    spool: Spool,
    data: Dataset,
    calibrated: Calibrated,
    packer: Packer,
    curve: list[tuple[int, Answers]],
) -> None:
    """Each mistake is explained by the fold's model that made it."""
    from ..evaluation.evaluate import report_on_training

    folds = calibrated.folds
    fold_of = {data.places[row]: number for number, fold in enumerate(folds) for row in fold.rows}
    predictions = {data.places[row]: found for row, found in calibrated.predictions.items()}

    @cache
    def model_of(fold: int) -> Classifier:
        return _classifier(packer, cast(RawModel, folds[fold].raw), SCORE_ERROR, "python")

    report_on_training(
        path,
        model,
        predictions,
        lambda row: model_of(fold_of[row]),
        len(folds),
        spool.again(),
        language,
        curve,
    )
