"""What there is to learn from besides the labelled documents, counted by the same counter."""

from __future__ import annotations

from collections.abc import Collection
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


class Auxiliary(NamedTuple):
    """In the order in which they are tried."""

    names: Names | None = None
    vectors: Vectors | None = None
    unlabelled: Unlabelled | None = None

    @property
    def supplied(self) -> bool:
        """Whether the user gave any of it. The labels' bare names come unasked."""
        return bool(self.vectors or self.unlabelled or (self.names and self.names.described))

    def kinds(self) -> list[str]:
        return [kind for kind in self._fields if getattr(self, kind)]

    def only(self, kinds: Collection[str]) -> Auxiliary:
        return Auxiliary(**{kind: getattr(self, kind) for kind in kinds})
