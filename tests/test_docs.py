"""The examples in the READMEs and docs run: `python` blocks as doctests, `sh` blocks in bash."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from maxent_tc.data import sample_path

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    path for pattern in ("*.md", "docs/*.md", "corpora/*.md") for path in ROOT.glob(pattern)
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize(
    "page", list(filter(blocks, PAGES)), ids=lambda p: str(p.relative_to(ROOT))
)
def test_examples_run(page, model_path, tmp_path, monkeypatch, request):
    for module in ("jieba", "scipy", "chardet"):
        pytest.importorskip(module)
    shutil.copy(sample_path("train"), tmp_path / "news.jsonl")
    shutil.copy(sample_path("test"), tmp_path / "test.jsonl")
    shutil.copy(model_path, tmp_path / "news.model")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    names = {}
    for language, code in blocks(page):
        if "zh_core_web_md" in code and not Path("zh_core_web_md").exists():
            # Without the vectors, this skips the rest of the page.
            Path("zh_core_web_md").symlink_to(request.getfixturevalue("spacy_vectors"))
        if language == "sh":
            subprocess.run(["bash", "-e", "-c", code], check=True, stdin=subprocess.DEVNULL)
            continue
        test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        result = runner.run(test, clear_globs=False)
        assert result.attempted, f"write this block with >>> prompts:\n{code}"
        assert not result.failed
        names = test.globs


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
