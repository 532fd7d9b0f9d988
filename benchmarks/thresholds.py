"""Does the threshold that `train(precision=...)` saves hold on new text?

    python benchmarks/thresholds.py CORPORA [--held-out]

Each case has ten samples of a corpus's training documents, and each sample is trained with no size
limit and with one. They are tested on the corpus's test file or, with --held-out, on up to 3,000
other training documents: choose any constant with that.
"""

import argparse
import warnings
from itertools import product
from pathlib import Path
from statistics import fmean

from accuracy import clipped
from corpus_files import find_corpora, read, shuffled
from tables import markdown

import maxent_tc

CASES = [  # a corpus, the characters that a text is clipped to, the documents and the precision
    ("headlines", None, 500, 0.95),
    ("takeaway", None, 500, 0.95),
    ("intents", None, 500, 0.95),
    ("takeaway", None, 4000, 0.95),
    ("intents", None, 2000, 0.95),
    ("apps", None, 2000, 0.7),
    ("headlines", 8, 4000, 0.9),
]
SAMPLES, HELD_OUT = 10, 3000
SIZES = None, "10KB"


def measure(training, test, precision, size):
    """The precision and the coverage, and the precision that was saved, which may be lower."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", maxent_tc.MaxentWarning)
        model = maxent_tc.train(training, precision=precision, max_size=size)
        found = maxent_tc.evaluate(model, test)
    shown = model.training["precision"]["shown"]
    return found.micro.precision, found.answered / found.documents, shown


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--held-out", action="store_true", help="leave the test files unread")
    arguments = parser.parse_args()
    corpora, rows = find_corpora(arguments.corpora, {case[0] for case in CASES}), []
    for (name, length, count, precision), size in product(CASES, SIZES):
        documents, test = map(read, corpora[name][0])
        if length:
            documents, test = clipped(documents, length), clipped(test, length)
        results = []
        for seed in range(SAMPLES):
            order = shuffled(documents, seed)
            judged = order[count:][:HELD_OUT] if arguments.held_out else test
            results.append(measure(order[:count], judged, precision, size))
        precisions, coverages, shown = zip(*results, strict=True)
        shares = fmean(shown), fmean(precisions), min(precisions), fmean(coverages)
        case = f"{name}, clipped to {length}" if length else name
        rows.append([case, f"{count:,}", size or "", *(f"{x:.1%}" for x in shares)])
    header = "Corpus,Documents,Size,Mean saved,Mean tested,Lowest,Mean coverage"
    print(markdown(header.split(","), rows))


if __name__ == "__main__":
    main()
