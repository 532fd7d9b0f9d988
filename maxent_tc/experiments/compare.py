"""The `compare` function."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..backends import load_backend
from ..corpus.given import labelled
from ..document import Document, as_documents
from ..errors import (
    CorpusError,
    MaxentError,
    MissingLibraryError,
    PluginError,
    RecipeError,
    suggest,
    warn,
)
from ..evaluation.labelled import for_testing
from ..features.dataset import Dataset
from ..prediction import Prediction
from ..recipe import Recipe
from ..support import registry
from ..support.keywords import (
    NameOrPath,
    Whole,
    options_for,
    plain,
)
from ..support.progress import ProgressChoice, reported, reporting, silent
from ..training.datasets import count_corpus
from ..training.extras import Descriptions, Extras, Texts
from ..training.few_labels.reading import described, descriptions_of
from ..training.job import as_train_would
from ..training.options import RecipeChoice, make_recipe
from ..training.recipe_options import RecipeOptions, takes_recipe_options
from ..validation import splits
from ..validation.out_of_fold import CountClassifier, answers_of, out_of_fold
from .baselines import BASELINES
from .comparison import Comparison, Labels, Result
from .peers import CHAR_SVM, Baseline, load_peer, peer_answers

if TYPE_CHECKING:
    from typing_extensions import Unpack

FOLDS = 5
_NO_BASELINES = (
    "the built-in baselines choose one label for each document, and these have several or none"
)

Recipes = RecipeChoice | Iterable[RecipeChoice] | Mapping[str, RecipeChoice]


@takes_recipe_options
def compare(
    documents: Iterable[Document],
    recipes: Recipes | None = None,
    baselines: str | Iterable[str] | None = None,
    *,
    test: Iterable[Document] | None = None,
    folds: Whole | None = None,
    backend: str = "auto",
    progress: ProgressChoice = None,
    vectors: NameOrPath | None = None,
    unlabelled: Texts | None = None,
    label_descriptions: Descriptions | None = None,
    label_names: bool = True,
    **options: Unpack[RecipeOptions],
) -> Comparison:
    """Test recipes and baselines on a test set, or by stratified cross-validation.

    With nothing named, the default recipe meets naive Bayes and, if scikit-learn is installed,
    a character SVM. A recipe option changes every recipe. With several labels the built-in
    baselines cannot run, and the paired tests are of the exact match.
    The recipe options, from `name` to `label_weights`, are those of `train`.
    The options from `vectors` to `label_names` serve the recipes with "auto" smoothing.

    Args:
        documents: Labelled `Document`s, such as those of `read_corpus`. They are read once.
        recipes: One recipe, several, or a mapping from names to recipes.
        baselines: "naive-bayes" and "knn", on the first recipe's terms; "char-svm"; a plugin's.
        test: Documents to test on, in place of cross-validation.
        folds: The number of folds, 5 by default. It cannot be given with `test`.
        backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
        progress: True for progress bars, or a function to call with each `Progress`.
        vectors: Word vectors to learn from: a spaCy pipeline's name or folder, or a word2vec file.
        unlabelled: Texts of the same kind with no labels: strings, `Document`s or a path.
        label_descriptions: A few words for each label, as a mapping or a file.
        label_names: False keeps it from learning from the labels' own names.

    Returns:
        A `Comparison`, with each one's figures and significance tests between them.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
        CorpusError: The documents cannot be read, or cannot be trained on.
    """
    extras = Extras(**options_for(Extras, locals()))
    if test is not None and folds is not None:
        raise MaxentError("give a test set or a number of folds, not both")
    folds = plain(folds)
    if folds is not None and not (isinstance(folds, int) and folds >= 2):
        raise MaxentError(f"cross-validation takes 2 or more folds, not {folds!r}")
    asked_for = baselines is not None
    if baselines is None:
        baselines = ["naive-bayes", CHAR_SVM] if recipes is None else []
    baselines = [baselines] if isinstance(baselines, str) else list(baselines)
    named = _named("default" if recipes is None else recipes)
    _check_names([name for name, _ in named], baselines)
    chosen = {name: make_recipe(choice, **options) for name, choice in named}
    order, notes = [*chosen, *baselines], []
    peers: dict[str, Baseline] = {}
    for name in [name for name in baselines if name not in BASELINES]:
        baselines.remove(name)
        try:
            peers[name] = load_peer(name)
        except PluginError as error:
            if asked_for:
                raise
            note = f"{name} is left out, and it is a harder test than naive Bayes: {error}"
            if isinstance(error, MissingLibraryError):
                notes.append(note)
            else:
                warn(note)

    if descriptions := descriptions_of(label_descriptions):
        # A description may stand in for a label's documents, but must never be tested as one.
        extras = replace(extras, label_descriptions=descriptions)
        documents = (_covering if test is None else described)(documents, descriptions)
    reading = _Reading(documents, test, list(chosen.values()), keep=bool(peers))
    with reporting(progress) as report:
        datasets = count_corpus(
            reading, list(chosen.values()), load_backend(backend), report, extras
        )
        if baselines and datasets[0].targets.link.several:
            if asked_for:
                raise RecipeError(f"{_NO_BASELINES}: use {CHAR_SVM}")
            warn(f"naive Bayes is left out: {_NO_BASELINES}")
            baselines = []
        corpus, everything = datasets[0], range(len(datasets[0]))
        tested = everything if test is None else everything[reading.training :]
        tests: Sequence[Sequence[int]] = [tested]
        if test is None:
            tests = splits.folds(corpus, folds or FOLDS)
            _check_folds(corpus, tests)
        else:
            _check_test_set(corpus, tested)

        judged = corpus.judged(tested) if test is None else tested

        learners = {
            name: (own, partial(_learn, recipe))
            for (name, recipe), own in zip(chosen.items(), datasets, strict=True)
        }
        first = next(iter(chosen.values()))
        learners |= {name: (corpus, partial(BASELINES[name].learn, first)) for name in baselines}
        results: dict[str, Result] = {}
        names = [name for name in order if name in learners or name in peers]
        for done, name in enumerate(names):
            steps = reported(tests, "comparing", report, done, len(names))
            if name in learners:
                own, learner = learners[name]
                results[name] = _result(own, out_of_fold(own, steps, learner), judged)
                continue
            try:
                several = corpus.targets.link.several
                answers = peer_answers(name, peers[name], reading.kept, steps, several)
            except CorpusError as error:
                if asked_for:
                    raise
                warn(f"{name} is left out: {error}")
            else:
                results[name] = replace(_result(corpus, answers, judged), has_probabilities=False)
        places = [row - tested.start for row in judged]
        truth: list[Labels] = [
            own if corpus.targets.link.several else own[0]
            for own in corpus.targets.labels_of(tested)
        ]
        return Comparison(results, truth, len(tests) if test is None else None, places, notes)


def _result(data: Dataset, found: Mapping[int, Prediction], judged: Sequence[int]) -> Result:
    several = data.targets.link.several
    labels = [tuple(sorted(each.chosen)) if several else each.label for each in found.values()]
    return Result(answers_of(data, {row: found[row] for row in judged}).evaluation(), labels)


def _learn(recipe: Recipe, data: Dataset) -> CountClassifier:
    return as_train_would(recipe, silent, data).classifier()


class _Reading:
    """The training documents, counted as they pass, and then the test documents. Only the first
    settle whether the models are multi-label."""

    def __init__(
        self,
        documents: Iterable[Document],
        test: Iterable[Document] | None,
        recipes: list[Recipe],
        keep: bool,
    ) -> None:
        self.documents, self.test = as_documents(labelled(documents)), () if test is None else test
        self.asked = {recipe.multi_label for recipe in recipes}
        self.training, self.keep = 0, keep
        self.kept: list[Document] = []  # for baselines that make their own features

    def __iter__(self) -> Iterator[Document]:
        for document in self._read():
            if self.keep:
                self.kept.append(document)
            yield document

    def _read(self) -> Iterator[Document]:
        lists = False
        for document in self.documents:
            self.training += 1
            lists |= document.labels is not None
            yield document
        if len(self.asked) > 1 and not lists:
            raise RecipeError(
                "only some of the recipes are multi-label, and the two kinds are scored "
                "differently: make them all one kind"
            )
        yield from for_testing(self.test, lists or True in self.asked)


def _covering(documents: Iterable[Document], descriptions: Mapping[str, str]) -> Iterator[Document]:
    labels: set[str] = set()
    for document in as_documents(labelled(documents)):
        if document.weight:
            labels.update([document.label or ""] if document.labels is None else document.labels)
        yield document
    for label in descriptions:
        if label not in labels:
            raise CorpusError(
                f"{label!r} has a description but no document to cross-validate on; "
                f"{suggest(label, labels)}"
            )


def _named(recipes: Recipes) -> list[tuple[str, RecipeChoice]]:
    if isinstance(recipes, Mapping):
        return list(recipes.items())
    if isinstance(recipes, str | os.PathLike | Recipe) or not isinstance(recipes, Iterable):
        recipes = [recipes]
    return [(item.name if isinstance(item, Recipe) else str(item), item) for item in recipes]


def _check_names(recipes: list[str], baselines: list[str]) -> None:
    if not recipes:
        raise RecipeError("name at least one recipe: the baselines take their terms from the first")
    names = recipes + baselines
    for name in baselines:
        if isinstance(name, str) and name in BASELINES:
            continue
        known = [*BASELINES, CHAR_SVM, *registry.offers("baseline")]
        if name not in known:
            raise RecipeError(f"unknown baseline {name!r}; {suggest(str(name), known)}")
    for name in names:
        if names.count(name) > 1:
            raise RecipeError(f"{name!r} is named twice: each recipe needs a name of its own")


def _check_folds(corpus: Dataset, tests: Sequence[Sequence[int]]) -> None:
    targets = corpus.targets
    weighed = [(row, o) for row, o in enumerate(targets.outcomes) if targets.weights[row]]
    labels = {o for _, o in weighed}
    for tested in map(set, tests):
        taught = {o for row, o in weighed if row not in tested}
        if len(taught) < 2 <= len(labels):
            [own] = targets.labels_of([targets.outcomes.index(min(labels - taught))])
            raise CorpusError(
                f"{list(own) if targets.link.several else own[0]!r} has too few different texts to "
                "cross-validate: one fold takes them all, and leaves under two labels to train on. "
                "Add texts, or give a test set"
            )


def _check_test_set(corpus: Dataset, rows: range) -> None:
    if not rows:
        raise CorpusError("there are no documents to test on")
    if not rows.start:
        raise CorpusError("there are no documents to train on")
    if seen := sum(
        row in rows for own in corpus.copies.linked if own[0] not in rows for row in own
    ):
        warn(
            f"{seen:,} test document(s) are also in the training set, or nearly so, "
            "which flatters the results"
        )
    known = {label for own in corpus.targets.labels_of(range(rows.start)) for label in own}
    if unknown := [min(new) for own in corpus.targets.labels_of(rows) if (new := set(own) - known)]:
        warn(
            f"{len(unknown):,} test document(s) count as wrong, as no training document has "
            f"their label, the first being {unknown[0]!r}"
        )
