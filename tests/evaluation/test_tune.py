import itertools
import json
import random
import re
import time

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError

OPTIONS = {"segmenter": "spaces", "trainer": "gis", "smoothing": "none", "iterations": 10}
BY_POSITION = """\
# Mine: {T: 1}
template P = position {T: title, B: body}
template L = label
weight posi(P) ＝ {T:   1,   # headings
                  B: 1}
feature word & L = posi
"""
BY_COUNT = """\
template F = count {Many: 2.., Few: ..1}  # a guess
template L = label
weight freq(F) = {Few: 1, Many: 9}
feature word & L = freq
"""


def corpus(seed, make, size=150):
    """`make(own, anyone)` gives a title and a body, from functions that draw words."""
    chance = random.Random(seed)

    def document(label):
        title, body = make(
            lambda: f"{label}{chance.randrange(5)}",
            lambda: f"{chance.choice('abc')}{chance.randrange(5)}",
        )
        return Document(" ".join(body), " ".join(title), label)

    return [document("abc"[number % 3]) for number in range(size)]


def telling_titles(own, anyone):
    return [own()], [anyone() for _ in range(6)]


def telling_repeats(own, anyone):
    return [], [own()] * 9 + [anyone() for _ in range(4)] * 2


def accuracy(recipe, make):
    model = maxent_tc.train(corpus(1, make), recipe)
    return maxent_tc.evaluate(model, corpus(2, make)).accuracy


def tuned(make, template, **settings):
    settings = OPTIONS | {"keep_prior": True, "seconds": 1e6} | settings
    return maxent_tc.tune(iter(corpus(1, make)), template=template, **settings)


def test_learns_weights_and_keeps_the_layout(backend):
    found = tuned(telling_titles, BY_POSITION, backend=backend)
    title, body = map(float, re.findall(r"[TB]: +([\d.]+)", found.recipe.template)[1:])
    assert title >= 4 * body
    assert found.recipe.template.startswith("# Mine: {T: 1}\n")
    assert re.sub(r"[\d.]+", "1", found.recipe.template) == BY_POSITION
    assert found.finished
    assert found.after.loss < found.before.loss
    assert found.recipe.smoothing == "none"
    assert accuracy(found.recipe, telling_titles) > accuracy(found.start, telling_titles) + 0.2


def test_learns_bands():
    found = tuned(telling_repeats, BY_COUNT)
    many, few = re.search(r"Many: (\d+)\.\., Few: 1\.\.(\d+)}  # a", found.recipe.template).groups()
    assert 2 < int(many) == int(few) + 1 <= 9
    assert accuracy(found.recipe, telling_repeats) > accuracy(found.start, telling_repeats) + 0.2


def test_learns_the_prior():
    def with_rare_words(own, anyone):
        return [own()], [anyone() + anyone() for _ in range(20)]

    settings = {"smoothing": "gaussian:0.01", "iterations": 30, "keep_prior": False}
    found = tuned(with_rare_words, "paper-frequency", **settings)
    assert float(found.recipe.smoothing.partition(":")[2]) > 0.01


def test_noise_changes_nothing():
    found = tuned(lambda own, anyone: telling_titles(anyone, anyone), "paper")
    assert found.trials > 10
    assert found.recipe == found.start


def test_louder_scores_are_no_gain():
    template = BY_COUNT.replace("Many: 2.., Few: ..1", "All: 1..").replace("Few: 1, Many", "All")
    found = tuned(telling_titles, template, smoothing="gaussian:1e-9")
    assert found.trials
    assert found.recipe == found.start


def test_real_bands_zeros_and_refused_steps():
    template = """template I = idf {A: ..1.5, B: 1.5..2, C: 2..}
        template L = label
        weight rare(I) = {A: 0, B: 1, C: 1}
        weight unused(I) = {A: -1, B: 1, C: 7}
        feature word & L = rare"""
    found = tuned(telling_titles, template)
    assert found.finished
    assert "{A: -1, B: 1, C: 7}" in found.recipe.template
    assert accuracy(found.recipe, telling_titles) > 0.4


@pytest.mark.parametrize("seconds", [60, 150])
def test_keeps_to_its_seconds(monkeypatch, seconds):
    ticks = itertools.count()  # a clock that gains a second at every look
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    found = tuned(telling_titles, "paper", seconds=seconds)
    assert not found.finished
    assert seconds - 2 <= next(ticks) - 1 <= seconds
    assert found.after.loss <= found.before.loss


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seconds": 0}, "above 0"),
        ({"seconds": float("nan")}, "above 0"),
        ({"seconds": 1e-9}, "too few"),
        ({"folds": 1}, "folds"),
        ({"template": "paper-frequency"}, "nothing to tune"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(MaxentError, match=message):
        tuned(telling_titles, **{"template": "paper"} | settings)


def test_too_few_documents():
    with pytest.raises(MaxentError, match="too few documents"):
        maxent_tc.tune([Document("甲", label="a"), Document("乙", label="b")])


@pytest.mark.parametrize("output", ["tuned.json", "tuned.template"])
def test_train_takes_what_the_command_writes(cli, tmp_path, output):
    rows = [{"label": d.label, "title": d.title, "body": d.body} for d in corpus(1, telling_titles)]
    (tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "mine.template").write_text(BY_POSITION, encoding="utf-8")
    options = [f"--{name}={value}" for name, value in OPTIONS.items()]
    command = ["tune", "news.jsonl", "--template", "mine.template", "--keep-prior", *options]
    assert "one of the inputs" in cli(*command, "-o", "mine.template", status=1).stderr
    text = cli(*command, "-o", output).stdout
    assert "optimistic" in text
    if output.endswith(".json"):
        cli("train", "news.jsonl", "-o", "m", "--recipe", output)
    else:
        assert "--smoothing none" in text
        cli("train", "news.jsonl", "-o", "m", "--template", output, *options)
    model = maxent_tc.load(tmp_path / "m")
    assert maxent_tc.evaluate(model, corpus(2, telling_titles)).accuracy > 0.95
