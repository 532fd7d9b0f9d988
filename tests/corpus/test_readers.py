import bz2
import contextlib
import csv
import datetime
import gzip
import io
import json
import lzma
import sys
import tarfile
import warnings
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maxent_tc import MaxentError, read_corpus

# Model-written.
ROWS = [
    ("体育", "主队在加时赛中攻入一球，赢得了冠军。"),
    ("体育", '教练说"我们会赢", 球迷; 也这样想。'),
    ("体育", "马拉松选手打破了赛会纪录。"),
    ("财经", "央行宣布下调利率，股市随即上涨。"),
    ("财经", "这家公司的季度利润增长了三成。"),
    ("财经", "国际油价连续第五天下跌。"),
]
HEADED = [("label", "text"), *ROWS]
FILES = {f"{label}/{number}.TXT": text.encode() for number, (label, text) in enumerate(ROWS)}
STRAYS = {".DS_Store": b"\0\1", "体育/.ipynb_checkpoints/0.txt": b"x", "__MACOSX/体育/._0": b"\0"}


def pairs(path, **options):
    return [(document.label, document.body) for document in read_corpus(path, **options)]


def table(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue().encode()


def lines(pattern, rows=ROWS):
    return "".join(pattern.format(*row) + "\n" for row in rows).encode()


def objects(rows):
    return [{"label": label, "text": text} for label, text in rows]


def jsonl(rows):
    return "\n".join(json.dumps(o, ensure_ascii=False) for o in objects(rows)).encode()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def gbk_zip():
    pytest.importorskip("pluggy")
    pytest.importorskip("chardet")
    # zipfile writes only ASCII and UTF-8 names, so stand-ins of the same length are replaced.
    data = zipped({n.replace("体育", "@AA@").replace("财经", "@BB@"): d for n, d in FILES.items()})
    return data.replace(b"@AA@", "体育".encode("gbk")).replace(b"@BB@", "财经".encode("gbk"))


def tarred(compression):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
        for name, data in (FILES | STRAYS).items():
            member = tarfile.TarInfo(f"corpus/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def workbook(rows=HEADED, change=lambda sheet: None):
    pytest.importorskip("pluggy")
    pytest.importorskip("python_calamine")
    book, file = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


STREAMS = {
    "a.csv": lambda: table(HEADED),
    "semicolons.CSV": lambda: table([("类别", "正文"), *ROWS], delimiter=";"),
    "a.tsv": lambda: table(HEADED, delimiter="\t"),
    "unquoted.tsv": lambda: lines("{}\t{}", HEADED),
    "a.json": lambda: json.dumps(objects(ROWS), indent=2).encode(),
    "wrapped.json": lambda: json.dumps({"data": objects(ROWS)}, indent=2).encode(),
    "a.jsonl": lambda: jsonl(ROWS),
    "label-first.txt": lambda: lines("{}\t{}"),
    "label-last.txt": lambda: lines("{1}\t{0}"),
    "fasttext.txt": lambda: lines("__label__{} {}"),
    "fasttext-last.train": lambda: lines("{1}\t__label__{0}"),
    "a.csv.gz": lambda: gzip.compress(table(HEADED)),
    "a.jsonl.BZ2": lambda: bz2.compress(jsonl(ROWS)),
    "a.txt.xz": lambda: lzma.compress(lines("{}\t{}")),
}
FORMS = STREAMS | {
    "headerless.csv": lambda: table(ROWS),
    "a.ZIP": lambda: zipped(FILES | STRAYS),
    "gbk.zip": gbk_zip,
    "table.zip": lambda: zipped({"data/a.csv": table(HEADED), "data/README.md": b"about"}),
    "a.tar": lambda: tarred(""),
    "a.tgz": lambda: tarred("gz"),
    "a.tar.bz2": lambda: tarred("bz2"),
    "a.tar.xz": lambda: tarred("xz"),
    "a.XLSX": workbook,
    "headerless.xlsx": lambda: workbook([(), *((None, *row) for row in ROWS)]),
}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(name, data):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
        return folder / name

    return save


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labelled", [None, True])
class TestEveryFormGivesTheSameDocuments:
    @pytest.mark.parametrize("name", FORMS)
    def test_file(self, save, name, labelled):
        assert pairs(save(name, FORMS[name]()), labelled=labelled) == ROWS

    def test_folder(self, save, labelled):
        paths = [save(f"folder/{name}", data) for name, data in (FILES | STRAYS).items()]
        assert pairs(paths[0].parent.parent, labelled=labelled) == ROWS

    @pytest.mark.parametrize("name", STREAMS)
    def test_standard_input(self, monkeypatch, name, labelled):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(STREAMS[name]())))
        assert pairs("-", labelled=labelled) == ROWS


def test_a_hidden_label_folder_is_reported_and_odd_names_are_read(save):
    files = FILES | {".NET/a.txt": b"x", "闲聊~/...然后.txt": b"y"}
    with pytest.warns(UserWarning, match=r"hidden.*'\.NET'"):
        assert pairs(save("hidden.zip", zipped(files))) == [*ROWS, ("闲聊~", "y")]


def test_several_filled_sheets_need_the_option(save):
    def add_sheets(sheet):
        sheet.parent.create_sheet("空")
        sheet.parent.create_sheet("隐藏").append(["x"])
        sheet.parent["隐藏"].sheet_state = "hidden"

    def add_filled_sheet(sheet):
        add_sheets(sheet)
        sheet.parent.create_sheet("备注").append(["x"])

    assert pairs(save("one.xlsx", workbook(change=add_sheets))) == ROWS
    path = save("two.xlsx", workbook(change=add_filled_sheet))
    with pytest.raises(MaxentError, match=r"two.xlsx: .*'Sheet', '备注'.*--sheet"):
        pairs(path)
    with pytest.raises(MaxentError, match=r"no sheet 'x'.*'Sheet'"):
        pairs(path, sheet="x")
    assert pairs(path, sheet="Sheet") == ROWS


def test_real_rows_among_empty_ones_keep_their_numbers(save):
    numbers = range(130, 65_001, 130)

    def scatter(sheet):
        for number in numbers:
            sheet.cell(number, 1, number % 3), sheet.cell(number, 2, f"第{number}行")
        sheet.cell(65_536, 2, " ")

    path = save("sparse.xlsx", workbook([(), ("标题行",), ("类别", "内容")], scatter))
    found = [(d.id, d.label, d.body) for d in read_corpus(path, labelled=True)]
    assert found == [(f"{path}:{n}", str(n % 3), f"第{n}行") for n in numbers]


def test_cells_read_as_a_spreadsheet_shows_them(save):
    rows = [HEADED[0], (True, datetime.date(2020, 3, 1)), (1.0, 2.5), ("甲", "#REF!"), (None, "乙")]
    path = save("cells.xlsx", workbook(rows, lambda sheet: sheet.merge_cells("A4:A5")))
    assert pairs(path) == [("TRUE", "2020-03-01"), ("1", "2.5"), ("甲", "#REF!"), ("甲", "乙")]
    with pytest.raises(MaxentError, match=r"error.xlsx:8: .*#N/A"):
        pairs(save("error.xlsx", workbook([*HEADED, ("#N/A", "文本")])))


@pytest.mark.parametrize("cell", ["XFD1048576", "CL1048576", "U1000000"])
def test_a_far_cell_is_refused(save, cell):
    path = save("far.xlsx", workbook(change=lambda sheet: sheet.__setitem__(cell, "x")))
    with pytest.raises(MaxentError, match=r"far.xlsx: .*limit"):
        pairs(path)


def test_a_bomb_or_a_damaged_workbook_is_refused(save):
    whole = workbook()
    with pytest.raises(MaxentError, match=r"bomb.xlsx: .*decompressed size"):
        pairs(save("bomb.xlsx", zipped({"xl/sharedStrings.xml": bytes(70 * 2**20)})))
    for data in (b"", whole[:-200], table(HEADED)):
        with pytest.raises(MaxentError, match=r"bad.xlsx: not a workbook"):
            pairs(save("bad.xlsx", data))


def rows_of(alphabet):
    texts = st.text(alphabet, max_size=20).map(lambda text: text.strip() or "文")
    return st.lists(st.tuples(st.sampled_from(["甲", "乙", "7"]), texts), min_size=1, max_size=12)


@given(rows_of("中文a1 ,;|\"'\n\\{}😀\u2028"), st.sampled_from(",;\t|"))
def test_quoted_tables_and_json_round_trip(save, rows, delimiter):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*a quoted cell runs")
        assert pairs(save("r.csv", table([HEADED[0], *rows], delimiter=delimiter))) == rows
    assert pairs(save("r.jsonl", jsonl(rows))) == rows
    assert pairs(save("r.json", json.dumps(objects(rows)).encode())) == rows


@given(rows_of("中文a1 ,;'\\\t“”"), st.sampled_from(["{}\t{}", "{1}\t{0}", "__label__{} {}"]))
def test_headerless_lines_round_trip(save, rows, pattern):
    # In fastText's format, a comma after the label is a separator.
    rows = ROWS * 3 + [(label, "文" + text) for label, text in rows]
    assert pairs(save("r.txt", lines(pattern, rows))) == rows


PIECES = [
    *(piece.encode() for piece in '\t\n\r,;"{}[]: \0'),
    *(word.encode() for word in ["label", "text", "正文", "__label__", "null", "1e999", "<p>"]),
    b"\xff",
    b"\xff\xfe",
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name in FORMS if name.startswith("a.")])
@given(st.data())
def test_any_bytes_end_in_documents_or_our_error(save, name, data):
    valid = FORMS[name]()
    noise = data.draw(st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join))
    at = data.draw(st.integers(0, 1000)) * len(valid) // 1000
    damaged = [noise, valid[:at], valid[:at] + noise + valid[at + len(noise) :]]
    path = save(f"fuzz-{name}", data.draw(st.sampled_from(damaged)))
    with contextlib.suppress(MaxentError):
        found = pairs(path, labelled=data.draw(st.sampled_from([None, True, False])))
        assert all(isinstance(body, str) for _, body in found)
