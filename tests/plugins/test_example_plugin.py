"""examples/plugin: its components in this process, and the package as pip installs it."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import maxent_tc
from maxent_tc import Document
from maxent_tc.data import sample_path

hooks = pytest.importorskip("maxent_tc.hooks", exc_type=ImportError)
EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"
PAIR = [Document("新鲜", label="好"), Document("难吃", label="差")]


@pytest.fixture
def reviews():
    spec = importlib.util.spec_from_file_location("reviews", EXAMPLE / "maxent_tc_reviews.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    hooks.register(module, "reviews", "1.0")
    yield module
    hooks.unregister("reviews")


@pytest.mark.parametrize(
    ("title", "body", "term", "expected"),
    [
        ("", "菜不太新鲜", "新鲜", "negated"),
        ("", "不新鲜", "不", "plain"),
        ("", "不贵，新鲜", "新鲜", "plain"),
        ("", "不错很新鲜", "新鲜", "plain"),
        ("", "不错", "错", "plain"),
        ("", "没想到会这么新鲜", "新鲜", "plain"),
        ("没送到", "很饿", "送到", "negated"),
        ("好不", "新鲜", "新鲜", "plain"),
        ("", "<p>没有筷子</p>", "筷子", "negated"),
        ("", "不OK", "ok", "negated"),
        ("外卖", "没有筷子", "筷子", "negated"),
    ],
)
def test_negation_reaches_a_few_characters_of_its_clause(reviews, title, body, term, expected):
    extractor = maxent_tc.make_recipe().extractor()
    word = extractor.words(title, body)[term]
    assert reviews.negation(word, *map(extractor.normalise, (title, body))) == expected


def test_the_template_tells_a_word_from_its_negation(reviews, backend):
    texts = {"不太贵，新鲜": "好", "不太新鲜，贵": "差"}
    documents = [Document(f"<p><b>{text}</b></p>", label=label) for text, label in texts.items()]
    model = maxent_tc.train(documents, template="reviews", backend=backend)
    assert model.classify("也不很贵啊").label == "好"
    assert model.classify("也很贵啊").label == "差"


def test_the_stopwords_are_no_terms(reviews):
    documents = [Document("卖家 热情", label="好"), Document("卖家 冷淡", label="差")]
    model = maxent_tc.train(documents, segmenter="spaces", stopwords="reviews", cutoff=1)
    assert set(model.parameters.vocabulary.terms) == {"热情", "冷淡", *model.labels}


@pytest.mark.parametrize(("smoothing", "expected"), [("noisy", 0.9), ("noisy:0.3", 0.7)])
def test_noisy_labels_cap_the_confidence(reviews, backend, smoothing, expected):
    model = maxent_tc.train(PAIR * 100, smoothing=smoothing, backend=backend)
    assert model.classify("新鲜").probabilities["好"] == pytest.approx(expected, abs=0.01)


def test_a_rate_with_no_meaning_is_refused(reviews):
    with pytest.raises(maxent_tc.MaxentError, match="share of wrong labels"):
        maxent_tc.train(PAIR, smoothing="noisy:0.5")


@pytest.mark.skipif(
    not os.environ.get("MAXENT_TC_INSTALL_EXAMPLE"), reason="needs an index: run tox -e plugin"
)
def test_the_installed_package_trains_and_is_missed_by_name(cli, tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "source")  # building writes beside the source
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", tmp_path / "site", source], check=True)
    installed = {"PYTHONPATH": str(tmp_path / "site")}

    assert "reviews" not in cli("plugins").stdout
    rows = {" ".join(line.split()) for line in cli("plugins", env=installed).stdout.splitlines()}
    assert {
        "attribute reviews 1.0 negation",
        "template reviews 1.0 reviews",
        "stopword list reviews 1.0 reviews",
        "smoothing reviews 1.0 noisy",
    } <= rows

    train = ["train", sample_path("train"), "--stopwords", "reviews", "--smoothing", "noisy"]
    cli(*train, "--template", "reviews", "-o", "all.model", env=installed)
    result = cli("evaluate", "all.model", sample_path("test"), "--json", env=installed)
    assert json.loads(result.stdout)["accuracy"] >= 10 / 12

    missing = "needs the plugin 'reviews', for its attribute 'negation'"
    assert missing in cli("classify", "all.model", "--text", "比赛", status=1).stderr
    assert missing in cli("export", "all.model", "-o", "all.pyz", env=installed, status=1).stderr
    assert not (tmp_path / "all.pyz").exists()

    cli(*train, "-o", "some.model", env=installed)  # nothing in it runs while classifying
    assert "体育" in cli("classify", "some.model", "--text", "球队赢得比赛").stdout
