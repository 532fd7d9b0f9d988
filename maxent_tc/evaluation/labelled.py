"""Fit documents to the kind of model that is measured: one label each, or a list."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ..corpus.given import labelled
from ..corpus.read import Corpus, as_test_set
from ..document import Document, as_documents, labels_of
from ..errors import CorpusError


def for_testing(documents: Iterable[Document], multi_label: bool) -> Iterator[Document]:
    """Each with its `labels` for a multi-label model, and otherwise with its `label`."""
    documents = as_test_set(labelled(documents))
    if multi_label and isinstance(documents, Corpus) and documents.options.labelled is not False:
        documents = _as_lists(documents)
    for number, document in enumerate(as_documents(documents), 1):
        labels = labels_of(document, number)
        if multi_label == (document.labels is not None):
            yield document
        elif multi_label:
            yield replace(document, label=None, labels=labels)
        elif len(labels) == 1:
            yield replace(document, label=labels[0], labels=None)
        else:
            raise CorpusError(
                f"document {document.id or f'number {number}'} has {len(labels)} labels, but the "
                "model gives each document one: test it on such documents, or train it on lists"
            )


def under_new_names(
    documents: Iterable[Document], aliases: Mapping[str, str]
) -> Iterator[Document]:
    """A test file may be older than a label's name."""
    for own in documents:
        if own.label in aliases:
            own = replace(own, label=aliases[own.label or ""])
        elif own.labels and aliases:
            own = replace(own, labels=[aliases.get(label, label) for label in own.labels])
        yield own


def _as_lists(corpus: Corpus) -> Corpus:
    twin = copy.copy(corpus)  # the caller's own keeps its options
    twin.options = replace(corpus.options, multi_label=True)
    return twin
