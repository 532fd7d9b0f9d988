"""maxent-tc inspect"""

from __future__ import annotations

import argparse

from ..classifier import load
from ..explain.inspection import inspect
from .terminal import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="terms for each label")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    found = inspect(load(arguments.model, "python"), top=arguments.top)
    if arguments.json:
        print_json([found.to_dict()])
    else:
        print(found)
