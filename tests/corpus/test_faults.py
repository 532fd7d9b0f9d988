"""Files as people really have them, through the command. All of them are model-written."""

import json
from pathlib import Path

import pytest

import maxent_tc

FAULTS = Path(__file__).parent / "faults"


@pytest.fixture
def classify(cli, model_path, tmp_path):
    def run(name, *options, stdin=b""):
        source = [FAULTS / name] if name else []
        done = cli("classify", model_path, *source, *options, "-o", "o.jsonl", stdin=stdin)
        assert done.stdout == ""
        return [d.body for d in maxent_tc.read_corpus(tmp_path / "o.jsonl", labelled=False)], done

    return run


def test_only_the_first_piped_row_can_be_a_header(classify):
    data = (FAULTS / "piped.txt").read_bytes()
    texts, done = classify(None, stdin=data)
    assert texts == data.decode().split()
    assert "5 documents" in done.stderr


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("unicode-text.txt", ["主队赢了", "股市涨了"]),
        ("sep-line.csv", ["主队赢了", "股市涨了"]),
        ("self-closing.xhtml", ["球队在决赛中逆转夺冠。\n观众起立欢呼。"]),
    ],
)
def test_classify_reads_the_right_texts(classify, name, expected):
    if name == "unicode-text.txt":
        pytest.importorskip("chardet")
    assert classify(name)[0] == expected


def test_stray_quotes_are_named(classify):
    texts, done = classify("stray-quotes.csv")
    assert len(texts) == 2
    assert "stray-quotes.csv:2: a quoted cell runs to line 4" in done.stderr


@pytest.mark.parametrize(
    ("name", "message", "way_out", "results"),
    [
        ("first-row.csv", "header or a document", ["--body-column", 1], 3),
        ("two-bodies.csv", "more than one column", ["--body-column", "评价内容"], 1),
    ],
)
def test_classify_refuses_with_a_way_out(cli, model_path, name, message, way_out, results):
    refusal = cli("classify", model_path, FAULTS / name, status=1).stderr
    assert message in refusal
    assert way_out[0] in refusal
    found = cli("classify", model_path, FAULTS / name, *way_out)
    assert len(found.stdout.splitlines()) == results


@pytest.mark.parametrize(
    ("name", "options", "documents", "labels"),
    [
        ("quoted-cell.tsv", [], 2, ("体育", "财经")),
        ("separator.txt", ["--separator", "_!_"], 4, ("体育", "财经")),
        ("fasttext-comma.txt", ["--separator", ","], 4, ("1", "2")),
        ("joined-labels.csv", ["--whole-labels"], 3, ("体育", "体育|财经", "财经")),
        ("file-a-label", [], 6, ("neg", "pos")),
        ("headers", ["--body-column", 2], 4, ("体育", "财经")),
        ("big5-euro.csv", [], 21, ("財經", "體育")),
        ("gbk-names.zip", [], 3, ("体育", "小说")),
    ],
)
def test_train_reads_the_right_documents(cli, tmp_path, name, options, documents, labels):
    if name.startswith(("big5", "gbk")):
        pytest.importorskip("chardet")
    cli("train", FAULTS / name, *options, "-o", "m", "--backend", "python")
    model = maxent_tc.load(tmp_path / "m")
    assert (model.training["documents"], model.labels) == (documents, labels)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("joined-labels.csv", ["several labels", "--whole-labels"]),
        ("fasttext-comma.txt", ["comma", "--separator ,"]),
        ("separator.txt", ["--separator _!_"]),
        ("splits", ["splits", "develop, test, train"]),
        ("damaged.tar", ["damaged"]),
    ],
)
def test_train_refuses_with_the_cause(cli, tmp_path, name, words):
    message = cli("train", FAULTS / name, "-o", "m", status=1).stderr
    assert [word for word in words if word not in message.replace(str(FAULTS / name), "")] == []
    assert not list(tmp_path.iterdir())


def test_markup_in_prose_loses_no_word():
    def chinese(text):
        return [character for character in text if "一" <= character <= "鿿"]

    normalise = maxent_tc.make_recipe().extractor().normalise
    for line in (FAULTS / "markup-in-prose.jsonl").read_text("utf-8").splitlines():
        body = json.loads(line)["body"]
        assert chinese(normalise(body)) == chinese(body)
