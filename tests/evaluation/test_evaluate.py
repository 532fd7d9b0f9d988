"""The figures of a test, against scikit-learn and by direct counting."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning

results = st.lists(
    st.tuples(
        st.sampled_from("abc"),
        st.sampled_from([*"abd", None]),
        st.sampled_from([0.35, 0.5, 0.55, 0.9, 1.0]),
    ),
    min_size=1,
    max_size=25,
)


@pytest.fixture(scope="module")
def oracle():
    return pytest.importorskip("sklearn.metrics")


@pytest.fixture(scope="module")
def small(backend):
    return maxent_tc.train(
        [Document("球球", label="a"), Document("钱钱", label="b")], backend=backend
    )


@given(results=results)
def test_figures_equal_those_of_scikit_learn(summarise, oracle, results):
    found = summarise(results)
    true, predicted = [row[0] for row in results], [row[1] or "" for row in results]
    labels = sorted({*true, *predicted} - {""})

    def wanted(average):
        return oracle.precision_recall_fscore_support(
            true, predicted, labels=labels, average=average, zero_division=0
        )

    assert found.accuracy == pytest.approx(oracle.accuracy_score(true, predicted))
    assert found.micro[:3] == pytest.approx(wanted("micro")[:3])
    assert found.macro[:3] == pytest.approx(wanted("macro")[:3])
    assert list(found.per_label) == labels
    for scores, row in zip(found.per_label.values(), zip(*wanted(None), strict=True), strict=True):
        assert tuple(scores) == pytest.approx(row)
    matrix = oracle.confusion_matrix(true, predicted, labels=[*labels, ""]).tolist()[:-1]
    assert [[found.confusion[a].get(b, 0) for b in [*labels, None]] for a in labels] == matrix


@given(results)
def test_a_cut_is_what_its_threshold_gives(summarise, results):
    cuts = summarise(results).points()
    assert [cut.threshold for cut in cuts] == sorted({p for _, b, p in results if b}, reverse=True)
    for threshold, precision, coverage in cuts:
        hits = [a == b for a, b, p in results if b and p >= threshold]
        assert (precision, coverage) == (sum(hits) / len(hits), len(hits) / len(results))


def test_calibration_and_the_threshold_for_a_precision(summarise):
    found = summarise([("a", "a", 1.0), ("a", "a", 0.9), ("a", "b", 0.6), ("a", "a", 0.6)])
    assert found.calibration() == [(0.6, 0.5, 2), (0.95, 1.0, 2)]
    assert found.calibration_error == pytest.approx((0.1 + 0.05) / 2)
    found = summarise([("a", "a", 1.0), ("a", "a", 0.9), ("a", "b", 0.6), ("a", "a", 0.6)] * 50)
    assert found.threshold_for(0.9) == (0.9, 1.0, 0.5)
    assert found.threshold_for(0.7) == (0.6, 0.75, 1.0)
    with pytest.raises(MaxentError, match="no threshold reaches"):
        summarise([("a", "b", 0.9)]).threshold_for(0.5)


def test_no_answer_counts_as_wrong(small):
    pairs = [("球", "a"), ("钱", "b"), ("球", "b"), ("龘", "b")]
    documents = [Document(body, label=label) for body, label in pairs]
    found = maxent_tc.evaluate(small, iter(documents))
    assert (found.documents, found.accuracy, found.unanswered) == (4, 0.5, 1)
    assert json.loads(json.dumps(found.to_dict()))["confusion"]["b"] == {"b": 1, "a": 1, "": 1}
    assert maxent_tc.evaluate(small, documents, threshold=1).unanswered == 4


def test_a_label_that_the_model_lacks_is_reported(small):
    with pytest.warns(MaxentWarning, match=r"'c': 1 document"):
        assert maxent_tc.evaluate(small, [Document("球", label="c")]).accuracy == 0


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([], "no documents"),
        ([Document("球", id="x.txt")], "x.txt has no label"),
        (["球"], "number 1 has no label"),
        ("test/", "read_corpus"),
        (Path("test"), "read_corpus"),
    ],
)
def test_unusable_test_data_names_the_cause(small, documents, cause):
    with pytest.raises(MaxentError, match=cause):
        maxent_tc.evaluate(small, documents)


def test_a_path_in_place_of_a_model_is_refused(model_path, sample):
    with pytest.raises(MaxentError, match="takes a model from train or load"):
        maxent_tc.evaluate(model_path, sample)
