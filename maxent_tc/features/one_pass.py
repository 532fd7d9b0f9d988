"""Read labelled documents once, and keep only their counts, their targets and some hashes."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple

from ..backends.counting import Backend, Block
from ..document import Document, Text
from ..maxent.targets import Targets
from ..support.progress import Progress, Reporter
from .copies import find_copies, fingerprints_of
from .counts import Counts, df_of
from .dataset import Dataset
from .documents import DocumentCounter
from .fields import Schema, have_more
from .outcomes import Outcomes
from .wording import checksum, details_of, wordings_of


class Counted(NamedTuple):
    blocks: list[list[Block]]  # for each counter
    targets: Targets
    schema: Schema
    wholes: array[int]  # for each document a hash of all but its label,
    wordings: array[int]  # and one of each of its two wordings
    checksums: array[int]


def count_batches(
    stream: Iterable[list[Document]],
    counters: Sequence[DocumentCounter],
    progress: Reporter,
    multi_label: bool = False,
    hash: Callable[[Hashable], int] = hash,
) -> Counted:
    outcomes, schemas = Outcomes(multi_label), [Schema()]
    wholes, wordings, checksums = array("q"), array("q"), array("I")

    def noted(batch: list[Document]) -> tuple[list[Text], list[Document]]:
        texts = [(document.title, document.body) for document in batch]
        hashes = list(map(hash, texts))
        if documents := batch if have_more(batch) else []:
            schemas[0] = schemas[0].including(document for document in batch if document.weight)
            hashes = [own ^ details_of(d) for own, d in zip(hashes, batch, strict=True)]
        wholes.fromlist(hashes)
        worded = list(map(wordings_of, batch))
        wordings.extend(map(hash, chain.from_iterable(worded)))
        outcomes.add(batch)
        checksums.extend(
            checksum(body) for body, _ in compress(worded, outcomes.weights[-len(batch) :])
        )
        progress(Progress("reading", len(wholes)))
        return texts, documents

    blocks: list[list[Block]] = [[] for _ in counters]
    if len(counters) == 1:
        blocks[0] += counters[0].count_each(map(noted, stream))
    else:  # they keep in step, as they may share a segmenter's cuts of the batch
        for texts, documents in map(noted, stream):
            for counter, own in zip(counters, blocks, strict=True):
                own.append(counter.count(texts, documents))
    return Counted(blocks, outcomes.targets(), schemas[0], wholes, wordings, checksums)


def datasets_of(
    stream: Iterable[list[Document]],
    counters: Sequence[DocumentCounter],
    xp: Backend,
    progress: Reporter,
    multi_label: bool = False,
) -> list[Dataset]:
    """The corpus as each counter sees it."""
    found = count_batches(stream, counters, progress, multi_label)
    size = len(found.targets)
    counts = [
        Counts(xp, counter, blocks, size, found.schema, df_of(blocks, len(counter), xp))
        for counter, blocks in zip(counters, found.blocks, strict=True)
    ]
    # The first counter decides what is a copy, so that one split can serve all of them.
    copies = find_copies(counts[0], found.wholes, found.wordings)
    each = [copies, *(copies._replace(fingerprints=fingerprints_of(c)) for c in counts[1:])]
    return [
        Dataset(counted, found.targets, its_copies, range(size), found.checksums)
        for counted, its_copies in zip(counts, each, strict=True)
    ]
