"""Teaching a model more, without its old documents."""

import contextlib
import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import reduce
from pathlib import Path

import pytest

import maxent_tc
from maxent_tc import CorpusError, Document, MaxentWarning, RecipeError, evaluate, load, train

FORMAT_1 = Path(__file__).parents[1] / "released" / "format-1.bin"
TRAVEL = [Document(f"游客预订酒店机票去{place}", label="旅游") for place in "海山湖岛城河"]
BIASED = "template L = label\nfeature word & L = sqrt(count) * idf\nnormalise l2\nfeature L = 1\n"
CHANGES = {
    "plain": (lambda d: d, {}),
    "several": (lambda d: replace(d, label=None, labels=[d.label, f"{d.label}类"]), {}),
    "hierarchy": (
        lambda d: replace(d, label=f"{d.label < '旅'}-{d.label}"),
        {"level_separator": "-"},
    ),
    "fields": (lambda d: replace(d, fields={"备注": d.body[:4]}, categories={"渠道": "网页"}), {}),
    "slots": (lambda d: d, {"template": "paper"}),
    "bias": (lambda d: d, {"template": BIASED}),
    "gis": (lambda d: d, {"trainer": "gis", "smoothing": "gaussian:4"}),
    "shrunk": (lambda d: d, {"max_size": "10KB"}),
}


def halves(sample):
    return [d for d in sample[:28] if d.label != "健康"], sample[28:]


@pytest.mark.parametrize("case", CHANGES)
def test_an_update_is_about_as_good_as_training_again(case, sample, sample_test, backend):
    change, options = CHANGES[case]
    old, new, test = (list(map(change, some)) for some in (*halves(sample), sample_test))
    first = train(old, backend=backend, **options)
    before = first.to_bytes()
    updated = load(first.update(new, backend=backend).to_bytes())
    again = train(old + new, backend=backend, **options)
    assert (updated.labels, updated.header.schema) == (again.labels, again.header.schema)
    assert evaluate(updated, test).micro.f1 >= evaluate(again, test).micro.f1 - 0.17
    assert updated.training["documents"] == len(old + new)
    assert first.to_bytes() == before


def test_the_backends_agree(model, sample_test):
    pytest.importorskip("scipy")
    ours, theirs = (model.update(TRAVEL, backend=name) for name in ("python", "numpy"))
    for document in sample_test + TRAVEL:
        expected = theirs.classify(document).distribution
        assert ours.classify(document).distribution == pytest.approx(expected, abs=0.01)


def test_a_released_model_learns_a_label_and_keeps_the_others(sample_test, backend):
    old = load(FORMAT_1)
    new = old.update(TRAVEL, backend=backend)
    assert new.classify("预订酒店").label == "旅游"
    assert evaluate(new, sample_test).accuracy >= evaluate(old, sample_test).accuracy


def test_an_update_may_bring_a_category(model):
    new = model.update(replace(d, categories={"渠道": "网页"}) for d in TRAVEL)
    assert new.classify(Document("酒店", categories={"渠道": "网页"})).label == "旅游"


def test_evaluate_knows_the_texts_of_both_trainings(sample):
    old, new = halves(sample)
    model = train(old).update(new)
    for documents in old, new:
        with pytest.warns(MaxentWarning, match="was trained on about"):
            assert evaluate(model, documents).trained_on == pytest.approx(len(documents), abs=3)


def test_refusals(model, sample):
    for documents, message in (
        ([], "no documents"),
        ([Document(f"酒店{chr(0x4E00 + n)}号", label="旅游") for n in range(200)], "add at least"),
        ([Document("酒店", labels=["体育", "旅游"])], "gives one label"),
        ([Document("酒店")], "no label"),
    ):
        with pytest.raises(CorpusError, match=message):
            model.update(documents)
    with pytest.raises(RecipeError, match="cannot be updated"):
        train(sample, smoothing="none", trainer="gis", iterations=2).update(TRAVEL)


@pytest.fixture
def files(model, tmp_path):
    model.save(tmp_path / "old.model")
    rows = (json.dumps({"text": d.body, "label": d.label}) for d in TRAVEL)
    (tmp_path / "new.jsonl").write_text("\n".join(rows))
    return tmp_path


def test_the_command_may_replace_the_old_model(cli, files, model):
    done = cli("train", "new.jsonl", "--from", "old.model", "-o", "old.model")
    assert (files / "old.model").read_bytes() == model.update(TRAVEL).to_bytes()
    for part in "Added 6 documents", "1 label(s): 旅游", "no validation figure", "compare":
        assert part in done.stdout


def test_the_command_takes_the_old_columns_and_corrections(cli, sample, tmp_path):
    rows = {"old": [(d.label, d.body) for d in sample], "new": [("体育", d.body) for d in TRAVEL]}
    rows["fixed"] = [(d.label, d.body) for d in TRAVEL]
    for name, some in rows.items():
        (tmp_path / f"{name}.tsv").write_text("\n".join(map("\t".join, ["yq", *some])), "utf-8")
    cli("train", "old.tsv", "-o", "m", "--label-column", "y", "--body-column", "q")
    cli("train", "new.tsv", "--from", "m", "-o", "m", "--corrections", "fixed.tsv")
    model = load(tmp_path / "m")
    assert model.classify("预订酒店").label == "旅游"
    assert model.update(["球队"], ["体育"]).columns == {"label": "y", "body": "q"}


@pytest.mark.parametrize(
    "option",
    ["--recipe default", "--cutoff 2", "--multi-label", "--max-size 9KB", "--unlabelled new.jsonl"],
)
def test_the_command_refuses_what_it_cannot_honour(option, cli, files, capsys):
    from maxent_tc.cli.main import main

    paths = [str(files / name) for name in ("new.jsonl", "old.model", "out")]
    assert main(["train", paths[0], "--from", paths[1], "-o", paths[2], *option.split()])
    assert f"--from cannot go with {option.split()[0]}: " in capsys.readouterr().err
    assert not (files / "out").exists()


def bare_python(code, folder):
    command = [sys.executable, "-I", "-S", "-c", f"import sys; sys.path[:0] = '.', 'x.pyz'; {code}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_it_needs_nothing_installed(files):
    shutil.copytree(Path(maxent_tc.__file__).parent, files / "maxent_tc")
    code = "import maxent_tc as m; m.load('old.model').update(m.read_corpus('new.jsonl')).save('n')"
    assert bare_python(code, files).stderr == ""
    assert load(files / "n").classify("预订酒店").label == "旅游"


def test_an_exported_file_says_that_it_cannot(model, tmp_path):
    maxent_tc.export(model, tmp_path / "x.pyz")
    assert "only classifies" in bare_python("import x; x.model.update([])", tmp_path).stderr


def test_a_new_label_among_several_is_given_about_as_often_as_it_applies(corpora):
    new = "人生-死亡"
    documents, test = (
        list(maxent_tc.read_corpus(corpora / "events" / f"{name}.jsonl.xz"))
        for name in ("train", "test")
    )
    random.Random(0).shuffle(documents)
    others = [d for d in documents if new not in d.labels]
    old = train(others[:2800])
    updated = old.update([d for d in documents if new in d.labels][:20] + others[2800:2900])

    def old_labels_f1(model):
        pairs = zip(test, model.classify_many(test), strict=True)
        sets = [({*d.labels} - {new}, {*p.chosen} - {new}) for d, p in pairs]
        return 2 * sum(len(a & b) for a, b in sets) / sum(len(a) + len(b) for a, b in sets)

    given, true = (
        sum(new in labels for labels in each)
        for each in ((p.chosen for p in updated.classify_many(test)), (d.labels for d in test))
    )
    assert true / 3 < given <= 2 * true
    assert old_labels_f1(updated) >= old_labels_f1(old) - 0.01


@pytest.mark.parametrize("labels", [["体育"], ["旅游"], ["旅游", "美食"]])
def test_a_batch_that_is_refused_whole_is_refused_in_parts(labels, model):
    batch = [Document(f"酒店{chr(0x4E00 + n)}", label=labels[n % len(labels)]) for n in range(80)]
    with pytest.raises(CorpusError, match="add at least"):
        model.update(batch)
    parts = [batch[start : start + 4] for start in range(0, 80, 4)]
    with pytest.raises(CorpusError, match=r"this update and the last ones.*add at least"):
        reduce(lambda old, part: load(old.update(part).to_bytes()), parts, model)


def test_other_labels_make_up_for_a_lopsided_update(model, sample):
    for turn in range(6):
        batch = [Document(f"球{turn}{chr(0x4E00 + n)}", label="体育") for n in range(8)]
        model = model.update(batch).update(sample[::3])
    assert model.training["updates"] == 12


def test_an_update_need_not_reach_the_cutoff(sample):
    old = train(sample, cutoff=3)
    new = old.update([Document("球队今天比赛", label="体育"), Document("银行利率", label="财经")])
    assert new.training["terms"] == old.training["terms"]


def test_of_two_updates_in_place_at_once_neither_is_lost(files):
    (files / "other.jsonl").write_text('{"text": "红烧肉的做法", "label": "美食"}', "utf-8")
    command = [sys.executable, "-m", "maxent_tc", "train", "--from", "old.model", "-o", "old.model"]
    # The first has loaded the model once it takes more of its input than a pipe can hold.
    first = subprocess.Popen([*command, "-"], cwd=files, stdin=subprocess.PIPE)
    first.stdin.write((files / "new.jsonl").read_bytes() + b"\n" * 200_000)
    first.stdin.flush()
    second = subprocess.Popen([*command, "other.jsonl"], cwd=files)
    with contextlib.suppress(subprocess.TimeoutExpired):
        second.wait(3)
    first.stdin.close()
    assert (first.wait(), second.wait()) == (0, 0)
    assert {"旅游", "美食"} <= set(load(files / "old.model").labels)
