"""Titles and bodies of web pages. The pages written here are model-written."""

import logging
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maxent_tc
from maxent_tc.corpus.titles import split_page

PARAGRAPHS = [f"第{n}场比赛昨晚结束，主队在下半场连进两球，赢得了胜利。" * 4 for n in "一二三"]
ARTICLE = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
LINKS = "<ul>" + '<li><a href="/">其他栏目</a></li>' * 12 + "</ul>"
SITE = (
    f"<html><head><title>主队夺得冠军_体育网</title></head><body><div>登录</div>{LINKS}"
    f"<div><h1>主队夺得冠军</h1><article>{ARTICLE}</article></div><div>版权所有</div></body></html>"
)


def read(folder, page, **options):
    (folder / "page.html").write_text(page, encoding="utf-8")
    [document] = maxent_tc.read_corpus(folder / "page.html", **options)
    return document.title, document.body


@pytest.fixture
def trafilatura():
    pytest.importorskip("pluggy")
    return pytest.importorskip("trafilatura")


@pytest.mark.parametrize(
    ("top", "title"),
    [
        ("", ""),
        ("<title>主队夺得冠军</title>", "主队夺得冠军"),
        ("<TITLE lang=zh>甲\n &amp; 乙</TITLE>", "甲 & 乙"),
        ("<h1>主队<b>夺得</b>冠军</h1>", "主队夺得冠军"),
        ("<title>主队夺得冠军 - 体育网</title><h1>主队夺得冠军</h1>", "主队夺得冠军"),
        ("<title>主队夺得冠军_体育网</title><h2>主队夺得冠军</h2>", "主队夺得冠军"),
        ("<title>主队3-1夺得冠军</title>", "主队3-1夺得冠军"),
        ('<h1><img src="logo"></h1><h1>主队夺得冠军</h1>', "主队夺得冠军"),
        ("<!-- <h1>旧</h1> --><script>'<h1>旧</h1>'</script><h1>新</h1>", "新"),
    ],
)
def test_the_title_of_a_page(tmp_path, top, title):
    assert read(tmp_path, top + "<p>正文。</p>") == (title, "正文。")


def test_a_heading_that_names_the_site_is_not_the_title():
    page = "<title>主队夺得冠军_体育新闻网</title><h1>体育新闻网</h1><h2>主队夺得冠军</h2>"
    assert split_page(page)[0] == "主队夺得冠军"


def test_what_surrounds_the_article_is_dropped(tmp_path):
    assert read(tmp_path, SITE) == ("主队夺得冠军", "\n".join(PARAGRAPHS))


def test_a_summary_under_the_headline_stays():
    page = SITE.replace("</h1>", "</h1><p>三战，三胜。</p>")
    assert split_page(page)[1].splitlines() == ["三战，三胜。", *PARAGRAPHS]


def test_a_page_without_links_is_kept_whole():
    page = f"<p>前言</p><div>{ARTICLE}</div><p>附录</p>"
    assert split_page(page)[1].splitlines() == ["前言", *PARAGRAPHS, "附录"]


def test_an_unclosed_title_is_not_the_title():
    assert split_page("<title>never closed") == ("", "never closed")


def test_self_closing_scripts_and_empty_comments_swallow_nothing(tmp_path):
    page = (
        '<html><head><script src="a.js" /></head><body><p>球队在决赛中逆转夺冠。</p>'
        "<!--><p>观众起立欢呼。</p></body></html>"
    )
    assert read(tmp_path, page) == ("", "球队在决赛中逆转夺冠。\n观众起立欢呼。")


def test_misnested_furniture_takes_no_text():
    assert split_page("<nav><aside>栏目</nav><p>甲</p><p>乙</p></aside>")[1] == "甲\n乙"
    assert split_page("<nav><p>正文</p><nav>栏目</nav>")[1] == "正文"


@given(st.lists(st.sampled_from([LINKS, "<div>", "</div>", "<nav>", "</nav>", "<p>甲。", "<"])))
def test_the_article_survives_any_markup_before_it(parts):
    assert PARAGRAPHS[1] in split_page("".join(parts) + f"<div>{ARTICLE}</div>")[1]


@pytest.mark.parametrize(
    "run", ["<", "<a ", '<a b="', "<!--x", "<![", "<h1>", "<div>", "&#", " ", "-"]
)
def test_long_runs_of_broken_markup_end(run):
    page = "<p>正文。</p><title>" + run * (200_000 // len(run)) + "</title>"
    assert split_page(page)[1].startswith("正文。")


def test_trafilatura_finds_the_article(trafilatura, tmp_path):
    found = read(tmp_path, SITE, extractor="trafilatura")
    assert found == ("主队夺得冠军", "\n".join(PARAGRAPHS))


def test_trafilatura_does_not_take_the_site_for_the_title(trafilatura, tmp_path):
    page = SITE.replace("<h1>主队夺得冠军", "<h1>体育网")
    assert read(tmp_path, page, extractor="trafilatura")[0].startswith("主队夺得冠军")


def test_trafilatura_takes_a_fragment(trafilatura, tmp_path):
    assert read(tmp_path, "<p>正文\x01。</p>", extractor="trafilatura") == ("", "正文。")


def test_trafilatura_says_when_it_finds_nothing_and_never_logs(trafilatura, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "trafilatura")
    page = "<html><head><title>空白</title></head><body></body></html>"
    with pytest.warns(Warning, match="no article"):
        assert read(tmp_path, page, extractor="trafilatura") == ("空白", "")
    assert not caplog.records
    trafilatura.extract(page)
    assert caplog.records  # the application's own calls still log


def test_trafilatura_opens_no_socket(trafilatura, tmp_path):
    read(tmp_path, SITE, extractor="trafilatura")  # urllib3 probes for IPv6 on import
    watching = [True]
    events = []

    def refuse(event, _):
        if watching and event.startswith("socket."):
            events.append(event)
            raise OSError(event)

    sys.addaudithook(refuse)
    try:
        address = "http://news.invalid/a"
        assert read(tmp_path, address, extractor="trafilatura")[1] == address
        page = SITE.replace("<head>", f'<head><link rel="canonical" href="{address}">')
        assert read(tmp_path, page, extractor="trafilatura")[0] == "主队夺得冠军"
    finally:
        watching.clear()
    assert not events


@pytest.fixture(scope="module")
def pages(corpora):
    pytest.importorskip("chardet")
    return list(maxent_tc.read_corpus(corpora / "pages.tar.xz"))


def test_saved_pages_are_readable(pages):
    assert len(pages) == 63
    for page in pages:
        assert 5 <= len(page.title) <= 80, page.id
        assert len(page.body) >= 100, page.id
        assert page.body.count("\ufffd") < len(page.body) / 20, page.id  # one was saved with some
        for debris in ("&nbsp", "</", "function("):
            assert debris not in page.title + page.body, page.id


@pytest.fixture(scope="module")
def share_in_business(corpora, pages):
    """The share of a finance site's pages that a sina13 model gives a business label."""
    pytest.importorskip("scipy")
    model = maxent_tc.train(maxent_tc.read_corpus(corpora / "sina13" / "train.jsonl.xz"))
    labels = [found.label for found in model.classify_many(p for p in pages if "gb/" in p.id)]
    assert len(labels) == 37
    return sum(label in ("财经", "股票", "房产", "科技") for label in labels) / len(labels)


def test_most_finance_pages_get_a_business_label(share_in_business):
    assert share_in_business >= 2 / 3


@pytest.mark.xfail(reason="27 of 37: policy goes to 时政, and sina13 has IT firms under 游戏")
def test_nine_in_ten_finance_pages_get_a_business_label(share_in_business):
    assert share_in_business >= 0.9
