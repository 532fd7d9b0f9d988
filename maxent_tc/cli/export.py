"""maxent-tc export"""

from __future__ import annotations

import argparse

from ..classifier import Classifier
from ..output.overwriting import EXPORT
from ..storage.exporting import check_exportable, export, module_name
from ..storage.file import decode
from .outputs import add_force_argument, check_output
from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="such as classifier.pyz"
    )
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    check_output(output, EXPORT, [arguments.model], arguments.force)
    with open(arguments.model, "rb") as file:
        header, parameters = decode(file, arguments.model)
    check_exportable(header)  # loading would first ask for a plugin that cannot help
    size = export(Classifier(header, parameters), output, force=arguments.force)
    say(
        f"Wrote {output} ({size:,} bytes). Run it with python, "
        f"or put it on sys.path and import {module_name(output)}."
    )
