"""Documents with several labels, or none. All texts are model-written."""

import csv
import io
import json

import pytest

from maxent_tc import MaxentError, MaxentWarning, read_corpus

pytestmark = pytest.mark.filterwarnings("error")


def table(*cells, **options):
    file = io.StringIO()
    csv.writer(file).writerows([("text", "label"), *((f"文{n}", x) for n, x in enumerate(cells))])
    return read_corpus(io.StringIO(file.getvalue()), format="csv", labelled=True, **options)


def objects(*cells, **options):
    lines = (json.dumps({"text": f"文{n}", "labels": x}) for n, x in enumerate(cells))
    return read_corpus(io.StringIO("\n".join(lines)), labelled=True, **options)


def found(corpus):
    return [d.label if d.labels is None else d.labels for d in corpus]


def test_lists_and_their_summary():
    corpus = objects(["组织-辞/离职", " 乙", "乙"], ["乙"], [], [3.0, 4])
    assert found(corpus) == [("组织-辞/离职", "乙"), ("乙",), (), ("3", "4")]
    assert corpus.summary.labels == {"组织-辞/离职": 1, "乙": 2, "3": 1, "4": 1}
    assert "2 with several labels, 1 with none" in corpus.summary.describe()


@pytest.mark.parametrize(
    ("separator", "cell"),
    [
        ("|", " 甲 ||乙|甲|"),
        ("|", "甲｜乙"),
        (",", "甲，乙"),
        ("；", "甲;乙"),
        (" ", "甲\u3000乙"),
        ("\\n", "甲\n乙"),
        (",", "['甲', '乙']"),
        ("|", "['甲' '乙']"),
        ("|", "[甲, 乙]"),
        ("|", json.dumps(["甲", "乙"])),
    ],
)
def test_a_cell_is_split(separator, cell):
    assert found(table(cell, "丙", label_separator=separator)) == [("甲", "乙"), ("丙",)]


def test_lists_as_pandas_writes_them():
    pandas = pytest.importorskip("pandas")
    lists = [("it's", "a, b"), (), ('"甲"', "c\\d")]
    text = pandas.DataFrame({"text": list("一二三"), "labels": list(map(list, lists))}).to_csv()
    assert found(read_corpus(io.StringIO(text), multi_label=True)) == lists


@pytest.mark.parametrize(("read", "empty"), [(table, ""), (table, "|"), (objects, None)])
def test_an_empty_cell_is_none_only_on_request(read, empty):
    with pytest.raises(MaxentError, match=r":[23]: .*ambiguous.*applies, give --multi-label"):
        found(read("甲", empty, label_separator="|"))
    assert found(read("甲", empty, label_separator="|", multi_label=True)) == [("甲",), ()]


def test_a_row_with_no_tick_is_none_only_on_request():
    def read(text, **options):
        file = io.StringIO("text,甲,乙\n" + text)
        return found(read_corpus(file, labelled=True, label_column=["甲", "乙"], **options))

    with pytest.raises(MaxentError, match=r":3: .*ambiguous.*--multi-label"):
        read("一,√,\n二,,\n")
    assert read("一,√,\n二,,\n", multi_label=True) == [("甲",), ()]
    with pytest.warns(MaxentWarning, match="not labelled yet"):  # here none is written as 0
        assert read("一,1,0\n二,,\n三,0,0\n") == [("甲",), ()]


def test_fasttext():
    def read(text, **options):
        return found(read_corpus(io.StringIO(text), labelled=True, **options))

    assert read("__label__甲 一\n__label__乙 二\n") == ["甲", "乙"]
    assert read("__label__甲 __label__乙 一\n__label__乙 二\n") == [("甲", "乙"), "乙"]
    assert read("__label__甲 一\n二\n三\n", multi_label=True) == [("甲",), (), ()]
    assert read("__label__甲,乙 一\n", label_separator=",") == [("甲", "乙")]


def test_folders(tmp_path):
    for name in ("甲", "甲+乙"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.txt").write_text(f"关于{name}", "utf-8")
    with pytest.warns(MaxentWarning, match="only one document"):
        assert sorted(found(read_corpus(tmp_path, multi_label=True))) == [("甲",), ("甲+乙",)]
    with pytest.warns(MaxentWarning, match="only one document"):
        assert sorted(found(read_corpus(tmp_path, label_separator="+"))) == [("甲",), ("甲", "乙")]


def test_label_studio():
    tasks = [
        {"data": {"text": "文"}, "annotations": [{"result": [{"value": {"choices": chosen}}]}]}
        for chosen in (["a", "b"], ["a"], [])
    ]
    corpus = read_corpus(io.StringIO(json.dumps(tasks)), multi_label=True)
    assert found(corpus) == [("a", "b"), ("a",), ()]


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        ("甲|乙", {}, r"--label-separator '\|'"),
        ("甲|乙", {"multi_label": True}, r"--label-separator '\|'"),
        ("['甲', '乙']", {}, "--label-separator"),
        ("['甲', ['乙']]", {"multi_label": True}, "cannot be read"),
        ("[0, 1, 0]", {"label_separator": ","}, "a 0 or a 1 for each label"),
        ("#N/A", {"label_separator": "/"}, "spreadsheet error"),
        ("甲", {"label_separator": ""}, "some text"),
        ("甲", {"label_separator": "|", "whole_labels": True}, "give one of them"),
    ],
)
def test_refusals(cell, options, message):
    with pytest.raises(MaxentError, match=message):
        found(table("甲", "乙", cell, **options))


def test_a_second_separator_gets_a_warning():
    with pytest.warns(MaxentWarning, match="'甲、乙' looks like a list"):
        assert found(table("甲|乙", "甲、乙", label_separator="|")) == [("甲", "乙"), ("甲、乙",)]
