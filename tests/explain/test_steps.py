"""One document through the four steps to its named features."""

import json
import math

import pytest

import maxent_tc
from maxent_tc import MaxentError, document_steps, named_features

TITLE, BODY = "足球", "<p>我们爱足球，足球和足球的足球。</p>"
SPACES = {"segmenter": "spaces", "pos_filter": False}


def values(steps):
    return {feature.name: feature.value for feature in steps.features}


@pytest.mark.parametrize("segmenter", ["jieba", "tagged"])
@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("paper-templates", {"足球 & F=B & L=Sports": 1, "足球 & P=T & L=Sports": 1}),  # 13, 14
        ("paper", {"足球 & L=Sports": 6}),  # 15
        ("paper-frequency", {"足球 & L=Sports": 5}),  # 12
    ],
)
def test_the_papers_worked_example(recipe, expected, segmenter):
    body = "足球/n 和/c " * 4
    if segmenter == "jieba":
        pytest.importorskip("jieba")
        body = BODY
    steps = document_steps(recipe, body, TITLE, label="Sports", segmenter=segmenter)
    assert {f.name: f.value for f in steps.features if f.term == "足球"} == expected


def test_each_step_removes_its_own_part():
    body = "<p>球队/n 和/c 我们/r 赢/v 。/w</p>"
    steps = document_steps("paper", body, "赢/v", segmenter="tagged", stopwords=["我们"])
    assert steps.body.cleaned.strip() == "球队/n 和/c 我们/r 赢/v 。/w"
    assert [term for term, _ in steps.body.segmented] == ["球队", "和", "我们", "赢", "。"]
    assert [term for term, _ in steps.body.filtered] == ["球队", "我们", "赢"]
    assert steps.body.kept == [("球队", "n"), ("赢", "v")]
    assert [(word.term, word.count, word.templates) for word in steps.words] == [
        ("赢", 2, {"F": "A", "P": "T"}),
        ("球队", 1, {"F": "A", "P": "B"}),
    ]


def test_a_template_with_a_bias_and_a_terms_length():
    template = "template L = label\nfeature word & L = length\nfeature L = 2\n"
    steps = document_steps("paper", "球 足球队", template=template, **SPACES)
    assert values(steps) == {"球 & L": 1, "足球队 & L": 3, "(bias) & L": 2}


def test_absolute_discounting_is_the_value_for_other_labels():
    steps = document_steps("paper", "球", smoothing="absolute", **SPACES)
    assert (values(steps), steps.off_value) == ({"球 & L": 1}, 0.1)


@pytest.mark.parametrize("template", ["default", "paper-templates"])
def test_a_models_features_and_weights_give_its_probabilities(sample, sample_test, template):
    model = maxent_tc.train(sample[::3], backend="python", template=template)
    labels, weights = len(model.labels), model.parameters.weights
    for document in sample_test:
        features = named_features(model, document.body, document.title)
        powers = [
            math.exp(
                model.header.step * sum(f.value * weights[f.column * labels + c] for f in features)
            )
            for c in range(labels)
        ]
        found = model.classify(document.body, document.title).probabilities
        expected = [power / sum(powers) for power in powers]
        assert [found[label] for label in model.labels] == pytest.approx(expected, abs=1e-4)


def test_words_outside_a_model_have_no_features(model):
    steps = document_steps(model, "球队龘")
    known = {word.term for word in steps.words if word.known}
    assert known == {feature.term for feature in steps.features}
    assert "球队" in known
    assert "龘" in {word.term for word in steps.words} - known


def test_an_empty_document_has_no_features(model):
    assert document_steps(model, "").features == []
    assert document_steps("paper", "", **SPACES).features == []


def test_what_cannot_be_honoured_is_refused(model):
    for source, options, message in [
        ("default", {}, "measured on a corpus"),
        ("paper", {"cutoff": 2}, "cutoff is for training"),
        (model, {"segmenter": "spaces"}, "keeps its recipe"),
        (model, {"label": "Sports"}, "not a label"),
    ]:
        with pytest.raises(MaxentError, match=message):
            document_steps(source, "球", **options)


def test_the_command_shows_the_worked_example(cli):
    pytest.importorskip("jieba")
    shown = cli("steps", "--title", TITLE, "--text", BODY, "--label", "Sports").stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert {"足球 title 5 B T", "足球 & L=Sports 6"} <= set(lines)


def test_the_command_takes_a_model_and_keeps_text_as_text(cli, model, model_path):
    command = "steps", "--model", model_path, "--text", "球队\x1b[2J"
    assert "\x1b" not in cli(*command).stdout
    found = json.loads(cli(*command, "--json").stdout)["features"]
    assert found == [vars(feature) for feature in named_features(model, "球队\x1b[2J")]


def test_the_command_takes_one_document(cli, model_path):
    assert "several" in cli("steps", "--model", model_path, stdin="球\n队\n", status=1).stderr
