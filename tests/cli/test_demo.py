"""The sample that `demo --write` makes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import maxent_tc


def test_csv_is_written_with_nothing_installed(tmp_path):
    shutil.copytree(Path(maxent_tc.__file__).parent, tmp_path / "maxent_tc")
    command = [sys.executable, "-S", "-X", "utf8", "-m", "maxent_tc", "demo", "--write", "a/b"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert "model-written, model-labelled" in done.stdout
    old, new = (list(maxent_tc.read_corpus(tmp_path / f"a/b/{n}.csv")) for n in ("tickets", "more"))
    assert (len(old), len(new)) == (400, 100)
    assert {d.label for d in new} - {d.label for d in old} == {"发票"}


def test_the_workbooks_hold_the_same_tickets(cli, tmp_path):
    for module in ("python_calamine", "xlsxwriter"):
        pytest.importorskip(module)
    found = []
    for kind in ("csv", "xlsx"):
        cli("demo", "--write", ".", "--format", kind)
        documents = maxent_tc.read_corpus(tmp_path / f"tickets.{kind}")
        found.append([(d.id, d.body, d.label) for d in documents])
    assert found[0] == found[1]


def test_the_news_is_written_too_and_writing_again_does_no_harm(cli, tmp_path, sample, sample_test):
    for _ in range(2):
        assert "news.jsonl" in cli("demo", "--write", ".").stdout
    for name, packaged in (("news.jsonl", sample), ("test.jsonl", sample_test)):
        written = maxent_tc.read_corpus(tmp_path / name)
        assert [(d.body, d.label) for d in written] == [(d.body, d.label) for d in packaged]


@pytest.mark.parametrize("name", ["test.csv", "test.jsonl"])
def test_nothing_is_written_if_one_file_exists(name, cli, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / name).write_text("mine")
    assert f"{name} exists" in cli("demo", "--write", "mine", status=1).stderr
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["mine"]


def test_a_format_needs_a_folder(cli):
    assert "--write" in cli("demo", "--format", "csv", status=1).stderr
