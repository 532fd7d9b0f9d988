"""Label names, unlabelled text and word vectors: from what users give to counted hints."""

from __future__ import annotations

import os
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..corpus.descriptions import TABLES, read_descriptions
from ..corpus.layout import extension_of
from ..corpus.read import Corpus, read_corpus
from ..document import Document, as_documents, batches, is_frame
from ..errors import CorpusError, RecipeError, suggest, warn
from ..features.counts import Counts, count_batches
from ..features.fields import SchemaWatch
from ..features.hints import Hints, Names, Unlabelled, Vectors
from ..features.privacy import kept_terms
from ..features.statistics import measure
from ..features.vectors import TermVectors, load_vectors
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe
from ..support.keywords import NameOrPath
from ..support.progress import Progress, Reporter, silent

Texts = NameOrPath | Iterable[Document | str]
Descriptions = NameOrPath | Mapping[Any, str]

_UNLABELLED_CHARACTERS = 4_000_000  # of a longer stream, an even sample of at most this is kept
_VECTOR_WEIGHTS = 4_000_000  # bounds the model's size: terms from the vectors times labels
_FEWEST_VECTOR_TERMS, _MOST_VECTOR_TERMS = 20_000, 150_000


@dataclass(frozen=True)
class Extras:
    """The options of `train` that help it to learn from few labels."""

    vectors: NameOrPath | None = None
    unlabelled: Texts | None = None
    label_descriptions: Descriptions | None = None
    label_names: bool = True


class Gatherer:
    """Checks the extras before any document is read, and counts them once the documents are."""

    def __init__(self, extras: Extras, recipes: Sequence[Recipe], progress: Reporter) -> None:
        self.extras, self.recipes, self.progress = extras, recipes, progress
        self.automatic = [resolve_smoothing(recipe.smoothing).automatic for recipe in recipes]
        for name in ("vectors", "unlabelled", "label_descriptions"):
            if getattr(extras, name) is not None and not any(self.automatic):
                raise RecipeError(
                    f"--{name.replace('_', '-')} needs 'auto' smoothing, which chooses how far to "
                    "trust it"
                )
        self.descriptions = descriptions_of(extras.label_descriptions)
        self.texts = _texts(extras.unlabelled)
        self.tables = [
            load_vectors(extras.vectors, recipe.extractor(), progress)
            if automatic and extras.vectors is not None
            else None
            for recipe, automatic in zip(recipes, self.automatic, strict=True)
        ]

    def hinted(self, counts: Sequence[Counts]) -> list[Counts]:
        """For each recipe, its counts with their hints."""
        if self.texts is not None and counts[0].label_sets:
            raise RecipeError(
                "--unlabelled guesses exactly one label for each text, so it cannot help a "
                "multi-label model"
            )
        texts = self.texts
        if isinstance(texts, Corpus):
            texts = iter(texts.expecting(*counts[0].schema))
        sample = None if texts is None else _sample(texts, self.progress)
        return [
            replace(own, hints=self._hints(own, recipe.cutoff, sample, table)) if automatic else own
            for own, recipe, automatic, table in zip(
                counts, self.recipes, self.automatic, self.tables, strict=True
            )
        ]

    def _hints(
        self,
        counts: Counts,
        cutoff: int | None,
        sample: list[Document] | None,
        table: TermVectors | None,
    ) -> Hints:
        # The counter grows with each of these, so all are counted before any is measured.
        names, pool = self._names(counts), None
        if sample:
            watch = SchemaWatch(counts.schema, "an unlabelled text")
            sample = list(watch.fitted(sample)) or [Document(d.body, d.title, "?") for d in sample]
            pool = count_batches(batches(sample), [counts.counter], counts.xp, silent)[0].merged()
        numbers = counts.counter.number(table.terms) if table else None
        unlabelled = _unlabelled(pool, cutoff) if pool else None
        vectors = _vectors(table, numbers, counts, unlabelled) if table else None
        return Hints(names, unlabelled, vectors)

    def _names(self, counts: Counts) -> Names | None:
        # A name such as "pos" or "3" would teach nothing about Chinese text.
        named = [label for label in counts.labels if re.search("[\u3400-\u9fff]", label)]
        rows = [(label, label) for label in named if self.extras.label_names]
        rows += [row for row in self.descriptions.items() if row[0] in counts.labels]
        if not rows:
            return None
        block = counts.counter.count([("", text) for _, text in rows], flagged=False)
        return Names(block, [label for label, _ in rows], bool(self.descriptions))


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


def _unlabelled(pool: Counts, cutoff: int | None) -> Unlabelled:
    xp = pool.xp
    by_group = pool.document_frequencies(pool.outcomes)
    df = measure(by_group, pool.outcomes, 1, len(pool.counter), False, xp).df
    return Unlabelled(pool.blocks, len(pool), df, xp.nonzero(kept_terms(pool, df, cutoff)))


def _vectors(
    table: TermVectors, numbers: Any, counts: Counts, unlabelled: Unlabelled | None
) -> Vectors:
    xp, size = counts.xp, len(counts.counter)
    places, wanted = xp.integers(xp.zeros(size) - 1), xp.zeros(size)
    xp.put(places, numbers, xp.arange(len(numbers)))
    most = min(max(_VECTOR_WEIGHTS // len(counts.labels), _FEWEST_VECTOR_TERMS), _MOST_VECTOR_TERMS)
    terms = numbers[:most]
    xp.put(wanted, terms, xp.zeros(len(terms)) + 1)
    groups = array("i", [0]) * len(counts)
    df = measure(counts.document_frequencies(groups), groups, 1, size, False, xp).df
    return Vectors(
        table, places, terms, xp.nonzero(wanted * (df + unlabelled.df if unlabelled else df))
    )
