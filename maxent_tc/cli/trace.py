"""maxent-tc trace"""

from __future__ import annotations

import argparse

from ..experiments.convergence import Convergence, trace_training
from ..output.charts import require_drawing
from ..output.display import table
from ..output.overwriting import CHART
from .arguments import open_corpus
from .inputs import summarised
from .outputs import add_force_argument, check_output, printing_beside
from .recipe_arguments import (
    add_training_arguments,
    recipe_files,
    recipe_options,
)
from .terminal import print_json, progress_bars, say

_FORMATS = {
    "trainer": "",
    "iteration": "d",
    "seconds": ".3f",
    "log_likelihood": ".6f",
    "penalised": ".6f",
    "entropy": ".6f",
    "largest_gap": ".2e",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", help="a folder, an archive, a table, or - for stdin")
    parser.add_argument("--json", action="store_true", help="every iteration, one object a line")
    parser.add_argument("--plot", metavar="FILE", help="also draw a .png, .svg or .pdf")
    add_force_argument(parser)
    parser.epilog = "--trainer takes a list, such as gis,iis. By default all three run."
    add_training_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    inputs = [*arguments.corpus, *arguments.corrections, *recipe_files(arguments)]
    check_output(arguments.plot, CHART, inputs, arguments.force)
    if arguments.plot is not None:
        require_drawing(arguments.plot)
    with printing_beside(arguments.plot, arguments.json):
        _trace(arguments)


def _trace(arguments: argparse.Namespace) -> None:
    options = recipe_options(arguments)
    if "trainer" in options:
        options["trainer"] = [name.strip() for name in options["trainer"].split(",")]
    with progress_bars() as progress:
        documents = summarised(open_corpus(arguments, *arguments.corpus))
        found = trace_training(
            documents, arguments.recipe, arguments.backend, progress=progress, **options
        )
    say(f"{found.features:,} features, smoothing {found.smoothing}, {found.backend} backend")
    if arguments.json:
        print_json(found.rows())
    else:
        print(_table(found))
    if arguments.plot is not None:
        found.plot(arguments.plot)


def _table(found: Convergence) -> str:
    """Iterations 1, 2, 5, 10, 20, 50 and so on, and each trainer's last."""
    rows = [
        [format(row[name], style) for name, style in _FORMATS.items()]
        for row in found.rows()
        if str(row["iteration"]).rstrip("0") in ("1", "2", "5")
        or row["iteration"] == len(found.traces[row["trainer"]])
    ]
    return table([[name.replace("_", " ") for name in _FORMATS], *rows])
