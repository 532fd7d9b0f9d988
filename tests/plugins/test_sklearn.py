"""The estimator, against the plain API and scikit-learn's own tools."""

import dataclasses
import pickle
import subprocess
import sys

import pytest

import maxent_tc
from maxent_tc import MaxentError

pytest.importorskip("sklearn")
pytest.importorskip("pandas")
import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from maxent_tc_plugins.sklearn import MaxentClassifier

TEXTS = ["球队比赛", "股票利率", "手机芯片"]


@pytest.fixture(scope="module")
def frame(sample):
    rows = [(d.label, d.body, d.title) for d in sample]
    return pd.DataFrame(rows, columns=["label", "body", "title"], index=range(len(rows), 0, -1))


@pytest.mark.parametrize(
    "check",
    """check_no_attributes_set_in_init check_parameters_default_constructible check_set_params
    check_get_params_invariance check_estimator_cloneable check_estimator_repr check_mixin_order
    check_valid_tag_types check_estimators_unfitted
    check_do_not_raise_errors_in_init_or_set_params""".split(),
)
def test_the_checks_of_scikit_learn_that_fit_no_numbers(check):
    getattr(estimator_checks, check)("MaxentClassifier", MaxentClassifier())


def test_every_recipe_option_is_a_parameter_and_reaches_the_model():
    options = {
        "normalisers": ["fold"],
        "both_scripts": True,
        "multi_label": False,
        "level_separator": "-",
        "segmenter": "jieba",
        "user_dict": ["球队比赛"],
        "pos_filter": True,
        "stopwords": ["手机"],
        "template": "paper",
        "cutoff": 1,
        "smoothing": "gaussian:3",
        "trainer": "iis",
        "iterations": 7,
        "tolerance": 0.01,
    }
    fields = {field.name for field in dataclasses.fields(maxent_tc.Recipe)}
    assert fields - set(options) == {"name", "label_weights"}
    estimator = clone(MaxentClassifier(class_weight="balanced", **options))
    expected = maxent_tc.make_recipe(label_weights="balanced", **options)
    assert estimator.fit(TEXTS, ["a-a", "a-b", "c"]).model_.recipe == expected


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        (lambda f: f, {}),
        (lambda f: f[["body", "title"]].astype("string"), {}),
        (lambda f: f[["title", "body"]].to_numpy(), {}),
        (lambda f: list(zip(f.title, f.body, strict=True)), {}),
        (lambda f: f.add_prefix("_"), {"title_column": "_title", "body_column": "_body"}),
        (lambda f: f.to_numpy(), {"title_column": 2, "body_column": 1}),
    ],
)
def test_titles_and_bodies_give_the_model_that_train_gives(frame, sample, model, shape, options):
    estimator = MaxentClassifier(backend="python", **options).fit(shape(frame), frame.label)
    expected = [list(p.distribution) for p in model.classify_many(sample)]
    assert estimator.predict_proba(shape(frame)) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("shape", [list, tuple, np.array, pd.Series, pd.Categorical, pd.DataFrame])
def test_one_column_of_text(shape):
    estimator = MaxentClassifier().fit(shape(TEXTS), list("abc"))
    assert estimator.predict(shape(["芯片", "比赛"])).tolist() == ["c", "a"]


@pytest.mark.parametrize(
    "y",
    [
        [10, 2, -1],
        np.array([10, 2, 1], dtype="uint8"),
        [True, False, True],
        [10.0, 2.0, 1.0],
        ["10", "2", "b"],
        pd.Series([10, 2, 1], dtype="Int64"),
        pd.Series([10, 2, 1], dtype=object),
        pd.Series([True, False, True], dtype="boolean"),
        pd.Series([10, 2, 1], dtype="category"),
        pd.Categorical(["中", "差", "好"], ["差", "无", "中", "好"], ordered=True),
    ],
)
def test_labels_keep_their_type_and_the_order_of_scikit_learn(y):
    estimator, values = MaxentClassifier().fit(TEXTS, y), pd.Series(y).tolist()
    assert list(map(repr, estimator.predict(TEXTS).tolist())) == list(map(repr, values))
    assert estimator.classes_.tolist() == sorted(set(values))
    columns = [sorted(set(values)).index(value) for value in values]
    assert estimator.predict_log_proba(TEXTS).argmax(axis=1).tolist() == columns


@pytest.mark.parametrize(
    ("class_weight", "prior"),
    [(None, [0.25, 0.75]), ("balanced", [0.5, 0.5]), ({0: 9}, [0.75, 0.25])],
)
def test_unknown_and_missing_text_gets_the_prior(class_weight, prior):
    estimator = MaxentClassifier(class_weight=class_weight).fit([*TEXTS, None], [0, 1, 1, 1])
    unknown = ["天气", "", None, np.nan, pd.NA]
    assert estimator.predict_proba(unknown) == pytest.approx(np.array([prior] * 5))
    assert set(estimator.predict(unknown)) == {np.argmax(prior)}


@pytest.mark.parametrize(
    ("class_weight", "sample_weight", "share"),
    [
        (None, [1, 3], 3 / 4),
        (None, 2, 1 / 2),
        ({1: 4}, None, 4 / 5),
        ({False: 2, True: 1, 7: 1}, pd.Series([1, 3], index=[1, 0]), 3 / 5),
        ("balanced", [1, 3], 1 / 2),
    ],
)
def test_weights_set_the_odds_of_an_ambiguous_text(class_weight, sample_weight, share):
    estimator = MaxentClassifier(
        class_weight=class_weight, smoothing="none", trainer="gis", template="paper"
    ).fit(["比赛", "比赛"], [False, True], sample_weight)
    assert estimator.predict_proba(["比赛"])[0, 1] == pytest.approx(share, abs=0.005)


def test_cross_validation_equals_training_on_each_fold(frame, sample):
    folds, expected = list(StratifiedKFold(2).split(frame, frame.label)), []
    for train, test in folds:
        model = maxent_tc.train(sample[row] for row in train)
        expected.append(maxent_tc.evaluate(model, [sample[row] for row in test]).accuracy)
    assert is_classifier(MaxentClassifier())
    assert cross_val_score(MaxentClassifier(), frame, frame.label, cv=2).tolist() == expected


def test_a_parallel_search_over_a_pipeline_pickles(frame):
    columns = make_column_transformer(("passthrough", ["title", "body"]))
    grid = {"maxentclassifier__cutoff": np.array([12, 1])}
    pipeline = make_pipeline(columns, MaxentClassifier())
    search = GridSearchCV(
        pipeline, grid, cv=2, n_jobs=2, scoring="neg_log_loss", error_score="raise"
    ).fit(frame, frame.label)
    assert search.best_estimator_[-1].model_.recipe.cutoff == 1
    copy = pickle.loads(pickle.dumps(search))
    assert copy.predict_proba(frame) == pytest.approx(search.predict_proba(frame), abs=1e-4)
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_[-1]).predict(TEXTS)


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ("比赛", [0, 1], {}, "not this str"),
        (np.eye(2), [0, 1], {}, "raw text, but row 0"),
        (pd.DataFrame({"a": TEXTS, "b": TEXTS}), [0, 1, 2], {}, "body_column="),
        (TEXTS, [0, 1, 2], {"body_column": "text"}, "no column 'text'"),
        (TEXTS, ["a", np.nan, "b"], {}, "no label in row 1"),
        (TEXTS, ["a", 1, "b"], {}, "mixes"),
        (TEXTS, None, {}, "requires y"),
        (TEXTS, [0, 1, 2], {"class_weight": {"0": 2}}, "the classes are"),
        (TEXTS, [0, 0, 0], {}, "only one label"),
    ],
)
def test_bad_input_is_refused(X, y, options, message):
    with pytest.raises(MaxentError, match=message):
        MaxentClassifier(**options).fit(X, y)


@pytest.mark.parametrize(("y", "message"), [([0, 1], "inconsistent"), ([0.5, 1, 2], "continuous")])
def test_bad_targets_get_the_errors_of_scikit_learn(y, message):
    with pytest.raises(ValueError, match=message):
        MaxentClassifier().fit(TEXTS, y)


def test_a_missing_scikit_learn_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; import maxent_tc_plugins.sklearn"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install scikit-learn" in run.stderr.splitlines()[-1]


def test_columns_are_recorded_and_checked(frame):
    estimator = MaxentClassifier().fit(frame[["title", "body"]], frame.label)
    assert (list(estimator.feature_names_in_), estimator.n_features_in_) == (["title", "body"], 2)
    with pytest.raises(ValueError, match="feature names should match"):
        estimator.predict(frame[["body"]])
    assert not hasattr(estimator.fit(frame.body, frame.label), "n_features_in_")


def test_further_fields_and_categories():
    X = pd.DataFrame({"a": "你好", "b": "谢谢", "c": [1.0, 2.0] * 6})
    estimator = MaxentClassifier(body_column=["a", "b"], category_column="c").fit(X, [5, 7] * 6)
    assert (estimator.model_.fields, estimator.model_.categories) == (("b",), ("c",))
    assert estimator.predict(X).tolist() == [5, 7] * 6


@pytest.mark.parametrize("declared", [False, True])
def test_partial_fit_is_an_update(frame, declared):
    old, new = frame[::2][lambda f: f.label != "健康"], frame[1::2]
    classes = sorted(set(frame.label))
    estimator = MaxentClassifier().partial_fit(old, old.label, classes if declared else None)
    assert estimator.predict_proba(new).shape[1] == 3 + declared
    expected = estimator.model_.update(new)
    assert estimator.partial_fit(new, new.label).model_.to_bytes() == expected.to_bytes()
    assert estimator.classes_.tolist() == classes
    shares = pd.concat([old, new]).label.value_counts(normalize=True)[classes]
    assert estimator.class_prior_ == pytest.approx(shares.to_numpy())
    with pytest.raises(ValueError, match="another type"):
        estimator.partial_fit(new, [1] * len(new))
