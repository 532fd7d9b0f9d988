"""Cut a corpus, in order, into parts that a worker can read, and read again if it is lost."""

from __future__ import annotations

import io
import os
import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from maxent_tc import Corpus, CorpusError, Document
from maxent_tc.plugin import Cluster, Progress, ReadOptions, Reporter, batches

_MEMORY_FOR_A_BYTE = 150  # of text, while it is counted
_LARGEST_PART = 16e6  # bytes of text: the caller holds the counts of one part at a time
_LARGEST_RANGE = 4_000_000  # bytes


class Piece(NamedTuple):
    read: Callable[[], list[Document]]
    size: int


def in_parts(
    documents: Iterable[Document], cluster: Cluster, progress: Reporter
) -> list[list[Piece]]:
    largest = min(cluster.memory / _MEMORY_FOR_A_BYTE, _LARGEST_PART)
    # Corrections are checked against the whole corpus, which no range sees.
    if (
        isinstance(documents, Corpus)
        and not documents.corrections
        and all(map(_can_be_cut, documents.paths))
    ):
        pieces = list(_ranges(documents, int(min(largest, _LARGEST_RANGE))))
    else:
        pieces = list(_spooled(documents, cluster.folder, progress))
    size = min(largest, sum(piece.size for piece in pieces) / cluster.workers)
    parts: dict[float, list[Piece]] = {}
    start = 0
    for piece in pieces:
        parts.setdefault((start + piece.size / 2) // size, []).append(piece)
        start += piece.size
    return list(parts.values())


def read(part: list[Piece]) -> Iterator[Document]:
    try:
        for piece in part:
            yield from piece.read()
    except FileNotFoundError as error:
        raise CorpusError(
            f"a worker cannot find {error.filename}: workers need the corpus, and Dask's "
            "temporary-directory, at the same paths as this process"
        ) from error


def _can_be_cut(path: object) -> bool:
    """Whether this is plain JSONL with its own labels, in which byte 10 always ends a row."""
    if not (isinstance(path, str) and path.endswith(".jsonl") and os.path.isfile(path)):
        return False
    with open(path, "rb") as file:
        line = file.readline(_LARGEST_RANGE)
    return line.startswith(b'{"') and bool(re.search(rb'"labels?"\s*:', line))


def _ranges(corpus: Corpus, size: int) -> Iterator[Piece]:
    for path in map(str, corpus.paths):
        with open(path, "rb") as file:
            start, last = 0, os.path.getsize(path)
            while start < last:
                file.seek(start + size)
                end = min(start + size + len(file.readline()), last)
                read = partial(_read_range, os.path.abspath(path), start, end, corpus.options)
                yield Piece(read, end - start)
                start = end


def _read_range(path: str, start: int, end: int, options: ReadOptions) -> list[Document]:
    with open(path, "rb") as file:
        file.seek(start)
        piece = io.BytesIO(file.read(end - start))
    piece.name = f"{path} (from byte {start})" if start else path
    corpus = Corpus([piece], replace(options, format=options.format or "jsonl"))
    corpus.for_testing = True  # a range may well have one document for each label
    return list(corpus)


def _spooled(documents: Iterable[Document], folder: str, progress: Reporter) -> Iterator[Piece]:
    """Any other corpus is read here, a batch at a time, into a file that workers can share out."""
    path, done = os.path.join(os.path.abspath(folder), "documents"), 0
    with open(path, "wb") as file:
        for batch in batches(documents):
            # One that may be refused for want of a label needs a name that holds in any part.
            batch = [
                d if d.id or (d.label or "").strip() else replace(d, id=f"number {number}")
                for number, d in enumerate(batch, done + 1)
            ]
            start, done = file.tell(), done + len(batch)
            yield Piece(partial(_read_spooled, path, start), file.write(pickle.dumps(batch)))
            progress(Progress("reading", done))


def _read_spooled(path: str, start: int) -> list[Document]:
    with open(path, "rb") as file:
        file.seek(start)
        batch: list[Document] = pickle.load(file)
    return batch
