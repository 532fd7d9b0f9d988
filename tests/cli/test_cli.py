"""The commands demo, train, classify, evaluate and plugins."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import unicodedata
from pathlib import Path

import pytest

import maxent_tc
from maxent_tc.data import sample_path

TRAIN, TEST = sample_path("train"), sample_path("test")


def objects(output):
    return [json.loads(line) for line in output.splitlines()]


def test_demo_runs_in_a_fresh_clone_with_nothing_installed(tmp_path):
    shutil.copytree(Path(maxent_tc.__file__).parent, tmp_path / "maxent_tc")
    command = [sys.executable, "-S", "-X", "utf8", "-m", "maxent_tc", "demo"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert "model-written" in done.stdout
    assert "python -m maxent_tc train" in done.stdout
    assert done.stderr == ""


def test_train_evaluate_classify(cli, backend, sample_test, tmp_path):
    trained = cli("train", TRAIN, "-o", "m", "--backend", backend)
    assert "56 documents in 4 labels" in trained.stderr
    assert trained.stdout.splitlines()[-1].startswith("Validation accuracy")
    model = maxent_tc.load(tmp_path / "m")
    [figures] = objects(cli("evaluate", "m", TEST, "--json").stdout)
    assert figures["documents"] == 12
    assert figures["accuracy"] == maxent_tc.evaluate(model, sample_test).accuracy > 0.8
    results = objects(cli("classify", "m", TEST, "--json").stdout)
    assert [(r["id"], r["label"], r["probability"]) for r in results] == [
        (document.id, found.label, pytest.approx(found.probability))
        for document, found in zip(sample_test, model.classify_many(sample_test), strict=True)
    ]


def test_options_reach_the_recipe(cli, tmp_path):
    (tmp_path / "t.txt").write_text("template L = label\nfeature word & L = count\n")
    options = "--template t.txt --trainer iis --iterations 2 --smoothing gaussian:3 --cutoff 2"
    cli("train", TRAIN, "-o", "m", *options.split(), "--label-weights", "体育=2，财经=0.5")
    recipe = maxent_tc.load(tmp_path / "m").recipe
    assert (recipe.trainer, recipe.iterations, recipe.smoothing) == ("iis", 2, "gaussian:3")
    assert (recipe.cutoff, recipe.label_weights) == (2, {"体育": 2, "财经": 0.5})
    assert recipe.template.endswith("= count\n")


def test_text_title_top_and_threshold(cli, model, model_path):
    expected = model.classify("球队赢了", title="比赛")
    arguments = "classify", model_path, "--text", "球队赢了", "--title", "比赛"
    [result] = objects(cli(*arguments, "--json", "--top", 2).stdout)
    assert [(entry["label"], entry["probability"]) for entry in result["top"]] == expected.top(2)
    assert cli(*arguments).stdout == f"1\t体育\t{expected.probability:.4f}\n"
    assert objects(cli(*arguments, "--json", "--threshold", 1).stdout)[0]["label"] is None


def test_unknown_text_gets_no_label_and_a_warning(cli, model_path):
    done = cli("classify", model_path, "--json", stdin="球队比赛\n\nПривет мир\n")
    assert [result["label"] for result in objects(done.stdout)] == ["体育", None, None]
    assert "1 document(s), the first being stdin:3" in done.stderr


def test_tables_line_up_with_chinese_labels(cli, model_path):
    for table in cli("evaluate", model_path, TEST).stdout.strip().split("\n\n")[1:]:
        widths = {
            sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in line)
            for line in table.splitlines()
        }
        assert len(widths) == 1
        assert "体育" in table


def test_plugins_lists_the_built_ins(cli):
    assert "gis iis lbfgs dual" in cli("plugins").stdout


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "no documents"),
        ([{"label": "甲", "text": "一"}, {"label": "甲", "text": "二"}], "only one label"),
        ([{"label": "甲", "text": "一"}, {"text": "二"}], "labelled them (c.jsonl:2)"),
        ([{"label": ["甲", "乙"], "text": "一"}], "nothing to learn"),
    ],
)
def test_a_corpus_that_cannot_train_names_the_cause(cli, tmp_path, lines, cause):
    (tmp_path / "c.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert cause in cli("train", "c.jsonl", "-o", "m", status=1).stderr
    assert not (tmp_path / "m").exists()


def test_mistakes_get_one_message(cli, model_path, tmp_path):
    (tmp_path / "cut").write_bytes(model_path.read_bytes()[:500])
    for arguments, cause in [
        (("classify", "cut", "--text", "比赛"), "truncated"),
        (("classify", "absent", "--text", "比赛"), "absent: No such file"),
        (("classify", model_path, TEST, "--text", "比赛"), "no files"),
        (("evaluate", model_path, "absent"), "no such file"),
        (("train", TRAIN, "-o", "absent/m"), "folder does not exist"),
        (("train", TRAIN, "-o", "m", "--recipe", "papr"), "did you mean 'paper'"),
    ]:
        done = cli(*arguments, status=1)
        assert cause in done.stderr
        assert (len(done.stderr.splitlines()), done.stdout) == (1, "")


def test_progress_bars_show_on_a_terminal(tmp_path):
    pytest.importorskip("tqdm")
    termios, pty = pytest.importorskip("termios"), pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    if hasattr(termios, "tcsetwinsize"):
        termios.tcsetwinsize(theirs, (24, 100))
    command = [sys.executable, "-m", "maxent_tc", "train", TRAIN, "-o", tmp_path / "m"]
    subprocess.run(command, stderr=theirs, stdout=subprocess.DEVNULL, check=True)
    assert b"training" in os.read(ours, 65536)


def test_the_raw_fudan_corpus(cli, corpora, tmp_path):
    pytest.importorskip("scipy")
    with tarfile.open(corpora / "fudan-raw.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    for source in (["fudan-raw", "--encoding", "gb18030"], [corpora / "fudan-raw.tar.xz"]):
        report = cli("train", *source, "-o", "m").stderr
        assert "2,816 documents in 10 labels" in report
        assert "10 damaged file(s) were read" in report
    assert objects(cli("evaluate", "m", "fudan-raw", "--json").stdout)[0]["accuracy"] > 0.99


def test_a_line_of_spaces_is_not_called_garbled(cli, model_path):
    done = cli("classify", model_path, "--json", stdin="\n  \n\u3000\n")
    assert [found["label"] for found in objects(done.stdout)] == [None] * 3
    assert "warning" not in done.stderr


def test_lines_is_named_when_it_hides_the_labels(cli, tmp_path):
    lines = (f"体育\t第{n}轮足球比赛结束\n财经\t股票连续{n}天上涨\n" for n in range(5))
    (tmp_path / "a.txt").write_text("".join(lines), encoding="utf-8")
    assert "leave that option out" in cli("train", "a.txt", "--lines", "-o", "m", status=1).stderr
    cli("train", "a.txt", "-o", "m")
