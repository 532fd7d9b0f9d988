"""Run maxent_tc and its peers side by side, and print each target with what was measured.

    python benchmarks/run.py CORPORA [--only NAME...] [--sections NAME...] [--output FOLDER]
    python benchmarks/run.py --render FOLDER/results.json

CORPORA has a folder for each corpus, with train.jsonl and test.jsonl, or with fold1.jsonl and so
on; .xz is read too. It needs Linux, and the packages that `tox -e benchmark -- CORPORA` installs.
"""

import argparse
import json
import os
import platform
import re
import traceback
from importlib.metadata import version
from pathlib import Path

import accuracy
import command_line
import embedding
import iterations
import scale
import side_by_side
import tenfold
from contenders import OURS
from corpus_files import find_corpora
from meters import say, timed
from tables import markdown

# A section has measure(corpora), which gives plain data, and checks(data) and details(data).
SECTIONS = {
    "peers": side_by_side,
    "accuracy": accuracy,
    "iterations": iterations,
    "tenfold": tenfold,
    "cli": command_line,
    "scale": scale,
    "embedding": embedding,
}
PACKAGES = "maxent_tc numpy scipy scikit-learn jieba rjieba fasttext-numpy2 nltk".split()


def machine():
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "Processor": named[1] if named else platform.machine(),
        "Cores": len(os.sched_getaffinity(0)),
        "Memory": f"{os.sysconf('SC_PAGE_SIZE') * os.sysconf('SC_PHYS_PAGES') / 1e9:.0f} GB",
        "System": f"{platform.system()} {platform.machine()}",
        "Python": platform.python_version(),
    } | {package: version(package) for package in PACKAGES}


def report(results):
    measured = {name: data for name, data in results["sections"].items() if data}
    checks = [check for name, data in measured.items() for check in SECTIONS[name].checks(data)]
    verdicts = [check.met(backend) for check in checks for backend in check.values]
    rows = [[check.what, check.case, *map(check.cell, OURS)] for check in checks]
    parts = ["## Targets", f"{sum(verdicts)} of {len(verdicts)} met."]
    if absent := [name for name in SECTIONS if name not in measured]:
        parts.append(f"Not measured: {', '.join(absent)}.")
    parts += [markdown(["What", "Corpus", *OURS], rows), "## Figures"]
    parts += [SECTIONS[name].details(data) for name, data in measured.items()]
    parts += ["## Hardware and versions", markdown(["What", "Value"], results["machine"].items())]
    return "\n\n".join(parts)


def measure(corpora, sections, path):
    for variable in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # they hold BLAS to other hardware
        os.environ.pop(variable, None)
    results = {"machine": machine(), "sections": {}, "failed": []}
    for name in sections:
        say(f"Measuring: {name}")
        try:
            seconds, results["sections"][name] = timed(SECTIONS[name].measure, corpora)
            say(f"  took {seconds:.0f} s")
        except Exception:  # the other sections are still worth having
            traceback.print_exc()
            results["failed"].append(name)
        path.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    return results


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("corpora", nargs="?", type=Path)
    source.add_argument("--render", type=Path, metavar="JSON", help="report an earlier run")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these corpora")
    parser.add_argument("--sections", nargs="+", choices=SECTIONS)
    parser.add_argument("--output", type=Path, metavar="FOLDER", default=Path("build/benchmark"))
    arguments = parser.parse_args()
    if arguments.render and (arguments.only or arguments.sections):
        parser.error("--render reports a whole run: it takes no --only or --sections")
    corpora = arguments.corpora and find_corpora(arguments.corpora, arguments.only)
    arguments.output.mkdir(parents=True, exist_ok=True)
    if corpora:
        results = measure(
            corpora, arguments.sections or SECTIONS, arguments.output / "results.json"
        )
    else:
        results = json.loads(arguments.render.read_text(encoding="utf-8"))
    print(text := report(results))
    (arguments.output / "results.md").write_text(text + "\n", encoding="utf-8")
    if "peers" in results["sections"]:
        from chart import draw  # here, because every contender's process imports this file

        draw(results["sections"]["peers"], arguments.output / "accuracy-time.png")
    if results["failed"]:
        raise SystemExit(f"These sections failed: {', '.join(results['failed'])}")


if __name__ == "__main__":
    main()
