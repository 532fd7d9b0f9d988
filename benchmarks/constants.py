"""What each tuning constant of the default trainer gains, on validation splits of training files.

    python benchmarks/constants.py CORPORA [--inputs NAME...] [--only CONSTANT...]
                                   [--seeds N] [--each]

Each variant switches off or moves one constant. No test file is read.
"""

import argparse
import math
import random
import time
from itertools import chain, permutations
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from corpus_files import find_corpora, read, shuffled
from tables import markdown

import maxent_tc
from maxent_tc import Document
from maxent_tc.maxent import batches, dual, evidence, fisher_scoring
from maxent_tc.training import featurising, held_out, plan, procedure
from maxent_tc.validation import splits as splitting

JUDGED = 3000  # documents kept aside, or a fifth of a smaller corpus
VARIANTS = [
    (plan, "WIDTHS", (1.0,)),
    (plan, "WIDTHS", (1 / 16,)),
    (plan, "TOLERANCE", 0.03),
    (plan, "TOLERANCE", 0.2),
    (procedure, "_CLEAR_RISE", 0.0),
    (dual, "_SHRINKING", 1.0),
    (batches, "_BATCHES", 1),
    (batches.Damping, "is_due", lambda self, events: False),
    (fisher_scoring, "_SIGNIFICANT", math.inf),
    (held_out, "_DOUBLING_MARGIN", 1e9),
    (evidence, "FLOOR", 1.0),
    (featurising, "_NAME_WEIGHT", 1e-9),
    (splitting, "_FEWEST_FOR_ONE_SPLIT", 0),
]


def inputs(root, seed):
    """Each input's group, name, documents to train on, and documents to judge by."""
    corpora = find_corpora(root, ["apps", "intents", "takeaway", "headlines", "sina8"])
    parts = {}
    for name, splits in corpora.items():
        documents = shuffled(read(splits[0].train), seed)
        aside = min(JUDGED, len(documents) // 5)
        rest, judged = parts[name] = documents[aside:], documents[:aside]
        yield "whole", name, rest[: {"headlines": 20000, "sina8": 2000}.get(name)], judged
        for size in (500, 40):
            for start in range(0, 2 * size, size):
                yield str(size), name, rest[start : start + size], judged
    for name in ("headlines", "takeaway"):
        rest, judged = parts[name]
        yield "noisy", name, mislabelled(rest[:4000]), mislabelled(judged)
        yield "sorted", name, sorted(rest[:4000], key=lambda d: d.label), judged
    rest, judged = parts["headlines"]
    boilerplate = "".join(d.title + d.body for d in rest[-30:])
    for length in (90, 220):
        shared = boilerplate[:length]
        yield "crowded", f"shared{length}", wrapped(rest[:5000], shared), wrapped(judged, shared)
    rest, judged = parts["takeaway"]
    copies = [Document("此用户没有填写评价", label=rest[0].label)] * 500
    yield "crowded", "copies", shuffled(rest[:1000] + copies), judged
    yield from special_cases(parts, boilerplate, seed)


def special_cases(parts, boilerplate, seed):
    """Each of these is what one rule is for."""
    for name, (rest, judged) in parts.items():
        yield "one-each", name, list({d.label: d for d in rest}.values()), judged
    rest, judged = parts["headlines"]
    labels, chance = sorted({d.label for d in rest}), random.Random(seed)

    def with_footer(d):  # of its source, which has mostly one label
        start = 40 * labels.index(d.label if chance.random() < 0.6 else chance.choice(labels))
        return Document(d.title + d.body + boilerplate[start : start + 40], label=d.label)

    yield "footers", "headlines", *(list(map(with_footer, own)) for own in (rest[:10000], judged))
    for name, other in permutations(["takeaway", "headlines", "intents"], 2):
        # The labels have nothing to do with these texts, so any confidence is an error.
        (rest, judged), texts = parts[name], parts[other][1]
        unrelated = [
            Document(t.body, t.title, d.label) for t, d in zip(texts, judged, strict=False)
        ]
        yield "off-topic", f"{name}-{other}", rest[:20000], unrelated


def mislabelled(documents):
    """Every fifth document gets the label of the one before it."""
    return [
        Document(d.body, d.title, documents[row - (row % 5 == 4)].label)
        for row, d in enumerate(documents)
    ]


def wrapped(documents, shared):
    before, after = shared[: len(shared) // 2], shared[len(shared) // 2 :]
    return [Document(f"{before} {d.title}{d.body} {after}", label=d.label) for d in documents]


def measure(training, judged):
    """Accuracy in percent, log loss, calibration error in percent, and CPU seconds."""
    started = time.process_time()
    model = maxent_tc.train(training, backend="numpy")
    seconds = time.process_time() - started
    judged = [d for d in judged if d.label in model.labels]
    pairs = zip(judged, model.classify_many(judged), strict=True)
    loss = mean(-math.log(found.probabilities[d.label] + 1e-12) for d, found in pairs)
    found = maxent_tc.evaluate(model, judged)
    return 100 * found.accuracy, loss, 100 * found.calibration_error, seconds


def cell(figures, defaults):
    accuracy, loss, error, seconds = map(mean, zip(*figures, strict=True))
    if figures is defaults:
        return f"{accuracy:.2f} {loss:.3f} {error:.1f} {seconds:.2f}s"
    base = list(map(mean, zip(*defaults, strict=True)))
    changes = f"{accuracy - base[0]:+.2f} {loss - base[1]:+.3f} {error - base[2]:+.1f}"
    return f"{'same' if loss == base[1] else changes} {seconds / base[3]:.1f}x"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--inputs", nargs="+", help="groups of inputs, such as whole or noisy")
    parser.add_argument("--only", nargs="+", help="names of constants")
    parser.add_argument("--seeds", type=int, default=1, help="how many splits to average")
    parser.add_argument("--each", action="store_true", help="a column for each input")
    arguments = parser.parse_args()
    variants = [v for v in VARIANTS if not arguments.only or v[1] in arguments.only]
    names = ["The default", *(f"{c} = {'off' if callable(v) else v}" for _, c, v in variants)]
    columns, seeds = {}, range(arguments.seeds)
    for group, name, training, judged in chain(*(inputs(arguments.corpora, s) for s in seeds)):
        if arguments.inputs and group not in arguments.inputs:
            continue
        column = columns.setdefault(f"{group} {name}" if arguments.each else group, {})
        column.setdefault(names[0], []).append(measure(training, judged))
        for title, variant in zip(names[1:], variants, strict=True):
            with patch.object(*variant):
                column.setdefault(title, []).append(measure(training, judged))
    print("Accuracy (%), log loss, calibration error (%) and CPU time; then changes in them.\n")
    rows = [[name, *(cell(c[name], c[names[0]]) for c in columns.values())] for name in names]
    print(markdown(["", *columns], rows))


if __name__ == "__main__":
    main()
