"""Baselines from plugins, and the character SVM against a direct run of scikit-learn."""

import random
import sys
import unicodedata
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, PluginError
from maxent_tc.cli.main import main
from maxent_tc.data import sample_path

hooks = pytest.importorskip("maxent_tc.hooks")
pytest.importorskip("sklearn")


@pytest.fixture
def offer():
    """Offer baselines in this process."""

    def register(baselines):
        class Plugin:
            @hooks.hookimpl
            def maxent_tc_baselines(self):
                return baselines

        hooks.register(Plugin(), "testing")

    yield register
    hooks.unregister("testing")


@pytest.fixture
def svm(offer):
    from maxent_tc_plugins import svm_plugin

    offer(svm_plugin.maxent_tc_baselines())


def made(size, seed, several=False):
    rng, documents = random.Random(seed), []
    alphabet = [*map(chr, range(0x4E00, 0x4E3C)), "Ａ", "a", "\n"]
    for number in range(size):
        own = rng.sample(range(3), rng.choice([0, 1, 2]) if several else 1)
        odds = [2.5 if place % 3 in own else 1 for place in range(len(alphabet))]
        body, title = ("".join(rng.choices(alphabet, odds, k=k)) for k in (20, 3))
        labels = {"labels": [f"L{n}" for n in own]} if several else {"label": f"L{own[0]}"}
        documents.append(Document(body, title, id=str(number), **labels))
    return documents


def direct(training, test):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    def texts(documents):
        whole = (f"{d.title} {d.title} {d.title} {d.body}" for d in documents)
        return [unicodedata.normalize("NFKC", text).replace("\n", "") for text in whole]

    tf_idf = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    known, new = tf_idf.fit_transform(texts(training)), tf_idf.transform(texts(test))
    if training[0].labels is None:
        labels, weights = [d.label for d in training], [d.weight for d in training]
        return list(LinearSVC(random_state=0).fit(known, labels, weights).predict(new))
    sets = MultiLabelBinarizer()
    model = OneVsRestClassifier(LinearSVC(class_weight="balanced", random_state=0))
    model.fit(known, sets.fit_transform([d.labels for d in training]))
    return sets.inverse_transform(model.predict(new))


@pytest.mark.parametrize(("several", "weights"), [(False, [1]), (False, [0.1, 4]), (True, [1])])
def test_it_agrees_with_scikit_learn_whatever_the_recipe(svm, several, weights):
    training = [replace(d, weight=weights[int(d.id) % len(weights)]) for d in made(150, 1, several)]
    test = made(100, 2, several)
    found = maxent_tc.compare(training, baselines="char-svm", test=test, cutoff=30)
    expected = direct(training, test)
    assert found.results["char-svm"].predictions == expected
    right = sum(a == b for a, b in zip(expected, found.truth, strict=True))
    assert found.results["char-svm"].accuracy == right / 100 < 1
    assert found.to_dict()["results"]["char-svm"]["calibration_error"] is None


def test_it_sees_fields_and_categories(svm):
    for name in ("fields", "categories"):
        documents = [replace(d, **{name: {"x": d.label[1] * 9}}) for d in made(90, 3)]
        found = maxent_tc.compare(documents[:60], baselines="char-svm", test=documents[60:])
        assert found.results["char-svm"].accuracy == 1


def test_it_runs_by_default_and_changes_no_other_figure(svm):
    found = maxent_tc.compare(made(60, 4), folds=3).results
    assert list(found) == ["default", "naive-bayes", "char-svm"]
    for name, result in maxent_tc.compare(
        made(60, 4), None, "naive-bayes", folds=3
    ).results.items():
        assert result == found[name]


def test_without_scikit_learn_one_line_says_how_to_get_it(svm, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "sklearn.svm", None)
    command = ["compare", str(sample_path("train")), "--folds=2"]
    assert main(command) == 0
    [line] = [line for line in capsys.readouterr().err.splitlines() if "char-svm" in line]
    assert "pip install scikit-learn" in line
    assert main([*command, "--baseline=char-svm"]) == 1


def test_a_third_partys_baseline_gets_the_recipes_folds_and_no_answers(offer):
    documents, folds = made(60, 5), []

    def first_label(training, test):
        assert {d.label for d in test} == {None}
        folds.append((training, [documents[int(d.id)] for d in test]))
        return [["L0"]] * len(test)

    offer({"first": lambda: first_label})
    found = maxent_tc.compare(documents, baselines="first", folds=3).results
    assert found["first"].predictions == ["L0"] * 60
    assert len(folds) == 3
    for training, test in folds:
        assert sorted(int(d.id) for d in training + test) == list(range(60))
        ours = [p.label for p in maxent_tc.train(training).classify_many(test)]
        assert ours == [found["default"].predictions[int(d.id)] for d in test]


@pytest.mark.parametrize("answers", [[], ["L0"] * 5, [["L0", "L1"]] * 5, [[0]] * 5])
def test_a_baselines_malformed_answers_are_refused(offer, answers):
    offer({"bad": lambda: lambda training, test: answers})
    with pytest.raises(PluginError, match="the baseline 'bad'"):
        maxent_tc.compare(made(30, 6), baselines="bad", test=made(5, 7))
