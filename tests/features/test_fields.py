"""Further fields, categories, and the template statements that need no plugin."""

import csv
import dataclasses
import json
import pickle
import random
import re
import subprocess
import sys

import pytest

import maxent_tc
from maxent_tc import Document
from maxent_tc.errors import CorpusError, MaxentWarning, RecipeError, TemplateError

WORDS = "template L = label\nfeature word & L = count\nnormalise l2\n"
DESKS = {"电话": "甲", "网页": "乙", "门店": "丙"}


@pytest.fixture(params=["python", "numpy"])
def backend(request):
    if request.param == "numpy":
        pytest.importorskip("numpy")
    return request.param


def noise(rng, size):
    return "".join(chr(0x5000 + rng.randrange(300)) for _ in range(size))


def table(kind, seed, rows=90, size=300):
    rng = random.Random(seed)
    return [
        Document(noise(rng, size), label=label, **{kind: {"渠道": value}})
        for value, label in list(DESKS.items()) * (rows // 3)
    ]


def features(template, body, title="", **options):
    steps = maxent_tc.document_steps("default", body, title, template=template, **options)
    return {feature.name.removesuffix(" & L"): feature.value for feature in steps.features}


def test_a_document_copies_and_checks_its_fields():
    given = {"备注": "加急"}
    document = Document("正文", fields=given, categories={"等级": 3})
    given.clear()
    assert (document.fields, document.categories) == ({"备注": "加急"}, {"等级": "3"})
    assert {pickle.loads(pickle.dumps(document))} == {document}
    with pytest.raises(TypeError):
        document.fields["备注"] = ""
    for wrong in (["a"], {"a": None}, {"": "a"}, {"title": "a"}):
        with pytest.raises(CorpusError):
            Document("正文", fields=wrong)


@pytest.mark.parametrize("kind", ["fields", "categories"])
@pytest.mark.parametrize("options", [{}, {"max_size": "4KB"}, {"trainer": "gis"}])
def test_a_third_column_decides_beside_a_long_body(kind, options, backend):
    size = 40 if "trainer" in options else 300
    trained = maxent_tc.train(table(kind, 1, size=size), backend=backend, **options)
    model, test = maxent_tc.load(trained.to_bytes(), backend), table(kind, 2, 30, size)
    assert getattr(model, kind) == ("渠道",)
    assert maxent_tc.evaluate(model, test).accuracy == 1
    other = maxent_tc.load(trained.to_bytes(), "python")
    for document, found in zip(test, model.classify_many(test), strict=True):
        assert other.classify(document).distribution == pytest.approx(found.distribution, abs=1e-4)


def test_explain_and_inspect_name_a_category_and_show_a_field():
    model = maxent_tc.train(table("categories", 1))
    assert model.explain(table("categories", 2)[0]).terms[0].term == "category 渠道=电话"
    assert maxent_tc.inspect(model).telling_terms["甲"][0].term == "category 渠道=电话"
    assert model.classify(Document("", categories={"渠道": "网页"})).label == "乙"
    found = maxent_tc.train(table("fields", 1)).explain(table("fields", 2)[0])
    assert "渠道: [+电话]" in found.to_text()


def test_a_missing_or_unknown_name_gets_one_warning():
    model = maxent_tc.train(table("fields", 1, size=20))
    with pytest.warns(MaxentWarning, match="trained with the field '渠道'") as caught:
        list(model.classify_many(["电话"] * 3000))
    assert len(caught) == 1
    known = Document("", fields={"渠道": "电话"})
    more = Document("", fields={"渠道": "电话", "备注": "网页网页"})
    with pytest.warns(MaxentWarning, match="not trained with the field '备注'") as caught:
        assert model.classify(more) == model.classify(more) == model.classify(known)
    assert len(caught) == 1
    plain = maxent_tc.train([Document("电话", label="甲"), Document("网页", label="乙")])
    with pytest.warns(MaxentWarning, match="not trained with the category '省'"):
        assert plain.classify(Document("电话", categories={"省": "湘"})) == plain.classify("电话")


@pytest.mark.parametrize("kind", ["fields", "categories"])
def test_rows_that_differ_only_in_a_third_column_are_near_copies(kind, backend):
    rows = table(kind, 1, 30, 100)
    same = [dataclasses.replace(row, body=rows[n // 3].body) for n, row in enumerate(rows)]
    figures = maxent_tc.train([*same, same[0]], backend=backend).training
    assert (figures["copies"], figures["near_copies"]) == (1, 20)


def test_a_category_seen_once_is_not_in_the_model(backend):
    rows = [*table("categories", 1, 9, 5), Document("好", label="甲", categories={"渠道": "张三"})]
    terms = maxent_tc.train(rows, backend=backend).parameters.vocabulary.terms
    assert [term for term in terms if "=" in term] == sorted(f"category 渠道={v}" for v in DESKS)


def test_unlabelled_texts_keep_their_fields(backend):
    unlabelled = table("categories", 3, size=20)
    model = maxent_tc.train(table("categories", 1, 30, 20), backend=backend, unlabelled=unlabelled)
    assert maxent_tc.evaluate(model, table("categories", 2, 30, 20)).accuracy == 1


def test_a_template_weighs_fields_and_categories(backend):
    template = """
    template L = label
    template F = field {T: title, N: "备 注", B: other}
    weight w(F) = {T: 3, N: 5, B: 1}
    feature word & L = count * w
    feature category 省 & L = 7
    feature category & L = 0.5
    feature L = characters
    """
    one = Document(
        "a b c", "a", "甲", fields={"备 注": "a b d"}, categories={"省": "湘", "级": "1"}
    )
    rows = [one, Document("e", label="乙")]
    options = {"template": template, "segmenter": "spaces", "cutoff": 1, "backend": backend}
    featuriser = maxent_tc.train(rows, **options).featuriser.on(
        maxent_tc.plugin.load_backend(backend)
    )
    row = featuriser.row(one.title, one.body, [one])
    assert {featuriser.term_of(column): value for column, value in row.items()} == {
        **{"a": 9, "b": 10, "c": 1, "d": 5},
        **{"category 省=湘": 7, "category 级=1": 0.5, "document characters 1": 11},
    }
    with pytest.raises(RecipeError, match="names the category '省份'"):
        maxent_tc.train(rows, **options | {"template": template.replace("省", "省份")})


def test_lists_bands_and_ngrams():
    template = WORDS + (
        'list 怒 = {退款, 退款啊 "3·15"\n VIP}\nfeature 怒 & L = count\n'
        "template S = characters {short: ..5, long: 6..}\nfeature S & L = 2\nngrams 3\n"
    )
    found = features(template, "退款啊，3·15 vips", "ＶＩＰ")
    assert (found["list 怒"], found["document S=long"]) == (3, 2)
    assert "退款啊" in found
    beside = features(WORDS.replace("l2", "none") + "ngrams 1..2\n", "北京 好", segmenter="spaces")
    assert beside == {"北京": 1, "北": 1, "京": 1, "好": 1}


@pytest.mark.parametrize(
    ("pattern", "text", "matches"),
    [
        ("phone", "１３８００１３８０００或010-12345678，不是213800138000", 2),
        ("url", "见HTTP://a.cn/x和www.b.com", 2),
        ("email", "写给a.b@c.cn，@某人", 1),
        ("number", "3.14和1,000", 2),
        (r'"[A-Z]{2}\d+"', "AB12，cd3，e4", 2),
        ('"好[！？]$"', "好！好？", 1),
        ('"(a+)+b"', "a" * 20_000, 0),
    ],
    ids=lambda value: str(value)[:12],
)
def test_patterns_count_their_matches(pattern, text, matches):
    found = features(f"{WORDS}pattern p = {pattern}\nfeature p & L = count\n", text)
    assert found.get("pattern p", 0) == matches


def test_patterns_find_what_re_finds():
    rng = random.Random(0)

    def pattern(depth):
        if not depth:
            return rng.choice(["1", "2", "3", ".", "[12]", "[^1]"])
        a, b = pattern(depth - 1), pattern(rng.randrange(depth))
        repeat = rng.choice(["*", "+", "?", "{2}", "{1,3}", "{2,}", "{,2}"])
        return rng.choice([a + b, f"({a}|{b})", f"(?:{a}){repeat}{b}", f"{b}({a}){repeat}"])

    for _ in range(60):
        source = rng.choice(["", "^"]) + pattern(3) + rng.choice(["", "$"])
        template = f'{WORDS}pattern p = "{source}"\nfeature p & L\n'
        for _ in range(4):
            text = "".join(rng.choices("123", k=rng.randint(1, 7)))
            assert ("pattern p" in features(template, text)) == bool(re.search(source, text))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (r'pattern p = "(a)\1"', "column 17: in the pattern p, a back-reference"),
        ('pattern p = "(?=a)"', "look-around"),
        ('pattern p = "(a{99}){99}"', "over the limit"),
        ('pattern p = "a((){999999}){999999}"', "over the limit"),
        ('pattern p = "a*"', "matches an empty text"),
        ('pattern p = "[a"', "unterminated"),
        ('pattern p = "a', "not closed"),
        ("pattern p = fone", "did you mean 'phone'"),
        ("pattern p = url", "no feature uses p"),
        ("list p = {}", "expected a word"),
        ("list p = {a}\nfeature p & word & L", "a feature of their own"),
        ("feature category & L = idf", "idf describes a word"),
        ("ngrams 2..9", "1 to 6"),
    ],
)
def test_faults_are_named(statement, cause):
    with pytest.raises(TemplateError, match=cause):
        maxent_tc.make_recipe(template=f"{WORDS}{statement}\n")


def run_bare(*arguments):
    command = [sys.executable, "-I", "-S", *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, check=True)
    return [json.loads(line)["label"] for line in done.stdout.splitlines()]


def test_an_export_has_patterns_and_lists(tmp_path):
    template = maxent_tc.make_recipe().template + (
        "list 果 = {苹果, 香蕉, 葡萄}\npattern tel = phone\n"
        'pattern 单 = "#\\d{11}号|[a-z]{2}-\\d+"\n'
        "feature 果 & L\nfeature tel & L\nfeature 单 & L\n"
    )
    rng = random.Random(1)
    rows = [
        Document(noise(rng, 30) + ending, label=label)
        for n in range(20)
        for label, ending in [
            ("果", ["苹果", "香蕉"][n % 2]),
            ("话", f"138{rng.randrange(10**7, 10**8)}"),
            ("单", f"ab-{rng.randrange(10**10, 10**11) * 10}"),
            ("无", f"{rng.randrange(10**11, 10**12)}" * (n % 2)),
        ]
    ]
    maxent_tc.export(maxent_tc.train(rows, template=template), tmp_path / "m.pyz")
    texts = [f"--text={noise(rng, 30)}{end}" for end in ("葡萄", "15912345678", "zz-7", "")]
    assert run_bare(tmp_path / "m.pyz", *texts) == ["果", "话", "单", "无"]


@pytest.mark.parametrize(
    ("kind", "option"), [("fields", "--body-column"), ("categories", "--category-column")]
)
def test_the_commands_and_an_export_find_the_third_column(kind, option, tmp_path):
    def command(*arguments):
        line = [sys.executable, "-m", "maxent_tc", *map(str, arguments)]
        return subprocess.run(line, capture_output=True, check=True, encoding="utf-8")

    train, test, model = (tmp_path / name for name in ("train.csv", "test.csv", "m.model"))
    for path, seed in (train, 1), (test, 2):
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = [(d.label, d.body, getattr(d, kind)["渠道"]) for d in table(kind, seed)]
            csv.writer(file).writerows([("label", "问题", "渠道"), *rows])
    command("train", train, "-o", model, "--body-column", "问题", option, "渠道")
    assert json.loads(command("evaluate", model, test, "--json").stdout)["accuracy"] == 1
    command("export", model, "-o", tmp_path / "m.pyz")
    assert run_bare(tmp_path / "m.pyz", test) == list(DESKS.values()) * 30
    assert command("classify", model, "--text", "abc").stderr.count("trained with the") == 1


def test_a_category_tells_form_letters_apart(backend):
    desks = {"电话": "客服", "网页": "技术"}
    documents = [
        Document(f"第{n}号工单，请处理", categories={"渠道": channel}, label=desk)
        for n in range(20)
        for channel, desk in desks.items()
    ]
    model = maxent_tc.train(documents, backend=backend)
    for channel, desk in desks.items():
        found = model.classify(Document("第99号工单，请处理", categories={"渠道": channel}))
        assert found.label == desk
        assert found.probability > 0.7
