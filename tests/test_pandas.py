"""DataFrames, texts with labels, and results in a notebook."""

import io
import pickle
from xml.etree import ElementTree

import pytest

import maxent_tc
from maxent_tc import CorpusError, Document, evaluate, read_corpus, train

pd = pytest.importorskip("pandas")
pytestmark = pytest.mark.filterwarnings("ignore:the .*model was trained on about")
TEXTS = [f"{text}{n}" for text in ("球队比赛", "银行利率") for n in "一二三四五六"]
NUMBERS = [0] * 6 + [10] * 6


@pytest.fixture
def frame(sample):
    rows = [(d.label, d.title, d.body) for d in sample]
    return pd.DataFrame(rows, columns=["类别", "标题", "内容"], index=range(len(rows), 0, -1))


def test_a_frame_does_what_its_documents_do(frame, sample, model):
    assert train(frame, backend="python").to_bytes() == model.to_bytes()
    assert train(frame[["标题", "内容"]], frame["类别"], "python").to_bytes() == model.to_bytes()
    assert evaluate(model, frame) == evaluate(model, sample)
    assert list(model.classify_many(frame)) == list(model.classify_many(sample))
    assert model.update(frame).to_bytes() == model.update(sample).to_bytes()
    assert maxent_tc.compare(frame, folds=2) == maxent_tc.compare(sample, folds=2)
    ours, theirs = (maxent_tc.audit(given).suspects for given in (frame, sample))
    assert [s.number for s in ours] == [s.number for s in theirs]


def test_texts_with_labels_in_every_form():
    labels = ["体"] * 6 + ["财"] * 6
    expected = train(Document(t, label=c) for t, c in zip(TEXTS, labels, strict=True))
    pairs = list(zip(TEXTS, labels, strict=True))
    for found in train(TEXTS, labels), train(iter(TEXTS), labels=labels), train(iter(pairs)):
        assert found.to_bytes() == expected.to_bytes()
    assert evaluate(expected, pairs).accuracy == evaluate(expected, TEXTS, labels).accuracy == 1


@pytest.mark.parametrize("empty", [None, float("nan"), pd.NA])
def test_cells_are_read_as_a_csv_has_them(empty, model):
    cells = {
        "y": [1.0, 1.0, empty, 2.0],
        "text": [" 球队", empty, empty, 12],
        "渠道": [1, 2, empty, 1],
    }
    frame = pd.DataFrame(cells, dtype=object)
    options = {"label_column": "y", "category_column": "渠道", "labelled": True}
    ours, theirs = (
        [(d.label, d.body, d.categories) for d in corpus]
        for corpus in (
            read_corpus(frame, **options),
            read_corpus(io.BytesIO(frame.to_csv(index=False).encode()), format="csv", **options),
        )
    )
    assert ours == theirs
    assert [row[0] for row in ours] == ["1", "1", "2"]
    for given in frame[["text"]][:3], frame.text[:3]:
        assert [p.label for p in model.classify_many(given)] == ["体育", None, None]
    with pytest.warns(maxent_tc.MaxentWarning, match=r"nobody has labelled them \(texts:2"):
        assert train(["球队", "芯片", "银行"], ["a", empty, "b"]).training["documents"] == 2


@pytest.mark.parametrize(
    ("documents", "labels", "message"),
    [
        (TEXTS, [1], "12 texts, but 1 labels"),
        (TEXTS, "y", "label_column"),
        ([Document("a")], [1], "its own label"),
        ([("a", 1), "b"], None, "only some"),
        (pd.DataFrame({"text": TEXTS, "y": NUMBERS}), None, "no column is clearly the label"),
    ],
)
def test_mistakes_are_named(documents, labels, message):
    with pytest.raises(CorpusError, match=message):
        train(documents, labels=labels)


def test_a_models_categories_are_found_in_a_frame():
    texts = sorted(TEXTS[:6] * 2)  # each with both labels, so only the category tells
    frame = pd.DataFrame({"text": texts, "渠道": ["甲", "乙"] * 6, "label": ["a", "b"] * 6})
    model = train(read_corpus(frame, category_column="渠道"))
    assert model.classify_many(frame).to_frame().label.equals(frame.label)
    assert evaluate(model, frame).accuracy == 1
    assert maxent_tc.compare_models(model, model, frame).new.figures.accuracy == 1


def test_predictions_keep_the_index(frame, model):
    found = model.classify_many(frame)
    assert "体育" in found._repr_html_()  # which uses none up
    table = found.to_frame()
    assert list(table) == ["label", "probability", "known_share"]
    assert (table.label == frame["类别"]).all()
    with pytest.raises(maxent_tc.MaxentError, match="already read"):
        found.to_frame()


@pytest.mark.parametrize("kind", ["int64", "Int64", "float32", "bool", "category", "str"])
def test_answers_equal_the_labels_as_they_were_given(kind, backend):
    metrics = pytest.importorskip("sklearn.metrics")
    y = pd.Series(NUMBERS).astype(kind)
    trained = train(TEXTS, y, backend)
    for model in trained, pickle.loads(pickle.dumps(trained)), trained.update(TEXTS, y):
        labels = [p.label for p in model.classify_many(TEXTS)]
        assert labels == y.tolist()
        assert model.classify(TEXTS[0]).chosen == (y[0],)
        assert (pd.DataFrame(model.classify_many(TEXTS)).label == y).all()
        assert (model.classify_many(TEXTS).to_frame().label == y).all()
        assert metrics.accuracy_score(y, labels) == evaluate(model, TEXTS, y).accuracy == 1
        assert model.explain(TEXTS[0]).label == model.labels[0]


@pytest.mark.parametrize("options", [{}, {"max_size": "50KB"}, {"multi_label": True}])
def test_a_model_of_integers_works_everywhere(options, cli, tmp_path):
    model = train((Document(t, label=n) for t, n in zip(TEXTS, NUMBERS, strict=True)), **options)
    assert model.classify("球队").label == 0
    model.save(tmp_path / "m")
    pd.DataFrame({"text": TEXTS, "label": NUMBERS}).to_csv(tmp_path / "t.csv", index=False)
    assert '"label": "0"' in cli("classify", "m", "--text", "球队", "--json").stdout
    assert "100" in cli("evaluate", "m", "t.csv", "--report", "r.html").stdout
    assert "球队" in cli("explain", "m", "--text", "球队").stdout
    assert (
        maxent_tc.compare_models(model, model, zip(TEXTS, NUMBERS, strict=True)).newly_wrong == []
    )
    with pytest.raises(CorpusError, match="type int, unlike 其他"):
        model.update(["你好"], ["其他"])


def test_a_notebook_shows_labels_as_text():
    pairs = [(text, f"<script>{n}&") for text, n in zip(TEXTS, NUMBERS, strict=True)]
    model, documents = train(pairs), [Document(text, label=label) for text, label in pairs]
    for result in (
        model,
        model.classify("球队"),
        model.classify_many(TEXTS),
        model.explain("球队"),
        evaluate(model, pairs),
        maxent_tc.compare(documents, {"<script>0&": "default"}, folds=2),
    ):
        assert "<script>0&" in "".join(ElementTree.fromstring(result._repr_html_()).itertext())
