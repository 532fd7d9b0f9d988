"""The trained model that users hold: a featuriser and a linear model."""

from __future__ import annotations

import functools
import importlib
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, repeat
from types import ModuleType
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar, cast

from .backends import fastest, load_backend
from .backends.counting import Backend, Scored, ScoredBatch
from .document import Batch, Document, batches, batches_of_texts, is_frame, text_of
from .errors import MaxentError
from .features.featuriser import Featuriser
from .features.fields import SchemaWatch, have_more
from .features.template.tree import Template
from .features.text.scripts import ScriptWatch, missing_script
from .maxent.model import MaxentModel
from .maxent.weights import weight_table
from .output.atomic import replacing
from .policy import Policy, Rule, decide, edited
from .prediction import Prediction, Predictions
from .recipe import OPENCC, Recipe
from .runtime.binding import Scorer
from .storage.contents import Header, Parameters, check_plugins
from .storage.file import decode, encode
from .support.label_types import TextLabels, as_given
from .support.limits import DOCUMENT_CHARACTERS
from .support.threads import map_in_threads

if TYPE_CHECKING:
    from .explain.explanation import Explanation
    from .support.progress import ProgressChoice

# "auto" stays with the standard library unless a batch has enough text to repay importing numpy.
_WORTH_IMPORTING = 500_000  # characters
_CALL_COST = 30  # a document costs as much as this many more characters
# With this share of its terms known, a text is not in a script that the model lacks.
_WELL_KNOWN = 0.8
_MOST_PROBABILITIES = 500_000  # in a batch, so that thousands of labels take no more memory

_Documents = TypeVar("_Documents")


class Classifier:
    """A text classifier, made by `train` or `load`. It never changes, so threads can share it.

    Attributes:
        labels: Every label that it can give, as text, in sorted order.
        fields: The names of the further texts that it was trained with.
        categories: The names of the categories that it was trained with.
        columns: How its table was read, such as the name of the "body" column.
        header: What its file says about it, such as the `plugins` that it needs.
    """

    def __init__(
        self, header: Header, parameters: Callable[[Template], Parameters], backend: str = "auto"
    ) -> None:
        check_plugins(header)
        self.header, self._read_parameters = header, parameters
        self.extractor = header.recipe.extractor(header.script_table)
        self.template = header.recipe.parsed_template
        self.fields, self.categories = header.schema
        self.columns = header.columns
        self._schema_watch, self._has_schema = SchemaWatch(header.schema), any(header.schema)
        self._backend = load_backend("python" if backend == "auto" else backend)
        self._backend_asked, self._scorers = backend, dict[str, Scorer]()
        ends_at_leaves = bool(header.training.get("ends_at_leaves"))
        policy = Policy(header.labels, header.threshold, self.multi_label)
        separator, normalise = header.recipe.level_separator, self.extractor.normalise
        policy = edited(policy, header.edits, separator, normalise)
        typed = "label_type" in header.training
        self.labels = TextLabels(policy.labels) if typed else tuple(policy.labels)
        self.hierarchy = policy.hierarchy
        answers = as_given(self.labels) if typed and not separator else self.labels
        self._policy = policy._replace(labels=answers, ends_at_leaves=ends_at_leaves)

    def _with(self, header: Header) -> Classifier:
        parameters = self.parameters
        return Classifier(header, lambda template: parameters, self._backend_asked)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and (name in vars(self) or hasattr(type(self), name)):
            raise AttributeError(f"a Classifier never changes, so its {name} cannot be set")
        super().__setattr__(name, value)

    def with_text_labels(self) -> Classifier:
        """The same model, but it answers with strings even if it was trained on integers."""
        if self._policy.labels is self.labels:
            return self
        twin = Classifier.__new__(Classifier)
        vars(twin).update(vars(self), _policy=self._policy._replace(labels=self.labels))
        training = {key: value for key, value in self.training.items() if key != "label_type"}
        vars(twin).update(header=self.header._replace(training=training))
        return twin

    @property
    def multi_label(self) -> bool:
        """Whether it gives a text several labels or none, as it does if it was trained on lists."""
        return self.header.recipe.multi_label

    @property
    def threshold(self) -> float:
        """The probability from which it gives a label, unless it is told another."""
        return self.header.threshold

    @property
    def recipe(self) -> Recipe:
        """The configuration that it was trained with."""
        return self.header.recipe

    @property
    def training(self) -> Mapping[str, Any]:
        """Figures from training, such as the prior chosen and the validation accuracy."""
        return self.header.training

    @functools.cached_property
    def parameters(self) -> Parameters:
        return self._read_parameters(self.template)

    @functools.cached_property
    def featuriser(self) -> Featuriser:
        """The half that turns a text into a row of feature values."""
        vocabulary, schema = self.parameters.vocabulary, self.header.schema
        return Featuriser(self.extractor, self.template, vocabulary, load_backend("python"), schema)

    @functools.cached_property
    def linear_model(self) -> MaxentModel:
        """The half that turns a row into probabilities. A row does not say how familiar its text
        is, so for an unfamiliar one these are surer than those of `classify`."""
        header = self.header
        _, steps, pairs = self.parameters
        weights = weight_table(steps, len(header.labels), header.step, pairs)
        return MaxentModel(header.labels, weights, header.off_value, (), header.calibration)

    def classify(
        self, body: str | Document, title: str = "", *, threshold: float | None = None
    ) -> Prediction:
        """Label one text.

        Args:
            body: The text, or a `Document` with its own title.
            title: Its title, if it has one.
            threshold: Give no label under this probability. By default it is the model's own.
        """
        policy = self._policy if threshold is None else self._policy.at(threshold)
        is_plain = type(body) is str is type(title) and not self._has_schema
        if is_plain and len(title) + len(body) <= DOCUMENT_CHARACTERS:  # type: ignore[arg-type]
            p, best, known_share = self._score(title, body)
        else:
            p, best, known_share = self._score(*text_of(body, title), *self._parts(body))
        if known_share < _WELL_KNOWN:
            self._script_watch.see_one(text_of(body, title))
        if policy.rules:
            rules = self._rules_for(*text_of(body, title), *self._fitted(body))
            return decide(policy, p, best, known_share, rules)
        return decide(policy, p, best, known_share)

    def classify_many(
        self, documents: Iterable[Document | str], *, threshold: float | None = None
    ) -> Predictions:
        """Yield one prediction for each document, in order, reading a little ahead.

        Args:
            documents: Strings or `Document`s, such as those of `read_corpus`, or a pandas
                DataFrame. None and NaN are empty texts.
            threshold: Give no label under this probability. By default it is the model's own.
        """
        policy = self._policy.at(threshold)
        index = getattr(documents, "index", None) if hasattr(documents, "iloc") else None
        if is_frame(documents):
            from .corpus.read import read_corpus

            documents = read_corpus(documents, labelled=False)
        found = self._classify_batches(self._batches(self.reading(documents)), policy)
        return Predictions(chain.from_iterable(found), index, self.multi_label)

    def reading(self, documents: _Documents) -> _Documents:
        """A `Corpus`, set to read the columns that this model remembers. Any other documents are
        returned as they are. `classify_many`, `update` and `evaluate` do this by themselves."""
        # Not by isinstance, which would load the readers for every list of texts.
        expecting = getattr(type(documents), "expecting", None)
        columns = {**self.columns, "level_separator": self.recipe.level_separator}
        return expecting(documents, *self.header.schema, columns) if expecting else documents

    def explain(
        self, body: str | Document, title: str = "", *, label: str | None = None
    ) -> Explanation:
        """Each term's contribution to a label's lead over the best other label or, for a
        multi-label model, to the log-odds that the label applies.

        Args:
            body: The text, or a `Document` with its own title.
            title: Its title, if it has one.
            label: The label to explain. By default it is the likeliest.
        """
        from .explain.explanation import Scores, explain

        label = None if label is None else str(label)
        text, documents = text_of(body, title), self._fitted(body)
        parts, policy = self._parts(body), self._policy._replace(labels=self.labels)
        scored = self._score(*text, *parts)
        prediction = decide(policy, *scored, self._rules_for(*text, *documents))
        if prediction.known_share < _WELL_KNOWN:
            self._script_watch.see_one(text)
        scores = Scores(*self._scorer_on(self._backend).scores(*text, *parts), scored[0])
        label = self.header.edits.aliases.get(label or "", label)
        halves = self.featuriser, self.linear_model
        return explain(*halves, policy, prediction, scores, *text, documents, label)

    def edit(
        self,
        *,
        rename: Mapping[Any, Any] | None = None,
        retire: Iterable[Any] | None = None,
        remove_rules: Iterable[str] | None = None,
        rules: Mapping[str, Any] | None = None,
        threshold: float | Mapping[Any, float] | None = None,
        precision: float | None = None,
        test: Iterable[Any] | None = None,
    ) -> Classifier:
        """A new model with the same weights, and these changes in this order.

        Args:
            rename: Old labels to new names. Labels that get one name are merged.
            retire: Labels never to give. Their texts get no label, and no probability changes.
            remove_rules: The words of rules to take out.
            rules: Words to labels, which may be new. A text with the word always gets the label.
            threshold: For every label, or as a mapping for some.
            precision: Save the threshold at which this share of the answers to `test` is right.
            test: New labelled documents. Drift is then measured from how these are answered.
        """
        changes = rename, retire, remove_rules, rules, threshold, precision, test
        return cast(Classifier, _library("editing").edit(self, *changes))

    def update(
        self,
        documents: Iterable[Any],
        labels: Iterable[Any] | None = None,
        *,
        backend: str = "auto",
        progress: ProgressChoice = None,
    ) -> Classifier:
        """A new model that has also learnt these documents, and any terms and labels new in them.

        It needs none of the old documents, and this model stays as it is.

        Args:
            documents: Labelled documents, in any form that `train` takes. They are read once.
            labels: The label of each, if they are plain texts.
            backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
            progress: True for progress bars, or a function to call with each `Progress`.

        Raises:
            CorpusError: Learning these documents would spoil what the model knows.
            RecipeError: The model has no prior.
        """
        updating = _library("training.updating")
        header, parameters = updating.update(self, documents, labels, backend, progress)
        return Classifier(header, lambda template: parameters, header.training["backend"])

    def _fitted(self, body: str | Document) -> Sequence[Document]:
        if isinstance(body, Document) and (body.fields or body.categories):
            return self._schema_watch.fitted([body])
        return self._schema_watch.fitted([Document("")]) if self._has_schema else ()

    def _parts(self, body: str | Document) -> tuple[Mapping[str, str], ...]:
        """Its fields and its categories, if the model has any."""
        return tuple(part for own in self._fitted(body) for part in (own.fields, own.categories))

    def _rules_for(self, title: str, body: str, document: Document | None = None) -> list[Rule]:
        texts = title, body, *(document.fields.values() if document else ())
        return self._policy.rules_for(map(self.extractor.normalise, texts))

    def _scorer_on(self, xp: Backend) -> Scorer:
        if xp.NAME not in self._scorers:
            self._scorers[xp.NAME] = Scorer(self.featuriser, self.linear_model, xp)
        return self._scorers[xp.NAME]

    @functools.cached_property
    def _score(self) -> Callable[..., Scored]:
        """For one text. It is always on the backend that the model was loaded with."""
        return self._scorer_on(self._backend).one

    @functools.cached_property
    def _missing_script(self) -> str | None:
        serves_both = self.recipe.both_scripts or OPENCC in self.recipe.normalisers
        return None if serves_both else missing_script(self.parameters.vocabulary.terms)

    @functools.cached_property
    def _script_watch(self) -> ScriptWatch:
        return ScriptWatch(self._missing_script)

    def _batches(self, documents: Iterable[Document | str]) -> Iterator[Batch]:
        most = _MOST_PROBABILITIES // len(self.header.labels)
        if isinstance(documents, list) and not self._has_schema:
            if (kinds := set(map(type, documents))) == {str}:
                return batches_of_texts([""] * len(documents), documents, most)
            if kinds == {Document} and not have_more(documents):
                titles, bodies = [own.title for own in documents], [own.body for own in documents]
                return batches_of_texts(titles, bodies, most)
        names = SchemaWatch(self.header.schema)
        return (
            Batch([own.title for own in batch], [own.body for own in batch], names.fitted(batch))
            for batch in batches(documents, most)
        )

    def _classify_batches(
        self, stream: Iterator[Batch], policy: Policy
    ) -> Iterator[list[Prediction]]:
        scripts = ScriptWatch(self._missing_script)

        def watched(own: Batch) -> Batch:
            scripts.see_batch(own.titles, own.bodies)
            return own

        runs = _by_backend(stream) if self._backend_asked == "auto" else [(self._backend, stream)]
        for xp, run in runs:
            scorer = self._scorer_on(xp)
            apply = map_in_threads if scorer.gains_from_threads else map

            def scored(own: Batch, scorer: Scorer = scorer) -> tuple[Batch, ScoredBatch]:
                return own, scorer.many(own)

            for (titles, bodies, documents), columns in apply(scored, map(watched, run)):
                texts = titles, bodies, documents or repeat(None)
                rules = [map(self._rules_for, *texts)] if policy.rules else []
                yield list(map(decide, repeat(policy), *columns, *rules))

    def to_bytes(self) -> bytes:
        """The contents of its file."""
        return encode(self.header, self.parameters)

    def save(self, target: str | os.PathLike[str] | BinaryIO) -> None:
        """Write it to a path or a binary file. An old file stays whole until the new one is."""
        data = self.to_bytes()
        if isinstance(target, str | os.PathLike):
            with replacing(target) as file:
                file.write(data)
        else:
            target.write(data)

    def __reduce__(self) -> tuple[Any, ...]:
        # Any other backend may be missing where this arrives.
        return load, (self.to_bytes(), "python" if self._backend_asked == "python" else "auto")

    def _repr_html_(self) -> str:
        from .output.display import listed
        from .output.notebook import html_table

        facts = self.training
        rows = [("Recipe", self.recipe.name), ("Labels", listed(self.labels, 30))]
        rows += [(key.title(), f"{facts[key]:,}") for key in ("documents", "terms") if key in facts]
        if self._has_schema:
            rows.append(("Fields and categories", listed([*self.fields, *self.categories])))
        if "validation" in facts:
            rows.append(("Validation accuracy", f"{facts['validation']['accuracy']:.1%}"))
        rows.append(("Threshold", f"{self.threshold:g}"))
        rows += [(f"Threshold of {c}", f"{p:g}") for c, p in self.header.edits.thresholds.items()]
        return html_table(f"A classifier with {len(self.labels):,} labels", (), rows)

    def __repr__(self) -> str:
        return f"<Classifier: recipe {self.recipe.name!r}, {len(self.labels)} labels>"


def _library(name: str) -> ModuleType:
    """A later part of the library, which an exported file leaves out."""
    try:
        return importlib.import_module(f".{name}", __package__)
    except ModuleNotFoundError as error:
        if error.name != f"{__package__}.{name.partition('.')[0]}":
            raise
        raise MaxentError(
            "an exported file only classifies: change the saved model with maxent_tc installed, "
            "and export it again"
        ) from None


def _by_backend(stream: Iterator[Batch]) -> Iterator[tuple[Backend, Iterator[Batch]]]:
    """Runs of batches, each with the fastest backend whose start the text so far repays."""
    ahead: list[Batch] = []
    characters, backend, next_look = 0, load_backend("python"), _WORTH_IMPORTING
    while characters <= next_look and (batch := next(stream, None)):
        ahead.append(batch)
        characters += _size(batch)

    def backend_for(own: Batch) -> Backend:
        nonlocal characters, backend, next_look
        if characters > next_look:
            backend, next_look = fastest(characters), 2 * characters
        characters += 0 if ahead and ahead.pop() else _size(own)
        return backend

    return groupby(chain(list(ahead), stream), backend_for)


def _size(batch: Batch) -> int:
    return sum(map(len, chain(batch.titles, batch.bodies)), _CALL_COST * len(batch.bodies))


def load(source: str | os.PathLike[str] | bytes | BinaryIO, backend: str = "auto") -> Classifier:
    """Open a saved model. Nothing in it is run as code.

    Args:
        source: A path, the file's bytes, or a file opened in binary mode.
        backend: "python", "numpy", "numba" or a plugin's. With "auto", only a large batch leaves
            the standard library for the fastest that is installed.

    Raises:
        ModelFileError: The file is damaged, is no model, or comes from a later release.
        PluginError: The model needs a plugin that is not installed.
    """
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            return Classifier(*decode(file, os.fspath(source)), backend)
    stream = io.BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
    return Classifier(*decode(stream, "the model"), backend)
