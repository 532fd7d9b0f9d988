"""What there is to learn from besides the labelled documents, counted by the same counter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..backends.counting import Block
from ..backends.protocol import Array

if TYPE_CHECKING:
    from .vectors import TermVectors


class Names(NamedTuple):
    """The labels' names and descriptions, each as a short document."""

    block: Block
    terms: Array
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


class Guessed(NamedTuple):
    """Texts whose labels a teacher guessed."""

    blocks: list[Block]
    rows: Sequence[Mapping[int, float]]  # of the table of targets
    labels: Sequence[str]  # that the rows' numbers stand for
    df: Array  # for each term that was counted by then
    terms: Array  # those common enough to be worth a weight
    seen: frozenset[int]  # the places of the checked documents that the teacher learnt from
    figures: Mapping[str, int]
    weight: float = 1.0  # of each, where a checked document has 1
    informed: bool = False  # by all the checked labels, so that no fold may learn from the guesses


class Auxiliary(NamedTuple):
    """In the order in which they are tried."""

    names: Names | None = None
    vectors: Vectors | None = None
    guessed: Guessed | None = None
    unlabelled: Unlabelled | None = None

    @property
    def supplied(self) -> bool:
        """Whether the user gave any of it. The labels' bare names come unasked."""
        return bool(
            self.vectors or self.guessed or self.unlabelled or (self.names and self.names.described)
        )

    def for_a_fold(self) -> Auxiliary:
        if not (self.guessed and self.guessed.informed):
            return self
        return self._replace(guessed=self.guessed._replace(weight=0.0))

    def kinds(self) -> list[str]:
        return [kind for kind in self._fields if getattr(self, kind)]
