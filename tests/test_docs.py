"""The examples in the READMEs and docs run: `python` blocks as doctests, `sh` blocks in bash.

A page gets its sample files by the commands that it quotes for that. An `output` block holds lines
that the `sh` block before it prints, with numbers that are close. A `py` block that starts with a
comment such as `# service.py` is saved as that file. A server keeps running until its page ends,
on a free port, which later blocks get in place of the default one.
"""

import contextlib
import doctest
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    path for pattern in ("*.md", "docs/*.md", "corpora/*.md") for path in ROOT.glob(pattern)
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
DEFAULT_ADDRESS = "http://127.0.0.1:8000"
FOR_SAMPLE_FILES = ("maxent-tc demo --write .", "maxent-tc train news.jsonl -o news.model")
NUMBER = r"[-+]?\b\d+(?:,\d{3})*(?:\.\d+)?(?:e-\d+)?"


def blocks(page):
    kinds = r"python|sh|output|py(?=\n# \w+\.py\n)"
    return re.findall(rf"(?ms)^```({kinds})\n(.*?)^```", page.read_text("utf-8"))


def shell(code):
    done = subprocess.run(
        ["bash", "-e", "-c", code],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    printed = done.stdout.decode("utf-8", "replace")
    assert done.returncode == 0, code + printed
    return printed


def run_doctest(code, names, page):
    test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    result = runner.run(test, clear_globs=False)
    assert result.attempted, f"write this block with >>> prompts:\n{code}"
    assert not result.failed
    return test.globs


def check_printed(line, printed):
    """The wording is the same, and each number is within 5%, or within 0.05 if it is small."""
    line, printed = " ".join(line.split()), " ".join(printed.split())
    found = re.finditer(f"({NUMBER})".join(map(re.escape, re.split(NUMBER, line))), printed)
    shown = pytest.approx(numbers(re.findall(NUMBER, line)), rel=0.05, abs=0.05)
    assert any(numbers(each.groups()) == shown for each in found), f"{line}\nis not in\n{printed}"


def numbers(texts):
    return [float(text.replace(",", "")) for text in texts]


@contextlib.contextmanager
def serving(command, log):
    """Yield the address that the server announces, once it answers there."""
    for module in ("fastapi", "uvicorn"):
        pytest.importorskip(module)
    with log.open("wb") as file:
        process = subprocess.Popen([*command.split(), "--port=0"], stdout=file, stderr=file)
    try:
        while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\D", log.read_text("utf-8"))):
            assert process.poll() is None, log.read_text("utf-8")
            time.sleep(0.05)
        while not answers(found[1]):
            assert process.poll() is None, log.read_text("utf-8")
            time.sleep(0.05)
        yield found[1]
    finally:
        process.terminate()
        process.wait(60)


def answers(address):
    try:
        urllib.request.urlopen(address + "/health", timeout=60).close()
    except OSError as error:
        if not isinstance(getattr(error, "reason", None), ConnectionRefusedError):
            raise
        return False  # uvicorn announces its address before its workers listen
    return True


@pytest.fixture
def servers():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", list(filter(blocks, PAGES)), ids=lambda p: str(p.relative_to(ROOT))
)
def test_examples_run(page, tmp_path, monkeypatch, request, servers):
    for module in ("jieba", "scipy", "chardet"):
        pytest.importorskip(module)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for command in FOR_SAMPLE_FILES:
        if f"`{command}`" in page.read_text("utf-8"):
            shell(command)
    names, address, printed = {}, None, ""
    for language, code in blocks(page):
        if "zh_core_web_md" in code and not Path("zh_core_web_md").exists():
            # Without the vectors, this skips the rest of the page.
            Path("zh_core_web_md").symlink_to(request.getfixturevalue("spacy_vectors"))
        if "\nnode " in code and not shutil.which("node"):
            pytest.skip("this example needs node")
        if "xlsx" in code:
            for module in ("python_calamine", "xlsxwriter"):
                pytest.importorskip(module)
        if DEFAULT_ADDRESS in code:
            assert address, f"start a server before this block:\n{code}"
            code = code.replace(DEFAULT_ADDRESS, address)
        if language == "output":
            for line in code.splitlines():
                check_printed(line, printed)
        elif language == "py":
            Path(code.split()[1]).write_text(code, "utf-8")
        elif language == "python":
            names = run_doctest(code, names, page)
        elif code.startswith(("maxent-tc serve ", "uvicorn ")):
            assert code.count("\n") == 1, f"give a server a block of its own:\n{code}"
            log = tmp_path / f"{code.split()[0]}.log"
            address = servers.enter_context(serving(code, log))
            printed = log.read_text("utf-8")
        else:
            printed = shell(code)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_manual_lists_every_page(readme):
    text = (ROOT / readme).read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in text] == []
