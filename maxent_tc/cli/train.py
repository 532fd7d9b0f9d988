"""maxent-tc train"""

from __future__ import annotations

import argparse

from ..atomic import replacing
from ..classifier import Classifier
from ..display import printable
from ..overwriting import MODEL
from ..training.train import train
from .arguments import open_corpus
from .inputs import summarised
from .outputs import add_force_argument, check_output, printing_beside
from .recipe_arguments import (
    add_training_arguments,
    recipe_files,
    recipe_options,
)
from .terminal import progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", help="a folder, an archive, a table, or - for stdin")
    parser.add_argument(
        "-o", "--output", metavar="MODEL", required=True, help="the file to write, or - for stdout"
    )
    add_force_argument(parser)
    parser.add_argument("--max-size", metavar="SIZE", help="shrink the model to fit, as in 200KB")
    add_training_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    inputs = [*arguments.corpus, *recipe_files(arguments)]
    check_output(arguments.output, MODEL, inputs, arguments.force)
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
    with replacing(arguments.output) as file:
        size = file.write(model.to_bytes())
    with printing_beside(arguments.output):
        _summarise(model, arguments.output, size)


def _summarise(model: Classifier, output: str, size: int) -> None:
    facts = model.training
    print(
        f"Saved {printable(output)}: {len(model.labels):,} labels, "
        f"{facts['terms']:,} terms, {size / 1000:,.1f} KB ({facts['backend']} backend)"
    )
    if found := facts.get("validation"):
        if "full_accuracy" in facts:
            print(
                f"Unshrunk, it is {facts['full_size'] / 1000:,.1f} KB and scores "
                f"{facts['full_accuracy']:.2%} on the validation split: "
                f"{100 * max(facts['full_accuracy'] - found['accuracy'], 0):.2f} points given up"
            )
        print(
            f"Validation accuracy {found['accuracy']:.2%}, macro F1 {found['macro_f1']:.2%}, "
            f"on {found['documents']:,} held-out documents"
        )
    else:
        print("No validation accuracy or macro F1: there are too few documents to hold any out")
