"""`fit` on its own: NLTK's form of events, the defaults, and the model's file."""

import json
import math
import random

import pytest

from maxent_tc import MaxentError, MaxentModel, ModelFileError, fit

pytestmark = pytest.mark.filterwarnings("error::maxent_tc.MaxentWarning")


def tagging_events(count):
    """As in real tagging, some predicates are in every event, or in nearly all."""
    rng, events = random.Random(0), []
    for _ in range(count):
        before, this = rng.choices(range(60), [1 / rank for rank in range(1, 61)], k=2)
        context = {"bias": True, "kind": "han", "digit": this == 30, "title": None}
        context |= {"before": str(before), "this": str(this), "place": rng.random()}
        tag = "BMES"[(this + (before < 2)) % 4] if rng.random() < 0.8 else rng.choice("BMES")
        events.append((context, tag))
    return events


@pytest.mark.parametrize(
    "values", [("我", "你", ""), (True, False, None), ("None", None, ("a", 1))]
)
def test_each_value_of_a_name_is_a_predicate_of_its_own(values, backend):
    model = fit([({"x": value}, n) for n, value in enumerate(values)], backend=backend)
    assert [model.classify({"x": value}) for value in values] == [0, 1, 2]
    for unknown in ({}, {"x": "unseen"}, {"y": values[0]}):
        assert list(model.probabilities(unknown).values()) == pytest.approx([1 / 3] * 3)


def test_a_number_is_a_value_and_true_is_one():
    model = fit([({"x": 2}, "up"), ({"x": -2}, "down")])
    assert [model.classify({"x": x}) for x in (7, -0.5)] == ["up", "down"]
    assert model.probabilities({"x": True}) == model.probabilities(["x"])


def test_the_defaults_agree_with_logistic_regression(backend):
    linear = pytest.importorskip("sklearn.linear_model")
    extraction = pytest.importorskip("sklearn.feature_extraction")
    events = tagging_events(400)
    rows = extraction.DictVectorizer(sparse=False).fit_transform(
        {name: v if name == "place" else str(v) for name, v in d.items()} for d, _ in events
    )
    oracle = linear.LogisticRegression(C=1, fit_intercept=False, tol=1e-8, max_iter=2000)
    oracle.fit(rows, [tag for _, tag in events])
    model = fit(iter(events), backend=backend)
    assert list(model.labels) == list(oracle.classes_)
    for (context, _), expected in zip(events, oracle.predict_proba(rows), strict=True):
        assert list(model.probabilities(context).values()) == pytest.approx(expected, abs=0.02)


def test_predicates_in_every_event_do_not_hold_the_defaults_up(backend):
    trace = fit(tagging_events(3000), backend=backend, trace=True).trace
    assert len(trace) < 80
    assert trace[-1].penalised == pytest.approx(trace[-2].penalised, abs=1e-3)


def test_the_defaults_converge_where_the_labels_are_separable(backend):
    model = fit([({"a": True}, "x"), ({"a": False}, "y")] * 20, backend=backend)
    assert 0.9 < model.probabilities({"a": True})["x"] < 0.99


@pytest.mark.parametrize("smoothing", [None, "absolute"])
@pytest.mark.parametrize(
    "labels",
    [("B", "词"), (0, 1), (False, True), (1, "1"), (("a", (1, None)), 2.5), ("\ud800", "\\\udfff")],
    ids=ascii,
)
def test_a_saved_model_is_the_same_model(labels, smoothing, tmp_path):
    first = {"word": "\udc80", ("pair", (1, 2.5)): True, "long": False, 7: 2, "\ud83d\ude00": 1}
    second = {"word": "😀\n", "tag": None, "long": True, "7": 1, "😀": 1}
    events = list(zip((first, second), labels, strict=True))
    model = fit(events, smoothing=smoothing, iterations=5)
    model.save(tmp_path / "model.json")
    loaded = MaxentModel.load(str(tmp_path / "model.json"))
    assert list(loaded.weights) == list(model.weights)
    for context, label in events:
        assert loaded.probabilities(context) == model.probabilities(context)
        assert repr(loaded.classify(context)) == repr(label)


def test_numbers_from_numpy_are_saved(tmp_path):
    np = pytest.importorskip("numpy")
    fit([([n], n) for n in np.arange(2)]).save(tmp_path / "model.json")
    assert MaxentModel.load(tmp_path / "model.json").classify([1]) == 1


@pytest.mark.parametrize("predicate", [b"x", frozenset("a"), ("a", b"x"), math.inf], ids=repr)
def test_what_json_cannot_hold_is_refused_and_the_old_file_stays(predicate, tmp_path):
    (path := tmp_path / "model.json").write_text("old")
    with pytest.raises(ModelFileError, match="cannot save"):
        fit([([predicate], "x"), (["b"], "y")]).save(path)
    assert path.read_text() == "old"


@pytest.fixture
def saved(tmp_path):
    fit([({"词": "我"}, "x"), (["b"], "y")]).save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_a_file_cut_short_or_of_another_kind_is_refused(saved):
    whole = saved.read_bytes()
    for data in [*(whole[:n] for n in range(len(whole))), b"[]", b"{}", b"7", b"[" * 100_000]:
        saved.write_bytes(data)
        with pytest.raises(ModelFileError, match=r"model\.json is damaged"):
            MaxentModel.load(saved)


@pytest.mark.parametrize(
    ("part", "value"),
    [
        ("kind", "other"),
        *[("labels", labels) for labels in ([], ["x"], ["x", "x"], "xy", [{}, "y"], None)],
        *[("off_value", value) for value in ("0", None, math.nan)],
        *[("weights", [["b", row]]) for row in ([1], [1, "2"], [1, math.inf], "12", None)],
        *[("weights", rows) for rows in ({}, "", [["b"]], [[{}, [1, 2]]])],
    ],
    ids=repr,
)
def test_a_file_with_a_damaged_part_is_refused(part, value, saved):
    saved.write_text(json.dumps(json.loads(saved.read_bytes()) | {part: value}))
    with pytest.raises(ModelFileError, match="damaged"):
        MaxentModel.load(saved)


def test_the_file_of_a_text_classifier_is_recognised(model_path):
    with pytest.raises(MaxentError, match=r"use maxent_tc\.load"):
        MaxentModel.load(model_path)
