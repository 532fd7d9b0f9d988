"""Count the parts of a corpus on the workers, and join what they find into one `Dataset`."""

from __future__ import annotations

import hashlib
import json
from array import array
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from maxent_tc import Document, Recipe
from maxent_tc.plugin import (
    Backend,
    Block,
    Cluster,
    Dataset,
    DocumentCounter,
    Outcomes,
    Progress,
    Reporter,
    Schema,
    Targets,
    batches,
    collecting_warnings,
    count_batches,
    find_copies,
    suited,
)

from .counts import ClusterCounts, HeldBlocks
from .reading import Piece, in_parts, read
from .tasks import Workers, warning_once


def count(
    cluster: Cluster, documents: Iterable[Document], recipe: Recipe, xp: Backend, progress: Reporter
) -> Dataset:
    """The rows keep the corpus's order, so copies, terms and folds are those of one process."""
    workers, counter = Workers(cluster, xp), _counter(recipe, xp)
    parts = in_parts(documents, cluster, progress)
    counted = deque(workers.submit(_count, part, recipe) for part in parts)
    summaries = cluster.gather([cluster.submit(_summary, each) for each in counted])

    blocks, outcomes, schema = HeldBlocks(workers, []), Outcomes(recipe.multi_label), Schema()
    weights, wholes, wordings, checksums = array("d"), array("q"), array("q"), array("I")
    for done, (terms, flags, found) in enumerate(warning_once(summaries), 1):
        # Each part numbered the terms in its own way, so they are matched by their spelling.
        numbers = xp.to_array(counter.number(terms), "i") if terms else array("i")
        blocks.append(workers.submit(_renumbered, counted.popleft(), numbers), len(found.targets))
        counter.flags_met |= flags
        outcomes.add(_bare_documents(found.targets))
        names = zip(schema, found.schema, strict=True)
        schema = Schema(*(tuple(sorted({*ours, *theirs})) for ours, theirs in names))
        weights += found.targets.weights
        wholes += found.wholes
        wordings += found.wordings
        checksums += found.checksums
        progress(Progress("counting parts", done, len(parts)))

    targets = replace(outcomes.targets(), weights=weights)
    counts = ClusterCounts.of(blocks, counter, schema, suited(recipe, targets))
    copies = find_copies(counts, wholes, wordings)
    return Dataset(counts, targets, copies, range(len(targets)), checksums)


def _bare_documents(targets: Targets) -> list[Document]:
    """For each event, a document that has only its labels."""
    by_outcome = [
        Document("", labels=names) if targets.link.several else Document("", label=names[0])
        for names in ([targets.labels[label] for label in row] for row in targets.rows)
    ]
    return [by_outcome[outcome] for outcome in targets.outcomes]


def _counter(recipe: Recipe, xp: Backend) -> DocumentCounter:
    return DocumentCounter(recipe.extractor(), recipe.parsed_template, None, xp)


def _count(part: list[Piece], recipe: Recipe, xp: Backend) -> tuple[list[Block], Any]:
    """A part's blocks, which stay on the worker, and a summary for the caller."""
    with collecting_warnings() as messages:
        counter, stream = _counter(recipe, xp), batches(read(part))
        found = count_batches(stream, [counter], lambda step: None, recipe.multi_label, _hash)
    terms = counter.terms(xp.arange(len(counter)))
    return found.blocks[0], ((terms, counter.flags_met, found._replace(blocks=[])), messages)


def _hash(text: Hashable) -> int:
    """Python's own differs from process to process. As there, an empty text has 0."""
    digest = hashlib.blake2b(json.dumps(text).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True) if text else 0


def _summary(counted: tuple[list[Block], Any]) -> Any:
    return counted[1]


def _renumbered(counted: tuple[list[Block], Any], numbers: array[int], xp: Backend) -> list[Block]:
    places = xp.integers(numbers)
    blocks = (xp.renumber(block, places) for block in counted[0])
    # Packed, as a counter gives them.
    return [block._replace(terms=xp.integers(xp.to_array(block.terms, "i"))) for block in blocks]
