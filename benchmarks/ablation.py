"""What each ingredient of the default recipe adds, on validation splits of the training files.

    python benchmarks/ablation.py CORPORA [--only NAME...] [--splits N]

No test file is read. Corpora in folds are left out, as each of their documents is a test document.
"""

import argparse
import re
from pathlib import Path
from statistics import mean

from corpus_files import find_corpora, read, shuffled
from meters import say
from tables import markdown

import maxent_tc

PARTS = 5


def edited(pattern, replacement):
    """The default template with one change, so that the variants follow the default."""
    template = maxent_tc.make_recipe("default").template
    changed, changes = re.subn(pattern, replacement, template, flags=re.MULTILINE)
    if changes != 1:
        raise SystemExit(f"{pattern!r} must match the default template once:\n{template}")
    return {"template": changed}


def variants():
    repeats, rarity, focus = r"sqrt\(count\)", r"sqrt\(rarity\)", r"\([\d.]+ \+ focus\)"
    return {
        "The default": {},
        "Raw counts": edited(repeats, "count"),
        "No counts": edited(repeats, "1"),
        "No title weight": edited(r"\bT: [\d.]+", "T: 1"),
        "No lead weight": edited(r"\bA: [\d.]+", "A: 1"),
        "No rarity": edited(rarity, "1"),
        "idf for rarity": edited(rarity, "idf"),
        "No focus": edited(focus, "1"),
        "No length normalising": edited(r"^normalise .*\n", ""),
        "Words (rjieba) for characters": {"segmenter": "rjieba"},
        "No margin": {"smoothing": "auto:0"},
        "No margin, a fixed prior, no calibration": {"smoothing": "gaussian:100"},
    }


def validate(documents, options, splits):
    """The mean accuracy and calibration error."""
    found = []
    for split in range(splits):
        training = [d for number, d in enumerate(documents) if number % PARTS != split]
        found.append(
            maxent_tc.evaluate(maxent_tc.train(training, **options), documents[split::PARTS])
        )
    return mean(f.accuracy for f in found), mean(f.calibration_error for f in found)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these corpora")
    parser.add_argument(
        "--splits",
        type=int,
        choices=range(1, PARTS + 1),
        default=1,
        help="fifths to hold out in turn",
    )
    arguments = parser.parse_args()
    recipes, columns = variants(), {}
    for corpus, splits in find_corpora(arguments.corpora, arguments.only).items():
        say(corpus if len(splits) == 1 else f"{corpus} is in folds: left out")
        if len(splits) == 1:
            documents = shuffled(read(splits[0].train))
            columns[corpus] = [validate(documents, o, arguments.splits) for o in recipes.values()]
    if not columns:
        parser.error("no corpus has a training file")
    rows = []
    for number, name in enumerate(recipes):
        accuracies, errors = zip(*(column[number] for column in columns.values()), strict=True)
        change = mean(column[number][0] - column[0][0] for column in columns.values())
        cells = (f"{100 * accuracy:.2f}" for accuracy in accuracies)
        rows.append([name, *cells, f"{100 * change:+.2f}", f"{mean(errors):.3f}"])
    print(markdown(["Accuracy %", *columns, "Mean change", "Mean calibration error"], rows))


if __name__ == "__main__":
    main()
