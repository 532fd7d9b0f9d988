"""How much memory a fit would take: whether to keep its tables sparse, or to refuse it."""

from __future__ import annotations

import os

from ..errors import CorpusError
from ..features.counts import Counts
from ..maxent.shortlist import SHORTLIST
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe

_FEWEST_LABELS = 200  # with fewer, whole tables are more accurate and not too large
_WORTH_SPARING = 400e6  # bytes
# Measured at the peak of a fit, for each cell of the weights and of the events by labels.
_DUAL_BYTES, _SCALING_BYTES, _EVENT_BYTES = 16, 64, 32
_SHORTLIST_BYTES = 8  # for each of a document's terms and each place on its shortlist


def _dense_bytes(counts: Counts, recipe: Recipe, terms: int) -> float:
    for_weight = _DUAL_BYTES if resolve_smoothing(recipe.smoothing).automatic else _SCALING_BYTES
    columns = recipe.parsed_template.columns(terms)
    return len(counts.labels) * (columns * for_weight + len(counts) * _EVENT_BYTES)


def _needing_whole_tables(counts: Counts, recipe: Recipe) -> str | None:
    smoothing, hints = resolve_smoothing(recipe.smoothing), counts.hints
    causes = {
        "several labels for a document": counts.label_sets,
        f"{recipe.smoothing!r} smoothing": not smoothing.automatic
        or smoothing.targets
        or smoothing.off_value,
        "word vectors": hints.vectors,
        "unlabelled text": hints.unlabelled,
        "an update": hints.earlier,
        "a size limit or a cluster": counts.whole_tables,
    }
    return next((cause for cause, applies in causes.items() if applies), None)


def uses_shortlists(counts: Counts, recipe: Recipe) -> bool:
    if len(counts.labels) < _FEWEST_LABELS or _needing_whole_tables(counts, recipe):
        return False
    entries = sum(len(block.terms) for block in counts.blocks) * len(recipe.parsed_template.rules)
    dense = _dense_bytes(counts, recipe, len(counts.counter))
    return dense > max(_WORTH_SPARING, entries * SHORTLIST * _SHORTLIST_BYTES)


def require_memory(counts: Counts, recipe: Recipe, terms: int) -> None:
    """Before the tables are made, as running out of memory would end the process in silence."""
    needed, memory = _dense_bytes(counts, recipe, terms), _memory()
    if needed > memory and not uses_shortlists(counts, recipe):
        cause = len(counts.labels) >= _FEWEST_LABELS and _needing_whole_tables(counts, recipe)
        raise CorpusError(
            f"{len(counts.labels):,} labels, {terms:,} terms and {len(counts):,} documents need "
            f"about {needed / 1e9:.1f} GB, and there are {memory / 1e9:.1f} GB of memory. "
            + (f"With {cause}, every term has a weight for every label. " if cause else "")
            + "Use fewer labels or a higher --cutoff"
        )


def _memory() -> float:
    """The least of the machine's memory and of any limit on this process or its container."""
    if not hasattr(os, "sysconf"):
        return float("inf")
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    if os.path.exists(path := "/sys/fs/cgroup/memory.max"):
        with open(path) as file:
            limits += [int(word) for word in file.read().split() if word.isdigit()]
    return min(limit for limit in limits if limit > 0)
