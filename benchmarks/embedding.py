"""Small models and a quick start, beside fastText quantized to about the same size."""

import importlib.util
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from contenders import FastText, spaced
from corpus_files import read, shuffled
from meters import in_own_process
from tables import Check, markdown

import maxent_tc

CORPORA = ("fudan", "sina8")
BUDGETS = {"full": None, "1MB": 10**6, "200KB": 200_000, "50KB": 50_000, "10KB": 10_000}
SMALL, SMALLER = "200KB", "50KB"
ROUNDS = 21
PYTHON = [sys.executable, "-I", "-S"]  # for everyone: what else is installed costs nothing
COMMAND, PEER = ".py, as a command", "fastText"
BEYOND = {".py": 40_000, ".mjs": 40_000, ".pyz": 250_000}  # bytes, past those of the model

# A child's peak memory starts from its parent's, so the parent has to be small.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print([time.perf_counter() - start, usage.ru_maxrss * 1024])
sys.exit(status != 0)
"""
AS_MODULE = """
import sys
sys.path.insert(0, sys.argv[1])
import classifier
print(classifier.classify(sys.argv[2], sys.argv[3]))
"""
FASTTEXT = """
import sys
sys.path.append(sys.argv[1])
import fasttext
print(fasttext.load_model(sys.argv[2]).predict(sys.argv[3])[0][0])
"""
# Undocumented, but it shows how much of fastText's time goes to importing numpy.
FASTTEXT_BINDING = """
import sys
sys.path.append(sys.argv[1])
import fasttext_pybind
network = fasttext_pybind.fasttext()
network.loadModel(sys.argv[2])
print(network.predict(sys.argv[3] + "\\n", 1, 0.0, "strict")[0][1])
"""


def our_sizes(split, exported):
    train, test, found = read(split.train), read(split.test), {}
    for name, budget in BUDGETS.items():
        model = maxent_tc.train(train, backend="numpy", max_size=budget)
        accuracy = maxent_tc.evaluate(model, test).accuracy
        found[name] = {"bytes": len(model.to_bytes()), "accuracy": accuracy}
        if name == SMALL:
            for suffix in BEYOND:
                maxent_tc.export(model, exported.with_suffix(suffix))
    return found


def quantized_fasttext(split, path):
    train, peer = read(split.train), FastText()
    network, labels = model = peer.train(train)
    marks = {label: mark for mark, label in labels.items()}
    lines = path.with_suffix(".txt")
    lines.write_text("".join(f"{marks[d.label]} {spaced(d)}\n" for d in shuffled(train)), "utf-8")
    # The codebooks take about 36,000 bytes, and each row that is kept about 25.
    rows = (BUDGETS[SMALL] - 36_000) // 25
    network.quantize(str(lines), cutoff=rows, retrain=True, qnorm=True, thread=2, verbose=0)
    network.save_model(str(path))
    return {"bytes": path.stat().st_size} | peer.quality(model, read(split.test))


def launch(arguments):
    done = subprocess.run(
        [*PYTHON, "-c", LAUNCHER, *PYTHON, *arguments], stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


def starts(exported, quantized, document):
    site = Path(importlib.util.find_spec("fasttext_pybind").origin).parent
    commands = {
        "Python alone": ["-c", "pass"],
        COMMAND: [exported, f"{document.title} {document.body}"],
        ".py, as a module": ["-c", AS_MODULE, exported.parent, document.body, document.title],
        ".pyz, as a command": [exported.with_suffix(".pyz"), f"--text={document.body}"],
        PEER: ["-c", FASTTEXT, site, quantized, spaced(document)],
        "fastText's bare binding": ["-c", FASTTEXT_BINDING, site, quantized, spaced(document)],
    }
    # In turns, so that a busy moment falls on everyone.
    rounds = [list(map(launch, commands.values())) for _ in range(ROUNDS)]
    return {
        name: {
            "seconds": statistics.median(seconds for seconds, _ in runs),
            "bytes": max(peak for _, peak in runs),
        }
        for name, runs in zip(commands, zip(*rounds, strict=True), strict=True)
    }


def measure_corpus(split):
    with tempfile.TemporaryDirectory() as folder:
        exported, quantized = Path(folder, "classifier.py"), Path(folder, "model.ftz")
        sizes = in_own_process(our_sizes, split, exported)
        sizes[PEER] = in_own_process(quantized_fasttext, split, quantized)
        by_length = sorted(read(split.test), key=lambda document: len(document.body))
        return {
            "sizes": sizes,
            "exported_bytes": {own: exported.with_suffix(own).stat().st_size for own in BEYOND},
            "starts": starts(exported, quantized, by_length[len(by_length) // 2]),
        }


def measure(corpora):
    return {name: measure_corpus(corpora[name][0]) for name in CORPORA if name in corpora}


def checks(results):
    for name, found in results.items():
        sizes, ours, peer = found["sizes"], found["starts"][COMMAND], found["starts"][PEER]
        lost = 100 * (sizes["full"]["accuracy"] - sizes[SMALLER]["accuracy"])
        ratio = ours["seconds"] / peer["seconds"]
        for what, backend, bound, value, form in (
            (f"Accuracy lost at {SMALLER}", "numpy", 0.5, lost, "{:.2f} points"),
            ("Start to first label, over quantized fastText's", "python", 0.5, ratio, "{:.2f}x"),
            ("Peak memory to first label", "python", 15, ours["bytes"] / 1e6, "{:.1f} MB"),
        ):
            yield Check(what, name, "≤", {backend: bound}, {backend: value}, form)
        for suffix, size in found["exported_bytes"].items():
            # A source file holds its model in base 64.
            beyond = size - sizes[SMALL]["bytes"] * (1 if suffix == ".pyz" else 4 / 3)
            bounds, values = {"python": BEYOND[suffix]}, {"python": beyond}
            yield Check(f"Bytes of a {suffix} past its model", name, "≤", bounds, values, "{:,.0f}")


def details(results):
    sizes = [
        [name, model, f"{f['bytes']:,}", f"{f['accuracy']:.2%}"]
        for name, found in results.items()
        for model, f in found["sizes"].items()
    ]
    times = [
        [name, way, f"{f['seconds'] * 1000:.0f}", f"{f['bytes'] / 1e6:.1f}"]
        for name, found in results.items()
        for way, f in found["starts"].items()
    ]
    files = ", ".join(f"{found['exported_bytes']} on {name}" for name, found in results.items())
    return "\n\n".join(
        [
            "Size against accuracy, on each corpus's first split. fastText is quantized, with "
            "retraining.",
            markdown(["Corpus", "Model", "Bytes", "Accuracy"], sizes),
            f"From process start to exit with the {SMALL} model, labelling the test document of "
            f"median length: the median of {ROUNDS} runs. The exported file's bytes: {files}.",
            markdown(["Corpus", "Process", "Milliseconds", "Peak MB"], times),
        ]
    )
