"""How often drift raises an alarm, and what merging two labels costs against training again.

python benchmarks/drift.py CORPORA [--only NAME] [--validation]
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

from corpus_files import find_corpora, read, shuffled
from tables import markdown

import maxent_tc

BATCHES, BATCH, HELD_BACK, DRAWS = 20, 1000, 3, 3
HEALTHY = [("headlines", 600), ("headlines", 5000), ("takeaway", 3000), ("intents", 1500)]
COPIED, MODELS = 0.15, 10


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


def with_copies(documents, kind, labels, chance):
    """A share of them become one stock line, or form letters of two kinds."""

    def copy():
        if kind == "One stock line":
            return maxent_tc.Document("此用户没有填写内容", label=labels[0])
        form = chance.randrange(2)
        text = ["您的订单{}已处理，请查收", "工单{}超时未回复，请跟进"][form]
        return maxent_tc.Document(text.format(chance.randrange(10**8)), label=labels[form])

    return [copy() if kind != "None" and chance.random() < COPIED else d for d in documents]


def false_alarms(corpora):
    """On the rest of the training file, which is drawn as the trained part is."""
    for (name, size), kind in product(HEALTHY, ["None", "One stock line", "Form letters"]):
        documents, counts = read(corpora[name][0].train), [0, 0]
        labels = sorted({d.label for d in documents})
        for draw in range(MODELS):
            chance = random.Random(draw)
            mixed = with_copies(shuffled(documents, draw), kind, labels, chance)
            model, rest = maxent_tc.train(mixed[:size]), mixed[size:][:20_000]
            found = list(model.classify_many(rest))
            favoured = Counter(d.label for d in documents).most_common()[len(labels) // 8][0]
            weights = [6 if d.label == favoured else 1 for d in rest]
            for place, odds in enumerate([None, weights]):
                drawn = (chance.choices(found, odds, k=BATCH) for _ in range(BATCHES // 2))
                counts[place] += sum(maxent_tc.drift(model, batch).drifted for batch in drawn)
        yield [name, f"{size:,}", kind, *counts]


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
    corpora = find_corpora(arguments.corpora, {name for name, _ in HEALTHY})
    header = ["Corpus", "Documents", "Copies", "Healthy", "One label six times as common"]
    print(
        f"Alarms in {MODELS * BATCHES // 2} batches:\n\n{markdown(header, false_alarms(corpora))}\n"
    )
    print(markdown(["Labels", "Merged by edit", "Trained again"], merges(training, test)))


if __name__ == "__main__":
    main()
