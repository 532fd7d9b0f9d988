"""maxent-tc tune"""

from __future__ import annotations

import argparse

from ..display import printable, table
from ..experiments.tune import FOLDS, SECONDS, is_recipe_file, tune
from .arguments import check_output, open_corpus
from .inputs import summarised
from .recipe_arguments import (
    add_training_arguments,
    recipe_files,
    recipe_options,
)
from .terminal import progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", help="labelled documents; keep the test set out")
    add("-o", "--output", metavar="FILE", required=True, help="a recipe if .json, else a template")
    add(
        "--seconds", metavar="S", type=float, default=SECONDS, help=f"in all (default: {SECONDS:g})"
    )
    add("--folds", metavar="N", type=int, help=f"of the cross-validation (default: {FOLDS})")
    add("--keep-prior", action="store_true", help="leave the smoothing as it is")
    add_training_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, [*arguments.corpus, *recipe_files(arguments)])
    with progress_bars() as progress:
        found = tune(
            summarised(open_corpus(arguments, *arguments.corpus)),
            arguments.recipe,
            arguments.backend,
            seconds=arguments.seconds,
            folds=arguments.folds,
            keep_prior=arguments.keep_prior,
            progress=progress,
            **recipe_options(arguments),
        )
    found.save(arguments.output)
    before, after, output = found.before, found.after, printable(arguments.output)
    rows = [
        ("", "before", "after"),
        *found.settings(),
        ("Brier score", f"{before.loss:.4f}", f"{after.loss:.4f}"),
        ("accuracy", f"{before.accuracy:.2%}", f"{after.accuracy:.2%}"),
    ]
    ending = "the search is complete" if found.finished else "time ran out; --seconds gives more"
    print(f"{table(rows, left=3)}\n\n{found.trials} trials on {found.folds} folds: {ending}.")
    if found.recipe == found.start:
        print("No change that was tried gained more than noise, so none was made.")
    else:
        print("The 'after' figures are optimistic, as the changes were chosen on these folds.")
    if is_recipe_file(arguments.output):
        print(f"Saved {output}: give it to train as --recipe")
    else:
        print(
            f"Saved {output}: give it to train as --template, with "
            f"--smoothing {printable(found.recipe.smoothing)} and your other recipe options"
        )
