"""Sizes: of a byte budget, and of a fit in memory, which decides whether its tables are sparse."""

from __future__ import annotations

import os
import re
from fractions import Fraction

from ..errors import CorpusError, RecipeError
from ..features.dataset import Dataset
from .plan import Plan

_FEWEST_LABELS = 200  # with fewer, whole tables are more accurate and not too large
_WORTH_SPARING = 400e6  # bytes
# Measured at the peak of a fit, for each cell of the weights and of the events by labels.
_WEIGHT_BYTES, _EVENT_BYTES = {"dual": 16, "lbfgs": 160}, 32
_OTHER_TRAINERS_BYTES = 64
_SHORTLIST_BYTES = 8  # for each of a document's terms and each place on its shortlist
_UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def _dense_bytes(data: Dataset, plan: Plan, terms: int, trainer: str) -> float:
    for_weight = _WEIGHT_BYTES.get(trainer, _OTHER_TRAINERS_BYTES)
    columns = plan.recipe.parsed_template.columns(terms)
    return len(data.targets.labels) * (columns * for_weight + len(data) * _EVENT_BYTES)


def _needing_whole_tables(data: Dataset, plan: Plan) -> str | None:
    smoothing, auxiliary = plan.priors[0], data.auxiliary
    spreads = smoothing.targets or smoothing.off_value
    causes = {
        "several labels for a document": data.targets.link.several,
        f"{plan.recipe.smoothing!r} smoothing": spreads or not plan.adapts,
        "word vectors": auxiliary.vectors,
        "unlabelled text": auxiliary.unlabelled,
        "a size limit, an update or a cluster": data.dense,
    }
    return next((cause for cause, applies in causes.items() if applies), None)


def uses_shortlists(data: Dataset, plan: Plan) -> bool:
    """They change the model, so the choice is the same for every trainer."""
    if len(data.targets.labels) < _FEWEST_LABELS or _needing_whole_tables(data, plan):
        return False
    from ..maxent.shortlist import SHORTLIST

    entries = data.counts.xp.total(data.counts.counted_df) * len(plan.recipe.parsed_template.rules)
    dense = _dense_bytes(data, plan, len(data.counts.counter), "dual")
    return dense > max(_WORTH_SPARING, entries * SHORTLIST * _SHORTLIST_BYTES)


def require_memory(data: Dataset, plan: Plan) -> None:
    """Before the tables are made, as running out of memory would end the process in silence."""
    terms = len(plan.terms.numbers)
    needed, memory = _dense_bytes(data, plan, terms, plan.recipe.trainer), _memory()
    if needed > memory and not uses_shortlists(data, plan):
        cause = len(data.targets.labels) >= _FEWEST_LABELS and _needing_whole_tables(data, plan)
        raise CorpusError(
            f"{len(data.targets.labels):,} labels, {terms:,} terms and {len(data):,} documents "
            f"need about {needed / 1e9:.1f} GB, and there are {memory / 1e9:.1f} GB of memory. "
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


def parse_size(size: int | str) -> int:
    """Bytes, from a number or from text such as "200KB". A KB is 1,000 bytes, a KiB 1,024."""
    pattern = r"([0-9]{1,15}(?:\.[0-9]+)?) ?((?:[kmg]i?)?)b?"
    match = re.fullmatch(pattern, str(size).strip().lower())
    if not match:
        raise RecipeError(f"a size is a number of bytes, or such as 200KB or 1.5MB, not {size!r}")
    return int(Fraction(match[1]) * _UNITS[match[2]])
