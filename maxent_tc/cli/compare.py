"""maxent-tc compare"""

from __future__ import annotations

import argparse
import json
import os
from typing import Any

from ..atomic import replacing
from ..charts import require_drawing
from ..errors import MaxentError
from ..evaluation import paper
from ..evaluation.baselines import BASELINES
from ..evaluation.compare import FOLDS, compare
from ..evaluation.tables import Table, as_markdown, as_text, comparison_tables
from ..overwriting import CHART, COMPARISON
from .arguments import open_corpus
from .extras_arguments import add_extras_arguments, extras_files, extras_options
from .inputs import summarised
from .outputs import add_force_argument, check_output
from .recipe_arguments import (
    add_training_arguments,
    recipe_files,
    recipe_options,
)
from .terminal import print_json, progress_bars

_STYLES = {".json": "json", ".md": "markdown"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", help="labelled documents")
    add("--test", action="append", metavar="CORPUS", help="test on this; may repeat")
    add(
        "--folds",
        type=int,
        metavar="N",
        help=f"or else cross-validate (default: {FOLDS}; with the preset, {paper.FOLDS})",
    )
    add("--recipe", action="append", dest="recipes", metavar="R", help="a name or file; may repeat")
    add("--baseline", action="append", choices=BASELINES, help="on the first recipe's terms")
    add("--preset", choices=["paper"], help="run the paper's experiments")
    add("--figures", metavar="FOLDER", help="with the preset, draw its Figures 2 and 3 here")
    add("-o", "--output", metavar="FILE", help="write here; .json and .md choose the style")
    add_force_argument(parser)
    styles = parser.add_mutually_exclusive_group()
    for style, purpose in (("json", "write one JSON object"), ("markdown", "write Markdown")):
        styles.add_argument(
            f"--{style}", dest="style", action="store_const", const=style, help=purpose
        )
    add_training_arguments(parser, base=False)
    add_extras_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    _check(arguments)
    documents = summarised(open_corpus(arguments, *arguments.corpus))
    settings = recipe_options(arguments) | {"folds": arguments.folds, "backend": arguments.backend}
    if not arguments.preset:
        settings |= extras_options(arguments)
    if arguments.test:
        unweighted = argparse.Namespace(**vars(arguments) | {"weight_column": None})
        settings["test"] = open_corpus(unweighted, *arguments.test)
    with progress_bars() as settings["progress"]:
        if arguments.preset:
            found = paper.compare_as_paper(documents, **settings)
            data = found.to_dict() | {"findings": paper.findings(found)}
            tables = paper.paper_tables(found)
        else:
            found = compare(documents, arguments.recipes, arguments.baseline, **settings)
            data, tables = found.to_dict(), comparison_tables(found)
    _write(arguments, data, tables)
    if arguments.figures:
        paper.draw_figures(found, arguments.figures)


def _check(arguments: argparse.Namespace) -> None:
    """Refuse now what would otherwise fail after the work."""
    if arguments.preset and (arguments.recipes or arguments.baseline):
        raise MaxentError("--preset has its own recipes and baselines: give one or the other")
    inputs = [
        *arguments.corpus,
        *arguments.corrections,
        *(arguments.test or ()),
        *(arguments.recipes or ()),
    ]
    if arguments.preset and (any(extras_files(arguments)) or arguments.no_label_names):
        raise MaxentError("the paper's experiments use no vectors, unlabelled text or label names")
    inputs += [*recipe_files(arguments), *extras_files(arguments)]
    if arguments.figures is not None:
        if not arguments.preset:
            raise MaxentError("--figures draws the paper's figures: add --preset paper")
        require_drawing()
        os.makedirs(arguments.figures, exist_ok=True)
        for name in paper.FIGURES:
            check_output(os.path.join(arguments.figures, name), CHART, inputs, arguments.force)
    if arguments.output is not None or arguments.figures is None:
        check_output(arguments.output, COMPARISON, inputs, arguments.force)


def _write(arguments: argparse.Namespace, data: dict[str, Any], tables: list[Table]) -> None:
    style = arguments.style or _STYLES.get(os.path.splitext(arguments.output or "")[1].lower())
    text = as_markdown(tables) if style == "markdown" else as_text(tables)
    if arguments.output:
        if style == "json":
            text = json.dumps(data, ensure_ascii=False, indent=1)
        with replacing(arguments.output) as file:
            file.write(f"{text}\n".encode(errors="backslashreplace"))
    elif style == "json":
        print_json([data])
    else:
        print(text)
