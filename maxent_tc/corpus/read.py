"""The `read_corpus` function."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from ..document import Document
from ..errors import CorpusError, suggest
from . import sources
from .formats import is_readable, read_file
from .layout import is_about_the_corpus, label_depth
from .options import ReadOptions, flag
from .records import Record
from .summary import Summary


def read_corpus(*paths: str | os.PathLike[str], **options: Any) -> Corpus:
    """The documents in files, folders or archives, or for "-" on standard input.

    `options` are the fields of `ReadOptions`, such as `encoding` and `label_column`.
    """
    known = [field.name for field in fields(ReadOptions)]
    for name in options.keys() - set(known):
        raise CorpusError(f"unknown option {name!r}; {suggest(name, known)}")
    return Corpus(tuple(os.fspath(path) for path in paths), ReadOptions(**options))


class Corpus:
    """Each iteration streams the files anew, and fills a new `summary`."""

    def __init__(self, paths: tuple[str, ...], options: ReadOptions) -> None:
        for path in paths:
            if path != sources.STANDARD_INPUT and not os.path.exists(path):
                raise CorpusError(f"{path}: there is no such file or folder")
        self.paths, self.options, self.summary = paths, options, Summary()

    def __iter__(self) -> Iterator[Document]:
        return (document for document, _, _ in self.records())

    def records(self) -> Iterator[Record]:
        """Each document, with the column names and the cells of its row if it has one."""
        summary = self.summary = Summary()
        seen: set[int] | None = set() if self.options.labelled else None
        try:
            for path in self.paths:
                for record in self._read(path, summary):
                    document = record[0]
                    summary.note_document(document)
                    if seen is not None and (document.body or document.title):
                        seen.add(hash((document.title, document.body)))
                        summary.repeated = summary.documents - summary.empty - len(seen)
                    yield record
        except CorpusError:
            summary.refuse_garbage()  # the likelier cause of whatever went wrong
            raise
        summary.refuse_garbage()
        for option in sorted(self.options.for_some_formats() - summary.options_used):
            if summary.documents:
                raise CorpusError(f"{flag(option)} does not apply to {', '.join(self.paths)}")
        summary.warn_of_losses()

    def _read(self, path: str, summary: Summary) -> Iterator[Record]:
        options = self.options
        if not sources.is_collection(path):
            yield from read_file(sources.single_file(path), None, options, summary)
            return
        with sources.collection(path, options.encoding) as (paths, files):
            in_archive = not os.path.isdir(path)
            depth = None if options.labelled is False else label_depth(paths, path, in_archive)
            for file in files:
                in_label_folder = depth is not None and len(file.parts) > depth + 1
                if not in_label_folder and is_about_the_corpus(file.parts[-1]):
                    continue
                if not is_readable(file) or (depth is not None and not in_label_folder):
                    summary.skipped.append(file.name)
                    continue
                label = None if depth is None else file.parts[depth].strip()
                yield from read_file(file, label, options, summary)

    def __repr__(self) -> str:
        return f"<Corpus: {', '.join(self.paths)}>"
