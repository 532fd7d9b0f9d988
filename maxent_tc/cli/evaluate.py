"""maxent-tc evaluate"""

from __future__ import annotations

import argparse
import sys
from typing import Any

from ..classifier import Classifier, load
from ..errors import MaxentError, TooFewDocumentsError
from ..evaluation.evaluate import check_unseen, evaluate
from ..evaluation.tables import LEVELS_NOTE, level_rows, own_thresholds
from ..output.display import listed, printable, table
from ..output.overwriting import REPORT
from ..validation.label_sets import MultiLabelEvaluation
from ..validation.metrics import Evaluation, Scores, check_precision, precision_figures
from ..validation.significance import BRIEF, stated
from .arguments import add_backend_argument, add_reading_arguments, open_corpus
from .outputs import add_force_argument, add_report_arguments, check_output, printing_beside
from .terminal import ALARM, print_json, say
from .thresholds import held_back, in_force, seldom_given_lines, verdict_lines

_WIDEST_MATRIX = 20  # labels
_CONFUSIONS_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    parser.add_argument("corpus", nargs="+", help="labelled documents that it was not trained on")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_report_arguments(parser)
    add_force_argument(parser)
    deciding = parser.add_mutually_exclusive_group()
    deciding.add_argument(
        "--precision", type=float, metavar="P", help="find the threshold that reaches this, 0 to 1"
    )
    deciding.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help="no label under this (default: the model's own)",
    )
    parser.add_argument(
        "--fail-if-worse",
        action="store_true",
        help=f"exit with status {ALARM} if the precision is significantly under the model's own, "
        "or no text gets a label",
    )
    add_backend_argument(parser)
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.precision is not None:
        check_precision(arguments.precision)
    inputs = [arguments.model, *arguments.corpus, *arguments.corrections]
    check_output(arguments.report, REPORT, inputs, arguments.force)
    with printing_beside(arguments.report, arguments.json):
        _evaluate(arguments)


def _evaluate(arguments: argparse.Namespace) -> None:
    precision, report = arguments.precision, arguments.report
    model = load(arguments.model, arguments.backend)
    has_claim = model.training.get("precision", {}).get("shown") and arguments.threshold is None
    if arguments.fail_if_worse and not has_claim:
        raise MaxentError(
            "--fail-if-worse checks the precision that a model was saved for, at its own "
            "threshold: save one with train --precision or edit --precision, and give no "
            "--threshold"
        )
    corpus = open_corpus(arguments, *arguments.corpus)
    evaluation = evaluate(
        model,
        corpus,
        threshold=arguments.threshold,
        precision=None if report is None else precision,
        report=report,
        language=arguments.language,
        force=arguments.force,
    )
    say(corpus.summary.describe())
    if report is not None:
        say(f"Wrote {report}")
    if precision is not None or (arguments.fail_if_worse and not evaluation.verdict):
        check_unseen(evaluation)
    figures, text = evaluation.to_dict(), describe(model, evaluation)
    if precision is not None:
        figures["cut"], advice = _cut(evaluation, precision)
        text += f"\n\n{advice}"
        if arguments.json and figures["cut"] is None:
            say(advice)
    if arguments.json:
        print_json([figures])
    else:
        print(text)
    if arguments.fail_if_worse and evaluation.verdict and evaluation.verdict.worse:
        sys.exit(ALARM)


def _cut(evaluation: Evaluation, precision: float) -> tuple[dict[str, Any] | None, str]:
    """The threshold for a precision, as data and in words."""
    try:
        point = evaluation.rounded(evaluation.threshold_for(precision))
    except TooFewDocumentsError as error:
        return None, f"No threshold is given: {error}"
    answers = evaluation.answered_at(point)
    label = "a label at the leaves" if evaluation.levels else "a label"
    reach = f"of these documents get {label}"
    if isinstance(evaluation, MultiLabelEvaluation):
        reach = "of the true labels are given"
    return point._asdict() | precision_figures(point.precision, answers), (
        f"With --threshold {point.threshold}, {point.coverage:.2%} {reach}, "
        f"and the precision is {stated(point.precision, answers)}"
    )


def describe(model: Classifier, evaluation: Evaluation) -> str:
    def row(name: str, scores: Scores, answers: int | None = None) -> list[str]:
        shares = [f"{share:.2%}" for share in scores[:3]]
        if answers is not None:  # a mean over labels is no share of a count
            shares[0] = stated(scores.precision, answers, brief=True)
        return [name, *shares, f"{scores.support:,}"]

    given = evaluation.answers()
    rows = [["label", f"precision {BRIEF}", "recall", "F1", "documents"]]
    rows += [row(label, scores, given[label]) for label, scores in evaluation.per_label.items()]
    rows += [row("micro average", evaluation.micro, evaluation.answered)]
    rows += [row("macro average", evaluation.macro)]
    unanswered = f", {evaluation.unanswered:,} given no label" if evaluation.unanswered else ""
    several = isinstance(evaluation, MultiLabelEvaluation)
    opening = f"Micro F1 {evaluation.micro.f1:.2%}, macro F1 {evaluation.macro.f1:.2%}\nExact match"
    headline = (
        f"{opening if several else 'Accuracy'} "
        f"{stated(evaluation.accuracy, evaluation.documents)}{unanswered}; "
        f"calibration error {evaluation.calibration_error:.3f}"
    )
    if evaluation.unthresholded:
        headline = held_back(evaluation, evaluation.unthresholded)
    elif several:
        headline += f"\n{in_force(evaluation)}"
    if own_bars := own_thresholds(evaluation.thresholds):
        headline = f"Labels with their own threshold: {own_bars}\n{headline}"
    if evaluation.retired:
        headline += f"\nGiven no label because their likeliest was retired: {evaluation.retired:,}"
    if evaluation.absent_labels:
        headline += (
            f"\nNo document tests these labels of the model: {listed(evaluation.absent_labels)}. "
            "The macro average has only the labels in the table"
        )
    seldom = seldom_given_lines(model, evaluation.seldom_given(), evaluation.held_back())
    headline = "\n".join([*seldom, headline])
    if ruled := evaluation.by_rules:
        own = evaluation.documents - evaluation.ruled
        right = evaluation.accuracy * evaluation.documents - ruled.accuracy * evaluation.ruled
        headline += (
            f"\nRight where a rule decided: {stated(ruled.accuracy, evaluation.ruled)}; "
            f"elsewhere: {stated(round(right) / (own or 1), own)}"
        )
    if evaluation.verdict:
        headline += "\n" + "\n".join(verdict_lines(evaluation.verdict))
    levels = [table(level_rows(evaluation)), LEVELS_NOTE] if evaluation.levels else []
    confusion = [] if several else [_confusion(evaluation)]
    return "\n\n".join([headline, *levels, table(rows), *confusion])


def _confusion(evaluation: Evaluation) -> str:
    if whole := evaluation.unthresholded:  # a high threshold would leave nothing to see
        return f"Below, each answer is the likeliest label, with no threshold\n{_confusion(whole)}"
    columns = [*evaluation.per_label, *[None] * bool(evaluation.unanswered)]
    if len(columns) <= _WIDEST_MATRIX:
        header = ["true \\ predicted", *(printable(label or "(none)") for label in columns)]
        rows = [
            [true, *(row.get(predicted, 0) for predicted in columns)]
            for true, row in evaluation.confusion.items()
        ]
        return table([header, *rows])
    mistakes = [
        (true, predicted or "(none)", count)
        for true, predicted, count in evaluation.commonest_confusions()
    ]
    listed = table([("true", "predicted", "documents"), *mistakes[:_CONFUSIONS_LISTED]], left=2)
    return f"The commonest confusions (--json has the whole matrix):\n{listed}"
