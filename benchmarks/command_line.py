"""The command on a JSONL file, from process start to exit, against the API on text in memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

from contenders import BACKENDS
from corpus_files import read, write
from meters import in_own_process, median_seconds, timed
from side_by_side import both, figures_of, warmed
from tables import Check, markdown

import maxent_tc

CORPUS = "sina13"


IMPORTS = (
    "import maxent_tc.cli.main, maxent_tc.cli.{0}, maxent_tc.backends as b; b.load_backend({1!r})"
)


def command_seconds(*arguments, start=("-m", "maxent_tc")):
    def run():
        command = [sys.executable, *start, *arguments]
        seconds, done = timed(subprocess.run, command, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode(errors="replace"))
        return seconds

    return median_seconds(run)


def api_classify_seconds(backend, model, split):
    documents = read(split.test)
    contender = warmed(backend, documents)

    def load_and_classify():
        return contender.classify_many(maxent_tc.load(model, backend), documents)

    return median_seconds(lambda: timed(load_and_classify)[0])


def measure(corpora):
    if CORPUS not in corpora:
        return {}
    split, results = corpora[CORPUS][0], {}
    with tempfile.TemporaryDirectory() as folder:
        training, test, one, model = (
            Path(folder, name) for name in ("train.jsonl", "test.jsonl", "one.jsonl", "model")
        )
        write(read(split.train), training)
        write(documents := read(split.test), test)
        write(documents[:1], one)
        for backend in BACKENDS:
            classify = ("classify", "--json", "--backend", backend, model)
            results[backend] = {
                "CLI train": command_seconds("train", training, "-o", model, "--backend", backend),
                "API train": figures_of(backend, split)["train_seconds"],
                "CLI classify": command_seconds(*classify, test),
                "API classify": in_own_process(api_classify_seconds, backend, model, split),
                "CLI on one document": command_seconds(*classify, one),
            } | {
                f"Imports to {verb}": command_seconds(IMPORTS.format(verb, backend), start=["-c"])
                for verb in ("train", "classify")
            }
    return results


def checks(results):
    for verb in "train", "classify":
        values = {
            b: (seconds[f"CLI {verb}"] - seconds[f"Imports to {verb}"]) / seconds[f"API {verb}"]
            for b, seconds in results.items()
        }
        yield Check(
            f"The CLI, less imports, against the API: {verb}", CORPUS, "≤", both(1.3), values
        )


def details(results):
    rows = [[b, *(f"{s:.2f}" for s in seconds.values())] for b, seconds in results.items()]
    return markdown(["Seconds", *results[BACKENDS[0]]], rows) + (
        "\n\nThe CLI's times include start-up, reading and writing. "
        "Both ways of classifying include loading the model."
    )
