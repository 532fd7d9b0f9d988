"""Labels whose names make a tree: with "-" between levels, 组织-裁员 is a child of 组织."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence


def ancestors(label: str, separator: str) -> list[str]:
    """From the top level down."""
    parts = label.split(separator)
    names = (separator.join(parts[:depth]) for depth in range(1, len(parts)))
    return [name for name in names if name.strip()]


def at_level(label: str, level: int, separator: str) -> str:
    """Its ancestor at this level, counted from 1. A label that stands no deeper is itself."""
    return [*ancestors(label, separator)[:level], label][:level][-1]


class Hierarchy:
    def __init__(self, labels: Sequence[str], separator: str) -> None:
        self.separator = separator
        self.members: dict[str, list[int]] = {}  # for each parent, the labels at or below it
        for number, label in enumerate(labels):
            for parent in ancestors(label, separator):
                self.members.setdefault(parent, []).append(number)
        for number, label in enumerate(labels):
            if label in self.members:
                self.members[label].append(number)
        self.levels = 1 + max(len(ancestors(label, separator)) for label in labels)
        self.depths = {parent: len(ancestors(parent, separator)) for parent in self.members}

    def of_parents(self, p: Sequence[float], multi_label: bool) -> dict[str, float]:
        """For each parent, the probability that some label at or below it is right."""
        if multi_label:
            return {
                parent: 1 - math.prod([1 - p[label] for label in labels])
                for parent, labels in self.members.items()
            }
        return {
            parent: min(sum(map(p.__getitem__, labels)), 1.0)
            for parent, labels in self.members.items()
        }

    def stand_ins(
        self, given: Collection[str], parents: Mapping[str, float], threshold: float, several: bool
    ) -> dict[str, float]:
        """The deepest parents that reach the threshold with nothing given at or below them."""
        likely = [parent for parent, p in parents.items() if p >= threshold]
        likely.sort(key=lambda parent: (self.depths[parent], parents[parent]), reverse=True)
        covered = {name for label in given for name in (label, *ancestors(label, self.separator))}
        found = {}
        for parent in likely if several else likely[:1]:
            if parent not in covered:
                found[parent] = parents[parent]
                covered.update(ancestors(parent, self.separator))
        return found
