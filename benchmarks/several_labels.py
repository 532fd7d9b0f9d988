"""Several labels for a document, against two peers, and what a hierarchy does to rare labels.

Run it with: python benchmarks/several_labels.py CORPORA
"""

import argparse
import statistics
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from contenders import BACKENDS, Ours, character_grams, spaced, text_with_three_titles
from corpus_files import rows_of, shuffled, splits_of
from meters import in_own_process, say
from side_by_side import train_on
from tables import Check, markdown

import maxent_tc

SEPARATOR = "-"
SAMPLES, DRAWS = (500, 2000), 3


class OursWithSeveral(Ours):
    def classify_many(self, model, documents):
        return [prediction.chosen for prediction in model.classify_many(documents)]


class OneAgainstRest:
    def train(self, documents):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.preprocessing import MultiLabelBinarizer
        from sklearn.svm import LinearSVC

        vectorizer = TfidfVectorizer(sublinear_tf=True, **character_grams())
        matrix = vectorizer.fit_transform(map(text_with_three_titles, documents))
        binarizer, svm = MultiLabelBinarizer(), LinearSVC(class_weight="balanced")
        targets = binarizer.fit_transform([d.labels for d in documents])
        return vectorizer, OneVsRestClassifier(svm).fit(matrix, targets), binarizer

    def classify_many(self, model, documents):
        vectorizer, svm, binarizer = model
        matrix = vectorizer.transform(map(text_with_three_titles, documents))
        return binarizer.inverse_transform(svm.predict(matrix))


class FastTextOva:
    def train(self, documents):
        import fasttext

        labels = sorted({label for d in documents for label in d.labels})
        marks = {label: f"__label__{n}" for n, label in enumerate(labels)}
        epochs = 50 if len(documents) < 10_000 else 25 if len(documents) < 50_000 else 5
        settings = {"wordNgrams": 2, "dim": 32, "bucket": 500_000, "lr": 0.5, "thread": 2}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            with open(path, "w", encoding="utf-8") as file:
                for d in shuffled(documents):
                    # It skips a line with no label, so "none" has to be one.
                    print(*[marks[c] for c in d.labels] or ["__label__none"], spaced(d), file=file)
            network = fasttext.train_supervised(
                str(path), loss="ova", epoch=epochs, verbose=0, **settings
            )
        return network, {mark: label for label, mark in marks.items()}

    def classify_many(self, model, documents):
        network, labels = model
        answers, _ = network.predict(list(map(spaced, documents)), k=-1, threshold=0.3)
        return [[labels[mark] for mark in marks if mark in labels] for marks in answers]


PEERS = {"char-svm": OneAgainstRest, "fasttext": FastTextOva}
CONTENDERS = {backend: partial(OursWithSeveral, backend) for backend in BACKENDS} | PEERS


def read(paths):
    rows = (row for path in paths for row in rows_of(path))
    return [maxent_tc.Document(r["body"], r.get("title") or "", labels=r["labels"]) for r in rows]


def f1(truth, answers, labels, average):
    """By scikit-learn, for everyone. Only `labels` count."""
    from sklearn.metrics import f1_score

    tables = ([[c in own for c in labels] for own in sets] for sets in (truth, answers))
    return float(f1_score(*tables, average=average, zero_division=0))


def labels_in(sets):
    return sorted({label for own in sets for label in own})


def parents(sets):
    return [{label.split(SEPARATOR)[0] for label in own} for own in sets]


def figures_of(name, split):
    training, test, contender = read(split.train), read(split.test), CONTENDERS[name]()
    contender.train(shuffled(training)[:50])  # for its imports
    model, training_figures = train_on(contender, training)
    truth, answers = [d.labels for d in test], contender.classify_many(model, test)
    labels = labels_in([*truth, *answers])
    return {
        "micro": f1(truth, answers, labels, "micro"),
        "macro": f1(truth, answers, labels, "macro"),
        "exact": statistics.mean(set(a) == set(b) for a, b in zip(truth, answers, strict=True)),
        "seconds": training_figures["train_seconds"],
        "bytes": training_figures["train_bytes"],
    }


def hierarchy_rows(corpus, training, test):
    """The rare labels are the third that have the fewest documents in the whole training set."""
    sizes, truth = Counter(c for d in training for c in d.labels), [d.labels for d in test]
    labels = sorted({*sizes, *labels_in(truth)})
    tested = sorted(labels_in(truth), key=sizes.__getitem__)
    rare = tested[: max(len(tested) // 3, 2)]

    def scores(documents, separator):
        model = maxent_tc.train(documents, level_separator=separator)
        answers = [prediction.chosen for prediction in model.classify_many(test)]
        return (
            f1(parents(truth), parents(answers), labels_in(parents([labels])), "micro"),
            f1(truth, answers, labels, "micro"),
            f1(truth, answers, rare, "macro"),
        )

    for size in [*(size for size in SAMPLES if size < len(training)), len(training)]:
        say(corpus, "with and without the hierarchy:", size)
        whole = size == len(training)
        draws = [training] if whole else [shuffled(training, n)[:size] for n in range(DRAWS)]
        for separator in (None, SEPARATOR):
            found = zip(*(scores(draw, separator) for draw in draws), strict=True)
            means = (f"{statistics.mean(column):.2%}" for column in found)
            yield [corpus, f"{size:,}", "yes" if separator else "no", *means]


def checks(corpus, found):
    for against, rivals, bound in ("the faster peer", PEERS, 1), ("char-svm", ["char-svm"], 3):
        speed = min(found[rival]["seconds"] for rival in rivals) / found["numpy"]["seconds"]
        what = f"Training speed, against {against}"
        yield Check(what, corpus, "≥", {"numpy": bound}, {"numpy": speed})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with a folder for each corpus")
    root, targets, figures, hierarchies = parser.parse_args().corpora, [], [], []
    for folder in sorted(root.glob("*")):
        splits, corpus, found = splits_of(folder), folder.name, {}
        if len(splits) != 1 or "labels" not in next(rows_of(splits[0].train[0]), {}):
            continue
        for name in CONTENDERS:
            own = found[name] = in_own_process(figures_of, name, splits[0])
            say(corpus, name, own)
            shares = (f"{own[figure]:.2%}" for figure in ("micro", "macro", "exact"))
            figures.append([corpus, name, *shares, f"{own['seconds']:.2f}", own["bytes"] // 10**6])
        targets += [[c.what, c.case, *map(c.cell, BACKENDS)] for c in checks(corpus, found)]
        training, test = read(splits[0].train), read(splits[0].test)
        if all(SEPARATOR in label for d in training for label in d.labels):
            hierarchies += hierarchy_rows(corpus, training, test)
    if not figures:
        raise SystemExit(f"{root} has no corpus with lists of labels in train and test files")
    print(markdown(["Target", "Corpus", *BACKENDS], targets), end="\n\n")
    header = ["Corpus", "Contender", "Micro F1", "Macro F1", "Exact match", "Train s", "MB"]
    print(markdown(header, figures))
    if hierarchies:
        header = ["Corpus", "Documents", "Hierarchy", "Parents, micro F1", "Leaves, micro F1"]
        print("\n" + markdown([*header, "Rare leaves, macro F1"], hierarchies))


if __name__ == "__main__":
    main()
