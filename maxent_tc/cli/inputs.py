"""The documents that a command works on: texts given to it, or a corpus."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..document import Document
from ..errors import MaxentError
from .arguments import add_reading_arguments, open_corpus, reading_options
from .terminal import say

if TYPE_CHECKING:
    from ..classifier import Classifier
    from ..corpus.read import Corpus
    from ..corpus.records import Record


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", default=[], help="files, folders (default: stdin)")
    parser.add_argument("--text", action="append", help="a text, in place of files; may repeat")
    parser.add_argument("--title", help="the title of --text")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    add_reading_arguments(parser, labelled=False)


def input_paths(arguments: argparse.Namespace) -> list[str]:
    """There are none if --text or --title stands in for them."""
    if arguments.text is None and arguments.title is None:
        return arguments.inputs or ["-"]
    return []


@contextlib.contextmanager
def input_records(
    arguments: argparse.Namespace, model: Classifier | None, *, summary: bool = True
) -> Iterator[Iterable[Record]]:
    """Once the results are out, say on stderr what was read."""
    if not (paths := input_paths(arguments)):
        if arguments.inputs or reading_options(arguments):
            raise MaxentError(
                "--text and --title stand in for files: give no files or file options"
            )
        yield [
            (Document(text, arguments.title or "", id=str(number)), (), ())
            for number, text in enumerate(arguments.text or [""], 1)
        ]
        return
    if not arguments.inputs and sys.stdin.isatty():
        raise MaxentError("there is nothing to read: give files or --text, or pipe lines in")
    corpus = open_corpus(arguments, *paths, labelled=False)
    yield (model.reading(corpus) if model else corpus).records()
    sys.stdout.flush()
    if summary and (corpus.summary.documents or arguments.inputs):
        say(corpus.summary.describe())


def summarised(corpus: Corpus) -> Corpus:
    """The same corpus, which after its last document puts a summary on stderr."""
    corpus.when_read = lambda summary: say(summary.describe())
    return corpus
