"""Time everything around the default recipe, on a small and a large input.

    python benchmarks/interfaces.py CORPORA_FOLDER

Prints a Markdown table of processor seconds. The inputs are taken from fudan: 50 articles, and all.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import maxent_tc
from maxent_tc import Document
from maxent_tc.cli.results import write_csv, write_jsonl

TEMPLATE = """\
template P = position {T: title, B: body}
template L = label
weight place(P) = {T: 2, B: 1}
feature word & L = count ^ 0.5 * idf * place
normalise l2
"""


def seconds(action):
    def spent():
        return time.process_time() + os.times().children_user + os.times().children_system

    start = spent()
    action()
    return spent() - start


def write_inputs(documents, folder):
    rows = [{"label": d.label, "title": d.title, "body": d.body} for d in documents]
    (folder / "in.jsonl").write_text(
        "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8"
    )
    with open(folder / "in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])
    for number, d in enumerate(documents):
        path = folder / "gbk" / d.label / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{d.title}\n{d.body}", "gb18030")


def actions(documents, folder):
    write_inputs(documents, folder)
    model, saved, jsonl = maxent_tc.train(documents), folder / "news.model", folder / "in.jsonl"
    records = maxent_tc.read_corpus(jsonl).records()
    results = list(zip(records, model.classify_many(documents), strict=True))

    def train(recipe="default", **options):
        return lambda: maxent_tc.train(documents, recipe, **options)

    def compare(*baselines):
        return lambda: maxent_tc.compare(documents, "default", baselines, folds=3)

    def read(name):
        return lambda: list(maxent_tc.read_corpus(folder / name))

    def write(writer):
        with open(folder / "results", "wb") as file:
            writer(results, file, None)

    pairs = list(zip(documents, documents[1:] + documents[:1], strict=True))
    several = [Document(a.body + b.title, a.title, labels=[a.label, b.label]) for a, b in pairs]
    fielded = [replace(a, fields={"note": b.title}, categories={"from": b.label}) for a, b in pairs]
    exported = folder / "news.pyz"

    def command(*words, start=("-m", "maxent_tc")):
        line = [sys.executable, *start, *words]
        return lambda: subprocess.run(line, check=True, capture_output=True)

    return {
        "Train `default`": train(),
        "Train a template of one's own": train(template=TEMPLATE),
        "Train `paper`": train("paper"),
        "Train `paper` with rjieba": train("paper", segmenter="rjieba"),
        "Train `paper-templates` with rjieba": train("paper-templates", segmenter="rjieba"),
        "Train `paper-frequency` with rjieba": train("paper-frequency", segmenter="rjieba"),
        "Train with several labels": lambda: maxent_tc.train(several),
        "Train with a field and a category": lambda: maxent_tc.train(fielded),
        "Train with a pattern": train(
            template=TEMPLATE + "pattern tel = phone\nfeature tel & L = 1\n"
        ),
        "Train for both scripts": train(both_scripts=True),
        "Train with a precision and a report": train(precision=0.9, report=folder / "report.html"),
        "`update`": lambda: model.update(documents),
        "`compare`, 3 folds": compare(),
        "The same with naive Bayes": compare("naive-bayes"),
        "The same with KNN": compare("knn"),
        "Classify": lambda: list(model.classify_many(documents)),
        "Classify, one a call": lambda: list(map(model.classify, documents)),
        "`explain` each": lambda: [str(model.explain(document)) for document in documents],
        "Read JSONL": read("in.jsonl"),
        "Read CSV": read("in.csv"),
        "Read a folder of GBK files": read("gbk"),
        "Write JSONL": lambda: write(write_jsonl),
        "Write CSV": lambda: write(write_csv),
        "`save`": lambda: model.save(saved),
        "`load`, and one label": lambda: maxent_tc.load(saved).classify("比赛"),
        "`export`": lambda: maxent_tc.export(model, exported),
        "The exported file, JSONL": command(exported, jsonl, start=("-I", "-S")),
        "`maxent-tc --version`": command("--version"),
        "`maxent-tc classify --text`": command("classify", saved, "--text", "比赛"),
        "`maxent-tc classify`, JSONL": command("classify", saved, jsonl),
        "The same to a workbook": command("classify", saved, jsonl, "-o", folder / "out.xlsx"),
        "`maxent-tc train`, JSONL": command("train", jsonl, "-o", folder / "other.model"),
    }


def column(documents):
    with tempfile.TemporaryDirectory() as folder:
        return {name: seconds(run) for name, run in actions(documents, Path(folder)).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folds = sorted((parser.parse_args().corpora / "fudan").glob("fold*"))
    large = list(maxent_tc.read_corpus(*folds))
    small = large[:: len(large) // 50][:50]
    warnings.simplefilter("ignore", maxent_tc.MaxentWarning)
    column(small)  # imports and dictionaries load here
    first, second = column(small), column(large)
    print(f"| Seconds | {len(small):,} articles | {len(large):,} articles |\n|---|--:|--:|")
    for name in first:
        print(f"| {name} | {first[name]:.3f} | {second[name]:.3f} |")


if __name__ == "__main__":
    main()
