"""The dual solver, against the sequential form that docs/derivation.md prints."""

import doctest
import math
import random
from itertools import islice
from pathlib import Path

import pytest

from maxent_tc import Smoothing, fit

PAGE = Path(__file__).parents[2] / "docs" / "derivation.md"


@pytest.fixture(scope="module")
def dual_ascent():
    examples = doctest.DocTestParser().get_examples(PAGE.read_text("utf-8"))
    [source] = [each.source for each in examples if each.source.startswith("def dual_ascent")]
    names = {"exp": math.exp, "log": math.log, "sqrt": math.sqrt}
    exec(source, names)
    return names["dual_ascent"]


def random_problem(seed, count):
    rng = random.Random(seed)
    labels = list("abcd"[: 2 + seed % 3])
    events = [
        ({w: rng.choice([-1, 0.5, 1, 2]) for w in rng.sample(range(12), 3)}, label)
        for label in labels + rng.choices(labels, k=count - len(labels))
    ]
    return events, labels, rng.choice([0.2, 0.5, 1.5])


def assert_same_weights(model, weights, tolerance):
    assert set(model.weights) == set(weights)
    for word, row in weights.items():
        assert list(model.weights[word]) == pytest.approx(row, abs=tolerance)


@pytest.mark.parametrize("margin", [0, 3])
@pytest.mark.parametrize("seed", range(6))
def test_both_reach_the_same_optimum(seed, margin, dual_ascent, backend):
    events, labels, variance = random_problem(seed, 100 if seed < 3 else 20)  # batches, and none
    sweeps = islice(dual_ascent(events, labels, variance, margin), 2000)
    weights = next(weights for weights, gap in sweeps if gap < 1e-8)
    smoothing = Smoothing(variance, margin=margin)
    model = fit(events, "dual", smoothing=smoothing, tolerance=5e-4, backend=backend)
    assert_same_weights(model, weights, 0.01)


@pytest.mark.parametrize("margin", [0, 15])
@pytest.mark.parametrize("seed", range(3))
def test_both_take_the_same_steps_where_order_cannot_matter(seed, margin, dual_ascent, backend):
    events, labels, variance = random_problem(seed, 10)
    apart = [({(n, w): d[w] for w in d}, label) for n, (d, label) in enumerate(events)]
    options = {"smoothing": Smoothing(variance, margin=margin), "tolerance": 0, "backend": backend}
    sweeps = islice(dual_ascent(apart, labels, variance, margin), 3)
    for count, (weights, _) in enumerate(sweeps, 1):
        assert_same_weights(fit(apart, "dual", iterations=count, **options), weights, 1e-4)
