"""The arguments that commands share: what to read, where to write, and on which backend."""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NoReturn

from ..display import printable
from ..errors import MaxentError

if TYPE_CHECKING:
    from ..corpus.read import Corpus

_OPTIONS = {
    "encoding": "such as utf-8, gb18030 or big5 (default: detect it)",
    "format": "such as csv or jsonl, where the file's extension does not tell",
    "label_column": "by name, or by number from 1",
    "title_column": "by name or number; '' for none",
    "body_column": "by name or number",
    "id_column": "by name or number",
    "weight_column": "how many times each document counts in training",
    "sheet": "the sheet of a workbook",
    "extractor": "a plugin that finds the article in a web page, such as trafilatura",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # it may quote a file's name


def add_reading_arguments(parser: argparse.ArgumentParser, *, training: bool = False) -> None:
    group = parser.add_argument_group("reading files")
    for name, purpose in _OPTIONS.items():
        if training or name != "weight_column":
            group.add_argument("--" + name.replace("_", "-"), metavar="NAME", help=purpose)
    group.add_argument("--lines", action="store_true", help="each line of text is a document")
    group.add_argument("--no-titles", action="store_true", help="look for no title in text files")


def add_backend_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", default="auto", help="auto, python or numpy")


def reading_options(arguments: argparse.Namespace) -> dict[str, object]:
    """Those that were given."""
    options = {name: getattr(arguments, name, None) for name in _OPTIONS}
    options |= {"lines": arguments.lines or None, "titles": False if arguments.no_titles else None}
    return {name: value for name, value in options.items() if value is not None}


def open_corpus(arguments: argparse.Namespace, *paths: str, labelled: bool = True) -> Corpus:
    from ..corpus.read import read_corpus

    return read_corpus(*paths, labelled=labelled, **reading_options(arguments))


def check_output(output: str, inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    target = os.path.realpath(output)
    if os.path.isdir(target):
        raise MaxentError(f"{output} is a folder: name the file to write")
    if not os.path.exists(output) and not os.path.isdir(os.path.dirname(target)):
        raise MaxentError(f"cannot write {output}: its folder does not exist")
    if os.path.isfile(target) and is_among(os.stat(target), _files_behind(inputs)):
        raise MaxentError(f"{output} is one of the inputs: write to another file")


def is_among(file: os.stat_result, paths: Iterable[str]) -> bool:
    for path in paths:
        with contextlib.suppress(OSError):  # a name such as "default" is no file
            if os.path.samestat(os.stat(0 if path == "-" else path), file):
                return True
    return False


def _files_behind(inputs: Iterable[str | None]) -> Iterator[str]:
    """Each is looked at, because a link in a folder can lead anywhere."""
    visited = set()
    for path in filter(None, inputs):
        yield path
        for folder, folders, files in os.walk(path, followlinks=True):
            if (real := os.path.realpath(folder)) in visited:
                folders.clear()
            visited.add(real)
            yield from (os.path.join(folder, name) for name in files)
