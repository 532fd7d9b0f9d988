"""maxent-tc sample"""

from __future__ import annotations

import argparse

from ..classifier import load
from ..monitoring.sampling import sample
from ..output.display import printable
from ..output.overwriting import SAMPLE
from .arguments import add_reading_arguments, open_corpus
from .outputs import add_force_argument, check_output
from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", help="files, folders, or - for stdin")
    parser.add_argument("-n", type=int, default=200, help="how many to draw (default: 200)")
    parser.add_argument(
        "-o", "--output", metavar="SHEET", required=True, help="write .xlsx, .csv or .tsv"
    )
    parser.add_argument("--model", help="fill in this model's labels, for a person to correct")
    parser.add_argument("--seed", type=int, default=0, help="another seed draws another sample")
    parser.add_argument(
        "--language", metavar="L", help="en or zh, for the headings (default: the locale)"
    )
    add_force_argument(parser)
    add_reading_arguments(parser, labelled=False)


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, SAMPLE, [*arguments.inputs, arguments.model], arguments.force)
    model = load(arguments.model) if arguments.model else None
    corpus = open_corpus(arguments, *arguments.inputs, labelled=False)
    options = {name: getattr(arguments, name) for name in ("seed", "language", "force")}
    drawn = sample(corpus, arguments.n, arguments.output, model=model, **options)
    say(corpus.summary.describe())
    to_check = "Correct the labels in its first column, and put an x in the second as you go"
    task = to_check if model else "Label each in its first column"
    say(f"Wrote {printable(arguments.output)} with {len(drawn):,} of them. {task}")
