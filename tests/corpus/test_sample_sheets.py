"""A sheet from `sample` certifies only what a person checked. All texts are model-written."""

import csv

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning, read_corpus

WORDS = {"售后-退款": "申请退款", "售后-发票": "开具发票", "售中-物流": "快递没到"}
TEXTS = [f"{word}{n}号" for n in range(10) for word in [*WORDS.values(), "申请发票"]]


def trained(several):
    rows = [(f"{word}，第{n}次", label) for n in range(20) for label, word in WORDS.items()]
    documents = [Document(t, labels=[c]) if several else Document(t, label=c) for t, c in rows]
    options = {"level_separator": "-", "smoothing": "gaussian:1", "backend": "python"}
    return maxent_tc.train(documents, **options)


@pytest.fixture(scope="module", params=[False, True], ids=["one", "several"])
def router(request):
    """Some of its answers are parents, which the sheet's first column does not hold."""
    return trained(request.param).edit(threshold=0.8)


@pytest.fixture(params=["en.csv", "zh.csv", "en.tsv", "zh.tsv", "en.xlsx", "zh.xlsx"])
def sheet(request, router, tmp_path):
    for module in ("openpyxl", "xlsxwriter", "python_calamine") * ("xlsx" in request.param):
        pytest.importorskip(module)
    path = tmp_path / request.param
    maxent_tc.sample(TEXTS, 40, path, model=router, language=path.stem)
    return path


def fill(path, cells):
    """`cells` is by row and column, from 0."""
    if path.suffix == ".xlsx":
        book = pytest.importorskip("openpyxl").load_workbook(path)
        for (row, column), value in cells.items():
            book.active.cell(row + 1, column + 1, value)
        book.save(path)
        return
    delimiter = "," if path.suffix == ".csv" else "\t"
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=delimiter))
    for (row, column), value in cells.items():
        rows[row][column] = value
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def test_an_untouched_sheet_certifies_nothing(router, sheet):
    for use in (
        lambda corpus: maxent_tc.evaluate(router, corpus),
        lambda corpus: router.edit(precision=0.9, test=corpus),
        maxent_tc.train,
    ):
        with pytest.raises(MaxentError, match=r"nobody has checked.*x under '(checked|已核对)'"):
            use(read_corpus(sheet))
    with pytest.warns(MaxentWarning, match="nobody has checked"):
        assert list(read_corpus(sheet)) == list(read_corpus(sheet, labelled=False))
    assert [d.body for d in read_corpus(sheet, labelled=False)] == TEXTS


def test_only_marked_or_changed_rows_count(router, sheet):
    fill(sheet, {(1, 1): "x", (2, 1): "√", (3, 1): "FALSE", (4, 0): "售中-物流"})
    corpus = read_corpus(sheet, labelled=True)
    assert [(d.body, d.title, dict(d.fields)) for d in corpus] == [
        (TEXTS[row], "", {}) for row in (0, 1, 3)
    ]
    assert "only the 3 of 40 rows" in corpus.summary.describe()
    assert maxent_tc.evaluate(router, read_corpus(sheet)).documents == 3


def test_a_sheet_with_changes_and_no_marks_counts_whole(router, sheet):
    fill(sheet, {(4, 0): "售中-物流"})
    corpus = read_corpus(sheet, labelled=True)
    assert [d.body for d in corpus] == TEXTS
    assert "all 40 rows count" in corpus.summary.describe()
    model = maxent_tc.train(corpus, smoothing="gaussian:1", backend="python")
    assert model.multi_label == router.multi_label


def test_the_marks_are_no_text_and_the_answers_are_no_corrections(router, tmp_path):
    maxent_tc.sample(TEXTS, 40, path := tmp_path / "a.csv", model=router, language="en")
    with pytest.raises(MaxentError, match="'checked' only marks rows"):
        list(read_corpus(path, body_column=["text", "checked"]))
    (tmp_path / "b.csv").write_text(f"label,text\n甲,{TEXTS[0]}\n", "utf-8")
    with pytest.raises(MaxentError, match="nobody has checked"):
        list(read_corpus(tmp_path / "b.csv", corrections=path))


def test_without_the_prefilled_labels_a_blank_answer_is_no_change(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "label,checked,text,predicted_label\n甲,,一,甲\n乙,,二,\n", "utf-8"
    )
    with pytest.raises(MaxentError, match="nobody has checked"):
        list(read_corpus(path, labelled=True))


@pytest.mark.parametrize("name", ["en.csv", "zh.tsv"])
@pytest.mark.parametrize("with_model", [False, True])
def test_what_we_write_we_read_back_the_same(name, with_model, tmp_path):
    texts = ["@客服 退款", "-没到", "=1+1", "＋发票", "'@客服", "''-1", "'-1", "-1", "'好'"]
    documents = [Document(text, text, id=text) for text in texts]
    path, model = tmp_path / name, trained(False) if with_model else None
    maxent_tc.sample(documents, 40, path, model=model, language=path.stem)
    assert list(read_corpus(path, labelled=False)) == documents
    lines = path.read_text("utf-8-sig").splitlines()
    cells = [c for row in csv.reader(lines, delimiter=",\t"["tsv" in name]) for c in row]
    assert {cell for cell in cells if cell.startswith(tuple("@-=＋"))} == {"-1"}


def test_an_apostrophe_in_any_other_file_is_text(tmp_path):
    (path := tmp_path / "a.csv").write_text("label,text\n甲,'-'好可爱\n", "utf-8")
    assert [d.body for d in read_corpus(path)] == ["'-'好可爱"]
