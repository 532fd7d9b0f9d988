"""Every way to a label or a figure gives the same one."""

import json

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError


def test_text_with_no_known_term_is_wrong_in_every_validation(backend):
    documents = [Document(chr(0x4E00 + n), label="ab"[n % 2]) for n in range(200)]
    for options in ({}, {"max_size": "1MB"}, {"smoothing": "gaussian", "validate": True}):
        model = maxent_tc.train(documents, backend=backend, **options)
        assert model.training["validation"]["accuracy"] == 0
    assert maxent_tc.compare(documents, backend=backend).results["default"].accuracy == 0


def test_a_prediction_is_plain_data_on_every_path(model_path, backend):
    model, text = maxent_tc.load(model_path, backend), "球队赢得比赛"
    found = [model.classify(text), model.classify(text * 999), *model.classify_many([text])]
    for prediction in found:
        assert json.loads(json.dumps(prediction.distribution)) == prediction.distribution
        assert json.loads(json.dumps(prediction.to_dict(top=2)))["top"][0]["label"] == "体育"


def test_the_model_that_students_read_classifies(model, sample_test):
    assert isinstance(model.linear_model, maxent_tc.MaxentModel)
    for document in sample_test:
        row = model.featuriser.row(document.title, document.body)
        expected = model.linear_model.probabilities(row)
        assert model.classify(document).probabilities == pytest.approx(expected, abs=1e-4)


def test_compare_takes_a_weight_for_a_label_that_one_fold_lacks(sample):
    documents = [*sample, Document("独一无二的文字", label="罕见")]
    found = maxent_tc.compare(documents, label_weights={"罕见": 2}, backend="python")
    assert found.results["default"].evaluation.per_label["罕见"].recall == 0
    with pytest.raises(MaxentError, match="not a label"):
        maxent_tc.compare(documents, label_weights={"没有": 2})


def test_documents_of_weight_zero_leave_no_trace(sample, model):
    documents = [Document("独一无二的文字", label="罕见", weight=0), *sample]
    found = maxent_tc.train(documents, backend="python")
    assert found.labels == model.labels
    expected = model.classify("球队独一无二").probabilities
    assert found.classify("球队独一无二").probabilities == pytest.approx(expected, abs=1e-3)


def test_the_keys_of_a_dict_are_not_classified(model):
    with pytest.raises(MaxentError, match="not a dict"):
        model.classify_many({"a": "球队赢得比赛"})


def test_a_document_keeps_its_own_title(model):
    assert model.classify(Document("赢了", "球队")) == model.classify("赢了", "球队")
    assert model.explain(Document("赢了", "球队")).title == "球队"
    with pytest.raises(MaxentError, match="its own title"):
        model.classify(Document("赢了"), "球队")
