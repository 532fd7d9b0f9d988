"""maxent-tc train"""

from __future__ import annotations

import argparse
import os

from ..display import printable
from ..training.train import train
from .arguments import check_output, open_corpus
from .inputs import summarised
from .recipe_arguments import (
    add_training_arguments,
    recipe_files,
    recipe_options,
)
from .terminal import progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", help="a folder, an archive, a table, or - for stdin")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the file to write")
    parser.add_argument("--max-size", metavar="SIZE", help="shrink the model to fit, as in 200KB")
    add_training_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, [*arguments.corpus, *recipe_files(arguments)])
    with progress_bars() as progress:
        model = train(
            summarised(open_corpus(arguments, *arguments.corpus)),
            arguments.recipe,
            arguments.backend,
            validate=True,
            max_size=arguments.max_size,
            progress=progress,
            **recipe_options(arguments),
        )
    model.save(arguments.output)
    facts, size = model.training, os.path.getsize(arguments.output)
    print(
        f"Saved {printable(arguments.output)}: {len(model.labels):,} labels, "
        f"{facts['terms']:,} terms, {size / 1000:,.1f} KB ({facts['backend']} backend)"
    )
    if found := facts.get("validation"):
        if "full_accuracy" in facts:
            print(
                f"Unshrunk, it is {facts['full_size'] / 1000:,.1f} KB and scores "
                f"{facts['full_accuracy']:.2%} on the validation cut: "
                f"{100 * max(facts['full_accuracy'] - found['accuracy'], 0):.2f} points given up"
            )
        print(
            f"Validation accuracy {found['accuracy']:.2%}, macro F1 {found['macro_f1']:.2%}, "
            f"on {found['documents']:,} held-out documents"
        )
    else:
        print("No validation accuracy or macro F1: there are too few documents to hold any out")
