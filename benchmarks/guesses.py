"""Does the printed interval cover the test's accuracy when guesses overlap the checked texts?

    python benchmarks/guesses.py CORPORA [--samples N]

Each sample has 150 checked texts, and guesses of 450 others. The teacher is right four times in
five, and also guesses the checked texts, in another form. Or it is a model of the checked texts.
"""

import argparse
import random
import warnings
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from corpus_files import find_corpora, read, shuffled
from tables import markdown

import maxent_tc

CORPORA, CHECKED, OTHERS, TESTED = ("headlines", "takeaway", "intents"), 150, 450, 3000


def titled(document):
    return replace(document, title="快讯", body=document.title + document.body)


def plain(document):
    return replace(document, title="", body=document.title + document.body)


def stopped(document):
    return replace(plain(document), body=plain(document).body + "。")


def guessed(documents, seed):
    chance, labels = random.Random(seed), sorted({d.label for d in documents})
    return [
        d if chance.random() < 0.8 else replace(d, label=chance.choice(labels)) for d in documents
    ]


def by_a_model_of(checked, others):
    return zip(others, maxent_tc.train(checked).classify_many(others), strict=True)


WAYS = {  # the form of the checked texts and of the test, and the guesses
    "No overlap": (plain, lambda checked, others, seed: guessed(others, seed)),
    "Without their title": (
        titled,
        lambda checked, others, seed: guessed(
            [replace(d, title="") for d in checked] + others, seed
        ),
    ),
    "Without their full stop": (
        stopped,
        lambda checked, others, seed: guessed(
            [replace(d, body=d.body[:-1]) for d in checked] + others, seed
        ),
    ),
    "From a model of the checked texts": (
        plain,
        lambda checked, others, seed: by_a_model_of(checked, others),
    ),
}


def measure(documents, test, way, seed):
    form, guess = WAYS[way]
    order = shuffled(documents, seed)
    checked, others = list(map(form, order[:CHECKED])), list(map(plain, order[CHECKED:][:OTHERS]))
    model = maxent_tc.train(checked, guessed=guess(checked, others, seed))
    tested = maxent_tc.evaluate(model, map(form, test)).accuracy
    low, high = model.training["accuracy_interval"]
    return model.training["validation"]["accuracy"], tested, low <= tested <= high, tested < low


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--samples", type=int, default=20)
    arguments, rows = parser.parse_args(), []
    warnings.simplefilter("ignore", maxent_tc.MaxentWarning)  # a small sample may lack a label
    for name, (split, *_) in find_corpora(arguments.corpora, CORPORA).items():
        # The test is a part of the training file, as an interval speaks only of texts like its own.
        documents = shuffled(read(split.train))
        size = min(TESTED, len(documents) // 2)
        for way in WAYS:
            found = [
                measure(documents[size:], documents[:size], way, seed)
                for seed in range(arguments.samples)
            ]
            printed, tested, covered, flattered = zip(*found, strict=True)
            rows.append(
                [
                    name,
                    way,
                    f"{fmean(printed):.1%}",
                    f"{fmean(tested):.1%}",
                    sum(covered),
                    sum(flattered),
                ]
            )
    print(markdown(["Corpus", "Guesses", "Printed", "Tested", "Covered", "Too high"], rows))


if __name__ == "__main__":
    main()
