"""`max_size`: the file fits, and the cost is reported."""

import functools
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document, MaxentError
from maxent_tc.data import sample_path

BIASED = "template L = label\nfeature word & L = sqrt(count) * idf\nnormalise l2\nfeature L = 1\n"
RECIPES = {
    "default": {},
    "bias": {"template": BIASED},
    "templates": {"recipe": "paper-templates", "segmenter": "spaces", "iterations": 5},
    "discounted": {
        "recipe": "paper",
        "segmenter": "spaces",
        "iterations": 5,
        "smoothing": "absolute",
    },
}
each_recipe = pytest.mark.parametrize("recipe", RECIPES)


def word(chance, length):
    return "".join(chr(chance.randrange(0x4E00, 0x9FA0)) for _ in range(length))


@functools.cache
def corpus(size=90, seed=0):
    """Precut words: a few that tell the label, among many that are noise."""
    chance = random.Random(0)
    words = [word(chance, 2) for _ in range(400)]
    chance.seed(seed)
    return [
        Document(
            title=chance.choice(words),
            body=" ".join(
                chance.choices(words[n % 3 : 12 : 3], k=3) + chance.sample(words[12:], 5)
            ),
            label="甲乙丙"[n % 3],
        )
        for n in range(size)
    ]


def train(recipe, backend, max_size=None, documents=None):
    options = RECIPES[recipe] | {"backend": backend, "max_size": max_size}
    return maxent_tc.train(documents or corpus(), **options)


def smallest_size(*arguments, **options):
    with pytest.raises(MaxentError, match="no model fits in 1 bytes") as refusal:
        train(*arguments, 1, **options)
    return int(re.search(r"the smallest is (\d+) bytes", str(refusal.value))[1])


@functools.cache
def size_range(recipe, backend):
    return smallest_size(recipe, backend), len(train(recipe, backend).to_bytes())


@each_recipe
@settings(max_examples=5)
@given(thousandths=st.integers(0, 1200))
def test_the_file_never_exceeds_the_budget(recipe, backend, thousandths):
    smallest, whole = size_range(recipe, backend)
    budget = smallest + (whole - smallest) * thousandths // 1000
    small = train(recipe, backend, budget)
    assert len(small.to_bytes()) <= budget
    loaded = maxent_tc.load(small.to_bytes(), backend)
    assert list(loaded.classify_many(corpus())) == list(small.classify_many(corpus()))


@each_recipe
def test_the_smallest_size_works_and_less_is_refused(recipe, backend):
    smallest, whole = size_range(recipe, backend)
    small = train(recipe, backend, smallest)
    assert len(small.to_bytes()) <= smallest < whole / 2
    assert maxent_tc.evaluate(small, corpus(seed=1)).accuracy > 0.8  # the telling words stay
    with pytest.raises(MaxentError, match=f"the smallest is {smallest} bytes"):
        train(recipe, backend, smallest - 1)


@each_recipe
def test_a_generous_budget_changes_no_prediction(recipe, backend):
    whole, bounded = train(recipe, backend), train(recipe, backend, "1MB")
    assert list(bounded.classify_many(corpus(seed=1))) == list(whole.classify_many(corpus(seed=1)))
    measured = maxent_tc.train(corpus(), backend=backend, validate=True, **RECIPES[recipe])
    assert bounded.training["full_size"] == len(measured.to_bytes())
    assert bounded.training["full_accuracy"] == bounded.training["validation"]["accuracy"]


def test_the_accuracy_given_up_is_that_of_new_documents(backend):
    # Each label has 40 telling words and a document one of them, so every dropped word costs.
    chance = random.Random(2)
    words = [word(chance, 4) for _ in range(120)]

    def documents(size, seed):
        numbers = random.Random(seed).choices(range(120), k=size)
        return [
            Document(body=f"{words[n]} {word(chance, 4)}", label="甲乙丙"[n % 3]) for n in numbers
        ]

    seen, new = documents(1500, 0), documents(600, 1)
    budget = smallest_size("templates", backend, documents=seen)
    small = train("templates", backend, budget, seen)
    accuracy = maxent_tc.evaluate(small, new).accuracy
    assert accuracy < 0.8
    assert small.training["validation"]["accuracy"] == pytest.approx(accuracy, abs=0.08)
    assert small.training["full_accuracy"] > 0.95


@each_recipe
@pytest.mark.parametrize("size", [2, 7])
def test_a_tiny_corpus_still_fits(recipe, backend, size):
    budget = smallest_size(recipe, backend, documents=corpus(size))
    small = train(recipe, backend, budget, corpus(size))
    assert len(small.to_bytes()) <= budget
    figures = {"validation", "full_accuracy"}  # two documents leave none to hold out
    assert figures & small.training.keys() == (figures if size > 2 else set())


@pytest.mark.parametrize(("label_length", "term_length"), [(1, 30), (30, 2), (1, 900)])
def test_the_smallest_size_works_with_long_terms_and_many_labels(
    backend, label_length, term_length
):
    chance = random.Random(0)
    labels = [word(chance, label_length) for _ in range(12)]
    documents = [Document(body=word(chance, term_length), label=label) for label in labels]
    budget = smallest_size("templates", backend, documents=documents)
    assert len(train("templates", backend, budget, documents).to_bytes()) <= budget


@pytest.mark.parametrize(
    ("spelling", "size"),
    [
        (300, 300),
        ("300", 300),
        ("300B", 300),
        ("0.3KB", 300),
        (" 0.3 kb ", 300),
        ("0.3k", 300),
        ("0.25KiB", 256),
        ("0.0003MB", 300),
        ("0.000249MB", 249),
        (0, 0),
    ],
)
def test_size_spellings(spelling, size):
    with pytest.raises(MaxentError, match=f"no model fits in {size} bytes"):
        train("default", "python", spelling, corpus(7))


@pytest.mark.parametrize("size", ["", "KB", "-5KB", -1, "big", "2TB", "1e5", True, float("nan")])
def test_a_bad_size_is_refused_before_any_document_is_read(size):
    documents = iter(corpus())
    with pytest.raises(MaxentError, match="such as 200KB"):
        maxent_tc.train(documents, max_size=size)
    assert list(documents) == corpus()


def test_the_command_reports_the_cost(cli, tmp_path):
    done = cli("train", sample_path(), "-o", "small.model", "--max-size", "4KB")
    assert (tmp_path / "small.model").stat().st_size <= 4000
    facts = maxent_tc.load(tmp_path / "small.model").training
    lost = 100 * (facts["full_accuracy"] - facts["validation"]["accuracy"])
    assert f"{lost:.2f} points given up" in done.stdout


def test_the_command_writes_nothing_for_an_impossible_budget(cli, tmp_path):
    done = cli("train", sample_path(), "-o", "small.model", "--max-size", "100", status=1)
    assert re.search(r"the smallest is \d+ bytes", done.stderr)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("budget", ["2KB", "4KB", "8KB"])
def test_every_backend_keeps_the_same_terms(sample, backend, budget):
    plain, other = (
        maxent_tc.train(sample, backend=b, max_size=budget) for b in ("python", backend)
    )
    assert plain.parameters.vocabulary.terms == other.parameters.vocabulary.terms
    for one, two in zip(plain.classify_many(sample), other.classify_many(sample), strict=True):
        assert one.probabilities == pytest.approx(two.probabilities, abs=0.01)
