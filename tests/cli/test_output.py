"""What classify writes, and how it behaves in a pipeline or at a terminal."""

import csv
import io
import json
import os
import select
import signal
import subprocess
import sys

import pytest

import maxent_tc
from maxent_tc import Document, Prediction
from maxent_tc.cli.results import write_jsonl

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, signals and a shell")
TEXTS = ["球队在比赛中获胜", "", "银行下调利率", "  ", "Привет"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def objects(text):
    def refuse(name):
        raise AssertionError(f"{name} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in text.splitlines()]


def write_objects(path, values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))


def rows_of(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter="," if path.suffix.lower() == ".csv" else "\t"))


@pytest.fixture
def start(model_path, tmp_path):
    def start(*arguments, shell="", **streams):
        command = [sys.executable, "-m", "maxent_tc", "classify", model_path, *arguments]
        if shell:
            command = ["sh", "-c", f'exec "$@" {shell}', "sh", *command]
        env = os.environ | {"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": ""}
        return subprocess.Popen(
            command,
            cwd=tmp_path,
            env=env,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **PIPES | streams,
        )

    return start


def test_every_line_gets_its_result_in_order(cli, model, model_path, tmp_path):
    texts = TEXTS * 500  # several batches
    expected = [(f"stdin:{n}", model.classify(text).label) for n, text in enumerate(texts, 1)]
    arguments, stdin = ("classify", model_path), "\n".join(texts) + "\n"
    for options in (["--json"], ["--json", "--line-buffered"]):
        printed = objects(cli(*arguments, *options, stdin=stdin).stdout)
        assert [(result["id"], result["label"]) for result in printed] == expected
    plain = cli(*arguments, stdin=stdin).stdout.splitlines()
    assert [line.split("\t")[:2] for line in plain] == [[i, x or "(none)"] for i, x in expected]
    for name in ("o.jsonl", "o.CSV", "o.tsv"):
        assert cli(*arguments, "-o", name, stdin=stdin).stdout == ""
    written = objects((tmp_path / "o.jsonl").read_text("utf-8"))
    assert [(result["id"], result["label"]) for result in written] == expected
    for name in ("o.CSV", "o.tsv"):
        header, *rows = rows_of(tmp_path / name)
        assert header == ["id", "title", "text", "predicted_label", "probability"]
        assert [(row[0], row[3] or None) for row in rows] == expected


def test_empty_files_and_texts_get_a_result(cli, model_path, tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in {"a.txt": "", "b.txt": TEXTS[0], "c.html": ""}.items():
        (tmp_path / "in" / name).write_text(text, "utf-8")
    results = objects(cli("classify", model_path, "in", "in/a.txt", "--json").stdout)
    assert [r["id"] for r in results] == ["in/a.txt", "in/b.txt", "in/c.html", "in/a.txt"]
    assert len(cli("classify", model_path, "--text", "", "--text", "").stdout.splitlines()) == 2
    cli("classify", model_path, "-o", "none.csv")
    assert rows_of(tmp_path / "none.csv") == [
        ["id", "title", "text", "predicted_label", "probability"]
    ]


@pytest.mark.parametrize("first", ["id", "作者"])
def test_a_table_keeps_its_columns_and_gains_ours(cli, model_path, tmp_path, first):
    table = [[first, "正文", "probability"], ["007", '球队,"比赛"\n获胜', "-1.5"], ["8", "", "x"]]
    with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(table)
    cli("classify", model_path, "t.csv", "-o", "o.csv", "--top", 2)
    written = rows_of(tmp_path / "o.csv")
    assert [row[:3] for row in written] == table
    assert len(set(written[0])) == len(written[0])
    found = [dict(zip(written[0], row, strict=True)) for row in written[1:]]
    assert [row["id"] for row in found] == (
        ["007", "8"] if first == "id" else ["t.csv:2", "t.csv:4"]
    )
    assert [row["predicted_label"] for row in found] == ["体育", ""]
    assert found[0]["label_1"] == "体育" != found[0]["label_2"]


@pytest.mark.parametrize("name", ["o.csv", "o.tsv"])
def test_no_cell_becomes_a_formula(cli, tmp_path, name):
    maxent_tc.train([Document("甲", label="=A1"), Document("乙", label="@B")]).save(tmp_path / "m")
    cells = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\n=1", "＝1"]
    write_objects(tmp_path / "t.jsonl", [{"id": "=1", "=h": c, "text": "甲"} for c in cells])
    cli("classify", "m", "t.jsonl", "-o", name)
    header, *rows = rows_of(tmp_path / name)
    assert header[1] == "'=h"
    assert [row[:4] for row in rows] == [["'=1", "'" + cell, "甲", "'=A1"] for cell in cells]


def test_odd_cells_give_valid_files(cli, model_path, tmp_path):
    odd = {"text": "比赛\u2028\x85\x9b\ud800", "a": [float("nan")], "b": 3.0, "c": "\0=1"}
    write_objects(tmp_path / "t.jsonl", [odd])
    for name in ("o.jsonl", "o.csv"):
        cli("classify", model_path, "t.jsonl", "-o", name)
    [result] = objects((tmp_path / "o.jsonl").read_text("utf-8"))
    assert result["columns"] == odd | {"a": [None]}
    assert rows_of(tmp_path / "o.csv")[1][1:4] == ["[null]", "3", "\ufffd=1"]


@posix
def test_output_never_overwrites_an_input(cli, start, model_path, tmp_path):
    source, text = tmp_path / "real" / "t.csv", "text\n比赛\n"
    for folder in ("real", "file_link", "folder_link"):
        (tmp_path / folder).mkdir()
    source.write_text(text, "utf-8")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "file_link" / "x.csv").symlink_to(source)
    (tmp_path / "folder_link" / "x").symlink_to(source.parent)
    (tmp_path / "folder_link" / "loop").symlink_to(tmp_path / "folder_link")
    (tmp_path / "model.csv").symlink_to(model_path)
    os.link(source, tmp_path / "hard.csv")
    cases = [(name, source) for name in "soft.csv hard.csv real file_link folder_link".split()]
    for name, output in [*cases, (source, "soft.csv"), (source, "model.csv")]:
        assert (
            "one of the inputs" in cli("classify", model_path, name, "-o", output, status=1).stderr
        )
    assert "one of the inputs" in cli("train", "file_link", "-o", source, status=1).stderr
    for shell in ("-o soft.csv < real/t.csv", "soft.csv >> real/t.csv"):
        assert b"one of the inputs" in start(shell=shell).communicate()[1]
    assert source.read_text("utf-8") == text


@pytest.mark.parametrize("name", ["o.csv", "o.jsonl"])
def test_a_failed_run_leaves_the_old_output_whole(cli, model_path, tmp_path, name):
    cli("classify", model_path, "--text", "old", "-o", name)
    old = (tmp_path / name).read_bytes()
    (tmp_path / "t.jsonl").write_text('{"text": "比赛"}\n' * 20_000 + "{oops\n", "utf-8")
    assert "t.jsonl:20001" in cli("classify", model_path, "t.jsonl", "-o", name, status=1).stderr
    assert (tmp_path / name).read_bytes() == old
    assert sorted(os.listdir(tmp_path)) == [name, "t.jsonl"]


@posix
def test_terminal_escapes_stay_text(cli, tmp_path):
    evil = "a\x1b[2J\x07\x9b\u202e"
    write_objects(tmp_path / evil, [{"id": evil, "label": evil + c, "text": c} for c in "甲乙"])
    for arguments, status in [
        (("train", evil, "--format", "jsonl", "-o", evil + "m"), 0),
        (("classify", evil + "m", evil, "--format", "jsonl", "--top", 2), 0),
        (("classify", evil + "m", evil, "--format", "jsonl", "--json"), 0),
        (("evaluate", evil + "m", evil, "--format", "jsonl"), 0),
        (("classify", evil), 1),
        (("demo", evil), 2),
    ]:
        done = cli(*arguments, status=status)
        assert "[2J" in done.stdout + done.stderr
        assert not set("\x1b\x07\x9b\u202e") & set(done.stdout + done.stderr)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "gbk"])
def test_a_console_that_is_not_utf8(cli, model_path, encoding):
    arguments, env = ("classify", model_path, "--text", TEXTS[0]), {"PYTHONIOENCODING": encoding}
    assert objects(cli(*arguments, "--json", env=env).stdout)[0]["label"] == "体育"
    shown = "体育".encode(encoding, "backslashreplace").decode(errors="replace")
    assert shown in cli(*arguments, env=env).stdout


@posix
@pytest.mark.parametrize("lines", [1, 5000])
def test_a_closed_pipe_is_quiet(start, lines):
    reading, writing = os.pipe()
    os.close(reading)
    process = start(stdout=writing)
    os.close(writing)
    assert process.communicate(("比赛\n" * lines).encode())[1] == b""
    assert process.returncode == 141


@posix
@pytest.mark.parametrize("shell", ["<&-", "--text 比赛 >&-", "--text Привет 2>&-"])
def test_closed_streams(start, shell):
    process = start(shell=shell)
    output, errors = process.communicate()
    assert (process.returncode, errors, b"warning" in output) == (0, b"", False)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_behind_stdout_gets_one_message(start):
    process = start("--text", "比赛", shell="> /dev/full")
    [message] = process.communicate()[1].splitlines()
    assert (process.returncode, b"No space left" in message) == (1, True)


@posix
def test_ctrl_c_leaves_the_old_output_and_no_litter(start, tmp_path):
    (tmp_path / "o.csv").write_text("old")
    process = start("-o", "o.csv", "--force")
    process.stdin.write("比赛\n".encode() * 100_000)  # more than a pipe holds, so work has begun
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1] == b"interrupted\n"
    assert process.returncode == 130
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("o.csv", "old")]


def answer(process):
    assert select.select([process.stdout], [], [], 60)[0], "no answer"
    return process.stdout.readline().decode().split("\t")[:2]


@posix
@pytest.mark.parametrize("at_terminal", [True, False])
def test_each_line_is_answered_before_the_next(start, at_terminal):
    theirs, ours = reversed(os.openpty()) if at_terminal else os.pipe()
    with start(*[] if at_terminal else ["--line-buffered"], stdin=theirs) as process:
        try:
            for number, (text, label) in enumerate([(TEXTS[0], "体育"), ("", "(none)")], 1):
                os.write(ours, f"{text}\n".encode())
                assert answer(process) == [f"stdin:{number}", label]
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_line_buffered_refuses_what_it_cannot_do(cli, model_path):
    arguments, gbk = ("classify", model_path, "--line-buffered"), TEXTS[0].encode("gbk")
    assert "plain lines" in cli(*arguments, "-o", "o.csv", status=1).stderr
    assert "--encoding" in cli(*arguments, stdin=gbk, status=1).stderr
    assert "体育" in cli(*arguments, "--encoding", "gbk", stdin=gbk).stdout


@pytest.mark.parametrize("character", "\x7f\x80\x9f\u2028\u2029")
def test_each_unsafe_character_is_escaped_in_jsonl(character):
    record = Document("比赛", id="1"), ["text"], [character]
    file = io.BytesIO()
    write_jsonl([(record, Prediction("a", 1.0, 1.0, ["a"], [1.0]))], file, None)
    assert file.getvalue().decode("ascii").count(f"\\u{ord(character):04x}") == 1
