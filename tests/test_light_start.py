import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maxent_tc
from maxent_tc.storage.lines import Lines

TEXT = "球队在决赛中赢得冠军"
HEAVY = {"pluggy", "numpy", "scipy", "jieba", "chardet", "tqdm", "maxent_tc_plugins"} | {
    f"maxent_tc.{name}" for name in ("hooks", "training", "maxent.fit", "validation", "evaluation")
}
# Ends the process at once, because the library might catch an exception.
NO_WRITING = """
import os, sys
def forbid(event, details):
    if event == "os.mkdir" or event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
        print("wrote", details, file=sys.stderr, flush=True)
        os._exit(1)
sys.addaudithook(forbid)
"""


@pytest.fixture
def imported_by(model_path, tmp_path):
    """The modules that a script imports. It has the model at `path`, and must write no file."""

    def run(script):
        start = f"{NO_WRITING}\nimport maxent_tc\npath, text = {str(model_path)!r}, {TEXT!r}"
        done = subprocess.run(
            [sys.executable, "-B", "-c", f"{start}\n{script}\nprint(*sys.modules)"],
            input=TEXT,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return set(done.stdout.splitlines()[-1].split())

    return run


@pytest.mark.parametrize("source", ["path", "open(path, 'rb')", "open(path, 'rb').read()"])
def test_the_library_starts_light(imported_by, source):
    script = f"""
model = maxent_tc.load({source})
assert model.classify(text * 500).label == "体育"
assert len(list(model.classify_many([text] * 1000))) == 1000
model.explain(text)
"""
    assert not (HEAVY | {"hashlib"}) & imported_by(script)


@pytest.mark.parametrize(
    "words", [["--text", TEXT], [], ["a.txt"], ["a.csv", "--json"], ["a.jsonl"], ["a.html"], ["."]]
)
def test_the_command_starts_light(imported_by, tmp_path, words):
    for name, content in {
        "a.txt": TEXT,
        "a.csv": f"title,body\n比赛,{TEXT}\n",
        "a.jsonl": f'{{"body": "{TEXT}"}}\n',
        "a.html": f"<html><p>{TEXT}</p></html>",
    }.items():
        (tmp_path / name).write_text(content, "utf-8")
    script = f"from maxent_tc.cli.main import main\nassert main(['classify', path, *{words}]) == 0"
    assert not HEAVY & imported_by(script)


def test_a_large_job_brings_in_numpy_unless_told_not_to(imported_by):
    pytest.importorskip("pluggy")
    pytest.importorskip("scipy")
    script = "list(maxent_tc.load(path, {!r}).classify_many([text * 100] * 2000))"
    assert "numpy" in imported_by(script.format("auto"))
    assert not HEAVY & imported_by(script.format("python"))


def test_no_call_for_one_text_stops_to_import_numpy(imported_by):
    script = "model = maxent_tc.load(path)\nfor _ in range(100): model.classify(text * 1000)"
    assert not HEAVY & imported_by(script)


def test_the_weights_wait_for_the_first_text(model_path):
    model = maxent_tc.load(model_path)
    assert "体育" in model.labels
    assert "parameters" not in vars(model)
    model.classify(TEXT)
    assert "parameters" in vars(model)


def test_the_first_text_scores_as_later_ones_do(model_path, sample_test):
    for document in sample_test:
        model = maxent_tc.load(model_path)
        first, second = (model.classify(document.body, document.title) for _ in range(2))
        assert first == second


@given(st.text("a字\n"), st.integers(1, 3000))
def test_lines_are_the_text_split(piece, times):
    lines, expected = Lines(piece * times), (piece * times).split("\n")
    assert list(lines) == lines[:] == expected
    assert len(lines) == len(expected)
    assert lines == expected
    assert lines != [*expected, ""]
