"""What counts as the same text: for splits, for learning, and for what a model reveals."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document, evaluate, train

SECRET = "我是翟鑫淼，住在榆荫巷，邮箱zhaixinmiao，请尽快给我退款谢谢"
PIECES = {"翟鑫", "鑫淼", "榆荫", "荫巷", "zhaixinmiao"}


def noise(rng, size):
    return "".join(chr(0x4E00 + rng.randrange(400)) for _ in range(size))


def reviews(rng, count):
    """One character gives the label away, and is right four times in five."""
    labels = [rng.choice("好差") for _ in range(count)]
    signs = [label if rng.random() < 0.6 else rng.choice("好差") for label in labels]
    bodies = [noise(rng, 6) + sign + noise(rng, 6) for sign in signs]
    return [Document(body, label=f"{c == '好'}") for body, c in zip(bodies, labels, strict=True)]


def copied(documents, change):
    return [replace(d, **change(turn)) for d in documents for turn in range(3)]


def changes(rng):
    return {
        "category": lambda turn: {"categories": {"渠道": rng.choice("甲乙丙丁戊己庚辛")}},
        "field": lambda turn: {"fields": {"备注": noise(rng, 15)}},
        "title": lambda turn: {"title": noise(rng, 15)},
        "constant field": lambda turn: {"fields": {"备注": "请联系客服"}},
        "nothing": lambda turn: {},
    }


@pytest.mark.parametrize("case", ["category", "field", "title"])
def test_rows_with_one_body_stay_on_one_side_of_every_split(case, backend):
    rng = random.Random(0)
    documents = copied(reviews(rng, 150), changes(rng)[case])
    model = train(documents, backend=backend, precision=0.6)
    assert model.training["validation"]["documents"] == (150 if case == "category" else 450)
    assert model.training["validation"]["accuracy"] < 0.88
    [result] = maxent_tc.compare(documents, "default", backend=backend).results.values()
    assert result.accuracy < 0.88


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from(["category", "constant field", "nothing"]))
def test_what_says_nothing_moves_validation_by_no_more_than_its_interval(seed, case):
    rng = random.Random(seed)
    documents = reviews(rng, 200)
    low, high = train(documents).training["accuracy_interval"]
    found = train(copied(documents, changes(rng)[case])).training["validation"]["accuracy"]
    assert low <= found <= high


@pytest.mark.parametrize("segmenter", ["chars", "spaces"])
@pytest.mark.parametrize("codes", ["500 503 404 403", "timeout denied missing locked"])
def test_form_letters_keep_what_tells_their_labels_apart(codes, segmenter, backend):
    rng, labels = random.Random(1), dict(zip(codes.split(), "aabc", strict=True))
    documents = [
        Document(
            f"系统提示 错误码 {code} ，订单 {rng.randrange(10**8)} 无法处理", label=labels[code]
        )
        for code in rng.choices(list(labels), k=400)
    ]
    if segmenter == "chars":
        documents = [replace(d, body=d.body.replace(" ", "")) for d in documents]
    model = train(documents[:300], backend=backend, segmenter=segmenter)
    assert evaluate(model, documents[300:]).accuracy == 1


def test_one_body_under_many_titles_keeps_their_pairs(sample, backend):
    documents = [Document("见附件", d.title + d.body, d.label) for d in sample]
    assert "球队" in terms(train(documents, backend=backend))


def terms(model):
    return set(model.parameters.vocabulary.terms)


WAYS_IN = {
    "once": lambda d: [d],
    "copies": lambda d: [d] * 9,
    "numbered": lambda d: [replace(d, body=f"{d.body}{n}") for n in range(30)],
    "categories": lambda d: [replace(d, categories={"渠道": c}) for c in "甲乙"],
    "fields": lambda d: [
        replace(d, fields={"备注": noise(random.Random(n), 60)}) for n in range(30)
    ],
    "labels": lambda d: [replace(d, label=label) for label in ("体育", "财经") * 4],
}


@pytest.mark.filterwarnings("ignore:.*the model was trained with")
@pytest.mark.parametrize("way", WAYS_IN)
def test_a_longer_term_needs_two_different_texts(way, sample, model, backend):
    secrets = WAYS_IN[way](Document(SECRET, label="财经"))
    trained = train(sample + secrets, backend=backend)
    assert "翟" in terms(trained)
    assert not PIECES & terms(trained)
    assert not PIECES & terms(model.update(secrets + sample, backend=backend))
    pool = [d.body for d in sample] + [d.body for d in secrets]
    assert not PIECES & terms(train(sample[::14] + secrets[:1], unlabelled=pool, backend=backend))


def test_two_different_texts_let_a_term_in(sample, backend):
    two = [Document(SECRET, label="财经"), Document("榆荫巷的球场关门了", label="体育")]
    assert PIECES & terms(train(sample + two, backend=backend)) == {"榆荫", "荫巷"}


def test_a_cutoff_reaches_unlabelled_text(sample, backend):
    pool = [f"{d.body}{word}" for d, word in zip(sample, ["翟鑫"] * 2 + ["榆荫"] * 3, strict=False)]
    names = {d.label: d.body for d in sample}  # one document a label, so that nothing is tried
    documents = [Document(f"今天新闻{body}", label=label) for label, body in names.items()]
    model = train(documents, unlabelled=pool, cutoff=3, backend=backend)
    assert PIECES & terms(model) == {"榆荫"}
