import importlib.util
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

for package in "fasttext jieba matplotlib nltk numba rjieba sklearn".split():
    if not importlib.util.find_spec(package):
        pytest.skip(f"the benchmarks need {package}", allow_module_level=True)
if sys.platform != "linux":
    pytest.skip("the benchmarks need Linux", allow_module_level=True)

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module


@pytest.fixture
def generated(module, tmp_path):
    documents = list(module("scale").generate(260, 2, 200, 30))
    folder = tmp_path / "corpora" / "made"
    folder.mkdir(parents=True)
    module("corpus_files").write(documents[:200], folder / "train.jsonl")
    module("corpus_files").write(documents[200:], folder / "test.jsonl")
    return folder.parent


def script(name, *arguments):
    command = [sys.executable, BENCHMARKS / name, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_contender_learns_generated_data(module, generated):
    files = module("corpus_files")
    [split] = files.find_corpora(generated)["made"]
    training, test = files.read(split.train), files.read(split.test)
    for name, make in module("contenders").CONTENDERS.items():
        contender = make()
        model = contender.train(training)
        assert contender.quality(model, test)["accuracy"] > 0.8, name
        singly = [contender.classify(model, document) for document in test]
        assert singly == list(contender.classify_many(model, test)), name


def test_each_fold_is_tested_on_once_and_never_trained_on_then(module, tmp_path):
    a, b, c = folds = [tmp_path / f"fold{number}.jsonl" for number in (1, 2, 3)]
    for fold in folds:
        fold.touch()
    expected = [((b, c), (a,)), ((a, c), (b,)), ((a, b), (c,))]
    assert module("corpus_files").splits_of(tmp_path) == expected


def test_verdicts_and_chart_come_from_saved_figures(module, tmp_path):
    usual = {"accuracy": 0.9, "calibration_error": 0.04, "train_seconds": 6}
    usual |= dict.fromkeys(["batch_rate", "single_rate", "train_bytes", "model_bytes"], 100)
    found = dict.fromkeys(module("contenders").CONTENDERS, usual)
    found["numpy"] = usual | {"accuracy": 0.95, "train_seconds": 1}
    found["fasttext"] = usual | {"train_seconds": 3}
    saved = tmp_path / "results.json"
    saved.write_text(
        json.dumps({"machine": {}, "sections": {"peers": {"sina8": found}}, "failed": []})
    )
    text = script("run.py", "--render", saved, "--output", tmp_path)
    assert "| sina8 |  | 3.00x (≥ 1.00x) met |  |" in text
    assert "| sina8 | 1.00x (≥ 2.00x) **missed** |  | 1.00x (≥ 5.00x)" in text
    assert (tmp_path / "accuracy-time.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_saves_what_it_prints(module, generated, tmp_path):
    text = script("run.py", generated, "--sections", "tenfold", "--output", tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())
    assert [run["documents"] for run in results["sections"]["tenfold"]["made"]["numpy"]] == [
        20,
        200,
    ]
    assert text == module("run").report(results) + "\n"


def test_the_ablation_follows_the_default_recipe_and_reads_no_test_file(generated):
    (generated / "made" / "test.jsonl").write_text("not JSON")
    assert "| No focus |" in script("ablation.py", generated)


def test_corpora_with_several_labels_are_left_out(module, generated):
    (generated / "several").mkdir()
    for part in "train", "test":
        (generated / "several" / f"{part}.jsonl").write_text('{"body": "a", "labels": []}')
    assert list(module("corpus_files").find_corpora(generated)) == ["made"]


def test_every_accuracy_row_is_measured_and_peers_are_cached(module, tmp_path):
    files, accuracy = module("corpus_files"), module("accuracy")
    names = {"label0": "教育", "label1": "财经"}
    made = [replace(d, label=names[d.label]) for d in module("scale").generate(140, 2, 200, 30)]
    for name in "headlines", "sina8", "intents":
        (tmp_path / name).mkdir()
        files.write(made[:100], tmp_path / name / "train.jsonl")
        files.write(made[100:], tmp_path / name / "test.jsonl")
    assert sum(a != b for a, b in zip(made, accuracy.mislabelled(made), strict=True)) == 42
    cache = tmp_path / "peers.json"
    text = script("accuracy.py", tmp_path, "--backends", "numpy", "--cache", cache)
    for row in (
        "error",
        "of 100",
        "Clipped",
        "labels wrong",
        "redrawn",
        "on sina8",
        "intents on headlines",
    ):
        assert row in text
    cache.write_text(json.dumps({key: {"accuracy": -1} for key in json.loads(cache.read_text())}))
    again = accuracy.measure(files.find_corpora(tmp_path), ["numpy"], cache)
    assert {found["char-svm"]["accuracy"] for _, _, found in again["cases"]} == {-1}


def test_a_few_labels_are_sampled_and_the_rest_lose_theirs(module):
    documents = list(module("scale").generate(100, 2, 200, 30))
    chosen, texts = module("few_labels").few_of(documents, 4, seed=1)
    assert sorted(d.label for d in chosen) == ["label0"] * 4 + ["label1"] * 4
    assert {d.label for d in texts} == {None}
    assert sorted(d.body for d in chosen + texts) == sorted(d.body for d in documents)


def test_parts_of_the_few_labels_benchmark_run_alone(module, small_vectors, tmp_path):
    files, made = module("corpus_files"), list(module("scale").generate(120, 2, 200, 30))
    for name in "few/tnews", "few/eprstmt", "few/iflytek":
        (tmp_path / name).mkdir(parents=True)
        for part, some in ("train", made[:20]), ("test", made[20:60]), ("unlabelled", made[60:]):
            files.write(some, tmp_path / name / f"{part}.jsonl")
    options = ["--vectors", small_vectors, "--output", tmp_path, "--parts", "ablation", "cost"]
    text = script("few_labels.py", tmp_path, *options)
    ablation, cost = (
        json.loads((tmp_path / f"few-labels-{part}.json").read_text())
        for part in ("ablation", "cost")
    )
    assert ablation["tnews"]["All three"] > 70
    assert cost["tnews"]["Documents"] == 80
    assert module("few_labels").table(ablation) in text


def test_several_labels_are_measured_for_everyone(module, tmp_path):
    documents = list(module("scale").generate(160, 4, 200, 30))
    names = {c: f"p{n // 2}-c{n}" for n, c in enumerate(sorted({d.label for d in documents}))}
    rows = [
        json.dumps({"body": a.body + b.body, "labels": sorted({names[a.label], names[b.label]})})
        for a, b in zip(
            documents[:80], module("corpus_files").shuffled(documents[80:]), strict=True
        )
    ]
    (tmp_path / "made").mkdir()
    (tmp_path / "made" / "train.jsonl").write_text("\n".join(rows[:60]))
    (tmp_path / "made" / "test.jsonl").write_text("\n".join(rows[60:]))
    printed = script("several_labels.py", tmp_path)
    for name in ("numpy", "python", "char-svm", "fasttext", "60 | yes", "60 | no"):
        assert f"| made | {name} |" in printed
