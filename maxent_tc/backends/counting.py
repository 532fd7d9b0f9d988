"""What a backend provides for features/: counting terms, and turning the counts into rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from .protocol import Arithmetic, Array, Sparse

if TYPE_CHECKING:
    from ..document import Text
    from ..features.template.attributes import Attribute
    from ..features.text.terms import Extractor

# A posting is what an index keeps of a term in a document: here count * COUNT_STEP + zone.
COUNT_STEP = 4
FINGERPRINT_BITS = 44  # few enough that the sum over a document fits in 64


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
    """Counts terms and numbers them. Given no vocabulary, it numbers each new term it meets.
    It may also have `count_each(batches)`, which yields the `count` of each, only faster."""

    def __len__(self) -> int: ...
    def count(self, texts: Sequence[Text]) -> Block: ...
    def terms(self, numbers: Array) -> list[str]: ...

    def number(self, terms: Sequence[str]) -> Array:
        """The numbers of these different terms. A term that is new gets one."""

    def fingerprints(self) -> Array:
        """For each term a hash of its spelling, the same on every backend; 0 unless all letters."""

    def single_characters(self) -> Array:
        """For each term, whether it is one character."""

    def in_order(self, numbers: Array) -> Array:
        """These numbers, sorted by their terms' code points."""


Scored = tuple[list[float], int, float]  # probabilities, the highest's place, the known share
ScoredBatch = tuple[Sequence[list[float]], Sequence[int], Sequence[float]]  # the same, as columns


class Counting(Protocol):
    def counter(
        self, extractor: Extractor, extras: Mapping[str, Attribute], terms: Sequence[str] | None, /
    ) -> Counter: ...

    def document_frequencies(
        self, blocks: Sequence[Block], groups: Sequence[int], /
    ) -> Iterator[tuple[int, Array, Array]]:
        """For each group of documents, ascending: its terms, and the documents with each."""

    def min_hashes(self, block: Block, fingerprints: Array, hashes: int, fewest: int, /) -> Array:
        """MinHash, as a table of rows by hashes. A row's hash h is its first fingerprint from
        h/hashes of their range on, going round. All are 0 if it has under `fewest` that are not."""

    def earlier_equals(self, keys: Array, /) -> tuple[Array, Array]:
        """The rows whose key is not 0 and is that of an earlier row, and the first row of each."""

    def renumber(self, block: Block, numbers: Array, /) -> Block:
        """Give term t the number numbers[t], or drop it where that is -1."""

    def entries_of(self, offsets: Array, rows: Array, /) -> tuple[Array, Array]:
        """For these rows alone: their offsets, and where their entries stand now."""

    def assemble(
        self, offsets: Array, rules: Sequence[tuple[Array, Array]], norm: int, width: int, /
    ) -> Sparse:
        """Join each rule's (columns, values) row by row, and scale each row to unit `norm`."""

    def beside(self, left: Sparse, right: Sparse, /) -> Sparse:
        """The rows of `left`, each continued by the same row of `right`."""


class Backend(Arithmetic, Counting, Protocol):
    """Usually a module with the functions of both protocols.

    It may also have `table_scorer(table, extractor)`, for a model that is a flat `Table`. That
    gives an object whose `one(title, body)` is `Scored`. If the table has fields or categories,
    these follow as two mappings. With `SCORES_BATCHES`, its `many(batch)` is a `ScoredBatch`.

    One that is slow to start does that work in `start()`, and says in `REPAID_BY` how many
    characters of text make it worth while.
    """

    SPEED: int  # "auto" takes the highest
