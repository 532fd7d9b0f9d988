"""Labels that form a tree. The texts are made up of model-written words."""

import json
import math
import random
import subprocess
import sys

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, train

# The depths are uneven, and 体育 is both a label and a parent.
WORDS = {
    "体育": "比赛 场馆",
    "体育-球类-篮球": "比赛 球队 扣篮",
    "体育-球类-足球": "比赛 球队 射门",
    "天气": "下雨 降温",
    "财经-股市": "市场 涨停",
    "财经-银行": "市场 存款",
}
PARENTS = {"体育": [0, 1, 2], "体育-球类": [1, 2], "财经": [4, 5]}
VOCABULARY = sorted(set(" ".join(WORDS.values()).split()))
COUNTS = {"segmenter": "spaces", "template": "paper-frequency", "cutoff": 1, "level_separator": "-"}


def corpus(size, several):
    rng, documents = random.Random(0), []
    for number in range(size):
        labels = [list(WORDS)[number % 6], *rng.sample(list(WORDS), several * (number % 5 == 0))]
        body = " ".join([*map(WORDS.get, labels), rng.choice(VOCABULARY)])
        labelling = {"labels": sorted(set(labels))} if several else {"label": labels[0]}
        documents.append(Document(body, **labelling))
    return documents


@pytest.fixture(scope="module", params=[False, True], ids=["one", "several"])
def several(request):
    return request.param


@pytest.fixture(scope="module")
def tree(backend, several):
    return train(corpus(60, several), backend=backend, smoothing="gaussian:3", **COUNTS)


@pytest.mark.parametrize("trainer", ["gis", "iis", "dual"])
def test_trainers_reach_the_optimum_of_the_leaves(backend, several, trainer):
    np, optimize = pytest.importorskip("numpy"), pytest.importorskip("scipy.optimize")
    documents, variance = corpus(24, several), 0.5
    x = np.array([[d.body.split().count(word) for word in VOCABULARY] for d in documents])
    y = np.array([[label in (d.labels or [d.label]) for label in WORDS] for d in documents])

    def probabilities(weights):
        powers = np.exp(x @ weights.reshape(-1, len(WORDS)))
        return powers / (1 + powers if several else powers.sum(axis=1, keepdims=True))

    def loss(weights):
        p = probabilities(weights)
        likelihood = np.log(p[y]).sum() + several * np.log(1 - p[~y]).sum()
        return weights @ weights / (2 * variance) - likelihood

    best = optimize.minimize(loss, np.zeros(len(VOCABULARY) * len(WORDS)), method="L-BFGS-B")
    options = {"smoothing": f"gaussian:{variance}", "iterations": 1000, "tolerance": 1e-3, **COUNTS}
    model = train(documents, backend=backend, trainer=trainer, **options)
    ours = np.array([p.distribution for p in model.classify_many(documents)])
    assert ours == pytest.approx(probabilities(best.x), abs=2e-3)
    traced = maxent_tc.trace_training(documents, backend=backend, trainer=trainer, **options)
    assert -len(documents) * traced.traces[trainer][-1].penalised == pytest.approx(best.fun, 1e-4)


def test_parents_agree_with_their_children(tree, several):
    for found in tree.classify_many(VOCABULARY):
        below = {name: [found.distribution[c] for c in PARENTS[name]] for name in PARENTS}
        expected = {
            name: 1 - math.prod(1 - each for each in p) if several else sum(p)
            for name, p in below.items()
        }
        assert found.parents == pytest.approx(expected)


def test_an_unsure_answer_falls_back_to_the_deepest_likely_parent(tree):
    text = "比赛 球队"
    plain = tree.classify(text)
    threshold = (max(plain.distribution) + plain.parents["体育-球类"]) / 2
    found = tree.classify(text, threshold=threshold)
    given = [
        "体育-球类",
        *["体育"] * tree.multi_label,
    ]  # 体育 is a label, so it comes with its child
    assert found.chosen_probabilities() == {name: plain.parents[name] for name in given}
    assert tree.classify(text, threshold=plain.parents["体育"]).chosen == ("体育",)
    assert tree.classify(text, threshold=1).chosen == tree.classify("zzz").chosen == ()


def test_a_label_that_is_also_a_parent_has_one_probability(tree):
    found = tree.classify("比赛 场馆")
    assert found.chosen_probabilities() == {"体育": found.probability}


def test_a_parent_is_explained_through_its_children(tree):
    assert tree.explain("市场", label="财经-股市").label == "财经-股市"
    with pytest.raises(MaxentError, match="is a parent"):
        tree.explain("市场", label="财经")


def test_every_route_gives_the_same_answer(tree, backend, tmp_path):
    maxent_tc.export(tree, tmp_path / "tree.pyz")
    command = [sys.executable, "-I", "-S", tmp_path / "tree.pyz", "--threshold", "0.6"]
    typed = "\n".join(VOCABULARY).encode()
    lines = subprocess.check_output([*command, "--json", "--line-buffered"], input=typed)
    loaded = maxent_tc.load(tree.to_bytes(), backend).classify_many(VOCABULARY, threshold=0.6)
    for text, many, row in zip(
        VOCABULARY, loaded, map(json.loads, lines.splitlines()), strict=True
    ):
        one = tree.classify(text, threshold=0.6)
        assert one.label == many.label == row["label"]
        assert many.parents == pytest.approx(one.parents, abs=1e-4)
        assert row["parents"] == pytest.approx(one.parents, abs=1e-4)


@pytest.mark.parametrize("extra", ["none", "max_size", "label_descriptions", "vectors"])
def test_the_default_recipe(backend, several, extra, request):
    options = {"max_size": 2200, "label_descriptions": {"天气": "台风"}}
    if extra == "vectors":
        options[extra] = request.getfixturevalue("small_vectors")
    options = {name: value for name, value in options.items() if name == extra}
    model = train(corpus(60, several), backend=backend, level_separator="-", **options)
    assert [model.classify(text).top(1)[0][0] for text in WORDS.values()] == list(WORDS)
    assert len(model.to_bytes()) <= options.get("max_size", math.inf)


def test_a_separator_that_no_label_has_is_refused():
    with pytest.raises(MaxentError, match="no label has the level separator"):
        train(corpus(12, False), level_separator="/")
