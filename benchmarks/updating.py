"""Updating a model against training again, on a corpus's test file.

    python benchmarks/updating.py CORPORA [--corpus NAME] [--old N] [--batch N] [--labels N]

Each column holds back another label from the first model. Nothing is chosen by these figures.
"""

import argparse
from collections import Counter
from itertools import chain
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from corpus_files import find_corpora, read, shuffled

import maxent_tc
from maxent_tc.training import updating

VARIANTS = {"_HOLDING_DOCUMENTS": (0.5, 8.0, 1e9), "_HOLDING_A_NEW_LABEL": (8.0, 120.0)}


def measure(documents, test, new_label, old_size, batch_size):
    """By case, the accuracy after updating (None if it is refused) and after training again."""

    def accuracy(model):
        found = model.classify_many(test)
        return 100 * mean(p.label == d.label for p, d in zip(found, test, strict=True))

    def updated(*batches):
        model = first
        try:
            for batch in batches:
                model = model.update(batch)
        except maxent_tc.CorpusError:
            return None
        return accuracy(model)

    def both(*batches):
        return updated(*batches), accuracy(maxent_tc.train(chain(old, *batches)))

    places = [n for n, d in enumerate(documents) if d.label != new_label][:old_size]
    old, rest = [documents[n] for n in places], documents[places[-1] + 1 :]
    first, size = maxent_tc.train(old), min(batch_size, len(rest) // 10)
    batch, own = rest[:batch_size], [d for d in rest if d.label == new_label]
    wrong = [
        d for d, p in zip(batch, first.classify_many(batch), strict=True) if p.label != d.label
    ]
    cases = {
        "One update": both(batch),
        f"Ten updates of {size:,}": both(*(rest[n * size : (n + 1) * size] for n in range(10))),
        "The batch's mistakes alone": both(wrong),
        f"{batch_size // 10:,} of the new label alone": both(own[: batch_size // 10]),
        f"Up to {batch_size:,} of the new label alone": both(own[:batch_size]),
        f"{batch_size // 4:,} of an old label alone": both(
            [d for d in rest if d.label == old[0].label][: batch_size // 4]
        ),
    }
    for name, values in VARIANTS.items():
        for value in values:
            with patch.object(updating, name, value):
                for case, some in ("One update", batch), ("The batch's mistakes alone", wrong):
                    cases[f"{case}, `{name}` = {value:g}"] = updated(some), cases[case][1]
    return cases


def cell(updated, retrained):
    return "refused" if updated is None else f"{updated:.2f} ({updated - retrained:+.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="headlines")
    parser.add_argument("--old", type=int, default=8000)
    parser.add_argument("--batch", type=int, default=2000)
    parser.add_argument("--labels", type=int, default=3)
    arguments = parser.parse_args()
    split = find_corpora(arguments.corpora, [arguments.corpus])[arguments.corpus][0]
    documents, test = shuffled(read(split.train)), read(split.test)
    labels = shuffled(sorted(Counter(d.label for d in documents)))[: arguments.labels]
    found = [measure(documents, test, c, arguments.old, arguments.batch) for c in labels]
    print("| Batch | " + " | ".join(f"{label} is new" for label in labels) + " |")
    print("|---" * (len(labels) + 1) + "|")
    for cases in zip(*(each.items() for each in found), strict=True):
        print(f"| {cases[0][0]} | " + " | ".join(cell(*pair) for _, pair in cases) + " |")


if __name__ == "__main__":
    main()
