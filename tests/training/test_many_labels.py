"""Thousands of labels: sparse weights, shortlists, and an early refusal of what cannot fit."""

import math
import random
import subprocess
import sys
from array import array

import pytest

import maxent_tc
from maxent_tc import Document, ModelFileError
from maxent_tc.backends import load_backend
from maxent_tc.backends.protocol import Sparse
from maxent_tc.maxent.shortlist import SHORTLIST, ShortlistDesign
from maxent_tc.storage.file import encode

LABELS = 700


def generated(labels, each, seed):
    """A label has eight characters of its own, and a text has five of them among others."""
    chance, han = random.Random(seed), [chr(0x4E00 + n) for n in range(5000)]
    documents = []
    for label in range(labels):
        own = random.Random(label).sample(han, 8)
        for _ in range(each):
            text = chance.sample(own, 5) + chance.choices(han, k=12)
            documents.append(Document("".join(chance.sample(text, 17)), label=f"c{label}"))
    return documents


@pytest.fixture(scope="module")
def model():
    pytest.importorskip("scipy")
    return maxent_tc.train(generated(LABELS, 4, 0), backend="numpy")


def test_it_is_sparse_accurate_and_honest(model):
    assert len(model.parameters.weights) < model.training["terms"] * LABELS / 100
    found = maxent_tc.evaluate(model, generated(LABELS, 1, 1))
    assert found.accuracy > 0.95
    assert model.training["validation"]["accuracy"] == pytest.approx(found.accuracy, abs=0.06)
    assert model.training["validation"]["macro_f1"] == pytest.approx(found.macro.f1, abs=0.08)


def test_every_path_gives_the_weights_own_probabilities(model, backend, tmp_path):
    documents, loaded = generated(5, 1, 2), maxent_tc.load(model.to_bytes(), backend)
    assert loaded.to_bytes() == model.to_bytes()
    for document, found in zip(documents, loaded.classify_many(documents), strict=True):
        scores = model.linear_model.scores(model.featuriser.row("", document.body))
        assert found.label == document.label == model.labels[scores.index(max(scores))]
        assert loaded.classify(document).distribution == pytest.approx(found.distribution, abs=1e-4)
    explanation = loaded.explain(documents[0])
    odds = [explanation.prediction.probabilities[c] for c in ("c0", explanation.runner_up)]
    assert explanation.score == pytest.approx(math.log(odds[0] / odds[1]), abs=0.01)


def test_it_exports_and_is_inspected(model, tmp_path):
    maxent_tc.export(model, tmp_path / "many.pyz")
    command = [
        sys.executable,
        "-I",
        "-S",
        tmp_path / "many.pyz",
        "--text",
        generated(4, 1, 3)[3].body,
    ]
    assert subprocess.run(command, capture_output=True, check=True).stdout.split()[1] == b"c3"
    own = set(random.Random(3).sample([chr(0x4E00 + n) for n in range(5000)], 8))
    assert {term for term, _ in maxent_tc.inspect(model, top=3).telling_terms["c3"]} <= own


def test_another_trainer_finds_the_same_sparse_model(model):
    other = maxent_tc.train(generated(LABELS, 4, 0), backend="numpy", trainer="lbfgs")
    assert other.parameters.pairs == model.parameters.pairs
    texts = generated(LABELS, 1, 1)
    pairs = zip(model.classify_many(texts), other.classify_many(texts), strict=True)
    assert sum(ours.label == theirs.label for ours, theirs in pairs) > 0.99 * LABELS


def test_an_update_is_refused_with_the_reason(model):
    with pytest.raises(maxent_tc.RecipeError, match="sparse"):
        model.update(generated(LABELS, 1, 4)[:30])


@pytest.mark.parametrize("wrong", [-1, LABELS])
def test_a_pair_with_no_such_label_is_refused(model, wrong):
    labels = model.parameters.pairs.labels
    pairs = model.parameters.pairs._replace(labels=array("i", [wrong]) + labels[1:])
    data = encode(model.header, model.parameters._replace(pairs=pairs))
    with pytest.raises(ModelFileError, match="out of range"):
        maxent_tc.load(data).classify("一")


@pytest.mark.parametrize("seed", range(5))
def test_shortlists_follow_their_definition(backend, seed):
    chance, xp, labels, width = random.Random(seed), load_backend(backend), 40, 30
    rows = [{c: chance.random() + 0.1 for c in chance.sample(range(width), 6)} for _ in range(90)]
    outcomes = array("i", [n % labels for n in range(len(rows))])
    columns, values = zip(*(entry for row in rows for entry in row.items()), strict=True)
    contexts = Sparse(array("q", range(0, 541, 6)), array("i", columns), array("f", values), width)
    design = ShortlistDesign(contexts, outcomes, xp.totals_by_label(contexts, outcomes, labels), xp)

    totals = {}
    for row, label in zip(rows, outcomes, strict=True):
        for column, value in row.items():
            totals[column, label] = totals.get((column, label), 0) + value
    assert list(design.pairs.labels) == [label for _, label in sorted(totals)]

    lengths = [math.hypot(*(v for (_, c), v in totals.items() if c == n)) for n in range(labels)]
    weights = [total / lengths[label] for (_, label), total in sorted(totals.items())]
    found = design.matrix(xp).scores(xp.table(xp.floats(weights), 1))
    shortlists = xp.to_rows(xp.table(xp.flat(found), SHORTLIST))
    for row, own, shortlist in zip(rows, outcomes, shortlists, strict=True):
        cosines = [
            sum(value * totals.get((column, c), 0) for column, value in row.items()) / lengths[c]
            for c in range(labels)
        ]
        expected = [cosines.pop(own), *sorted(cosines, reverse=True)][:SHORTLIST]
        assert shortlist == pytest.approx(expected, abs=1e-5)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
def test_what_cannot_fit_is_refused_with_the_reason(tmp_path):
    lines = (f"{d.label}\t{d.body}\n" for d in generated(3000, 2, 0))
    (tmp_path / "many.tsv").write_text("label\tbody\n" + "".join(lines), "utf-8")
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31));"
        "from maxent_tc.cli.main import main; sys.exit(main())"
    )
    arguments = "train many.tsv -o m.model --backend python --smoothing gaussian --cutoff 1".split()
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "3,000 labels" in done.stderr
    assert "'gaussian' smoothing" in done.stderr
