"""Training and classifying through the public functions, and every recipe option."""

import json
import math
import pickle
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, Recipe, make_recipe

SPORT = ["球队 赢得 比赛", "球员 进球 了", "教练 称赞 球队", "比赛 最后 进球", "球迷 观看 比赛"]
MONEY = ["股票 价格 上涨", "银行 降低 利率", "基金 买入 股票", "利率 影响 股价", "银行 发行 基金"]
TEN = [Document(text, label="体育") for text in SPORT]
TEN += [Document(text, label="财经") for text in MONEY]
COUNTS = "template L = label\nfeature word & L = count\n"


@pytest.fixture(scope="module")
def small(backend):
    return maxent_tc.train(TEN, backend=backend)


def train(documents=TEN, **options):
    return maxent_tc.train(documents, backend="python", **options)


def sport(model, text="球队 银行"):
    return model.classify(text).probabilities["体育"]


def test_ten_documents_are_enough(small):
    assert small.labels == ("体育", "财经")
    assert [p.label for p in small.classify_many(TEN)] == [d.label for d in TEN]
    assert small.classify("球员参加比赛").label == "体育"
    assert small.classify("", title="银行股票").label == "财经"
    assert 0.5 < sport(small, "球") < 1
    assert sport(small, "银行") < sport(small, "球队 银行") < sport(small, "球队")


def test_the_sample_is_learnt(model, sample_test):
    assert maxent_tc.evaluate(model, sample_test).accuracy > 2 / len(model.labels)


def test_a_prediction_is_a_distribution(small):
    prediction = small.classify("股票上涨")
    assert sum(prediction.probabilities.values()) == pytest.approx(1)
    assert prediction.top(1) == [("财经", prediction.probability)]
    assert [label for label, _ in prediction.top(9)] == ["财经", "体育"]
    with pytest.raises(MaxentError, match="1 or more"):
        prediction.top(0)


def test_a_title_outweighs_the_body(small):
    assert small.classify("银行", title="球队").label == "体育"
    assert small.classify("球队", title="银行").label == "财经"


@pytest.mark.parametrize(
    "text",
    ["", " \n", "，。！", "龘靐 齉", "zzz qqq", "한국어", "<p></p>", "\0\ud800", "龘 " * 300],
)
def test_empty_or_wholly_unknown_text_gets_no_label(small, text):
    for prediction in (small.classify(text), *small.classify_many([text, Document("", text)])):
        assert (prediction.label, prediction.known_share) == (None, 0)
        assert sum(prediction.distribution) == pytest.approx(1)


def test_known_share_counts_terms():
    model = train(segmenter="spaces")
    assert model.classify("球队 球队 比赛 火星").known_share == 0.75


def test_a_threshold_withholds_only_the_label(small):
    (free,) = small.classify_many(["球"])
    for offset, label in ((-0.001, "体育"), (0.001, None)):
        threshold = free.probability + offset
        assert small.classify("球", threshold=threshold).label == label
        (held,) = small.classify_many(["球"], threshold=threshold)
        assert held == free._replace(label=label, chosen=(label,) if label else ())


@pytest.mark.parametrize("threshold", [-0.1, 90, math.nan, "0.5"])
def test_a_threshold_must_be_a_probability(small, threshold):
    with pytest.raises(MaxentError, match="from 0 to 1"):
        small.classify("球", threshold=threshold)
    with pytest.raises(MaxentError, match="from 0 to 1"):
        small.classify_many(["球"], threshold=threshold)


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([], "no documents"),
        (TEN[:5], "only one label, '体育'"),
        ([*TEN[:5], replace(TEN[5], weight=0)], "only one label, '体育'"),
        ([*TEN, Document("无")], "number 11 has no label"),
        ([*TEN, Document("无", label=" ", id="a.txt")], "a.txt has no label"),
        ([Document("", label="甲"), Document(" ", label="乙")], "empty"),
        ("news/", "read_corpus"),
        (Path("news"), "read_corpus"),
        (None, "iterable of documents"),
        (TEN[0], "iterable of documents"),
        ([("正文", "标题", "甲")], "Document.* not a tuple"),
    ],
)
def test_unusable_training_data_names_the_cause(backend, documents, cause):
    with pytest.raises(MaxentError, match=cause):
        maxent_tc.train(documents, backend=backend)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"body": None}, "must be strings"),
        ({"label": ["甲", "乙"]}, "give it as labels="),
        ({"label": math.nan}, "give a string"),
        ({"weight": -1}, "0 or more"),
        ({"weight": math.nan}, "0 or more"),
    ],
)
def test_a_bad_document_names_the_cause(fields, cause):
    with pytest.raises(MaxentError, match=cause):
        Document(**{"body": "正文"} | fields)


def test_a_generator_trains_the_same_model_as_a_list(backend, sample):
    once = maxent_tc.train((document for document in sample), backend=backend)
    assert once.to_bytes() == maxent_tc.train(sample, backend=backend).to_bytes()


@pytest.mark.parametrize("choice", ["auto", "python"])
def test_classify_many_streams_in_order(choice):
    model = maxent_tc.load(train().to_bytes(), choice)
    endless = ("球队" * 50 if number % 3 else "银行" * 50 for number in count())
    labels = [prediction.label for prediction in islice(model.classify_many(endless), 1500)]
    assert labels == ["财经", "体育", "体育"] * 500
    assert list(model.classify_many([])) == []


def test_a_classifier_can_go_to_another_process(small):
    assert sport(pickle.loads(pickle.dumps(small))) == pytest.approx(sport(small), abs=1e-4)


def test_a_weight_counts_a_document_that_many_times():
    options = {"template": COUNTS, "smoothing": "gaussian:1"}
    weighted = train([replace(TEN[0], weight=3), *TEN[1:]], **options)
    assert sport(weighted) == pytest.approx(sport(train(TEN[:1] * 2 + TEN, **options)), abs=0.002)


def test_label_weights_move_the_boundary():
    documents = [Document("同", label="体育")] * 3 + [Document("同", label="财经")]
    for weights, share in ((None, 0.75), ("balanced", 0.5), ({"财经": 9}, 0.25)):
        # The default template gives no value to a term that every document has.
        model = train(
            documents, template="paper", trainer="gis", smoothing="none", label_weights=weights
        )
        assert sport(model, "同") == pytest.approx(share, abs=0.005)


def test_text_options_decide_the_terms():
    def vocabulary(**options):
        extra = Document("ＮＢＡ 的/uj", label="体育")
        return set(
            train(
                [*TEN, extra], label_names=False, **{"segmenter": "tagged", "cutoff": 1} | options
            ).parameters.vocabulary.terms
        )

    everything = vocabulary()
    assert everything == {*" ".join(SPORT + MONEY).split(), "nba", "的"}
    assert everything ^ vocabulary(normalisers=[]) == {"nba", "ＮＢＡ"}
    assert everything - vocabulary(pos_filter=True) == {"的"}
    assert everything - vocabulary(stopwords=["比赛"]) == {"比赛"}
    assert everything - vocabulary(cutoff=None) == everything - vocabulary(cutoff=2) - {"的", "了"}
    assert vocabulary(cutoff=3) == {"比赛"}


def test_a_user_dictionary_travels_with_the_model(tmp_path):
    pytest.importorskip("pluggy")
    pytest.importorskip("jieba")
    path = tmp_path / "words.txt"
    path.write_text("蓝鲸Ｘ战队 100 n\n", encoding="utf-8")
    data = train(
        [*TEN, Document("蓝鲸x战队获胜", label="体育")], recipe="paper", user_dict=path
    ).to_bytes()
    path.unlink()
    model = maxent_tc.load(data)
    assert "蓝鲸x战队" in model.parameters.vocabulary.terms
    assert model.classify("蓝鲸X战队").label == "体育"


def test_a_template_is_a_name_a_file_or_text(tmp_path):
    (tmp_path / "counts.tpl").write_text(COUNTS)
    choices = ["paper-frequency", tmp_path / "counts.tpl", str(tmp_path / "counts.tpl"), COUNTS]
    answers = {sport(train(template=choice)) for choice in choices}
    assert len(answers) == 1
    assert sport(train()) not in answers


def test_a_prior_softens_the_answers():
    def sureness(smoothing):
        return sport(train(template=COUNTS, trainer="gis", smoothing=smoothing), "球队")

    assert 0.5 < sureness("gaussian:0.01") < sureness("gaussian:1") < sureness("none")


def test_discounting_makes_features_of_unseen_pairs():
    def features(smoothing):
        model = train(segmenter="spaces", template=COUNTS, trainer="gis", smoothing=smoothing)
        return sum(map(bool, model.parameters.weights)) / len(model.parameters.vocabulary.terms)

    assert (features("none"), features("absolute")) == (1, 2)  # no word is under both labels


@pytest.mark.parametrize("trainer", ["dual", "gis", "iis"])
def test_iterations_and_tolerance_stop_training(trainer):
    def iterations(**options):
        steps = []
        train(trainer=trainer, progress=steps.append, **options)
        return sum(step.stage == "training" for step in steps)

    assert iterations(iterations=7, tolerance=0) == 7
    assert iterations(iterations=7, tolerance=1e6) == 1


def test_validation_is_on_documents_held_out():
    # Each text is one word of its own, so a model can only be right about those it has seen.
    documents = [Document(f"词{chr(0x4E00 + n)}", label="甲乙"[n % 2]) for n in range(100)] * 2
    fixed = {"segmenter": "spaces", "smoothing": "gaussian:10", "cutoff": 1}
    assert "validation" not in train(documents, **fixed).training
    for model in (
        train(documents, validate=True, **fixed),
        train(documents, segmenter="spaces", cutoff=1),
    ):
        assert model.training["validation"]["documents"] == 100
        assert model.training["validation"]["accuracy"] <= 0.6
        with pytest.warns(maxent_tc.MaxentWarning, match="trained on"):
            assert maxent_tc.evaluate(model, documents).accuracy == 1


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"recipe": "papr"}, "did you mean 'paper'"),
        ({"recipe": {"cutoff": 2}}, "a name, a path or a Recipe"),
        ({"backend": "pyton"}, "did you mean 'python'"),
        ({"normalisers": ["fodl"]}, "did you mean 'fold'"),
        ({"normalisers": "fold"}, "normalisers cannot be"),
        ({"segmenter": "char"}, "did you mean 'chars'"),
        ({"segmenter": ["chars"]}, "segmenter cannot be"),
        ({"segmenter": "spaces", "normalisers": ["unwrap"]}, "would join words"),
        ({"pos_filter": True}, "no POS tags"),
        ({"user_dict": ["词"]}, "takes no user dictionary"),
        ({"user_dict": "missing.txt"}, "missing.txt"),
        ({"user_dict": [("词", 5)]}, "list of strings"),
        ({"stopwords": "missing.txt"}, "missing.txt"),
        ({"stopwords": "built-in"}, "did you mean 'builtin'"),
        ({"stopwords": True}, "list of strings"),
        ({"template": "missing.tpl"}, "missing.tpl"),
        ({"template": 15}, "a name, a path or its text"),
        ({"template": COUNTS.replace("count", "cont")}, "line 2"),
        ({"cutoff": 0}, "1 or more"),
        ({"smoothing": "none"}, "needs a prior"),
        ({"smoothing": "gaussian:-1"}, "variance"),
        ({"smoothing": "gaussian:wide"}, "cannot take 'wide'"),
        ({"smoothing": maxent_tc.Smoothing(automatic=True), "trainer": "gis"}, "needs a variance"),
        ({"trainer": "giss"}, "did you mean 'gis'"),
        ({"iterations": 0}, "from 1 up"),
        ({"iterations": True}, "iterations cannot be"),
        ({"tolerance": -1}, "0 or more"),
        ({"label_weights": "even"}, "'balanced' or a number"),
        ({"label_weights": {"体育": 0}}, "above 0"),
    ],
)
def test_a_bad_option_is_refused_before_any_reading(options, reason):
    documents = iter(TEN)
    with pytest.raises(MaxentError, match=reason):
        maxent_tc.train(documents, **options)
    assert next(documents) is TEN[0]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"cutoff": 11}, "no term is in 11 or more"),
        ({"label_weights": {"体": 2}}, "not a label"),
        ({"trainer": "gis", "template": COUNTS.replace("count", "count - 2")}, "GIS"),
        ({"trainer": "gis", "smoothing": "absolute:0.9"}, "discounting"),
    ],
)
def test_an_option_that_does_not_suit_the_data_is_refused(options, reason):
    with pytest.raises(MaxentError, match=reason):
        train(**options)


def test_a_recipe_survives_a_file_and_the_model(tmp_path):
    recipe = make_recipe(segmenter="spaces", stopwords="builtin", trainer="iis", iterations=3)
    path = tmp_path / "recipe.json"
    path.write_text(json.dumps(recipe.to_dict()))
    assert make_recipe(path) == recipe
    assert make_recipe(path, iterations=4) == replace(recipe, iterations=4)
    assert maxent_tc.load(train(recipe=path).to_bytes()).recipe == recipe


@pytest.mark.parametrize(
    ("content", "reason"),
    [("{", "not a JSON"), ("3", "not a JSON"), ('{"cutof": 2}', "json: unknown option 'cutof'")],
)
def test_a_bad_recipe_file_is_named(tmp_path, content, reason):
    (tmp_path / "recipe.json").write_text(content)
    with pytest.raises(MaxentError, match=reason):
        make_recipe(tmp_path / "recipe.json")


def test_the_default_recipe_is_the_plain_one():
    assert make_recipe() == make_recipe(cutoff=None) == Recipe()
