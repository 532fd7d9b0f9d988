"""The baselines and the statistics of `compare`, against scikit-learn and scipy."""

import random
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document
from maxent_tc.validation.significance import mcnemar, wilson_interval


def noisy(size, seed):
    """Labels of unequal size whose words overlap, so that the classifiers often err."""
    rng, documents = random.Random(seed), []
    for label in rng.choices(range(3), [3, 2, 1], k=size):
        odds = [(2 if word % 3 == label else 1) / (word + 5) for word in range(120)]
        words = rng.choices(range(120), odds, k=rng.randint(15, 40))
        documents.append(Document(" ".join(f"w{word}" for word in words), label=f"L{label}"))
    return documents


TRAIN, TEST = noisy(150, 1), [*noisy(89, 2), Document("w1 w2 w2 w9 unseen unseen", label="L0")]


def assert_agrees(baseline, backend, training, oracle, rows):
    found = maxent_tc.compare(
        training, baselines=baseline, test=TEST, segmenter="spaces", backend=backend
    ).results[baseline]
    assert found.predictions == list(oracle.predict(rows))
    expected = oracle.predict_proba(rows).max(axis=1)
    assert list(found.evaluation.confidences) == pytest.approx(expected, abs=1e-5)
    assert 0.4 < found.accuracy < 0.95


@pytest.mark.parametrize("weights", [[1], [0.5, 3, 1]])
def test_naive_bayes_agrees_with_scikit_learn(backend, weights):
    text = pytest.importorskip("sklearn.feature_extraction.text")
    oracle = pytest.importorskip("sklearn.naive_bayes").MultinomialNB()
    training = [replace(d, weight=weights[n % len(weights)]) for n, d in enumerate(TRAIN)]
    counts = text.CountVectorizer(analyzer=lambda document: document.body.split())
    oracle.fit(counts.fit_transform(TRAIN), [d.label for d in TRAIN], [d.weight for d in training])
    assert_agrees("naive-bayes", backend, training, oracle, counts.transform(TEST))


def test_knn_agrees_with_scikit_learn(backend):
    text = pytest.importorskip("sklearn.feature_extraction.text")
    oracle = pytest.importorskip("sklearn.neighbors").KNeighborsClassifier(
        10, metric="cosine", weights=lambda distances: 1 - distances
    )
    tf_idf = text.TfidfVectorizer(analyzer=lambda document: document.body.split())
    oracle.fit(tf_idf.fit_transform(TRAIN), [d.label for d in TRAIN])
    ignored = [replace(d, weight=0) for d in noisy(20, 3)]
    assert_agrees("knn", backend, TRAIN + ignored, oracle, tf_idf.transform(TEST))


def test_baselines_on_a_case_small_enough_to_check_by_hand(backend):
    training = [Document("x x y", label="a"), Document("y", label="b")]
    test = [Document("x", label="a"), Document("z", label="a")]
    found = maxent_tc.compare(
        training,
        baselines=["naive-bayes", "knn"],
        test=test,
        segmenter="spaces",
        cutoff=1,
        backend=backend,
    ).results
    for name, probability in [("naive-bayes", (3 / 5) / (3 / 5 + 1 / 3)), ("knn", 1)]:
        assert found[name].predictions == ["a", None]
        assert list(found[name].evaluation.confidences) == pytest.approx([probability])


@given(st.integers(0, 300), st.integers(0, 300))
@example(3000, 3100)
def test_the_statistics_agree_with_scipy(wins, losses):
    stats = pytest.importorskip("scipy.stats")
    if not wins + losses:
        assert mcnemar(wins, losses) == 1
        return
    oracle = stats.binomtest(wins, wins + losses)
    assert mcnemar(wins, losses) == pytest.approx(oracle.pvalue, rel=1e-9)
    interval = tuple(oracle.proportion_ci(method="wilson"))
    assert wilson_interval(wins, wins + losses) == pytest.approx(interval)
