"""The command that an exported file is: `classify`, with the model inside."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable

from .main import end_on_interrupt


def main(read_model: Callable[[], bytes]) -> int:
    end_on_interrupt()
    from .terminal import guarded

    status = guarded(lambda: _run(read_model), own_process=True)
    gc.freeze()  # or Python would search every object for cycles, several times, on its way out
    return status


def _run(read_model: Callable[[], bytes]) -> None:
    import argparse

    from ..classifier import load
    from .arguments import Parser
    from .classify import add_arguments_but_model, run_with

    path = sys.argv[0]
    parser = Parser(
        os.path.basename(path),
        description="Label texts, files or a table's rows.",
        # To find a width, argparse would import shutil and its compressors, on every run.
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=78),
    )
    add_arguments_but_model(parser)
    arguments = parser.parse_intermixed_args()
    run_with(lambda: load(read_model(), "python"), path, arguments)
