"""maxent-tc explain"""

from __future__ import annotations

import argparse
import os
import sys

from ..classifier import load
from ..errors import MaxentError
from ..output.display import printable
from .inputs import add_input_arguments, input_paths, input_records
from .outputs import check_stdout
from .terminal import print_json

_TERMS_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    add_input_arguments(parser)
    parser.add_argument("--label", help="the label to explain (default: the likeliest)")
    parser.add_argument(
        "--top", type=int, metavar="N", help=f"terms to list (default: {_TERMS_LISTED}; JSON: all)"
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.top is not None and arguments.top < 1:
        raise MaxentError(f"--top takes 1 or more terms, not {arguments.top}")
    check_stdout([arguments.model, *input_paths(arguments)])
    model, colour = load(arguments.model, "python"), _shows_colour()
    with input_records(arguments, model) as records:
        for number, (document, _, _) in enumerate(records):
            found = model.explain(document, label=arguments.label)
            if arguments.json:
                print_json([{"id": document.id} | found.to_dict(arguments.top)])
                continue
            print("\n" * bool(number) + f"{printable(document.id or '')}: {found.to_text(colour)}")
            if found.terms:
                print(f"\n{found.to_table(arguments.top or _TERMS_LISTED)}")


def _shows_colour() -> bool:
    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not refused
