"""Training on a local cluster against one process: accuracy, time and memory. Needs Linux.

python benchmarks/cluster.py CORPORA [accuracy] [memory]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from corpus_files import read, splits_of, write
from meters import in_own_process, peak_bytes, timed
from tables import markdown

import maxent_tc

SMALL_WORKERS = "local:1:300MB"
DOCUMENTS, LABELS, CHARACTERS, WORDS, LENGTH = 90_000, 10, 300, 20_000, 300


def generate(documents, seed):
    """Two-character words by Zipf's law. For a few of them, each label has its own ranking."""
    words = 0x4E00 + np.random.default_rng(0).integers(CHARACTERS, size=(WORDS, 2))
    random, zipf = np.random.default_rng(seed), np.cumsum(np.arange(1, WORDS + 1) ** -0.7)
    for number in range(documents):
        label = number * LABELS // documents  # sorted by label, which is the harder order
        ranks = np.searchsorted(zipf, zipf[-1] * random.random(LENGTH))
        ranks += (random.random(LENGTH) < 0.1) * label * (WORDS // LABELS)
        body = words[ranks % WORDS].astype("<u2").tobytes().decode("utf-16-le")
        yield maxent_tc.Document(body, label=f"label{label}")


def train_and_test(path, test, cluster):
    seconds, model = timed(maxent_tc.train, maxent_tc.read_corpus(path), cluster=cluster)
    peak, facts = peak_bytes(), model.training
    return [
        f"`{cluster}`" if cluster else "One process",
        f"{maxent_tc.evaluate(model, test).accuracy:.2%}",
        f"{facts['validation']['accuracy']:.2%}",
        f"{facts['near_copies']:,}",
        f"{facts['terms']:,}",
        f"{seconds:.0f}",
        f"{peak / 1e6:,.0f}",
    ]


def compared(path, test, clusters):
    header = ["Where", "Test accuracy", "Validation", "Near-copies", "Terms", "Seconds"]
    rows = [in_own_process(train_and_test, path, test, each) for each in [None, *clusters]]
    return markdown([*header, "Peak MB of the caller"], rows)


def accuracy(path, test):
    return compared(path, test, [f"local:{workers}:2GB" for workers in (2, 4, 8)])


def memory(path, test):
    path = path.with_name("generated.jsonl")
    write(generate(DOCUMENTS, 1), path)
    table = compared(path, list(generate(5000, 2)), [SMALL_WORKERS])
    return f"{DOCUMENTS:,} generated documents, {path.stat().st_size / 1e6:.0f} MB\n\n{table}"


def main():
    sections = {section.__name__: section for section in (accuracy, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder that has sina13")
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    arguments = parser.parse_args()
    [split] = splits_of(arguments.corpora / "sina13")
    with tempfile.TemporaryDirectory() as folder:
        write(read(split.train), path := Path(folder, "sina13.jsonl"))
        for name in arguments.sections or sections:
            print(sections[name](path, read(split.test)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
