"""Accuracy on whole corpora, and on small, clipped, mislabelled, foreign and off-topic data.

    python benchmarks/accuracy.py CORPORA [--only NAME...] [--backends NAME...] [--cache FILE]

The cache keeps the peers' results under a digest of the documents, so a rerun trains only ours.
Delete it when a peer changes.
"""

import argparse
import hashlib
import json
import random
import warnings
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from statistics import mean

import side_by_side
from contenders import BACKENDS, CONTENDERS, PEERS
from corpus_files import find_corpora, read, shuffled
from meters import say
from tables import Check, markdown

import maxent_tc

RIVAL = "char-svm"
SIZES, SEEDS = (100, 500, 2000), range(3)
CLIPPED, WRONG, REDRAWN = 5, 0.3, 0.4
HEADLINES, ARTICLES = 20_000, 4000  # trained on, where the data is altered or from another site
# For each other corpus, its labels that sina8 has too, with sina8's names for them.
LIKE_LABELS = {
    "fudan": {"体育": "体育", "教育": "教育", "政治": "时政", "经济": "财经", "计算机": "科技"},
    "headlines": {label: label for label in ("房产", "教育", "时政", "社会", "财经")},
}
UNRELATED, SURE = ("takeaway", "headlines", "intents"), 0.9


def clipped(documents, length=CLIPPED):
    return [replace(d, title="", body=(d.title + d.body)[:length]) for d in documents]


def mislabelled(documents):
    chance, labels = random.Random(0), sorted({d.label for d in documents})
    rows = set(chance.sample(range(len(documents)), round(WRONG * len(documents))))
    return [
        replace(d, label=chance.choice([c for c in labels if c != d.label])) if row in rows else d
        for row, d in enumerate(documents)
    ]


def redrawn(documents):
    """A label that is drawn anew may be the right one again."""
    chance, labels = random.Random(0), sorted({d.label for d in documents})
    return [
        replace(d, label=chance.choice(labels)) if chance.random() < REDRAWN else d
        for d in documents
    ]


def hard_cases(corpora):
    """Each case's name, its corpus, and the (training, test) pairs whose mean it is."""
    for corpus, splits in corpora.items():
        parts = [(read(split.train), read(split.test)) for split in splits]
        turns = [(seed, *parts[seed % len(parts)]) for seed in SEEDS]
        for size in SIZES:
            if size <= min(len(training) for training, _ in parts):
                runs = [(shuffled(training, seed)[:size], test) for seed, training, test in turns]
                yield f"Samples of {size:,}", corpus, runs
        if corpus == "headlines":
            training, test = shuffled(parts[0][0])[:HEADLINES], parts[0][1]
            yield f"Clipped to {CLIPPED} characters", corpus, [(clipped(training), clipped(test))]
            yield f"{WRONG:.0%} of labels wrong", corpus, [(mislabelled(training), test)]
            yield f"8,000 with {REDRAWN:.0%} redrawn", corpus, [(redrawn(training[:8000]), test)]
        if corpus in LIKE_LABELS and "sina8" in corpora:
            training, like = shuffled(read(corpora["sina8"][0].train)), LIKE_LABELS[corpus]
            tests = [d for _, test in parts for d in test if d.label in like]
            renamed = [replace(d, label=like[d.label]) for d in tests]
            yield "Trained on sina8", corpus, [(training[:ARTICLES], renamed)]


def quality(name, training, test):
    contender = CONTENDERS[name]()
    with warnings.catch_warnings():  # a small sample may lack a label, which counts as wrong
        warnings.simplefilter("ignore", maxent_tc.MaxentWarning)
        return contender.quality(contender.train(training), test)


def cached_quality(name, training, test, cache):
    if cache is None or name not in PEERS:
        return quality(name, training, test)
    rows = [[(d.label, d.title, d.body) for d in part] for part in (training, test)]
    key = f"{name} {hashlib.sha256(json.dumps(rows).encode()).hexdigest()}"
    saved = json.loads(cache.read_text()) if cache.exists() else {}
    if key not in saved:
        saved[key] = quality(name, training, test)
        cache.write_text(json.dumps(saved, indent=1))
    return saved[key]


def mean_quality(names, runs, cache):
    found = {name: [cached_quality(name, *run, cache) for run in runs] for name in names}
    return {
        name: {figure: mean(run[figure] for run in each) for figure in each[0]}
        for name, each in found.items()
    }


def off_topic(corpora, backends):
    """The share of another corpus's test texts that a model is sure of."""
    names, models, shares = [name for name in UNRELATED if name in corpora], {}, {}
    for home, other in permutations(names, 2):
        if home not in models:
            training = read(corpora[home][0].train)
            models[home] = {b: maxent_tc.train(training, backend=b) for b in backends}
        test = read(corpora[other][0].test)
        shares[f"{home} on {other}"] = {
            backend: mean(float(p.probability >= SURE) for p in model.classify_many(test))
            for backend, model in models[home].items()
        }
    return shares


def measure(corpora, backends=BACKENDS, cache=None):
    cases = []
    for what, corpus, runs in hard_cases(corpora):
        say(f"  {corpus}: {what}")
        cases.append([what, corpus, mean_quality([*backends, RIVAL], runs, cache)])
    return {"cases": cases, "off_topic": off_topic(corpora, backends)}


def checks(results):
    for what, corpus, found in results["cases"]:
        bounds = side_by_side.both(found[RIVAL]["accuracy"])
        values = side_by_side.ours(found, "accuracy")
        yield Check(f"{what}: accuracy against {RIVAL}", corpus, "≥", bounds, values, "{:.2%}")
    for case, values in results["off_topic"].items():
        what = f"Off-topic texts given {SURE} or more"
        yield Check(what, case, "≤", side_by_side.both(0.05), values, "{:.1%}")


def details(results):
    rows = [
        [what, corpus, name, f"{100 * f['accuracy']:.2f}", f"{f['calibration_error']:.3f}"]
        for what, corpus, found in results["cases"]
        for name, f in found.items()
        if name in BACKENDS
    ]
    return markdown(["Case", "Corpus", "Backend", "Accuracy %", "Calibration error"], rows)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these corpora")
    parser.add_argument("--backends", nargs="+", choices=BACKENDS, default=BACKENDS)
    parser.add_argument("--cache", type=Path, metavar="FILE", help="of the peers' results")
    arguments = parser.parse_args()
    corpora, backends = find_corpora(arguments.corpora, arguments.only), arguments.backends
    whole = {}  # run.py has these from its section "peers"
    for corpus, splits in corpora.items():
        say(f"  {corpus}: whole")
        runs = [(read(split.train), read(split.test)) for split in splits]
        whole[corpus] = mean_quality([*backends, *PEERS], runs, arguments.cache)
    results = measure(corpora, backends, arguments.cache)
    found = [*side_by_side.accuracy_checks(whole), *checks(results)]
    rows = [[check.what, check.case, *map(check.cell, backends)] for check in found]
    print(markdown(["What", "Corpus", *backends], rows), details(results), sep="\n\n")


if __name__ == "__main__":
    main()
