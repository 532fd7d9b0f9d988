"""Every row that is not empty is a document, or is reported as skipped."""

import csv
import gzip
import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maxent_tc import MaxentError, read_corpus
from maxent_tc.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::maxent_tc.errors.MaxentWarning")
PIECES = [*"好吃难慢a1@-= ,;|\t\"'😀", "text", "label", "标题", "内容", "默认评价", "sep=,", "_!_"]
LINES = st.lists(st.sampled_from(PIECES), max_size=5).map("".join) | st.text(
    st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff"), max_size=8
)
TEXTS = st.lists(LINES, min_size=1, max_size=3).map("\n".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rows")


def table(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue().encode()


def accounted(corpus):
    documents = [d for d in corpus if d.body or d.title or corpus.summary.columns]
    return len(documents) + corpus.summary.skipped_rows.total()


def round_trip(model_path, source, *options):
    texts = [d.body.strip() for d in read_corpus(source, labelled=False, lines=bool(options))]
    for extension in ("csv", "tsv", "jsonl"):
        result = source.parent / f"result.{extension}"
        arguments = ["classify", model_path, source, *options, "-o", result, "--force"]
        assert main(list(map(str, arguments))) == 0
        back = [d.body for d in read_corpus(result, labelled=False)]
        assert back == texts


@given(st.lists(st.tuples(st.sampled_from("甲乙"), TEXTS), min_size=1), st.sampled_from(",;\t"))
def test_a_table_loses_no_row(folder, model_path, rows, separator):
    (folder / "a.csv").write_bytes(table([("label", "text"), *rows], separator))
    for labelled in (True, False):
        corpus = read_corpus(folder / "a.csv", labelled=labelled)
        assert [d.body for d in corpus] == [text.strip() for _, text in rows]
        assert corpus.summary.skipped_rows.total() == 1
    round_trip(model_path, folder / "a.csv")


@given(
    st.lists(st.lists(LINES, min_size=2, max_size=2), min_size=1), st.sampled_from([None, False])
)
def test_any_table_is_accounted_for_or_refused(folder, rows, labelled):
    (folder / "b.csv").write_bytes(table(rows, ","))
    try:
        found = accounted(read_corpus(folder / "b.csv", labelled=labelled, separator=","))
    except MaxentError:
        return
    assert found == sum(bool("".join(row).strip()) for row in rows)


@given(st.lists(LINES, min_size=1))
def test_lines_lose_no_row(folder, model_path, lines):
    data, written = "\n".join(lines).encode(), sum(bool(line.strip()) for line in lines)
    (folder / "a.txt").write_bytes(data)
    assert [d.body for d in read_corpus(folder / "a.txt", lines=True) if d.body.strip()] == [
        line for line in lines if line.strip()
    ]
    round_trip(model_path, folder / "a.txt", "--lines")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        corpus = read_corpus("-", labelled=False)
        try:
            documents = [d for d in corpus if d.body.strip()]
        except MaxentError:
            return
    if not corpus.summary.columns:
        assert len(documents) + corpus.summary.skipped_rows.total() == written


def test_skipped_rows_are_named():
    corpus = read_corpus(io.StringIO("sep=;\n报表\nlabel;text\n甲;文\nlabel;text\n乙;本\n"))
    assert [(d.id, d.body) for d in corpus] == [("file:4", "文"), ("file:6", "本")]
    assert corpus.summary.describe().endswith(
        "1 naming the separator (file:1); 1 above the header (file:2); "
        "2 as a header (file:3, file:5)"
    )


def test_documents_above_a_false_header_are_not_skipped(tmp_path):
    (tmp_path / "a.csv").write_text("1,好吃\n2,难吃\n只有标题,没有内容\n4,满意\n", "utf-8")
    with pytest.raises(MaxentError, match="1: this row looks like a document"):
        list(read_corpus(tmp_path / "a.csv", labelled=False))


@pytest.mark.parametrize("line", ["{}\t{}", "{},{}", "__label__{} {}", "{1}\t{0}"])
def test_classify_reads_the_rows_that_train_reads(tmp_path, line):
    rows = [("甲乙"[n % 2], f"第{n}条评论") for n in range(12)]
    (tmp_path / "a.txt").write_text("\n".join(line.format(*row) for row in rows), "utf-8")
    for labelled in (True, False):
        found = read_corpus(tmp_path / "a.txt", labelled=labelled)
        assert [d.body for d in found] == [text for _, text in rows]


@pytest.mark.parametrize("separator", ["_!_", "|||", "\x01", " ", "\\t", "，"])
def test_any_separator(separator):
    real = separator.replace("\\t", "\t")
    rows = [("甲乙"[n % 2], f"第{n}条{real * (n == 3)}评论") for n in range(12)]
    file = io.StringIO("\n".join(map(real.join, rows)))
    assert [(d.label, d.body) for d in read_corpus(file, separator=separator)] == rows


def test_a_title_above_a_lone_column():
    with pytest.raises(MaxentError, match="2: this row may be a header"):
        list(read_corpus(io.StringIO("报表\n正文\n好吃\n"), format="csv"))
    for column, texts in (("正文", ["好吃"]), (1, ["报表", "正文", "好吃"])):
        found = read_corpus(io.StringIO("报表\n正文\n好吃\n"), body_column=column)
        assert [d.body for d in found] == texts


@pytest.mark.parametrize("header", ["id,title", "id,留言"])
def test_results_read_back_whatever_the_columns(tmp_path, model_path, header):
    (tmp_path / "a.csv").write_text(f"{header}\n1,球队夺冠\n", "utf-8")
    main(["classify", str(model_path), f"{tmp_path}/a.csv", "--top=2", "-o", f"{tmp_path}/o.csv"])
    assert list(read_corpus(tmp_path / "o.csv")) == list(read_corpus(tmp_path / "a.csv"))


def test_two_column_problems_in_one_message():
    with pytest.raises(MaxentError, match=r"text.*label.*--body-column and --label-column"):
        list(read_corpus(io.StringIO("id,one,two\n1,甲,乙\n"), labelled=True))


@pytest.mark.parametrize("mode", ["rb", "r"])
def test_an_open_file_reads_twice_and_stays_open(tmp_path, mode):
    (tmp_path / "a.csv").write_text("甲,这是第一条\n乙,这是第二条\n", "utf-8")
    with open(tmp_path / "a.csv", mode, encoding=None if "b" in mode else "utf-8") as file:
        corpus = read_corpus(file)
        assert [d.label for d in corpus] == [d.label for d in corpus] == ["甲", "乙"]
        assert not file.closed


def test_other_files_are_called_what_they_are(tmp_path, model_path):
    (tmp_path / "a.csv").write_bytes(model_path.read_bytes())
    (tmp_path / "a.arrow").write_bytes(b"\xff\xff\xff\xff\x10\x01\0\0")
    (tmp_path / "a.feather").write_bytes(b"ARROW1\0\0")
    for path in (model_path, *tmp_path.iterdir()):
        what = "Arrow" if path.suffix in (".arrow", ".feather") else "maxent_tc model"
        with pytest.raises(MaxentError, match=what):
            list(read_corpus(path))


def test_the_hosts_csv_limit_is_left_alone():
    before = csv.field_size_limit()
    [document] = read_corpus(io.StringIO(f'label,text\n甲,"{"长" * 200_000}"\n'))
    assert (len(document.body), csv.field_size_limit()) == (200_000, before)


@pytest.mark.parametrize(("name", "blank"), [("a.csv", ",\n"), ("a.jsonl", "\n"), ("a.txt", " \n")])
def test_endless_empty_lines_are_refused(tmp_path, name, blank):
    start = {"a.csv": "id,text\n1,a\n", "a.jsonl": '{"text": "a"}\n', "a.txt": "a\n"}[name]
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress((start + blank * 3_000_000).encode(), 1))
    with pytest.raises(MaxentError, match="1,100,000 empty lines"):
        list(read_corpus(tmp_path / f"{name}.gz", lines=name == "a.txt"))
