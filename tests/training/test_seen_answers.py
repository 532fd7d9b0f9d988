"""No figure rests on an answer that the model has seen, however the text comes again."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from test_guessed import CHECKED, FOLLOWING, POOR, TEST, made, written

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning, evaluate, read_corpus, train
from maxent_tc.cli.main import main

FAULTS = Path(__file__).parent / "faults"
TITLED = [replace(d, title="快讯") for d in CHECKED]
REWORDED = {
    "as it is": lambda d: d,
    "no title": lambda d: replace(d, title=""),
    "another title": lambda d: replace(d, title="转载"),
    "a full stop": lambda d: replace(d, body=d.body + "。"),
    "no title and a full stop": lambda d: replace(d, title="", body=d.body + "！"),
    "the title in the body": lambda d: replace(d, title="", body=f"【{d.title}】{d.body}"),
    "spaces": lambda d: replace(d, title="", body=" ".join(d.body)),
}
each_way = pytest.mark.parametrize("way", REWORDED)


def poorly(documents):
    return [
        replace(d, label=FOLLOWING[d.label]) if n % 4 == 0 else d for n, d in enumerate(documents)
    ]


@pytest.fixture(scope="module")
def apart():
    return train(TITLED, guessed=POOR[:300])


@each_way
def test_a_guess_of_a_checked_text_teaches_nothing(way, apart):
    model = train(TITLED, guessed=[*poorly(map(REWORDED[way], TITLED)), *POOR[:300]])
    figures = model.training["hints"]["guessed"]
    assert (figures["documents"], figures["also_checked"], figures["agreed"]) == (300, 80, 60)
    assert model.training["validation"] == apart.training["validation"]


def test_nor_does_a_guess_of_a_near_copy():
    chance = random.Random(0)
    tails = ["".join(chr(0x6000 + chance.randrange(4000)) for _ in range(30)) for _ in CHECKED]
    checked = [replace(d, body=d.body + tail) for d, tail in zip(CHECKED, tails, strict=True)]
    edited = [replace(d, body=f"转发{d.body[:-2]}") for d in checked]
    model = train(checked, guessed=[*poorly(edited), *POOR[:300]])
    assert model.training["hints"]["guessed"]["also_checked"] >= 78


@each_way
def test_seen_marks_the_same_text(way, tmp_path):

    rows = [
        {"title": d.title, "body": d.body, "label": d.label, "seen": n < 50}
        for n, d in enumerate([*map(REWORDED[way], TITLED[:50]), *POOR[:300]])
    ]
    model = train(TITLED, guessed=written(tmp_path / "guesses.jsonl", rows))
    assert model.training["validation"]["documents"] == 30


@pytest.mark.parametrize("also_guessed", [[], CHECKED], ids=["others alone", "the checked too"])
def test_a_teacher_that_learnt_the_checked_texts_does_not_raise_the_figure(also_guessed):
    teacher, texts = train(CHECKED), [d.body for d in [*also_guessed, *made(1200, 1)]]
    model = train(CHECKED, guessed=zip(texts, teacher.classify_many(texts), strict=True))
    low, high = model.training["accuracy_interval"]
    assert model.training["hints"]["guessed"]["informed"]
    assert low < evaluate(model, TEST).accuracy < high


def test_a_teacher_that_learnt_other_texts_is_judged():
    teacher, texts = train(made(400, 5)), [d.body for d in made(1200, 1)]
    model = train(CHECKED, guessed=zip(texts, teacher.classify_many(texts), strict=True))
    found = model.training["hints"]["guessed"]
    assert found["with"] > found["without"] + 0.1


@pytest.mark.parametrize("way", [way for way in REWORDED if way != "the title in the body"])
@pytest.mark.parametrize("precision", [None, 0.8])
def test_a_test_of_training_texts_is_refused_by_edit_and_named_by_evaluate(way, precision, apart):
    test = list(map(REWORDED[way], TITLED))
    with pytest.raises(MaxentError, match="trained on about 80 of these 80"):
        apart.edit(test=test, precision=precision)
    with pytest.warns(MaxentWarning, match="trained on about 80"):
        evaluate(apart, test)


def test_a_stock_phrase_does_not_make_a_test_old():
    stock = [Document("在吗", label="a")] * 150
    assert train(CHECKED + stock).edit(test=TEST + stock).training["held_out"]["documents"] == 750


def test_an_older_model_still_knows_its_training_texts(sample):
    model = maxent_tc.load(Path(__file__).parents[1] / "released" / "format-3.bin")
    with pytest.warns(MaxentWarning, match="trained on about 56"):
        evaluate(model, sample)


def test_rows_with_one_body_are_each_judged():
    pairs = list(read_corpus(FAULTS / "pairs.tsv", body_column=["问题一", "问题二"]))
    figures = train(pairs).training
    assert figures["validation"]["documents"] == len(pairs) - figures["near_copies"]
    assert (figures["judged_labels"], figures["barely_judged"]) == (2, {})


def test_texts_of_one_word_give_a_model(backend):
    model = train(read_corpus(FAULTS / "one-word-texts.csv"), backend=backend)
    assert model.labels == ("fruit", "tool")


@pytest.mark.parametrize("size", range(2, 9))
def test_a_term_in_every_text_is_never_in_more_than_a_fold_has(size, backend):
    documents = [Document(f"的{chr(0x4E00 + n)}" * 2, label="ab"[n % 2]) for n in range(size)]
    model = train(documents, backend=backend, cutoff=size)
    assert model.training["documents"] == size


def test_a_label_that_is_a_number_is_not_printed_as_a_count(tmp_path, capsys):
    main(["train", str(FAULTS / "numbered-label.csv"), "-o", str(tmp_path / "m")])
    assert "Labels that no document judged: '57'" in capsys.readouterr().out
