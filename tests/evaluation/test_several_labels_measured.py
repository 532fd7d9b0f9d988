"""Measuring models with several labels or a hierarchy, against scikit-learn's metrics."""

import json
import random
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import CorpusError, Document, MaxentError, MaxentWarning, RecipeError
from maxent_tc.cli.main import main

metrics = pytest.importorskip("sklearn.metrics")

WORDS = {"体-球": "足篮排网", "体-泳": "蛙蝶仰池", "财-股": "涨跌盘券", "财-税": "征缴抵免"}
LABELS = sorted(WORDS)
FILLER = [chr(0x5000 + n) for n in range(150)]


def made(count, seed, sizes=(0, 1, 1, 2), noise=0.15):
    chance, documents = random.Random(seed), []
    for number in range(count):
        labels = chance.sample(LABELS, chance.choice(sizes))
        shown = [chance.choice(LABELS) if chance.random() < noise else c for c in labels]
        text = [w for c in shown for w in chance.sample(WORDS[c], 2)] + chance.sample(FILLER, 8)
        documents.append(Document("".join(text), labels=labels, id=f"d{number}"))
    return documents


def single(documents):
    return [replace(d, label=d.labels[0], labels=None) for d in documents]


def written(path, documents):
    rows = (json.dumps({"body": d.body, "labels": d.labels}) for d in documents)
    path.write_text("\n".join(rows))
    return str(path)


def table(sets, labels=LABELS):
    return [[c in own for c in labels] for own in sets]


def assert_agrees(found, truth, answers):
    labels = sorted({c for own in [*truth, *answers] for c in own})
    pair = table(truth, labels), table(answers, labels)
    assert found.accuracy == pytest.approx(metrics.accuracy_score(*pair))
    for average in ("micro", "macro"):
        expected = metrics.precision_recall_fscore_support(*pair, average=average, zero_division=0)
        assert getattr(found, average)[:3] == pytest.approx(expected[:3])
    each = zip(*metrics.precision_recall_fscore_support(*pair, zero_division=0), strict=True)
    assert list(found.per_label) == labels
    for scores, expected in zip(found.per_label.values(), each, strict=True):
        assert scores == pytest.approx(expected)


TRAINING, TESTS = made(300, 0), made(300, 1)
TRUTH = [d.labels for d in TESTS]


@pytest.fixture(scope="module")
def model():
    return maxent_tc.train(TRAINING)


@pytest.mark.parametrize("threshold", [None, 0.0, 0.2, 0.8, 1.0])
def test_the_figures_are_scikit_learns(model, threshold):
    found = maxent_tc.evaluate(model, TESTS, threshold=threshold)
    answers = [p.chosen for p in model.classify_many(TESTS, threshold=threshold)]
    assert_agrees(found, TRUTH, answers)
    figures = found.to_dict()
    assert figures["exact_match"] == found.accuracy
    assert figures["unanswered"] == answers.count(())
    assert figures["micro"]["answers"] == sum(map(len, answers))


def test_calibration_has_the_likely_labels_whatever_the_threshold(model):
    from sklearn.calibration import calibration_curve

    pairs = [
        (label in true, p)
        for true, found in zip(TRUTH, model.classify_many(TESTS), strict=True)
        for label, p in found.probabilities.items()
        if p >= 0.1 or p == found.probability
    ]
    right, stated = calibration_curve(*zip(*pairs, strict=True), n_bins=10)
    bins = maxent_tc.evaluate(model, TESTS, threshold=0.9).calibration()
    assert [b.accuracy for b in bins] == pytest.approx(list(right))
    assert [b.confidence for b in bins] == pytest.approx(list(stated))


@pytest.mark.parametrize("precision", [0.3, 0.6, 0.85])
def test_the_threshold_for_a_precision_gives_it(model, precision):
    found = maxent_tc.evaluate(model, TESTS)
    point = found.rounded(found.threshold_for(precision))
    again = maxent_tc.evaluate(model, TESTS, threshold=point.threshold)
    assert again.micro[:2] == pytest.approx(point[1:])
    assert again.answered == found.answered_at(point)
    assert point.precision >= precision
    assert precision > 0.6 or point.threshold < model.threshold


def test_either_kind_of_model_takes_one_label_written_either_way(model):
    lists = made(60, 2, [1])
    plain = maxent_tc.train(single(made(100, 3, [1])))
    for each in (model, plain):
        assert maxent_tc.evaluate(each, lists) == maxent_tc.evaluate(each, single(lists))
    for labels in ([], LABELS[:2]):
        with pytest.raises(CorpusError, match=f"has {len(labels)} labels"):
            maxent_tc.evaluate(plain, [Document("足篮", labels=labels)])
    with pytest.raises(CorpusError, match="no label"):
        maxent_tc.evaluate(model, [Document("足篮")])


def test_an_empty_cell_means_none_but_a_missing_column_does_not(model, tmp_path):
    path = tmp_path / "test.csv"
    path.write_text(f"label,text\n体-球,足篮\n,{''.join(FILLER[:8])}\n", encoding="utf-8")
    corpus = maxent_tc.read_corpus(path, labelled=True)
    found = maxent_tc.evaluate(model, corpus)
    assert (found.documents, found.micro.support, corpus.summary.documents) == (2, 1, 2)
    path.write_text("text\n足篮\n蛙蝶\n", encoding="utf-8")
    with pytest.raises(CorpusError, match="label"):
        maxent_tc.evaluate(model, maxent_tc.read_corpus(path))


@pytest.mark.parametrize("several", [False, True])
def test_a_parent_is_right_at_its_level_and_no_answer_at_the_leaves(several, tmp_path):
    training, tests = (made(300, seed, [1, 2] if several else [1], 0.3) for seed in (4, 5))
    tests += [Document("足蛙" + "".join(FILLER[n : n + 8]), labels=["体-球"]) for n in range(20)]
    model = maxent_tc.train(training if several else single(training), level_separator="-")
    found = maxent_tc.evaluate(model, tests, threshold=0.7, report=tmp_path / "r.html")
    truth = [d.labels for d in tests]
    answers = [p.chosen for p in model.classify_many(tests, threshold=0.7)]
    assert any("体" in own for own in answers)
    assert_agrees(found.levels[1], *([{c[0] for c in own} for own in s] for s in (truth, answers)))
    for leaves in (found, found.levels[2]):
        assert_agrees(leaves, truth, [set(own) & set(LABELS) for own in answers])
    assert found.unknown_labels == ()
    assert [level["level"] for level in found.to_dict()["levels"]] == [1, 2]
    assert "<h2>Levels</h2>" in (tmp_path / "r.html").read_text("utf-8")


def test_the_command_and_its_report(model, tmp_path, capsys):
    model.save(tmp_path / "m")
    tests = [Document(d.body + "<script>", labels=d.labels) for d in TESTS]
    command = ["evaluate", str(tmp_path / "m"), written(tmp_path / "t.jsonl", tests)]
    found = maxent_tc.evaluate(model, tests)
    main([*command, "--precision", "0.8", "--report", str(tmp_path / "r.html")])
    assert f"Micro F1 {found.micro.f1:.2%}" in capsys.readouterr().out
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert f"<b>{found.accuracy:.2%}</b>exact match" in page
    main([*command, "--json"])
    figures = json.loads(capsys.readouterr().out)
    assert figures == found.to_dict() | {
        "calibration_error": pytest.approx(found.calibration_error)
    }


def test_compare_gives_what_train_and_evaluate_would(model):
    tests = [*TESTS, Document("足篮新闻", labels=["新闻", "体-球"])]
    recipes = {"usual": "default", "tight": maxent_tc.make_recipe(cutoff=40)}
    with pytest.warns(MaxentWarning, match="1 test document.*新闻"):
        found = maxent_tc.compare(TRAINING, recipes, test=tests)
    truth = [set(d.labels) for d in tests]
    usual, tight = (list(map(set, found.results[name].predictions)) for name in recipes)
    assert usual == [set(p.chosen) for p in model.classify_many(tests)]
    assert_agrees(found.results["tight"].evaluation, truth, tight)
    wins = sum(a == true != b for a, b, true in zip(usual, tight, truth, strict=True))
    assert found.pair("usual", "tight").wins == wins > 0


def test_compare_says_why_there_are_no_baselines(tmp_path, capsys):
    with pytest.warns(MaxentWarning, match="naive Bayes is left out"):
        assert set(maxent_tc.compare(TRAINING, folds=2).results) - {"char-svm"} == {"default"}
    with pytest.raises(RecipeError, match="baselines choose one label"):
        maxent_tc.compare(TRAINING, baselines="knn")
    main(["compare", written(tmp_path / "t.jsonl", TRAINING), "--recipe=default", "--folds=2"])
    assert "micro F1" in capsys.readouterr().out


def test_a_test_set_of_lists_does_not_change_the_kind_of_model():
    training = single(made(80, 6, [1]))
    assert not maxent_tc.compare(training, test=made(30, 7, [1])).multi_label
    with pytest.raises(RecipeError, match="only some of the recipes"):
        maxent_tc.compare(training, {"a": "default", "b": maxent_tc.make_recipe(multi_label=True)})


def test_audit_finds_a_missing_label_and_a_wrong_one(tmp_path, capsys):
    documents = made(300, 8, noise=0)
    documents[0] = Document("足篮排涨跌盘" + "".join(FILLER[:6]), labels=["体-球"])
    documents[1] = Document("蛙蝶仰" + "".join(FILLER[9:15]), labels=["体-泳", "财-税"])
    found = maxent_tc.audit(documents)
    first = {(s.number, s.label, s.suggested) for s in found.suspects[:2]}
    assert first == {(1, None, "财-股"), (2, "财-税", None)}
    assert found.per_label["财-股"]["missing"] == 1
    main(["audit", written(tmp_path / "t.jsonl", documents)])
    assert "1 label(s) are probably missing" in capsys.readouterr().out


@pytest.mark.parametrize("function", [maxent_tc.tune, maxent_tc.compare_as_paper])
def test_what_needs_one_label_says_so(function):
    options = {"segmenter": "chars", "pos_filter": False}
    with pytest.raises(MaxentError, match="for several labels"):
        function(TRAINING, **options)
    with pytest.raises(MaxentError, match="for several labels"):
        function(single(made(20, 0, [1])), multi_label=True, **options)
