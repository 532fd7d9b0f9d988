"""The opencc normaliser. The texts are model-written."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maxent_tc

pytest.importorskip("pluggy")
opencc = pytest.importorskip("opencc")

ORDERS = [["html", "opencc", "unwrap", "fold"], ["html", "unwrap", "fold", "opencc"]]


def simplify(text):
    return maxent_tc.make_recipe(normalisers=["opencc"]).extractor().normalise(text)


@pytest.mark.parametrize("order", ORDERS)
def test_one_model_serves_both_scripts(order, backend, sample, sample_test, model):
    both = pickle.loads(pickle.dumps(maxent_tc.train(sample, normalisers=order, backend=backend)))
    to_traditional = opencc.OpenCC("s2t").convert
    for document in sample_test:
        traditional, expected = to_traditional(document.body), both.classify(document.body)
        assert both.classify(traditional).probabilities == pytest.approx(expected.probabilities)
        assert model.classify(traditional).probabilities != pytest.approx(expected.probabilities)


def test_it_leaves_bulk_counting_on():
    assert maxent_tc.make_recipe(normalisers=ORDERS[0]).extractor().is_plain_characters


def test_nuls_and_lone_surrogates_cost_nothing():
    assert simplify("銀行\0經濟\ud800發展\n") == "银行\0经济\ud800发展\n"


@given(st.text(st.sampled_from("乾隆頭髮後瞭解 \n\0\udc80") | st.characters()))
def test_length_and_ascii_stay(text):
    for old, new in zip(text, simplify(text), strict=True):
        assert old == new or not (old.isascii() or new.isascii())


@pytest.mark.parametrize("order", ORDERS)
def test_spans_point_at_the_traditional_text(order):
    text = "<p>經濟發\n展</p>"
    spans = maxent_tc.make_recipe(normalisers=order).extractor().spans(text)
    found = {token.term: text[token.start : token.end] for token in spans}
    assert (found["经济"], found["发展"]) == ("經濟", "發\n展")


def test_threads_share_the_converter():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(simplify, ["銀行經濟" * n for n in range(200)]))
    assert found == ["银行经济" * n for n in range(200)]


def test_a_file_in_the_current_folder_is_not_its_configuration(cli, tmp_path):
    from maxent_tc.data import sample_path

    (tmp_path / "t2s.json").write_text("{}")
    cli("train", sample_path("train"), "-o", "m", "--normalisers", ",".join(ORDERS[1]))
    assert "体育" in cli("classify", "m", "--text", "球隊在聯賽決賽中奪得冠軍").stdout
