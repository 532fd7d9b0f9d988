"""A model's policy changes without training, and every part of the library obeys it."""

import json
import math
import random
from dataclasses import replace

import pytest
from test_runtimes import CONFORMANCE, answers, each_runtime

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning

SPORT, MONEY, BOTH = "球队在决赛中赢得冠军", "央行下调利率，股市上涨", "球队的股市"


def saved(model):
    return maxent_tc.load(model.to_bytes())


def test_a_rename_changes_no_probability_and_old_names_are_still_read(model, sample_test):
    names = {"体育": "财经", "财经": "体育", "科技": "数码"}
    new = saved(model.edit(rename=names))
    assert new.labels == ("体育", "健康", "数码", "财经")
    for before, after in zip(*(m.classify_many(sample_test) for m in (model, new)), strict=True):
        assert after.probabilities == {names.get(c, c): p for c, p in before.probabilities.items()}
    twice = saved(model.edit(rename={"科技": "数码"}).edit(rename={"数码": "IT"}))
    assert maxent_tc.evaluate(twice, sample_test).accuracy == 1
    assert maxent_tc.compare_models(model, twice, sample_test).newly_wrong == []
    assert twice.explain("芯片", label="科技").terms == model.explain("芯片").terms
    assert list(maxent_tc.inspect(twice).telling_terms) == list(twice.labels)


def test_merged_probabilities_add_and_a_retired_label_is_never_given(model):
    before = model.classify(BOTH).probabilities
    merged = saved(model.edit(rename={"体育": "生活", "健康": "生活"}))
    assert merged.classify(BOTH).probabilities["生活"] == before["体育"] + before["健康"]
    assert merged.explain(SPORT).runner_up in ("科技", "财经")
    retired = saved(model.edit(retire=["体育"]))
    assert "体育" not in retired.labels
    assert retired.classify(BOTH).probabilities == {c: before[c] for c in retired.labels}
    assert retired.classify(SPORT, threshold=0.5).label is None


@each_runtime
def test_a_rule_holds_for_every_text(runtime, model, sample, tmp_path):
    chance, texts = random.Random(0), []
    for _ in range(500):
        body = chance.choice(sample).body
        place, word = (
            chance.randrange(len(body)),
            chance.choice(["银保监会", "银保\n监会", "，ＣＢrc，"]),
        )
        texts.append({"body": body[:place] + word + body[place:]})
    ruled = model.edit(rules={"银保监会": "合规", "cbrc": "合规"}, threshold=1.0)
    for found in answers(runtime, ruled, [*texts, {"body": "acbrc" + SPORT}], tmp_path):
        assert [own["label"] for own in found] == ["合规"] * 500 + [None]
        assert {own.get("rule") for own in found} == {"银保监会", "cbrc", None}


def test_a_rule_is_explained_and_counted_apart(model, sample_test, cli, tmp_path):
    ruled = model.edit(rules={"ψ": "合规", "ψψ": "财经"})
    assert (ruled.classify("ψ").label, ruled.classify("", "ψψ").label) == ("合规", "财经")
    assert "A rule decided" in ruled.explain(SPORT + "ψ").headline()
    assert "only by a rule" in ruled.explain(SPORT, label="合规").headline()
    tests = [*sample_test, Document("ψ", label="合规"), Document("球ψ", label="体育")]
    found = maxent_tc.evaluate(ruled, tests, report=tmp_path / "r.html")
    assert (found.ruled, found.by_rules.accuracy, found.accuracy) == (2, 0.5, 13 / 14)
    assert found.calibration() == maxent_tc.evaluate(model, sample_test).calibration()
    ruled.save(tmp_path / "m")
    maxent_tc.export(ruled, tmp_path / "m.pyz")
    assert json.loads(cli("explain", "m", "--text", "ψ", "--json").stdout)["rule"] == "ψ"


def test_thresholds_for_one_label_and_for_all(model):
    p = model.classify(SPORT).probability
    strict = saved(model.edit(threshold={"体育": math.nextafter(p, 1)}))
    assert [strict.classify(text).label for text in (SPORT, MONEY)] == [None, "财经"]
    assert strict.classify(SPORT, threshold=0).label == "体育"
    assert model.edit(threshold=p).classify(SPORT).label == "体育"
    assert maxent_tc.evaluate(strict, [(SPORT, "体育"), (MONEY, "财经")]).unanswered == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "nothing to edit"),
        ({"rename": {"体肓": "x"}}, "not a label"),
        ({"rename": {"体育": " "}}, "some text"),
        ({"rename": dict.fromkeys(["体育", "健康", "科技"], "财经")}, "merge all"),
        ({"retire": ["体育", "健康", "科技", "财经"]}, "every label"),
        ({"retire": "体育", "rules": {"球": "体育"}}, "retired"),
        ({"rules": {"\n": "体育"}}, "needs a word"),
        ({"threshold": {"体育": 2}}, "from 0 to 1"),
        ({"precision": 0.9}, "give a test"),
    ],
)
def test_an_edit_with_no_meaning_is_refused(model, changes, message):
    with pytest.raises(MaxentError, match=message):
        model.edit(**changes)


def test_an_update_reads_old_and_new_names_and_keeps_the_policy(model, sample, sample_test):
    edited = model.edit(
        rename={"体育": "生活", "健康": "生活", "科技": "数码"}, rules={"ψ": "合规"}
    )
    names = {"体育": "生活", "科技": "数码"}
    batch = [replace(d, label=names.get(d.label, d.label)) for d in sample[::2]] + sample[1::2]
    with pytest.warns(MaxentWarning, match="former name"):
        new = saved(edited.update(batch))
    assert new.labels == edited.labels
    assert new.classify("ψ").label == "合规"
    assert maxent_tc.evaluate(new, sample_test).accuracy == 1
    reused = model.edit(rename={"科技": "数码"}).edit(rules={"ψ": "科技"})
    assert reused.classify("ψ").label == "数码"  # the old name still means that label


def test_an_update_that_looks_like_a_rename_warns(model, sample):
    batch = [replace(d, label="数码") if d.label == "科技" else d for d in sample]
    with pytest.warns(MaxentWarning, match="数码, but not 科技.*edit --rename"):
        model.update(batch)


def test_an_updated_model_claims_no_precision(sample, sample_test):
    old = maxent_tc.train(sample, precision=0.8, backend="python")
    assert maxent_tc.evaluate(old, sample_test).verdict.wanted == 0.8
    with pytest.warns(MaxentWarning, match="may not have a precision of 80%"):
        new = old.update(sample[::3])
    assert "precision" not in new.training
    assert maxent_tc.evaluate(new, sample_test).verdict is None
    assert maxent_tc.evaluate(old.edit(threshold=0.1), sample_test).verdict is None


def test_a_child_comes_with_its_parent_and_a_parent_with_a_leaf():
    model, chance = maxent_tc.load(CONFORMANCE / "paths.bin"), random.Random(0)
    words, seen = "球队 冠军 跑步 纪录 银行 芯片 我们 球 跑 队".split(), set()
    texts = ["".join(chance.sample(words, chance.randint(1, 3))) for _ in range(300)]
    for threshold in (None, 0.2, 0.9):
        for found in model.classify_many(texts, threshold=threshold):
            has_child = any(label.startswith("体育-") for label in found.chosen)
            assert "体育" in found.chosen or not has_child
            seen.add((threshold, "体育" in found.chosen and not has_child))
    assert (None, True) not in seen
    assert (0.9, True) in seen  # at a threshold of the user's, the parent is the fallback


def test_integer_labels_and_the_estimator_obey_edits(sample):
    pytest.importorskip("sklearn")
    from maxent_tc_plugins.sklearn import MaxentClassifier

    numbers = {"体育": 10, "健康": 2, "科技": 3, "财经": 4}
    fitted = MaxentClassifier().fit([d.body for d in sample], [numbers[d.label] for d in sample])
    fitted.model_ = fitted.model_.edit(rename={10: 2}, retire=[3], rules={"ψ": 7})
    assert fitted.classes_.tolist() == [2, 4, 7]
    assert fitted.predict([SPORT, MONEY, "ψ"]).tolist() == [2, 4, 7]
    assert fitted.predict_proba(["芯片", "ωω"]).sum(axis=1) == pytest.approx([1, 1])


def test_the_command(cli, model_path, tmp_path):
    edits = "--rename 科技＝数码 --retire 健康 --rule a=b=财经 --threshold 0.4 --threshold 数码=0.9"
    assert (
        "No longer given: 健康, 科技" in cli("edit", model_path, "-o", "m", *edits.split()).stdout
    )
    model = maxent_tc.load(tmp_path / "m")
    assert (model.threshold, model.header.edits.thresholds) == (0.4, {"数码": 0.9})
    assert model.classify("a=b").label == "财经"
    assert "one =" in cli("edit", "m", "-o", "m", "--rename", "数码", status=1).stderr
    assert "rules" in cli("inspect", "m").stdout


def test_a_parent_is_retired_only_with_its_children():
    model = maxent_tc.load(CONFORMANCE / "paths.bin")
    with pytest.raises(MaxentError, match="while it has children"):
        model.edit(retire="体育")
    rest = model.edit(retire=[label for label in model.labels if label.startswith("体育")])
    assert "体育" not in rest.classify("球队冠军").chosen


def test_a_child_stays_under_a_parent_that_was_learnt_from_it():
    model = maxent_tc.load(CONFORMANCE / "paths.bin")
    with pytest.raises(MaxentError, match="'体育-球类' cannot leave '体育'"):
        model.edit(rename={"体育-球类": "娱乐-球类"})
    moved = model.edit(rename={"体育-球类": "体育-球"}).edit(rename={"体育": "运动"})
    assert set(moved.classify("球队冠军").chosen) == {"运动", "运动-球"}


def test_retiring_one_of_several_labels_drops_the_baseline_of_drift(sample):
    model = maxent_tc.train([Document(d.body, d.title, labels=[d.label]) for d in sample])
    assert "held_out" in model.training
    assert "held_out" not in model.edit(retire="体育").training


@each_runtime
def test_a_parent_that_stands_in_obeys_its_own_threshold(runtime, tmp_path):
    model = maxent_tc.load(CONFORMANCE / "paths.bin")
    model = model.edit(threshold={c: 1.0 for c in model.labels if c.startswith("体育-")})
    assert model.classify("球队冠军").chosen == ("体育",)
    strict = model.edit(threshold={"体育": 1.0})
    for [found] in answers(runtime, strict, [{"body": "球队冠军"}], tmp_path):
        assert found["labels"] == []


def test_labels_may_be_numpy_integers_and_the_last_one_can_be_renamed(model):
    np = pytest.importorskip("numpy")
    numbered = model.edit(rename=dict(zip(model.labels, np.arange(4), strict=True)))
    assert numbered.edit(retire=np.int64(0)).labels == ("1", "2", "3")
    assert model.edit(retire=model.labels[1:]).edit(rename={"体育": "球"}).labels == ("球",)
    with pytest.raises(MaxentError, match="nothing to edit"):
        model.edit(threshold={})


def test_a_renamed_model_is_compared_with_one_that_has_the_former_names(model, sample_test):
    found = maxent_tc.compare_models(model.edit(rename={"科技": "数码"}), model, sample_test)
    assert found.to_dict() == maxent_tc.compare_models(model, model, sample_test).to_dict()


def test_the_commands_name_a_labels_own_threshold(model, cli, tmp_path):
    model.edit(threshold={"体育": 0.99}).save(tmp_path / "m")
    (tmp_path / "t.csv").write_text(f"label,text\n体育,{SPORT}\n财经,股市\n", "utf-8")
    assert "体育 0.99" in cli("classify", "m", "--text", SPORT).stderr
    assert "体育 0.99" in cli("evaluate", "m", "t.csv").stdout
