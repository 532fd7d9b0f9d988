"""maxent-tc compare"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from ..classifier import Classifier, load
from ..corpus.read import Corpus
from ..errors import MaxentError
from ..evaluation.old_and_new import compare_models
from ..evaluation.old_and_new_tables import model_tables, verdict_lines
from ..evaluation.tables import Table, as_markdown, as_text
from ..experiments import paper
from ..experiments.compare import FOLDS, compare
from ..experiments.tables import comparison_tables
from ..output.atomic import replacing
from ..output.charts import require_drawing
from ..output.overwriting import CHART, COMPARISON, MODEL
from .arguments import open_corpus
from .extras_arguments import add_extras_arguments, extras_files, extras_options
from .inputs import summarised
from .outputs import add_force_argument, check_output
from .recipe_arguments import (
    add_training_arguments,
    recipe_files,
    recipe_options,
)
from .terminal import ALARM, print_json, progress_bars, say

_STYLES = {".json": "json", ".md": "markdown"}

_TRAINING_ONLY = (
    "folds recipes baseline preset figures weight_column "
    "vectors unlabelled label_descriptions no_label_names"
).split()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", help="labelled documents, or two models: the old, then the new")
    add("--test", action="append", metavar="CORPUS", help="test on this; may repeat")
    add(
        "--fail-if-worse",
        action="store_true",
        help=f"exit with status {ALARM} if the new model is significantly worse than the old",
    )
    add(
        "--folds",
        type=int,
        metavar="N",
        help=f"or else cross-validate (default: {FOLDS}; with the preset, {paper.FOLDS})",
    )
    add("--recipe", action="append", dest="recipes", metavar="R", help="a name or file; may repeat")
    add(
        "--baseline",
        action="append",
        metavar="B",
        help="naive-bayes, knn, char-svm or a plugin's; may repeat",
    )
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
    for path in filter(_is_model, arguments.test or ()):
        raise MaxentError(f"{path} is a model, but --test takes labelled documents")
    if any(map(_is_model, arguments.corpus)):
        _compare_models(arguments)
    else:
        _compare_recipes(arguments)


def _is_model(path: str) -> bool:
    if path == "-" or not os.path.isfile(path):  # a look into a pipe would use up its start
        return False
    with open(path, "rb") as file:
        return MODEL.recognises(file)


def _compare_models(arguments: argparse.Namespace) -> None:
    _check_models(arguments)
    old, new = (load(path, arguments.backend) for path in arguments.corpus)
    old_test, test = _test_set(arguments, old), _test_set(arguments, new)
    alike = old_test.options == test.options
    if not alike and not all(os.path.isfile(p) or os.path.isdir(p) for p in arguments.test):
        raise MaxentError("the models read different columns, so --test needs a file, not a pipe")
    found = compare_models(old, new, test, old_test=None if alike else old_test)
    say(test.summary.describe())
    lines = verdict_lines(found)
    _write(arguments, found.to_dict(), model_tables(found), lines)
    if arguments.output or arguments.style == "json":
        say("\n".join(lines))
    if arguments.fail_if_worse and found.worse:
        sys.exit(ALARM)


def _test_set(arguments: argparse.Namespace, model: Classifier) -> Corpus:
    return model.reading(open_corpus(arguments, *arguments.test))


def _check_models(arguments: argparse.Namespace) -> None:
    usage = "compare OLD.model NEW.model --test FILE"
    for path in arguments.corpus:
        if not _is_model(path):
            cause = "is not a model" if path == "-" or os.path.exists(path) else "does not exist"
            raise MaxentError(f"{path} {cause}: give only corpora, or two models, as in {usage}")
    if (count := len(arguments.corpus)) != 2:
        raise MaxentError(f"give two models, not {count}: {usage}. To test one, use evaluate")
    given = [name for name in recipe_options(arguments) if name != "multi_label"]  # a reader's too
    for name in _TRAINING_ONLY:
        if (value := getattr(arguments, name)) is not None and value is not False:
            given.append("recipe" if name == "recipes" else name)
    if given:
        options = ", ".join("--" + name.replace("_", "-") for name in given)
        raise MaxentError(f"these models are already trained, so leave out {options}")
    if not arguments.test:
        raise MaxentError(f"name the labelled documents to test the models on: {usage}")
    check_output(arguments.output, COMPARISON, arguments.corpus + arguments.test, arguments.force)


def _compare_recipes(arguments: argparse.Namespace) -> None:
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
    for note in found.notes:
        say(note)
    if arguments.figures:
        paper.draw_figures(found, arguments.figures)


def _check(arguments: argparse.Namespace) -> None:
    """Refuse now what would otherwise fail after the work."""
    if arguments.fail_if_worse:
        path = arguments.corpus[0]
        cause = "is not a model file" if path == "-" or os.path.exists(path) else "does not exist"
        raise MaxentError(f"--fail-if-worse takes two saved models, and {path} {cause}")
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


def _write(
    arguments: argparse.Namespace,
    data: dict[str, Any],
    tables: list[Table],
    lines: Sequence[str] = (),
) -> None:
    style = arguments.style or _STYLES.get(os.path.splitext(arguments.output or "")[1].lower())
    text = as_markdown(tables) if style == "markdown" else as_text(tables)
    text = "\n\n".join([text, *lines])
    if arguments.output:
        if style == "json":
            text = json.dumps(data, ensure_ascii=False, indent=1)
        with replacing(arguments.output) as file:
            file.write(f"{text}\n".encode(errors="backslashreplace"))
    elif style == "json":
        print_json([data])
    else:
        print(text)
