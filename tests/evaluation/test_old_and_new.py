"""Comparing two saved models."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import maxent_tc
from maxent_tc import Classifier, Document, MaxentWarning, compare_models, evaluate, train
from maxent_tc.cli.main import main


def made(size, seed, labels=3):
    rng, documents = random.Random(seed), []
    for number in range(size):
        own = number % labels
        odds = [4 if place % 4 == own else 1 for place in range(60)]
        body = "".join(rng.choices([*map(chr, range(0x4E00, 0x4E3C))], odds, k=14))
        documents.append(Document(body, label=f"L{own}", id=f"row{number}"))
    return documents


def with_threshold(model, threshold):
    return Classifier(model.header._replace(threshold=threshold), lambda _: model.parameters)


def write(path, documents):
    rows = [{"id": d.id, "label": d.label, "body": d.body, **d.categories} for d in documents]
    Path(path).write_text("\n".join(map(json.dumps, rows)))


TEST = made(300, 0)


@pytest.fixture(scope="module")
def good():
    return train(made(300, 1))


@pytest.fixture(scope="module")
def poor():
    return train(made(9, 2))


@pytest.fixture
def files(good, poor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    good.save("good.csv")
    poor.save("poor")
    write("test.jsonl", TEST)


def test_the_figures_agree_with_classifying_by_hand(good, poor):
    found = compare_models(good, poor, iter(TEST))
    rows = [(d, good.classify(d).chosen, poor.classify(d).chosen) for d in TEST]
    lost = [(d.id, d.body, old, old, new) for d, old, new in rows if old == (d.label,) != new]
    assert found.newly_wrong == lost
    test = found.tests["in use"]
    assert test.newly_right == sum(new == (d.label,) != old for d, old, new in rows)
    assert found.new.figures.per_label == evaluate(poor, TEST).per_label
    assert found.old.figures.accuracy == evaluate(good, TEST).accuracy
    assert (found.verdict, compare_models(poor, good, TEST).verdict) == ("worse", "better")
    oracle = pytest.importorskip("scipy.stats").binomtest(len(lost), len(lost) + test.newly_right)
    assert test.p == pytest.approx(oracle.pvalue)


def test_the_exit_status(cli, files):
    options = "--test", "test.jsonl", "--fail-if-worse"
    assert "new model is worse" in cli("compare", "good.csv", "poor", *options, status=3).stdout
    assert "no clear difference" in cli("compare", "poor", "poor", *options).stdout
    assert json.loads(cli("compare", "good.csv", "poor", *options[:2], "--json").stdout)["worse"]
    write("test.jsonl", TEST[:5])
    assert "too small to tell" in cli("compare", "good.csv", "poor", *options).stdout


@pytest.mark.parametrize("name", ["out.txt", "out.md", "out.json"])
def test_an_output_replaces_an_earlier_one(files, name):
    for _ in range(2):
        assert main(["compare", "good.csv", "poor", "--test=test.jsonl", "-o", name]) == 0


def test_a_threshold_neither_hides_a_loss_nor_passes_for_one(good, poor):
    careful = with_threshold(good, 0.999)
    found = compare_models(careful, poor, TEST)
    assert found.tests["in use"].difference > 0
    assert found.worse
    found = compare_models(good, careful, TEST)
    assert found.tests["in use"].worse
    assert found.tests["without thresholds"].difference == 0
    assert compare_models(careful, good, TEST).verdict == "no clear difference"


def test_a_new_label_is_set_apart(good):
    with pytest.warns(MaxentWarning, match="old model does not know the label.*L3"):
        found = compare_models(good, train(made(400, 3, 4)), made(400, 4, 4))
    assert found.tests["on the old labels"].documents == 300
    assert found.tests["on the old labels"].difference < 0 < found.tests["in use"].difference


def test_training_on_the_test_rows_is_told(good):
    with pytest.warns(MaxentWarning, match="new model was trained on about 300"):
        assert compare_models(good, train(TEST), TEST).old.trained_on == 0


def test_models_of_different_kinds(good):
    several = train(made(300, 1), multi_label=True)
    found = compare_models(good, several, TEST)
    assert found.new.figures.accuracy == evaluate(several, TEST).exact_match
    assert found.old.figures.accuracy == evaluate(good, TEST).accuracy


def test_format_1(model, sample_test):
    old = maxent_tc.load(Path(__file__).parents[1] / "released" / "format-1.bin")
    found = compare_models(old, model, sample_test)
    assert found.old.figures.accuracy == evaluate(old, sample_test).accuracy


def test_each_model_reads_its_own_columns(files, capsys):
    def marked(documents):
        return [replace(d, categories={"desk": f"d{d.label}"}) for d in documents]

    new = train(marked(made(300, 1)))
    new.save("new")
    write("test.jsonl", marked(TEST))
    assert main(["compare", "good.csv", "new", "--test=test.jsonl", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["new"]["accuracy"] == evaluate(new, marked(TEST)).accuracy
    assert "warning" not in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("poor test.jsonl", "test.jsonl is not a model"),
        ("poor absent --test test.jsonl", "absent does not exist"),
        ("poor --test test.jsonl", "two models, not 1"),
        ("poor poor", "name the labelled documents"),
        ("poor poor --test poor", "--test takes labelled"),
        ("poor poor --test test.jsonl --folds 0 --cutoff 2", "leave out --cutoff, --folds"),
        ("poor poor --test test.jsonl -o poor", "one of the inputs"),
        ("test.jsonl --fail-if-worse", "takes two saved models"),
    ],
)
def test_refusals(files, capsys, words, message):
    assert main(["compare", *words.split()]) == 1
    assert message in capsys.readouterr().err


def test_a_mistyped_model_is_said_to_be_missing(cli):
    done = cli("compare", "old", "new", "--test", "t.csv", "--fail-if-worse", status=1)
    assert "old does not exist" in done.stderr
