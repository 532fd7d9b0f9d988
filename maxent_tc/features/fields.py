"""The names of the fields and categories that a model knows, and documents that differ."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..document import Document
from ..errors import warn
from ..output.display import listed

_KINDS = {"fields": "field", "categories": "category"}


class Schema(NamedTuple):
    fields: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()

    def including(self, documents: Iterable[Document]) -> Schema:
        fields, categories = set(self.fields), set(self.categories)
        for document in documents:
            fields.update(document.fields)
            categories.update(document.categories)
        return Schema(tuple(sorted(fields)), tuple(sorted(categories)))


def have_more(documents: Sequence[Document]) -> bool:
    """Whether any has more than a title and a body."""
    return bool([1 for document in documents if document.fields or document.categories])


class SchemaWatch:
    """Warns once of each name that documents lack, and of each that the model does."""

    def __init__(self, schema: Schema, whose: str = "a document") -> None:
        self._known = dict(zip(_KINDS, map(frozenset, schema), strict=True))
        self._any, self._whose, self._told = any(schema), whose, set[tuple[str, str]]()

    def fitted(self, documents: Sequence[Document]) -> Sequence[Document]:
        """The documents, with only the names that the model knows. Empty if it knows none."""
        if not self._any and not have_more(documents):
            return ()
        found = list(map(self._fitted, documents))
        return found if self._any else ()

    def _fitted(self, document: Document) -> Document:
        for kind, known in self._known.items():
            given = getattr(document, kind)
            if given.keys() == known:
                continue
            if names := self._untold(kind, known - given.keys()):
                warn(
                    f"the model was trained with the {names}, which {self._whose} lacks: "
                    "its answers may be worse"
                )
            if unknown := given.keys() - known:
                if names := self._untold(kind, unknown):
                    warn(f"the model was not trained with the {names}, and makes no use of that")
                document = replace(document, **{kind: {n: given[n] for n in known & given.keys()}})  # type: ignore[arg-type]
        return document

    def _untold(self, kind: str, names: Iterable[str]) -> str:
        new = sorted(name for name in names if (kind, name) not in self._told)
        self._told.update((kind, name) for name in new)
        noun = kind if len(new) > 1 else _KINDS[kind]
        return f"{noun} {listed(list(map(repr, new)))}" if new else ""
