"""Label names and descriptions, unlabelled text and word vectors."""

import pickle
import random
import subprocess
import sys
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning, compare, train
from maxent_tc.data import sample_path

DESCRIPTIONS = {"体育": "比赛 球队", "财经": "银行 利率", "科技": "芯片 手机", "健康": "医生 医院"}
UNSEEN = {"摔跤冰壶帆船": "体育", "瘫痪痉挛癫痫": "健康"}


def made_up(labels, seed, first=0x4E00):
    """Texts of ten words. About half are among the label's own sixty, and the rest are anyone's."""
    rng = random.Random(seed)

    def word(label):
        start = first + 60 * (ord(label) - ord("a") + 1) * (rng.random() < 0.5)
        return chr(start + rng.randrange(60))

    return [Document(" ".join(word(label) for _ in range(10)), label=label) for label in labels]


def bodies(documents):
    return [document.body for document in documents]


def accuracy(model, documents):
    answers = zip(model.classify_many(documents), documents, strict=True)
    return sum(found.label == document.label for found, document in answers) / len(documents)


def unseen_labels(model):
    return {text: model.classify(text).label for text in UNSEEN}


@pytest.fixture(scope="module")
def few(sample):
    return [Document(document.title, label=document.label) for document in sample[::3]]


@pytest.fixture
def table(few, tmp_path):
    rows = "".join(f"{document.label},{document.body}\n" for document in few)
    (tmp_path / "few.csv").write_text("label,words\n" + rows, "utf-8")
    return "few.csv"


# Unlabelled text


def test_guessed_labels_never_enter_validation():
    documents, labels = made_up("abcd" * 30, 0), list("abcd" * 30)
    random.Random(0).shuffle(labels)
    shuffled = [replace(d, label=label) for d, label in zip(documents, labels, strict=True)]
    # The labelled texts are in the heap too, as they often are, here with their true labels.
    facts = train(shuffled, unlabelled=made_up("abcd" * 100, 1) + documents).training
    assert facts["documents"] == facts["validation"]["documents"] == 120
    assert facts["validation"]["accuracy"] < 0.38  # chance, and three standard errors
    assert facts["hints"]["unlabelled"]["with"] < 0.38


def test_unlabelled_text_helps(backend):
    documents, test = made_up("abc" * 6, 0), made_up("abc" * 100, 1)
    model = train(documents, backend=backend, unlabelled=bodies(made_up("abc" * 100, 2)))
    assert model.training["hints"]["unlabelled"]["used"]
    assert accuracy(model, test) > accuracy(train(documents), test) + 0.1


@pytest.mark.parametrize("seed", range(3))
def test_unlabelled_text_does_not_harm_an_unbalanced_corpus(seed):
    mix = "a" * 19 + "b"
    documents, test = made_up(mix * 4, seed), made_up(mix * 25, 10)
    model = train(documents, unlabelled=bodies(made_up(mix * 25, 11)))
    assert accuracy(model, test) >= accuracy(train(documents), test) - 0.01


@pytest.mark.parametrize("seed", range(3))
def test_partly_off_topic_text_does_no_harm(seed):
    documents, test = made_up("abc" * 8, seed), made_up("abc" * 100, 10)
    model = train(documents, unlabelled=bodies(made_up("abcxyz" * 80, 11)))
    assert accuracy(model, test) >= accuracy(train(documents), test)


def test_a_large_corpus_is_validated_on_one_split_of_its_own_documents():
    documents = made_up("abc" * 400, 0)
    facts = train(documents, unlabelled=bodies(made_up("abc" * 100, 1))).training
    assert facts["documents"] == 1200
    assert facts["validation"]["documents"] == train(documents).training["validation"]["documents"]
    assert "folds" not in facts


@pytest.mark.parametrize("form", ["txt", "csv", "xlsx", "folder", "generator"])
def test_every_form_of_unlabelled_text_gives_the_same_model(form, tmp_path):
    documents, texts = made_up("ab" * 5, 0), bodies(made_up("ab" * 15, 1))
    given = tmp_path / f"heap.{form}"
    if form == "generator":
        given = iter(texts)
    elif form == "folder":
        given.mkdir()
        for number, text in enumerate(texts):
            (given / f"{number:02}.txt").write_text(text, "utf-8")
    elif form == "xlsx":
        pytest.importorskip("python_calamine")
        book = pytest.importorskip("openpyxl").Workbook()
        for text in ["text", *texts]:
            book.active.append([text])
        book.save(given)
    else:
        given.write_text("\n".join(["text"] * (form == "csv") + texts), "utf-8")
    expected = train(documents, unlabelled=texts)
    assert train(documents, unlabelled=given).to_bytes() == expected.to_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unlabelled": "球队赢得比赛"}, "a path or a list of texts"),
        ({"unlabelled": ["球队赢得比赛"]}, "1 document"),
        ({"unlabelled": []}, "0 document"),
        ({"unlabelled": ["", " "]}, "0 document"),
        ({"unlabelled": ["一", "二"], "recipe": "paper"}, "needs 'auto' smoothing"),
        ({"label_descriptions": {}}, "map each label"),
        ({"label_descriptions": {"体育": " "}}, "no text"),
    ],
)
def test_what_cannot_be_used_is_refused(few, options, message):
    with pytest.raises(MaxentError, match=message):
        train(few, **options)


def test_the_command_reads_a_folder_and_lines_beside_a_table(cli, table, sample_test, tmp_path):
    (tmp_path / "heap").mkdir()
    for number, document in enumerate(sample_test):
        (tmp_path / "heap" / f"{number}.txt").write_text(document.body, "utf-8")
    (tmp_path / "more.txt").write_text("\n".join(d.title for d in sample_test), "utf-8")
    heaps = "--unlabelled", "heap", "--unlabelled", "more.txt"
    done = cli("train", table, "--body-column", "words", *heaps, "-o", "m")
    assert done.stderr.count(f"Unlabelled: {len(sample_test)} documents") == 2
    assert "The unlabelled text: " in done.stdout


@pytest.mark.parametrize("command", [["tune", "-o", "r.json"], ["audit"]])
def test_tune_and_audit_refuse_unlabelled_text(cli, table, command):
    done = cli(*command, table, "--unlabelled", table, status=2)
    assert "unrecognized arguments: --unlabelled" in done.stderr


# Descriptions


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("d.txt", "体育: 比赛 球队\r\n\r\n财经：银行 利率\r\n", "utf-8-sig"),
        ("d.txt", "体育\t比赛 球队\n财经 银行 利率", "utf-16"),
        ("d.md", "# 标签\n- 体育：比赛 球队\n- 财经：银行 利率", "utf-8"),
        ("d.csv", "体育,比赛 球队\n财经,银行 利率", "utf-8"),
        ("d.csv", "体育,比赛,球队\n财经,银行,利率", "utf-8"),
        ("d.csv", "标签,描述\n体育,比赛\n财经,银行 利率\n体育,球队", "utf-8-sig"),
        ("d.csv", "description,label\n比赛 球队,体育\n银行 利率,财经", "utf-8"),
        ("d.csv", "id,label,description\n1,体育,比赛 球队\n2,财经,银行 利率", "utf-8"),
        ("d.json", '{"体育": ["比赛", "球队"], "财经": "银行 利率"}', "utf-8"),
        (
            "d.jsonl",
            '{"label":"体育","description":"比赛 球队"}\n'
            '{"label":"财经","description":"银行 利率"}',
            "utf-8",
        ),
    ],
)
def test_descriptions_as_users_save_them(name, text, encoding, tmp_path):
    if not encoding.startswith("utf-8"):
        pytest.importorskip("chardet")
    (tmp_path / name).write_bytes(text.encode(encoding))
    expected = train(label_descriptions={"体育": "比赛 球队", "财经": "银行 利率"})
    assert train(label_descriptions=tmp_path / name).to_bytes() == expected.to_bytes()


def test_a_described_label_may_have_a_space(tmp_path):
    (tmp_path / "d.txt").write_text("very good: 好吃\nvery bad: 难吃", "utf-8")
    assert set(train(label_descriptions=tmp_path / "d.txt").labels) == {"very good", "very bad"}


def test_descriptions_alone_with_vectors(small_vectors, backend):
    model = train(label_descriptions=DESCRIPTIONS, vectors=small_vectors, backend=backend)
    assert "validation" not in model.training
    assert unseen_labels(model) == UNSEEN


def test_descriptions_alone_say_what_they_lack(cli, tmp_path):
    (tmp_path / "d.txt").write_text("体育: 比赛\n财经: 银行", "utf-8")
    said = cli("train", "--label-descriptions", "d.txt", "-o", "m").stdout
    assert "could not be validated" in said
    assert "only the words of the descriptions" in said
    assert set(unseen_labels(maxent_tc.load(tmp_path / "m")).values()) == {None}


@pytest.mark.parametrize("others", [{}, {"财经": "银行"}])
def test_a_mistyped_label_is_pointed_out_and_never_judged(few, others):
    descriptions = {"体育类": "比赛", **others}
    with pytest.warns(MaxentWarning, match="'体育类'.*did you mean '体育'"):
        model = train(few, label_descriptions=descriptions)
    assert model.training["validation"]["documents"] == len(few)
    with pytest.raises(MaxentError, match=r"'体育类'.*did you mean '体育'"):
        compare(few, label_descriptions=descriptions)


def test_compare_never_tests_a_description(few, sample_test):
    with pytest.warns(MaxentWarning, match="天气"):
        found = compare(few, test=sample_test, label_descriptions={"天气": "下雨"})
    assert len(found.results["default"].predictions) == len(sample_test)
    alone = compare([], "default", test=sample_test, label_descriptions=DESCRIPTIONS)
    answers = train(label_descriptions=DESCRIPTIONS).classify_many(sample_test)
    assert list(alone.results["default"].predictions) == [answer.label for answer in answers]


# Vectors


def test_random_vectors_fall_to_nothing(vectors_extra, tmp_path):
    rng = random.Random(0)
    rows = [[chr(0x4E00 + n), *(f"{rng.gauss(0, 1):.3f}" for _ in range(8))] for n in range(240)]
    (tmp_path / "r.vec").write_text("\n".join(["240 8", *map(" ".join, rows), ""]), "utf-8")
    documents, test = made_up("abc" * 20, 0), made_up("abc" * 100, 1)
    model = train(documents, vectors=tmp_path / "r.vec")
    assert not model.training["hints"]["vectors"]["used"]
    assert accuracy(model, test) == accuracy(train(documents), test)


def test_a_missing_source_says_how_to_get_one_before_reading(vectors_extra, few):
    documents = iter(few * 1000)
    with pytest.raises(MaxentError, match="spacy download zh_core_web_md"):
        train(documents, vectors="missing.vec")
    assert len(list(documents)) > len(few) * 900


def test_the_backends_agree(few, sample_test, small_vectors):
    options = {"vectors": small_vectors, "unlabelled": sample_test}
    slow, fast = (
        train(few, backend=name, label_descriptions=DESCRIPTIONS, **options)
        for name in ("python", "numpy")
    )
    assert slow.training["hints"] == fast.training["hints"]
    for text in [*sample_test, *UNSEEN]:
        expected = slow.classify(text).distribution
        assert fast.classify(text).distribution == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("source", ["small_vectors", "spacy_vectors"])
def test_an_export_knows_words_that_were_in_no_training_text(source, request, cli, few, tmp_path):
    assert not set("".join(UNSEEN)) & set("".join(bodies(few)))
    train(few, vectors=request.getfixturevalue(source)).save(tmp_path / "m")
    cli("export", "m", "-o", "news.pyz")
    script = (
        "import sys; sys.path.insert(0, 'news.pyz'); import news; "
        f"print(ascii([news.classify(text).label for text in {list(UNSEEN)!a}]))"
    )
    said = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], cwd=tmp_path)
    assert said.decode().strip() == ascii(list(UNSEEN.values()))


def test_a_shrunk_model_keeps_and_explains_useful_unseen_terms(few, small_vectors):
    whole = train(few, vectors=small_vectors)
    budget = len(whole.to_bytes()) // 2
    small = train(few, vectors=small_vectors, max_size=budget)
    assert len(small.to_bytes()) <= budget
    assert small.training["terms"] < whole.training["terms"]
    assert unseen_labels(small) == UNSEEN
    assert "摔跤" in str(whole.explain("摔跤"))


@pytest.mark.parametrize(
    "options",
    [
        {"segmenter": "spaces"},
        {"segmenter": "jieba"},
        {"template": "paper-frequency"},
        {"template": "template L = label\nfeature word & L = 1\nfeature word & L = count\n"},
    ],
)
def test_other_segmenters_and_templates(small_vectors, options):
    if options.get("segmenter") == "jieba":
        pytest.importorskip("jieba")
    heap = ["比赛 冠军", "医生 患者", "球队 冠军", "医院 患者"]
    model = train(
        label_descriptions=DESCRIPTIONS, vectors=small_vectors, unlabelled=heap, **options
    )
    assert [model.classify(text).label for text in ("摔跤 帆船", "瘫痪 癫痫")] == ["体育", "健康"]


def test_compare_gives_each_recipe_what_train_would(few, sample_test, small_vectors, backend):
    recipes = {
        "default": "default",
        "same terms": maxent_tc.make_recipe(template="paper-frequency"),
        "fixed": maxent_tc.make_recipe(smoothing="gaussian:10"),
    }
    heap, options = bodies(maxent_tc.read_corpus(sample_path("train")))[1::4], {"backend": backend}
    found = compare(
        few, recipes, test=sample_test, unlabelled=iter(heap), vectors=small_vectors, **options
    )
    for name, recipe in recipes.items():
        extras = {} if name == "fixed" else {"unlabelled": heap, "vectors": small_vectors}
        answers = train(few, recipe, **extras, **options).classify_many(sample_test)
        assert list(found.results[name].predictions) == [answer.label for answer in answers]


# scikit-learn


@pytest.fixture
def estimator():
    pytest.importorskip("sklearn")
    return pytest.importorskip("maxent_tc_plugins.sklearn").MaxentClassifier


def test_the_estimator_clones_and_pickles(estimator, few, sample_test, small_vectors):
    import numpy as np
    from sklearn.base import clone

    heap = np.array([[document.title, document.body] for document in sample_test])
    options = {"vectors": small_vectors, "label_descriptions": DESCRIPTIONS}
    fitted = clone(estimator(unlabelled=heap, **options)).fit(bodies(few), [d.label for d in few])
    assert fitted.model_.to_bytes() == train(few, unlabelled=sample_test, **options).to_bytes()
    assert list(pickle.loads(pickle.dumps(fitted)).predict(list(UNSEEN))) == list(UNSEEN.values())


@pytest.mark.filterwarnings("ignore:no document has the label")
def test_the_estimator_refuses_what_it_cannot_honour(estimator, few, tmp_path):
    (tmp_path / "d.txt").write_text("体肓: 比赛", "utf-8")
    for options, message in [
        ({"label_descriptions": {"体肓": "比赛"}}, "体肓.*the classes are"),
        ({"label_descriptions": tmp_path / "d.txt"}, "体肓.*the classes are"),
        ({"unlabelled": iter(bodies(few))}, "a list or a path"),
    ]:
        with pytest.raises(MaxentError, match=message):
            estimator(**options).fit(bodies(few), [d.label for d in few])
