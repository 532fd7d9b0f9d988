"""examples/browser, served from localhost to headless Chromium, against the library."""

import importlib.util
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import maxent_tc

EXAMPLE = Path(__file__).parent.parent / "examples" / "browser"
# Playwright adds --no-sandbox itself.
FLAGS = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync""".split()
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>&amp;'


@pytest.fixture(scope="module")
def browser():
    missing = [program for program in ("chromium", "npm") if not shutil.which(program)]
    if not importlib.util.find_spec("playwright"):
        missing.append("the Python package playwright")
    if missing:
        stop = pytest.fail if os.environ.get("MAXENT_TC_REQUIRE_BROWSER") else pytest.skip
        stop(f"the browser example needs {' and '.join(missing)}")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser") / "site"
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("node_modules", "*.pyz"))
    install = [shutil.which("npm"), "install", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(install, cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def address(site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def model(sample):
    """The sample's model, with markup in one label."""
    marked = [replace(d, label=d.label + MARKUP) if d.label == "体育" else d for d in sample]
    return maxent_tc.train(marked, backend="python")


@pytest.fixture(scope="module")
def page(browser, site, address, model):
    model.save(site / "news.model")
    export = [sys.executable, "-m", "maxent_tc", "export", "news.model", "-o", "classifier.pyz"]
    subprocess.run(export, cwd=site, check=True)
    page = browser.new_page()
    page.goto(address)
    assert "leads" in status_once_loaded(page)
    return page


def status_once_loaded(page):
    return page.locator("#status", has_not_text="Loading").text_content(timeout=120_000)


def assert_shows(page, explanation):
    from playwright.sync_api import expect

    expect(page.locator("#words")).to_have_js_property("textContent", explanation.body)
    expect(page.locator("#result")).to_be_visible()
    assert page.text_content("#status") == explanation.headline()
    assert page.locator("#probabilities tr").all_text_contents() == [
        f"{label}{probability:.1%}" for label, probability in explanation.prediction.top(8)
    ]
    marks = page.locator("#words mark").evaluate_all(
        "marks => marks.map(mark => [mark.textContent, mark.title, mark.className])"
    )
    assert marks
    assert marks == [
        [span.text, f"{span.contribution:+.2f}", "for" if span.contribution > 0 else "against"]
        for span in sorted(explanation.spans)
    ]


def test_the_page_agrees_with_the_library(page, model, sample_test):
    # JavaScript counts each of the first characters as two.
    for text in ["😀𠮷😀 球队\n\n夺冠，𠮷股价上涨", *(document.body for document in sample_test)]:
        page.fill("#text", text)
        assert_shows(page, model.explain(text))


def test_each_key_updates_the_page(page, model):
    typed = "银行"
    page.fill("#text", typed)
    for character in "球队夺冠":
        page.keyboard.type(character)
        typed += character
        assert_shows(page, model.explain(typed))


def test_markup_in_a_text_or_a_label_stays_text(page, model):
    text = f"</textarea></p>{MARKUP}球队赢得比赛<b>冠军</b>"
    page.fill("#text", text)
    assert_shows(page, model.explain(text))
    assert page.text_content("#for") == f"for 体育{MARKUP}"
    assert page.locator("body :is(img, script, b)").count() == 0
    assert page.title() == "Classify as you type"


@pytest.mark.parametrize(("text", "status"), [("", "Type some"), ("ψψψ", "No label")])
def test_a_text_with_nothing_known_gets_no_figures(page, text, status):
    page.fill("#text", text)
    page.locator("#status", has_text=status).wait_for()
    assert page.is_hidden("#result")


def test_every_file_comes_from_the_folder(page, address):
    fetched = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert f"{address}node_modules/pyodide/pyodide.asm.wasm" in fetched
    assert [url for url in fetched if not url.startswith(address)] == []


def test_a_missing_model_is_named(browser, site, address):
    shutil.copytree(EXAMPLE, site / "empty", ignore=shutil.ignore_patterns("node_modules", "*.pyz"))
    page = browser.new_page()
    page.goto(f"{address}empty/")
    assert status_once_loaded(page).startswith("Could not start: classifier.pyz: 404")
