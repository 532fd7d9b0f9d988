"""A model saved by a release opens in every later one. Never regenerate these files."""

from pathlib import Path

import pytest

import maxent_tc

RELEASED = Path(__file__).parents[1] / "released"
BODY, TITLE = "球隊比赛之后，银行公布了利率", "NBA 联赛"


def test_format_1(backend):
    model = maxent_tc.load(RELEASED / "format-1.bin", backend)
    assert model.labels == ("体育", "健康", "科技", "财经")
    assert (model.recipe.name, model.training["documents"]) == ("default", 56)
    [found] = model.classify_many([maxent_tc.Document("球队比赛之后，银行公布了利率", "NBA 联赛")])
    assert list(found.distribution) == pytest.approx([0.95836, 0.00556, 0.00791, 0.02817], abs=1e-4)


def test_format_2(backend):
    model = maxent_tc.load(RELEASED / "format-2.bin", backend)
    assert (model.threshold, model.training["documents"], model.training["updates"]) == (0.6, 68, 1)
    assert model.columns == {"label": "label", "title": "title", "body": "body"}
    expected = [0.99505, 0.00027, 0.0003, 0.00439]
    assert model.classify(BODY, TITLE).distribution == pytest.approx(expected, abs=1e-4)


def test_format_2_with_several_labels_a_hierarchy_and_fields(backend):
    model = maxent_tc.load(RELEASED / "format-2-several-labels.bin", backend)
    document = maxent_tc.Document(BODY, fields={"note": TITLE}, categories={"desk": "生活"})
    found = model.classify(document)
    assert (found.chosen, set(found.parents)) == (("生活-体育",), {"产业", "生活"})
    assert found.distribution == pytest.approx([0.03005, 0.142, 0.8871, 0.04029], abs=1e-4)


def test_format_2_with_sparse_weights(backend):
    model = maxent_tc.load(RELEASED / "format-2-sparse.bin", backend)
    expected = [0.9945, 0.0003, 0.00031, 0.00489]
    assert model.classify(BODY, TITLE).distribution == pytest.approx(expected, abs=1e-4)


def test_format_3(backend):
    model = maxent_tc.load(RELEASED / "format-3.bin", backend)
    assert model.training["hints"]["guessed"]["documents"] == 12
    expected = [0.97668, 0.00186, 0.0018, 0.01966]
    assert model.classify(BODY, TITLE).distribution == pytest.approx(expected, abs=1e-4)


def test_format_3_with_merged_and_retired_labels_a_rule_and_a_threshold(backend):
    model = maxent_tc.load(RELEASED / "format-3-edited.bin", backend)
    expected = {"产业": 0.02146, "体育": 0.97668, "售后": 0}
    assert model.classify(BODY, TITLE).probabilities == pytest.approx(expected, abs=1e-4)
    assert model.classify("我要退票").label == "售后"


def test_format_3_with_several_labels_a_hierarchy_and_fields(backend):
    model = maxent_tc.load(RELEASED / "format-3-several-labels.bin", backend)
    document = maxent_tc.Document(BODY, fields={"note": TITLE}, categories={"desk": "生活"})
    found = model.classify(document)
    assert (found.chosen, set(found.parents)) == (("生活-体育",), {"产业", "生活"})
    assert found.distribution == pytest.approx([0.00415, 0.01176, 0.94483, 0.0436], abs=1e-4)


@pytest.mark.parametrize("name", ["format-1.bin", "format-2.bin", "format-3.bin"])
def test_an_old_model_is_updated_under_the_margin_that_it_was_trained_with(name, sample_test):
    if name == "format-2.bin":
        pytest.importorskip("opencc")  # its recipe converts scripts
    updated = maxent_tc.load(RELEASED / name).update(sample_test)
    assert maxent_tc.load(updated.to_bytes()).training["margin"] == 15
