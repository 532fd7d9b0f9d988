"""The rjieba, thulac and stopwordsiso plugins, with the real libraries."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maxent_tc


@pytest.fixture(scope="module", params=["rjieba", "thulac"])
def segmenter(request):
    pytest.importorskip(request.param)
    return request.param


def terms(text, **options):
    return [token.term for token in maxent_tc.make_recipe(**options).extractor().spans(text)]


def test_the_pos_filter_keeps_content_and_latin_words(segmenter):
    text = "球队在北京和上海的NBA比赛，赢了吗？"
    assert {"在", "和", "的", ",", "吗"} <= set(terms(text, segmenter=segmenter))
    kept = terms(text, segmenter=segmenter, pos_filter=True)
    assert kept == ["球队", "北京", "上海", "nba", "比赛", "赢"]


@given(text=st.text(st.sampled_from("北京比赛了，。 a1_/《》\t\0\ud800𠮷😀"), max_size=30))
def test_no_text_is_lost_or_misplaced(segmenter, text):
    def visible(characters):
        return "".join(c for c in characters if c not in " \t\0\ud800\ufffd")

    tokens = list(maxent_tc.make_recipe(segmenter=segmenter).extractor().segmenter.cut(text))
    assert visible("".join(token.term for token in tokens)) == visible(text)
    assert all(visible(text[start:end]) == visible(term) for term, _, start, end in tokens)


def test_trains_and_classifies_with_a_60000_character_document(segmenter, sample, sample_test):
    sport = "".join(document.body for document in sample if document.label == "体育")
    long = (sport.replace("。", "") * 100)[:60_000]  # not even a sentence end to split at
    assert len(long) == 60_000
    documents = [*sample, maxent_tc.Document(long, label="体育")]
    model = maxent_tc.load(maxent_tc.train(documents, segmenter=segmenter).to_bytes())
    assert model.classify(long).label == "体育"
    assert maxent_tc.evaluate(model, sample_test).accuracy >= 0.75


def test_results_depend_on_neither_order_nor_threads(segmenter, sample):
    extractor = maxent_tc.make_recipe(segmenter=segmenter).extractor()
    texts = [document.body for document in sample[:20]]
    expected = [list(extractor.spans(text)) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda t: list(extractor.spans(t)), texts[::-1])) == expected[::-1]


def test_nothing_is_printed(segmenter):
    code = f"import maxent_tc as m; m.make_recipe(segmenter={segmenter!r}).extractor()"
    command = [sys.executable, "-c", code + r".words('', '\u5317\u4eac')"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"")


def test_a_user_dictionary_stays_with_its_recipe():
    pytest.importorskip("rjieba")
    for entry in ("蓝鲸战队", "蓝鲸战队 100 n"):
        assert terms("蓝鲸战队获胜", segmenter="rjieba", user_dict=[entry]) == ["蓝鲸战队", "获胜"]
    assert "蓝鲸战队" not in terms("蓝鲸战队获胜", segmenter="rjieba")


def test_stopwordsiso_is_a_stopword_list():
    library = pytest.importorskip("stopwordsiso")
    assert set(maxent_tc.make_recipe(stopwords="stopwordsiso").stopwords) == library.stopwords("zh")
    assert terms("我们 不 满意", segmenter="spaces", stopwords="stopwordsiso") == ["满意"]


@pytest.mark.parametrize("name", ["jieba", "jieba-hmm", "rjieba"])
def test_user_words_with_marks_match(name):
    pytest.importorskip("pluggy")
    pytest.importorskip(name.removesuffix("-hmm"))
    words = ["歼-20", "COVID-19 5 n", "哈利·波特", "哈利·波特迷", "New York 5 ns", "A/B 0"]
    text = "歼-20和COVID-19，哈利·波特迷在New York的A/B"
    found = terms(text, segmenter=name, user_dict=words)
    assert found[:8] == ["歼-20", "和", "covid-19", ",", "哈利·波特迷", "在", "new york", "的"]
    assert found[8:] == ["a", "/", "b"]


def test_the_pos_filter_keeps_characters_that_this_python_does_not_know():
    pytest.importorskip("pluggy")
    pytest.importorskip("jieba")
    for character in "\U0001fae8\U0001faff":  # an emoji of Unicode 15, and one still to come
        assert terms(f"比赛{character}。", segmenter="jieba", pos_filter=True)[1:] == [character]
