"""`evaluate`, the report and `explain` say what the model does, and nothing more flattering."""

import json
import random
import re
from dataclasses import replace
from html import unescape

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning

SPORT, MONEY = "球队夺冠", "银行利率"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    from maxent_tc.cli.main import main

    folder = tmp_path_factory.mktemp("demo")
    assert not main(["demo", "--write", str(folder)])
    return folder


@pytest.fixture(scope="module")
def router(demo):
    return maxent_tc.train(maxent_tc.read_corpus(demo / "tickets.csv"), precision=0.95)


@pytest.fixture(scope="module")
def tickets(demo, router):
    return [d for d in maxent_tc.read_corpus(demo / "test.csv") if d.label in router.labels]


def words(path):
    """The page's text, with a bar after each cell."""
    page = path.read_text("utf-8").partition("</style>")[2]
    return unescape(re.sub("<[^>]*>", "", re.sub("</t[dh]>", "|", page)))


def write(path, documents):
    rows = [json.dumps({"label": d.label, "body": d.body}) for d in documents]
    path.write_text("\n".join(rows), "utf-8")
    return path


@pytest.mark.parametrize("others", [0.0, 0.66])
def test_a_labels_own_threshold_is_in_every_figure(router, tickets, others, cli, tmp_path):
    model = router.edit(threshold=others).edit(threshold={"退款": 0.99})
    coverage = sum(bool(found.label) for found in model.classify_many(tickets)) / len(tickets)
    assert coverage < 0.9
    assert "Threshold of 退款" in model._repr_html_()
    model.save(tmp_path / "m")
    arguments = "evaluate", "m", write(tmp_path / "test.jsonl", tickets)
    printed = cli(*arguments, "--report", "r.html").stdout
    assert "own threshold: 退款 0.99" in printed
    assert f"Threshold {others:g}, or the label's own: {coverage:.2%} of" in printed
    page = words(tmp_path / "r.html")
    assert f"or the label's own (in force)|{coverage:.1%}|" in page
    assert "These labels have their own threshold: 退款 0.99." in page
    figures = json.loads(cli(*arguments, "--json").stdout)
    assert figures["thresholds"] == {"退款": 0.99}
    whole = maxent_tc.evaluate(model, tickets, threshold=0)
    assert (whole.thresholds, figures["unthresholded_accuracy"]) == ({}, whole.accuracy)
    assert figures["unthresholded_confusion"] == whole.to_dict()["confusion"]


def test_several_labels_are_in_force_with_their_own_thresholds(sample, sample_test, tmp_path):
    model = maxent_tc.train([replace(d, label=None, labels=[d.label]) for d in sample])
    model = model.edit(threshold={"体育": 1.0})
    found = maxent_tc.evaluate(model, sample_test, report=tmp_path / "r")
    assert found.micro.recall < found.point_at(model.threshold).coverage
    assert f"(in force)|{found.micro.recall:.1%}|" in words(tmp_path / "r")


def test_a_parent_that_is_a_label_is_scored_by_its_own_threshold(sample):
    names = {"体育": "甲", "健康": "甲/健康"}
    documents = [replace(d, label=names.get(d.label, d.label)) for d in sample]
    model = maxent_tc.train(documents, level_separator="/").edit(threshold=1.0)
    model = model.edit(threshold={"甲": 0.1})
    assert maxent_tc.evaluate(model, [Document(SPORT, label="甲")]).accuracy == 1


def test_a_retired_labels_texts_are_unanswered_under_any_threshold(router, tickets, tmp_path):
    model = router.edit(retire=["账号"])
    lost = [found.label for found in router.classify_many(tickets, threshold=0)].count("账号")
    with pytest.warns(MaxentWarning, match="has retired the label.*账号"):
        found = maxent_tc.evaluate(model, tickets, report=tmp_path / "r")
    assert found.unthresholded.unanswered == found.to_dict()["retired"] == lost > 0
    page = words(tmp_path / "r")
    assert f"0.0|{1 - lost / len(tickets):.1%}|" in page
    assert f"{lost} of the documents get no label under any threshold" in page
    assert "does not know" not in page


def test_explain_gives_the_true_reason_for_no_label(model):
    edited = model.edit(retire=["财经"], threshold={"体育": 1.0})
    held, retired = edited.explain(SPORT), edited.explain(MONEY)
    assert held.headline().endswith("under its threshold of 1, so the text gets no label")
    assert held.to_dict().items() >= {"threshold": 1.0, "given": False}.items()
    assert retired.headline().startswith("No label: the likeliest was retired")
    assert (retired.to_dict()["retired"], held.retired) == (True, False)
    assert "threshold" not in model.explain(SPORT).headline()


def test_each_label_names_the_word_of_its_own_rule(sample):
    model = maxent_tc.train([replace(d, label=None, labels=[d.label]) for d in sample])
    model = model.edit(rules={"律师函": "法务", "发票": "财务", "记者": "公关"})
    text = f"{SPORT}，收到律师函和发票"
    for label, word in [("法务", "律师函"), ("财务", "发票")]:
        why = model.explain(text, label=label)
        assert why.headline() == f"A rule decided: the text has {word!r}, so it gets {label}"
        assert why.to_dict()["rule"] == word
        assert why.headline() in model.explain(text).to_text()
    assert model.explain(text, label="公关").headline() == "公关 (0.0%) is given only by a rule"
    assert "rule" not in model.explain(text, label="体育").to_dict()


def test_the_report_says_that_a_rule_made_a_mistake(model, tmp_path):
    ruled = model.edit(rules={"夺冠": "财经"})
    maxent_tc.evaluate(ruled, [Document(SPORT, label="体育")], report=tmp_path / "r")
    assert "A rule gives 财经, as the text has “夺冠”." in words(tmp_path / "r")


def test_a_model_that_gives_no_label_is_worse(router, cli, tmp_path):
    documents = [Document("ψψψ", label="退款"), Document("ωωω", label="物流")]
    assert maxent_tc.evaluate(router, documents).verdict.worse
    router.save(tmp_path / "m")
    arguments = "evaluate", "m", write(tmp_path / "test.jsonl", documents), "--fail-if-worse"
    assert "no longer holds: it gave no label" in cli(*arguments, "--report", "r", status=3).stdout
    assert "gave no label, so that no longer holds" in words(tmp_path / "r")
    assert json.loads(cli(*arguments, "--json", status=3).stdout)["verdict"]["worse"]
    ruled = router.edit(rules={"ψψψ": "退款", "ωωω": "物流"})
    assert not maxent_tc.evaluate(ruled, documents).verdict.worse


def test_the_training_file_certifies_no_precision(router, demo, cli, tmp_path):
    router.save(tmp_path / "m")
    arguments = "evaluate", "m", demo / "tickets.csv"
    assert "still holds" not in cli(*arguments).stdout
    for options in [["--fail-if-worse"], ["--precision", 0.9]]:
        assert "cannot show its precision" in cli(*arguments, *options, status=1).stderr
    seen = maxent_tc.read_corpus(demo / "tickets.csv")
    with pytest.warns(MaxentWarning), pytest.raises(MaxentError, match="give others"):
        maxent_tc.evaluate(router, seen, precision=0.9, report=tmp_path / "r")


def test_the_report_has_only_the_precision_that_was_shown(demo, tickets, tmp_path):
    corpus = maxent_tc.read_corpus(demo / "tickets.csv")
    with pytest.warns(MaxentWarning, match="the most that can be shown"):
        model = maxent_tc.train(corpus, precision=0.999, report=tmp_path / "first")
    maxent_tc.evaluate(model, tickets, report=tmp_path / "later")
    shown = f"{100 * model.training['precision']['shown']:g}"
    for name in ("first", "later"):
        assert re.findall(r"precision of ([\d.]+)%", words(tmp_path / name)) == [shown]


@pytest.mark.parametrize("folder", ["{}/private", "private"])
def test_the_report_names_files_without_their_folders(model, folder, cli, tmp_path):
    (tmp_path / "private").mkdir()
    write(tmp_path / "private" / "test.jsonl", [Document(SPORT, label="财经")])
    model.save(tmp_path / "m")
    cli("evaluate", "m", f"{folder.format(tmp_path)}/test.jsonl", "--report", "r")
    assert "体育 test.jsonl:1" in words(tmp_path / "r")
    assert "private" not in (tmp_path / "r").read_text("utf-8")
    maxent_tc.evaluate(model, [Document(SPORT, label="财经", id="2024/7")], report=tmp_path / "r")
    assert "2024/7" in words(tmp_path / "r")


def test_a_threshold_that_holds_back_many_labels_is_named_as_the_cause(cli, tmp_path):
    """Each of 60 labels shares its word with one other, but for the first four."""
    rng = random.Random(0)

    def document(label):
        word = chr(0x4E00 + (label if label < 4 else 100 + label // 2)) * 2
        noise = "".join(chr(0x6000 + rng.randrange(2000)) for _ in range(4))
        return Document(f"{word}，{noise}", label=f"L{label}")

    path = write(tmp_path / "many.jsonl", [document(n % 60) for n in range(900)])
    trained = cli("train", path, "-o", "m", "--precision", 0.95, "--report", "r").stdout
    test = write(tmp_path / "test.jsonl", [document(n % 60) for n in range(600)])
    tested, page = cli("evaluate", "m", test).stdout, words(tmp_path / "r")
    for said in (trained, tested, page):
        assert "The threshold is the cause" in said
        assert "--label-weights" not in said
    assert page.index("The model sorts texts") < page.index("Almost never given")
    assert page.count("(found ") <= 10
    true, given = re.search(r"answer\|documents\|L(\d+) → L(\d+)\|", page).groups()
    assert int(true) // 2 == int(given) // 2
    assert "(none)" not in tested
