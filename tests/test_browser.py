"""examples/browser, served from localhost to headless Chromium, against the library."""

import json
import os
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from test_runtimes import CONFORMANCE, IN_JAVASCRIPT, MODELS, assert_conform, cases_of

import maxent_tc

EXAMPLE = Path(__file__).parent.parent / "examples" / "browser"
# Playwright adds --no-sandbox itself.
FLAGS = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync""".split()
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>&amp;'


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        stop = pytest.fail if os.environ.get("MAXENT_TC_REQUIRE_BROWSER") else pytest.skip
        stop("the browser example needs chromium")
    sync_playwright = pytest.importorskip("playwright.sync_api").sync_playwright  # tox -e browser

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def address(site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def page_of(browser, site, address, tmp_path):
    def open_with(model):
        folder = site / tmp_path.name
        shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("*.mjs"), dirs_exist_ok=True)
        if model:
            maxent_tc.export(model, folder / "classifier.mjs")
        page = browser.new_page()
        page.goto(f"{address}{folder.name}/")
        page.locator("#status", has_not_text="Loading").wait_for()
        return page

    return open_with


def assert_shows(page, found):
    given = [f"{label} {p:.1%}" for label, p in found.chosen_probabilities().items()]
    status = page.text_content("#status")
    assert status == (", ".join(given) or "No label: none is likely enough.")
    rows = page.locator("#probabilities tr").all_text_contents()
    assert rows == [f"{label}{p:.1%}" for label, p in found.top(8)]
    assert page.locator(".given").count() == len(dict(found.top(8)).keys() & {*found.chosen})


def test_the_page_agrees_with_the_library_and_labels_stay_text(page_of, sample, sample_test):
    marked = [replace(d, label=d.label + MARKUP) if d.label == "体育" else d for d in sample]
    page = page_of(model := maxent_tc.train(marked, backend="python"))
    for text in ["😀𠮷😀 球队\n\n夺冠，𠮷股价上涨", *(document.body for document in sample_test)]:
        page.fill("#text", text)
        assert_shows(page, model.classify(text))
    page.fill("#text", typed := "银行")
    for character in "球队夺冠":
        page.keyboard.type(character)
        assert_shows(page, model.classify(typed := typed + character))
    assert MARKUP in page.text_content("#result")
    assert page.locator("body :is(img, script)").count() == 0
    assert page.title() == "Classify as you type"


def test_it_says_when_there_is_no_label_and_shows_every_label_given(page_of):
    page = page_of(model := maxent_tc.load(CONFORMANCE / "several.bin"))
    sizes = set()
    for text in ["球队冠军 银行利率 芯片", "球队冠军", "我们", "发布"]:
        page.fill("#text", text)
        assert_shows(page, found := model.classify(text))
        sizes.add(min(len(found.chosen), 2))
    assert sizes == {0, 1, 2}
    for text, status in [("", "Type some"), ("ψψψ", "No label"), ("<p>球</p>", "Could not")]:
        page.fill("#text", text)
        assert page.text_content("#status").startswith(status)
        assert page.is_hidden("#result")


def test_it_gives_the_true_reason_for_no_label(page_of, model):
    page = page_of(model.edit(retire=["财经"], threshold={"体育": 1.0}))
    for text, reason in [("球队夺冠", "is under its threshold"), ("银行利率", "was retired")]:
        page.fill("#text", text)
        assert page.text_content("#status") == f"No label: the likeliest {reason}."


@pytest.mark.parametrize("name", MODELS)
def test_the_conformance_cases_in_chromium(page_of, name):
    page = page_of(maxent_tc.load(CONFORMANCE / f"{name}.bin"))
    script = f"""async (cases) => {{
        const {{classify}} = await import("./classifier.mjs");
        return JSON.stringify(JSON.parse(cases).map({IN_JAVASCRIPT}));
    }}"""
    cases = cases_of(name)
    found = page.evaluate(script, json.dumps([case["text"] for case in cases]))
    assert_conform(json.loads(found), cases)


def test_a_missing_model_is_named(page_of):
    assert "classifier.mjs" in page_of(None).text_content("#status")
