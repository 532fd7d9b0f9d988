"""The fast paths for one text give what the plain definitions give."""

import functools
import math
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document
from maxent_tc.explain.spans import Tokens, tokens_of
from maxent_tc.features.documents import DocumentCounter
from maxent_tc.runtime.flatten import why_not_flat

pytestmark = pytest.mark.filterwarnings("ignore::maxent_tc.MaxentWarning")

FRAGMENTS = [*"球队银行的𠀀¶§\ud800\0，aZＡé1 \n", "我们", "<p>", "&amp;", "&fjlig;", "ＮBa", "nba"]
fields = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
# These end close to the 100th character, where the lead gives way to the rest.
bodies = fields | st.builds(lambda size, tail: "长" * size + tail, st.integers(94, 101), fields)
TEXTS = {
    "体育": ["我们的球队，nba", "球队 a 长长", "nba球1𠀀"],
    "财经": ["银行的z&1", "银行é，我们", "长银行 a"],
    "其他": ["的的队行", "1 1 aa", "长队"],
}
RULE = "template L = label\nfeature word & L = count ^ 0.5 * rarity\n"
OPTIONS = {
    "default": {},
    "stopwords": {"stopwords": ["的", "我们", "nba", "，", "为什么", "1a"]},
    "several labels": {"multi_label": True},
    "unwrapped": {"normalisers": ["html", "unwrap", "fold"]},
    "unfolded": {"normalisers": ["unwrap"]},
    "folded first": {"normalisers": ["fold", "html", "unwrap"]},
    "a logarithm": {"template": RULE.replace("count ^ 0.5", "(1 + log(count))")},
    "no norm": {"template": RULE},
    "l1": {"template": RULE + "normalise l1\n"},
}


@pytest.fixture(params=["python", "numpy", "numba"])
def backend(request):
    if request.param != "python":
        for module in ("pluggy", "scipy", request.param):
            pytest.importorskip(module)
    return request.param


@functools.cache
def trained(kind, backend):
    documents = [Document(text, label=label) for label in TEXTS for text in TEXTS[label]]
    model = maxent_tc.train(documents, backend="python", cutoff=1, **OPTIONS[kind])
    return maxent_tc.load(model.to_bytes(), backend)


@pytest.mark.parametrize("kind", OPTIONS)
@given(title=fields, body=bodies)
@example(title="", body="")
@example(title="nba", body="")
@example(title="a", body="长" * 99 + "nba球")
@example(title="", body="球队" * 2000)
def test_every_path_equals_the_plain_model(backend, kind, title, body):
    model = trained(kind, backend)
    featuriser = model.featuriser
    # A segmenter that is not the built-in one is always counted token by token.
    plain = replace(model.extractor, segmenter=replace(model.extractor.segmenter))
    counter = DocumentCounter(plain, model.template, featuriser.vocabulary.terms, featuriser.xp)
    block = counter.count([(title, body)])
    row, (evidence,) = featuriser.rows(block), featuriser.each_evidence(block)
    scores = model.linear_model.scores(dict(zip(row.columns, row.values, strict=True)))
    expected = model.header.calibration.distribution(scores, evidence)
    for found in (model.classify(body, title), *model.classify_many([Document(body, title)])):
        assert found.distribution == pytest.approx(expected, abs=1e-4)
        assert found.known_share == pytest.approx(evidence.known_share)
    assert model.explain(body, title).prediction == model.classify(body, title)


@pytest.mark.parametrize("kind", OPTIONS)
def test_no_ordinary_option_leaves_the_fast_path(backend, kind):
    model = trained(kind, backend)
    assert why_not_flat(model.featuriser, model.linear_model) is None


@given(text=fields)
def test_characters_pull_as_their_tokens_do(text):
    extractor = maxent_tc.make_recipe().extractor()
    fast, plain = tokens_of(text, extractor), Tokens(text, extractor)
    assert sorted(fast.terms()) == sorted(plain.terms())
    shares = {term: math.sin(n) for n, term in enumerate(plain.terms()) if n % 5}
    for found, expected in zip(fast.units(shares), plain.units(shares), strict=True):
        assert list(found) == pytest.approx(list(expected))
