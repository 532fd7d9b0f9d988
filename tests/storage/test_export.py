import ast
import glob
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import asdict

import pytest

import maxent_tc
from maxent_tc import MaxentError

TEXT = "球队在决赛中赢得冠军"


def python(*arguments, cwd, executable=sys.executable, stdin="", status=0, flags=("-I", "-S")):
    done = subprocess.run(
        [executable, *flags, "-X", "utf8", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def working_python(minor):
    """On PATH, or behind pyenv's stand-ins, which fail for a version that is not selected."""
    root = os.environ.get("PYENV_ROOT", os.path.expanduser("~/.pyenv"))
    for path in (*glob.glob(f"{root}/versions/3.{minor}.*/bin/python"), f"python3.{minor}"):
        if shutil.which(path) and not subprocess.run([path, "-V"], capture_output=True).returncode:
            return path
    pytest.skip(f"there is no Python 3.{minor}")


@pytest.fixture(scope="module")
def alone(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    maxent_tc.export(model, folder / "classifier.pyz")
    folder.chmod(0o555)
    yield folder
    folder.chmod(0o755)


@pytest.mark.parametrize("minor", [None, *range(10, 16)])
def test_matches_the_library_on_a_bare_python(alone, model, sample_test, minor):
    executable = working_python(minor) if minor else sys.executable
    texts = [document.body for document in sample_test]
    options = [f"--text={text}" for text in texts]
    done = python("classifier.pyz", "--json", *options, cwd=alone, executable=executable)
    rows = list(map(json.loads, done.stdout.splitlines()))
    for row, expected in zip(rows, model.classify_many(texts), strict=True):
        assert row["label"] == expected.label
        assert row["probability"] == pytest.approx(expected.probability, abs=1e-6)
    assert os.listdir(alone) == ["classifier.pyz"]


@pytest.mark.parametrize("inputs", [[], ["a.csv"], ["a.html"], ["a.txt", "--encoding", "gbk"]])
def test_reads_what_classify_reads(alone, cli, model_path, tmp_path, inputs):
    (tmp_path / "a.csv").write_text(f"title,body\n比赛,{TEXT}\n", "utf-8")
    (tmp_path / "a.html").write_text(f"<html><title>比赛</title><p>{TEXT}&amp;</p>", "utf-8")
    (tmp_path / "a.txt").write_text(TEXT, "gbk")
    done = python(alone / "classifier.pyz", *inputs, "--top=2", cwd=tmp_path, stdin=TEXT)
    assert "体育" in done.stdout
    assert done.stdout == cli("classify", model_path, *inputs, "--top=2", stdin=TEXT).stdout


@pytest.mark.parametrize("inputs", [["a.txt"], ["a.xlsx"], ["a.html", "--extractor=trafilatura"]])
def test_never_suggests_installing_a_plugin(alone, tmp_path, inputs):
    (tmp_path / "a.txt").write_text(TEXT, "gbk")
    (tmp_path / "a.xlsx").write_bytes(b"PK")
    (tmp_path / "a.html").write_text(f"<p>{TEXT}</p>", "utf-8")
    done = python(alone / "classifier.pyz", *inputs, cwd=tmp_path, status=1, flags=())
    assert "an exported file takes no plugins" in done.stderr


def test_the_command_never_writes_over_itself(model, tmp_path):
    maxent_tc.export(model, tmp_path / "a.pyz")
    (tmp_path / "a.pyz").rename(tmp_path / "a.jsonl")
    done = python("a.jsonl", "--text", TEXT, "-o", "a.jsonl", cwd=tmp_path, status=1)
    assert "one of the inputs" in done.stderr


def test_exports_and_the_library_share_a_process(model, sample, backend, tmp_path):
    renamed = [maxent_tc.Document(**asdict(d) | {"label": d.label + "2"}) for d in sample]
    maxent_tc.export(model, tmp_path / "news.pyz")
    maxent_tc.export(maxent_tc.train(renamed, backend=backend), tmp_path / "other.pyz")
    script = f"""
import os, pickle, sys
sys.path[:0] = "news.pyz", "other.pyz"
import news, other
assert "maxent_tc" not in sys.modules
import maxent_tc
assert maxent_tc.Document is not news.Document is not other.Document
os.chdir(os.sep)
print(news.classify({TEXT!r}).label, len(news.labels))
print(*(found.label for found in other.classify_many([other.Document({TEXT!r})])))
print(pickle.loads(pickle.dumps(other.model)).classify({TEXT!r}).label)
news.classify({TEXT!r} * 60_000)
assert not {{"numpy", "pluggy"}} & set(sys.modules)
print(news.explain({TEXT!r}))
"""
    done = python("-c", script, cwd=tmp_path, flags=())
    assert done.stdout == f"体育 {len(model.labels)}\n体育2\n体育2\n{model.explain(TEXT)}\n"


@pytest.mark.parametrize("name", ["my-model.pyz", "json.pyz", "class.pyz", "__main__.pyz"])
def test_a_stem_that_cannot_name_the_module(model, tmp_path, name):
    maxent_tc.export(model, tmp_path / name)
    assert "体育" in python(name, "--text", TEXT, cwd=tmp_path).stdout
    assert "classifier.py" in zipfile.ZipFile(tmp_path / name).namelist()


def test_holds_the_librarys_own_modules_and_no_trainers(alone):
    root, archive = os.path.dirname(maxent_tc.__file__), zipfile.ZipFile(alone / "classifier.pyz")
    copied = {name.partition("/")[2]: name for name in archive.namelist() if name.endswith(".py")}
    del copied[""], copied["__init__.py"]
    assert "classifier.py" in copied
    for name, member in copied.items():
        assert not name.startswith(
            ("training/", "maxent/fit", "validation/", "evaluation/", "hooks")
        )
        with open(os.path.join(root, name), encoding="utf-8") as file:
            assert archive.read(member).decode() == file.read()


def test_the_archive_lacks_no_module_that_it_imports(alone, model):
    archive = zipfile.ZipFile(alone / "classifier.pyz")
    members = {name.removesuffix(".py").removesuffix("/__init__") for name in archive.namelist()}
    missing = set()
    for name in (name for name in archive.namelist() if name.endswith(".py")):
        tree = ast.parse(archive.read(name))
        tree.body = [node for node in tree.body if "TYPE_CHECKING" not in ast.unparse(node)[:20]]
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level and node.module:
                missing.add("/".join([*name.split("/")[: -node.level], *node.module.split(".")]))
    assert missing
    assert missing - members == set()
    assert (alone / "classifier.pyz").stat().st_size < len(model.to_bytes()) + 250_000


@pytest.mark.parametrize("seed", "12")
def test_the_bytes_repeat(alone, cli, model_path, tmp_path, seed):
    (tmp_path / "classifier.pyz").write_bytes((alone / "classifier.pyz").read_bytes() + b"old")
    cli("export", model_path, "-o", "classifier.pyz", env={"PYTHONHASHSEED": seed})
    assert (tmp_path / "classifier.pyz").read_bytes() == (alone / "classifier.pyz").read_bytes()


def test_never_replaces_what_it_did_not_write(cli, model, tmp_path):
    model.save(tmp_path / "a.pyz")
    (tmp_path / "own.py").write_text("print(1)")
    (tmp_path / "own.mjs").write_text("// mine")
    with zipfile.ZipFile(tmp_path / "corpus.pyz", "w") as archive:
        archive.writestr("a.txt", TEXT)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "one of the inputs" in cli("export", "a.pyz", "-o", "a.pyz", status=1).stderr
    for path in before:
        with pytest.raises(MaxentError, match="not an earlier export"):
            maxent_tc.export(model, path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_refuses_a_path_for_a_model(model_path, tmp_path):
    with pytest.raises(MaxentError, match="from train or load"):
        maxent_tc.export(model_path, tmp_path / "a.pyz")


def test_refuses_a_model_that_needs_a_plugin(cli, sample, tmp_path):
    pytest.importorskip("pluggy")
    pytest.importorskip("jieba")
    model = maxent_tc.train(sample, segmenter="jieba", backend="python")
    model.save(tmp_path / "a.model")
    with pytest.raises(MaxentError, match=r"plugin 'jieba'.*default recipe"):
        maxent_tc.export(model, tmp_path / "a.pyz")
    assert "plugin 'jieba'" in cli("export", "a.model", "-o", "a.pyz", status=1).stderr
    assert os.listdir(tmp_path) == ["a.model"]
