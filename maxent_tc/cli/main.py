"""Choose the command."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__

COMMANDS = {
    "demo": "train on a small packaged sample, and classify with it",
    "train": "train a model on labelled documents",
    "classify": "label texts, files or the rows of a table",
    "evaluate": "test a model on labelled documents",
    "sample": "draw a random sample of texts, as a sheet for a person to label or check",
    "edit": "rename, merge or retire labels, add rules or set thresholds, without training",
    "explain": "show which parts of a text led to its label",
    "inspect": "show a model's recipe, labels, size and most telling terms",
    "serve": "answer HTTP requests with a model, and show a page to try it on",
    "export": "pack a model into one file of Python or JavaScript",
    "steps": "follow one document through the four steps to its feature values",
    "trace": "watch the trainers converge on one problem",
    "compare": "test a new model against the old, or recipes and baselines side by side",
    "tune": "learn a template's weight tables and bands, and the prior, by cross-validation",
    "audit": "find training documents whose labels are probably wrong",
    "plugins": "list what is built in and what plugins add",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv`, the process is ours."""
    if argv is None:
        end_on_interrupt()
    from .terminal import guarded

    words = list(sys.argv[1:] if argv is None else argv)
    return guarded(lambda: _run(words), own_process=argv is None)


def end_on_interrupt() -> None:
    """Outside `guarded` there is nothing to tidy, and Python's handler would print a traceback."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _run(words: list[str]) -> None:
    from .arguments import Parser

    _fit_memory_cap()
    if words and words[0] in COMMANDS:
        # Only this command's module is imported: classifying should not pay for training.
        command = import_module(f".{words[0]}", __package__)
        parser = Parser(f"maxent-tc {words[0]}", description=COMMANDS[words[0]])
        command.add_arguments(parser)
        command.run(parser.parse_intermixed_args(words[1:]))
        return
    parser = Parser(
        "maxent-tc", description="Sort Chinese text into categories with a maximum entropy model."
    )
    parser.add_argument("--version", action="version", version=f"maxent_tc {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=bool(words))
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    parser.parse_args(words)
    parser.print_help()


def _fit_memory_cap() -> None:
    """OpenBLAS reserves memory for each core as numpy loads, and hangs or exits if it cannot."""
    if sys.platform != "win32":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
