"""What is installed changes speed, never meaning."""

import os
import random
import subprocess
import sys
from array import array
from dataclasses import replace
from itertools import accumulate, pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document, make_recipe
from maxent_tc.plugin import COUNT_STEP, Sparse, load_backend

FRAGMENTS = [*"中文𠀀¶§\ud800\udc00\0\U0010ffff，aZＡé×1 \n\x1f", "<p>", "&amp;", "word", "字" * 47]
fields = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
# These end close to the 100th character, where the lead gives way to the rest.
bodies = fields | st.builds(lambda size, tail: "长" * size + tail, st.integers(94, 101), fields)
batches = st.lists(st.tuples(fields, bodies), min_size=1, max_size=4)
EXTRACTORS = {
    "default": {},
    "unfolded": {"normalisers": ["unwrap"]},
    "raw": {"normalisers": []},
    "spaces": {"segmenter": "spaces"},
}


@pytest.fixture(scope="module")
def both():
    pytest.importorskip("pluggy")
    pytest.importorskip("scipy")
    return "python", "numpy"


def listed(xp, values):
    return xp.to_array(values, "q").tolist()


def vocabulary_of(xp, counter):
    return counter.terms(xp.arange(len(counter)))


def assert_counts_match(xp, counter, extractor, texts, known=None):
    block = counter.count(texts)
    names = known or vocabulary_of(xp, counter)
    entries = list(zip(listed(xp, block.terms), listed(xp, block.postings), strict=True))
    segments, sizes = pairwise(listed(xp, block.offsets)), listed(xp, block.sizes)
    for text, (start, end), size in zip(texts, segments, sizes, strict=True):
        words = extractor.words(*text).values()
        found = [(names[term], *divmod(code, COUNT_STEP)) for term, code in entries[start:end]]
        wanted = [(w.term, w.count, w.zone) for w in words if not known or w.term in known]
        assert sorted(found) == sorted(wanted)
        assert size == sum(word.count for word in words)


@pytest.mark.parametrize("kind", EXTRACTORS)
@given(first=batches, second=batches)
@example(first=[("", "")], second=[("", ""), ("a", ""), ("", "b")])
@example(first=[("", "长" * 98 + "word中")], second=[("", "长" * 100 + "word"), ("", "a" * 150)])
def test_bulk_counting_equals_the_plain_extractor(backend, kind, first, second):
    xp, extractor = load_backend(backend), make_recipe(**EXTRACTORS[kind]).extractor()
    growing = xp.counter(extractor, {}, None)
    assert_counts_match(xp, growing, extractor, first)
    known = vocabulary_of(xp, growing)[::-1]
    assert_counts_match(xp, growing, extractor, second)
    assert len(set(vocabulary_of(xp, growing))) == len(growing)
    if known:
        assert_counts_match(xp, xp.counter(extractor, {}, known), extractor, second + first, known)


def test_counting_with_a_vocabulary_that_outgrows_its_tables(backend):
    xp, extractor, chance = load_backend(backend), make_recipe().extractor(), random.Random(0)
    counter, alphabet = xp.counter(extractor, {}, None), [*map(chr, range(0x4E00, 0x5200))]
    for _ in range(3):
        texts = [("", "".join(chance.choices(alphabet, k=300))) for _ in range(50)]
        assert_counts_match(xp, counter, extractor, texts)


WIDTH, LABELS = 5, 3
numbers = st.integers(-800, 800).map(lambda n: n / 8)


def tables(rows, width):
    return st.lists(st.lists(numbers, min_size=width, max_size=width), min_size=rows, max_size=rows)


def flat(table):
    return [value for row in table for value in row]


def transposed(table):
    return list(zip(*table, strict=True))


def product(left, right):
    return [
        [sum(a * b for a, b in zip(row, column, strict=True)) for column in transposed(right)]
        for row in left
    ]


@given(
    rows=st.lists(st.dictionaries(st.integers(0, WIDTH - 1), numbers), min_size=4, max_size=4),
    weights=tables(WIDTH, LABELS),
    mass=tables(4, LABELS),
)
def test_sparse_products_equal_dense_ones(backend, rows, weights, mass):
    xp = load_backend(backend)
    dense = [[row.get(column, 0) for column in range(WIDTH)] for row in rows]
    events = Sparse(
        array("q", accumulate(map(len, rows), initial=0)),
        array("i", flat(rows)),
        array("f", flat(row.values() for row in rows)),
        WIDTH,
    )
    matrix = xp.matrix(events)

    def table(values):
        return xp.table(xp.floats(flat(values)), LABELS)

    def check(found, wanted):
        scale = max(1, *map(abs, flat(wanted)))
        assert list(xp.to_array(found, "d")) == pytest.approx(flat(wanted), abs=1e-4 * scale)

    check(matrix.scores(table(weights)), product(dense, weights))
    check(matrix.expectations(table(mass)), product(transposed(dense), mass))
    check(matrix.squared_norms(), [[sum(value**2 for value in row)] for row in dense])
    steps = array("h", [round(weight * 8) for weight in flat(weights)])
    check(xp.scorer(steps, LABELS, 1 / 8).scores(events), product(dense, weights))

    accumulator = matrix.accumulator(LABELS, 400.0)
    check(accumulator.weights(), [[0] * LABELS] * WIDTH)
    accumulator.add(accumulator.select(xp.integers([3, 1])), table(mass[:2]))
    summed = product(transposed([dense[3], dense[1]]), mass[:2])
    check(accumulator.weights(), summed)
    check(accumulator.scores(accumulator.select(xp.arange(4))), product(dense, summed))


RECIPES = {
    "default": {},
    "two rules": {"template": "paper-templates", "smoothing": "gaussian:1", "iterations": 5},
    "discounted": {"template": "paper", "trainer": "gis", "smoothing": "absolute", "iterations": 3},
    "iis": {"trainer": "iis", "iterations": 2},
}


def noisy_corpus(size, seed):
    """Labels favour overlapping sets of characters, so that probabilities are not all 0 or 1."""
    chance, documents = random.Random(seed), []
    for number in range(size):
        alphabet = [chr(0x4E00 + code) for code in range(number % 3 * 4, number % 3 * 4 + 24)]
        body = "".join(chance.choices([*alphabet, "，", "word "], k=chance.choice([5, 20, 120])))
        documents.append(Document(body, chance.choice(["", *alphabet]), "甲乙丙"[number % 3]))
    return documents


@pytest.fixture(scope="module", params=RECIPES)
def options(request):
    return RECIPES[request.param]


@pytest.fixture(scope="module")
def trained(options):
    documents = noisy_corpus(120, seed=1)
    documents += [Document(text * 2, text, "甲乙"[n % 2]) for n, text in enumerate(FRAGMENTS)]
    return documents, maxent_tc.train(documents, backend="python", **options)


@pytest.fixture(scope="module")
def reloaded(trained, backend):
    return maxent_tc.load(trained[1].to_bytes(), backend)


@given(texts=batches)
@example(texts=[(d.title, d.body * 3) for d in noisy_corpus(12, seed=2)])
def test_one_model_gives_one_answer_by_every_route(trained, reloaded, texts):
    many = reloaded.classify_many(Document(body, title) for title, body in texts)
    for (title, body), in_bulk in zip(texts, many, strict=True):
        wanted = trained[1].classify(body, title)
        for found in (in_bulk, reloaded.classify(body, title)):
            assert found.probabilities == pytest.approx(wanted.probabilities, abs=1e-4)
            assert found.known_share == pytest.approx(wanted.known_share)
            assert (found.label is None) == (wanted.label is None)


def test_backends_choose_the_same_prior_and_train_alike(both, trained, options):
    documents, plain = trained
    fast = maxent_tc.train(documents, backend="numpy", **options)
    assert (plain.training["backend"], fast.training["backend"]) == both
    assert fast.training.get("variance") == plain.training.get("variance")
    assert sorted(fast.parameters.vocabulary.terms) == sorted(plain.parameters.vocabulary.terms)
    unseen = noisy_corpus(90, seed=3)
    for ours, theirs in zip(plain.classify_many(unseen), fast.classify_many(unseen), strict=True):
        assert ours.probabilities == pytest.approx(theirs.probabilities, abs=0.01)


def test_results_do_not_depend_on_the_number_of_cores(sample):
    pytest.importorskip("scipy")
    if not hasattr(os, "sched_setaffinity") or len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores, and a way to give one up")
    many_labels = [replace(document, label=str(n % 45)) for n, document in enumerate(sample * 2)]

    def results():
        model = maxent_tc.train(many_labels, backend="numpy")
        return model.to_bytes(), list(model.classify_many(sample * 150))

    cores, on_all = os.sched_getaffinity(0), results()
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert results() == on_all
    finally:
        os.sched_setaffinity(0, cores)


# numpy 1 on Windows, as far as another platform can imitate it.
NARROW_DEFAULTS = """
import numpy as np, scipy.sparse

def narrowed(make, typed_from):
    def narrow(*arguments, **options):
        made = make(*arguments, **options)
        typed = "dtype" in options or len(arguments) > typed_from
        by_default = not typed and made.dtype == np.int64 and not hasattr(arguments[0], "dtype")
        return made.astype(np.int32) if by_default and abs(made).max(initial=0) < 2**31 else made
    return narrow

for name, typed_from in {"arange": 3, "full": 2, "array": 1, "asarray": 1}.items():
    setattr(np, name, narrowed(getattr(np, name), typed_from))

import maxent_tc
from maxent_tc.data import sample_path
documents = list(maxent_tc.read_corpus(sample_path("train")))
documents.append(maxent_tc.Document("NBA final", label="体育"))
plain, fast = (maxent_tc.train(documents, backend=name) for name in ("python", "numpy"))
for one, other in zip(plain.classify_many(documents), fast.classify_many(documents)):
    print(one.label == other.label)
"""


def test_default_integers_may_have_32_bits(both):
    agreed = subprocess.check_output([sys.executable, "-c", NARROW_DEFAULTS], text=True).split()
    assert set(agreed) == {"True"}
