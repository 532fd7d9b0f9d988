"""Descriptions, unlabelled text and word vectors: from what users give to auxiliary data."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ...corpus.descriptions import read_descriptions
from ...corpus.layout import TABLES, extension_of
from ...corpus.read import Corpus, read_corpus
from ...document import Document, as_documents, batches, is_frame
from ...errors import CorpusError, suggest, warn
from ...features.auxiliary import Auxiliary, Unlabelled, Vectors
from ...features.dataset import Dataset
from ...features.fields import Schema, SchemaWatch
from ...features.one_pass import datasets_of
from ...features.privacy import kept_terms
from ...features.vectors import TermVectors, load_vectors
from ...maxent.smoothing import resolve_smoothing
from ...recipe import Recipe
from ...support.keywords import NameOrPath
from ...support.progress import Progress, Reporter, silent
from ..extras import Descriptions, Extras, Texts, names_of
from ..refusals import refuse
from .guesses import guesses_in
from .teacher import Teacher

_UNLABELLED_CHARACTERS = 4_000_000  # of a longer stream, an even sample of at most this is kept
_VECTOR_WEIGHTS = 4_000_000  # bounds the model's size: terms from the vectors times labels
_FEWEST_VECTOR_TERMS, _MOST_VECTOR_TERMS = 20_000, 150_000


class Gatherer:
    """Checks the extras before any document is read, and counts them once the documents are."""

    def __init__(self, extras: Extras, recipes: Sequence[Recipe], progress: Reporter) -> None:
        self.helped = [each for each in recipes if resolve_smoothing(each.smoothing).automatic]
        refuse([] if self.helped else ["fixed smoothing"], vars(extras))
        self.extras, self.progress, self._blank = extras, progress, list[Document]()
        self.descriptions = descriptions_of(extras.label_descriptions)
        self._texts, self._sample = _texts(extras.unlabelled), list[Document]()
        self._teacher = (
            None
            if extras.guessed is None
            else Teacher(guesses_in(extras.guessed, multi_label=recipes[0].multi_label))
        )
        self._tables = {
            id(recipe): load_vectors(extras.vectors, recipe.extractor(), progress)
            for recipe in self.helped
            if extras.vectors is not None
        }

    def documents(self, given: Iterable[Document]) -> Iterator[Document]:
        return described(
            self._teacher.watching(given) if self._teacher else given, self.descriptions
        )

    def add_unlabelled(self, documents: list[Document]) -> None:
        self._blank = documents

    def auxiliary(self, data: Dataset, recipe: Recipe) -> Auxiliary:
        # The counter grows with each of these, so all are counted before any is measured.
        counter, xp, table = data.counts.counter, data.counts.xp, self._tables.get(id(recipe))
        names, pool = names_of(data, self.extras.label_names, self.descriptions), None
        guessed = self._teacher.guessed(data, recipe) if self._teacher else None
        if sample := self._unlabelled_sample(data.counts.schema):
            pool = datasets_of(batches(sample), [counter], xp, silent)[0].merged()
        vectors = _vectors(table, data) if table else None
        if pool is None:
            return Auxiliary(names, vectors, guessed)
        terms = xp.nonzero(kept_terms(pool, recipe.cutoff))
        return Auxiliary(
            names,
            vectors,
            guessed,
            Unlabelled(pool.counts.blocks, len(pool), pool.counts.df, terms),
        )

    def _unlabelled_sample(self, schema: Schema) -> list[Document]:
        """It is read once, for all the recipes."""
        if (self._texts is not None or self._blank) and not self._sample:
            texts = (
                self._texts.expecting(*schema) if isinstance(self._texts, Corpus) else self._texts
            )
            stream = chain(texts or (), self._blank)
            sample = _sample(stream, self.progress)
            fitted = SchemaWatch(schema, "an unlabelled text").fitted(sample)
            self._sample = list(fitted) or [Document(d.body, d.title, "?") for d in sample]
        return self._sample


def described(documents: Iterable[Document], descriptions: Mapping[str, str]) -> Iterator[Document]:
    """The documents, and then the description of each label that has none."""
    labels = set[str]()
    for document in as_documents(documents):
        if document.weight:
            labels.update([document.label] if document.label else document.labels or ())
        yield document
    for label, text in descriptions.items():
        if label not in labels:
            if labels:
                warn(
                    f"no document has the label {label!r}, so it is learnt from its description "
                    f"alone; {suggest(label, labels)}"
                )
            yield Document(text, label=label)


def descriptions_of(given: Descriptions | None) -> dict[str, str]:
    if given is None:
        return {}
    if isinstance(given, str | os.PathLike):
        given = read_descriptions(given)
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        given = {name: name for name in given}
    if not isinstance(given, Mapping) or not given:
        raise CorpusError(f"label descriptions map each label to some text, unlike {given!r:.60}")
    for label, text in given.items():
        if not (isinstance(text, str) and text.strip() and str(label).strip()):
            raise CorpusError(f"the description of the label {label!r} is no text: {text!r:.60}")
    return {str(label): text for label, text in given.items()}


def read_unlabelled(path: NameOrPath, encoding: str | None = None, **columns: Any) -> Corpus:
    """A table, with these columns; a folder; or a text file, in which each line is a text."""
    name = os.fspath(path)
    if os.path.isfile(name) and extension_of(name) == "txt":
        columns = {"lines": True}
    elif os.path.isdir(name) and not any(map(_is_table, os.listdir(name))):
        columns = {}
    return read_corpus(name, labelled=False, encoding=encoding, **columns)


def _is_table(name: str) -> bool:
    return extension_of(name) in TABLES


def _texts(given: Texts | None) -> Corpus | Iterator[Document] | None:
    if isinstance(given, str) and given != "-" and not os.path.exists(given):
        raise CorpusError(
            f"unlabelled text is a path or a list of texts, and there is no file {given!r:.200}"
        )
    if isinstance(given, str | os.PathLike):
        return read_unlabelled(given)
    if given is not None and is_frame(given):
        return read_corpus(given, labelled=False)
    return None if given is None else as_documents(given)


def _sample(texts: Iterator[Document], progress: Reporter) -> list[Document]:
    """Every text, or of a long stream every second, fourth and so on, so memory stays bounded."""
    sample: list[Document] = []
    every, characters = 1, 0
    for number, document in enumerate(d for d in texts if _all_text(d).strip()):
        if number % every == 0:
            # Any label or weight that it has is no part of this.
            sample.append(replace(document, label="?", labels=None, weight=1.0))
            characters += len(_all_text(document))
            if characters > _UNLABELLED_CHARACTERS and len(sample) > 1:
                sample, every = sample[::2], every * 2
                characters = sum(len(_all_text(d)) for d in sample)
        if number % 10_000 == 0:
            progress(Progress("reading unlabelled text", number))
    if len(sample) < 2:
        raise CorpusError(
            f"the unlabelled text is {len(sample)} document(s): give many, as a table, a folder, "
            "or a text file with one on each line"
        )
    return sample


def _all_text(document: Document) -> str:
    return "".join([document.title, document.body, *document.fields.values()])


def _vectors(table: TermVectors, data: Dataset) -> Vectors:
    numbers, most = (
        data.counts.counter.number(table.terms),
        _VECTOR_WEIGHTS // len(data.targets.labels),
    )
    most = min(max(most, _FEWEST_VECTOR_TERMS), _MOST_VECTOR_TERMS)
    return Vectors(table, data.counts.numbering(numbers), numbers[:most])
