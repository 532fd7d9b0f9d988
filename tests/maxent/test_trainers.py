"""The trainers, against the paper's equations written out naively and against scikit-learn."""

import math
import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maxent_tc import EventCollection, MaxentError, MaxentWarning, Smoothing, fit

SCALERS = pytest.mark.parametrize("trainer", ["gis", "iis"])
SMOOTHINGS = pytest.mark.parametrize(
    "smoothing",
    [Smoothing(), Smoothing(off_value=0.1), Smoothing(2.0), Smoothing(2.0, off_value=0.1)],
    ids=["none", "absolute", "gaussian", "both"],
)


def random_events(seed, count=12, labels="abc", predicates=7, values=(0.5, 1, 2, 3)):
    rng = random.Random(seed)
    return [
        (
            {w: rng.choice(values) for w in rng.sample(range(predicates), rng.randint(1, 3))},
            labels[number % len(labels)],
            rng.choice([0.5, 1, 1, 3]),
        )
        for number in range(count)
    ]


class Equations:
    """One loop for each Σ, and no shortcuts. A feature i is a (predicate, label) pair."""

    def __init__(self, events, smoothing):
        self.events, self.ad, self.variance = events, smoothing.off_value, smoothing.variance
        self.margin = smoothing.margin
        self.n = sum(weight for _, _, weight in events)
        self.labels = sorted({label for _, label, _ in events})
        pairs = {(w, c) for d, _, _ in events for w in d for c in self.labels}
        self.features = [i for i in sorted(pairs) if self.variance or self.observed(i)]

    def f(self, i, d, c):  # (12) and (16)
        word, label = i
        if word not in d:
            return 0
        return d[word] if c == label else self.ad

    def f_sum(self, d, c):
        return sum(self.f(i, d, c) for i in self.features)

    def p(self, weights, d, true=None):  # (6) and (7), with the true label a margin behind
        powers = {
            c: math.exp(
                sum(weights[i] * self.f(i, d, c) for i in self.features) - self.margin * (c == true)
            )
            for c in self.labels
        }
        return {c: power / sum(powers.values()) for c, power in powers.items()}

    def observed(self, i):  # (1)
        return sum(weight / self.n * self.f(i, d, c) for d, c, weight in self.events)

    def expected_terms(self, weights, i):  # the terms of (2), each with its (d, c)
        return [
            (weight / self.n * p * self.f(i, d, c), d, c)
            for d, _, weight in self.events
            if i[0] in d
            for c, p in self.p(weights, d).items()
        ]

    def expected(self, weights, i):
        return sum(term for term, _, _ in self.expected_terms(weights, i))

    def pull(self, weight):
        return weight / (self.variance * self.n) if self.variance else 0

    def penalised(self, weights):
        likelihood = sum(w * math.log(self.p(weights, d, c)[c]) for d, c, w in self.events) / self.n
        return likelihood - sum(weight * self.pull(weight) / 2 for weight in weights.values())

    def delta(self, trainer, weights, i):
        largest = max(self.f_sum(d, c) for d, _, _ in self.events for c in self.labels)
        observed = self.observed(i)
        if trainer == "gis" and not self.variance:
            return math.log(observed / self.expected(weights, i)) / largest  # (9)
        terms = [
            (term, largest if trainer == "gis" else self.f_sum(d, c))
            for term, d, c in self.expected_terms(weights, i)
        ]
        low, high = -20, 20
        while high - low > 1e-10:
            delta = (low + high) / 2
            left = sum(term * math.exp(delta * rate) for term, rate in terms)
            if left > observed - self.pull(weights[i] + delta):
                high = delta
            else:
                low = delta
        return delta

    def train(self, trainer, iterations):
        weights = dict.fromkeys(self.features, 0.0)  # (8)
        for _ in range(iterations):
            weights = {i: weights[i] + self.delta(trainer, weights, i) for i in self.features}
        return weights

    def weights_of(self, model):
        return {(w, c): model.weights[w][model.labels.index(c)] for w, c in self.features}


def train(events, trainer, **options):
    return fit(EventCollection(events), trainer, **options)


def assert_never_falls(model, slack=1e-9):
    climb = [-math.log(len(model.labels)), *(point.penalised for point in model.trace)]
    assert all(later >= earlier - slack for earlier, later in pairwise(climb))


@SCALERS
@SMOOTHINGS
@pytest.mark.parametrize("seed", [0, 1])
def test_scaling_follows_the_equations(trainer, smoothing, seed, backend):
    events = random_events(seed)
    equations = Equations(events, smoothing)
    wanted = equations.train(trainer, 4)
    model = train(events, trainer, smoothing=smoothing, iterations=4, backend=backend, trace=True)
    assert equations.weights_of(model) == pytest.approx(wanted, abs=1e-5)
    assert model.trace[-1].penalised == pytest.approx(equations.penalised(wanted), abs=1e-5)
    for context, _, _ in random_events(seed + 10):
        assert model.probabilities(context) == pytest.approx(equations.p(wanted, context), abs=1e-5)


@SCALERS
@SMOOTHINGS
@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([(1,), (0.5, 1, 9), (0.1, 1, 30, 5000)]))
def test_scaling_never_lowers_the_likelihood(trainer, smoothing, backend, seed, values):
    events = random_events(seed, values=values)
    model = train(events, trainer, smoothing=smoothing, iterations=15, backend=backend, trace=True)
    assert_never_falls(model)


@SCALERS
@SMOOTHINGS
def test_the_constraints_hold_at_a_finite_optimum(trainer, smoothing, backend):
    # Every context is seen with every label, so no weight can grow for ever.
    rng = random.Random(2)
    contexts = [{0: 1}, {1: 2}, {2: 1}, {0: 1, 1: 1}, {1: 0.5, 2: 2}, {0: 2, 2: 1}]
    events = [(context, label, rng.randint(1, 5)) for context in contexts for label in "abc"]
    equations = Equations(events, smoothing)
    weights = equations.weights_of(train(events, trainer, smoothing=smoothing, backend=backend))
    for i, weight in weights.items():  # (3)
        wanted = equations.observed(i) - equations.pull(weight)
        assert equations.expected(weights, i) == pytest.approx(wanted, abs=1e-5)


@SCALERS
@pytest.mark.parametrize("smoothing", ["none", "absolute", "gaussian:100"])
def test_very_long_documents_beside_short_ones(trainer, smoothing, backend):
    events = [
        (dict.fromkeys(range(200), 5000), "a"),
        (dict.fromkeys(range(150, 400), 3000), "b"),
        ({0: 1, "short": 1}, "a"),
        ({399: 1, "brief": 1}, "b"),
        ({"tiny": 1}, "c"),
    ]
    model = train(events, trainer, smoothing=smoothing, iterations=10, backend=backend, trace=True)
    assert_never_falls(model)
    for context, label in events:
        p = model.probabilities(context)
        assert max(p, key=p.get) == label
        assert sum(p.values()) == pytest.approx(1)


@SCALERS
def test_an_expectation_that_rounds_to_zero_causes_no_leap(trainer, backend):
    events = random_events(0, values=(1e8, 3e8))
    model = train(events, trainer, smoothing="gaussian", iterations=12, backend=backend, trace=True)
    assert_never_falls(model, slack=1e-7)


@SCALERS
@pytest.mark.parametrize(("value", "weight"), [(1, 1e-6), (1e-6, 1), (1e6, 1), (1, 1e6)])
def test_the_scale_of_values_and_weights_does_not_end_training(trainer, value, weight, backend):
    x, xy = {"x": value}, {"x": value, "y": value}
    events = [(x, "a", 3 * weight), (x, "b", weight), (xy, "a", weight), (xy, "b", weight)]
    model = train(events, trainer, backend=backend)
    assert model.probabilities(x)["a"] == pytest.approx(0.75, abs=1e-3)


def test_iis_outruns_gis_when_lengths_differ(backend):
    events = [*random_events(3), ({"long": 100}, "a", 1)]
    gis, iis = (train(events, t, iterations=5, backend=backend, trace=True) for t in ("gis", "iis"))
    assert iis.trace[-1].log_likelihood > gis.trace[-1].log_likelihood + 0.1


@pytest.mark.parametrize("labels", ["ab", "abcd"])
@pytest.mark.parametrize("variance", [0.3, 5])
@pytest.mark.parametrize(
    ("trainer", "values", "count"),
    [
        ("gis", (0.5, 1), 30),
        ("iis", (0.5, 1), 30),
        ("lbfgs", (0.5, 1), 30),
        ("lbfgs", (-1, 0.5), 130),
        ("dual", (0.5, 1), 30),
        ("dual", (-1, 0.5), 130),
    ],
)
def test_a_prior_gives_logistic_regression(trainer, values, count, variance, labels, backend):
    linear_model = pytest.importorskip("sklearn.linear_model")
    events = random_events(4, count, labels, values=values)
    contexts, outcomes, weights = zip(*events, strict=True)
    rows = [[context.get(word, 0) for word in range(7)] for context in contexts]
    # For two labels scikit-learn has one weight, the difference of our two.
    c = variance * (2 if len(labels) == 2 else 1)
    oracle = linear_model.LogisticRegression(C=c, fit_intercept=False, tol=1e-10, max_iter=1000)
    oracle.fit(rows, outcomes, sample_weight=weights)
    model = train(events, trainer, smoothing=f"gaussian:{variance}", backend=backend)
    for context, wanted in zip(contexts, oracle.predict_proba(rows), strict=True):
        assert list(model.probabilities(context).values()) == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("margin", [0, 3])
@pytest.mark.parametrize("seed", range(2))
def test_every_trainer_reaches_the_top_of_one_objective(seed, margin, backend):
    optimize = pytest.importorskip("scipy.optimize")
    events, smoothing = random_events(seed, values=(0.5, 1)), Smoothing(2.0, margin=margin)
    equations = Equations(events, smoothing)
    top = -optimize.minimize(
        lambda x: -equations.penalised(dict(zip(equations.features, x, strict=True))),
        [0.0] * len(equations.features),
    ).fun
    for trainer in ("gis", "iis", "lbfgs", "dual"):
        model = train(events, trainer, smoothing=smoothing, backend=backend, trace=True)
        assert equations.penalised(equations.weights_of(model)) == pytest.approx(top, abs=1e-6)
        assert model.trace[-1].penalised == pytest.approx(top, abs=1e-6)


@pytest.mark.parametrize("trainer", ["gis", "iis", "lbfgs", "dual"])
@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([0.3, 0.1, 0.03]), st.sampled_from([0, 5]))
def test_the_tolerance_bounds_what_the_objective_lacks(trainer, backend, seed, tolerance, margin):
    events = random_events(seed, 40, values=(0.5, 1))
    options = {"smoothing": Smoothing(1.0, margin=margin), "backend": backend, "trace": True}
    top = train(events, "lbfgs", tolerance=1e-5, **options).trace[-1].penalised
    reached = train(events, trainer, tolerance=tolerance, **options).trace[-1].penalised
    assert -1e-9 < top - reached <= tolerance**2 * abs(reached)


@SMOOTHINGS
def test_lbfgs_never_lowers_the_objective(smoothing, backend):
    events = random_events(7, values=(0.1, 1, 30))
    model = train(events, "lbfgs", smoothing=smoothing, iterations=15, backend=backend, trace=True)
    assert_never_falls(model)


@pytest.mark.parametrize("ad", [0, 0.1])
@pytest.mark.parametrize("trainer", ["lbfgs", "dual"])
def test_the_fast_trainers_meet_the_constraints(trainer, ad, backend):
    # Many copies of a few contexts, so that the events of a batch crowd each other.
    events, smoothing = random_events(5, values=(0.5, 1)) * 8, Smoothing(0.5, off_value=ad)
    equations = Equations(events, smoothing)
    weights = equations.weights_of(train(events, trainer, smoothing=smoothing, backend=backend))
    for i, weight in weights.items():
        wanted = equations.observed(i) - equations.pull(weight)
        assert equations.expected(weights, i) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("trainer", ["gis", "iis", "lbfgs", "dual"])
def test_a_weight_of_three_is_three_copies(trainer, backend):
    events = [({"x": 1}, "a"), ({"x": 1, "y": 1}, "b"), ({}, "b")]
    weighted, copied = (
        train(events + extra, trainer, smoothing="gaussian:1", backend=backend)
        for extra in ([({"y": 1}, "a", 3)], [({"y": 1}, "a")] * 3)
    )
    assert weighted.weights["y"] == pytest.approx(copied.weights["y"], abs=1e-3)


@pytest.mark.parametrize("trainer", ["gis", "iis", "lbfgs", "dual"])
def test_stopping_and_progress(trainer, backend):
    def steps(**options):
        seen = []
        options |= {"smoothing": "gaussian:1", "backend": backend, "progress": seen.append}
        train(random_events(6, values=(1,)), trainer, **options)
        return [(step.stage, step.done, step.total) for step in seen]

    assert steps(iterations=3) == [("training", done, 3) for done in (1, 2, 3)]
    converged = len(steps())
    assert len(steps(tolerance=0.1)) < converged < 1000
    assert len(steps(iterations=5000)) == converged
    assert len(steps(iterations=converged + 5, tolerance=0)) == converged + 5


def test_running_out_of_iterations_warns():
    with pytest.warns(MaxentWarning, match="stopped after 1000 iterations"):
        train([(["x"], "a"), (["y"], "b")], "gis", backend="python")


@pytest.mark.parametrize(
    ("value", "trainer", "options", "cause"),
    [
        (-1, "gis", {}, "GIS needs feature values of 0 or more, but one is -1"),
        (-1, "iis", {"smoothing": "gaussian"}, "IIS needs feature values of 0 or more"),
        (0.05, "gis", {"smoothing": "absolute"}, "discounting needs feature values of 0.1 or more"),
        (1, "dual", {"smoothing": "none"}, "needs a prior"),
        (1, "dual", {"smoothing": "absolute"}, "needs a prior"),
        (1, "dual", {"smoothing": "auto"}, "give a variance"),
        (1, "giss", {}, "did you mean 'gis'"),
        (1, 3, {}, "a name or a function"),
        (1, lambda problem: iter(()), {}, "gave no weights"),
        (1, "gis", {"smoothing": "gausian"}, "did you mean 'gaussian'"),
        (1, "gis", {"smoothing": "gaussian:0"}, "variance must be"),
        (1, "gis", {"smoothing": "gaussian:nan"}, "variance must be"),
        (1, "gis", {"smoothing": "gaussian:wide"}, "cannot take 'wide'"),
        (1, "gis", {"smoothing": "none:1"}, "cannot take '1'"),
        (1, "gis", {"smoothing": "absolute:-1"}, "0 or more"),
        (1, "gis", {"smoothing": 10}, "smoothing is a name"),
        (1, "gis", {"iterations": 0}, "iterations must be"),
        (1, "gis", {"iterations": 2.5}, "iterations must be"),
        (1, "gis", {"tolerance": math.nan}, "tolerance must be"),
    ],
)
def test_meaningless_choices_are_refused(value, trainer, options, cause, backend):
    with pytest.raises(MaxentError, match=cause):
        train([({"x": value}, "a"), ({"y": 1}, "b")], trainer, backend=backend, **options)


@pytest.mark.parametrize(("shared", "copies"), [(20, 0), (0, 320)], ids=["boilerplate", "copies"])
def test_crowded_batches_reach_the_optimum(shared, copies, backend):
    linear_model = pytest.importorskip("sklearn.linear_model")
    boilerplate = dict.fromkeys(range(7, 7 + shared), 1)
    events = [(d | boilerplate, c, weight) for d, c, weight in random_events(6, 320, values=(1,))]
    events += [(dict.fromkeys(range(7), 1), "a", 1)] * copies
    contexts, outcomes, event_weights = zip(*events, strict=True)
    rows = [[context.get(word, 0) for word in range(7 + shared)] for context in contexts]
    oracle = linear_model.LogisticRegression(C=0.05, fit_intercept=False, tol=1e-10, max_iter=1000)
    oracle.fit(rows, outcomes, sample_weight=event_weights)
    model = fit(EventCollection(events), "dual", smoothing="gaussian:0.05", backend=backend)
    for context, wanted in zip(contexts, oracle.predict_proba(rows), strict=True):
        assert list(model.probabilities(context).values()) == pytest.approx(wanted, abs=1e-3)
