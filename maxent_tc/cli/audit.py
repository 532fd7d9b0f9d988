"""maxent-tc audit"""

from __future__ import annotations

import argparse
from dataclasses import replace

from ..display import table
from ..errors import MaxentError
from ..evaluation.audit import FOLDS, Audit, Entry, Suspect, audit
from .arguments import open_corpus
from .inputs import summarised
from .recipe_arguments import add_training_arguments, recipe_options
from .terminal import print_json, progress_bars

_TOP = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", help="labelled documents")
    add("--top", metavar="N", type=int, help=f"suspects to list (default: {_TOP}; in JSON, all)")
    add("--folds", metavar="N", type=int, help=f"of the cross-validation (default: {FOLDS})")
    add("--json", action="store_true", help="print one JSON object")
    add_training_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.top is not None and arguments.top < 1:
        raise MaxentError(f"--top must be 1 or more, not {arguments.top}")
    with progress_bars() as progress:
        found = audit(
            summarised(open_corpus(arguments, *arguments.corpus)),
            arguments.recipe,
            arguments.backend,
            folds=arguments.folds,
            progress=progress,
            **recipe_options(arguments),
        )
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
