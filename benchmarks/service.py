"""Load `maxent-tc serve` with wrk: requests a second, p99, memory, and failures across swaps.

    python benchmarks/service.py TRAIN TEST [--seconds 30] [--connections 16]

It needs wrk, psutil and the extra `serve`. wrk shares the machine with the server.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import psutil

import maxent_tc

# wrk sends each line of a file in turn, and prints its figures as JSON.
SCRIPT = """
local requests, sent = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do
    table.insert(requests, wrk.format("POST", nil, {["Content-Type"] = "application/json"}, line))
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local e = summary.errors
  print(string.format("[%d, %d, %d, %d]", summary.requests, summary.duration,
    latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def load(url, bodies, connections, seconds, folder, each_second):
    """Requests, requests a second, p99 in ms and failures."""
    script, lines = folder / "requests.lua", folder / "bodies"
    script.write_text(SCRIPT)
    lines.write_text("\n".join(json.dumps(body, ensure_ascii=False) for body in bodies), "utf-8")
    options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=10s", "-s", script]
    with subprocess.Popen(["wrk", *options, url, "--", lines], stdout=subprocess.PIPE) as wrk:
        while wrk.poll() is None:
            each_second()
            time.sleep(1)
        requests, duration, p99, failures = json.loads(wrk.stdout.read().splitlines()[-1])
    return requests, requests / duration * 1e6, p99 / 1000, failures


def measure(server, folder, models, texts, arguments):
    log = folder / "log"
    while not (address := re.search(r"http://\S+/", log.read_text())):
        if server.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(0.1)
    process, many = psutil.Process(server.pid), arguments.connections
    one = [{"body": text} for text in texts]
    lists = [texts[start : start + 100] for start in range(0, len(texts), 100)]
    # Two good files and then half of one, so that the server both swaps and refuses.
    files = cycle([models[1], models[0], models[1][: len(models[1]) // 2]])
    print("| Load | Connections | Requests | A second | p99, ms | Failed | Swaps | MB over time |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    for name, route, bodies, connections, swapping in [
        ("One text", "classify", one, 1, False),
        ("One text", "classify", one, many, False),
        ("100 texts", "classify", lists, many, False),
        ("Explain one text", "explain", one, many, False),
        ("One text, a new file each second", "classify", one, many, True),
    ]:
        memory = []

        def each_second(memory=memory, swapping=swapping):
            memory.append(process.memory_info().rss / 1e6)
            if swapping:
                (folder / "next").write_bytes(next(files))
                os.replace(folder / "next", folder / "model")

        requests, rate, p99, failures = load(
            address[0] + route, bodies, connections, arguments.seconds, folder, each_second
        )
        sizes = " ".join(f"{memory[(len(memory) - 1) * n // 4]:.0f}" for n in range(5))
        print(
            f"| {name} | {connections} | {requests:,} | {rate:,.0f} | {p99:.1f} | {failures} "
            f"| {log.read_text().count('Took up')} | {sizes} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("train", help="labelled documents, of which the first 10,000 are used")
    parser.add_argument("test", help="the texts to send")
    parser.add_argument("--seconds", type=int, default=30, help="for each kind of load")
    parser.add_argument("--connections", type=int, default=16)
    arguments = parser.parse_args()
    documents = list(islice(maxent_tc.read_corpus(arguments.train), 10_000))
    models = [maxent_tc.train(part).to_bytes() for part in (documents, documents[1:])]
    texts = [d.title + d.body for d in islice(maxent_tc.read_corpus(arguments.test), 5000)]
    length = sum(map(len, texts)) / len(texts)
    print(f"A model of {len(models[0]):,} bytes, and texts of {length:.0f} characters.\n")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model").write_bytes(models[0])
        command = [sys.executable, "-m", "maxent_tc", "serve", folder / "model", "--port=0"]
        with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as server:
            try:
                measure(server, folder, models, texts, arguments)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
