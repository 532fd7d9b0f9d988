"""`train` with a precision and a report. The texts are made up."""

import json
import random
import re
from dataclasses import replace
from string import Formatter

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning, evaluate, train
from maxent_tc.data import sample_path
from maxent_tc.data.chinese_report import REPORT_CHINESE

LABELS = "甲乙丙"


def noisy(count, seed=0, own=0.4):
    """A character is one of its label's own with this probability."""
    chance, documents = random.Random(seed), []
    for n in range(count):
        kinds = (n % 3 if chance.random() < own else chance.randrange(3) for _ in range(10))
        body = "".join(chr(0x6000 + 20 * kind + chance.randrange(20)) for kind in kinds)
        documents.append(Document(body, label=LABELS[n % 3], id=f"#{n}#"))
    return documents


def words(path):
    return re.sub(r"(?s)<style>.*</style>|<[^>]*>", "", path.read_text("utf-8"))


@pytest.fixture(scope="module")
def careful():
    return train(noisy(450), precision=0.9)


def test_the_saved_threshold_holds_on_new_text(careful):
    model, new = maxent_tc.load(careful.to_bytes()), noisy(3000, seed=1)
    pairs = zip(model.classify_many(new), new, strict=True)
    hits = [found.label == d.label for found, d in pairs if found.label]
    assert sum(hits) / len(hits) > 0.88
    assert model.training["precision"]["coverage"] == pytest.approx(len(hits) / 3000, abs=0.1)
    found, whole = evaluate(model, new), evaluate(model, new, threshold=0)
    assert (found.answered, whole.unanswered) == (len(hits), 0)
    assert whole.accuracy < 0.85
    assert found.unthresholded.accuracy == whole.accuracy
    assert found.threshold_for(0.85) == whole.threshold_for(0.85)


def test_a_model_with_doubt_still_answers(corpora):
    """Doubt caps one sample's probabilities under those of folds that calibrate themselves."""
    documents = list(maxent_tc.read_corpus(*(corpora / "headlines").glob("train.jsonl*")))
    for seed in range(10):
        order = random.Random(seed).sample(documents, len(documents))
        model = train(order[:500], precision=0.95)
        assert any(found.label for found in model.classify_many(order[500:600]))


def test_an_update_keeps_the_threshold_and_drops_the_claim(careful):
    with pytest.warns(MaxentWarning, match="keeps its threshold"):
        updated = careful.update(noisy(60, seed=2))
    assert updated.threshold == careful.threshold
    assert "precision" not in updated.training


def test_a_precision_out_of_reach_gives_the_highest_that_can_be_shown(tmp_path):
    with pytest.warns(MaxentWarning, match="the most that can be shown"):
        model = train(noisy(150, own=0.3), precision=0.999, report=tmp_path / "r", language="en")
    found = model.training["precision"]
    assert 0.5 < found["shown"] < found["wanted"]
    assert model.threshold == train(noisy(150, own=0.3), precision=found["shown"]).threshold > 0
    assert "cannot show as high a precision as was asked for" in words(tmp_path / "r")


def test_too_few_documents_still_give_a_model(tmp_path):
    with pytest.warns(MaxentWarning, match="too few"):
        model = train(noisy(3), precision=0.9, report=tmp_path / "r", language="en")
    assert model.threshold == 0
    assert "too few documents" in words(tmp_path / "r")


def test_the_report_is_out_of_fold_and_shows_the_right_documents(tmp_path):
    documents = noisy(90, own=0.9)
    documents[60] = replace(documents[60], label="乙", id="mislabelled")
    # Copies and weightless rows would shift the rows of the counts.
    stream = iter([replace(documents[1], weight=0), documents[2], *documents])
    model = train(stream, smoothing="gaussian:1000", report=tmp_path / "r", language="en")
    assert model.classify(documents[60]).label == "乙"
    assert "乙 → 甲 mislabelled" in words(tmp_path / "r")
    assert documents[60].body in words(tmp_path / "r")
    pulls = re.findall(r'<mark[^>]*title="([^"]*)"', (tmp_path / "r").read_text("utf-8"))
    assert sum(map(float, pulls)) < 0  # against the true label


def test_a_shrunk_model_has_its_threshold_and_still_fits():
    model = train(noisy(240, own=0.5), precision=0.9, max_size=2500)
    assert len(model.to_bytes()) <= 2500 < model.training["full_size"]
    assert evaluate(model, noisy(2000, seed=1, own=0.5)).micro.precision > 0.87


@pytest.mark.parametrize("kind", ["one", "several", "levels"])
def test_the_chinese_report_has_no_english(tmp_path, kind):
    documents, options = noisy(150, own=0.5), {"name": "方案", "precision": 0.8}
    if kind == "several":
        documents = [replace(d, label=None, labels=[d.label]) for d in documents]
    elif kind == "levels":
        documents = [replace(d, label=f"{d.label == '甲':d}/{d.label}") for d in documents]
        options["level_separator"] = "/"
    model = train(documents, report=tmp_path / "r", language="zh", **options)
    assert re.findall("[A-Za-z]{2,}", words(tmp_path / "r")) == []
    assert f"{model.threshold:g}（当前）" in words(tmp_path / "r")
    assert "<mark" in (tmp_path / "r").read_text("utf-8")


def test_a_translation_has_the_fields_of_its_english():
    def fields(text):
        return [part[1:3] for part in Formatter().parse(text) if part[1] is not None]

    assert [key for key, value in REPORT_CHINESE.items() if fields(key) != fields(value)] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": 95}, "at most 1"),
        ({"language": "zh"}, "give --report"),
        ({"report": "r", "language": "fr"}, "unknown language"),
        ({"report": __file__}, "not an earlier report"),
    ],
)
def test_options_are_refused_before_any_reading(options, message):
    documents = iter(noisy(3))
    with pytest.raises(MaxentError, match=message):
        train(documents, **options)
    assert len(list(documents)) == 3


def test_the_commands(cli, tmp_path):
    for name, seed in ("a", 0), ("b", 1):
        rows = "".join(f"{d.body},{d.label},网页\n" for d in noisy(300, seed))
        (tmp_path / f"{name}.csv").write_text("描述,部门,渠道\n" + rows, "utf-8")
    start = "train a.csv -o m --body-column 描述 --label-column 部门 --precision 0.9".split()
    assert "a file of its own" in cli(*start, "--report", "m", status=1).stderr
    assert "one of the inputs" in cli(*start, "--report", "a.csv", status=1).stderr
    printed = cli(*start, "--report", "r", env={"LC_ALL": "zh_CN.UTF-8"}).stdout
    model = maxent_tc.load(tmp_path / "m")
    threshold = f"Threshold {model.threshold:g}"
    assert f"{threshold}, for a precision of 90%" in printed
    assert f"{model.training['precision']['coverage']:.1%} 的文本" in words(tmp_path / "r")
    assert cli("evaluate", "m", "b.csv").stdout.startswith(threshold)
    assert cli("evaluate", "m", "b.csv", "--threshold", 0).stdout.startswith("Accuracy")
    done = cli("classify", "m", "b.csv")
    assert "(none)" in done.stdout
    assert threshold in done.stderr
    assert "(none)" not in cli("classify", "m", "b.csv", "--threshold", 0).stdout
    assert json.loads(cli("inspect", "m", "--json").stdout)["threshold"] == model.threshold
    assert cli("explain", "m", "b.csv").stdout.count("(total)") == 300


def test_vectors_and_unlabelled_text_are_cross_validated_too(small_vectors, tmp_path):
    texts = [d.body for d in maxent_tc.read_corpus(sample_path("test"))]
    corpus, helps = maxent_tc.read_corpus(sample_path()), {"vectors": small_vectors}
    model = train(corpus, unlabelled=texts, precision=0.7, report=tmp_path / "r", **helps)
    assert model.training["precision"]["shown"] == 0.7
