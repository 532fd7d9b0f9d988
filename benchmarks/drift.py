"""How often drift raises an alarm, and what merging two labels costs against training again.

python benchmarks/drift.py CORPORA [--only NAME] [--validation]
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from corpus_files import find_corpora, read, shuffled
from tables import markdown

import maxent_tc

BATCHES, BATCH, HELD_BACK, DRAWS = 20, 1000, 3, 3


def batches(old, new, chance):
    """Each kind of batch. In a shift, three of the old labels become three times as common."""
    favoured = chance.sample(sorted({d.label for d in old}), 3)
    weights = [3 if d.label in favoured else 1 for d in old]
    return {
        "Healthy": lambda: chance.sample(old, BATCH),
        "New topics": lambda: chance.sample(old, BATCH * 3 // 4) + chance.sample(new, BATCH // 4),
        "Shifted shares": lambda: chance.choices(old, weights, k=BATCH),
    }


def alarms(training, test):
    labels = sorted({d.label for d in training})
    for draw in range(DRAWS):
        chance = random.Random(draw)
        held = chance.sample(labels, HELD_BACK)
        old, new = ([d for d in test if (d.label in held) == side] for side in (False, True))
        known = [d for d in training if d.label not in held]
        for size, precision in (None, None), (None, 0.98), (2000, 0.95):
            model = maxent_tc.train(known[:size], precision=precision)
            counts = (
                sum(
                    maxent_tc.drift(model, model.classify_many(make())).drifted
                    for _ in range(BATCHES)
                )
                for make in batches(old, new, chance).values()
            )
            yield [" ".join(held), len(known[:size]), precision or "", *counts]


def merges(training, test):
    model, labels = maxent_tc.train(training), sorted({d.label for d in training})
    for draw in range(DRAWS):
        gone, kept = random.Random(draw).sample(labels, 2)
        relabelled = [replace(d, label=kept) if d.label == gone else d for d in training]
        truth = [replace(d, label=kept) if d.label == gone else d for d in test]
        models = model.edit(rename={gone: kept}), maxent_tc.train(relabelled)
        yield [
            f"{gone} and {kept}",
            *(f"{maxent_tc.evaluate(m, truth).accuracy:.2%}" for m in models),
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", default="headlines", metavar="NAME")
    parser.add_argument("--validation", action="store_true", help="read no test file")
    arguments = parser.parse_args()
    [split, *_] = find_corpora(arguments.corpora, [arguments.only])[arguments.only]
    training = shuffled(read(split.train))
    training, test = (
        (training[8000:], training[:8000]) if arguments.validation else (training, read(split.test))
    )
    header = ["Held back", "Documents", "Precision", "Healthy", "New topics", "Shifted shares"]
    print(
        f"Alarms in {BATCHES} batches of {BATCH:,}:\n\n{markdown(header, alarms(training, test))}\n"
    )
    print(markdown(["Labels", "Merged by edit", "Trained again"], merges(training, test)))


if __name__ == "__main__":
    main()
