"""Training on a local cluster against one process: accuracy, time and memory. Needs Linux.

python benchmarks/cluster.py CORPORA [speed] [memory]
"""

import argparse
import os
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

import distributed
import numpy as np
from corpus_files import read, splits_of, write
from meters import in_own_process, peak_bytes, timed
from tables import markdown

import maxent_tc

CAP = "600MB"  # of each worker
DOCUMENTS, LABELS, CHARACTERS, WORDS, LENGTH = 70_000, 10, 300, 20_000, 300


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


@contextmanager
def pinned(workers, memory):
    """A local cluster whose workers have one core each."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": "CRITICAL"}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=workers, threads_per_worker=1, memory_limit=memory, **options
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        for address, core in zip(client.nthreads(), sorted(os.sched_getaffinity(0)), strict=False):
            client.run(pin, core, workers=[address])
        yield client


def pin(core):
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), {core})


def train_and_test(path, test, workers, memory):
    steps = []
    with pinned(workers, memory) if workers else nullcontext() as client:
        corpus = maxent_tc.read_corpus(path)
        seconds, model = timed(maxent_tc.train, corpus, cluster=client, progress=steps.append)
        peak = peak_bytes()
        theirs = f"{max(client.run(peak_bytes).values()) / 1e6:,.0f}" if client else ""
    return [
        f"{model.training['documents']:,}",
        f"{workers} worker(s)" if workers else "One process",
        f"{maxent_tc.evaluate(model, test).accuracy:.2%}",
        model.training["variance"],
        sum(step.stage in ("validating", "training") for step in steps),
        f"{seconds:.0f}",
        f"{peak / 1e6:,.0f}",
        theirs,
    ]


def compared(runs):
    header = "Documents,Where,Test accuracy,Variance,Iterations,Seconds,Caller's MB,A worker's MB"
    return markdown(header.split(","), [in_own_process(train_and_test, *run) for run in runs])


def speed(path, test):
    return compared((path, test, workers, "6GB") for workers in (0, 2, 1))


def memory(path, test):
    runs, test = [], list(generate(3000, 2))
    for documents in DOCUMENTS // 10, DOCUMENTS:
        write(generate(documents, 1), generated := path.with_name(f"{documents}.jsonl"))
        runs += [(generated, test, workers, CAP) for workers in (0, 2)]
    return compared(runs)


def main():
    sections = {section.__name__: section for section in (speed, memory)}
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
