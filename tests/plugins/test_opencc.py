"""The opencc normaliser. The texts are model-written."""

import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maxent_tc

pytest.importorskip("pluggy")
opencc = pytest.importorskip("opencc")

ORDERS = [["html", "opencc", "join", "fold"], ["html", "join", "fold", "opencc"]]


def simplify(text):
    return maxent_tc.make_recipe(normalisers=["opencc"]).extractor().normalise(text)


@pytest.mark.parametrize("order", ORDERS)
def test_one_model_serves_both_scripts(order, backend, sample, sample_test):
    both = pickle.loads(pickle.dumps(maxent_tc.train(sample, normalisers=order, backend=backend)))
    to_traditional = opencc.OpenCC("s2t").convert
    for document in sample_test:
        traditional, expected = to_traditional(document.body), both.classify(document.body)
        assert both.classify(traditional).probabilities == pytest.approx(expected.probabilities)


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


def converted(documents, name="s2t"):
    convert = opencc.OpenCC(name).convert
    return [maxent_tc.Document(convert(d.body), convert(d.title), d.label) for d in documents]


@pytest.mark.parametrize("name", ["s2t", "s2tw", "s2hk"])
@pytest.mark.parametrize("order", [None, *ORDERS, ["unwrap", "opencc", "fold"]])
def test_bulk_answers_match_single_ones(name, order, backend, sample, sample_test):
    both = maxent_tc.train(sample, both_scripts=True, normalisers=order, backend=backend)
    found = both.classify_many(converted(sample_test, name))
    for document, prediction in zip(sample_test, found, strict=True):
        expected = both.classify(document).distribution
        assert prediction.distribution == pytest.approx(expected, abs=1e-4)


def test_a_small_model_exports_and_runs_with_nothing_installed(sample, tmp_path):
    both = maxent_tc.train(sample, both_scripts=True, max_size="6KB")
    assert len(both.to_bytes()) <= 6000
    maxent_tc.export(both, tmp_path / "both.pyz")
    command = [sys.executable, "-I", "-S", "-X", "utf8", tmp_path / "both.pyz"]
    text = "球隊在聯賽決賽中奪得冠軍"
    done = subprocess.run([*command, "--text", text], capture_output=True, encoding="utf-8")
    assert "体育" in done.stdout
    assert "both-scripts" not in done.stderr


def test_a_saved_recipe_trains_with_the_whole_table(sample):
    recipe = maxent_tc.load(maxent_tc.train(sample, both_scripts=True).to_bytes()).recipe
    assert recipe.extractor().normalise("鸚鵡") == "鹦鹉"


def test_turning_it_off():
    named = maxent_tc.make_recipe(normalisers=ORDERS[1])
    assert maxent_tc.make_recipe(named, both_scripts=False) == maxent_tc.make_recipe()
    with pytest.raises(maxent_tc.RecipeError, match="turned off"):
        maxent_tc.make_recipe(normalisers=ORDERS[1], both_scripts=False)


@pytest.mark.parametrize("knows", ["Simplified", "Traditional"])
def test_the_other_script_brings_one_warning(knows, sample):
    own, other = (sample, converted(sample))[:: 1 if knows == "Simplified" else -1]
    model = maxent_tc.train(own)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        list(model.classify_many(own))
        model.classify("朱镕基和王堃、李喆")
        assert not caught
        list(model.classify_many(other * 50))
        assert len(caught) == 1
        for document in other:
            model.classify(document)
    assert len(caught) == 2
    assert all(f"knows {knows}" in str(w.message) for w in caught)
    assert all("--both-scripts" in str(w.message) for w in caught)
