"""The `read_corpus` function."""

from __future__ import annotations

import copy
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

from ..document import Document, is_frame
from ..errors import CorpusError, MaxentWarning
from ..support.keywords import (
    Column,
    NameOrPath,
    options_for,
)
from . import layout, sources
from .columns import in_column
from .formats import COLUMN_OPTIONS, is_readable, plain_lines, read_file
from .frames import Frame, frame_of, read_frame
from .label_cells import NOT_LABELLED, cell_labels
from .labels import check_labels, check_variety, warn_of_look_alikes
from .options import CATEGORY, FIELD, ModelReadOptions, ReadOptions, flag
from .partitions import Partitioned, partitioned, refuse_logged_table
from .records import Origin, Record, Table
from .sample_sheets import only_checked
from .summary import Summary, has_text, some

if TYPE_CHECKING:
    from .corrections import Corrector

Source = str | os.PathLike[str] | IO[Any] | Iterable[Any]  # the last is a DataFrame


def read_corpus(
    *paths: Source,
    labelled: bool | None = None,
    encoding: str | None = None,
    format: str | None = None,
    lines: bool = False,
    titles: bool = True,
    extractor: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    whole_labels: bool = False,
    label_separator: str | None = None,
    multi_label: bool = False,
    level_separator: str | None = None,
    label_column: Column | Sequence[Column] | None = None,
    title_column: Column | None = None,
    body_column: Column | Sequence[Column] | None = None,
    category_column: Column | Sequence[Column] | None = None,
    id_column: Column | None = None,
    weight_column: Column | None = None,
    corrections: NameOrPath | Iterable[NameOrPath] | None = None,
) -> Corpus:
    """Read documents from files, folders, archives, open files or pandas DataFrames.

    Args:
        *paths: Paths, open files or DataFrames. "-" is standard input.
        labelled: True gives only labelled documents, and keeps the others in the summary. False
             looks for none, and None takes any that are there.
        encoding: Such as "gb18030". It is detected by default.
        format: An extension such as "csv", where the file's own is no guide.
        lines: Each line of a text file is a document.
        titles: Look for a title in text and HTML files.
        extractor: The article finder for web pages, such as "trafilatura".
        sheet: The sheet of a workbook.
        separator: The text between the cells of a row.
        whole_labels: Take each label as one name, however it looks.
        label_separator: The text between the labels in one cell, such as "|".
        multi_label: Every document gets a list of `labels`, and an empty cell means none.
        level_separator: Joins the levels of a path, or of several label columns. By default it is
            that of the recipe or the model that reads the corpus.
        label_column: The column with each document's label, by name or by number from 1. Or a
            list of columns: of 0 and 1 for each label, or of a label's levels.
        title_column: The column with each document's title, by name or by number from 1.
        body_column: The column with each document's body, by name or by number from 1. In a
            list, the first is the body and the others become the document's `fields`.
        category_column: A column, or a list of them, for the document's `categories`.
        id_column: The column with each document's id, by name or by number from 1.
        weight_column: The column with each document's weight, by name or by number from 1.
        corrections: A file, or a list of them, whose labels replace those of the documents with
            the same id or text. A sheet from `audit` is such a file.

    Returns:
        A `Corpus`, which streams the documents anew each time that it is iterated.

    Raises:
        CorpusError: A path or an option is wrong. Faults in the files are raised on iteration.
    """
    options = ReadOptions(**options_for(ReadOptions, locals()))
    files = [corrections] if isinstance(corrections, str | os.PathLike) else list(corrections or ())
    if files and labelled is False:
        raise CorpusError("labelled=False reads no labels: give no corrections")
    if not all(isinstance(file, str | os.PathLike) and file != "-" for file in files):
        raise CorpusError("corrections are read from files: give their paths")
    return Corpus(paths, options, [os.fspath(file) for file in files])


def as_test_set(documents: Iterable[Document]) -> Iterable[Document]:
    if isinstance(documents, Corpus):
        documents = copy.copy(documents)  # the caller's own may yet be trained on
        documents.for_testing = True
    return documents


def with_options(documents: Iterable[Document], **changes: Any) -> Iterable[Document]:
    """A corpus takes those options that it has left as None. The caller's own stays as it is."""
    if isinstance(documents, Corpus):
        documents, options = copy.copy(documents), documents.options
        unset = {name: own for name, own in changes.items() if getattr(options, name) is None}
        documents.options = replace(options, **unset)
    return documents


def _by_id(records: Iterator[Record], summary: Summary) -> Iterator[Record]:
    """A table may have a row for each label, so rows with one id and text are one document."""
    merged: dict[Document, Record] = {}
    for record in records:
        document = record[0]
        if not summary.has_ids or document.labels is None:
            yield record
            continue
        first, names, cells = merged.get(key := replace(document, labels=None), record)
        merged[key] = replace(first, labels=[*(first.labels or ()), *document.labels]), names, cells
    summary.has_ids = False
    yield from merged.values()


def _refuse_ambiguous_blank(record: Record, name: str, summary: Summary) -> None:
    """Leaving out the texts to which no label applies would flatter every figure."""
    document, _, cells = record
    is_waiting = any(cell is NOT_LABELLED for cell in cells)
    if summary.blank_is_ambiguous and has_text(document) and not is_waiting:
        place = document.id if str(document.id).startswith(name) else f"{name}, id {document.id}"
        raise CorpusError(
            f"{place}: a blank label is ambiguous where a text may have several. If it means that "
            "no label applies, give --multi-label; if such rows are not labelled yet, take them out"
        )


def _settled(source: Any) -> Any:
    if is_frame(source):
        return frame_of(source)
    return os.fspath(source) if isinstance(source, os.PathLike) else source


class Corpus:
    """Each iteration streams the files anew, and fills a new `summary`."""

    def __init__(
        self, paths: Sequence[Source], options: ReadOptions, corrections: Sequence[str] = ()
    ) -> None:
        self.corrections = tuple(corrections)
        self.paths = tuple(map(_settled, paths))
        self.options = options
        self._summaries = [Summary()]  # the latest, in a list that copies of this corpus share
        self.when_read: Callable[[Summary], None] | None = None
        self.for_testing = False  # a test set may well have one document for each label
        self._starts: dict[IO[Any], int | None] = {}  # of the open files that have been read
        for path in (*self.paths, *self.corrections):
            if not isinstance(path, str | Frame) and not hasattr(path, "read"):
                raise CorpusError(
                    f"a corpus is a path or an open file, or a DataFrame, not {path!r:.60}"
                )
            if isinstance(path, str) and not (
                path == sources.STANDARD_INPUT or os.path.exists(path)
            ):
                raise CorpusError(f"{path}: there is no such file or folder")

    @property
    def summary(self) -> Summary:
        """What the latest reading found."""
        return self._summaries[0]

    def expecting(
        self,
        fields: Iterable[str],
        categories: Iterable[str],
        columns: Mapping[str, str] | None = None,
    ) -> Corpus:
        """The same files, with a model's `fields`, `categories` and `columns` read from any table
        that has them. The options that were given come first. `Classifier.reading` calls this."""
        names = [(FIELD, name) for name in fields] + [(CATEGORY, name) for name in categories]
        options = replace(
            ModelReadOptions(**vars(self.options)),
            expected=tuple(names),
            memory=tuple((columns or {}).items()),
        )
        if not (options.labelled is False or options.label_separator or options.whole_labels):
            options = replace(options, label_separator=options.remembered("label_separator"))
        if not options.level_separator:
            options = replace(options, level_separator=options.remembered("level_separator"))
        twin = copy.copy(self)
        twin.options = options
        return twin

    def __iter__(self) -> Iterator[Document]:
        return (document for document, _, _ in self.records())

    def records(self) -> Iterator[Record]:
        """Each document, with the column names and the cells of its row if it has one."""
        summary = self._summaries[0] = Summary()
        texts: set[int] = set()
        labelled_texts: set[int] = set()
        corrector = self._corrector() if self.corrections else None
        as_lists = self.options.wants_lists()
        labelled = self.options.labelled
        if labelled is None and self.for_testing:
            labelled = True
        try:
            for file, origin in self._files(summary):
                records = self._read(file, origin, summary)
                records = only_checked(records, file.name, labelled, summary)
                for record in _by_id(records, summary) if self.options.multi_label else records:
                    document = record[0]
                    if as_lists and document.label is not None:  # from a folder's or a file's name
                        _, labels = cell_labels([document.label], file.name, self.options)
                        document = replace(document, label=None, labels=labels)
                    if corrector:
                        document = corrector.corrected(document, file.name)
                    if self.options.labelled and document.label is document.labels is None:
                        _refuse_ambiguous_blank(record, file.name, summary)
                        summary.set_aside(document)
                        continue
                    summary.note_document(document)
                    if self.options.labelled and has_text(document):
                        named = (*document.fields.values(), *document.categories.values())
                        text = hash((document.title, document.body, named))
                        both = hash((text, *sorted(document.labels or [document.label or ""])))
                        if both in labelled_texts:
                            summary.repeated += 1
                        elif text in texts:
                            summary.conflicts.setdefault(text, document.id or "")
                        texts.add(text)
                        labelled_texts.add(both)
                    yield document, record[1], record[2]
        except CorpusError:
            summary.refuse_garbage()  # the likelier cause of whatever went wrong
            raise
        if corrector:
            summary.corrected = corrector.changed
            corrector.check(self._names())
        self._check(summary)
        if self.when_read and summary.documents:
            self.when_read(summary)

    def _corrector(self) -> Corrector:
        from .corrections import Corrector, read_corrections

        def records_of(path: str, options: ReadOptions) -> Iterator[Record]:
            # Not as a corpus, whose checks would doubt a few rows with a label each.
            summary = Summary()
            records = read_file(sources.single_file(path), Origin(given=True), options, summary)
            yield from only_checked(records, path, options.labelled, summary)
            summary.refuse_garbage()

        found = []
        for path in self.corrections:
            if not os.path.isfile(path):
                raise CorpusError(f"{path}: corrections must be a file")
            found += read_corrections(path, partial(records_of, path), self.options)
        return Corrector(found)

    def _read(
        self, file: sources.File | Frame | Partitioned, origin: Origin, summary: Summary
    ) -> Iterator[Record]:
        if isinstance(file, Partitioned):
            return chain.from_iterable(
                self._read(sources.single_file(part), Origin(keys=file.keys_of(part)), summary)
                for part in file.files
            )
        if not isinstance(file, Frame):
            return read_file(file, origin, self.options, summary)
        if self.options.encoding or self.options.format:
            raise CorpusError("an encoding or a format does not apply to a DataFrame")
        summary.options_used |= COLUMN_OPTIONS
        return read_frame(file, Table(file.name, origin, self.options, summary))

    def _check(self, summary: Summary) -> None:
        summary.refuse_garbage()
        if summary.unlabelled and not summary.documents:
            raise CorpusError(
                f"{summary.unlabelled[0].id}: this row has no label, and nor has any other in "
                f"{self._names()}: label some, or choose another --label-column"
            )
        for option in sorted(self.options.for_some_formats() - summary.options_used):
            if summary.documents:
                raise CorpusError(f"{flag(option)} does not apply to {self._names()}")
        if summary.named_by_file and summary.named_by_column:
            raise CorpusError(
                f"{summary.named_by_column} has a label column, but {some(summary.named_by_file)} "
                "has none: add the labels, or leave that file out"
            )
        if not self.options.whole_labels:
            were_split = bool(self.options.label_separator)
            column = summary.columns.get("label")
            if not summary.named_by_column:
                layout.refuse_partitions_as_labels(summary.labels, self._names())
            places = {label: summary.label_places[label] for label in summary.labels}
            try:
                check_labels(places, were_split, self.options.level_separator)
            except CorpusError as error:
                raise in_column(error, column) if column else error from None
            if not self.for_testing:
                check_variety(summary.labels, summary.labels.total(), were_split)
        warn_of_look_alikes(summary.labels)
        summary.warn_of_losses()

    def _files(
        self, summary: Summary
    ) -> Iterator[tuple[sources.File | Frame | Partitioned, Origin]]:
        # A pipe cannot be looked at twice, and has no name to give.
        plain = [p for p in self.paths if isinstance(p, str) and os.path.isfile(p)]
        files = [sources.single_file(p) for p in plain if not sources.is_collection(p)]
        wanted = len(files) == len(self.paths) and self.options.labelled is not False
        named = self._named_after_labels([f.name for f in files], files) if wanted else {}
        for path in self.paths:
            if isinstance(path, Frame):
                yield path, Origin()
                continue
            if isinstance(path, str) and (folder := partitioned(path)):
                if self.options.labelled is not False and not self.options.whole_labels:
                    layout.refuse_partitioned_splits(path)
                yield folder, Origin()
                continue
            if isinstance(path, str) and sources.is_collection(path):
                yield from self._files_in(path, summary)
                continue
            if not isinstance(path, str):
                self._rewind(path)
            file, piped = sources.single_file(path), path == sources.STANDARD_INPUT
            origin = named.get(layout.stem(file.name), Origin())
            yield file, origin._replace(given=not piped, piped=piped)

    def _rewind(self, file: IO[Any]) -> None:
        if file not in self._starts:
            self._starts[file] = file.tell() if getattr(file, "seekable", bool)() else None
        elif (start := self._starts[file]) is not None:
            file.seek(start)
        else:
            raise CorpusError("this open file cannot be read twice: keep list(corpus) instead")

    def _files_in(self, path: str, summary: Summary) -> Iterator[tuple[sources.File, Origin]]:
        options = self.options
        with sources.collection(path, options.encoding) as (paths, files):
            refuse_logged_table(paths, path)
            paths = [parts for parts in paths if not layout.is_about_the_corpus(parts[-1])]
            depth = layout.label_depth(paths, in_archive=not os.path.isdir(path))
            has_folders = any(len(parts) > depth + 1 for parts in paths)
            if options.labelled is not False and not options.whole_labels:
                layout.refuse_splits(paths, depth, path)
            named = {} if has_folders else self._named_in(path, paths)
            for file in files:
                in_folder = len(file.parts) > depth + 1
                if not in_folder and layout.is_about_the_corpus(file.parts[-1]):
                    continue
                lacks_label = has_folders and not in_folder and options.labelled is not False
                if lacks_label or not is_readable(file.name):
                    summary.skipped.append(file.name)
                elif in_folder:
                    yield file, Origin(file.parts[depth].strip(), in_folder=True)
                else:
                    yield file, named.get(layout.stem(file.name), Origin())

    def _named_in(self, path: str, paths: Sequence[sources.Parts]) -> dict[str, Origin]:
        def files() -> Iterator[sources.File]:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", MaxentWarning)  # the real reading gives them
                with sources.collection(path, self.options.encoding) as (_, inside):
                    yield from (file for file in inside if file.parts in wanted)

        wanted = {parts for parts in paths if is_readable(parts[-1])}
        return self._named_after_labels([parts[-1] for parts in wanted], files())

    def _named_after_labels(
        self, names: Sequence[str], files: Iterable[sources.File]
    ) -> dict[str, Origin]:
        """By stem, if these are a table or a list of documents for each label."""
        stems = list(map(layout.stem, names))
        if not layout.could_be_labels(stems, self.options.lines):
            return {}
        for file in () if self.options.lines else files:
            lines = plain_lines(file, self.options)
            if lines is not None and not layout.is_list_of_documents(lines, len(stems)):
                return {stem: Origin(stem) for stem in stems}
        return {stem: Origin(stem, by_lines=True) for stem in stems}

    def _names(self) -> str:
        names = (p.name if isinstance(p, Frame) else p for p in self.paths)
        return ", ".join(p if isinstance(p, str) else "an open file" for p in names)

    def __repr__(self) -> str:
        return f"<Corpus: {self._names()}>"
