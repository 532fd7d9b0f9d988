"""Score each level of a hierarchy of labels."""

from __future__ import annotations

from collections.abc import Collection

from ..maxent.hierarchy import Hierarchy, ancestors, at_level
from ..prediction import Prediction
from .label_sets import Tally
from .metrics import Level


def at_the_leaves(found: Prediction, threshold: float) -> Prediction:
    """Without the parents that stand in for a child. A parent that is also a label stays if its
    own probability reaches the threshold."""
    own = found.probabilities
    chosen = tuple(label for label in found.chosen if own.get(label, -1.0) >= threshold)
    label = max(chosen, key=own.__getitem__, default=None)
    return found._replace(label=label, probability=max(found.distribution), chosen=chosen)


class Levels:
    """A label answers for all its ancestors. A stand-in is no answer below its own level."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self.separator = hierarchy.separator
        self.tallies = {level: Tally() for level in range(1, hierarchy.levels + 1)}

    def add(self, truth: Collection[str], chosen: Collection[str], leaves: Collection[str]) -> None:
        separator, deepest = self.separator, len(self.tallies)
        for level in range(1, deepest):
            given = [c for c in chosen if c in leaves or len(ancestors(c, separator)) + 1 >= level]
            true, answers = ([at_level(c, level, separator) for c in own] for own in (truth, given))
            self.tallies[level].add(true, answers)
        self.tallies[deepest].add(truth, leaves)

    def figures(self) -> dict[int, Level]:
        return {level: tally.figures() for level, tally in self.tallies.items()}
