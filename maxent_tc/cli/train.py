"""maxent-tc train"""

from __future__ import annotations

import argparse
from collections.abc import Mapping

from ..classifier import Classifier
from ..errors import MaxentError
from ..output.atomic import replacing
from ..output.display import listed, printable
from ..output.overwriting import MODEL, REPORT
from ..training.train import train
from ..validation.metrics import FEW_JUDGED
from ..validation.significance import stated
from .arguments import open_corpus
from .extras_arguments import (
    add_extras_arguments,
    add_guessed_argument,
    extras_files,
    extras_options,
    guesses_of,
    hint_lines,
    teacher_lines,
)
from .inputs import summarised
from .on_cluster import add_cluster_argument
from .outputs import (
    add_force_argument,
    add_report_arguments,
    check_apart,
    check_output,
    printing_beside,
)
from .recipe_arguments import (
    add_training_arguments,
    recipe_files,
    recipe_options,
)
from .terminal import progress_bars, say
from .thresholds import seldom_given_lines, threshold_lines
from .updating import add_update_argument, run_update


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus", nargs="*", default=[], help="a folder, an archive, a table, or - for stdin"
    )
    parser.add_argument(
        "-o", "--output", metavar="MODEL", required=True, help="the file to write, or - for stdout"
    )
    add_force_argument(parser)
    parser.add_argument("--max-size", metavar="SIZE", help="shrink the model to fit, as in 200KB")
    parser.add_argument(
        "--precision", type=float, metavar="P", help="save the threshold that reaches this, 0 to 1"
    )
    add_report_arguments(parser)
    add_cluster_argument(parser)
    add_training_arguments(parser)
    add_extras_arguments(parser)
    add_guessed_argument(parser)
    add_update_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.old_model is not None:
        run_update(arguments)
        return
    if not (arguments.corpus or arguments.label_descriptions or arguments.guessed):
        raise MaxentError(
            "there is nothing to train on: name a corpus, --guessed or --label-descriptions"
        )
    inputs = [
        *arguments.corpus,
        *arguments.corrections,
        *recipe_files(arguments),
        *extras_files(arguments),
        *(arguments.guessed or ()),
    ]
    check_output(arguments.output, MODEL, inputs, arguments.force)
    if arguments.report is not None:
        check_output(arguments.report, REPORT, inputs, arguments.force)
        check_apart(arguments.output, arguments.report)
    corpus = open_corpus(arguments, *arguments.corpus)
    with progress_bars() as progress:
        model = train(
            corpus if arguments.cluster else summarised(corpus),  # workers may read it themselves
            arguments.recipe,
            arguments.backend,
            validate=True,
            max_size=arguments.max_size,
            precision=arguments.precision,
            report=arguments.report,
            language=arguments.language,
            force=arguments.force,
            cluster=arguments.cluster,
            progress=progress,
            guessed=guesses_of(arguments),
            **recipe_options(arguments),
            **extras_options(arguments),
        )
    if arguments.cluster and corpus.summary.documents:
        say(corpus.summary.describe())
    with replacing(arguments.output) as file:
        size = file.write(model.to_bytes())
    with printing_beside(arguments.output), printing_beside(arguments.report):
        _summarise(model, arguments.output, size)
        if arguments.report is not None:
            print(f"Wrote {printable(arguments.report)}")
        if not (arguments.corpus or arguments.guessed or arguments.vectors or arguments.unlabelled):
            print("It knows only the words of the descriptions: add --vectors, or some documents")


def _summarise(model: Classifier, output: str, size: int) -> None:
    facts = model.training
    teacher = facts.get("hints", {}).get("guessed", {})
    for line in seldom_given_lines(
        model, facts.get("seldom_given", {}), facts.get("held_back", ())
    ):
        print(line)
    print(
        f"Saved {printable(output)}: {len(model.labels):,} labels, "
        f"{facts['terms']:,} terms, {size / 1000:,.1f} KB ({facts['backend']} backend)"
    )
    for key, name in ("copies", "Copies"), ("near_copies", "Near-copies"):
        if facts.get(key):
            print(f"{name} of another text: {facts[key]:,}")
    if facts.get("conflicts"):
        print(f"Texts with conflicting labels: {facts['conflicts']:,} (audit lists them)")
    if found := facts.get("validation"):
        _name_barely_judged(facts["barely_judged"])
        judged, folds = found["documents"], facts.get("folds")
        if "full_accuracy" in facts:
            scores = "has an exact match of" if model.multi_label else "scores"
            print(
                f"Unshrunk, it is {facts['full_size'] / 1000:,.1f} KB and {scores} "
                f"{stated(facts['full_accuracy'], judged)}: "
                f"{100 * max(facts['full_accuracy'] - found['accuracy'], 0):.2f} points given up"
            )
        method = f"by {folds}-fold cross-validation" if folds else "on held-out documents"
        right, macro = stated(found["accuracy"], judged), f"macro F1 {found['macro_f1']:.2%}"
        if facts["judged_labels"] < len(model.labels):
            macro += f" over the {facts['judged_labels']:,} labels that were judged"
        if model.multi_label:
            micro = f"micro F1 {facts['micro_f1']:.2%}"
            print(f"Validation {micro}, {macro}, exact match {right}, {method}")
        else:
            print(f"Validation accuracy {right}, {macro}, {method}")
    elif teacher and teacher["seen"] == teacher["checked"]:
        print("No accuracy is claimed: that needs checked labels which the teacher has not seen")
    else:
        print("The model could not be validated: there are too few documents to hold any out")
    for line in threshold_lines(model):
        print(line)
    judged = found["documents"] if found else 0
    for line in hint_lines(facts.get("hints", {}), judged, model.multi_label):
        print(line)
    for line in teacher_lines(teacher):
        print(line)


def _name_barely_judged(counts: Mapping[str, int]) -> None:
    if unjudged := [label for label, count in counts.items() if not count]:
        print(f"Labels that no document judged: {listed(list(map(repr, unjudged)))}")
    if few := [f"{label!r} ({count})" for label, count in counts.items() if count]:
        print(f"Labels judged on fewer than {FEW_JUDGED} documents: {listed(few)}")
