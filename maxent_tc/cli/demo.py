"""maxent-tc demo"""

from __future__ import annotations

import argparse
import csv
import io
import os
import sys
from pathlib import Path

from ..corpus.read import read_corpus
from ..data import sample_path
from ..data.tickets import Table, ticket_tables
from ..errors import MaxentError
from ..evaluation.evaluate import evaluate, predictions_beside
from ..monitoring.sampling import sample
from ..output.atomic import replacing
from ..output.display import table
from ..output.sheets import sheet_writer
from ..training.train import train
from ..validation.significance import stated

_NEXT = """\
Now with your own documents, as a folder for each label or a table with label and text columns:

    {command} train CORPUS -o my.model
    {command} classify my.model --text "要分类的文字"
    {command} evaluate my.model TEST_CORPUS

Or write out sample tickets and news to practise on:

    {command} demo --write sample"""
_PURPOSES = {
    "tickets": "labelled tickets to train on, a few of them labelled wrongly",
    "inbox": "tickets to classify",
    "corrections": "the right labels of those few",
    "more": "later tickets to update a model with, one label new",
    "test": "labelled tickets to test on",
    "month": "a later month's tickets to classify, some on a new topic",
    "checked": "a random sample of that month, with the right labels",
}
_NEWS = {  # each file's part of the packaged sample, and its purpose
    "news.jsonl": ("train", "labelled news for the manual's examples"),
    "test.jsonl": ("test", "labelled news to test on"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--write", metavar="FOLDER", help="write the manual's sample files here instead"
    )
    parser.add_argument("--format", choices=("csv", "xlsx"), help="of the tickets (default: csv)")


def run(arguments: argparse.Namespace) -> None:
    if arguments.write is not None:
        _write_sample(arguments.write, arguments.format or "csv")
    elif arguments.format:
        raise MaxentError("--format is the format of the sample files: give --write FOLDER too")
    else:
        _demonstrate()


def _write_sample(folder: str, extension: str) -> None:
    encode = _workbook if extension == "xlsx" else _csv
    contents, listed = {}, [("file", "holds", "rows")]
    tables = ticket_tables()
    header, *month = tables["month"]
    drawn = {document.body for document in sample([row[0] for row in month])}
    tables["month"] = [row[:-1] for row in tables["month"]]
    tables["checked"] = [header, *(row for row in month if row[0] in drawn)]
    for name, rows in tables.items():
        path = os.path.join(folder, f"{name}.{extension}")
        contents[path] = encode(rows)
        listed.append((path, _PURPOSES[name], str(len(rows) - 1)))
    for name, (part, purpose) in _NEWS.items():
        path, content = os.path.join(folder, name), Path(sample_path(part)).read_bytes()
        contents[path] = content
        listed.append((path, purpose, str(len(content.splitlines()))))
    # An earlier run may have written some, such as the news beside tickets in the other format.
    contents = {path: content for path, content in contents.items() if not _holds(path, content)}
    if taken := [path for path in contents if os.path.lexists(path)]:
        raise MaxentError(f"{taken[0]} exists, so nothing was written: give another folder")
    os.makedirs(folder, exist_ok=True)
    for path, content in contents.items():
        with replacing(path) as file:
            file.write(content)
    print(table(listed, left=2))
    print(
        "\nThe news is model-written and model-labelled, and the tickets are composed from "
        "model-written, model-labelled phrases. "
        "They are for practice, and say nothing about accuracy on real text."
    )


def _holds(path: str, content: bytes) -> bool:
    same_size = os.path.isfile(path) and os.path.getsize(path) == len(content)
    return same_size and Path(path).read_bytes() == content


def _csv(rows: Table) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to see UTF-8


def _workbook(rows: Table) -> bytes:
    file = io.BytesIO()
    sheet_writer()(file, rows, b"", None)
    return file.getvalue()


def _demonstrate() -> None:
    model = train(read_corpus(sample_path("train")), backend="python")
    tests = list(read_corpus(sample_path("test")))
    print(
        f"Trained on {model.training['documents']} short texts in {len(model.labels)} labels. "
        "They are model-written and model-labelled, a sample and no benchmark.\n"
    )
    rows = [
        (document.title, document.label, prediction.label, f"{prediction.probability:.2f}")
        for document, prediction in predictions_beside(model, tests)
    ]
    print(table([("title", "true", "predicted", "probability"), *rows], left=3))
    print(f"\nAccuracy on these new texts: {stated(evaluate(model, tests).accuracy, len(tests))}\n")
    as_module = os.path.basename(sys.argv[0]) == "__main__.py"
    print(_NEXT.format(command="python -m maxent_tc" if as_module else "maxent-tc"))
