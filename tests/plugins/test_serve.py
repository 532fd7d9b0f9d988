"""The real server on a loopback port, against the library, and its page in Chromium."""

import contextlib
import hashlib
import json
import math
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.client import HTTPConnection, HTTPResponse

import pytest

import maxent_tc
from maxent_tc import Document
from maxent_tc.plugin import fastest

for module in ("pluggy", "fastapi", "uvicorn"):
    pytest.importorskip(module)

TEXT, SECRET = "球队在决赛中夺得冠军", "s3cret"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script>&amp;'
COMMAND = [sys.executable, "-m", "maxent_tc", "serve"]
MAIN = "from maxent_tc.cli.main import main; sys.exit(main())"


class Server:
    def __init__(self, path, log, process):
        self.path, self.log, self.process = path, log, process
        self.port = int(until(lambda: re.search(r"127.0.0.1:(\d+)/", self.logged()))[1])

    def logged(self):
        return self.log.read_text("utf-8")

    def send(self, target, data=None, **headers):
        with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if data is None else "POST", target, data, headers)
            reply = connection.getresponse()
            is_json = reply.headers.get_content_type() == "application/json"
            return reply.status, json.loads(reply.read()) if is_json else reply.read()

    def ask(self, target, value=None):
        status, answer = self.send(target, None if value is None else json.dumps(value))
        assert status == 200, answer
        return answer

    def begin(self, data):
        """A connection that has sent this much, and can take in little of an answer."""
        client = socket.socket()
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
        client.settimeout(20)
        client.connect(("127.0.0.1", self.port))
        client.sendall(data)
        return client

    def wait_for(self, key, value):
        until(lambda: self.ask("/health")[key] == value)


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextlib.contextmanager
def serving(model, folder, *options, command=COMMAND):
    path, log = folder / "served.model", folder / "log"
    model.save(path)
    with log.open("wb") as file:
        process = subprocess.Popen([*command, path, "--port=0", *options], stdout=file, stderr=file)
    try:
        until(lambda: log.stat().st_size)
        assert "Serving" in log.read_text("utf-8")
        yield Server(path, log, process)
    finally:
        process.terminate()
        process.wait(60)


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    with serving(model, tmp_path_factory.mktemp("serve"), "--allow-host=Desk.example") as server:
        yield server


# A host's application that includes the router twice, in a plain uvicorn.
HOST = """
import socket, sys, fastapi, uvicorn
from maxent_tc_plugins.serve import create_app
def signed_in(key: str = fastapi.Header("")):
    if key != "right":
        raise fastapi.HTTPException(401)
outer, router = fastapi.FastAPI(), create_app(sys.argv[1], allowed_hosts=["desk.example"]).router
outer.include_router(router)
outer.include_router(router, prefix="/desk", dependencies=[fastapi.Depends(signed_in)])
listener = socket.create_server(("127.0.0.1", 0))
print(f"Serving at 127.0.0.1:{listener.getsockname()[1]}/", flush=True)
config = uvicorn.Config(outer, log_level="warning", timeout_graceful_shutdown=1)
uvicorn.Server(config).run([listener])
"""


@pytest.fixture(scope="module")
def included(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    with serving(model, folder, command=[sys.executable, "-c", HOST]) as server:
        yield server


@pytest.fixture(params=["server", "included"])
def either(request):
    return request.getfixturevalue(request.param)


def as_served(model):
    """On the backend that the service takes, as backends differ in the last digits."""
    return maxent_tc.load(model.to_bytes(), fastest(math.inf).NAME)


def test_a_text_gets_the_librarys_answer(server, model):
    model = as_served(model)
    answer = server.ask("/classify", {"body": TEXT, "title": "股市"})
    assert answer == model.classify(TEXT, "股市").to_dict()
    answer = server.ask("/classify?top=2&threshold=1", {"body": TEXT, "id": 0})
    assert answer == {"id": 0} | model.classify(TEXT, threshold=1).to_dict(2)


def test_a_list_gets_a_list(server, model, sample_test):
    texts = [document.body for document in sample_test]
    answers = server.ask("/classify", [*texts, {"body": TEXT, "id": "a"}])
    assert answers.pop()["id"] == "a"
    assert answers == [pytest.approx(model.classify(text).to_dict(), abs=1e-4) for text in texts]
    assert server.ask("/classify", []) == []
    assert len(server.ask("/classify", [""] * 1000)) == 1000


def test_an_explanation_is_the_librarys(server, model):
    answer, expected = server.ask("/explain?top=3", {"body": TEXT}), as_served(model).explain(TEXT)
    assert answer.items() >= expected.to_dict(3).items()
    assert answer["likeliest"] == expected.label


def relabelled(sample, kind):
    if kind == "multi-label":
        return maxent_tc.train(
            [replace(d, label=None, labels=[d.label, d.label[0]]) for d in sample]
        )
    if kind == "hierarchy":
        labels = [f"{'甲' if d.label in '体育健康' else '乙'}/{d.label}" for d in sample]
        documents = [replace(d, label=label) for d, label in zip(sample, labels, strict=True)]
        return maxent_tc.train(documents, level_separator="/")
    extras = [replace(d, fields={"note": d.body[:9]}, categories={"desk": d.label}) for d in sample]
    return maxent_tc.train(extras)


@pytest.mark.filterwarnings("ignore::maxent_tc.MaxentWarning")
@pytest.mark.parametrize("kind", ["multi-label", "hierarchy", "fields"])
def test_every_kind_of_model_is_served(sample, tmp_path, kind):
    model, text = relabelled(sample, kind), {"body": TEXT}
    if kind == "fields":
        text |= {"fields": {"note": "银行"}, "categories": {"desk": "财经"}}
    with serving(model, tmp_path) as server:
        for query, threshold in [("", None), ("?threshold=0.9", 0.9)]:
            expected = as_served(model).classify(Document(**text), threshold=threshold).to_dict()
            assert server.ask(f"/classify{query}", text) == expected
            assert server.ask(f"/explain{query}", text).items() >= expected.items()


def test_the_default_threshold_is_the_models(model, tmp_path):
    strict = maxent_tc.Classifier(model.header._replace(threshold=1.0), lambda _: model.parameters)
    with serving(strict, tmp_path) as server:
        assert server.ask("/classify", TEXT)["label"] is None
        assert server.ask("/classify?threshold=0", TEXT)["label"] == "体育"


REFUSED = {
    "nothing": ("", b"", 400),
    "not JSON": ("", SECRET, 400),
    "GBK": ("", f'"{TEXT}"'.encode("gbk"), 400),
    "surrogate": ("", rf'{{"body": "{SECRET}\ud800"}}', 400),
    "NaN": ("", '{"body": "a", "id": NaN}', 400),
    "deep": ("", "[" * 100_000 + "]" * 100_000, 400),
    "infinite": ("", '{"body": "a", "id": 1e999}', 422),
    "nested": ("", json.dumps([[SECRET]]), 422),
    "null": ("", "null", 422),
    "no body": ("", json.dumps({"title": SECRET}), 422),
    "wrong type": ("", json.dumps({"body": [SECRET]}), 422),
    "unknown key": ("", json.dumps({"body": "a", SECRET: SECRET}), 422),
    "unknown field": ("", json.dumps({"body": "a", "fields": {SECRET: SECRET}}), 422),
    "wrong field": ("", json.dumps({"body": "a", "fields": {SECRET: [SECRET]}}), 422),
    "long list": ("", json.dumps([SECRET] * 1001), 413),
    "large": ("", json.dumps(SECRET * 2**20), 413),
    "NaN threshold": ("?threshold=nan", '"a"', 422),
    "high threshold": ("?threshold=2", '"a"', 422),
    "top": (f"?top={SECRET}", '"a"', 422),
    "twice": ("?top=1&top=2", '"a"', 422),
    "unknown option": (f"?{SECRET}={SECRET}", '"a"', 422),
}


@pytest.mark.parametrize("route", ["/classify", "/explain"])
@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_request_is_refused_and_neither_quoted_nor_logged(either, route, fault):
    query, data, expected = REFUSED[fault]
    status, answer = either.send(route + query, data)
    assert status == expected
    assert SECRET not in answer["detail"]
    assert len(either.logged().splitlines()) == 1


@pytest.mark.parametrize("connection", ["keep-alive", "close"])
@pytest.mark.parametrize(("size", "status"), [(2**20, 200), (2**20 + 1, 413), (2**24, 413)])
def test_the_size_limit_holds_for_chunks_too(either, size, status, connection):
    data = b'"a"'.ljust(size)
    assert either.send("/classify", data, Connection=connection)[0] == status
    assert either.send("/classify", iter([data[:9], data[9:]]), Connection=connection)[0] == status


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ["localhost:1", "[::1]:80", "[::1]", "desk.example:443"]),
        *((host, 400) for host in ["other.example", "127.0.0.1.example", "localhost.example:80"]),
    ],
)
def test_a_foreign_host_is_refused(either, host, status):
    assert either.send("/health", Host=host)[0] == status


@pytest.mark.parametrize("route", ["/classify", "/explain", "/health", "/openapi.json", "/"])
def test_every_route_obeys_a_hosts_dependencies(included, route):
    target, data = f"/desk{route}", '"a"' if route in ("/classify", "/explain") else None
    assert included.send(target, data)[0] == 401
    assert included.send(target, data, Key="right")[0] == 200
    assert included.send(target, data, Key="right", Host="other.example")[0] == 400


def test_openapi_holds_in_a_host(server, included):
    api = server.ask("/openapi.json")
    assert included.send("/desk/openapi.json", Key="right")[1] == api | {
        "servers": [{"url": "/desk"}]
    }
    assert included.ask("/openapi.json")["paths"]["/explain"] == api["paths"]["/explain"]


def post(body, length=None, target="/classify"):
    head = f"POST {target} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}"
    return f"{head}\r\n\r\n".encode() + body


def reply_to(client):
    reply = HTTPResponse(client)
    reply.begin()
    return reply.status, reply.read()


def read_to_the_end(client):
    size = 0
    with client, contextlib.suppress(ConnectionError):
        while data := client.recv(2**20):
            size += len(data)
    return size


UNSENT = [b"", post(b"")[:30], post(b'"a', 99)]
# Long labels make an answer that is larger than the system's buffers.
LABEL_BYTES = 4000
UNREAD = post(json.dumps([TEXT] * 1000).encode(), target="/classify?top=3")


@pytest.fixture
def wordy(sample, tmp_path):
    model = maxent_tc.train([replace(d, label=d.label + "x" * LABEL_BYTES) for d in sample])
    with serving(model, tmp_path) as server:
        yield server


def test_stalled_clients_are_dropped_and_slow_ones_are_not(wordy, included):
    unread, slow_reader, second = wordy.begin(UNREAD), wordy.begin(UNREAD), wordy.begin(post(b'""'))
    assert reply_to(second)[0] == 200
    second.sendall(post(b"")[:30])
    reply = HTTPResponse(slow_reader)
    reply.begin()
    unread.recv(1)
    silent, half_head, half_body = map(wordy.begin, UNSENT)
    in_host = included.begin(UNSENT[2])
    trickles = [wordy.begin(post(b"")[:40]), wordy.begin(post(b"", 999))]
    slow_sender = wordy.begin(post(b'"a"', 3 + 26 * 1000))
    for _ in range(26):
        time.sleep(0.5)
        slow_sender.sendall(b" " * 1000)
        reply.read(300_000)
        for client in trickles:
            with contextlib.suppress(ConnectionError):
                client.sendall(b"a")
    assert len(select.select(trickles, [], [], 0)[0]) == 2
    assert reply_to(slow_sender)[0] == 200
    assert reply.read().endswith(b"]")
    assert reply_to(half_body)[0] == reply_to(in_host)[0] == 408
    for client in [silent, half_head, half_body, in_host, second, unread, *trickles]:
        assert read_to_the_end(client) < 4000 * LABEL_BYTES
    assert len(wordy.logged().splitlines()) == 1


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_stalled_clients_do_not_hold_up_the_exit(wordy):
    clients = [*map(wordy.begin, [*UNSENT, UNREAD])]
    clients[-1].recv(1)
    wordy.process.terminate()
    wordy.process.wait(60)
    assert wordy.logged().splitlines()[1:] == ["ended by SIGTERM"]  # uvicorn had nothing to cancel
    assert read_to_the_end(clients[2]) == 0  # nor did it wait for the body's own limit


def test_openapi_names_every_key_and_no_page_loads_from_elsewhere(server):
    api = server.ask("/openapi.json")
    assert set(api["paths"]) == {"/classify", "/explain", "/health"}
    for name, answer in [
        ("Prediction", server.ask("/classify?top=1", TEXT)),
        ("Explanation", server.ask("/explain", TEXT)),
        ("Health", server.ask("/health")),
    ]:
        schema = api["components"]["schemas"][name]
        assert set(schema["required"]) <= set(answer) <= set(schema["properties"])
    assert server.send("/docs")[0] == server.send("/redoc")[0] == 404


def test_a_new_model_is_taken_up_and_a_damaged_one_is_not(model, sample, tmp_path):
    new = maxent_tc.train([replace(d, label=f"新{d.label}") for d in sample]).to_bytes()
    done = threading.Event()

    def keep_asking():
        labels = set()
        while not done.is_set():
            labels.add(server.ask("/classify", TEXT)["label"])
        return labels

    with serving(model, tmp_path) as server, ThreadPoolExecutor() as pool:
        clients = [pool.submit(keep_asking) for _ in range(2)]
        try:
            for damaged in (new[: len(new) // 2], new[:-9] + bytes(9), None):
                server.path.unlink() if damaged is None else server.path.write_bytes(damaged)
                server.wait_for("status", "stale")
                assert server.ask("/health")["problem"]
                assert server.ask("/classify", TEXT)["label"] == "体育"
                model.save(server.path)
                server.wait_for("status", "ok")
            server.path.write_bytes(new)
            server.wait_for("sha256", hashlib.sha256(new).hexdigest())
            assert server.ask("/classify", TEXT)["label"] == "新体育"
        finally:
            done.set()
        assert all(client.result() <= {"体育", "新体育"} for client in clients)


# A normaliser that fails on one text, and holds another until the test lets it go.
AWKWARD = """
import pathlib, sys, time
from maxent_tc import hooks
from maxent_tc.plugin import Normaliser
def normalise(text):
    if "fail" in text:
        raise RuntimeError(text)
    if "hold" in text:
        held = pathlib.Path(sys.argv[2]).with_name("held")
        held.touch()
        while held.exists():
            time.sleep(0.01)
    return text
class Awkward:
    @hooks.hookimpl
    def maxent_tc_normalisers(self):
        return {"awkward": Normaliser(normalise)}
hooks.register(Awkward(), "awkward")
"""


def test_a_slow_or_failing_text_harms_nothing_else(sample, tmp_path):
    from maxent_tc import hooks

    command = [sys.executable, "-c", AWKWARD + MAIN, "serve"]
    exec(AWKWARD, {})
    try:
        model = maxent_tc.train(sample, normalisers=["awkward"])
    finally:
        hooks.unregister("awkward")
    with serving(model, tmp_path, command=command) as server, ThreadPoolExecutor() as pool:
        slow = pool.submit(server.ask, "/classify", "hold" + TEXT * 500)
        until((tmp_path / "held").exists)
        try:
            assert server.ask("/health")["status"] == "ok"
            assert server.ask("/classify", TEXT)["label"] == "体育"
            assert not slow.done()
        finally:
            while not slow.done():
                (tmp_path / "held").unlink(missing_ok=True)
                time.sleep(0.01)
        assert slow.result()["label"] == "体育"
        assert server.send("/classify", json.dumps(f"fail {SECRET}"))[0] == 500
    assert "RuntimeError" in server.logged()
    assert SECRET not in server.logged()


def test_a_mistake_at_the_start_gets_one_line(server):
    hidden = "import sys; sys.modules['fastapi'] = sys.modules['uvicorn'] = None; " + MAIN
    for command, message in [
        ([*COMMAND, server.path, f"--port={server.port}"], "cannot listen on '127.0.0.1'"),
        ([*COMMAND, server.log, "--port=0"], "not a maxent_tc model"),
        ([sys.executable, "-c", hidden, "serve", server.path], "pip install fastapi uvicorn"),
    ]:
        run = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert (run.returncode, run.stderr.count("\n")) == (1, 1)
        assert message in run.stderr


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        stop = pytest.fail if os.environ.get("MAXENT_TC_REQUIRE_BROWSER") else pytest.skip
        stop("the page's test needs chromium")
    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.mark.parametrize(
    ("language", "heading", "unknown"),
    [("en", "Try a text", "No label"), ("zh", "试一试", "没有类别")],
)
def test_the_page_highlights_a_text_and_markup_stays_text(
    browser, sample, tmp_path, language, heading, unknown
):
    model = maxent_tc.train([replace(d, label=d.label + MARKUP) for d in sample])
    text = f"😀𠮷</textarea>{MARKUP}{TEXT}，股价上涨"
    expected, page, fetched = model.explain(text), browser.new_page(), []
    page.on("request", lambda request: fetched.append(request.url))
    with serving(model, tmp_path, "--language", language) as server:
        address = f"http://127.0.0.1:{server.port}/"
        page.goto(address)
        page.fill("#body", text)
        page.locator("#result").wait_for()
        assert page.text_content("#words") == text
        marks = page.locator("#words mark").all_text_contents()
        assert marks == [span.text for span in sorted(expected.spans)] != []
        assert page.text_content("#status") == f"体育{MARKUP} {expected.prediction.probability:.1%}"
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert page.title() == heading
        page.fill("#body", "ψψψ")
        page.locator("#status", has_text=unknown).wait_for()
        assert page.is_hidden("#result")
    assert set(fetched) == {address, f"{address}explain?top=5", f"{address}health"}


def test_health_notices_drift_and_rules_hold(model, sample_test, tmp_path):
    edited = model.edit(rules={"银保监会": "合规"})
    with serving(edited, tmp_path) as server:
        ruled = server.ask("/classify", [f"{d.body}银保监会" for d in sample_test * 42][:500])
        assert [(own["label"], own["rule"]) for own in ruled] == [("合规", "银保监会")] * 500
        assert server.ask("/explain", "银保监会")["rule"] == "银保监会"
        assert server.ask("/health")["drift"]["drifted"] is None
        server.ask("/classify", [d.body for d in (sample_test * 90)[:1000]])
        assert server.ask("/health")["drift"]["drifted"] is False
        server.ask("/classify", [TEXT] * 700 + ["ψψψ"] * 300)
        found = server.ask("/health")["drift"]
        assert (found["documents"], found["unanswered"], found["drifted"]) == (1000, 0.3, True)
        assert TEXT not in str(found)


def test_an_open_page_follows_the_model(browser, model, sample, tmp_path):
    from playwright.sync_api import expect

    by_desk = [replace(d, categories={"渠道": "甲乙"[d.label == "体育"]}) for d in sample]
    page = browser.new_page(viewport={"width": 360, "height": 640})
    with serving(
        maxent_tc.train(by_desk).edit(threshold=0.5), tmp_path, "--language", "zh"
    ) as server:
        page.goto(f"http://127.0.0.1:{server.port}/")
        expect(page.locator("#threshold")).to_contain_text("50.0%")
        assert page.locator("option").evaluate_all("all => all.map(o => o.value)") == ["乙", "甲"]
        page.fill("[name=渠道]", "乙")
        page.fill("#body", TEXT * 300)
        expect(page.locator("#status")).to_contain_text("体育")
        assert page.locator("#top").bounding_box()["y"] < 640
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        lines = """cell => { const range = new Range(); range.selectNodeContents(cell);
            return range.getClientRects().length }"""
        assert page.locator("#top td:last-child").first.evaluate(lines) == 1

        model.edit(rename={"体育": "运动"}, threshold=0.6).save(server.path)
        expect(page.locator("#status")).to_contain_text("运动", timeout=20_000)
        expect(page.locator("#threshold")).to_contain_text("60.0%")
        assert page.locator("[name=渠道]").count() == 0
        server.path.write_bytes(b"damaged")
        expect(page.locator("#stale")).to_be_visible(timeout=20_000)

        page.evaluate("get('body').value = '球'.repeat(400000); changed()")
        expect(page.locator("#status")).to_have_text("这段文本太长，服务无法处理。", timeout=20_000)
        page.fill("#body", TEXT)
        expect(page.locator("#result")).to_be_visible()
        server.process.send_signal(signal.SIGSTOP)
        try:
            page.fill("#body", "银行利率")
            expect(page.locator("#status")).to_have_text("服务没有响应。", timeout=20_000)
            assert page.is_hidden("#result")
        finally:
            server.process.send_signal(signal.SIGCONT)
        expect(page.locator("#status")).to_contain_text("财经", timeout=20_000)


SAID = {
    "en": [
        "No label: the likeliest, 体育, is under its threshold of 100.0%.",
        "Labels with their own threshold: 体育 100.0%Threshold of the other labels: 30.0%",
        "Words in green speak for 体育 Words in red speak against it",
        "No label: the likeliest label was retired.",
        "The model does not know this value of 渠道, and ignores it.",
    ],
    "zh": [
        "没有类别：最可能的“体育”未达到其阈值 100.0%。",
        "单独设有阈值的类别：体育 100.0%其他类别的阈值：30.0%",
        "绿色的字词使模型倾向于“体育”这一类别 红色的字词则相反",
        "没有类别：最可能的类别已停用。",
        "模型没有学过“渠道”的这个取值，判断时未使用它。",
    ],
}


@pytest.mark.parametrize("language", SAID)
def test_the_page_follows_an_edited_policy(browser, sample, tmp_path, language):
    from playwright.sync_api import expect

    by_desk = [
        replace(d, categories={"渠道": ["App", "R & D"][n // 4 % 2]}) for n, d in enumerate(sample)
    ]
    model = maxent_tc.train(by_desk).edit(retire=["财经"], threshold=0.3)
    under, thresholds, legend, retired, ignored = SAID[language]
    page = browser.new_page(viewport={"width": 390, "height": 700})
    with serving(model.edit(threshold={"体育": 1}), tmp_path, "--language", language) as server:
        assert server.ask("/health")["thresholds"] == {"体育": 1.0}
        for value, unknown in [("App", None), ("R & D", None), (" ", None), ("传真", ["渠道"])]:
            answer = server.ask("/classify", {"body": TEXT, "categories": {"渠道": value}})
            assert answer.get("unknown_categories") == unknown
        answer = server.ask("/explain?threshold=0.1", {"body": TEXT, "categories": {"渠道": ""}})
        assert (answer["label"], answer["given"], answer["threshold"]) == ("体育", True, 0.1)

        page.goto(f"http://127.0.0.1:{server.port}/")
        expect(page.locator("#threshold")).to_have_text(thresholds)
        page.fill("#body", "球队")
        expect(page.locator("#status")).to_have_text(under)
        expect(page.locator("#legend")).to_have_text(legend)
        page.fill("[name=渠道]", "传真")
        expect(page.locator("#ignored")).to_have_text(ignored)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.fill("[name=渠道]", "App")
        page.fill("#body", "银行利率")
        expect(page.locator("#status")).to_have_text(retired)
        expect(page.locator("#ignored")).to_be_empty()


def test_the_page_names_each_rules_word_and_shows_a_near_miss(browser, model, sample, tmp_path):
    from playwright.sync_api import expect

    several = relabelled(sample, "multi-label").edit(rules={"律师函": "法务", "{0}": MARKUP})
    page = browser.new_page()
    with serving(several, tmp_path) as server:
        page.goto(f"http://127.0.0.1:{server.port}/")
        page.fill("#body", "收到律师函 {0}")
        expect(page.locator("#rule p")).to_have_count(2)
        assert set(page.locator("#rule p").all_text_contents()) == {
            "A rule gives 法务, as the text has “律师函”.",
            f"A rule gives {MARKUP}, as the text has “{{0}}”.",
        }
        model.edit(threshold=as_served(model).classify("球队").probability + 1e-6).save(server.path)
        page.fill("#body", "球队")
        expect(page.locator("#status")).to_contain_text("under its threshold", timeout=20_000)
        shown = page.locator("#top td:last-child").first.text_content()
        threshold = re.search(r"([\d.]+)%", page.text_content("#status"))[1]
        assert float(shown.rstrip("%")) < float(threshold)


def test_the_page_waits_for_an_input_method(browser, server):
    from playwright.sync_api import expect

    page, sent = browser.new_page(), []
    page.on("request", lambda request: sent.append(request.post_data))
    page.goto(f"http://127.0.0.1:{server.port}/")
    session = page.context.new_cdp_session(page)
    page.focus("#body")
    for pinyin in ("qiu", "qiudui"):
        ends = {"selectionStart": len(pinyin), "selectionEnd": len(pinyin)}
        session.send("Input.imeSetComposition", {"text": pinyin, **ends})
        page.wait_for_timeout(300)
    session.send("Input.insertText", {"text": "球队"})
    expect(page.locator("#status")).to_contain_text("体育")
    assert [json.loads(data)["body"] for data in sent if data] == ["球队"]


def test_the_report_is_readable_on_a_phone(browser, sample, sample_test, tmp_path):
    def renamed(documents):
        return [
            replace(d, label=f"a_very_long_latin_label_name_{ord(d.label[0])}" * 2)
            for d in documents
        ]

    maxent_tc.evaluate(
        maxent_tc.train(renamed(sample)), renamed(sample_test), report=tmp_path / "r.html"
    )
    for width in (360, 1000):
        page = browser.new_page(viewport={"width": width, "height": 640})
        page.set_content((tmp_path / "r.html").read_text("utf-8"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        spilt = "cells => cells.filter(c => c.scrollWidth > c.clientWidth + 1).length"
        assert page.locator(".matrix th, .stacked td").evaluate_all(spilt) == 0
        right = "cells => Math.max(...cells.map(c => c.getBoundingClientRect().right))"
        assert 0 < page.locator(".stacked td").evaluate_all(right) <= width


def test_the_application_follows_its_file_when_mounted_in_another(model, tmp_path):
    mounted = """
import sys, fastapi
from maxent_tc_plugins.serve import create_app, server
outer = fastapi.FastAPI()
outer.mount("/desk", create_app(sys.argv[1]))
server.listen(outer, "127.0.0.1", 0)
"""
    with serving(model, tmp_path, command=[sys.executable, "-c", mounted]) as server:
        assert server.ask("/desk/classify", TEXT) == as_served(model).classify(TEXT).to_dict()
        assert server.ask("/desk/openapi.json")["servers"] == [{"url": "/desk"}]
        server.path.write_bytes(b"")
        until(lambda: server.ask("/desk/health")["status"] == "stale")
