"""A student of guessed labels: of a BERT on FewCLUE, and of made-up teachers on headlines.

    python benchmarks/teacher.py CORPORA --output FOLDER [--only NAME...]

FewCLUE needs torch, transformers and zh_core_web_md. BERT's readings are kept in FOLDER.
"""

import argparse
import json
import random
import sys
from dataclasses import replace
from pathlib import Path
from statistics import mean

from corpus_files import find_corpora, read, rows_of, shuffled
from meters import timed
from tables import markdown

import maxent_tc

MODEL = "google-bert/bert-base-chinese"
# The prompt, and the texts to guess for, which are as many as two cores read in a few minutes.
FEWCLUE = {
    "tnews": ("__新闻：{}", 4000),
    "eprstmt": ("{}，总之很_。", 2500),
    "iflytek": ("__类应用：{}", 1500),
}
JUDGED = 600  # test texts for the teacher's own accuracy
SEEDS = range(5)


def with_bert(folder, output, vectors):
    sys.path.append(str(Path(__file__).parents[1] / "examples" / "teacher"))
    import teach
    import torch

    prompt, most = FEWCLUE[folder.name]
    checked, test = (read(folder.glob(f"{part}.jsonl*")) for part in ("train", "test"))
    rows = rows_of(next(folder.glob("unlabelled.jsonl*")))
    pool = shuffled([maxent_tc.Document(row["body"], row.get("title") or "") for row in rows])
    others, judged, kept = pool[:most], shuffled(test)[:JUDGED], output / f"{folder.name}.pt"
    if not kept.exists():
        texts = teach.texts_in(checked + others + judged)
        torch.save(timed(teach.read, MODEL, prompt, texts, teach.labels_in(checked)), kept)
    seconds, found = torch.load(kept)
    if vectors is None:
        return None
    guesses = teach.guesses(checked, others, *(own[: -len(judged)] for own in found))
    (path := output / f"{folder.name}.jsonl").write_text("\n".join(map(json.dumps, guesses)))
    answers = list(teach.guesses(checked, others + judged, *found))[-len(judged) :]
    teacher = mean(
        own["top"][0]["label"] == d.label for own, d in zip(answers, judged, strict=True)
    )
    options = {"vectors": vectors, "unlabelled": pool}
    alone = maxent_tc.train(checked, **options)
    took, student = timed(maxent_tc.train, checked, guessed=path, **options)
    accuracies = [teacher, *(maxent_tc.evaluate(own, test).accuracy for own in (alone, student))]
    rates = len(found[0]) / seconds, len(test) / timed(list, student.classify_many(test))[0]
    return [
        *(f"{100 * own:.1f}" for own in accuracies),
        *(f"{own:,.0f}" for own in (seconds, took, *rates)),
    ]


def with_made_up_teachers(split):
    """200 true labels and 8,000 guesses. The poor teacher gives a quarter the next label."""
    training, test = read(split.train), read(split.test)
    labels = sorted({d.label for d in training})
    following, found = dict(zip(labels, labels[1:] + labels[:1], strict=True)), {}
    for seed in SEEDS:
        chance, documents = random.Random(seed), shuffled(training, seed)
        checked, pool = documents[:200], documents[200:8200]
        poor = [replace(d, label=following[d.label]) if chance.random() < 0.25 else d for d in pool]
        at_random = [replace(d, label=chance.choice(labels)) for d in pool]
        for name, guessed in {
            "None": None,
            "A quarter wrong": poor,
            "At random": at_random,
        }.items():
            model = maxent_tc.train(checked, guessed=guessed)
            accuracy, (low, high) = (
                maxent_tc.evaluate(model, test).accuracy,
                model.training["accuracy_interval"],
            )
            printed = model.training["validation"]["accuracy"]
            found.setdefault(name, []).append((accuracy, printed, low <= accuracy <= high))
    for name, runs in found.items():
        accuracies, printed, covered = zip(*runs, strict=True)
        shares = (f"{100 * own:.1f}" for own in (mean(accuracies), min(accuracies), mean(printed)))
        yield [name, *shares, f"{sum(covered)} of {len(runs)}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", default=[*FEWCLUE, "headlines"], metavar="NAME")
    parser.add_argument("--vectors", default="zh_core_web_md", metavar="SOURCE")
    parser.add_argument(
        "--read-only", action="store_true", help="let BERT read, and measure nothing"
    )
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    vectors = None if arguments.read_only else arguments.vectors
    rows = [
        [name, *found]
        for name in arguments.only
        if name in FEWCLUE
        and (found := with_bert(arguments.corpora / "few" / name, arguments.output, vectors))
    ]
    header = ["", "Teacher %", "No teacher %", "Student %", "Teacher, s", "Student, s"]
    print(markdown([*header, "Teacher, texts/s", "Student, texts/s"], rows), end="\n\n")
    if "headlines" in arguments.only and vectors:
        [split] = find_corpora(arguments.corpora, ["headlines"])["headlines"]
        header = ["Teacher", "Test %", "Lowest", "Printed %", "Interval covers the test"]
        print(markdown(header, with_made_up_teachers(split)))


if __name__ == "__main__":
    main()
