"""Does the threshold that `train(precision=0.95)` saves hold on new text?

    python benchmarks/thresholds.py CORPORA [--held-out]

Each corpus gives ten samples of 500 training documents. They are tested on its test file or, with
--held-out, on 3,000 other training documents: choose any constant with that.
"""

import argparse
import warnings
from pathlib import Path
from statistics import fmean

from corpus_files import find_corpora, read, shuffled

import maxent_tc

CORPORA = "headlines", "takeaway", "intents"
SAMPLES, DOCUMENTS, HELD_OUT, PRECISION = 10, 500, 3000, 0.95


def measure(training, test):
    """The precision and the coverage, and whether training could show the precision."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", maxent_tc.MaxentWarning)
        model = maxent_tc.train(training, precision=PRECISION)
        found = maxent_tc.evaluate(model, test)
    shown = model.training["precision"]["shown"] == PRECISION
    return found.micro.precision, found.answered / found.documents, shown


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--held-out", action="store_true", help="leave the test files unread")
    arguments = parser.parse_args()
    print(
        "| Corpus | Mean precision | Lowest | Samples at 95% | Mean coverage | Shown in training |"
    )
    print("|---|---:|---:|---:|---:|---:|")
    for name, (split, *_) in find_corpora(arguments.corpora, CORPORA).items():
        documents, test = read(split.train), None if arguments.held_out else read(split.test)
        results = []
        for seed in range(SAMPLES):
            order = shuffled(documents, seed)
            results.append(measure(order[:DOCUMENTS], test or order[DOCUMENTS:][:HELD_OUT]))
        precisions, coverages, shown = zip(*results, strict=True)
        print(
            f"| {name} | {fmean(precisions):.2%} | {min(precisions):.2%} "
            f"| {sum(p >= PRECISION for p in precisions)} of {SAMPLES} "
            f"| {fmean(coverages):.1%} | {sum(shown)} of {SAMPLES} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
