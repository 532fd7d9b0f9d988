"""Figures and probabilities that can be trusted, on made-up text."""

import math
import random

import pytest

import maxent_tc
from maxent_tc import Document

COMMON = [chr(0x4E00 + n) for n in range(60)]
OWN = {label: [chr(0x5000 + 100 * n + k) for k in range(40)] for n, label in enumerate("甲乙丙")}


def texts(count, seed, length=12, signal=0.25, labels="甲甲乙丙"):
    """Each character is its label's own with the chance `signal`, and otherwise anybody's."""
    rng, everything = random.Random(seed), COMMON * 2 + [c for own in OWN.values() for c in own]

    def text(label):
        pools = (OWN[label] if rng.random() < signal else everything for _ in range(length))
        return "".join(map(rng.choice, pools))

    return [Document(text(label), label=label) for label in rng.choices(labels, k=count)]


def around(documents, size):
    shared = "".join(chr(0x7000 + n) for n in range(size))
    return [
        Document(shared[: size // 2] + d.body + shared[size // 2 :], label=d.label)
        for d in documents
    ]


@pytest.mark.parametrize(("count", "bound"), [(40, 0.15), (400, 0.06), (3000, 0.04)])
def test_training_calibrates(count, bound):
    test = texts(1500, 99, signal=0.15)
    errors = [
        maxent_tc.evaluate(maxent_tc.train(texts(count, seed, signal=0.15)), test).calibration_error
        for seed in range(3)
    ]
    assert sum(errors) / len(errors) < bound
    bare = maxent_tc.train(
        texts(count, 0, signal=0.15), smoothing=maxent_tc.Smoothing(80, margin=15), iterations=3
    )
    assert maxent_tc.evaluate(bare, test).calibration_error > bound


@pytest.mark.parametrize("options", [{"cutoff": 2}, {"cutoff": 8}, {"max_size": "4KB"}])
def test_leaving_out_rare_terms_makes_no_usual_text_unfamiliar(options):
    pytest.importorskip("scipy")
    model = maxent_tc.train(texts(1200, 0, length=40), **options)
    found = maxent_tc.evaluate(model, texts(500, 1, length=40))
    assert found.accuracy > 0.95
    assert found.calibration_error < 0.04


@pytest.mark.parametrize("length", [700, 100])
def test_a_pair_needs_two_texts_however_long_they_are(length, backend):
    documents = [d for c in "甲乙" for d in texts(20, c, length, labels=c)]
    pairs = {1: "αβ", 2: "γδ", 3: "εζ", 4: "ηθ"}  # by the number of texts that have each
    for row in range(4):
        more = "。".join(pair for times, pair in pairs.items() if row < times)
        documents[row] = Document(documents[row].body + more, label="甲")
    terms = set(maxent_tc.train(documents, backend=backend).parameters.vocabulary.terms)
    assert {times for times, pair in pairs.items() if pair in terms} == {2, 3, 4}
    assert "α" in terms


def test_a_small_corpus_is_cross_validated(backend):
    facts = maxent_tc.train(texts(30, 0), backend=backend).training
    assert (facts["folds"], facts["validation"]["documents"]) == (5, 30)


@pytest.mark.parametrize("share", [1, 0.5])
def test_boilerplate_misleads_no_validation(share):
    pytest.importorskip("scipy")

    def wrapped(documents):
        some = int(share * len(documents))
        return around(documents[:some], 220) + documents[some:]

    # One split of 300 texts is off by 2 points or so, and so three corpora are averaged.
    corpora = [texts(3000, seed) for seed in (0, 2, 4)]
    models = [maxent_tc.train(wrapped(corpus)) for corpus in corpora]
    plain = list(map(maxent_tc.train, corpora))
    found = sum(maxent_tc.evaluate(m, wrapped(texts(1000, 1))).accuracy for m in models) / 3
    assert found > sum(maxent_tc.evaluate(m, texts(1000, 1)).accuracy for m in plain) / 3 - 0.04
    stated, expected = (
        sum(model.training["validation"]["accuracy"] for model in some) / 3
        for some in (models, plain)
    )
    assert stated == pytest.approx(expected, abs=0.04)


def test_boilerplate_does_not_part_the_backends():
    pytest.importorskip("pluggy")
    pytest.importorskip("scipy")
    training, test = around(texts(1100, 0), 90), around(texts(100, 1), 90)
    python, numpy = (
        [
            p
            for found in maxent_tc.train(training, backend=name).classify_many(test)
            for p in found.distribution
        ]
        for name in ("python", "numpy")
    )
    assert python == pytest.approx(numpy, abs=0.01)


@pytest.fixture(scope="module")
def trained(backend):
    documents = texts(600, 0, signal=0.4)
    shares = {label: sum(d.label == label for d in documents) / 600 for label in OWN}
    return maxent_tc.train(documents, backend=backend), shares


@pytest.mark.parametrize("text", ["", "。", "龘靐齉", "hello"])
def test_with_nothing_known_the_probabilities_are_the_shares(trained, text):
    model, shares = trained
    for found in (model.classify(text), *model.classify_many([text])):
        assert found.label is None
        assert found.probabilities == pytest.approx(shares)


def test_with_little_known_they_stay_near_the_shares(trained):
    model, shares = trained
    for character in COMMON:
        assert model.classify(f"龘靐{character}齉").probabilities == pytest.approx(shares, abs=0.1)


def test_a_short_telling_text_is_not_swayed_by_the_edge_mark(trained):
    model, _ = trained
    assert [model.classify("".join(own[:3])).label for own in OWN.values()] == list(OWN)
    pulls = dict(model.explain("".join(OWN["乙"][:3])).terms)
    assert pulls["¶"] == 0


def test_off_topic_text_is_never_sure(trained):
    model, rng = trained[0], random.Random(0)
    foreign = [chr(0x8000 + n) for n in range(500)]
    strange = ["".join(rng.sample(foreign, 12) + rng.sample(OWN["乙"], 4)) for _ in range(100)]
    assert sum(found.label == "乙" for found in model.classify_many(strange)) >= 95
    assert max(found.probability for found in model.classify_many(strange)) < 0.9
    familiar = [found.probability for found in model.classify_many(texts(200, 5, signal=0.4))]
    assert sum(p >= 0.9 for p in familiar) > 150


def test_an_explanation_adds_up_to_the_probabilities(trained):
    model, _ = trained
    for text in ("".join(OWN["乙"][:3]) + "龘靐齉abc", COMMON[0], texts(1, 7)[0].body):
        why = model.explain(text)
        p = why.prediction.probabilities
        assert math.fsum(term.contribution for term in why.terms) == why.score
        assert why.score == pytest.approx(math.log(p[why.label] / p[why.runner_up]), abs=1e-3)
    assert "¶ stands for the start or the end" in model.explain(COMMON[0]).to_table()


def test_one_more_document_costs_no_accuracy():
    documents, test = texts(1000, 0, length=4, signal=0.5), texts(2000, 1, length=4, signal=0.5)
    for count in (500, 1000):
        before, after = (
            maxent_tc.train(documents[:n], label_names=False) for n in (count - 1, count)
        )
        assert after.training["terms"] >= before.training["terms"]
        assert (
            maxent_tc.evaluate(after, test).accuracy
            > maxent_tc.evaluate(before, test).accuracy - 0.02
        )
