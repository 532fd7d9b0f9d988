"""One file to documents, by its extension or else by its first lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import IO, Any

from .. import limits, registry
from ..document import Document
from ..errors import CorpusError, PluginError, suggest
from ..markup import is_html
from . import delimited
from .decoding import decode, lines_of, whole
from .json_values import json_values
from .options import ROLES, ReadOptions
from .records import SAMPLE_ROWS, Record, Table
from .sources import File
from .summary import Summary
from .titles import split_page, split_text

# From plugins, by extension. It yields rows of cells with a header first, mappings or Documents.
Reader = Callable[[IO[bytes], ReadOptions], Iterable[Any]]

_PAGES = ("html", "htm", "shtml", "xhtml")
_JSON = ("json", "jsonl", "ndjson")
_DELIMITERS = {"csv": ",", "tsv": "\t", "tab": "\t"}
FORMATS = ("txt", *_PAGES, *_JSON, *_DELIMITERS)
EXTRACTORS = {"builtin": split_page}
_NOT_TEXT = frozenset(
    "7z bin bmp db dll doc docx exe gif ico jpeg jpg model mp3 mp4 npy ods parquet pdf pkl png ppt "
    "pptx pyc pyz rar rtf svg tar tgz webp wps xls xlsb xlsm xlsx zip zst css js".split()
)
_COLUMN_OPTIONS = {f"{role}_column" for role in ROLES}


def _plugin_reader(extension: str) -> Reader | None:
    offer = extension and extension not in FORMATS and registry.sole_offer("reader", extension)
    return offer.component if offer else None


def is_readable(file: File) -> bool:
    return file.extension not in _NOT_TEXT or _plugin_reader(file.extension) is not None


def read_file(
    file: File, label: str | None, options: ReadOptions, summary: Summary
) -> Iterator[Record]:
    """`label` is that of the folder around the file."""
    extension = options.format.lower().lstrip(".") if options.format else file.extension
    reader, table = _plugin_reader(extension), Table(file.name, label, options, summary)
    if not reader and extension in _NOT_TEXT:
        raise PluginError(
            f"{file.name}: nothing installed reads .{extension} files. Save it as CSV or text; "
            "for a spreadsheet you can also run: pip install pluggy python-calamine"
        )
    if options.format and not reader and extension not in FORMATS:
        known = [*FORMATS, *registry.offers("reader")]
        raise CorpusError(f"unknown format {options.format!r}; {suggest(extension, known)}")
    with file.open() as stream:
        if reader:
            yield from _from_plugin(reader(stream, options), table)
        else:
            chunks = decode(stream, file.name, options.encoding, summary)
            yield from _from_text(chunks, extension, table, piped=file.name == "stdin")


def _from_plugin(items: Iterable[Any], table: Table) -> Iterator[Record]:
    def numbered() -> Iterator[tuple[int, Any]]:
        try:
            yield from enumerate(items, 1)
        except CorpusError as error:
            raise CorpusError(f"{table.name}: {error}") from error

    entries = numbered()
    table.summary.options_used.add("sheet")
    for first in entries:
        if isinstance(first[1], Document):
            yield from ((document, (), ()) for _, document in chain([first], entries))
            return
        table.summary.options_used |= _COLUMN_OPTIONS
        read = table.from_objects if isinstance(first[1], Mapping) else table.from_rows
        yield from read(chain([first], entries))


def _from_text(
    chunks: Iterator[str], extension: str, table: Table, piped: bool
) -> Iterator[Record]:
    name, options, used = table.name, table.options, table.summary.options_used
    start = next(chunks)
    chunks = chain([start], chunks)
    is_table = extension in _JSON or extension in _DELIMITERS
    # A text file is one document, unless it stands where only a table would have labels.
    may_be_table = piped or (table.label is None and options.labelled is not False)
    may_be_table = (may_be_table or bool(options.columns())) and extension not in _PAGES
    if options.lines and not (piped and options.labelled) and not is_table:
        may_be_table = False
    if is_table or may_be_table:
        records = _table_in(start, chunks, extension, table)
        if records is not None:
            used |= _COLUMN_OPTIONS
            return records
    if table.need_label:
        raise CorpusError(
            f"{name} has no labels: give a folder for each label, a table with a label column, "
            "or lines of label<TAB>text"
        )
    if options.lines or (piped and not extension):
        used.add("lines")
        return (
            (Document(line, "", table.label, f"{name}:{number}"), (), ())
            for number, line in enumerate(lines_of(chunks, name), 1)
        )
    text = whole(
        chunks,
        name,
        limits.RECORD_CHARACTERS if extension in _PAGES else limits.DOCUMENT_CHARACTERS,
    )
    title, body = _split(text, extension, options, used)
    return iter([(Document(body, title, table.label, name), (), ())])


def _table_in(
    start: str, chunks: Iterator[str], extension: str, table: Table
) -> Iterator[Record] | None:
    name, options = table.name, table.options
    if extension in _JSON or (
        extension not in _DELIMITERS and re.match(r'\s*(\[\s*)?\{\s*"', start)
    ):
        return table.from_objects(json_values(chunks, name))
    sample = [line for line in start.split("\n") if line.strip()][:SAMPLE_ROWS]
    if len(sample) > 2 and not start.endswith("\n"):
        sample.pop()  # it may be cut short
    lines, pair = lines_of(chunks, name), (("label", "text"), {"label": 0, "body": 1})
    header = delimited.delimiter_of_header([line + "\n" for line in sample], options)
    if header and (extension in _DELIMITERS or header[1] > 1 or options.columns()):
        return table.from_rows(delimited.delimited_rows(lines, header[0], name))
    if extension not in _DELIMITERS and options.labelled is False and not options.columns():
        return None
    if delimited.is_fasttext(sample) and not options.columns():
        return table.with_columns(delimited.fasttext_rows(lines), *pair)
    delimiter = delimited.delimiter_of_rows(sample, _DELIMITERS.get(extension, "\t"))
    rows = delimited.delimited_rows(lines, delimiter, name)
    side = None if options.columns() else delimited.side_of_tab_label(sample)
    if side is not None and delimiter == "\t" and delimited.is_two_columns(sample):
        rows = delimited.with_tabs_in_text(rows, side)
    is_tabbed = delimiter == "\t" and sum("\t" in line.strip() for line in sample) > len(sample) / 2
    if (
        extension in _DELIMITERS
        or options.columns()
        or (is_tabbed and (side is not None or table.need_label))
    ):
        return table.from_rows(rows)
    return None


def _split(text: str, extension: str, options: ReadOptions, used: set[str]) -> tuple[str, str]:
    used.add("titles")
    is_page = extension in _PAGES or (text.lstrip().startswith("<") and is_html(text))
    if not is_page:
        return split_text(text) if options.titles else ("", text.strip())
    used.add("extractor")
    extract = registry.find("extractor", options.extractor or "builtin", EXTRACTORS)
    title, body = extract(text)
    return (title, body) if options.titles else ("", f"{title}\n{body}".strip())
