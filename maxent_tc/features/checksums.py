"""A number for each text that is the same in every process, as `hash` is not."""

from __future__ import annotations

from collections.abc import Iterable
from zlib import crc32

from ..document import Document


def checksums_of(documents: Iterable[Document]) -> list[int]:
    return [
        crc32(
            (d.title + d.body).encode("utf-8", "surrogatepass"),
            details_of(d) if d.fields or d.categories else 0,
        )
        for d in documents
    ]


def details_of(document: Document) -> int:
    """For its fields and categories. It is 0 if they are all empty."""
    given = sorted(
        item for item in (*document.fields.items(), *document.categories.items()) if item[1]
    )
    return crc32("\0".join(map("\0".join, given)).encode("utf-8", "surrogatepass"))
