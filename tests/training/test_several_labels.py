"""Documents with several labels or none. The texts are made up of model-written words."""

import json
import math
import random
import struct
import subprocess
import sys
import zlib
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, train

TOPICS = {
    "体育": "比赛 球队 冠军 教练 足球".split(),
    "科技": "芯片 手机 软件 算法 卫星".split(),
    "财经": "银行 利率 股市 基金 贷款".split(),
}
FILLERS = "今天 我们 据说 已经 此外 或许 大家 发现".split()
COUNTS = {"segmenter": "spaces", "template": "paper-frequency", "cutoff": 1}
BOTH = "比赛 球队 冠军 银行 利率 股市"


def corpus(size, names=tuple(TOPICS), seed=0):
    rng, documents = random.Random(seed), []
    for _ in range(size):
        labels = [name for name in names if rng.random() < 0.4]
        words = [word for label in labels for word in rng.sample(TOPICS[label], 3)]
        words += [*rng.sample(FILLERS, 2), rng.choice(rng.choice(list(TOPICS.values())))]
        documents.append(Document(" ".join(rng.sample(words, len(words))), labels=labels))
    return documents


def write(path, documents):
    rows = (json.dumps({"body": d.body, "labels": d.labels}) + "\n" for d in documents)
    path.write_text("".join(rows))


def micro_f1(model):
    documents = corpus(100, seed=1)
    found = model.classify_many(documents)
    pairs = [(set(d.labels), set(p.chosen)) for d, p in zip(documents, found, strict=True)]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


@pytest.fixture(scope="module")
def tagger(backend):
    return train(corpus(120), backend=backend)


@pytest.mark.parametrize("labels", [1, 2, 3])
@pytest.mark.parametrize("trainer", ["gis", "iis", "dual"])
def test_a_fixed_prior_gives_one_against_rest_logistic_regression(backend, trainer, labels):
    linear = pytest.importorskip("sklearn.linear_model")
    documents = corpus(30, list(TOPICS)[:labels])
    stop = {"iterations": 1000, "tolerance": 1e-3}
    model = train(
        documents, backend=backend, trainer=trainer, smoothing="gaussian:0.5", **COUNTS, **stop
    )
    words = sorted({word for d in documents for word in d.body.split()})
    rows = [[d.body.split().count(word) for word in words] for d in documents]
    assert len(model.labels) == labels
    for label in model.labels:
        oracle = linear.LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8)
        oracle.fit(rows, [label in d.labels for d in documents])
        ours = [p.probabilities[label] for p in model.classify_many(documents)]
        assert ours == pytest.approx(oracle.predict_proba(rows)[:, 1], abs=2e-3)


def test_it_gives_several_labels_or_none(tagger):
    assert micro_f1(tagger) > 0.9
    assert set(tagger.classify(BOTH).chosen) == {"体育", "财经"}
    assert tagger.classify("今天 我们 据说").chosen == tagger.classify("zzz").chosen == ()
    assert len(tagger.classify(BOTH, threshold=0).chosen) == 3


def test_every_route_gives_the_same_answer(tagger, backend, tmp_path):
    texts = [d.body for d in corpus(20, seed=2)] + ["zzz", BOTH * 200]
    expected = list(map(tagger.classify, texts))
    for model in (tagger, maxent_tc.load(tagger.to_bytes(), backend)):
        for one, many in zip(expected, model.classify_many(texts), strict=True):
            assert set(one.chosen) == set(many.chosen)
            assert one.distribution == pytest.approx(many.distribution, abs=1e-4)
    maxent_tc.export(tagger, tmp_path / "tagger.pyz")
    command = [sys.executable, "-I", "-S", tmp_path / "tagger.pyz", "--json", "--line-buffered"]
    lines = subprocess.check_output(command, input="\n".join(texts).encode()).splitlines()
    for one, row in zip(expected, map(json.loads, lines), strict=True):
        given = dict(zip(row["labels"], row["probabilities"], strict=True))
        assert given == pytest.approx(one.chosen_probabilities(), abs=1e-4)


@pytest.mark.parametrize("text", [BOTH, "足球", "今天 完全陌生的话", "zzz"])
@pytest.mark.parametrize("noise", [0.0, 0.1])
def test_contributions_add_up_to_the_probability(tagger, text, noise):
    calibration = tagger.header.calibration._replace(noise=noise, offset=-0.3, rivalry=0.4)
    header = tagger.header._replace(calibration=calibration)
    model = maxent_tc.Classifier(header, lambda template: tagger.parameters)
    for label, p in model.classify(text).probabilities.items():
        found = model.explain(text, label=label)
        assert 1 / (1 + math.exp(-sum(c for _, c in found.terms))) == pytest.approx(p, abs=1e-4)
        assert dict(found.terms)["(offset)"] == -0.3
        assert found.to_dict()["probability"] == p


def test_a_one_label_model_explains_any_label(model):
    text = "球队在决赛中赢得冠军"
    found, p = model.explain(text, label="财经"), model.classify(text).probabilities
    assert (found.label, found.runner_up) == ("财经", "体育")
    assert "trails" in found.headline()
    assert found.score < 0
    assert found.to_dict()["probability"] == p["财经"]
    with pytest.raises(MaxentError, match="not a label"):
        model.explain(text, label="财政")


def test_a_model_of_one_label_explains_and_is_inspected(backend):
    model = train(corpus(60, ["体育"]), backend=backend, segmenter="spaces")
    found = model.explain("比赛 球队 冠军")
    assert "is given" in found.headline()
    assert found.to_dict()["runner_up"] is None
    assert {t.term for t in maxent_tc.inspect(model, 3).telling_terms["体育"]} <= {
        "体育",
        *TOPICS["体育"],
    }


def test_inspect_keeps_what_labels_have_in_common():
    documents = [Document("甲 丙", labels=["a", "b"]), Document("乙 丙", labels=[])]
    model = train(documents, smoothing="gaussian:1", **COUNTS)
    terms = maxent_tc.inspect(model, 1).telling_terms
    assert [terms[label][0].term for label in "ab"] == ["甲", "甲"]


def test_trace_and_steps_see_the_bias(tagger):
    traced = maxent_tc.trace_training(corpus(120), trainer="dual", iterations=1)
    model = train(corpus(120), smoothing="gaussian:1", iterations=1)
    assert traced.features == len(model.parameters.weights)
    assert None in [f.term for f in maxent_tc.document_steps(tagger, BOTH).features]
    with pytest.raises(MaxentError, match="multi_label is for training"):
        maxent_tc.document_steps("default", BOTH, multi_label=True)


def test_the_commands(cli, tmp_path):
    write(tmp_path / "tags.jsonl", corpus(120))
    summary = cli("train", "tags.jsonl", "-o", "m").stdout
    model = maxent_tc.load(tmp_path / "m")
    for words in ("micro F1", "macro F1", "exact match", f"Threshold {model.threshold:g}"):
        assert words in summary
    cells = cli("classify", "m", "--text", BOTH, "--top", 3).stdout.split("\t")
    assert (cells[1], cells[3]) == ("|".join(model.classify(BOTH).chosen), "科技")
    assert "(none)" in cli("classify", "m", "--text", "今天 我们 据说").stdout
    assert "is not given" in cli("explain", "m", "--text", BOTH, "--label", "科技").stdout


@pytest.mark.parametrize(("mark", "separator"), [("", "|"), ("|甲", None), ("｜甲", None)])
def test_a_table_of_results_reads_back(cli, tmp_path, mark, separator):
    documents = [replace(d, labels=[c + mark for c in d.labels]) for d in corpus(40)]
    model = train(documents, smoothing="gaussian:10")
    model.save(tmp_path / "m")
    write(tmp_path / "in.jsonl", documents)
    cli("classify", "m", "in.jsonl", "-o", "out.csv")
    options = {"label_separator": separator, "multi_label": True}
    back = maxent_tc.read_corpus(tmp_path / "out.csv", label_column="predicted_label", **options)
    assert [d.labels for d in back] == [p.chosen for p in model.classify_many(documents)]


def test_max_size(backend):
    model = train(corpus(120), backend=backend, max_size=2000)
    assert len(model.to_bytes()) <= 2000
    assert micro_f1(model) > 0.85


def test_vectors_teach_words_that_no_document_has(backend, small_vectors):
    model = train(corpus(20), backend=backend, vectors=small_vectors)
    assert model.classify("摔跤 冰壶 帆船").top(1)[0][0] == "体育"


def test_descriptions_teach_words_and_labels(backend):
    descriptions = {"体育": "摔跤 冰壶", "健康": "医院 疫苗"}
    with pytest.warns(maxent_tc.MaxentWarning, match="alone; known: 体育"):
        model = train(corpus(60), backend=backend, label_descriptions=descriptions)
    assert model.classify("医院 疫苗").top(1)[0][0] == "健康"
    pulls = {c: dict(model.explain("摔跤", label=c).terms)["摔跤"] for c in model.labels}
    assert [label for label, pull in pulls.items() if pull > 0] == ["体育"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"unlabelled": ["球队夺冠"]}, "unlabelled"),
        ({"label_weights": "balanced"}, "label weights"),
        ({"smoothing": "absolute:0.1", "trainer": "gis"}, "no meaning"),
    ],
)
def test_what_has_no_meaning_is_refused(backend, options, reason):
    with pytest.raises(MaxentError, match=reason):
        train(corpus(20), backend=backend, **options)


@pytest.mark.parametrize("labels", [[], ["甲"], ["甲", "乙"]])
def test_documents_that_all_have_the_same_labels_are_refused(backend, labels):
    with pytest.raises(MaxentError, match="label"):
        train([replace(d, labels=labels) for d in corpus(8)], backend=backend)


@pytest.mark.parametrize("smoothing", ["auto", "gaussian:10"])
@pytest.mark.parametrize("size", [2, 3, 4, 6, 10])
@pytest.mark.parametrize("other", [[], ["乙"], ["甲", "乙"]])
def test_tiny_corpora(backend, smoothing, size, other):
    documents = [Document("球队比赛", labels=["甲"])]
    documents += [Document("银行" + FILLERS[n % 8], labels=other) for n in range(size - 1)]
    model = train(documents, backend=backend, smoothing=smoothing, validate=True)
    loaded = maxent_tc.load(model.to_bytes())
    label, sign = ("乙", -1) if other else ("甲", 1)
    first, second = (loaded.classify(d).probabilities[label] for d in documents[:2])
    assert (first - second) * sign > 0


@pytest.mark.parametrize("key", ["threshold", "offset", "rivalry", "micro_f1"])
@pytest.mark.parametrize("value", [math.nan, math.inf, "high", None, [1]])
def test_damaged_numbers_in_the_header(tagger, key, value):
    data = tagger.to_bytes()
    end = 46 + struct.unpack_from("<Q", data, 30)[0]
    header = json.loads(zlib.decompress(data[46:end]))
    (header["training"] if key == "micro_f1" else header)[key] = value
    packed = zlib.compress(text := json.dumps(header).encode())
    rest = struct.pack("<QQ", len(packed), len(text)) + packed + data[end:]
    with pytest.raises(maxent_tc.ModelFileError, match="not a valid model"):
        maxent_tc.load(data[:18] + struct.pack("<QI", len(rest), zlib.crc32(rest)) + rest)


@pytest.mark.parametrize("form", ["lists", "matrix", "rows", "sparse", "frame"])
def test_the_estimator(form):
    pytest.importorskip("sklearn")
    pd, sparse = pytest.importorskip("pandas"), pytest.importorskip("scipy.sparse")
    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.preprocessing import MultiLabelBinarizer

    from maxent_tc_plugins.sklearn import MaxentClassifier

    texts, lists = zip(*((d.body, d.labels) for d in corpus(90)), strict=True)
    matrix = MultiLabelBinarizer().fit_transform(lists)
    y = {
        "lists": list(lists),
        "matrix": matrix,
        "rows": matrix.tolist(),
        "sparse": sparse.csr_matrix(matrix),
        "frame": pd.DataFrame(matrix, columns=list(TOPICS)),
    }[form]
    fitted = MaxentClassifier(smoothing="gaussian:10").fit(texts, y)
    assert list(fitted.classes_) == ([*TOPICS] if form in ("lists", "frame") else [0, 1, 2])
    assert fitted.predict([BOTH, "zzz"]).tolist() == [[1, 0, 1], [0, 0, 0]]
    assert (fitted.predict(texts) == (fitted.predict_proba(texts) >= fitted.model_.threshold)).all()
    assert fitted.predict_proba(["zzz"])[0] == pytest.approx(matrix.mean(axis=0))
    assert fitted.score(texts, y) == (fitted.predict(texts) == matrix).all(axis=1).mean() > 0.8
    if form != "sparse":  # which scikit-learn does not cross-validate
        ours, plain = (cross_val_score(fitted, texts, each, cv=KFold(2)) for each in (y, matrix))
        assert ours == pytest.approx(plain)
    with pytest.raises(MaxentError, match="does not fit y"):
        MaxentClassifier(multi_label=False).fit(texts, y)
