"""maxent-tc evaluate"""

from __future__ import annotations

import argparse

from ..classifier import load
from ..display import printable, table
from ..evaluation.evaluate import evaluate
from ..overwriting import REPORT
from ..validation.metrics import Evaluation, OperatingPoint, Scores, check_precision
from .arguments import add_backend_argument, add_reading_arguments, open_corpus
from .outputs import add_force_argument, check_output, printing_beside
from .terminal import print_json, say

_WIDEST_MATRIX = 20  # labels
_CONFUSIONS_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    parser.add_argument("corpus", nargs="+", help="labelled documents that it was not trained on")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--report", metavar="FILE", help="also write an HTML page")
    add_force_argument(parser)
    deciding = parser.add_mutually_exclusive_group()
    deciding.add_argument(
        "--precision", type=float, metavar="P", help="find the threshold that reaches this, 0 to 1"
    )
    deciding.add_argument(
        "--threshold", type=float, default=0.0, metavar="P", help="no label under this probability"
    )
    add_backend_argument(parser)
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.precision is not None:
        check_precision(arguments.precision)
    check_output(arguments.report, REPORT, [arguments.model, *arguments.corpus], arguments.force)
    with printing_beside(arguments.report, arguments.json):
        _evaluate(arguments)


def _evaluate(arguments: argparse.Namespace) -> None:
    precision, report = arguments.precision, arguments.report
    model = load(arguments.model, arguments.backend)
    corpus = open_corpus(arguments, *arguments.corpus)
    evaluation = evaluate(
        model, corpus, threshold=arguments.threshold, report=report, force=arguments.force
    )
    say(corpus.summary.describe())
    if report is not None:
        say(f"Wrote {report}")
    point = None if precision is None else evaluation.rounded(evaluation.threshold_for(precision))
    if arguments.json:
        print_json([evaluation.to_dict() | ({"cut": point._asdict()} if point else {})])
    else:
        print(describe(evaluation) + (f"\n\n{_advice(point)}" if point else ""))


def _advice(point: OperatingPoint) -> str:
    return (
        f"With --threshold {point.threshold}, {point.coverage:.2%} of these documents get a label, "
        f"and {point.precision:.2%} of those labels are right"
    )


def describe(evaluation: Evaluation) -> str:
    def row(name: str, scores: Scores) -> list[str]:
        return [name, *(f"{share:.2%}" for share in scores[:3]), f"{scores.support:,}"]

    rows = [["label", "precision", "recall", "F1", "documents"]]
    rows += [row(label, scores) for label, scores in evaluation.per_label.items()]
    rows += [row("micro average", evaluation.micro), row("macro average", evaluation.macro)]
    unanswered = f", {evaluation.unanswered:,} given no label" if evaluation.unanswered else ""
    headline = (
        f"Accuracy {evaluation.accuracy:.2%} on {evaluation.documents:,} documents{unanswered}; "
        f"calibration error {evaluation.calibration_error:.3f}"
    )
    return "\n\n".join([headline, table(rows), _confusion(evaluation)])


def _confusion(evaluation: Evaluation) -> str:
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
