"""Word vectors, as training needs them. A plugin reads them and does the dense arithmetic."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from ..backends.protocol import Sparse
from ..errors import PluginError
from ..support import registry
from ..support.progress import Reporter
from .text.terms import Extractor


class WordVectors(NamedTuple):
    """What a source of vectors gives."""

    words: Sequence[str]  # the commonest first
    table: Any  # a row of numbers for each vector
    rows: Sequence[int] | None = None  # each word's row, where words share them


class VectorSource(NamedTuple):
    """One kind of thing that `vectors=` can name."""

    # The file or folder behind a name that this kind of source can read, or None.
    find: Callable[[str], str | None]
    read: Callable[[str], WordVectors]


class TermVectors(Protocol):
    """The table E, with a vector for each term.

    `places` has, for each column of a featuriser, its term's place in `terms`, or -1 for none.
    """

    terms: Sequence[str]  # the commonest first
    frequencies: Sequence[float]  # each term's share of running text
    dimensions: int

    def project(self, rows: Sparse, places: array[int]) -> Sparse:
        """x · E for each row x, with every one of the `dimensions` columns filled."""

    def fold(self, weights: array[float], places: array[int]) -> array[float]:
        """E · V, as columns by labels, for the weights V of dimensions by labels."""


def load_vectors(
    source: str | os.PathLike[str], extractor: Extractor, progress: Reporter
) -> TermVectors:
    load = registry.service("term-vectors")
    if load is None:
        raise PluginError(
            "word vectors need the 'vectors' extra of maxent_tc: " + registry.how_to_get("pluggy")
        )
    vectors: TermVectors = load(os.fspath(source), extractor, progress)
    return vectors
