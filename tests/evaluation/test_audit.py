import json
import random
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError


def test_a_wrong_label_ranks_first(sample, backend):
    wrong = replace(sample[3], label=sample[0].label, id="wrong")
    assert wrong.label != sample[3].label
    found = maxent_tc.audit(iter([*sample[:3], wrong, *sample[4:]]), backend=backend)
    first = found.suspects[0]
    assert (first.number, first.id, first.label) == (4, "wrong", wrong.label)
    assert first.suggested == sample[3].label
    assert first.start.startswith(wrong.title)
    assert (found.documents, found.conflicts, found.unjudged) == (len(sample), [], [])


def test_probabilities_are_those_of_a_model_trained_without_the_document(sample):
    documents = sample[::6]
    documents[0] = replace(documents[0], label=documents[-1].label)
    options = {"template": "paper", "trainer": "gis", "smoothing": "none", "iterations": 20}
    found = maxent_tc.audit(documents, folds=len(documents), **options)
    assert found.suspects
    for suspect in found.suspects:
        others = documents[:]
        left_out = others.pop(suspect.number - 1)
        expected = maxent_tc.train(others, **options).classify(left_out.body, title=left_out.title)
        assert suspect.suggested == expected.label
        assert suspect.probability == pytest.approx(expected.probabilities[suspect.label], abs=0.01)
    chances = [suspect.probability for suspect in found.suspects]
    assert chances == sorted(chances)


def test_copies_cannot_vouch_for_each_other(sample):
    wrong = replace(sample[0], label=sample[-1].label)
    found = maxent_tc.audit([wrong, wrong, wrong, *sample[1:]])
    assert [suspect.number for suspect in found.suspects if suspect.number <= 3] == [1]
    assert not found.conflicts


def test_conflicting_repeats(sample):
    found = maxent_tc.audit([*sample, sample[1], replace(sample[0], label=sample[-1].label)])
    assert [[entry.number for entry in group] for group in found.conflicts] == [
        [1, len(sample) + 2]
    ]


def test_a_label_with_one_document_is_not_accused(sample, backend):
    found = maxent_tc.audit([*sample, Document("明天有雨", label="天气")], backend=backend)
    assert [entry.label for entry in found.unjudged] == ["天气"]
    assert "天气" not in {suspect.label for suspect in found.suspects}


@pytest.mark.parametrize(
    ("texts", "labels", "unjudged", "conflicts"),
    [("甲乙", "ab", 2, 0), ("甲甲", "ab", 2, 1), ("甲乙丙", "aab", 1, 0), ("甲甲乙", "aba", 2, 1)],
)
def test_tiny_corpora(backend, texts, labels, unjudged, conflicts):
    documents = [Document(text, label=label) for text, label in zip(texts, labels, strict=True)]
    found = maxent_tc.audit(documents, backend=backend)
    assert (len(found.unjudged), len(found.conflicts)) == (unjudged, conflicts)


@pytest.mark.parametrize("folds", [0, 1, 2.5, 10_000])
def test_impossible_folds(sample, folds):
    with pytest.raises(MaxentError, match="folds"):
        maxent_tc.audit(sample, folds=folds)


def test_command(cli, tmp_path, sample):
    wrong = [replace(d, label=sample[-1].label, id="\x1b[2J") for d in sample[:2]]
    rows = [
        {"id": d.id, "label": d.label, "title": d.title, "body": d.body} for d in [*sample, *wrong]
    ]
    (tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, rows)))
    text = cli("audit", "news.jsonl").stdout
    assert "conflict: 2" in text
    assert "\\x1b[2J" in text
    assert "\x1b" not in text
    data = json.loads(cli("audit", "news.jsonl", "--json", "--top", 1).stdout)
    assert [suspect["id"] for suspect in data["suspects"]] == ["\x1b[2J"]
    assert len(data["conflicts"]) == 2
    assert "--top" in cli("audit", "news.jsonl", "--top", 0, status=1).stderr


def test_finds_labels_changed_at_random_in_sina8(corpora):
    pytest.importorskip("scipy")
    documents = list(maxent_tc.read_corpus(corpora / "sina8" / "train.jsonl.xz"))
    labels, chance = sorted({d.label for d in documents}), random.Random(0)
    changed = chance.sample(range(len(documents)), len(documents) // 20)
    for row in changed:
        others = [label for label in labels if label != documents[row].label]
        documents[row] = replace(documents[row], label=chance.choice(others))
    top = maxent_tc.audit(documents).suspects[: len(changed)]
    hits = len({suspect.number - 1 for suspect in top} & set(changed))
    print(f"{hits} of the top {len(changed)} are changed labels")
    assert hits >= 0.8 * len(changed)
