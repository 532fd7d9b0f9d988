"""Go through a stream of documents a second time, without holding it in memory."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import IO

from ..document import Document, as_documents


class Spool:
    def __init__(self, documents: Iterable[Document], file: IO[str]) -> None:
        self._documents, self._file = documents, file

    def __iter__(self) -> Iterator[Document]:
        for d in as_documents(self._documents):
            row = [d.body, d.title, d.label, d.id, 1, d.labels, dict(d.fields), dict(d.categories)]
            print(json.dumps(row, default=str), file=self._file)
            yield d

    def again(self) -> Iterator[Document]:
        """Those that have gone by, without their weights."""
        self._file.seek(0)
        return (Document(*json.loads(line)) for line in self._file)
