"""Counts, intervals, unjudged labels, thresholds that hold, and tests on training documents."""

import json
import random
import re
from statistics import mean

import pytest

import maxent_tc
from maxent_tc import Document, MaxentWarning, ModelFileError, TooFewDocumentsError
from maxent_tc.data import sample_path
from maxent_tc.storage.file import encode
from maxent_tc.validation.significance import stated

LETTERS = [chr(0x4E00 + n) for n in range(60)]


def made(size, seed, labels="ab"):
    chance = random.Random(seed)
    return [
        Document("".join(chance.choices(LETTERS, k=12)), label=labels[n % len(labels)])
        for n in range(size)
    ]


def test_a_share_is_stated_with_its_count_and_wilsons_interval():
    assert stated(0.9, 10) == "90.00% of 10 (95% interval 59.6% to 98.2%)"


@pytest.mark.parametrize("size", [500, 5000])
def test_a_rare_label_is_named_whether_or_not_it_is_judged(cli, tmp_path, size):
    rows = [{"body": d.body, "label": d.label} for d in made(size, 0, "a") + made(2, 1, ["rare"])]
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, rows)))
    printed = cli("train", "train.jsonl", "-o", "m").stdout
    macro_f1 = float(re.search(r"macro F1 ([\d.]+)%", printed)[1])
    assert macro_f1 <= 50 if size < 1000 else "over the 1 labels that were judged" in printed
    assert re.search("judged.*: 'rare'", printed)
    assert "95% interval" in printed


def test_labels_that_the_test_lacks_are_named(model, sample_test):
    found = maxent_tc.evaluate(model, [d for d in sample_test if d.label != "体育"])
    assert found.to_dict()["absent_labels"] == ["体育"]


def test_the_documents_said_to_be_needed_are_enough(summarise):
    right = [("a", "a", 0.99)]
    for precision, needed in (0.5, 10), (0.95, 14):
        with pytest.raises(TooFewDocumentsError, match=f"about {needed} "):
            summarise(right * 2).threshold_for(precision)
        assert summarise(right * needed).threshold_for(precision).coverage == 1
    with pytest.raises(TooFewDocumentsError, match="ask for less"):
        summarise(right * 1000).threshold_for(1)


def test_the_precision_holds_on_average(summarise):
    # Answers are right as often as they say, so the true precision above t is (1 + t) / 2.
    chance, reached = random.Random(0), []
    for _ in range(40):
        sure = [chance.uniform(0.5, 1) for _ in range(500)]
        found = summarise(("a", "a" if chance.random() < p else "b", p) for p in sure)
        reached.append((1 + found.threshold_for(0.9).threshold) / 2)
    assert 0.9 <= mean(reached) < 0.93


def test_the_command_says_when_the_data_cannot_show_a_precision(cli, model_path):
    done = cli("evaluate", model_path, sample_path("test"), "--precision", 0.95, "--json")
    assert json.loads(done.stdout)["cut"] is None
    assert "cannot show" in done.stderr


@pytest.mark.parametrize(("size", "seen", "new"), [(200, 5, 300), (4000, 1000, 1000)])
def test_training_documents_are_noticed(size, seen, new, tmp_path):
    training = made(size, 0)
    model = maxent_tc.load(maxent_tc.train(training).to_bytes())
    with pytest.warns(MaxentWarning, match="trained on about"):
        found = maxent_tc.evaluate(model, training[:seen] + made(new, 1), report=tmp_path / "r")
    assert found.trained_on == pytest.approx(seen, rel=0.2)
    assert "trained on about" in (tmp_path / "r").read_text("utf-8")
    assert maxent_tc.evaluate(model, made(30_000, 2)).trained_on == 0


def test_a_shrunk_model_has_a_small_sketch():
    model = maxent_tc.train(training := made(400, 0), max_size="3KB")
    assert len(model.header.sketch) < 150
    with pytest.warns(MaxentWarning, match="about 400 of these 400"):
        maxent_tc.evaluate(model, training)


def test_documents_of_no_weight_were_not_trained_on():
    unused = [Document(d.body, label=d.label, weight=0) for d in made(50, 1)]
    assert maxent_tc.evaluate(maxent_tc.train(made(50, 0) + unused), unused).trained_on == 0


@pytest.mark.parametrize("sketch", ["?", "AAAA", "A" * 13, "A" * 8000])
def test_a_malformed_sketch_is_refused(model, sketch):
    with pytest.raises(ModelFileError, match="sketch"):
        encode(model.header._replace(sketch=sketch), model.parameters)
