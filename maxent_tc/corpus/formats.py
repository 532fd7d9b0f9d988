"""One file to documents, by its extension or else by its first lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from .. import limits, registry
from ..document import Document
from ..errors import CorpusError, PluginError, suggest
from ..markup import is_html
from . import delimited
from .decoding import decode, lines_of, whole
from .json_values import json_values
from .options import ROLES, Reader, ReadOptions
from .records import SAMPLE_ROWS, Record, Table
from .sources import File
from .summary import Summary
from .titles import split_page, split_text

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
            f"for .xlsx and .xls you can also {registry.how_to_get('pluggy python-calamine')}"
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
    if _may_be_table(extension, table, piped):
        records = _table_in(start, chunks, extension, table)
        if records is not None:
            used |= _COLUMN_OPTIONS
            return records
    if table.need_label and options.lines and not piped:
        raise CorpusError(
            f"with --lines, each line of {name} is all text, so it has no labels: "
            "leave that option out to read lines of label<TAB>text"
        )
    if table.need_label:
        raise CorpusError(
            f"{name} has no labels: give a folder for each label, a table with a label column "
            "(with --format csv if its name does not say so), or lines of label<TAB>text"
        )
    if options.lines or (piped and not extension):
        used.add("lines")
        return (
            (Document(line, "", table.label, f"{name}:{number}"), (), ())
            for number, line in enumerate(lines_of(chunks, name), 1)
        )
    limit = limits.RECORD_CHARACTERS if extension in _PAGES else limits.DOCUMENT_CHARACTERS
    title, body = _split(whole(chunks, name, limit), extension, options, used)
    return iter([(Document(body, title, table.label, name), (), ())])


def _may_be_table(extension: str, table: Table, piped: bool) -> bool:
    options = table.options
    if extension in _JSON or extension in _DELIMITERS:
        return True
    if extension in _PAGES:
        return False
    if options.lines:
        return piped and bool(options.labelled)
    # A text file is one document, unless it stands where only a table would have labels.
    lacks_label = table.label is None and options.labelled is not False
    return piped or lacks_label or bool(options.columns())


def _table_in(
    start: str, chunks: Iterator[str], extension: str, table: Table
) -> Iterator[Record] | None:
    """None if the file is plain text after all."""
    name, options = table.name, table.options
    starts_as_json = extension not in _DELIMITERS and re.match(r'\s*(\[\s*)?\{\s*"', start)
    if extension in _JSON or starts_as_json:
        return table.from_objects(json_values(chunks, name))
    sample, lines = _first_lines(start), lines_of(chunks, name)
    columns_named = bool(options.columns())
    surely_table = extension in _DELIMITERS or columns_named

    if header := delimited.delimiter_of_header([line + "\n" for line in sample], options):
        delimiter, known_names = header
        if surely_table or known_names > 1 or table.need_label:
            return table.from_rows(delimited.delimited_rows(lines, delimiter, name))
    if not surely_table and options.labelled is False:
        return None
    if not columns_named and delimited.is_fasttext(sample):
        rows = delimited.fasttext_rows(lines)
        return table.with_columns(rows, ("label", "text"), {"label": 0, "body": 1})

    delimiter = delimited.delimiter_of_rows(sample, _DELIMITERS.get(extension, "\t"))
    rows = delimited.delimited_rows(lines, delimiter, name)
    tabbed = delimiter == "\t" and delimited.is_tabbed(sample)
    side = delimited.side_of_tab_label(sample) if tabbed and not columns_named else None
    if side is not None and delimited.is_two_columns(sample):
        rows = delimited.with_tabs_in_text(rows, side)
    if surely_table or side is not None or (tabbed and table.need_label):
        return table.from_rows(rows)
    return None


def _first_lines(start: str) -> list[str]:
    lines = [line for line in start.split("\n") if line.strip()][:SAMPLE_ROWS]
    may_be_cut_short = len(lines) > 2 and not start.endswith("\n")
    return lines[:-1] if may_be_cut_short else lines


def _split(text: str, extension: str, options: ReadOptions, used: set[str]) -> tuple[str, str]:
    used.add("titles")
    is_page = extension in _PAGES or (text.lstrip().startswith("<") and is_html(text))
    if not is_page:
        return split_text(text) if options.titles else ("", text.strip())
    used.add("extractor")
    extract = registry.find("extractor", options.extractor or "builtin", EXTRACTORS)
    title, body = extract(text)
    return (title, body) if options.titles else ("", f"{title}\n{body}".strip())
