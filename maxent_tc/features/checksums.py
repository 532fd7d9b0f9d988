"""A number for each text that is the same in every process, as `hash` is not."""

from __future__ import annotations

from collections.abc import Iterable
from zlib import crc32

from ..document import Document


def checksums_of(documents: Iterable[Document]) -> list[int]:
    return [crc32((d.title + d.body).encode("utf-8", "surrogatepass")) for d in documents]
