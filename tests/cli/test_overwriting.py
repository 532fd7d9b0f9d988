"""No command destroys a file, mixes two outputs, or leaves a draft behind."""

import csv
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest

import maxent_tc
from maxent_tc.cli.main import main
from maxent_tc.data import sample_path

TRAIN, TEST = sample_path("train"), sample_path("test")
posix = pytest.mark.skipif(os.name != "posix", reason="needs devices and signals")
drawing = pytest.mark.skipif(not importlib.util.find_spec("matplotlib"), reason="needs matplotlib")

# Each ends with the option that names its output. CORPUS and MODEL are filled in.
COMMANDS = {
    "train": "train CORPUS --backend python -o",
    "classify": "classify MODEL CORPUS --top 2 -o",
    "tune": "tune CORPUS --backend python --keep-prior -o",
    "compare": "compare CORPUS --backend python --folds 2 -o",
    "evaluate": "evaluate MODEL CORPUS --report",
    "export": "export MODEL -o",
    "trace": "trace CORPUS --backend python --iterations 2 --plot",
}
OUTPUTS = [
    ("train", "o.model"),
    *(("classify", name) for name in ("o.csv", "o.tsv", "o.jsonl")),
    *(("tune", name) for name in ("o.json", "o.template")),
    *(("compare", name) for name in ("o.txt", "o.md", "o.json")),
    ("evaluate", "o.html"),
    ("export", "o.pyz"),
    *(pytest.param("trace", name, marks=drawing) for name in ("o.png", "o.svg", "o.pdf")),
]
PRECIOUS = [
    "label,text\n体育,比赛\n".encode(),
    "\ufeffid,label,probability\r\n1,体育,0.5\r\n".encode(),
    "\ufefftext,predicted_label,probability,label\r\n比赛,体育,0.5,财经\r\n".encode(),
    '{"id": "1", "label": "体育", "probability": 0.5, "text": "比赛"}\n'.encode(),
    b'{"id": "1", "label": "a", "probability": 1, "known_share": 1, "text": "b"}\n',
    b'{"documents": [{"label": "a", "text": "b"}]}',
    b"# Notes\n",
    b"<!doctype html>\n<p>a saved page</p>",
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    b"%PDF-1.4\n",
    b"PK\x05\x06" + bytes(18),
    "体育\t比赛\n".encode("gbk"),
]


@pytest.fixture
def words(model_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def words(command, corpus=TRAIN):
        known = {"CORPUS": corpus, "MODEL": model_path}
        return [str(known.get(word, word)) for word in COMMANDS[command].split()]

    return words


def process(*arguments, **settings):
    return subprocess.Popen([sys.executable, "-m", "maxent_tc", *map(str, arguments)], **settings)


@pytest.mark.parametrize(("command", "name"), OUTPUTS)
def test_only_an_empty_file_or_its_own_kind_is_replaced(words, command, name, tmp_path, capsys):
    path = tmp_path / name
    for content in PRECIOUS:
        path.write_bytes(content)
        assert main([*words(command), name]) == 1
        assert "--force" in capsys.readouterr().err
        assert path.read_bytes() == content
    assert main([*words(command), name, "--force"]) == 0
    assert path.read_bytes() != content
    assert main([*words(command), name]) == 0
    other = "export" if command == "train" else "train"
    assert main([*words(other), name]) == 1
    path.write_bytes(b"")
    assert main([*words(command), name]) == 0
    assert path.stat().st_size
    assert os.listdir() == [name]


@drawing
def test_the_papers_tables_and_figures(words, tmp_path, capsys):
    pytest.importorskip("jieba")
    command = [*words("compare"), "o.md", "--preset", "paper", "--figures", "."]
    command += ["--iterations", "2", "--cutoff", "1"]
    (tmp_path / "figure3.png").write_bytes(PRECIOUS[0])
    assert main(command) == 1
    assert "figure3.png exists" in capsys.readouterr().err
    assert main([*command, "--force"]) == 0
    assert main(command) == 0


def test_a_forgotten_model_name_destroys_nothing(cli, tmp_path):
    text = "label,text\n体育,比赛\n财经,银行\n"
    for name in "abc":
        (tmp_path / f"{name}.csv").write_text(text, "utf-8")
    assert "a.csv exists" in cli("train", "-o", "a.csv", "b.csv", "c.csv", status=1).stderr
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == [text] * 3


@pytest.mark.parametrize("command", COMMANDS)
def test_force_never_replaces_an_input(words, command, model_path, capsys):
    source = str(model_path) if command == "export" else shutil.copy(TRAIN, "c.jsonl")
    assert main([*words(command, source), source, "--force"]) == 1
    assert "one of the inputs" in capsys.readouterr().err


def test_force_needs_an_output(cli, model_path):
    assert "no output" in cli("classify", model_path, "--force", status=1).stderr


@posix
@pytest.mark.parametrize("command", COMMANDS)
def test_an_unwritable_output_is_reported_first(words, command, tmp_path, capsys):
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    names = {
        "absent/o.csv": "its folder does not exist",
        ".": "is a folder",
        "new/": "is a folder",
        "": "empty",
        "o" * 300 + ".csv": "too long",
        "loop.csv": "cannot write",
    }
    if os.path.isdir("/proc/self"):  # read-only even for root
        names["/proc/o.csv"] = "cannot write"
    for name, cause in names.items():
        assert main([*words(command, "absent.csv"), name]) == 1
        assert cause in capsys.readouterr().err
    assert os.listdir() == ["loop.csv"]


@pytest.mark.skipif(not shutil.which("chattr"), reason="needs chattr")
@pytest.mark.parametrize("command", COMMANDS)
def test_an_output_that_cannot_be_replaced_is_reported_first(words, command, tmp_path, capsys):
    """An immutable file stands for one that is open in Excel."""
    (tmp_path / "o.csv").touch()
    if subprocess.run(["chattr", "+i", "o.csv"], capture_output=True).returncode:
        pytest.skip("needs the right to make a file immutable")
    try:
        assert main([*words(command, "absent.csv"), "o.csv", "--force"]) == 1
    finally:
        subprocess.run(["chattr", "-i", "o.csv"], check=True)
    assert "cannot write o.csv: it is open in another program" in capsys.readouterr().err
    assert os.listdir() == ["o.csv"]


@posix
def test_a_read_only_output_is_replaced_and_stays_read_only(words, tmp_path):
    (tmp_path / "o.csv").touch(0o400)
    assert main([*words("classify"), "o.csv"]) == 0
    assert os.path.getsize("o.csv")
    assert os.stat("o.csv").st_mode & 0o777 == 0o400


@posix
@pytest.mark.parametrize("stem", ["o", "o" * 250], ids=["short", "no room for more"])
def test_a_finished_output_that_cannot_take_its_place_is_kept(model_path, tmp_path, stem):
    output = tmp_path / f"{stem}.csv"
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    running = process("classify", model_path, "-o", output, **pipes)
    running.stdin.write(("比赛" * 50 + "\n").encode() * 10_000)
    while not os.listdir(tmp_path):  # until the draft is there
        running.stdin.write("比赛\n".encode() * 1000)
    output.mkdir()
    [message] = running.communicate("最后\n".encode())[1].decode().splitlines()
    [kept] = set(tmp_path.iterdir()) - {output}
    assert running.returncode == 1
    assert message.endswith(f"kept as {kept}")
    assert kept.suffix == (".csv" if stem == "o" else ".tmp")
    assert "最后" in kept.read_text("utf-8").splitlines()[-1]


def test_a_wrong_extension_is_reported_first(cli):
    assert "end its name" in cli("classify", "absent", "absent", "-o", "o.doc", status=1).stderr


@posix
@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
@pytest.mark.parametrize("piped", [True, False])
def test_a_model_on_stdout_is_only_a_model(words, name, piped, tmp_path):
    with open("m", "wb") as file:
        stdout = subprocess.PIPE if piped else file
        run = process(*words("train"), name, stdout=stdout, stderr=subprocess.PIPE)
        data, errors = run.communicate()
    data = data if piped else (tmp_path / "m").read_bytes()
    assert maxent_tc.load(data).to_bytes() == data
    assert b"Validation accuracy" in errors
    assert os.listdir() == ["m"]


def test_other_outputs_have_stdout_to_themselves(cli, words):
    page = cli(*words("evaluate"), "-")
    assert page.stdout.startswith("<!doctype")
    assert page.stdout.endswith("</html>\n")
    assert "Accuracy" in page.stderr
    assert "--json" in cli(*words("evaluate"), "-", "--json", status=1).stderr
    assert cli(*words("tune"), "-").stdout == maxent_tc.make_recipe("default").template
    assert json.loads(cli(*words("compare"), "-", "--json").stdout)["documents"] == 56
    assert len(list(map(json.loads, cli(*words("classify"), "-").stdout.splitlines()))) == 56
    with open("o.pyz", "wb") as file:
        assert process(*words("export"), "-", stdout=file).wait() == 0
    with zipfile.ZipFile("o.pyz") as archive:
        assert "classifier.py" in archive.namelist()
    assert os.listdir() == ["o.pyz"]


@posix
@pytest.mark.parametrize("command", ["train", "export"])
def test_binary_is_not_written_to_a_terminal(words, command):
    ours, theirs = os.openpty()
    for name, stdout in (("-", theirs), ("/dev/stdout", theirs), (os.ttyname(theirs), None)):
        run = process(*words(command), name, stdout=stdout, stderr=subprocess.PIPE)
        assert b"not for a terminal" in run.communicate()[1]
        assert run.returncode == 1
    os.close(ours)
    os.close(theirs)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(model_path, tmp_path, name):
    number = signal.Signals[name]

    def as_a_background_job():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(number, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    arguments = "classify", model_path, "-o", tmp_path / "o.csv"
    run = process(*arguments, preexec_fn=as_a_background_job, **pipes)
    run.stdin.write("比赛\n".encode() * 100_000)  # more than a pipe holds, so work has begun
    assert len(os.listdir(tmp_path)) == 1
    run.send_signal(number)
    run.send_signal(number)
    assert run.communicate()[1] == f"ended by {name}\n".encode()
    assert (run.returncode, os.listdir(tmp_path)) == (128 + number, [])


@pytest.mark.parametrize("option", ["--title-column", "--separator", "--cutoff", "-o"])
def test_an_option_given_twice_is_refused(cli, option):
    done = cli("train", TRAIN, "-o", "m", option, "1", option, "2", status=2)
    assert "given twice" in done.stderr


@pytest.mark.parametrize("command", ["classify", "explain"])
def test_what_was_read_is_said(cli, model_path, tmp_path, command):
    (tmp_path / "t.csv").write_text("作者,正文\n甲,比赛\n乙,银行\n", "utf-8")
    said = cli(command, model_path, "t.csv").stderr
    assert "2 documents" in said
    assert "body = '正文'" in said
    assert cli(command, model_path, "--text", "比赛").stderr == ""


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.jsonl"])
def test_texts_without_columns_are_written_too(cli, model_path, tmp_path, name):
    texts = ['"比赛"获胜,再胜', "银行\r\n利率\t下调", "球队"]
    cli("classify", model_path, *(f"--text={t}" for t in texts), "--title", "新闻", "-o", name)
    with open(tmp_path / name, encoding="utf-8-sig", newline="") as file:
        if name == "o.jsonl":
            rows = [json.loads(line)["columns"] for line in file]
        else:
            rows = list(csv.DictReader(file, delimiter="," if name == "o.csv" else "\t"))
    assert [(row["title"], row["text"]) for row in rows] == [("新闻", text) for text in texts]
