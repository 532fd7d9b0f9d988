"""One file to documents, by its extension or else by its first lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ..document import Document
from ..errors import CorpusError, PluginError, suggest
from ..features.text.markup import is_page
from ..support import limits, registry
from . import delimited, separators
from .columns import is_usual_name, role_of
from .decoding import decode, lines_of, whole
from .header import FEW_ROWS
from .json_values import json_values
from .layout import extension_of
from .options import CATEGORY, ROLES, Reader, ReadOptions
from .records import SAMPLE_ROWS, Origin, Record, Table
from .sources import File
from .summary import WHOLE_FILES, Summary
from .titles import split_page, split_text

_PAGES = ("html", "htm", "shtml", "xhtml")
_JSON = ("json", "jsonl", "ndjson")
_SEPARATORS = {"csv": ",", "tsv": "\t", "tab": "\t"}
FORMATS = ("txt", *_PAGES, *_JSON, *_SEPARATORS)
ARTICLE_FINDERS = {"builtin": split_page}
_NOT_TEXT = frozenset(
    "7z bin bmp db dll doc docx exe gif ico jpeg jpg model mp3 mp4 npy ods parquet pdf pkl png ppt "
    "pptx pyc pyz rar rtf svg tar tgz webp wps xls xlsb xlsm xlsx zip zst css js".split()
)
_ARROW = "an Arrow file: save its table as Parquet, CSV or JSONL"
_SIGNATURES = {
    b"maxent_tc model\n": "a maxent_tc model, not documents: are the arguments in the right order?",
    b"ARROW1\0": _ARROW,
    b"\xff\xff\xff\xff": _ARROW,
    b"PAR1\x15": "a Parquet file: give --format parquet, with the 'parquet' extra installed",
    b"PK\x03\x04": "a zip archive or an Office file: name it .zip or .xlsx, or save it as CSV",
}
COLUMN_OPTIONS = {f"{role}_column" for role in (*ROLES, CATEGORY)}


def _plugin_reader(extension: str) -> Reader | None:
    offer = extension and extension not in FORMATS and registry.sole_offer("reader", extension)
    return offer.component if offer else None


def _extension(file: File, options: ReadOptions) -> str:
    return options.format.lower().lstrip(".") if options.format else extension_of(file.name)


def is_readable(name: str) -> bool:
    extension = extension_of(name)
    return extension not in _NOT_TEXT or _plugin_reader(extension) is not None


def plain_lines(file: File, options: ReadOptions) -> list[str] | None:
    """The first lines of a file. None if its format says that it is a table."""
    extension = _extension(file, options)
    if extension in (*_JSON, *_SEPARATORS) or _plugin_reader(extension):
        return None
    with file.open() as stream:
        start = next(decode(stream, file.name, file.encoding or options.encoding, Summary()))
    return [] if _is_page(start, extension) else _first_lines(start)


def read_file(
    file: File, origin: Origin, options: ReadOptions, summary: Summary
) -> Iterator[Record]:
    extension = _extension(file, options)
    reader, table = _plugin_reader(extension), Table(file.name, origin, options, summary)
    if options.format and not reader and extension not in (*FORMATS, *_NOT_TEXT):
        known = [*FORMATS, *registry.offers("reader")]
        raise CorpusError(f"unknown format {options.format!r}; {suggest(extension, known)}")
    with file.open() as stream:
        if reader:
            yield from _from_plugin(reader(stream, options), table)
            return
        signature: bytes = stream.peek(16)[:16]  # type: ignore[attr-defined]
        if extension in _NOT_TEXT and not signature.startswith(b"maxent_tc"):
            library = "pyarrow" if extension == "parquet" else "python-calamine"
            raise PluginError(
                f"{file.name}: nothing installed reads .{extension} files. Save it as CSV or text; "
                f"for workbooks and Parquet you can also {registry.how_to_get('pluggy ' + library)}"
            )
        for start, what in _SIGNATURES.items():
            if signature.startswith(start):
                raise CorpusError(f"{file.name} is {what}")
        chunks = decode(stream, file.name, file.encoding or options.encoding, summary)
        yield from _from_text(chunks, extension, table, signature.startswith(b"\xff\xfe"))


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
        table.summary.options_used |= COLUMN_OPTIONS
        read = table.from_objects if isinstance(first[1], Mapping) else table.from_rows
        yield from read(chain([first], entries))


def _from_text(
    chunks: Iterator[str], extension: str, table: Table, is_utf16: bool
) -> Iterator[Record]:
    """What is a row never depends on whether labels are wanted."""
    name, options, origin, summary = table.name, table.options, table.origin, table.summary
    start = next(chunks)
    chunks = chain([start], chunks)
    if records := _as_table(start, chunks, extension, table, is_utf16):
        summary.options_used |= COLUMN_OPTIONS
        return records
    by_lines = options.lines or origin.by_lines or (origin.piped and not extension)
    label = table.outer_label(by_name=by_lines)
    if label is None and options.labelled and start.strip():
        raise _no_labels(name, _first_lines(start), options)
    if by_lines:
        summary.options_used.add("lines")
        summary.notes["each line is a document"] = None
        return (
            (Document(line, "", label, f"{name}:{number}"), (), ())
            for number, line in enumerate(lines_of(chunks, name), 1)
            if label is None or line.strip()
        )
    limit = limits.RECORD_CHARACTERS if extension in _PAGES else limits.DOCUMENT_CHARACTERS
    title, body = _split(whole(chunks, name, limit), extension, options, summary.options_used)
    summary.notes[WHOLE_FILES] = None
    if origin.given and start.strip().count("\n") > 1 and not _is_page(start, extension):
        summary.notes["if each line is a text, give --lines"] = None
    return iter([(Document(body, title, label, name), (), ())])


def _no_labels(name: str, sample: list[str], options: ReadOptions) -> CorpusError:
    if options.lines:
        return CorpusError(
            f"with --lines, each line of {name} is all text, so it has no labels: give a file "
            "named after each label, or leave that option out to read lines of label<TAB>text"
        )
    return CorpusError(
        f"{name} has no labels. If each line has a label and a text, say what stands between them "
        f"with {separators.advice(sample)}. Otherwise give a table with a label column, a folder "
        "for each label, or with --lines a file named after each label"
    )


def _as_table(
    start: str, chunks: Iterator[str], extension: str, table: Table, is_utf16: bool
) -> Iterator[Record] | None:
    """None if the file is plain text."""
    if table.origin.given and (usual := _remembered_separator(start, table.options)):
        table.options = replace(table.options, separator=usual)
    name, options, origin = table.name, table.options, table.origin
    named = options.separator or any(options.columns().values())
    if extension in _JSON:
        return table.from_objects(json_values(chunks, name))
    if extension not in _SEPARATORS:
        if extension in _PAGES or options.lines or (origin.in_folder and not named):
            return None
        if not options.separator and re.match(r'\s*(\[\s*)?\{\s*"', start):
            return table.from_objects(json_values(chunks, name))
    sample, lines = _first_lines(start), lines_of(chunks, name)
    separator = options.separator
    if sample and (declared := separators.declared(sample[0])):
        if separator not in (None, declared):
            raise CorpusError(f"{name} says that its separator is {declared!r}, not {separator!r}")
        number = start.split("\n").index(sample[0]) + 1
        table.summary.skip("naming the separator", f"{name}:{number}")
        separator, sample, lines = declared, sample[1:], _blanked(lines, number)
    table.summary.options_used.add("separator")

    surely_table = extension in _SEPARATORS or bool(named or separator)
    headed = (
        None if separator else separators.under_header(sample, options, origin.piped, surely_table)
    )
    if not (headed or named) and delimited.is_fasttext(sample, options.multi_label):
        rows = delimited.fasttext_rows(lines, name, options.label_separator)
        return table.with_columns(rows, ("label", "text"), {"label": 0, "body": 1}, headed=False)
    separator = separator or headed
    if not separator:
        default = _SEPARATORS.get(extension, "\t")
        # Prose has commas too, so they need enough lines to show a label that repeats.
        may_have_commas = surely_table or (origin.given and len(sample) >= FEW_ROWS)
        separator = separators.in_most_rows(sample, default) if may_have_commas else default
    if not options.separator and (longer := separators.longer(sample, separator)) and surely_table:
        raise CorpusError(
            f"{name}:1: {separator!r} is only part of what separates cells: give {longer}"
        )
    if width := options.rest_of_line():
        table.summary.options_used.add(f"body_column {options.body_column}")
        return table.from_rows(delimited.up_to_the_rest(lines, separator, width))
    rows = delimited.split_rows(lines, separator, name, table.summary.doubtful_quotes)
    rows = delimited.without_guards(rows)
    unquoted = separator == "\t" or options.separator or not surely_table
    if unquoted and not headed and not options.columns():
        side = separators.side_of_label(sample, separator, options.multi_label)
        if side is not None:
            pairs = delimited.label_and_text(
                rows, side, separator, sample, name, options.multi_label
            )
            return table.from_rows(pairs)
    # Excel's "Unicode Text" of one column has nothing but its header to show what it is.
    one_column = is_utf16 and sample and is_usual_name(sample[0]) and role_of(sample[0]) == "body"
    tabbed = (
        separator == "\t" and (origin.given or table.need_label) and separators.is_tabbed(sample)
    )
    return table.from_rows(rows) if surely_table or headed or one_column or tabbed else None


def _remembered_separator(start: str, options: ReadOptions) -> str | None:
    """The one that a model was trained with, if it cuts most rows as it cut the model's own."""
    separator, width = options.remembered("separator"), options.remembered("width")
    if options.separator or not separator or separator.isspace():
        return None
    lines = _first_lines(start)
    alike = sum(str(line.count(separator) + 1) == width for line in lines)
    return separator if alike > len(lines) / 2 else None


def _blanked(lines: Iterator[str], count: int) -> Iterator[str]:
    """With the first lines empty, so that the others keep their numbers."""
    return chain([""] * count, islice(lines, count, None))


def _first_lines(start: str) -> list[str]:
    lines = list(islice(filter(str.strip, start.split("\n")), SAMPLE_ROWS + 1))
    may_be_truncated = len(start) > 2**15 and len(lines) > 2 and not start.endswith("\n")
    return lines[:-1] if may_be_truncated else lines


def _is_page(text: str, extension: str) -> bool:
    return extension in _PAGES or is_page(text)


def _split(text: str, extension: str, options: ReadOptions, used: set[str]) -> tuple[str, str]:
    used.add("titles")
    if not _is_page(text, extension):
        return split_text(text) if options.titles else ("", text.strip())
    used.add("extractor")
    find_article = registry.find("extractor", options.extractor or "builtin", ARTICLE_FINDERS)
    title, body = find_article(text)
    return (title, body) if options.titles else ("", f"{title}\n{body}".strip())
