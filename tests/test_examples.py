"""The programs in examples/ run, and agree with the library."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import maxent_tc

EXAMPLES = Path(__file__).parent.parent / "examples"


def run(*arguments, cwd):
    return subprocess.run(
        [sys.executable, "-X", "utf8", *map(str, arguments)],
        capture_output=True,
        cwd=cwd,
        encoding="utf-8",
        env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(cwd)},
        timeout=180,
        check=False,
    )


def segment(*arguments, cwd):
    """With every installed package hidden, and the library beside the script."""
    shutil.copy(EXAMPLES / "segmenter.py", cwd)
    shutil.copytree(Path(maxent_tc.__file__).parent, cwd / "maxent_tc", dirs_exist_ok=True)
    done = run("-E", "-S", "-W", "error", "segmenter.py", *arguments, cwd=cwd)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_the_segmenter_cuts_a_new_sentence(tmp_path):
    assert segment("我们喜欢学习中文", cwd=tmp_path) == "我们 喜欢 学习 中文"
    assert len((EXAMPLES / "segmenter.py").read_text("utf-8").splitlines()) < 60


def test_the_segmenter_learns_from_a_file_and_keeps_its_model(tmp_path):
    (tmp_path / "own.txt").write_text("甲乙丙 丁\u3000戊己\n\n戊己 甲乙丙\n" * 3, "utf-8-sig")
    assert segment("丁戊己甲乙丙", "--corpus", "own.txt", cwd=tmp_path) == "丁 戊己 甲乙丙"
    assert segment("甲乙丙丁", cwd=tmp_path) == "甲乙丙 丁"


@pytest.fixture
def application(tmp_path):
    folder = shutil.copytree(EXAMPLES / "vendored", tmp_path / "vendored")
    library = Path(maxent_tc.__file__).parent
    shutil.copytree(library, folder / "app" / "_vendor" / "maxent_tc", dirs_exist_ok=True)
    return folder


@pytest.mark.parametrize("flags", [["-I", "-S"], []], ids=["alone", "beside the installed one"])
def test_a_vendored_copy_trains_and_classifies(application, flags, model, sample_test, tmp_path):
    headlines = [document.title for document in sample_test]
    program = "-X", "importtime", application / "run.py", "news.model", *headlines
    done = run(*flags, "-W", "error", *program, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [f"{model.classify(h).label}\t{h}" for h in headlines]
    assert (tmp_path / "news.model").read_bytes() == model.to_bytes()
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "app._vendor.maxent_tc" in imported
    assert not imported & {"maxent_tc", "maxent_tc_plugins", "pluggy", "numpy"}


@pytest.fixture
def rows(sample, sample_test):
    bodies = [d.body[n % 9 :] for n, d in enumerate((sample + sample_test) * 30)]
    bodies[5:8] = "", "球队\u2028比赛\n进球", "\U0001f600"
    return [{"id": n, "title": "新闻" * (n % 2), "body": body} for n, body in enumerate(bodies)]


def check_dask_example(rows, model_path, folder, *options):
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    (folder / "large.jsonl").write_text("\n".join([*lines[:9], "", *lines[9:]]), "utf-8")
    program = EXAMPLES / "dask_cluster" / "classify.py"
    done = run(program, model_path, "large.jsonl", *options, cwd=folder)
    assert done.returncode == 0, done.stderr
    found, model = list(map(json.loads, done.stdout.splitlines())), maxent_tc.load(model_path)
    expected = [model.classify(row["body"], row["title"]) for row in rows]
    assert [row["id"] for row in found] == [str(row["id"]) for row in rows]
    assert [row["label"] for row in found] == [p.label for p in expected]
    assert [row["probability"] for row in found] == pytest.approx(
        [p.probability for p in expected], abs=1e-4
    )


def test_dask_example_uses_a_running_cluster(rows, model_path, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        check_dask_example(rows, model_path, tmp_path, "--scheduler", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count > 1
