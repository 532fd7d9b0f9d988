"""What a backend provides. A backend is usually a module with these functions."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from ..document import Text
from ..features.template.attributes import Attribute
from ..features.text.terms import Extractor

# A backend's own vector or table. It has + - * / // % ** > >= and abs() element by element,
# against a number, an array of its shape, or a column. len() is its number of rows.
Array = Any

# A word's posting is count * COUNT_STEP + zone.
COUNT_STEP = 4


class Sparse(NamedTuple):
    """Rows of (column, value). Row r is the segment from offsets[r] to offsets[r + 1]."""

    offsets: Any  # buffers of 64-bit integers,
    columns: Any  # 32-bit integers
    values: Any  # and 32-bit floats
    width: int


class Categories(NamedTuple):
    codes: Array
    names: Sequence[str]


class Block(NamedTuple):
    """The counted words of a batch of documents: an entry for each (document, term)."""

    offsets: Array  # as in Sparse
    terms: Array
    postings: Array
    extras: Mapping[str, Array | Categories]  # attributes that a posting does not hold
    sizes: Array  # for each document, its tokens, those outside the vocabulary included


class Counter(Protocol):
    """Counts terms and numbers them. Given no vocabulary, it numbers each new term it meets."""

    def __len__(self) -> int: ...
    def count(self, texts: Sequence[Text]) -> Block: ...
    def terms(self, numbers: Array) -> list[str]: ...


class Accumulator(Protocol):
    """Weights that are a sum of events: weights = transpose(matrix) @ coefficients.

    A backend may leave out any part that all labels share, as that cancels in p(c|d).
    """

    def select(self, rows: Array) -> Any:
        """Prepare some events for `scores` and `add`."""

    def scores(self, selection: Any) -> Array: ...
    def add(self, selection: Any, coefficients: Array) -> None: ...
    def weights(self) -> Array: ...
    def copy(self) -> Accumulator: ...


class Matrix(Protocol):
    """Events by predicates."""

    def scores(self, weights: Array) -> Array:
        """matrix @ weights: events by labels."""

    def expectations(self, mass: Array) -> Array:
        """transpose(matrix) @ mass: predicates by labels."""

    def tilted(self, mass: Array, sums: Array, cells: Array, deltas: Array) -> tuple[Array, Array]:
        """For the given cells (predicate * labels + label) of `expectations`: the result with
        each event's mass times exp(delta * sums), and its derivative by delta."""

    def squared_norms(self) -> Array:
        """A column."""

    def accumulator(self, labels: int, limit: float) -> Accumulator:
        """Zero weights. `limit` bounds the sum over events of a label's |coefficients|."""


class Scorer(Protocol):
    def scores(self, features: Sparse) -> Array: ...


class Backend(Protocol):
    NAME: str
    SPEED: int  # "auto" takes the highest

    # Making and reading arrays.
    def integers(self, values: Iterable[int], /) -> Array: ...
    def floats(self, values: Iterable[float], /) -> Array: ...
    def arange(self, size: int, /) -> Array: ...
    def zeros(self, size: int, /) -> Array: ...
    def table(self, vector: Array, width: int, /) -> Array: ...
    def flat(self, table: Array, /) -> Array: ...
    def to_rows(self, table: Array, /) -> list[list[float]]: ...
    def to_array(self, values: Array, typecode: str, /) -> array[Any]: ...

    # Element by element. Outside its domain, a function raises or gives a value that is not finite.
    def exp(self, values: Array, /) -> Array: ...
    def log(self, values: Array, /) -> Array: ...
    def sqrt(self, values: Array, /) -> Array: ...
    def rint(self, values: Array, /) -> Array: ...
    def minimum(self, values: Array, other: Array | float, /) -> Array: ...
    def maximum(self, values: Array, other: Array | float, /) -> Array: ...
    def quietly(self) -> Any:
        """A context in which leaving a function's domain prints no warning."""

    # Reducing.
    def total(self, values: Array, /) -> float: ...
    def largest(self, values: Array, /) -> float: ...
    def smallest(self, values: Array, /) -> float: ...
    def row_sums(self, table: Array, /) -> Array: ...
    def softmax(self, table: Array, /) -> Array: ...
    def best(self, table: Array, /) -> list[int]: ...
    def segment_sums(self, offsets: Array, values: Array, /) -> Array: ...

    # Indexing, by row.
    def take(self, values: Array, rows: Array, /) -> Array: ...
    def put(self, target: Array, rows: Array, values: Array, /) -> None: ...
    def add_at(self, target: Array, places: Array, amounts: Array, /) -> None:
        """For vectors. No place comes twice."""

    def nonzero(self, vector: Array, /) -> Array: ...

    # Terms.
    def counter(
        self, extractor: Extractor, extras: Mapping[str, Attribute], terms: Sequence[str] | None, /
    ) -> Counter: ...
    def document_frequencies(
        self, blocks: Sequence[Block], groups: Sequence[int], /
    ) -> Iterator[tuple[int, Array, Array]]:
        """For each group of documents but -1, ascending: its terms, and the documents with each."""

    def renumber(self, block: Block, numbers: Array, /) -> Block:
        """Give term t the number numbers[t], or drop it where that is -1."""

    def assemble(
        self,
        offsets: Array,
        rules: Sequence[tuple[Array, Array]],
        norm: int,
        bias: float,
        width: int,
        /,
    ) -> Sparse:
        """Join each rule's (columns, values) row by row, normalise, and append the bias."""

    # Events.
    def matrix(self, events: Sparse, /) -> Matrix: ...
    def scorer(self, weights: array[int], labels: int, step: float, /) -> Scorer:
        """Score rows against a saved model, whose weights are whole multiples of `step`."""
