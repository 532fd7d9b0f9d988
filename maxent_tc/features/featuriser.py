"""Texts to sparse rows. The columns come in groups, which stand side by side."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from ..backends.counting import COUNT_STEP, Backend, Block
from ..backends.protocol import Array, Sparse
from ..document import Document, Text
from ..maxent.evidence import Evidence
from ..maxent.weights import WeightTable
from .documents import DocumentCounter
from .evidence import MARKS, evidence_of, marks_table, term_marks
from .fields import Schema
from .template.tree import Template
from .text.terms import Extractor
from .values import WordColumns, extra_attributes

BIAS = "(bias)"


class Vocabulary(NamedTuple):
    terms: Sequence[str]
    punctuation: array[int]  # these terms are features, but no sign that we know a text
    statistics: Mapping[str, array[float]]  # by name, a number for each term


class ColumnGroup(Protocol):
    width: int

    def rows(self, block: Block) -> Sparse: ...


class BiasColumn:
    """The same value in every document."""

    width = 1

    def __init__(self, value: float) -> None:
        self.value = value

    def rows(self, block: Block) -> Sparse:
        size = len(block.sizes)
        columns, values = array("i", [0]) * size, array("f", [self.value]) * size
        return Sparse(array("q", range(size + 1)), columns, values, 1)


class _StopwordCounter:
    """Counts stopwords too and then drops them, so that a backend can still count in bulk."""

    def __init__(
        self, extractor: Extractor, template: Template, terms: Sequence[str], xp: Backend
    ) -> None:
        self.xp, stopwords = xp, extractor.stopwords
        every = [*terms, *sorted(stopwords.difference(terms, [""]))]
        self.with_stopwords = DocumentCounter(
            replace(extractor, stopwords=frozenset()), template, every, xp
        )
        self.for_fields = functools.cache(lambda: DocumentCounter(extractor, template, terms, xp))
        self.numbers = xp.integers([-1 if t in stopwords else n for n, t in enumerate(every)])
        self.is_stopword = xp.floats([term in stopwords for term in every])

    def count(self, texts: Sequence[Text], documents: Sequence[Document]) -> Block:
        if documents:
            return self.for_fields().count(texts, documents)
        xp, block = self.xp, self.with_stopwords.count(texts)
        dropped = xp.take(self.is_stopword, block.terms) * (block.postings // COUNT_STEP)
        sizes = block.sizes - xp.integers(xp.segment_sums(block.offsets, dropped))
        return xp.renumber(block, self.numbers)._replace(sizes=sizes)


@dataclass(frozen=True, eq=False)
class Featuriser:
    """A recipe's extractor and template, bound to a vocabulary and to one backend."""

    extractor: Extractor
    template: Template
    vocabulary: Vocabulary
    xp: Backend
    schema: Schema = field(default_factory=Schema)

    @property
    def width(self) -> int:
        return self.template.columns(len(self.vocabulary.terms))

    def on(self, xp: Backend) -> Featuriser:
        return self if xp is self.xp else replace(self, xp=xp)

    @functools.cached_property
    def words(self) -> WordColumns:
        terms, _, statistics = self.vocabulary
        return WordColumns(self.template, statistics, len(terms), self.xp)

    @functools.cached_property
    def groups(self) -> list[ColumnGroup]:
        return [self.words, BiasColumn(self.template.bias)] if self.template.bias else [self.words]

    @functools.cached_property
    def _counter(self) -> DocumentCounter | _StopwordCounter:
        extractor, template, terms = self.extractor, self.template, self.vocabulary.terms
        only_counts = not (extra_attributes(template) or template.reads_documents)
        if extractor.stopwords and extractor.cuts_characters and only_counts:
            return _StopwordCounter(extractor, template, terms, self.xp)
        return DocumentCounter(extractor, template, terms, self.xp)

    def count(self, texts: Sequence[Text], documents: Sequence[Document] = ()) -> Block:
        """`documents` has each text's fields and categories, if any has some."""
        return self._counter.count(texts, documents)

    def rows(self, block: Block) -> Sparse:
        return functools.reduce(self.xp.beside, (group.rows(block) for group in self.groups))

    def row(self, title: str, body: str, documents: Sequence[Document] = ()) -> dict[int, float]:
        """One text's feature values, by column."""
        found = self.rows(self.count([(title, body)], documents))
        return dict(zip(found.columns, found.values, strict=True))

    def columns_of(self, terms: Array) -> Array:
        """Those of these terms, in their order, and then that of any bias."""
        xp, slots = self.xp, self.template.slots
        words = xp.arange(len(terms) * slots)
        columns = xp.to_array(xp.take(terms, words // slots) * slots + words % slots, "q")
        columns.extend(range(self.words.width, self.width))
        return xp.integers(columns)

    def term_of(self, column: int) -> str | None:
        return self.terms_of([column])[0]

    def terms_of(self, columns: Iterable[int]) -> list[str | None]:
        """None for a column that belongs to no word."""
        terms, slots = self.vocabulary.terms, self.template.slots
        width = len(terms) * slots
        return [terms[column // slots] if column < width else None for column in columns]

    @functools.cached_property
    def known_marks(self) -> WeightTable:
        """What each term adds to the evidence."""
        xp, (terms, places, statistics) = self.xp, self.vocabulary
        punctuation = xp.zeros(len(terms))
        xp.put(punctuation, xp.integers(places), xp.zeros(len(places)) + 1)
        table = marks_table(punctuation, term_marks(statistics, len(terms), xp), xp)
        return WeightTable(table, MARKS, 1.0)

    def evidence(self, block: Block) -> Evidence:
        """For all the texts of a block, as arrays."""
        xp, marks = self.xp, self.known_marks
        offsets, terms = xp.to_array(block.offsets, "q"), xp.to_array(block.terms, "i")
        tokens = Sparse(offsets, terms, xp.to_array(block.postings // COUNT_STEP, "f"), len(marks))
        sums, starts = (
            xp.floats(xp.flat(marks.scorer(xp).scores(tokens))),
            xp.arange(len(block.sizes)) * MARKS,
        )
        return evidence_of(block.sizes, *(xp.take(sums, starts + place) for place in range(MARKS)))

    def each_evidence(self, block: Block) -> list[Evidence]:
        columns = (self.xp.to_array(column, "d") for column in self.evidence(block))
        return list(map(Evidence, *columns))
