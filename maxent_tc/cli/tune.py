"""maxent-tc tune"""

from __future__ import annotations

import argparse
import json
from dataclasses import fields
from typing import BinaryIO

from ..errors import MaxentError
from ..experiments.tune import FOLDS, SECONDS, Tuning, is_recipe_file, tune
from ..features.template.parser import parse_template
from ..output.display import printable, table
from ..output.overwriting import SAMPLE_BYTES, Kind
from ..recipe import Recipe
from ..validation.significance import BRIEF, stated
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
    add = parser.add_argument
    add("corpus", nargs="+", help="labelled documents; keep the test set out")
    add("-o", "--output", metavar="FILE", required=True, help="a recipe if .json, else a template")
    add_force_argument(parser)
    add(
        "--seconds", metavar="S", type=float, default=SECONDS, help=f"in all (default: {SECONDS:g})"
    )
    add("--folds", metavar="N", type=int, help=f"of the cross-validation (default: {FOLDS})")
    add("--keep-prior", action="store_true", help="leave the smoothing as it is")
    add_training_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    kind = Kind("a recipe or a template", _is_recipe_or_template)
    inputs = [*arguments.corpus, *arguments.corrections, *recipe_files(arguments)]
    check_output(arguments.output, kind, inputs, arguments.force)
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
    with printing_beside(arguments.output):
        _summarise(found, arguments.output)


def _is_recipe_or_template(file: BinaryIO) -> bool:
    try:
        # A recipe holds its word lists, so it can be long.
        text = file.read(16 * SAMPLE_BYTES).decode("utf-8-sig")
        if not text.lstrip().startswith("{"):
            return bool(parse_template(text))
        names = json.loads(text).keys()
    except (ValueError, RecursionError, MaxentError):
        return False
    return bool(names and names <= {field.name for field in fields(Recipe)})


def _summarise(found: Tuning, path: str) -> None:
    before, after, output = found.before, found.after, printable(path)
    rows = [
        ("", "before", "after"),
        *found.settings(),
        ("Brier score", f"{before.loss:.4f}", f"{after.loss:.4f}"),
        (
            f"accuracy {BRIEF}",
            *(stated(s.accuracy, len(s.shares), brief=True) for s in (before, after)),
        ),
    ]
    ending = "the search is complete" if found.finished else "time ran out; --seconds gives more"
    print(f"{table(rows, left=3)}\n\n{found.trials} trials on {found.folds} folds: {ending}.")
    if found.recipe == found.start:
        print("No change that was tried gained more than noise, so none was made.")
    else:
        print("The 'after' figures are optimistic, as the changes were chosen on these folds.")
    if is_recipe_file(path):
        print(f"Saved {output}: give it to train as --recipe")
    else:
        print(
            f"Saved {output}: give it to train as --template, with "
            f"--smoothing {printable(found.recipe.smoothing)} and your other recipe options"
        )
