"""Memory and time with thousands of labels, and what sparse weights and shortlists cost."""

import argparse
import random
from pathlib import Path

from meters import in_own_process, peak_bytes, timed
from scale import generate
from tables import markdown

import maxent_tc
from maxent_tc.maxent import shortlist
from maxent_tc.training import sizing


def five_of_each(labels):
    """Five documents of 18 characters for each label, and a sixth to test on."""
    documents = list(generate(6 * labels, labels, 100_000, 9))
    seconds, model = timed(maxent_tc.train, documents[: 5 * labels], backend="numpy")
    peak = peak_bytes()
    accuracy = maxent_tc.evaluate(model, documents[5 * labels :]).accuracy
    sizes = f"{peak / 1e6:,.0f}", f"{len(model.to_bytes()) / 1e6:.1f}"
    return f"{labels:,}", f"{seconds:.0f}", *sizes, f"{accuracy:.1%}"


def accuracy_with(length, path):
    """On a held-out quarter of the training file. A length of 0 keeps the tables whole."""
    documents = list(maxent_tc.read_corpus(path))
    random.Random(0).shuffle(documents)
    if length:
        sizing._FEWEST_LABELS = sizing._WORTH_SPARING = sizing._SHORTLIST_BYTES = 0
        shortlist.SHORTLIST = length
    cut = len(documents) // 4
    return f"{maxent_tc.evaluate(maxent_tc.train(documents[cut:]), documents[:cut]).accuracy:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of corpora")
    corpora = parser.parse_args().corpora
    rows = [in_own_process(five_of_each, labels) for labels in (3000, 10_000)]
    print(markdown(["Labels", "Seconds", "Peak MB", "File MB", "Accuracy"], rows), end="\n\n")
    lengths = 0, 8, shortlist.SHORTLIST
    rows = [
        [
            name,
            *(in_own_process(accuracy_with, n, corpora / name / "train.jsonl.xz") for n in lengths),
        ]
        for name in ("apps", "intents")
    ]
    print(markdown(["", "Whole tables", *(f"Shortlists of {n}" for n in lengths[1:])], rows))


if __name__ == "__main__":
    main()
