"""The unit of input."""

from __future__ import annotations

import math
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from numbers import Integral, Real
from operator import add
from typing import Any, NamedTuple, NoReturn

from .errors import CorpusError
from .support.keywords import plain
from .support.label_types import Spelt
from .support.limits import DOCUMENT_CHARACTERS

Text = tuple[str, str]  # title, body

# A batch of this size keeps the backends' working arrays in the processor's cache.
_BATCH_DOCUMENTS = 2000
_BATCH_CHARACTERS = 120_000


class ByName(dict[str, str]):
    """A document's fields or categories: a dict that never changes, and so has a hash."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return ByName, (dict(self),)

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError("a Document never changes: make another with dataclasses.replace")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


NOTHING: Mapping[str, str] = ByName()


@dataclass(frozen=True, slots=True, init=False)
class Document:
    """A text and, to train or evaluate on it, its one `label` or its `labels`, which may be
    several or none. Training counts it `weight` times. `fields` holds further texts by name, and
    `categories` holds values that are taken whole, such as a channel."""

    body: str
    title: str = ""
    label: str | None = None
    id: str | None = None
    weight: float = 1.0
    labels: Sequence[str] | None = None
    # Python 3.10 refuses any dict as a plain default.
    fields: Mapping[str, str] = field(default_factory=ByName)
    categories: Mapping[str, str] = field(default_factory=ByName)

    def __init__(
        self,
        body: str,
        title: str = "",
        label: str | None = None,
        id: str | None = None,
        weight: float = 1.0,
        labels: Sequence[str] | None = None,
        fields: Mapping[str, str] = NOTHING,
        categories: Mapping[str, str] = NOTHING,
    ) -> None:
        check_text(title, body, id)
        if fields is not NOTHING or categories is not NOTHING:
            fields, categories = (
                _by_name("fields", fields, id),
                _by_name("categories", categories, id),
            )
            check_text(title, "".join([body, *fields.values(), *categories.values()]), id)
        # A slot's own setter takes half the time of the __init__ that dataclass would write.
        _set_body(self, body)
        _set_title(self, title)
        _set_label(self, label)
        _set_id(self, id)
        _set_weight(self, weight)
        _set_labels(self, labels)
        _set_fields(self, fields)
        _set_categories(self, categories)
        if self.label is not None and type(self.label) is not str:
            object.__setattr__(self, "label", _as_label(self.label, self.id))
        if self.labels is not None:
            object.__setattr__(self, "labels", _as_labels(self))
        if type(self.weight) is not float:
            object.__setattr__(self, "weight", plain(self.weight))
        if self.weight != 1.0 and not (
            isinstance(self.weight, Real) and 0 <= self.weight < math.inf
        ):
            raise CorpusError(f"{_name(self.id)} has weight {self.weight!r}: give 0 or more")


(
    _set_body,
    _set_title,
    _set_label,
    _set_id,
    _set_weight,
    _set_labels,
    _set_fields,
    _set_categories,
) = (vars(Document)[name].__set__ for name in Document.__match_args__)


def _by_name(kind: str, given: object, identifier: str | None) -> Mapping[str, str]:
    who, found = _name(identifier), {}
    if not isinstance(given, Mapping):
        raise CorpusError(f"{who} has {kind}={given!r:.60}: give a dict of names and strings")
    for name, value in given.items():
        if not (isinstance(name, str) and name.strip()):
            raise CorpusError(f"{who} has {name!r:.60} as a name in its {kind}: give some text")
        if kind == "fields" and name in ("title", "body"):
            raise CorpusError(f"{who} has a field named {name!r}: give that text as {name}=")
        if not isinstance(plain(value), str if kind == "fields" else str | Integral):
            raise CorpusError(f"{who} has {value!r:.60} as {name!r} in its {kind}: give a string")
        found[str(name)] = str(value)
    return ByName(found) if found else NOTHING


def _name(identifier: str | None) -> str:
    return "a document" if identifier is None else f"document {identifier}"


def _as_label(label: object, identifier: str | None) -> str:
    if isinstance(label, Spelt) or isinstance(plain(label), Integral):
        return Spelt(label)
    if isinstance(plain(label), str):
        return str(label)
    if isinstance(label, list | tuple | set):
        raise CorpusError(f"{_name(identifier)} has a list, {label!r}: give it as labels=")
    raise CorpusError(f"{_name(identifier)} has the label {label!r}: give a string")


def _as_labels(document: Document) -> tuple[str, ...]:
    given, name = document.labels, _name(document.id)
    if document.label is not None:
        raise CorpusError(f"{name} has both label= and labels=: give one of them")
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise CorpusError(f"{name} has labels={given!r:.60}: give a list")
    labels = tuple(dict.fromkeys(_as_label(label, document.id) for label in given))
    if not all(map(str.strip, labels)):
        raise CorpusError(f"{name} has an empty label in {labels!r}: for none, give an empty list")
    return labels


def check_text(title: object, body: object, identifier: str | None = None) -> None:
    if not (isinstance(title, str) and isinstance(body, str)):
        raise CorpusError(
            f"title and body must be strings, but {_name(identifier)} has "
            f"{type(title).__name__} and {type(body).__name__}"
        )
    if len(title) + len(body) > DOCUMENT_CHARACTERS:
        raise CorpusError(
            f"{_name(identifier)} is over the limit of {DOCUMENT_CHARACTERS:,} characters"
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


def labels_of(document: Document, number: int, may_be_none: bool = False) -> tuple[str, ...]:
    """Its labels, however they were given. Having neither is a mistake, unless `may_be_none`."""
    if document.labels is not None:
        return tuple(document.labels)
    if may_be_none and not (document.label or "").strip():
        return ()
    return (require_label(document, number),)


def is_frame(items: object) -> bool:
    return hasattr(items, "columns") and hasattr(items, "itertuples")


def is_missing(cell: Any) -> bool:
    """None, NaN, or pandas' NA or NaT."""
    if isinstance(cell, Real):
        return bool(cell != cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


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
        if is_missing(item):
            return Document("")
        raise CorpusError(f"expected a Document(body, title, label), not a {type(item).__name__}")
    return Document(item)


def batches(
    documents: Iterable[Document | str], most: int = _BATCH_DOCUMENTS
) -> Iterator[list[Document]]:
    """Group a stream into batches of bounded size."""
    return _batches(as_documents(documents), min(most, _BATCH_DOCUMENTS))


def _batches(documents: Iterator[Document], most: int) -> Iterator[list[Document]]:
    batch: list[Document] = []
    room = _BATCH_CHARACTERS
    for document in documents:
        batch.append(document)
        room -= len(document.body) + len(document.title)
        if document.fields:
            room -= sum(map(len, document.fields.values()))
        if room <= 0 or len(batch) == most:
            yield batch
            batch, room = [], _BATCH_CHARACTERS
    if batch:
        yield batch


class Batch(NamedTuple):
    """Texts to classify, as columns."""

    titles: Sequence[str]
    bodies: Sequence[str]
    documents: Sequence[Document] = ()  # for their fields and categories, if the model has any


def batches_of_texts(titles: Sequence[str], bodies: Sequence[str], most: int) -> Iterator[Batch]:
    """As `batches`, for texts that are all at hand, with no Python step for each. Such a step, or
    making a `Document`, is much of the time that a headline takes."""
    sizes = list(map(add, map(len, titles), map(len, bodies)))
    longest = sizes.index(max(sizes))
    check_text(titles[longest], bodies[longest])
    start, before = 0, list(accumulate(sizes, initial=0))
    while start < len(bodies):
        last = min(start + min(most, _BATCH_DOCUMENTS), len(bodies))
        end = bisect_left(before, before[start] + _BATCH_CHARACTERS, start, last)
        yield Batch(titles[start:end], bodies[start:end])
        start = end
