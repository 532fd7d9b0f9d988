"""maxent-tc export"""

from __future__ import annotations

import argparse

from ..classifier import Classifier
from ..exporting.archive import module_name
from ..exporting.export import check_exportable, export
from ..output.overwriting import EXPORT
from ..storage.file import decode
from .outputs import add_force_argument, check_output
from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="write .py, .mjs or .pyz"
    )
    add_force_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    check_output(output, EXPORT, [arguments.model], arguments.force)
    with open(arguments.model, "rb") as file:
        header, parameters = decode(file, arguments.model)
    check_exportable(header)  # loading would first ask for a plugin that cannot help
    size = export(Classifier(header, parameters), output, force=arguments.force)
    use = "Import its classify function."
    if output.endswith(".pyz"):
        use = f"Run it with python, or put it on sys.path and import {module_name(output)}."
    say(f"Wrote {output} ({size:,} bytes). {use}")
