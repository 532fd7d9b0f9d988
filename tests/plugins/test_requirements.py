"""The extras at the ends of their ranges: the oldest libraries, and the latest Python."""

import configparser
import importlib.util
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

import maxent_tc
from maxent_tc import MaxentError

ROOT = Path(__file__).parents[2]


def requirements(file, section, key):
    config = configparser.ConfigParser()
    config.read(ROOT / file, encoding="utf-8")
    return [Requirement(line) for line in config[section][key].split("\n") if line[:1].isalpha()]


def versions(listed):
    return {each.name: Version(bound.version) for each in listed for bound in each.specifier}


def test_the_service_is_tested_at_its_lower_bounds():
    bounds = versions(requirements("setup.cfg", "options.extras_require", "serve"))
    assert bounds == versions(requirements("tox.ini", "testenv:browser", "deps"))
    assert bounds["pydantic"] >= Version("2.7.3")  # older ones garble JSON's \uXXXX


@pytest.mark.parametrize(("python", "has_gensim"), [("3.13", True), ("3.14", False)])
def test_all_asks_for_gensim_only_where_it_has_wheels(python, has_gensim):
    names = {
        each.name
        for each in requirements("setup.cfg", "options.extras_require", "all")
        if not each.marker or each.marker.evaluate({"python_version": python})
    }
    assert "spacy" in names
    assert ("gensim" in names) == has_gensim


def test_without_gensim_only_word2vec_files_are_refused(sample, tmp_path, monkeypatch):
    for module in ("pluggy", "scipy", "platformdirs"):
        pytest.importorskip(module)
    spacy, np = pytest.importorskip("spacy"), pytest.importorskip("numpy")
    if importlib.util.find_spec("gensim"):
        monkeypatch.setitem(sys.modules, "gensim", None)  # as on Python 3.14
    (tmp_path / "tiny.vec").write_text("2 2\n足球 0 1\n银行 1 0\n", "utf-8")
    with pytest.raises(MaxentError, match=r"tiny\.vec.*need gensim.*3\.13 or older.*spaCy"):
        maxent_tc.train(sample, vectors=tmp_path / "tiny.vec")

    pipeline = spacy.blank("xx")
    for word, row in zip(["足球", "银行", "芯片"], np.eye(3, dtype="f"), strict=True):
        pipeline.vocab.set_vector(word, row)
    pipeline.to_disk(tmp_path / "pipeline")
    assert "vectors" in maxent_tc.train(sample, vectors=tmp_path / "pipeline").training["hints"]
