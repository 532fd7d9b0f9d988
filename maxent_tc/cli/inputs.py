"""The documents that a command works on: texts given to it, or a corpus."""

from __future__ import annotations

import argparse
import contextlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..document import Document
from ..errors import MaxentError
from .arguments import add_reading_arguments, is_among, open_corpus, reading_options
from .terminal import say

if TYPE_CHECKING:
    from ..corpus.read import Corpus
    from ..corpus.records import Record


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", default=[], help="files, folders (default: stdin)")
    parser.add_argument("--text", action="append", help="a text, in place of files; may repeat")
    parser.add_argument("--title", help="the title of --text")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    add_reading_arguments(parser)


def input_records(arguments: argparse.Namespace) -> Iterable[Record]:
    if arguments.text is None and arguments.title is None:
        if not arguments.inputs and sys.stdin.isatty():
            raise MaxentError("there is nothing to read: give files or --text, or pipe lines in")
        return open_corpus(arguments, *arguments.inputs or ["-"], labelled=False).records()
    if arguments.inputs or reading_options(arguments):
        raise MaxentError("--text and --title stand in for files: give no files or file options")
    return [
        (Document(text, arguments.title or "", id=str(number)), (), ())
        for number, text in enumerate(arguments.text or [""], 1)
    ]


def check_stdout(inputs: list[str]) -> None:
    """After `>> input`, we would read our own results without end."""
    with contextlib.suppress(OSError):  # stdout need not be a file at all
        file = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(file.st_mode) and is_among(file, inputs):
            raise MaxentError("standard output is one of the inputs: write to another file")


def summarised(corpus: Corpus) -> Iterator[Document]:
    """The documents, and after the last of them a summary on stderr."""
    yield from corpus
    if corpus.summary.documents:
        say(corpus.summary.describe())
