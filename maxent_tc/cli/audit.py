"""maxent-tc audit"""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..corpus.read import Corpus
from ..corpus.records import Record
from ..document import Document
from ..errors import MaxentError
from ..experiments.audit import FOLDS, Audit, Entry, Suspect, audit
from ..output.atomic import replacing
from ..output.display import printable, table
from ..output.language import translator
from ..output.overwriting import AUDIT_BOOK, AUDIT_SIGNATURE
from ..output.sheets import sheet_writer
from .arguments import open_corpus
from .audit_sheet import audit_rows
from .inputs import summarised
from .outputs import add_force_argument, check_output
from .recipe_arguments import add_training_arguments, recipe_files, recipe_options
from .terminal import print_json, progress_bars, say
from .workbook import add_language_argument, typed, wants_workbook

_TOP = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", help="labelled documents")
    add(
        "--top",
        metavar="N",
        type=int,
        help=f"suspects to list (default: {_TOP}; in JSON or a workbook, all)",
    )
    add("--folds", metavar="N", type=int, help=f"of the cross-validation (default: {FOLDS})")
    add("--json", action="store_true", help="print one JSON object")
    add("-o", "--output", metavar="FILE", help="write an .xlsx sheet in which to correct labels")
    add_language_argument(parser)
    add_force_argument(parser)
    add_training_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.top is not None and arguments.top < 1:
        raise MaxentError(f"--top must be 1 or more, not {arguments.top}")
    if not wants_workbook(arguments) and arguments.output is not None:
        raise MaxentError(f"cannot write {arguments.output}: end its name in .xlsx")
    inputs = [*arguments.corpus, *arguments.corrections, *recipe_files(arguments)]
    check_output(arguments.output, AUDIT_BOOK, inputs, arguments.force)
    corpus = open_corpus(arguments, *arguments.corpus)
    if arguments.output:
        _with_workbook(corpus, arguments)
    else:
        _print(_audit(summarised(corpus), arguments), arguments)


def _with_workbook(corpus: Corpus, arguments: argparse.Namespace) -> None:
    write, translate = sheet_writer(), translator(arguments.language)
    records: list[Record] = []

    def documents() -> Iterator[Document]:
        for record in corpus.records():
            records.append(typed(record, arguments.corpus))
            yield record[0]
        say(corpus.summary.describe())

    found = _audit(documents(), arguments)
    listed = replace(found, suspects=found.suspects[: arguments.top])
    rows = list(audit_rows(listed, records, corpus.summary.columns.get("label"), translate))
    with replacing(arguments.output) as file:
        write(file, rows, AUDIT_SIGNATURE, 0)
    _print(found, arguments)
    say(
        f"Saved {printable(arguments.output)}: {len(rows) - 1:,} row(s). Correct the labels in its "
        "first column, and then give it to train with --corrections"
    )


def _audit(documents: Iterable[Document], arguments: argparse.Namespace) -> Audit:
    with progress_bars() as progress:
        return audit(
            documents,
            arguments.recipe,
            arguments.backend,
            folds=arguments.folds,
            progress=progress,
            **recipe_options(arguments),
        )


def _print(found: Audit, arguments: argparse.Namespace) -> None:
    if arguments.json:
        print_json([replace(found, suspects=found.suspects[: arguments.top]).to_dict()])
    else:
        _show(found, arguments.top or _TOP)


def _show(found: Audit, top: int) -> None:
    (_show_among_several if found.per_label else _show_suspects)(found, top)
    print(f"\nRepeated texts whose labels conflict: {len(found.conflicts):,}")
    for group in found.conflicts:
        _list(group)
    if found.unjudged:
        print(f"\nNot judged, as no other text could teach their label: {len(found.unjudged):,}")
        _list(found.unjudged)


def _show_suspects(found: Audit, top: int) -> None:
    print(
        f"Another label is likelier for {len(found.suspects):,} of {found.documents:,} documents."
    )
    if rows := list(map(_cells, found.suspects[:top])):
        print(f"The {len(rows):,} least probable:\n")
        print(table([("id", "given", "p", "suggested", "p", "text"), *rows], left=6))


def _cells(suspect: Suspect) -> tuple[str | None, ...]:
    given, suggested = f"{suspect.probability:.3f}", f"{suspect.suggested_probability:.3f}"
    return _id(suspect), suspect.label, given, suspect.suggested, suggested, suspect.start


def _show_among_several(found: Audit, top: int) -> None:
    counts = [(c, n["missing"], n["wrong"]) for c, n in found.per_label.items() if any(n.values())]
    missing, wrong = (
        sum(n[kind] for n in found.per_label.values()) for kind in ("missing", "wrong")
    )
    print(
        f"In {found.documents:,} documents, {missing:,} label(s) are probably missing and "
        f"{wrong:,} probably wrong."
    )
    if rows := list(map(_label_cells, found.suspects[:top])):
        print(f"The {len(rows):,} surest, each with the probability that the label applies:\n")
        print(table([("id", "probably", "label", "p", "given", "text"), *rows], left=6))
        counts.sort(key=lambda row: -row[1] - row[2])
        print("\n" + table([("label", "missing", "wrong"), *counts]))


def _label_cells(suspect: Suspect) -> tuple[str | None, ...]:
    if suspect.label is None:
        fault = "missing", suspect.suggested, f"{suspect.suggested_probability:.3f}"
    else:
        fault = "wrong", suspect.label, f"{suspect.probability:.3f}"
    return _id(suspect), *fault, _labels(suspect), suspect.start


def _list(entries: list[Entry]) -> None:
    print("\n" + table([(_id(entry), _labels(entry), entry.start) for entry in entries], left=3))


def _labels(entry: Entry) -> str:
    return ", ".join(entry.labels) or "(none)"


def _id(entry: Entry) -> str:
    return f"number {entry.number}" if entry.id is None else entry.id
