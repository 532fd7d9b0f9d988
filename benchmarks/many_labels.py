"""What sparse weights and shortlists cost in accuracy, where whole tables would fit too."""

import argparse
import random
from pathlib import Path

from meters import in_own_process
from tables import markdown

import maxent_tc
from maxent_tc.maxent import shortlist
from maxent_tc.training import sizing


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
