"""maxent-tc classify"""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from ..classifier import Classifier, load
from ..document import Document
from ..errors import MaxentError, warn
from ..monitoring.drift import FEWEST_TEXTS, MIX_MOVED, NO_BASELINE, Drift, DriftWatch, Outcome
from ..output.atomic import is_standard_output, replacing
from ..output.display import joined, printable
from ..output.overwriting import RESULTS, RESULTS_BOOK, RESULTS_SIGNATURE
from ..prediction import MultiLabelPrediction, Prediction
from ..support import limits
from .arguments import add_backend_argument, reading_options
from .inputs import add_input_arguments, input_paths, input_records
from .on_cluster import add_cluster_argument, classify_on_cluster
from .outputs import add_force_argument, check_output, check_stdout
from .terminal import ALARM, print_json, say
from .workbook import add_language_argument, typed, wants_workbook

if TYPE_CHECKING:
    from ..corpus.records import Record
    from .results import Results

_LOW_SHARE = 0.2  # Chinese on any subject is above this, even for a model of a few documents
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    add_backend_argument(parser)
    add_cluster_argument(parser)
    add_arguments_but_model(parser)


def add_arguments_but_model(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.set_defaults(cluster=None)  # an exported file takes no plugins
    parser.add_argument("--top", type=int, metavar="K", help="also give the K likeliest labels")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help="no label under this probability (default: the model's own)",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write .xlsx, .jsonl, .csv or .tsv")
    add_language_argument(parser)
    add_force_argument(parser)
    parser.add_argument(
        "--line-buffered", action="store_true", help="answer each line of stdin as it arrives"
    )
    parser.add_argument(
        "--fail-if-drifted",
        action="store_true",
        help=f"exit with status {ALARM} if the answers have moved from the held-out texts'",
    )


def run(arguments: argparse.Namespace) -> None:
    run_with(lambda: load(arguments.model, arguments.backend), arguments.model, arguments)


def run_with(
    load_model: Callable[[], Classifier], model_path: str, arguments: argparse.Namespace
) -> None:
    if arguments.top is not None and arguments.top < 1:
        raise MaxentError(f"--top takes 1 or more labels, not {arguments.top}")
    inputs = input_paths(arguments)
    kind = RESULTS_BOOK if wants_workbook(arguments) else RESULTS
    check_output(arguments.output, kind, [model_path, *inputs], arguments.force)
    if arguments.output:
        _check_extension(arguments)
    else:
        check_stdout([model_path, *inputs])
    model = load_model().with_text_labels()
    if arguments.fail_if_drifted and "held_out" not in model.training:
        raise MaxentError(f"--fail-if-drifted cannot be honoured: {NO_BASELINE}")
    watch, outcomes = DriftWatch(model), Counter[Outcome]()

    def counted(results: Results) -> Results:
        for result in _watched(results):
            outcomes[watch.outcome(result[1])] += 1
            yield result

    own = "".join(f", {printable(c)} {p:g}" for c, p in model.header.edits.thresholds.items())
    if arguments.threshold is None and (model.threshold or own) and not model.multi_label:
        shown = f"{model.threshold:g}{own}"
        say(f"Threshold {shown}, the model's own: --threshold 0 holds no answer back")
    at_keyboard = inputs == ["-"] and sys.stdin.isatty() and _takes_plain_lines(arguments)
    if arguments.line_buffered or at_keyboard:
        if inputs != ["-"] or not _takes_plain_lines(arguments):
            raise MaxentError(
                "--line-buffered answers plain lines from stdin on stdout: give no files, "
                "--text, -o, --cluster or file options but --encoding"
            )
        _give(counted(_one_by_one(model, arguments)), arguments)
    else:
        with input_records(arguments, model) as records:
            _give(counted(_in_batches(model, records, arguments)), arguments)
        if wants_workbook(arguments):
            say(f"Wrote {printable(arguments.output)}")
    _conclude(watch.drift(outcomes), bool(inputs), arguments.fail_if_drifted)


def _conclude(found: Drift, read_files: bool, may_fail: bool) -> None:
    sys.stdout.flush()
    if read_files and found.documents:
        say(f"{found.unanswered:.1%} of {found.documents:,} texts got no label")
    if found.drifted:
        advice = (
            "To see whether they are still right, have a person check a sheet from maxent-tc sample"
        )
        if any(finding.startswith(MIX_MOVED) for finding in found.findings):
            advice += ". If this mix is the usual one, give that sheet to maxent-tc edit --test"
        warn(f"the answers have drifted: {'; '.join(found.findings)}. {advice}")
        if may_fail:
            sys.exit(ALARM)
    elif may_fail and found.drifted is None:
        warn(f"drift cannot be judged on fewer than {FEWEST_TEXTS} texts")


def _give(results: Results, arguments: argparse.Namespace) -> None:
    if wants_workbook(arguments):
        _write_workbook(results, arguments)
    elif arguments.output:
        _write(results, arguments)
    elif arguments.json:
        from .results import json_objects

        print_json(json_objects(results, arguments.top, with_columns=False))
    else:
        sys.stdout.writelines(_line(record[0], found, arguments.top) for record, found in results)


def _takes_plain_lines(arguments: argparse.Namespace) -> bool:
    elsewhere = arguments.output or arguments.cluster is not None
    return not elsewhere and reading_options(arguments).keys() <= {"lines", "encoding"}


def _in_batches(
    model: Classifier, records: Iterable[Record], arguments: argparse.Namespace
) -> Results:
    waiting: deque[Record] = deque()  # tee would hold dozens of rows after their use

    def documents() -> Iterator[Document]:
        for record in records:
            waiting.append(record)
            yield record[0]

    for prediction in (
        model.classify_many(documents(), threshold=arguments.threshold)
        if arguments.cluster is None
        else classify_on_cluster(arguments, model, documents())
    ):
        yield waiting.popleft(), prediction


def _one_by_one(model: Classifier, arguments: argparse.Namespace) -> Results:
    """Nothing is read ahead, so neither the format nor the encoding can be detected."""
    encoding = arguments.encoding or (sys.stdin.encoding if sys.stdin.isatty() else "utf-8")
    try:
        lines = io.TextIOWrapper(sys.stdin.buffer, encoding)
    except LookupError:
        raise MaxentError(f"unknown encoding {encoding!r}") from None
    if sys.stdin.isatty():
        say(f"Type one text a line. {'Ctrl-Z' if os.name == 'nt' else 'Ctrl-D'} ends.")
    try:
        for number, line in enumerate(
            iter(lambda: lines.readline(limits.DOCUMENT_CHARACTERS + 2), ""), 1
        ):
            document = Document(line.removesuffix("\n"), id=f"stdin:{number}")
            text = document.body.removeprefix("\ufeff")
            yield (document, (), ()), model.classify(text, threshold=arguments.threshold)
            sys.stdout.flush()
    except UnicodeError:
        raise MaxentError(f"stdin is not {encoding}: name its encoding with --encoding") from None


def _watched(results: Results) -> Iterator[tuple[Record, Prediction]]:
    unfamiliar, example = 0, None
    for result in results:
        document = result[0][0]
        if (
            result[1].known_share < _LOW_SHARE
            and "".join([document.title, document.body, *document.fields.values()]).strip()
        ):
            unfamiliar, example = unfamiliar + 1, example or document.id
        yield result
    if unfamiliar:
        warn(
            f"the model knows under {_LOW_SHARE:.0%} of the terms of {unfamiliar:,} document(s), "
            f"the first being {example}: is the text garbled, or in another script?"
        )


def _line(document: Document, prediction: Prediction, top: int | None) -> str:
    label, figures = prediction.label or "(none)", f"{prediction.probability:.4f}"
    if isinstance(prediction, MultiLabelPrediction) and prediction.chosen:
        label = joined(prediction.chosen, prediction.labels)
        figures = "|".join(f"{p:.4f}" for p in prediction.chosen_probabilities().values())
    columns = f"\t{printable(label)}\t{figures}"
    for other, p in prediction.top(top) if top else ():
        if other not in prediction.chosen:
            columns += f"\t{printable(other)}\t{p:.4f}"
    return f"{printable(document.id or '')}{columns}\n"


def _extension(output: str) -> str:
    return os.path.splitext(output)[1].lower()


def _check_extension(arguments: argparse.Namespace) -> None:
    output, extension = arguments.output, _extension(arguments.output)
    if extension in (*_DELIMITERS, ".xlsx"):
        if arguments.json:
            raise MaxentError(f"--json does not go with a {extension} file")
    elif not (arguments.json or extension in (".jsonl", ".ndjson") or is_standard_output(output)):
        raise MaxentError(f"cannot write {output}: end its name in .xlsx, .jsonl, .csv or .tsv")


def _write_workbook(results: Results, arguments: argparse.Namespace) -> None:
    from ..output.language import translator
    from ..output.sheets import sheet_writer
    from .results import result_rows

    write, paths = sheet_writer(), input_paths(arguments)
    results = ((typed(record, paths), prediction) for record, prediction in results)
    rows = result_rows(results, arguments.top, translator(arguments.language))
    with replacing(arguments.output) as file:
        write(file, rows, RESULTS_SIGNATURE, None)


def _write(results: Results, arguments: argparse.Namespace) -> None:
    from .results import write_csv, write_jsonl

    with replacing(arguments.output) as raw:
        if delimiter := _DELIMITERS.get(_extension(arguments.output)):
            write_csv(results, raw, arguments.top, delimiter)
        else:
            write_jsonl(results, raw, arguments.top)
