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


def either(p: Sequence[float], multi_label: bool) -> float:
    """The probability that one of some labels is right."""
    if multi_label and len(p) > 1:
        return 1 - math.prod([1 - own for own in p])
    return min(sum(p, 0.0), 1.0)


class Hierarchy:
    def __init__(self, labels: Sequence[str], separator: str, learnt: Collection[str] = ()) -> None:
        """The parents `learnt` were labels in training. Any other that is a label now was made one
        by an edit, which must not change what the texts of its children are given."""
        self.labels, self.separator, self.learnt = labels, separator, learnt
        self.members: dict[str, list[int]] = {}  # for each parent, the labels at or below it
        for number, label in enumerate(labels):
            for parent in ancestors(label, separator):
                self.members.setdefault(parent, []).append(number)
        for number, label in enumerate(labels):
            if label in self.members:
                self.members[label].append(number)
        self.levels = 1 + max(len(ancestors(label, separator)) for label in labels)
        self.depths = {parent: len(ancestors(parent, separator)) for parent in self.members}

    def of_parents(
        self, p: Sequence[float], multi_label: bool, absent: Collection[int] = ()
    ) -> dict[str, float]:
        """For each parent, the probability that some label at or below it is right. The labels
        that are `absent` make no parents."""
        return {
            parent: either([p[c] for c in places], multi_label)
            for parent, places in self.members.items()
            if any(c not in absent and self.labels[c] != parent for c in places)
        }

    def whole_paths(
        self,
        given: Collection[str],
        p: Sequence[float],
        parents: Mapping[str, float],
        to_leaves: bool,
    ) -> dict[str, float]:
        """For several labels, of which some are parents too: a child brings its parents along.
        With `to_leaves`, a parent that has no leaf among them brings its likeliest."""
        names, learnt = list(given), parents.keys() & self.learnt
        for parent in sorted(learnt.intersection(names), reverse=True) if to_leaves else ():
            leaves = [c for c in self.members[parent] if self.labels[c] not in parents]
            if not any(self.labels[c] in names for c in leaves):
                names.append(self.labels[max(leaves, key=p.__getitem__)])
        names += [up for name in names for up in ancestors(name, self.separator) if up in learnt]
        return {c: parents[c] if c in parents else p[self.labels.index(c)] for c in names}

    def stand_ins(
        self,
        given: Collection[str],
        parents: Mapping[str, float],
        threshold: float,
        own: Mapping[str, float],
        several: bool,
    ) -> dict[str, float]:
        """The deepest parents that reach the threshold with nothing given at or below them.
        One that is also a label may have its `own` threshold."""
        likely = [parent for parent, p in parents.items() if p >= own.get(parent, threshold)]
        likely.sort(key=lambda parent: (self.depths[parent], parents[parent]), reverse=True)
        covered = {name for label in given for name in (label, *ancestors(label, self.separator))}
        found = {}
        for parent in likely if several else likely[:1]:
            if parent not in covered:
                found[parent] = parents[parent]
                covered.update(ancestors(parent, self.separator))
        return found
