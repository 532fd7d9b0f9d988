import json
import re
import tracemalloc
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning
from maxent_tc.data import sample_path
from maxent_tc.validation.significance import stated


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text, self.rows = set(), set(), "", []
        self.source = path.read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_data(self, data):
        self.text += data
        if self.lasttag in ("td", "th"):
            self.rows[-1][-1] += data.strip()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


def test_the_page_has_the_figures_and_needs_nothing_else(model, sample_test, path):
    found = maxent_tc.evaluate(model, iter(sample_test), report=path)
    assert found == maxent_tc.evaluate(model, sample_test)
    page = Page(path)
    assert f"{found.accuracy:.2%}" in page.text
    for label, scores in found.per_label.items():
        row = found.confusion[label]
        counts = [str(scores.support), str(scores.support - row[label])]
        precision = stated(scores.precision, found.answers()[label], brief=True)
        assert [
            label,
            *counts,
            precision,
            *(f"{share:.1%}" for share in scores[1:3]),
            "",
        ] in page.rows
        assert [label, *(str(row[other] or "") for other in found.per_label)] in page.rows
    assert ["0.0", "100.0%", stated(found.accuracy, 12, brief=True)] in page.rows
    assert page.source.count("<polyline") == 2
    assert not page.attributes & {"src", "href"}
    assert not re.search(r"url\(|@import|<script", page.source)


def test_the_surest_mistakes_come_first(model, sample, path):
    documents = [replace(d, label=model.labels[0], id=f"#{n}#") for n, d in enumerate(sample)]
    answers = {d.id: model.classify(d.body, d.title) for d in documents}
    wrong = [name for name, answer in answers.items() if answer.label != model.labels[0]]
    assert len(wrong) > 20
    with pytest.warns(MaxentWarning, match="trained on"):
        maxent_tc.evaluate(model, documents, report=path)
    surest = sorted(wrong, key=lambda name: -answers[name].probability)[:20]
    assert re.findall(r"#\d+#", Page(path).text) == surest


def test_markup_stays_text(path):
    def script(name):
        return f"</style></table>\"'><script>{name}()</script><img src=x onerror=x>"

    recipe = replace(maxent_tc.make_recipe(normalisers=()), name=script("recipe"))
    training = [Document("篮球<>", label=script("a")), Document("股票", label=script("b"))]
    tests = [
        Document("篮球" + script("body") + "\ud800", script("title"), script("b"), script("id")),
        Document("股票", label=script("unknown")),
    ]
    with pytest.warns(MaxentWarning, match="does not know"):
        found = maxent_tc.evaluate(maxent_tc.train(training, recipe), tests, report=path)
    assert found.unknown_labels == (script("unknown"),)
    page = Page(path)
    assert not page.tags & {"script", "img"}
    for name in ("recipe", "a", "b", "body", "title", "id"):
        assert script(name) in page.text
    assert f"count as wrong: {script('unknown')} (1)" in page.text


def test_many_labels_get_a_matrix_of_the_confused_ones(path):
    documents = [Document(chr(0x4E00 + n), label=f"L{n}") for n in range(119)]
    model = maxent_tc.train(documents)
    with pytest.warns(MaxentWarning, match="trained on"):
        maxent_tc.evaluate(model, [*documents, replace(documents[99], label="L88")], report=path)
    rows = Page(path).rows
    assert max(map(len, rows)) == 22
    assert ["L88", "1", "1", *[""] * 19] in rows
    assert {row[0] for row in rows} >= set(model.labels)


def test_a_page_with_no_answers(model, sample_test, path):
    assert maxent_tc.evaluate(model, sample_test, threshold=1, report=path).accuracy == 0
    assert "1 (in force)0.0%none" in Page(path).text


def test_documents_are_not_kept(path):
    model = maxent_tc.train([Document("a", label="a"), Document("b", label="b")], backend="python")
    tracemalloc.start()
    documents = (Document("a", label="b", id=f"{n:10000}") for n in range(20_000))
    maxent_tc.evaluate(model, documents, report=path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 70e6  # they come to 200 MB, and a batch to 20 MB


def test_only_a_report_is_replaced_and_only_by_a_whole_one(model, sample_test, path):
    maxent_tc.evaluate(model, sample_test[:3], report=path)
    earlier = path.read_bytes()
    with pytest.raises(MaxentError, match="no label"):
        maxent_tc.evaluate(model, [*sample_test, Document("球")], report=path)
    assert path.read_bytes() == earlier
    maxent_tc.evaluate(model, sample_test, report=path)
    assert path.read_bytes() != earlier
    path.write_text("<p>a saved page</p>")
    with pytest.raises(MaxentError, match="not an earlier report"):
        maxent_tc.evaluate(model, sample_test, report=path)
    assert path.read_text() == "<p>a saved page</p>"
    assert list(path.parent.iterdir()) == [path]
    maxent_tc.evaluate(model, sample_test, report=path, force=True)
    assert "Evaluation report" in path.read_text("utf-8")


def test_the_command(cli, model_path, path):
    arguments = "evaluate", model_path, sample_path("test"), "--report"
    found = json.loads(cli(*arguments, path, "--json").stdout)
    assert f"{found['accuracy']:.2%}" in Page(path).text
    assert "one of the inputs" in cli(*arguments, model_path, status=1).stderr
    assert "does not exist" in cli(*arguments, "missing/report.html", status=1).stderr


def test_a_mistake_has_the_legend_of_its_marks(model, path):
    text = "球队"
    why = model.explain(text)
    maxent_tc.evaluate(model, [Document(text, label=why.runner_up)], report=path)
    assert why.legend(8)
    assert all(sentence in Page(path).text for sentence in why.legend(8))
