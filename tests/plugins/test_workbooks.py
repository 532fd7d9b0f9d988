import csv
import datetime
import io
import json
import os
import shutil
import subprocess
import sys

import pytest

from maxent_tc import MaxentError, read_corpus
from maxent_tc.data import sample_path
from maxent_tc.plugin import ReadOptions

pytest.importorskip("xlsxwriter")
pytest.importorskip("python_calamine")
READERS = pytest.importorskip("maxent_tc_plugins.calamine_plugin").maxent_tc_readers()
openpyxl = pytest.importorskip("openpyxl")

TEXTS = ["=1+1", "+1", "-2", "@SUM(1)", "{=1+1}", "http://example.com/a", "_x0041_", "007"]
TEXTS += ["a\x01b", "<r>球赛</r>", "<r><t>a</t></r>", "_x0041_x0042_"]


def rows_of(path):
    return list(READERS["xlsx"](io.BytesIO(path.read_bytes()), ReadOptions()))


def write_lines(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))


@pytest.fixture
def results(cli, model_path, tmp_path):
    write_lines(tmp_path / "in.jsonl", [{"text": text, "n": 10**18 + 1} for text in TEXTS])
    cli("classify", model_path, "in.jsonl", "-o", "out.xlsx", "--language", "en")
    return tmp_path / "out.xlsx"


def test_text_stays_text(results):
    assert [row[:2] for row in rows_of(results)[1:]] == [[t, str(10**18 + 1)] for t in TEXTS]
    assert openpyxl.load_workbook(results).active.freeze_panes == "A2"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_shows_the_same_text(results, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    to_csv = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76"]
    subprocess.run(["soffice", profile, "--headless", *to_csv, results], cwd=tmp_path, check=True)
    with open(tmp_path / "out.csv", encoding="utf-8", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["text", *TEXTS]


@pytest.mark.parametrize("name", ["in.xlsx", "in.csv"])
def test_cells_keep_their_kinds(cli, model_path, tmp_path, name):
    row = ["央行下调利率", 12.5, datetime.datetime(2024, 3, 1, 8, 30), "007", "13800138000"]
    book = openpyxl.Workbook()
    book.active.append(["内容", "a", "b", "c", "d"])
    book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    (tmp_path / "in.csv").write_text("内容,a,b,c,d\n" + ",".join(map(str, row)), "utf-8")
    cli("classify", model_path, name, "-o", "out.xlsx", env={"LC_ALL": "zh_CN.UTF-8"})
    header, cells = rows_of(tmp_path / "out.xlsx")
    assert header[5:] == ["编号", "预测类别", "概率"]
    assert [getattr(cell, "value", cell) for cell in cells[:5]] == row
    assert [d.label for d in read_corpus(tmp_path / "out.xlsx", labelled=False)] == [None]


def test_limits_and_refusals(cli, model_path, tmp_path):
    write_lines(tmp_path / "in.jsonl", [{"text": "球😀" * 12000}])
    command = "classify", model_path, "in.jsonl", "-o"
    for _ in range(2):  # the second replaces the first
        assert "cut to Excel's limit" in cli(*command, "out.xlsx").stderr
    assert rows_of(tmp_path / "out.xlsx")[1][0] == "球😀" * 10922 + "球"
    openpyxl.load_workbook(tmp_path / "out.xlsx").save(tmp_path / "out.xlsx")
    assert "--force" in cli(*command, "out.xlsx", status=1).stderr
    assert "workbook" in cli(*command, "out.csv", "--language", "zh", status=1).stderr


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=128k", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", disk], check=True)


# With 200 rows, the rows fit on the disk, but their copy in the sheet does not.
@pytest.mark.parametrize(("full", "rows"), [("temporary", 200), ("temporary", 2000), ("own", 2000)])
def test_a_full_disk_gets_one_error(cli, model_path, tmp_path, small_disk, full, rows):
    roomy = tmp_path / "roomy"
    roomy.mkdir()
    temporary, folder = (small_disk, roomy) if full == "temporary" else (roomy, small_disk)
    output = folder / "out.xlsx"
    output.write_text("old")
    write_lines(
        tmp_path / "in.jsonl", [{"text": "比赛", "n": os.urandom(80).hex()} for _ in range(rows)]
    )
    command = "classify", model_path, "in.jsonl", "-o", output, "--force"
    [message] = cli(*command, status=1, env={"TMPDIR": str(temporary)}).stderr.splitlines()
    assert "No space left" in message
    assert str(small_disk) in message
    assert [*temporary.iterdir(), *folder.iterdir()] == [output]
    assert output.read_text() == "old"


@pytest.mark.parametrize("command", ["classify", "audit", "demo"])
def test_a_limit_on_file_size_gets_one_error(model_path, tmp_path, command):
    resource = pytest.importorskip("resource")
    arguments = {
        "classify": [model_path, sample_path("test"), "-o", "out.xlsx"],
        "audit": [sample_path("train"), "-o", "out.xlsx"],
        "demo": ["--write", "sample", "--format", "xlsx"],
    }
    done = subprocess.run(
        [sys.executable, "-B", "-m", "maxent_tc", command, *arguments[command]],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "set TMPDIR" in done.stderr.splitlines()[-1]
    assert not os.listdir(tmp_path)


def test_too_many_rows_are_refused():
    from maxent_tc_plugins.workbooks import sheet_writer

    with pytest.raises(MaxentError, match="1,048,575 rows"):
        sheet_writer()(io.BytesIO(), [[None]] * (2**20 + 1), b"", None)


@pytest.mark.parametrize(("language", "several"), [("en", False), ("zh", False), ("zh", True)])
def test_an_audit_sheet_corrects_a_sorted_corpus(cli, sample, tmp_path, language, several):
    def row(text, label):
        return {"text": text} | ({"labels": [label]} if several else {"label": label})

    rows = [row(d.title + d.body, d.label) for d in sample]
    text = "=央行下调利率\r\n银行贷款"
    rows += [row(text, "体育"), row(text, "财经")]
    data, path = tmp_path / "data.jsonl", tmp_path / "s.xlsx"
    write_lines(data, rows)
    cli("audit", data, "-o", path, "--language", language)
    write_lines(data, rows[::-1])
    assert list(read_corpus(data, corrections=path)) == list(read_corpus(data))
    book = openpyxl.load_workbook(path)
    [cell] = [r[0] for r in book.active if r[0].value == "体育" and r[5].value.startswith("=")]
    cell.value = "财经|科技" if several else "财经"
    book.save(path)
    found = [d.labels or d.label for d in read_corpus(data, corrections=path) if d.body == text]
    assert found == [("财经", "科技") if several else "财经"] * 2
    said = cli("train", data, "--corrections", path, "-o", "m").stderr
    assert f"Corrections: {1 + several} label(s) changed" in said
    assert "Conflicts" not in said


def test_an_audit_sheet_with_no_rows_changes_nothing(cli, tmp_path):
    data, path = sample_path("train"), tmp_path / "s.xlsx"
    cli("audit", data, "-o", path)
    book = openpyxl.load_workbook(path)
    book.active.delete_rows(2, 100)
    book.save(path)
    assert list(read_corpus(data, corrections=path)) == list(read_corpus(data))
