"""maxent-tc classify"""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING

from ..display import printable
from ..document import Document
from ..errors import MaxentError, warn
from ..model.classifier import Classifier, load
from ..model.prediction import Prediction
from .arguments import (
    add_backend_argument,
    add_reading_arguments,
    check_output,
    open_corpus,
    reading_options,
)
from .terminal import print_json

if TYPE_CHECKING:
    from ..corpus.records import Record
    from ..model.results import Results

_LOW_SHARE = 0.2  # Chinese on any subject is above this, even for a model of a few documents
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    add_backend_argument(parser)
    add_arguments_but_model(parser)


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", default=[], help="files, folders (default: stdin)")
    parser.add_argument("--text", action="append", help="a text, in place of files; may repeat")
    parser.add_argument("--title", help="the title of --text")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    add_reading_arguments(parser)


def add_arguments_but_model(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--top", type=int, metavar="K", help="also give the K likeliest labels")
    parser.add_argument(
        "--threshold", type=float, default=0.0, metavar="P", help="no label under this probability"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write .jsonl, .csv or .tsv")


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


def run(arguments: argparse.Namespace) -> None:
    run_with(load(arguments.model, arguments.backend), arguments.model, arguments)


def run_with(model: Classifier, model_path: str, arguments: argparse.Namespace) -> None:
    if arguments.top is not None and arguments.top < 1:
        raise MaxentError(f"--top takes 1 or more labels, not {arguments.top}")
    ours, theirs = tee(input_records(arguments))
    predictions = model.classify_many(
        (record[0] for record in theirs), threshold=arguments.threshold
    )
    results = _watched(zip(ours, predictions, strict=True))
    if arguments.output:
        check_output(arguments.output, [model_path, *(arguments.inputs or ["-"])])
        _write(results, arguments)
    elif arguments.json:
        from ..model.results import json_objects

        print_json(json_objects(results, arguments.top, with_columns=False))
    else:
        sys.stdout.writelines(_line(record[0], found, arguments.top) for record, found in results)


def _watched(results: Results) -> Iterator[tuple[Record, Prediction]]:
    unfamiliar, example = 0, None
    for result in results:
        if result[1].known_share < _LOW_SHARE and (result[0][0].body or result[0][0].title):
            unfamiliar, example = unfamiliar + 1, example or result[0][0].id
        yield result
    if unfamiliar:
        warn(
            f"the model knows under {_LOW_SHARE:.0%} of the terms of {unfamiliar:,} document(s), "
            f"the first being {example}: is the text garbled, or in another script?"
        )


def _line(document: Document, prediction: Prediction, top: int | None) -> str:
    ranked = [(prediction.label or "(none)", prediction.probability)]
    if top:
        ranked += prediction.top(top)[prediction.label is not None :]
    columns = "".join(f"\t{printable(label)}\t{p:.4f}" for label, p in ranked)
    return f"{printable(document.id or '')}{columns}\n"


def _write(results: Results, arguments: argparse.Namespace) -> None:
    from ..atomic import replacing
    from ..model.results import write_csv, write_jsonl

    extension = os.path.splitext(arguments.output)[1].lower()
    delimiter = _DELIMITERS.get(extension)
    if delimiter and arguments.json:
        raise MaxentError(f"--json does not go with a {extension} file")
    if not (delimiter or arguments.json or extension in (".jsonl", ".ndjson")):
        raise MaxentError(f"cannot write {arguments.output}: end its name in .jsonl, .csv or .tsv")
    with replacing(arguments.output) as raw:
        file = io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="")
        try:
            if delimiter:
                write_csv(results, file, arguments.top, delimiter)
            else:
                write_jsonl(results, file, arguments.top)
        finally:
            file.detach()
