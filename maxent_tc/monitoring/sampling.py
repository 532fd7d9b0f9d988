"""A random sample of texts, as a sheet for a person to label or to correct."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..classifier import Classifier
from ..corpus.columns import CHECKED, PREDICTED, PREFILLED, SEVERAL_LABELS, in_both_languages
from ..corpus.read import read_corpus
from ..document import Document, as_documents, is_frame
from ..errors import CorpusError, MaxentError
from ..output.atomic import replacing
from ..output.display import joined
from ..output.language import translator
from ..output.overwriting import SAMPLE, SAMPLE_SIGNATURE, check_replaceable
from ..output.sheets import sheet_writer, write_delimited
from ..prediction import Prediction


def sample(
    documents: Iterable[Document | str],
    n: int = 200,
    path: str | os.PathLike[str] | None = None,
    *,
    model: Classifier | None = None,
    seed: int = 0,
    language: str | None = None,
    force: bool = False,
) -> list[Document]:
    """Draw documents at random. Only such a sample gives a fair figure for the whole.

    Args:
        documents: Strings, `Document`s or a DataFrame. They are read once.
        n: How many to draw. If there are fewer, all are taken.
        path: A .xlsx, .csv or .tsv file to write, which `evaluate` and `train` read as it is.
        model: Its answers fill the sheet's labels. Where it gives none, its likeliest label does.
        seed: The same seed draws the same documents.
        language: Of the sheet's headings: "en" or "zh". By default it follows the locale.
        force: Replace a file that is not an unedited workbook from `sample`.

    Returns:
        The documents drawn, in their first order, with the labels that the sheet has.
    """
    if not isinstance(n, int) or n < 1:
        raise MaxentError(f"a sample has 1 or more documents, not {n!r}")
    if not isinstance(model, Classifier | None):
        raise MaxentError(f"sample() takes a model from train or load, not {model!r:.60}")
    say, suffix = translator(language), os.path.splitext(path or "")[1].lower()
    if path is not None:
        if suffix not in (".xlsx", ".csv", ".tsv"):
            raise MaxentError(f"cannot write {path}: end its name in .xlsx, .csv or .tsv")
        write_book = sheet_writer() if suffix == ".xlsx" else None
        if not force:
            check_replaceable(path, SAMPLE)
    documents = read_corpus(documents, labelled=False) if is_frame(documents) else documents
    drawn = _reservoir(as_documents(model.reading(documents) if model else documents), n, seed)
    found = list(model.with_text_labels().classify_many(drawn)) if model else [None] * len(drawn)
    drawn = [_labelled(*pair, model) for pair in zip(drawn, found, strict=True)]
    if path is not None:
        rows = _rows(drawn, found, model, say)
        with replacing(path) as file:
            if write_book:
                write_book(file, rows, SAMPLE_SIGNATURE, 0, *([model.labels] if model else []))
            else:
                write_delimited(file, rows, "," if suffix == ".csv" else "\t")
    return drawn


def _reservoir(documents: Iterable[Document], n: int, seed: int) -> list[Document]:
    """Vitter's algorithm R: each document so far has the same chance of being among those kept."""
    chance, kept = random.Random(seed), list[tuple[int, Document]]()
    for number, document in enumerate(documents):
        if number < n:
            kept.append((number, document))
        elif (place := chance.randrange(number + 1)) < n:
            kept[place] = number, document
    if not kept:
        raise CorpusError("there are no documents to sample")
    return [document for _, document in sorted(kept)]


def _labelled(document: Document, found: Prediction | None, model: Classifier | None) -> Document:
    if not (found and model):
        return replace(document, label=None, labels=None)
    leaves = [label for label in found.chosen if label in model.labels]
    if model.multi_label:
        return replace(document, label=None, labels=leaves)
    guess = found.top(1)[0][0] if found.known_share else None
    return replace(document, label=next(iter(leaves), guess), labels=None)


def _rows(
    documents: Sequence[Document],
    predictions: Sequence[Prediction | None],
    model: Classifier | None,
    say: Callable[..., str],
) -> Iterator[list[Any]]:
    """Under the usual headings, so that no option is needed to read them."""
    texts = {say("title"): "title"} if any(own.title for own in documents) else {}
    texts[say("text")] = "body"
    named = list(dict.fromkeys(n for own in documents for n in (*own.fields, *own.categories)))
    several = bool(model and model.multi_label)
    # The reader knows a changed label by its copy. The answer may be blank, or be a parent.
    ours = [say(PREDICTED), say("probability"), say(PREFILLED)] if model else []
    free = [own for own in (say(CHECKED), *in_both_languages(CHECKED)) if own not in named]
    marks = free[:1] if model else []
    yield [say(SEVERAL_LABELS if several else "label"), *marks, *texts, *named, *ours, say("id")]
    for document, found in zip(documents, predictions, strict=True):
        labels, parts = model.labels if model else (), {**document.fields, **document.categories}
        label = joined(document.labels or (), labels) if several else document.label
        yield [
            label,
            *[None] * len(marks),
            *(getattr(document, part) for part in texts.values()),
            *map(parts.get, named),
            *([joined(found.chosen, labels), round(found.probability, 4), label] if found else []),
            document.id,
        ]
