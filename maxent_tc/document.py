"""The unit of input."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from . import limits
from .errors import CorpusError
from .keywords import plain

Text = tuple[str, str]  # title, body

# A batch of this size keeps the backends' working arrays in the processor's cache.
_BATCH_DOCUMENTS = 2000
_BATCH_CHARACTERS = 120_000


@dataclass(frozen=True, slots=True)
class Document:
    """A text and, to train or evaluate on it, its one label. Training counts it `weight` times."""

    body: str
    title: str = ""
    label: str | None = None
    id: str | None = None
    weight: float = 1.0

    def __post_init__(self) -> None:
        check_text(self.title, self.body, self.id)
        if self.label is not None and type(self.label) is not str:
            object.__setattr__(self, "label", _as_label(self.label, self.id))
        if type(self.weight) is not float:
            object.__setattr__(self, "weight", plain(self.weight))
        if self.weight != 1.0 and not (
            isinstance(self.weight, Real) and 0 <= self.weight < math.inf
        ):
            raise CorpusError(f"{_name(self.id)} has weight {self.weight!r}: give 0 or more")


def _name(identifier: str | None) -> str:
    return "a document" if identifier is None else f"document {identifier}"


def _as_label(label: object, identifier: str | None) -> str:
    if isinstance(plain(label), str | Integral):
        return str(label)
    if isinstance(label, list | tuple | set):
        raise CorpusError(
            f"{_name(identifier)} has a list of labels, {label!r}. The model shares one unit of "
            "probability among the labels, so a document takes exactly one"
        )
    raise CorpusError(f"{_name(identifier)} has the label {label!r}: give a string")


def check_text(title: object, body: object, identifier: str | None = None) -> None:
    if not (isinstance(title, str) and isinstance(body, str)):
        raise CorpusError(
            f"title and body must be strings, but {_name(identifier)} has "
            f"{type(title).__name__} and {type(body).__name__}"
        )
    if len(title) + len(body) > limits.DOCUMENT_CHARACTERS:
        raise CorpusError(
            f"{_name(identifier)} is over the limit of {limits.DOCUMENT_CHARACTERS:,} characters"
        )


def text_of(body: str | Document, title: str) -> Text:
    if isinstance(body, Document):
        if title:
            raise CorpusError("a Document has its own title: give no other beside it")
        return body.title, body.body
    check_text(title, body)
    return title, body


def require_label(document: Document, number: int) -> str:
    if not document.label or document.label.isspace():
        raise CorpusError(
            f"document {document.id or f'number {number}'} has no label "
            "(for a file, read_corpus(path, labelled=True) says why)"
        )
    return document.label


def as_documents(items: Iterable[Document | str]) -> Iterator[Document]:
    """A plain string among the items is a body."""
    if isinstance(items, str | bytes | os.PathLike):
        raise CorpusError("expected an iterable of documents; read a path with read_corpus(path)")
    if isinstance(items, Mapping) or hasattr(items, "columns"):  # these iterate over their keys
        raise CorpusError(
            f"expected an iterable of documents, not a {type(items).__name__}: give its texts"
        )
    try:
        stream = iter(items)
    except TypeError as error:
        raise CorpusError(f"expected an iterable of documents: {error}") from error
    if isinstance(items, list) and set(map(type, items)) == {Document}:
        return iter(items)  # checked at a tenth of the cost
    return (item if isinstance(item, Document) else _from_body(item) for item in stream)


def _from_body(item: object) -> Document:
    if not isinstance(item, str):
        raise CorpusError(f"expected a Document(body, title, label), not a {type(item).__name__}")
    return Document(item)


def batches(documents: Iterable[Document | str]) -> Iterator[list[Document]]:
    """Group a stream into batches of bounded size."""
    return _batches(as_documents(documents))


def _batches(documents: Iterator[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    room = _BATCH_CHARACTERS
    for document in documents:
        batch.append(document)
        room -= len(document.body) + len(document.title)
        if room <= 0 or len(batch) == _BATCH_DOCUMENTS:
            yield batch
            batch, room = [], _BATCH_CHARACTERS
    if batch:
        yield batch
