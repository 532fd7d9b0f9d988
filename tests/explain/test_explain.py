import json
import math
import os
import re
import subprocess
import sys
import unicodedata
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document

TEXT = "球队在决赛中夺得冠军，股市上涨"
HOSTILE = '<script>alert("x")</script>\x1b[2J\x9b\r\u202e&amp;'
RECIPES = {
    "default": {},
    "bias": {"template": "template L = label\nfeature word & L = sqrt(count)\nfeature L = 2\n"},
    "slots": {"template": "paper-templates", "smoothing": "gaussian:1"},
    "absolute": {"template": "paper", "smoothing": "absolute", "trainer": "gis", "iterations": 3},
    "jieba": {"recipe": "paper", "iterations": 3},
}


@pytest.mark.parametrize("kind", RECIPES)
def test_contributions_add_up_to_the_log_odds(sample, sample_test, kind):
    if kind == "jieba":
        pytest.importorskip("jieba")
        pytest.importorskip("pluggy")
    model = maxent_tc.train(sample[::2], backend="python", **RECIPES[kind])
    for document in sample_test[::3]:
        found = model.explain(document.body, document.title)
        (first, p), (second, q) = model.classify(document.body, document.title).top(2)
        assert (found.label, found.runner_up) == (first, second)
        assert math.fsum(term.contribution for term in found.terms) == found.score
        assert found.score == pytest.approx(math.log(p / q), abs=1e-4)
        assert sum(term.contribution for term in found.strongest(3)) == pytest.approx(found.score)
        assert ("(bias)" in dict(found.terms)) == (kind == "bias")


def test_the_runner_up_is_found_when_its_probability_rounds_to_zero():
    documents = [Document("甲", label="a"), Document("乙", label="b"), Document("丙", label="c")]
    model = maxent_tc.train(documents, template="paper-frequency", segmenter="spaces")
    found = model.explain("甲 " * 5000 + "丙 " * 100)
    assert sorted(found.prediction.distribution) == [0, 0, 1]
    assert (found.label, found.runner_up) == ("a", "c")


@pytest.fixture(scope="module")
def tiny():
    texts = {"sport": ["篮球", "nba", "篮球 nba"], "money": ["股票", "gdp", "股票 gdp"]}
    return maxent_tc.train([Document(t, label=label) for label in texts for t in texts[label]])


PLAIN_OF = {"篮球": "篮球", "篮\n　　球": "篮球", "&#31726;球": "篮球", "ＮＢＡ": "nba"}
FILLER = st.lists(st.sampled_from(["天", "气", "<b>", "</b>", "<br>", "\r\n", "㈱", "&lt;", "😀"]))


@given(FILLER, st.sampled_from(list(PLAIN_OF)), FILLER)
def test_a_span_is_the_word_as_it_was_written(tiny, before, word, after):
    before, after = "<p>" + "".join(before) + "天", "气" + "".join(after) + "</p>"
    text = before + word + after
    found = tiny.explain(text)
    assert found.label == "sport"
    spans = [span for span in found.spans if span.contribution > 0]
    assert [(span.start, span.text) for span in spans] == [(len(before), word)]


PIECES = st.sampled_from([*PLAIN_OF, "股票", "<p>", "<a href='篮球'>", "\n", " ", "ﬁ", HOSTILE])
TEXTS = st.lists(PIECES | st.text(max_size=3)).map("".join)


@given(TEXTS, TEXTS, st.integers(1, 30))
def test_the_pieces_make_up_the_text(tiny, title, body, limit):
    found, parts = tiny.explain(body, title), {"title": title, "body": body}
    for span in found.spans:
        assert parts[span.part][span.start : span.end] == span.text != ""
    for part, text in parts.items():
        assert "".join(piece for piece, _ in found.pieces(part)) == text
        passage = "".join(piece for piece, _ in found.pieces(part, limit)).strip("…")
        assert passage in text
        assert len(passage) <= limit


def test_a_passage_is_where_the_evidence_is(tiny):
    html = tiny.explain("天" * 500 + "篮球" + "气" * 500).to_html(50)
    assert re.search("…天+<mark[^>]*>篮球</mark>气+…", html)


def test_escapes_and_markup_stay_text():
    documents = [Document("篮球" + HOSTILE, label=HOSTILE), Document("股票", label="<b>")]
    found = maxent_tc.train(documents, normalisers=()).explain("篮球" + HOSTILE, HOSTILE)
    coloured = re.sub("\x1b\\[[0-9;]+m", "", found.to_text(colour=True))
    for text in (str(found), repr(found), found.to_table(100), coloured):
        assert not {unicodedata.category(c) for c in text.replace("\n", "")} & {"Cc", "Cf"}
    page = ElementTree.fromstring(found._repr_html_())
    assert {element.tag for element in page.iter()} == {"div", "p", "b", "mark"}
    assert "".join(page.itertext()).count('<script>alert("x")</script>') == 3


def test_the_command_lists_terms_that_add_up(cli, model, model_path):
    expected = model.explain(TEXT)
    out = cli("explain", model_path, "--text", TEXT, "--top", 3).stdout
    *terms, total = map(float, re.findall(r"[+-]\d+\.\d{3}$", out, re.M))
    assert len(terms) == 4
    assert sum(terms) == pytest.approx(total, abs=0.003)
    assert total == round(expected.score, 3)
    assert "[+" in out
    assert "\x1b" not in out
    lines = cli("explain", model_path, "--json", stdin=f"{TEXT}\n\u0e01\n").stdout.splitlines()
    first, unknown = map(json.loads, lines)
    assert first == {"id": "stdin:1"} | expected.to_dict()
    assert unknown["label"] is None
    assert "--top" in cli("explain", model_path, "--text", TEXT, "--top", 0, status=1).stderr


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_declines(model_path, no_color):
    ours, theirs = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "maxent_tc", "explain", model_path, "--text", TEXT]
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    with open(ours, "rb", 0) as screen, open(theirs, "wb") as terminal:
        subprocess.run(command, stdout=terminal, env=environment, check=True)
        shown = screen.read(4096)
    assert (b"\x1b[" in shown, b"[+" in shown) == (not no_color, bool(no_color))
