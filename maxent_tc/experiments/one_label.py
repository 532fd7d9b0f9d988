"""For the experiments that have no meaning when a document has several labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..corpus.given import labelled
from ..document import Document, as_documents
from ..errors import CorpusError, RecipeError
from ..recipe import Recipe


def one_label_only(
    documents: Iterable[Document], recipe: Recipe, reason: str
) -> Iterator[Document]:
    """Refuse at the first sign that the model would be multi-label."""
    if recipe.multi_label:
        raise RecipeError(reason)
    for document in as_documents(labelled(documents)):
        if document.labels is not None:
            raise CorpusError(reason)
        yield document
