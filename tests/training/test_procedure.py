"""The model is the optimum of its objective, whatever the trainer and the order of the rows."""

import random
import subprocess
import sys
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, Recipe
from maxent_tc.data import sample_path

LABELS = "abcd"


def texts(count, seed, wrong=0.0):
    """A third of a text's characters are of its label's topic. Some labels are drawn anew."""
    chance, documents = random.Random(seed), []
    for _ in range(count):
        topic = chance.randrange(len(LABELS))
        codes = [topic * 150 + chance.randrange(150) for _ in range(4)]
        codes += [chance.randrange(900) for _ in range(8)]
        label = chance.choice(LABELS) if chance.random() < wrong else LABELS[topic]
        documents.append(Document("".join(chr(0x4E00 + code) for code in codes), label=label))
    return documents


def largest_difference(one, other, documents):
    pairs = zip(one.classify_many(documents), other.classify_many(documents), strict=True)
    return max(
        abs(p - q) for a, b in pairs for p, q in zip(a.distribution, b.distribution, strict=True)
    )


@pytest.mark.parametrize("trainer", ["lbfgs", "gis", "iis"])
def test_every_trainer_gives_the_same_model_under_auto(trainer, sample, sample_test, backend):
    options = {"backend": backend, "tolerance": 0.03}
    default = maxent_tc.train(sample[::2], **options)
    other = maxent_tc.train(sample[::2], trainer=trainer, smoothing="auto", **options)
    assert other.training["variance"] == default.training["variance"]
    assert largest_difference(default, other, sample_test) < 0.03


def test_a_plugins_trainer_is_selected_calibrated_and_used_for_updates(sample, sample_test):
    hooks = pytest.importorskip("maxent_tc.hooks")
    starts = []

    def ascent(problem):
        weights = problem.start
        starts.append(problem.xp.largest(abs(weights)))
        while True:
            objective, gradient = problem.objective_and_gradient(weights)
            weights = weights + gradient * 0.3
            yield weights, problem.distance(objective, gradient)

    class Plugin:
        @hooks.hookimpl
        def maxent_tc_trainers(self):
            return {"ascent": ascent}

    hooks.register(Plugin(), "ascent")
    try:
        model = maxent_tc.train(sample, trainer="ascent", smoothing="auto")
        assert starts[0] == 0 < starts[-1]
        solves = len(starts)
        model.update(sample_test)
        assert len(starts) == solves + 1
    finally:
        hooks.unregister("ascent")
    default = maxent_tc.train(sample)
    assert model.training["variance"] == default.training["variance"]
    assert largest_difference(default, model, sample_test) < 0.1


def test_only_the_slow_trainers_default_to_a_fixed_prior():
    for make in (Recipe, maxent_tc.make_recipe):
        assert (make(trainer="lbfgs").smoothing, make(trainer="lbfgs").iterations) == ("auto", None)
        assert (make(trainer="gis").smoothing, make(trainer="gis").iterations) == ("gaussian", 100)
        assert make(trainer="gis", smoothing="auto:2").iterations is None


@pytest.mark.parametrize("count", [300, 1500])
def test_the_order_of_the_rows_changes_nothing(count):
    pytest.importorskip("scipy")
    documents = texts(count, 0, wrong=0.2)
    ordered = sorted(documents, key=lambda d: d.label)
    one, other = map(maxent_tc.train, (documents, ordered))
    assert one.training["validation"] == other.training["validation"]
    assert largest_difference(one, other, texts(200, 1)) < 0.005


def test_noisy_labels_get_a_narrower_prior_and_gain_by_it():
    pytest.importorskip("scipy")
    clean, noisy, test = texts(3000, 0), texts(3000, 0, wrong=0.5), texts(1000, 1)
    model, wide = maxent_tc.train(noisy), maxent_tc.train(clean).training["variance"]
    assert model.training["variance"] < wide / 2
    fixed = maxent_tc.train(noisy, smoothing=maxent_tc.Smoothing(80, margin=5), tolerance=0.3)
    assert (
        maxent_tc.evaluate(model, test).accuracy > maxent_tc.evaluate(fixed, test).accuracy + 0.05
    )


@pytest.mark.parametrize("size", [None, "8KB"])
def test_a_saved_precision_holds_on_new_texts(size):
    pytest.importorskip("scipy")
    test = [replace(d, body=d.body[2:]) for d in texts(4000, 9, wrong=0.05)]
    precisions = []
    for seed in range(3):
        documents = [replace(d, body=d.body[2:]) for d in texts(2000, seed, wrong=0.05)]
        model = maxent_tc.train(documents, precision=0.93, max_size=size)
        precisions.append(maxent_tc.evaluate(model, test).micro.precision)
    assert sum(precisions) / 3 == pytest.approx(0.94, abs=0.015)


def test_validating_does_not_change_a_fixed_priors_model(sample, sample_test, backend):
    options = {"trainer": "gis", "iterations": 3, "backend": backend}
    plain, validated = (maxent_tc.train(sample, validate=each, **options) for each in (False, True))
    assert largest_difference(plain, validated, sample_test) == 0


def test_a_plain_training_opens_no_step_that_an_option_adds():
    code = (
        "import sys, maxent_tc; maxent_tc.train(maxent_tc.read_corpus(sys.argv[1]));"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, sample_path("train")], text=True)
    assert "maxent_tc.training.procedure" in loaded.split()
    for step in ("training.few_labels", "training.report", "training.shrinking", "corpus.spool"):
        assert f"maxent_tc.{step}" not in loaded
