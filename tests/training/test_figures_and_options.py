"""Training's figures mean what they say, and no option is dropped in silence."""

import json
import random
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import CorpusError, Document, RecipeError, Smoothing, train


def write(path, documents):
    path.write_text("\n".join(json.dumps({"text": d.body, "label": d.label}) for d in documents))
    return path


def noise(rng, size):
    return "".join(chr(0x4E00 + rng.randrange(300)) for _ in range(size))


@pytest.mark.parametrize("labels", [300, 1200])
def test_macro_f1_is_the_mean_over_the_labels_that_were_judged(labels, cli, tmp_path):
    pytest.importorskip("scipy")
    rng = random.Random(0)
    documents = [
        Document(chr(0x6000 + label) * 3 + noise(rng, 2), label=f"L{label}")
        for label in range(labels)
        for _ in range(5)
    ]
    done = cli("train", write(tmp_path / "many.jsonl", documents), "-o", "m", "--whole-labels")
    facts = maxent_tc.load(tmp_path / "m").training
    assert facts["validation"]["macro_f1"] == pytest.approx(
        facts["validation"]["accuracy"], abs=0.01
    )
    assert facts["judged_labels"] == labels - list(facts["barely_judged"].values()).count(0)
    assert f"over the {facts['judged_labels']:,} labels that were judged" in done.stdout


@pytest.mark.parametrize("form", ["{}\n", "# mine\n{}", "\n\n{}  "])
def test_the_default_template_is_known_by_its_meaning(form, sample):
    documents = [replace(d, label=None, labels=[d.label]) for d in sample]
    ours = train(documents, template=form.format(maxent_tc.Recipe().template))
    assert ours.to_bytes() == train(documents).to_bytes()


@pytest.mark.parametrize("subject", ["list 投诉 = {差评, 曝光}", "pattern 投诉 = email"])
def test_a_list_or_pattern_needs_one_match_and_is_named_if_it_has_none(subject, sample):
    template = f"{maxent_tc.Recipe().template}{subject}\nfeature 投诉 & L\n"
    told = pytest.raises if "list" in subject else pytest.warns
    with told(
        RecipeError if "list" in subject else UserWarning, match="'投诉' matches no training text"
    ):
        train(sample, template=template)
    model = train([*sample, Document("差评 a@b.cn", label="科技")], template=template)
    assert f"{subject.split()[0]} 投诉" in dict(model.explain("曝光 c@d.cn").terms)


@pytest.mark.parametrize("values", [[0, 1, 2, 3], [False, True, False, True]])
def test_labels_that_are_not_text_keep_the_hash_contract(values, sample):
    codes = dict(zip(sorted({d.label for d in sample}), values, strict=True))
    model = train([d.body for d in sample], [codes[d.label] for d in sample])
    found = model.classify("球队赢得比赛")
    assert type(found.label) is type(values[0])
    assert found.label != str(found.label)
    text = model.labels[model.labels.index(found.label)]
    assert found.probabilities[text] == found.probabilities[found.label] == found.probability
    assert found.label in model.labels
    assert found.probabilities.get("7") is None


def test_large_integer_labels_stay_apart_in_a_frame(sample):
    pytest.importorskip("pandas")
    codes = {label: 2**60 + n for n, label in enumerate(sorted({d.label for d in sample}))}
    model = train([d.body for d in sample], [codes[d.label] for d in sample])
    texts = [d.body for d in sample] + [""]
    expected = [p.label for p in model.classify_many(texts)]
    assert list(model.classify_many(texts).to_frame()["label"]) == expected
    assert set(expected) == {None, *codes.values()}


@pytest.mark.parametrize("name", ["labels", "fields", "header", "threshold", "linear_model"])
def test_a_model_cannot_be_assigned_to(name, model):
    with pytest.raises(AttributeError, match="never changes"):
        setattr(maxent_tc.load(model.to_bytes()), name, ())


def test_a_test_set_is_left_as_it_was(sample, tmp_path):
    rows = [replace(d, label=f"编号{n}") for n, d in enumerate(sample * 2)]
    corpus = maxent_tc.read_corpus(write(tmp_path / "ids.jsonl", rows))
    with pytest.warns(maxent_tc.MaxentWarning):
        maxent_tc.compare(sample, "default", test=corpus)
    with pytest.raises(CorpusError, match="--whole-labels"):
        train(corpus)


@pytest.mark.parametrize("shares", [[0.9] * 4, [0.5, 0.5], [2, -1, 0, 0], [float("nan")] * 4, None])
def test_targets_that_are_no_distribution_are_refused(shares, sample):
    with pytest.raises(RecipeError, match="sum to 1"):
        train(sample, smoothing=Smoothing(variance=10, targets=lambda own, labels: shares))


def test_a_label_that_is_almost_never_given_is_reported_first(cli, tmp_path):
    rng = random.Random(1)
    documents = [Document(noise(rng, 8), label="b" if n % 100 else "a") for n in range(2000)]
    path = write(tmp_path / "rare.jsonl", documents)
    done = cli("train", path, "-o", "m", "--precision", 0.95, "--report", "r.html")
    assert done.stdout.startswith("Almost never given: a (found 0 of 20)")
    assert "--label-weights balanced" in done.stdout.splitlines()[0]
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.index("--label-weights balanced") < page.index("<h2>")
    others = [replace(d, body=noise(rng, 8)) for d in documents]
    tested = cli("evaluate", "m", write(tmp_path / "test.jsonl", others))
    assert tested.stdout.startswith("Almost never given: a (found 0 of 20)")
