"""Learning from a teacher's guesses, with figures that rest on the checked labels alone."""

import json
import random
import shutil
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning, evaluate, train
from maxent_tc.cli.main import main
from maxent_tc.training.few_labels.guesses import guesses_in

LABELS = ["a", "b", "c", "d"]
FOLLOWING = dict(zip(LABELS, LABELS[1:] + LABELS[:1], strict=True))


def made(count, seed):
    """Each label has 150 characters of its own, so that a few texts show only a part of them."""
    chance, documents = random.Random(seed), []
    for _ in range(count):
        label = chance.randrange(4)
        codes = [150 * label + chance.randrange(150) for _ in range(3)]
        codes += [chance.randrange(600) for _ in range(2)]
        documents.append(
            Document("".join(chr(0x4E00 + code) for code in codes), label=LABELS[label])
        )
    return documents


CHECKED, POOL, TEST = made(80, 0), made(1200, 1), made(600, 2)
POOR = [replace(d, label=FOLLOWING[d.label]) if n % 4 == 0 else d for n, d in enumerate(POOL)]


def written(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def alone():
    return evaluate(train(CHECKED), TEST).accuracy


def test_a_poor_teacher_helps_and_the_figure_is_of_the_checked_labels(backend, alone):
    model = train(CHECKED, guessed=POOR, backend=backend)
    accuracy, (low, high) = evaluate(model, TEST).accuracy, model.training["accuracy_interval"]
    assert accuracy > max(alone + 0.15, 0.75)  # better than its teacher
    assert low < accuracy < high
    assert model.training["validation"]["documents"] == model.training["documents"] == 80


def test_a_teacher_that_guesses_at_random_is_left_out(alone):
    chance = random.Random(0)
    model = train(CHECKED, guessed=[(d.body, chance.choice(LABELS)) for d in POOL])
    assert not model.training["hints"]["guessed"]["used"]
    assert evaluate(model, TEST).accuracy > alone - 0.01


def test_the_checked_label_wins_and_strange_labels_are_left_out():
    wrong = [replace(d, label=FOLLOWING[d.label]) for d in CHECKED[:30]]
    with pytest.warns(MaxentWarning, match="1 guess.*'other'"):
        model = train(CHECKED, guessed=[*POOR, *wrong * 5, *CHECKED[30:40], ("一丁", "other")])
    hints = model.training["hints"]["guessed"]
    assert (hints["documents"], hints["also_checked"], hints["agreed"]) == (1200, 40, 10)
    assert model.parameters == train(CHECKED, guessed=POOR).parameters


def test_a_teacher_that_learnt_the_checked_labels_flatters_no_figure(tmp_path):
    """These labels are random, so no honest figure is far above a quarter."""
    chance = random.Random(0)
    checked = [replace(d, label=chance.choice(LABELS)) for d in made(160, 3)]
    teacher = train(checked[:100])
    texts = [d.body[:4] + other.body[0] for d in checked for other in POOL[:5]]
    guesses = [{"text": text, "label": teacher.classify(text).top(1)[0][0]} for text in texts]

    def figure(seen):
        marks = [{"text": d.body, "label": d.label, "seen": True} for d in checked[:seen]]
        return train(checked, guessed=written(tmp_path / "g.jsonl", guesses + marks)).training

    assert figure(0)["accuracy_interval"][0] < 0.25
    honest = figure(100)
    assert honest["validation"]["documents"] == 60
    assert honest["accuracy_interval"][0] < 0.25 < honest["accuracy_interval"][1]
    assert "validation" not in figure(160)


@pytest.mark.parametrize("output", ["g.jsonl", "g.csv"])
def test_the_results_of_classify_are_guesses_and_need_no_checked_label(
    cli, tmp_path, output, alone
):
    train(made(1500, 4)).save(tmp_path / "teacher")
    # The input's own labels are all wrong, and are no part of the guesses.
    written(tmp_path / "pool.jsonl", ({"text": d.body, "label": FOLLOWING[d.label]} for d in POOL))
    cli("classify", "teacher", "pool.jsonl", "--top", "3", "-o", output)
    assert "No accuracy is claimed" in cli("train", "--guessed", output, "-o", "m").stdout
    model = maxent_tc.load(tmp_path / "m")
    assert "validation" not in model.training
    assert evaluate(model, TEST).accuracy > alone + 0.15
    (tmp_path / "bare.jsonl").write_text(cli("classify", "teacher", "pool.jsonl", "--json").stdout)
    assert "-o FILE.jsonl" in cli("train", "--guessed", "bare.jsonl", "-o", "m", status=1).stderr


def test_every_form_of_probabilities_gives_one_model(tmp_path):
    shares = [{d.label: 0.75, FOLLOWING[d.label]: 0.25} for d in POOL[:300]]
    pairs = list(zip((d.body for d in POOL), shares, strict=False))
    tops = ({"text": t, "top": [{"label": c, "probability": p[c]} for c in p]} for t, p in pairs)
    files = (
        written(tmp_path / "a.jsonl", tops),
        written(tmp_path / "b.jsonl", ({"text": t, "label": p} for t, p in pairs)),
    )
    expected = train(CHECKED, guessed=pairs).to_bytes()
    assert [train(CHECKED, guessed=path).to_bytes() for path in files] == [expected] * 2
    assert train(CHECKED, guessed=POOL[:300]).to_bytes() != expected
    with pytest.raises(MaxentError, match="no probability"):
        train(CHECKED, guessed=[("一", {"a": 75})])
    with pytest.raises(MaxentError, match="'auto' smoothing"):
        train(CHECKED, guessed=POOL, smoothing="gaussian")


def test_guesses_go_with_several_labels():
    def paired(documents):
        pairs = zip(documents[::2], documents[1::2], strict=True)
        return [Document(a.body + b.body, labels=[a.label, b.label]) for a, b in pairs]

    models = train(paired(CHECKED)), train(paired(CHECKED), guessed=paired(POOL))
    without, with_them = (evaluate(model, paired(TEST)).micro.f1 for model in models)
    assert with_them > without + 0.05


def test_guesses_go_with_vectors_unlabelled_text_a_budget_and_a_report(
    small_vectors, alone, tmp_path
):
    options = {"vectors": small_vectors, "unlabelled": [d.body for d in made(300, 5)]}
    model = train(CHECKED, guessed=POOR, max_size="6KB", report=tmp_path / "r.html", **options)
    assert len(model.to_bytes()) <= 6000
    assert evaluate(model, TEST).accuracy > alone + 0.1
    maxent_tc.export(model, tmp_path / "student.py")


@pytest.mark.parametrize(("count", "verdict"), [(300, "still paying"), (4000, "no longer paying")])
def test_the_report_says_whether_more_labels_pay(count, verdict, tmp_path):
    pytest.importorskip("scipy")
    documents = made(count, 6)
    if count > 1000:
        documents = [
            replace(d, body=d.body + "甲乙丙丁"[LABELS.index(d.label)] * 3) for d in documents
        ]
    train(documents, report=tmp_path / "r.html", language="en")
    assert verdict in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["names.txt", "names.json", None])
def test_a_bare_list_of_names_describes_the_labels(name, tmp_path):
    names = ["体育比赛", "银行利率"]
    if name:
        (tmp_path / name).write_text(
            json.dumps(names) if "json" in name else "\n".join(names), "utf-8"
        )
    model = train([], label_descriptions=tmp_path / name if name else names)
    assert model.classify("利率").label == "银行利率"


@pytest.mark.parametrize("form", ["gbk.vec", "text.bin", "tencent.tar.gz"])
def test_files_of_vectors_as_they_are_published(form, small_vectors, sample, tmp_path):
    text, path = small_vectors.read_text("utf-8"), tmp_path / form
    path.write_text(text, "gbk" if "gbk" in form else "utf-8")
    if "tar" in form:
        (folder := tmp_path / "pack").mkdir()
        (folder / "README.txt").write_text("About these vectors")
        (folder / "vectors.txt").write_text(text, "utf-8")
        shutil.make_archive(tmp_path / "tencent", "gztar", folder)
    assert train(sample, vectors=path).parameters == train(sample, vectors=small_vectors).parameters


@pytest.mark.parametrize(
    "table", ["text,a,b\n甲,0.8,0.2\n乙,,\n", "text,label\n甲,\"{'a': 0.8, 'b': 0.2}\"\n"]
)
def test_probabilities_in_a_csv(table, tmp_path):
    (path := tmp_path / "a.csv").write_text(table, "utf-8")
    assert [guess.probabilities for guess in guesses_in(path)] == [{"a": 0.8, "b": 0.2}]


def test_with_no_corpus_a_wrong_column_of_guesses_is_refused(tmp_path, capsys):
    path = written(tmp_path / "a.jsonl", [{"text": d.body, "label": d.label} for d in CHECKED])
    options = "--label-column", "llm", "-o", str(tmp_path / "a.model")
    assert main(["train", "--guessed", str(path), *options]) != 0
    assert "no column 'llm'" in capsys.readouterr().err
