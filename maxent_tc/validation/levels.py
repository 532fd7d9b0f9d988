"""Score each level of a hierarchy of labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from ..hierarchy import Hierarchy, ancestors, at_level
from ..prediction import Prediction
from .metrics import Labels, Level, figures_of


def at_the_leaves(
    found: Prediction, threshold: float, thresholds: Mapping[str, float], separator: str
) -> Prediction:
    """Without the parents that stand in for a child. A parent that is also a label stays if its
    own probability reaches its threshold, or if a child of it is given."""
    own, parents = found.probabilities, found.parents or {}
    above = {parent for label in found.chosen for parent in ancestors(label, separator)}
    chosen = tuple(
        label
        for label in found.chosen
        if label in own
        and (
            label not in parents or label in above or own[label] >= thresholds.get(label, threshold)
        )
    )
    label = max(chosen, key=own.__getitem__, default=None)
    return found._replace(label=label, probability=max(found.distribution), chosen=chosen)


def figures_by_level(
    outcomes: Counter[tuple[Labels, Labels, Labels]], hierarchy: Hierarchy
) -> dict[int, Level]:
    """From the number of documents with each triple of true labels, labels chosen, and the leaves
    among those. A label answers for all its ancestors. A stand-in is no answer below its level."""
    separator, deepest = hierarchy.separator, hierarchy.levels

    def raised(labels: Iterable[str], level: int) -> Labels:
        return tuple(sorted({at_level(label, level, separator) for label in labels}))

    levels = {level: Counter[tuple[Labels, Labels]]() for level in range(1, deepest + 1)}
    for (truth, chosen, leaves), documents in outcomes.items():
        for level in range(1, deepest):
            given = [c for c in chosen if c in leaves or len(ancestors(c, separator)) + 1 >= level]
            levels[level][raised(truth, level), raised(given, level)] += documents
        levels[deepest][truth, leaves] += documents
    return {level: figures_of(own) for level, own in levels.items()}
