"""The arguments that commands share: what to read, and on which backend."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any, NoReturn

from ..output.display import printable

if TYPE_CHECKING:
    from ..corpus.read import Corpus

_OPTIONS = {
    "encoding": "such as utf-8, gb18030 or big5 (default: detect it)",
    "format": "such as csv or jsonl, where the file's extension does not tell",
    "separator": "what stands between the cells of a row, such as _!_",
    "label_column": "by name, or by number from 1; repeat it for columns of 0 and 1, or of levels",
    "title_column": "by name or number; '' for none",
    "body_column": "by name or number, or 3- for the rest of a line; repeat it for further fields",
    "category_column": "a column of values such as a channel or a product; may repeat",
    "id_column": "by name or number",
    "weight_column": "how many times each document counts in training",
    "sheet": "the sheet of a workbook",
    "extractor": "the article finder for web pages, such as trafilatura",
}
_MAY_REPEAT = ("label_column", "body_column", "category_column")


class _StoreOnce(argparse.Action):
    """argparse would let an option's second value replace the first in silence."""

    given = False

    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        if option and self.given:
            raise argparse.ArgumentError(self, "it takes one value, but was given twice")
        self.given = True
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    """It parses one command line."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # it may quote a file's name


def add_reading_arguments(
    parser: argparse.ArgumentParser, *, labelled: bool = True, training: bool = False
) -> None:
    group = parser.add_argument_group("reading files")
    for name, purpose in _OPTIONS.items():
        if training or name != "weight_column":
            metavar = "S" if name == "separator" else "NAME"
            settings: dict[str, Any] = {"action": "append"} if name in _MAY_REPEAT else {}
            group.add_argument(
                "--" + name.replace("_", "-"), metavar=metavar, help=purpose, **settings
            )
    group.add_argument("--lines", action="store_true", help="each line of text is a document")
    group.add_argument("--no-titles", action="store_true", help="look for no title in text files")
    if labelled:
        group.add_argument(
            "--corrections",
            action="append",
            default=[],
            metavar="FILE",
            help="labels that replace those of rows with the same id or text; may repeat",
        )
        group.add_argument(
            "--label-separator", metavar="S", help="what stands between labels in a cell, such as |"
        )
        group.add_argument(
            "--multi-label",
            action="store_true",
            help="a document may have several labels, and an empty cell means none",
        )
        group.add_argument(
            "--whole-labels",
            action="store_true",
            help="take each label as one name, however it looks",
        )


def add_backend_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", default="auto", help="auto, python, numpy or numba")


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that were given."""
    options = {name: getattr(arguments, name, None) for name in _OPTIONS}
    options |= {"lines": arguments.lines or None, "titles": False if arguments.no_titles else None}
    options["label_separator"] = getattr(arguments, "label_separator", None)
    for switch in ("whole_labels", "multi_label"):
        options[switch] = getattr(arguments, switch, False) or None
    return {name: value for name, value in options.items() if value is not None}


def open_corpus(arguments: argparse.Namespace, *paths: str, labelled: bool = True) -> Corpus:
    from ..corpus.read import read_corpus

    corrections = arguments.corrections if labelled else None
    levels: dict[str, Any] = {
        "level_separator": getattr(arguments, "level_separator", None) or None
    }
    return read_corpus(
        *paths, labelled=labelled, corrections=corrections, **reading_options(arguments), **levels
    )
