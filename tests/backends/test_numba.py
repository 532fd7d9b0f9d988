"""The real numba when it is switched off, when its cache is damaged, and after an upgrade."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import maxent_tc

for module in ("pluggy", "scipy", "numba"):
    pytest.importorskip(module)

pytestmark = pytest.mark.slow

BY_NAME = (
    "import sys, maxent_tc; print(maxent_tc.load(sys.argv[1], 'numba').classify('球队').label)"
)
LARGE_BATCH = """
import sys, maxent_tc
found = maxent_tc.load(sys.argv[1]).classify_many(["球队赢得比赛" * 100] * 40000)
assert [each.label for each in found] == ["体育"] * 40000
assert "numba" in sys.modules
"""
SERVICE = """
import http.client, json, socket, sys, threading, uvicorn
from maxent_tc_plugins.serve import create_app
listener = socket.create_server(("127.0.0.1", 0))
server = uvicorn.Server(uvicorn.Config(create_app(sys.argv[1]), log_level="warning"))
threading.Thread(target=server.run, args=([listener],), daemon=True).start()
client = http.client.HTTPConnection(*listener.getsockname(), timeout=60)
client.request("POST", "/classify", json.dumps({"body": "球队"}))
print(json.load(client.getresponse())["label"])
"""


def run(script, *arguments, cwd=None, **env):
    command = [sys.executable, "-X", "utf8", "-c", script, *arguments]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | env, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def compiled(model_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("numba")
    run(BY_NAME, model_path, NUMBA_CACHE_DIR=str(folder))
    return folder


@pytest.fixture
def cache(compiled, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    return shutil.copytree(compiled, tmp_path / "numba")


def test_with_no_jit_a_large_batch_falls_back(model_path):
    warned = run(LARGE_BATCH, model_path, NUMBA_DISABLE_JIT="1").stderr
    assert warned.count("NUMBA_DISABLE_JIT is set") == 1


def test_with_no_jit_the_service_falls_back(model_path):
    pytest.importorskip("fastapi")
    assert run(SERVICE, model_path, NUMBA_DISABLE_JIT="1").stdout == "体育\n"


def test_with_no_jit_numba_by_name_is_refused(cli, model_path, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    done = cli("classify", model_path, "--backend", "numba", stdin="球队".encode(), status=1)
    assert "NUMBA_DISABLE_JIT is set" in done.stderr


@pytest.mark.parametrize(
    ("ending", "damage", "script"),
    [
        ("nbi", lambda data: b"", LARGE_BATCH),
        ("nbc", lambda data: data[:1000], SERVICE),
        ("nbc", lambda data: data[:512] + bytes(4096) + data[512 + 4096 :], BY_NAME),
    ],
    ids=["an empty index in a batch", "code cut short in the service", "zeroed code by name"],
)
def test_a_damaged_cache_is_rebuilt(cache, model_path, ending, damage, script):
    if script is SERVICE:
        pytest.importorskip("fastapi")
    [file] = cache.rglob(f"*fill*.{ending}")  # the quickest function to compile again
    file.write_bytes(damage(file.read_bytes()))
    assert not run(script, model_path).stderr
    log = run(BY_NAME, model_path, NUMBA_DEBUG_CACHE="1").stdout
    assert log.endswith("体育\n")
    assert (log.count("data loaded"), log.count("data saved")) == (3, 0)


UPGRADE = {
    "CATEGORY_TOKENS": 7,
    "FLOOR": 0.1,
    "LEAD_CHARACTERS": 5,
    "LONGEST": 1.5,
    "MARK_STEPS": 18,
    "RAMP": 3.0,
}
ANSWERS = """
import json, sys, maxent_tc
from maxent_tc.data import sample_path
documents = [
    maxent_tc.Document(each.body + "龘靐" * n**2, categories={"desk": "a"} if n % 2 else {})
    for n, each in enumerate(maxent_tc.read_corpus(sample_path("test")))
]
found = maxent_tc.load(*sys.argv[1:]).classify_many(documents)
print(json.dumps([p for each in found for p in (*each.distribution, each.known_share)]))
"""


def test_a_cached_kernel_follows_the_constants_of_an_upgraded_core(cache, sample, tmp_path):
    path, folder = tmp_path / "desk.model", tmp_path / "upgraded"
    maxent_tc.train(replace(own, categories={"desk": "a"}) for own in sample).save(path)
    core = shutil.copytree(
        Path(maxent_tc.__file__).parent,
        folder / "maxent_tc",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for file in core.rglob("*.py"):
        source = file.read_text("utf-8")
        for name, value in UPGRADE.items():
            source = re.sub(rf"(?m)^{name} = \S+", f"{name} = {value}", source)
        file.write_text(source, "utf-8")
    before = json.loads(run(ANSWERS, path, "python").stdout)
    plain, fast = (
        json.loads(run(ANSWERS, path, backend, cwd=folder).stdout)
        for backend in ("python", "numba")
    )
    assert plain != pytest.approx(before, abs=0.01)
    assert fast == pytest.approx(plain, abs=1e-4)
