"""Deal a corpus into parts by a hash of each text.

Copies of a text then share a part, where they are found as usual. Every part is also a fair sample
of the labels, however the corpus was sorted, which the dual solver needs.
"""

from __future__ import annotations

import io
import math
import os
import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import getitem
from typing import NamedTuple
from zlib import crc32

from ...corpus.options import ReadOptions
from ...corpus.read import Corpus
from ...document import Document, batches
from ...errors import CorpusError
from ...support.cluster import Cluster, Held, warn_once, with_warnings
from ...support.progress import Progress, Reporter

_MEMORY_FOR_A_BYTE, _LARGEST_PART = 150, 128e6  # of text, while it is counted
_LARGEST_RANGE = 4_000_000  # bytes
_MOST_HANDS = 16  # in one round of dealing, so that the tasks do not grow as parts times parts
_NOT_LETTERS = re.compile(r"[\W\d_]+")


class _Piece(NamedTuple):
    read: Callable[[], list[Document]]
    size: int


def dealt(documents: Iterable[Document], cluster: Cluster, progress: Reporter) -> list[Held]:
    """Each part is a list of documents, which the cluster can make again from the files."""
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
    wanted = max(math.ceil(sum(piece.size for piece in pieces) / largest), cluster.workers, 2)
    rounds = math.ceil(math.log(wanted, _MOST_HANDS))
    hands = math.ceil(wanted ** (1 / rounds))
    count = hands**rounds

    read = [cluster.submit(with_warnings, _read, pieces[n::count]) for n in range(count)]
    told: set[str] = set()
    for done, messages in enumerate(cluster.gather(cluster.submit(getitem, r, 1) for r in read)):
        progress(Progress("reading parts", done + 1, count))
        warn_once(messages, told)
    parts = [cluster.submit(getitem, each, 0) for each in read]
    # Each round settles one digit, in base `hands`, of the number of a document's part.
    for unit in (hands**power for power in range(rounds)):
        splits = [cluster.submit(_split, part, unit, hands) for part in parts]
        parts = []
        for number in range(count):
            digit = number // unit % hands
            sources = (splits[number + (other - digit) * unit] for other in range(hands))
            parts.append(
                cluster.submit(_joined, *(cluster.submit(getitem, s, digit) for s in sources))
            )
    return parts


def _split(documents: list[Document], unit: int, hands: int) -> list[bytes]:
    split: list[list[Document]] = [[] for _ in range(hands)]
    for document in documents:
        # Texts that differ only in digits and punctuation are copies too.
        text = document.body.strip() or document.title or "".join(sorted(document.fields.values()))
        letters = (_NOT_LETTERS.sub("", text) or text).encode("utf-8", "surrogatepass")
        split[crc32(letters) // unit % hands].append(document)
    return list(map(pickle.dumps, split))


def _joined(*hands: bytes) -> list[Document]:
    return list(chain.from_iterable(map(pickle.loads, hands)))


def _read(pieces: list[_Piece]) -> list[Document]:
    try:
        return [document for piece in pieces for document in piece.read()]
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


def _ranges(corpus: Corpus, size: int) -> Iterator[_Piece]:
    for path in map(str, corpus.paths):
        with open(path, "rb") as file:
            start, last = 0, os.path.getsize(path)
            while start < last:
                file.seek(start + size)
                end = min(start + size + len(file.readline()), last)
                read = partial(_read_range, os.path.abspath(path), start, end, corpus.options)
                yield _Piece(read, end - start)
                start = end


def _read_range(path: str, start: int, end: int, options: ReadOptions) -> list[Document]:
    with open(path, "rb") as file:
        file.seek(start)
        piece = io.BytesIO(file.read(end - start))
    piece.name = f"{path} (from byte {start})" if start else path
    corpus = Corpus([piece], replace(options, format=options.format or "jsonl"))
    corpus.for_testing = True  # a range may well have one document for each label
    return list(corpus)


def _spooled(documents: Iterable[Document], folder: str, progress: Reporter) -> Iterator[_Piece]:
    """Any other corpus is read here, a batch at a time, into a file that workers can share out."""
    path, done = os.path.join(os.path.abspath(folder), "documents"), 0
    with open(path, "wb") as file:
        for batch in batches(documents):
            # One that may be refused for want of a label needs a name that outlasts the dealing.
            batch = [
                d if d.id or (d.label or "").strip() else replace(d, id=f"number {number}")
                for number, d in enumerate(batch, done + 1)
            ]
            start, done = file.tell(), done + len(batch)
            yield _Piece(partial(_read_spooled, path, start), file.write(pickle.dumps(batch)))
            progress(Progress("reading", done))


def _read_spooled(path: str, start: int) -> list[Document]:
    with open(path, "rb") as file:
        file.seek(start)
        batch: list[Document] = pickle.load(file)
    return batch
