"""Vary the paper's recipe, on the three folds of fudan.

    python benchmarks/paper_variants.py CORPORA_FOLDER

Needs the `numpy` and `sklearn` extras. Prints the table in docs/paper.md.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import binomtest
from sklearn.feature_extraction import DictVectorizer
from sklearn.neighbors import KNeighborsClassifier

import maxent_tc

EQUATIONS = {
    15: lambda word: min((word.count + 2) // 3, 4) * (3 if word.zone == 0 else 1),
    12: lambda word: word.count,
}


def gis_with_correction(problem):
    """Adds the feature c - f#(d, c). Its weight comes off every other one, as c cancels in Z."""
    c = problem.feature_sums.max()
    slack = c - problem.feature_sums
    weights = np.zeros(len(problem.cells))
    while True:
        p = problem.probabilities(weights)
        correction = np.log((problem.empirical * slack).sum() / (p * slack).sum())
        weights = weights + (np.log(problem.observed / problem.expected(p)) - correction) / c
        yield weights, np.inf


def gis_with_unseen_pairs(problem):
    """Every (word, label) pair is a feature, and an unseen one counts as seen 0.1 times."""
    problem.cells = np.arange(len(problem.events.predicates) * problem.labels)
    observed = np.where(problem.observed > 0, problem.observed, 0.1)
    c = problem.feature_sums.max()
    weights = np.zeros(len(observed))
    while True:
        expected = problem.expected(problem.probabilities(weights))
        weights = weights + np.log(observed / expected) / c
        yield weights, np.inf


PRIOR_SOLVED = {"smoothing": "gaussian:1", "trainer": "dual"}
VARIANTS = {
    "The paper's recipe": {},
    "10 iterations": {"iterations": 10},
    "1,000 iterations": {"iterations": 1000},
    "IIS, 30 iterations": {"trainer": "iis", "iterations": 30},
    "Each document's values sum to 1": {"unit_sum": True},
    "Segmenter `jieba-hmm`": {"segmenter": "jieba-hmm"},
    "No one-character words": {"shortest": 2},
    "Words in 5 or more documents": {"cutoff": 5},
    "Correction feature": {"trainer": gis_with_correction},
    "Unseen pairs count 0.1": {"trainer": gis_with_unseen_pairs},
    "Gaussian prior, variance 1, by GIS": {"smoothing": "gaussian:1"},
    "That prior, by `dual`": PRIOR_SOLVED,
    "The same, and no one-character words": PRIOR_SOLVED | {"shortest": 2},
}


@cache
def segmented(corpora, segmenter):
    extractor = maxent_tc.make_recipe("paper", segmenter=segmenter).extractor()
    folds = map(maxent_tc.read_corpus, sorted((corpora / "fudan").glob("fold*")))
    return [[(extractor.words(d.title, d.body), d.label) for d in fold] for fold in folds]


def run(corpora, value, segmenter="jieba", shortest=1, unit_sum=False, cutoff=1, **training):
    """Whether each document is sorted rightly when held out, and each fold's training fit."""

    def context(words):
        values = {term: value(word) for term, word in words.items() if len(term) >= shortest}
        total = sum(values.values()) if unit_sum else 1
        return {term: number / total for term, number in values.items()}

    folds = [[(context(w), label) for w, label in fold] for fold in segmented(corpora, segmenter)]
    right, likelihoods = [], []
    for test in folds:
        training_set = [event for fold in folds if fold is not test for event in fold]
        events = maxent_tc.EventCollection(training_set, cutoff)
        model = maxent_tc.fit(events, backend="numpy", trace=True, **{"iterations": 100} | training)
        likelihoods.append(model.trace[-1].log_likelihood)
        for values, label in test:
            p = model.probabilities(values)
            right.append(max(p, key=p.get) == label)
    return np.array(right), np.mean(likelihoods)


def plain_knn(corpora):
    """KNN without idf: the cosine of the counts, and one vote for each neighbour."""
    folds, right = segmented(corpora, "jieba"), []
    counts = DictVectorizer().fit_transform(
        {term: word.count for term, word in words.items()} for fold in folds for words, _ in fold
    )
    labels = np.array([label for fold in folds for _, label in fold])
    fold_of = np.repeat(range(len(folds)), [len(fold) for fold in folds])
    for test in (fold_of == number for number in range(len(folds))):
        knn = KNeighborsClassifier(10, metric="cosine").fit(counts[~test], labels[~test])
        right.extend(knn.predict(counts[test]) == labels[test])
    return np.array(right)


def mcnemar(one, other):
    differing = int((one != other).sum())
    return binomtest(int((one & ~other).sum()), differing).pvalue if differing else 1.0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    documents = [words for fold in segmented(corpora, "jieba") for words, _ in fold]
    for number, value in EQUATIONS.items():
        sums = [sum(map(value, words.values())) for words in documents]
        print(f"Equation {number}: feature sums have median {np.median(sums):g}, most {max(sums)}")
    print("\n| Change | Eq. 15 | p against row 1 | Eq. 12 | p, 15 against 12 | Log-likelihood |")
    print("|---|--:|--:|--:|--:|--:|")
    faithful = None
    for name, options in VARIANTS.items():
        (weighted, likelihood), (counted, _) = (
            run(corpora, value, **options) for value in EQUATIONS.values()
        )
        faithful = weighted if faithful is None else faithful
        print(
            f"| {name} | {100 * weighted.mean():.2f} | {mcnemar(weighted, faithful):.2g} "
            f"| {100 * counted.mean():.2f} | {mcnemar(weighted, counted):.2g} | {likelihood:.3f} |",
            flush=True,
        )
    knn = plain_knn(corpora)
    print(f"\nPlain KNN: {100 * knn.mean():.2f}, p against row 1 {mcnemar(knn, faithful):.2g}")


if __name__ == "__main__":
    main()
