"""What there is to learn from besides the labelled documents, counted by the same counter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..backends.counting import Block
from ..backends.protocol import Array
from .vectors import TermVectors


class Names(NamedTuple):
    """The labels' names and descriptions, each as a short document."""

    block: Block
    labels: list[str]  # of each row
    described: bool  # whether the user supplied some of them


class Unlabelled(NamedTuple):
    blocks: list[Block]
    documents: int
    df: Array  # for each counted term
    terms: Array  # those common enough to be worth a weight


class Vectors(NamedTuple):
    table: TermVectors
    places: Array  # for each counted term, its place in the table, or -1
    terms: Array  # those that are to get a weight, seen in training or not
    met: Array  # the ones among them that some text has, which are all that a trial needs


class Earlier(NamedTuple):
    """The vocabulary of a model that is being updated."""

    numbers: Array  # of its terms, in the counter
    statistics: Mapping[str, Sequence[float]]
    documents: int


class Hints(NamedTuple):
    names: Names | None = None
    unlabelled: Unlabelled | None = None
    vectors: Vectors | None = None
    earlier: Earlier | None = None

    def terms(self) -> list[Array]:
        """The terms that each kind of hint adds to the vocabulary."""
        of_names = [self.names.block.terms] if self.names else []
        of_model = [self.earlier.numbers] if self.earlier else []
        return (
            of_names + of_model + [hint.terms for hint in (self.unlabelled, self.vectors) if hint]
        )

    def for_trials(self) -> Hints:
        vectors = self.vectors and self.vectors._replace(terms=self.vectors.met)
        return self._replace(vectors=vectors)
