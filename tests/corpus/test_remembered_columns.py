"""A model reads new files as it read its own."""

import subprocess
import sys

import pytest

import maxent_tc
from maxent_tc import CorpusError, evaluate, read_corpus, train

OLD = [
    ("球队赢了比赛", "体育"),
    ("股票大涨了", "财经"),
    ("比赛的球队", "体育"),
    ("股票下跌", "财经"),
]
NEW = [("球队比赛", "体育"), ("股票", "财经"), ("赢了比赛", "体育"), ("股票涨跌", "财经")]
TRUTH = [label for _, label in NEW]


@pytest.fixture
def table(tmp_path):
    def write(header, row, rows=NEW, name="new.csv"):
        lines = [row.format(text=text, label=label, n=n) for n, (text, label) in enumerate(rows)]
        (tmp_path / name).write_text("\n".join([*filter(None, [header]), *lines, ""]), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def named(table):
    path = table("单号,描述,部门,类型,内容", "T{n},{text},{label},甲,无", OLD, "old.csv")
    model = train(read_corpus(path, body_column=2, label_column="部门", id_column="单号"))
    return maxent_tc.load(model.to_bytes())


def labels(model, path, **options):
    return [found.label for found in model.classify_many(read_corpus(path, **options))]


def test_names_are_remembered_and_found_in_any_order(named, table):
    assert named.columns == {"body": "描述", "label": "部门", "id": "单号"}
    corpus = read_corpus(table("内容,类型,部门,描述,单号", "无,甲,{label},{text},N{n}"))
    assert evaluate(named, corpus).accuracy == 1
    assert corpus.summary.documents == 4
    assert [d.id for d in named.reading(corpus)] == ["N0", "N1", "N2", "N3"]
    assert named.update(corpus).columns == named.columns


@pytest.mark.parametrize(
    ("header", "row", "name", "options"),
    [
        ("描述", "{text}", "a.csv", {}),
        ("备注,描述", "无,{text}", "a.csv", {}),
        ("text,label", "{text},{label}", "a.csv", {}),
        ("", '{{"text": "{text}"}}', "a.jsonl", {}),
        ("", "{text}", "a.txt", {"lines": True}),
        ("描述,其他", "无,{text}", "a.csv", {"body_column": "其他"}),
    ],
)
def test_other_files_still_read_and_options_win(named, table, header, row, name, options):
    assert labels(named, table(header, row, name=name), **options) == TRUTH


def test_a_number_holds_only_for_a_table_of_the_same_shape(table):
    row = "{n}_!_{label}_!_{text}_!_无"
    old = table("", row, OLD, "old.txt")
    model = train(read_corpus(old, separator="_!_", label_column=2, body_column=3))
    assert evaluate(model, read_corpus(table("", row, name="new.txt"))).accuracy == 1
    assert labels(model, table("", "{text}")) == TRUTH
    with pytest.raises(CorpusError, match="had 4 columns, not 3"):
        labels(model, table("", "{n},{text},无"))


def test_the_label_separator_is_remembered(table):
    old = table("text,label", "{text},{label}|新闻", OLD, "old.csv")
    model = train(read_corpus(old, label_separator="|"))
    found = evaluate(model, read_corpus(table("text,label", "{text},{label}|新闻")))
    assert found.per_label["新闻"].support == 4


def test_the_sheet_is_taken_where_a_workbook_has_it(tmp_path):
    pytest.importorskip("python_calamine")
    openpyxl = pytest.importorskip("openpyxl")

    def book(**sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in [("text", "label"), *rows]:
                sheet.append(row)
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    model = train(read_corpus(book(notes=NEW[:1], tickets=OLD), sheet="tickets"))
    assert labels(model, book(notes=OLD[:1], tickets=NEW)) == TRUTH
    assert labels(model, book(other=NEW)) == TRUTH


def test_the_exported_command_needs_no_options(named, table, tmp_path):
    maxent_tc.export(named, tmp_path / "m.pyz")
    path = table("内容,描述,单号", "无,{text},N{n}")
    command = [sys.executable, "-I", "-S", "-X", "utf8", tmp_path / "m.pyz", path]
    rows = subprocess.check_output(command, encoding="utf-8").splitlines()
    assert [row.split("\t")[:2] for row in rows] == [[f"N{n}", c] for n, c in enumerate(TRUTH)]
