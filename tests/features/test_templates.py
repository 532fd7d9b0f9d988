"""The template language, against a naive reading of the documents."""

import math
import random
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document, EventCollection
from maxent_tc.backends import load_backend
from maxent_tc.errors import TemplateError
from maxent_tc.features.template.builtin import TEMPLATES
from maxent_tc.features.template.parser import parse_template
from maxent_tc.plugin import limits
from maxent_tc.support.progress import silent
from maxent_tc.training.datasets import count_corpus
from maxent_tc.training.extras import Extras
from maxent_tc.training.featurising import featurise
from maxent_tc.training.plan import plan_for
from maxent_tc.training.terms import choose_terms

TAGS = {"球": "n", "比赛": "v", "运动员": "n", "股票": "n", "涨": "v", "的": "u", "北京": "ns"}
L = "template L = label\n"


def make_document(rng, label, words):
    def text(length):
        chosen = rng.choices(words, [12, 6, 3, 1, 1][: len(words)], k=length)
        return " ".join(f"{word}/{TAGS[word]}" for word in chosen)

    return Document(body=text(rng.choice([3, 12, 45])), title=text(rng.randint(0, 2)), label=label)


def make_corpus():
    rng = random.Random(0)
    topics = {"体育": "球 的 比赛 运动员 北京", "财经": "涨 的 股票 北京", "其他": "的 北京 比赛"}
    labels = [*topics] * 4 + ["体育"]
    return [make_document(rng, label, topics[label].split()) for label in labels]


CORPUS = make_corpus()


def naive_words(document):
    """Every attribute of every word, as docs/templates.md defines it."""
    words = {}
    for text, in_title in ((document.title, True), (document.body, False)):
        start = 0
        for item in text.split():
            term, tag = item.split("/")
            first = SimpleNamespace(
                count=0,
                position="title" if in_title else "body",
                zone="title" if in_title else "lead" if start < 100 else "rest",
                offset=start if in_title else len(document.title) + start,
                pos=tag,
                length=len(term),
                **naive_statistics(term),
            )
            words.setdefault(term, first).count += 1
            start += len(item) + 1
    return words


def naive_statistics(term):
    labels = [document.label for document in CORPUS]
    having = [d.label for d in CORPUS if f" {term}/" in f" {d.title} {d.body}"]
    shares = [having.count(label) / labels.count(label) for label in set(having)]
    entropy = -sum(s / sum(shares) * math.log(s / sum(shares), len(set(labels))) for s in shares)
    idf = math.log((1 + len(CORPUS)) / (1 + len(having))) + 1
    focus = (1 - entropy) * len(having) / (len(having) + 1)
    return {
        "df": len(having),
        "idf": idf,
        "entropy": round(entropy * 16) / 16,
        "rarity": (round(math.sqrt(math.log(len(CORPUS) / len(having))) * 8) / 8) ** 2,
        "focus": math.floor(focus * 16 + 0.5) / 16,
    }


WORDS = [naive_words(document) for document in CORPUS]


def naive_features(words, features, norm=0, bias=0):
    """`features` gives a word's values, by what follows the word in the feature's name."""
    row = {term + end: v for term, word in words.items() for end, v in features(word).items() if v}
    length = sum(abs(value) ** norm for value in row.values()) ** (1 / norm) if norm else 1
    return {name: value / length for name, value in row.items()} | ({"bias": bias} if bias else {})


def feature_values(source, backend, corpus=CORPUS):
    recipe = maxent_tc.make_recipe(template=source, segmenter="tagged")
    template = parse_template(source)
    [data] = count_corpus(
        corpus, [recipe], load_backend(backend), silent, Extras(label_names=False)
    )
    _, terms, events, *_ = featurise(data, plan_for(recipe, choose_terms(data, recipe.cutoff)))
    names = [
        term + end for term in terms.counter.terms(terms.numbers) for end in template.slot_names()
    ]
    names.append("bias")
    offsets, columns, values, _ = events.design.rows
    return [
        {names[columns[i]]: values[i] for i in range(start, end) if values[i]}
        for start, end in pairwise(offsets)
    ]


def assert_features(source, backend, *meaning):
    for found, words in zip(feature_values(source, backend), WORDS, strict=True):
        assert found == pytest.approx(naive_features(words, *meaning), rel=1e-5)


def band(word):
    return min((word.count - 1) // 3, 3)


def test_the_corpus_reaches_every_band_and_zone():
    words = [word for document in WORDS for word in document.values()]
    assert set(map(band, words)) == {0, 1, 2, 3}
    assert {word.zone for word in words} == {"title", "lead", "rest"}
    assert min(word.entropy for word in words) == 0


EXPRESSIONS = {
    "count": lambda w: w.count,
    "offset": lambda w: w.offset,
    "length": lambda w: w.length,
    "df": lambda w: w.df,
    "idf": lambda w: w.idf,
    "entropy": lambda w: w.entropy,
    "rarity": lambda w: w.rarity,
    "focus": lambda w: w.focus,
    "1 + log(count)": lambda w: 1 + math.log(w.count),
    "exp(-offset / 50)": lambda w: math.exp(-w.offset / 50),
    "sqrt(count * idf)": lambda w: math.sqrt(w.count * w.idf),
    "abs(3 - count)": lambda w: abs(3 - w.count),
    "min(count, 4) * max(2, length)": lambda w: min(w.count, 4) * max(2, w.length),
    "1 + 2 * count ^ 2": lambda w: 1 + 2 * w.count**2,
    "(1 + 2) * count": lambda w: 3 * w.count,
    "10 - count - length": lambda w: 10 - w.count - w.length,
    "count / df / 2 * idf": lambda w: w.count / w.df / 2 * w.idf,
    "idf / (count / df)": lambda w: w.idf * w.df / w.count,
    "-count ^ 2": lambda w: -(w.count**2),
    "2 ^ length ** 2": lambda w: 2 ** (w.length**2),
    "count ^ -.5 * 2.5e-1": lambda w: w.count**-0.5 / 4,
}


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_expressions(text, backend):
    source = f"{L}feature word & L = {text}"
    assert_features(source, backend, lambda word: {"": EXPRESSIONS[text](word)})


PLACE = {"title": 3, "lead": 1.5, "rest": 1}
# name: (source, a word's features, norm, bias)
MEANINGS = {
    "default": (
        TEMPLATES["default"],
        lambda w: {
            "": math.sqrt(w.count * w.rarity) * (PLACE | {"title": 2.5})[w.zone] * (0.5 + w.focus)
        },
        2,
    ),
    "equation 12": (TEMPLATES["paper-frequency"], lambda w: {"": w.count}),
    "equations 13 and 14": (
        TEMPLATES["paper-templates"],
        lambda w: {f" & F={'ABCD'[band(w)]}": 1, f" & P={w.position[0].upper()}": 1},
    ),
    "equation 15": (
        TEMPLATES["paper"],
        lambda w: {"": (band(w) + 1) * (3 if w.position == "title" else 1)},
    ),
    "two conditions": (
        L
        + """template N = length {many: 2.., one: 1}
        template T = pos {noun: n ns, rest: other}
        feature word & N & T & L = count""",
        lambda w: {
            f" & N={'one' if w.length == 1 else 'many'}"
            f" & T={'noun' if w.pos[0] == 'n' else 'rest'}": w.count
        },
    ),
    "real ranges, let, l1 and a bias": (
        L
        + """template E = entropy {low: ..0.5, high: 0.5..}
        template O = offset {near: 0..9, far: 10..}
        weight sure(E) = {high: 0.5, low: 2}
        let tf = 1 + log(count)
        feature word & L = tf * sure
        feature L & O & word = tf
        feature L = 0.25
        normalize L1""",
        lambda w: {
            "": (1 + math.log(w.count)) * (2 if w.entropy < 0.5 else 0.5),
            f" & O={'near' if w.offset < 10 else 'far'}": 1 + math.log(w.count),
        },
        1,
        0.25,
    ),
    "as typed on a Chinese keyboard": (
        "\ufeff# 注释\r\ntemplate 类 ＝ label\r\n"
        "template 位置 = zone ｛\r\n 前：title lead，  # 注释\r\n 后：other，\r\n｝\r\n"
        "weight 权（位置）＝｛前：２，后：０｝\r\nfeature　word ＆ 类 = 权\r\nnormalise none",
        lambda w: {"": 0 if w.zone == "rest" else 2},
    ),
}


@pytest.mark.parametrize("name", MEANINGS)
def test_feature_values(name, backend):
    source, *meaning = MEANINGS[name]
    assert_features(source, backend, *meaning)


@pytest.mark.parametrize("name", MEANINGS)
def test_a_saved_model_classifies_with_the_same_features(name, backend):
    source, *meaning = MEANINGS[name]
    options = {"trainer": "gis", "smoothing": "gaussian:1", "iterations": 5, "backend": backend}
    trained = maxent_tc.train(CORPUS, template=source, segmenter="tagged", **options)
    model = maxent_tc.load(trained.to_bytes(), backend)
    contexts = [naive_features(words, *meaning) for words in WORDS]
    events = EventCollection(zip(contexts, (d.label for d in CORPUS), strict=True))
    oracle = maxent_tc.fit(events, **options)
    for prediction, context in zip(model.classify_many(CORPUS), contexts, strict=True):
        assert prediction.probabilities == pytest.approx(oracle.probabilities(context), abs=3e-3)


@pytest.mark.parametrize(
    "text",
    [
        "log(count - 1)",
        "sqrt(1 - count)",
        "(-count) ^ 0.5",
        "count / entropy",
        "min(1 / entropy, 10)",
        "max(log(offset), 0)",
        "exp(-1 / entropy)",
        "min(exp(1000 * count), 1)",
        "min(1e200 * 1e200, count)",
        "1e20 * count",
    ],
)
def test_an_undefined_value_is_an_error_on_every_backend(text, backend):
    with pytest.raises(TemplateError, match=r"line 3, .* undefined or huge"):
        feature_values(f"{L}\nfeature word & L = {text}", backend)


@pytest.mark.parametrize(("times", "power"), [(900, 5), (20_000, 3)])
def test_a_word_repeated_very_often(times, power, backend):
    corpus = [Document(body="球 " * times + "赛", label="a"), Document(body="股 股", label="b")]
    found = feature_values(f"{L}feature word & L = count ^ {power}", backend, corpus)
    assert found == [pytest.approx({"球": times**power, "赛": 1}), {"股": 2**power}]


# @ marks the place that the error must give.
F = "template F = count {A: 1..3, B: 4..}\n"
ERRORS = {
    "template F = count {A: 1..3, @B: 3..}": "ranges of A and B overlap at 3",
    "template F = count {A: 1..9, @D: 11..}": "no range covers count = 10",
    "template F = count {@A: 4..}": "no range covers count = 1..3",
    "template F = offset {A: ..1234566, @B: 1234568..}": "no range covers offset = 1234567",
    "template F = count {A: 1..3, @B: 4..6}": "no range covers count = 7 and above",
    "template F = entropy {A: ..0.2, @B: 0.5..}": "no range covers entropy = 0.2..0.5",
    "template F = count {@A: 3..1}": "holds no value",
    "template F = count {@A: 1..2.5}": "whole number",
    "template F = count {A: 1, @A: 2..}": "'A' appears twice",
    "template F = count {@}": "expected a name",
    "template F = @cuont {A: 1..}": "did you mean 'count'?",
    "template M = @lable": "did you mean 'label'?",
    "template P = @position {T: title}": "covers 'body'",
    "template P = position {T: @titel}": "did you mean 'title'?",
    "template P = zone {T: title, U: lead @title}": "T and U overlap at 'title'",
    "template T = @pos {N: n}": "covers 'other'",
    F + "weight w(@F) = {A: 1}": "lacks F's value B",
    F + "weight w(F) = {A: 1, @C: 2}": "has no value 'C'",
    F + "weight w(@f) = {A: 1}": "did you mean 'F'?",
    F + "weight w(F) = {A: 1,\n  B: @count}": "expected a number",
    F + "feature word & L = @F": "use a weight table",
    F + "@feature word & F": "must involve the label",
    F + "@feature F & L": "only be the one bias",
    "weight w(@L) = {A: 1}": "learnt",
    "let freq = 1\nfeature word & L = 2 * @frek": "did you mean 'freq'?",
    "let @count = 1": "already taken",
    "let x = @x": "unknown name 'x'",
    "let x = @zone": "not a number",
    "let x = @min(count)": "takes 2",
    "let x = @1e999": "expected a number",
    "let x = count +@": "found the end of the line",
    "let x = count @idf": "expected the end of the line",
    "let x = (count\n@let y = 1": "expected ')'",
    "let x = count@.real": "unexpected character '.'",
    "let x = @__import__(os)": "unknown name",
    "feature word & L & @word": "appears twice",
    "feature L\n@feature L": "only be the one bias",
    "@feature L = count": "only be the one bias",
    "@featur word & L": "did you mean 'feature'?",
    "normalise @l3": "unknown norm",
    "normalise l1\n@normalise l2": "only once",
    "@": "no word features",
}


@pytest.mark.parametrize("marked", ERRORS)
def test_an_error_gives_line_column_and_cause(marked):
    before = (L + marked).partition("@")[0].split("\n")
    with pytest.raises(TemplateError) as caught:
        maxent_tc.train(CORPUS, template=L + marked.replace("@", ""))
    assert str(caught.value).startswith(
        f"template line {len(before)}, column {len(before[-1]) + 1}: "
    )
    assert ERRORS[marked] in caught.value.cause


def doubling(times):
    lets = "".join(f"let x{n + 1} = x{n} + x{n}\n" for n in range(times))
    return f"let x0 = count\n{lets}feature word & L = x{times}"


OVER_THE_LIMITS = {
    "characters": ("#" * limits.TEMPLATE_CHARACTERS, "100,000 characters"),
    "brackets": ("let x = " + "(" * 5000, "nests deeper"),
    "calls": ("let x = " + "log(" * 5000, "nests deeper"),
    "signs": ("let x = " + "-" * 5000, "nests deeper"),
    "powers": ("let x = " + "2 ^ " * 5000, "nests deeper"),
    "sums": ("let x = " + "1 + " * 5000, "nests deeper"),
    "doubling": (doubling(40), "2,000 operations"),
    "features": ("feature word & L\n" * 257, "256 features"),
}


@pytest.mark.parametrize("name", OVER_THE_LIMITS)
def test_limits(name):
    source, cause = OVER_THE_LIMITS[name]
    with pytest.raises(TemplateError, match=cause):
        parse_template(L + source)


def test_templates_just_within_the_limits_run(backend):
    assert_features(L + doubling(10), backend, lambda w: {"": 1024 * w.count})
    nested = "abs(" * 49 + "count" + ")" * 49
    assert_features(f"{L}feature word & L = {nested}", backend, lambda w: {"": w.count})
    assert parse_template(L + "feature word & L\n" * 256).slots == 256


SYMBOLS = [
    *"template weight let feature normalise word label count zone pos idf title other".split(),
    *"L F A l2 log min 0 1 3 0.5 1e400 1e300 .. . + - * / ^ & = : , ( ) { } # 球 ，".split(),
    *["\n", "\r", "\0", "\ud800", ""],
]


def parses_or_points_into(source):
    try:
        parse_template(source)
    except TemplateError as error:
        line, column = error.line, error.column
    else:
        return
    lines = source.split("\n")
    assert 1 <= line <= len(lines)
    assert 1 <= column <= len(lines[line - 1]) + 1


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from(SYMBOLS)).map(" ".join))
def test_any_text_parses_or_is_a_template_error(source):
    parses_or_points_into(source)


@settings(max_examples=500)
@given(
    st.sampled_from([meaning[0] for meaning in MEANINGS.values()]),
    st.integers(0, 1000),
    st.integers(0, 6),
    st.sampled_from(SYMBOLS),
)
def test_a_damaged_template_parses_or_is_a_template_error(source, place, removed, inserted):
    place %= len(source)
    parses_or_points_into(source[:place] + inserted + source[place + removed :])


LEAVES = st.sampled_from(["count", "offset", "length", "df", "entropy", "0.5", "2.0"])
FORMS = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "min({}, {})", "max({}, {})"]
FORMS += ["sqrt({})", "log({})", "abs({})", "-{}"]


@settings(max_examples=120)
@given(
    st.recursive(
        LEAVES,
        lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
        max_leaves=8,
    )
)
def test_random_expressions_mean_what_they_do_in_python(backend, text):
    source = f"{L}feature word & L = {text}"
    try:
        wanted = [
            naive_features(words, lambda w: {"": eval(text, vars(math) | vars(w))})
            for words in WORDS
        ]
    except (ArithmeticError, ValueError):
        with pytest.raises(TemplateError, match="undefined"):
            feature_values(source, backend)
    else:
        assert feature_values(source, backend) == [pytest.approx(row, rel=1e-5) for row in wanted]


@pytest.mark.parametrize("value", ["1e-38", "1e-320\nnormalise l1", "exp(-700)\nnormalise l2"])
def test_a_vanishing_feature_counts_as_zero(sample, backend, value):
    template = f"template L = label\nfeature word & L = {value}\n"
    model = maxent_tc.train(sample[:8], template=template, backend=backend)
    prediction = maxent_tc.load(model.to_bytes(), backend).classify(sample[0].body)
    assert prediction.probability == pytest.approx(1 / len(model.labels))
