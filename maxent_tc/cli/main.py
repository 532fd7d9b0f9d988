"""Choose the command."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from .terminal import guarded

COMMANDS = {
    "demo": "train on a small packaged sample, and classify with it",
    "train": "train a model on labelled documents",
    "classify": "label texts, files or the rows of a table",
    "evaluate": "test a model on labelled documents",
    "steps": "follow one document through the four steps to its feature values",
    "trace": "watch the trainers converge on one problem",
    "compare": "test recipes and baselines side by side, or rerun the paper's experiments",
    "plugins": "list what is built in and what plugins add",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    return guarded(lambda: _run(words))


def _run(words: list[str]) -> None:
    if words and words[0] in COMMANDS:
        # Only this command's module is imported: classifying should not pay for training.
        command = import_module(f".{words[0]}", __package__)
        parser = argparse.ArgumentParser(f"maxent-tc {words[0]}", description=COMMANDS[words[0]])
        command.add_arguments(parser)
        command.run(parser.parse_intermixed_args(words[1:]))
        return
    parser = argparse.ArgumentParser(
        "maxent-tc", description="Sort Chinese text into categories with a maximum entropy model."
    )
    parser.add_argument("--version", action="version", version=f"maxent_tc {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=bool(words))
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    parser.parse_args(words)
    parser.print_help()
