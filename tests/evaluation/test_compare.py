import collections
import json
import random
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning, make_recipe
from maxent_tc.data import sample_path
from maxent_tc.experiments import paper
from maxent_tc.experiments.comparison import Pair
from maxent_tc.features.text.segment import SEGMENTERS, Segmenter, spaced_words

TRAIN, TEST = sample_path("train"), sample_path("test")
POS_TEMPLATE = """template L = label
template K = pos {N: n, O: other}
feature word & K & L = idf / (1 + offset)
"""


def noisy(size, seed):
    """Tagged words that say little about their label."""
    rng, documents = random.Random(seed), []
    for label in rng.choices(range(3), k=size):
        odds = [2 if word % 3 == label else 1 for word in range(60)]
        words = [f"{chr(0x4E00 + w)}/{'nvnu'[w % 4]}" for w in rng.choices(range(60), odds, k=15)]
        documents.append(Document(" ".join(words[2:]), " ".join(words[:2]), f"L{label}"))
    return documents


def assert_same(result, rows, model, documents):
    predictions = list(model.classify_many(documents))
    assert [result.predictions[row] for row in rows] == [p.label for p in predictions]
    return [p.probability for p in predictions if p.label]


def test_a_test_set_gives_what_train_and_evaluate_give(backend):
    training = [*noisy(120, 1), Document("。", label="L0")]
    test = [*noisy(50, 2), Document("。", "", "L0"), Document("", "", "L1")]
    test.append(replace(noisy(1, 3)[0], label="A label of the test set alone"))
    recipes = {
        "default": "default",
        "discounted": make_recipe("paper", segmenter="tagged", smoothing="absolute", iterations=5),
        "by tag": make_recipe(segmenter="tagged", template=POS_TEMPLATE, label_weights="balanced"),
    }
    with pytest.warns(MaxentWarning, match="count as wrong|also in the training set") as caught:
        found = maxent_tc.compare(iter(training), recipes, test=iter(test), backend=backend)
    assert len(caught) == 2
    for name, recipe in recipes.items():
        model, result = maxent_tc.train(training, recipe, backend), found.results[name]
        expected = assert_same(result, range(len(test)), model, test)
        assert list(result.evaluation.confidences) == pytest.approx(expected, abs=1e-5)
        with pytest.warns(MaxentWarning):
            assert result.evaluation.confusion == maxent_tc.evaluate(model, test).confusion


def test_leaving_one_out_gives_what_training_on_the_others_gives(backend):
    documents = noisy(12, 4)
    result = maxent_tc.compare(documents, "default", folds=12, backend=backend).results["default"]
    for row, document in enumerate(documents):
        model = maxent_tc.train(documents[:row] + documents[row + 1 :], backend=backend)
        expected = assert_same(result, [row], model, [document])
        assert [result.evaluation.confidences[row]] == pytest.approx(expected, abs=1e-3)


def test_copies_of_a_text_cannot_vouch_for_each_other():
    documents = [Document(f"w{n}", label="ab"[n % 2]) for n in range(20)] * 3
    found = maxent_tc.compare(
        documents, baselines=["naive-bayes", "knn"], segmenter="spaces", cutoff=1
    )
    assert [set(result.predictions) for result in found.results.values()] == [{None}] * 3


def test_each_text_is_segmented_once(monkeypatch, backend):
    cuts = collections.Counter()

    def cut(text):
        cuts[text] += 1
        return spaced_words(text)

    monkeypatch.setitem(SEGMENTERS, "watched", Segmenter(cut, frozenset(), precut=True))
    found = paper.compare_as_paper(noisy(30, 5), segmenter="watched", iterations=2, backend=backend)
    assert len(found.results) == 9
    assert len(cuts) == 60
    assert set(cuts.values()) == {1}


def test_a_pair_counts_the_documents_that_only_one_gets_right():
    documents = noisy(90, 6)
    found = maxent_tc.compare(documents, baselines="naive-bayes", folds=3)
    ours, theirs = (
        {row for row, d in enumerate(documents) if result.predictions[row] == d.label}
        for result in found.results.values()
    )
    pair = found.pair("default", "naive-bayes")
    assert (pair.wins, pair.losses) == (len(ours - theirs), len(theirs - ours))
    assert pair.wins != pair.losses
    assert pair.difference == pytest.approx((len(ours) - len(theirs)) / 90)
    assert found.pairs()[0].difference > 0


@pytest.mark.parametrize(
    ("relation", "difference", "p", "verdict"),
    [
        ("better", 0.1, 0.01, "holds"),
        ("better", -0.1, 0.01, "does not hold"),
        ("better", 0.1, 0.2, "within noise"),
        ("alike", 0.1, 0.2, "holds"),
        ("alike", 0.1, 0.01, "does not hold"),
    ],
)
def test_verdicts(relation, difference, p, verdict):
    pair = Pair("a", "b", difference, 0, 0, p)
    assert paper.Claim(1, "a", "b", relation).verdict(pair) == verdict


def test_the_preset_runs_the_papers_recipes(backend):
    training, test, options = noisy(60, 7), noisy(40, 8), {"segmenter": "tagged", "iterations": 5}
    found = paper.compare_as_paper(training, test=test, backend=backend, **options)
    for name, changes in [
        ("paper", {}),
        ("paper-frequency AD", {"smoothing": "absolute:0.1"}),
        ("paper-templates", {}),
        ("paper-templates unfiltered", {"pos_filter": False, "stopwords": "none"}),
    ]:
        model = maxent_tc.train(training, name.split()[0], backend, **options, **changes)
        expected = assert_same(found.results[name], range(40), model, test)
        assert list(found.results[name].evaluation.confidences) == pytest.approx(expected, abs=1e-5)
    assert {finding["finding"] for finding in paper.findings(found)} == {1, 2, 3, 4, 5}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"folds": 1}, "2 or more"),
        ({"folds": 0}, "2 or more"),
        ({"folds": 2.5}, "2 or more"),
        ({"folds": 1000}, "cannot make 1000 folds"),
        ({"folds": 2, "test": []}, "not both"),
        ({"test": []}, "no documents to test on"),
        ({"test": ["no label"]}, "number 1 has no label"),
        ({"test": "test.jsonl"}, "read_corpus"),
        ({"baselines": ["bayes"]}, "unknown baseline"),
        ({"recipes": ["default", "default"]}, "named twice"),
        ({"recipes": []}, "at least one"),
        ({"recipes": 3}, "a recipe is a name"),
    ],
)
def test_mistakes_are_named(sample, arguments, message):
    with pytest.raises(MaxentError, match=message):
        maxent_tc.compare(sample, **arguments)


def test_the_command_agrees_with_evaluate(cli, model, sample_test):
    found = json.loads(cli("compare", TRAIN, "--test", TEST, "--json").stdout)
    assert list(found["results"])[:2] == ["default", "naive-bayes"]
    assert (found["documents"], found["folds"]) == (len(sample_test), None)
    expected = maxent_tc.evaluate(model, sample_test).to_dict()
    assert found["results"]["default"]["confusion"] == expected["confusion"]


def test_labels_stay_text_in_every_style(cli, tmp_path):
    labels = {"L0": "a|b<i>", "L1": "[x](y)*", "L2": "red\x1b[31m"}
    lines = [json.dumps({"label": labels[d.label], "body": d.body}) for d in noisy(20, 9)]
    (tmp_path / "c.jsonl").write_text("\n".join(lines))
    command = "compare c.jsonl --preset paper --segmenter tagged --iterations 2 --backend python"
    text = cli(*command.split()).stdout
    assert "\x1b" not in text
    assert r"red\x1b[31m" in text
    cli(*command.split(), "-o", "out.md")
    markdown = (tmp_path / "out.md").read_text("utf-8")
    for escaped in (r"| a\|b\<i\> |", r"| \[x\](y)\* |", r"| red\\x1b\[31m |"):
        assert escaped in markdown
    cli(*command.split(), "-o", "out.json")
    found = json.loads((tmp_path / "out.json").read_bytes())
    assert set(found["results"]["knn"]["labels"]) == set(labels.values())


def test_the_figures_are_drawn(cli, tmp_path):
    for package in ("pluggy", "jieba", "matplotlib"):
        pytest.importorskip(package)
    cli("compare", TRAIN, "--test", TEST, "--preset", "paper", "--figures", "new/folder")
    recall, precision = (path.read_bytes() for path in (tmp_path / "new/folder").iterdir())
    assert recall[1:4] == precision[1:4] == b"PNG"
    assert recall != precision


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--figures out", "add --preset paper"),
        ("--preset paper --baseline knn", "its own recipes"),
        ("--preset paper --smoothing none", "vary the smoothing"),
        ("--test t.jsonl -o t.jsonl", "one of the inputs"),
    ],
)
def test_the_command_refuses_before_the_work(cli, tmp_path, words, message):
    (tmp_path / "t.jsonl").write_text('{"label": "a", "body": "b"}')
    assert message in cli("compare", TRAIN, *words.split(), status=1).stderr


def test_a_label_too_rare_to_cross_validate_is_named():
    documents = [Document(f"足球比赛{n}", label="common") for n in "甲乙丙丁戊己庚辛壬癸"]
    documents += [Document("股票上涨", label="rare")] * 2
    with pytest.raises(MaxentError, match="'rare' has too few different texts"):
        maxent_tc.compare(documents, folds=2)
