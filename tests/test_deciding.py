import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maxent_tc


@given(st.lists(st.tuples(st.booleans(), st.floats(0.01, 1)), min_size=1))
def test_a_rounded_threshold_answers_the_same_documents(summarise, answers):
    found = summarise(("a", "a" if right else "b", p) for right, p in answers)
    for cut in found.points():
        rounded = found.rounded(cut)
        kept = [right for right, p in answers if p >= rounded.threshold]
        assert rounded[1:] == (sum(kept) / len(kept), len(kept) / len(answers))
        assert found.point_at(rounded.threshold) == rounded


@pytest.fixture
def noisy(model, sample_test, tmp_path):
    """The labels of a test file in which the six least sure answers are wrong."""
    answers = sorted(
        zip(model.classify_many(sample_test), sample_test, strict=True),
        key=lambda pair: pair[0].probability,
    )
    rows = [
        {"title": document.title, "body": document.body, "label": answer.top(2)[n < 6][0]}
        for n, (answer, document) in enumerate(answers)
    ]
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, rows * 5)))
    return [row["label"] for row in rows] * 5


def test_the_printed_threshold_gives_the_precision(cli, model_path, noisy, backend):
    arguments = "evaluate", model_path, "test.jsonl", "--precision", 0.9
    typed = re.search(r"--threshold (\S+),", cli(*arguments).stdout)[1]
    options = "--json", "--threshold", typed, "--backend", backend
    lines = cli("classify", model_path, "test.jsonl", *options).stdout.splitlines()
    pairs = zip((json.loads(line)["label"] for line in lines), noisy, strict=True)
    hits = [answer == label for answer, label in pairs if answer]
    assert sum(hits) / len(hits) >= 0.9
    assert len(hits) == len(noisy) / 2
    assert json.loads(cli(*arguments, "--json").stdout)["cut"] == {
        "threshold": float(typed),
        "precision": sum(hits) / len(hits),
        "coverage": len(hits) / len(noisy),
        "answers": 30,
        "precision_interval": pytest.approx([0.8865, 1], abs=1e-4),
    }


def test_a_precision_that_makes_no_sense_is_refused_before_any_work(cli):
    arguments = "evaluate", "none.model", "none.jsonl", "--precision"
    assert "at most 1" in cli(*arguments, 95, status=1).stderr
    assert "not allowed with" in cli(*arguments, 0.9, "--threshold", 0.5, status=2).stderr


def test_a_weight_column_decides_between_equal_texts(cli, tmp_path):
    for heavy, light in ("ab", "ba"):
        rows = f"label,body,w\n{heavy},篮球,9\n{light},篮球,1\na,天气,1\nb,股票,1\n"
        (tmp_path / "train.csv").write_text(rows, "utf-8")
        cli("train", "train.csv", "-o", "m", "--weight-column", "w")
        assert maxent_tc.load(tmp_path / "m").classify("篮球").label == heavy


@pytest.mark.parametrize("seed", range(3))
def test_balanced_weights_help_a_rare_label(corpora, seed):
    training, test = (
        list(maxent_tc.read_corpus(corpora / "takeaway" / f"{part}.jsonl.xz"))
        for part in ("train", "test")
    )
    labels = [document.label for document in training]
    rare = min(set(labels), key=labels.count)
    documents, chance = [d for d in training if d.label != rare], random.Random(seed)
    documents += chance.sample([d for d in training if d.label == rare], len(documents) * 3 // 97)
    chance.shuffle(documents)
    plain, balanced = (
        maxent_tc.evaluate(maxent_tc.train(documents, label_weights=weights), test)
        for weights in (None, "balanced")
    )
    print([(found.per_label[rare].recall, found.macro.f1) for found in (plain, balanced)])
    assert balanced.per_label[rare].recall > plain.per_label[rare].recall
    assert balanced.macro.f1 > plain.macro.f1
