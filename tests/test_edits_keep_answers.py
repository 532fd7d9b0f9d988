"""An edit changes the answers that it is about and no others, in the library and its exports."""

import random
import subprocess
import sys

import pytest
from test_runtimes import answers, each_runtime

import maxent_tc
from maxent_tc import Document, MaxentError, MaxentWarning

TREE = ["甲-一", "甲-二", "甲-三-上", "甲-三-下", "乙-一", "乙-二", "丙"]
SPORT = "球队在决赛中赢得冠军"


def text_of(places, chance):
    codes = [10 * place + chance.randrange(10) for place in places for _ in range(2)]
    codes += [chance.randrange(10 * len(TREE)) for _ in range(2)]
    return "".join(chr(0x5000 + code) for code in codes)


def random_model(seed):
    """One label or several, flat or a tree, and in some the parents are labels too."""
    chance, documents = random.Random(seed), []
    several, separator, paths = seed % 2, "-" * (seed % 6 > 1), seed % 6 == 5
    for _ in range(120):
        places = chance.sample(range(len(TREE)), chance.randint(1, 1 + several))
        labels = [TREE[place] for place in places]
        labels += [label[0] for label in labels] if paths else []
        given = {"labels": sorted(set(labels))} if several else {"label": labels[0]}
        documents.append(Document(text_of(places, chance), **given))
    model = maxent_tc.train(
        documents, level_separator=separator, smoothing="gaussian:3", tolerance=0.1
    )
    return model.edit(threshold=chance.choice([0, 0.4, 0.6])) if seed % 4 > 1 else model


def random_edit(model, chance):
    """An edit, and the labels that it is about."""
    leaf = chance.choice([label for label in TREE if label in model.labels])
    parent = leaf.rpartition("-")[0] or leaf
    return chance.choice(
        [
            ({"rules": {"ψ": chance.choice([leaf, parent, f"{leaf}-新", "丁", "丁-一"])}}, []),
            ({"rules": {"ψ": parent, "ω": f"{parent}-新"}}, []),
            ({"rename": {leaf: leaf + "改"}}, [leaf]),
            ({"rename": {leaf: parent}}, [leaf, parent]),
            ({"retire": [leaf]}, [leaf]),
            ({"threshold": {leaf: 0.95}}, [leaf]),
        ]
    )


def given(answer):
    return sorted(answer.get("labels", filter(None, [answer["label"]])))


@each_runtime
@pytest.mark.parametrize("seed", range(12))
def test_a_text_that_an_edit_does_not_concern_keeps_its_answer(runtime, seed, tmp_path):
    chance, old = random.Random(seed), random_model(seed)
    texts = [{"body": text_of(chance.sample(range(7), 1 + n % 2), chance)} for n in range(80)]
    before = [old.classify(**text) for text in texts]
    new, about = old, set()
    for _ in range(1 + seed // 6):
        changes, labels = random_edit(new, chance)
        new, about = new.edit(**changes), about.union(labels)

    def is_concerned(found):
        """It has one of those labels, nearly has it, or has a parent that stands in for it."""
        is_above = any(label.startswith(f"{c}-") for label in about for c in found.chosen)
        mass = sum(found.probabilities.get(label, 0) for label in about)
        return is_above or not about.isdisjoint(found.chosen) or mass > 0.15

    kept = [n for n, found in enumerate(before) if not is_concerned(found)]
    assert len(kept) >= 10 or old.threshold == 0
    in_library = [sorted(new.classify(**text).chosen) for text in texts]
    assert [in_library[n] for n in kept] == [sorted(before[n].chosen) for n in kept]
    ruled = [{"body": text["body"] + chance.choice("ψω")} for text in texts[:20]]
    in_library += [sorted(new.classify(**text).chosen) for text in ruled]
    for found in answers(runtime, new, texts + ruled, tmp_path):
        assert list(map(given, found)) == in_library


@pytest.mark.parametrize("seed", range(6))
def test_taking_a_rule_out_gives_the_model_back(seed):
    old = random_model(seed)
    ruled = old.edit(rules={"Ψ": "丁-一"}).edit(rename={"丁-一": "戊"})
    back = maxent_tc.load(ruled.edit(remove_rules="ψ").to_bytes())
    assert (back.labels, back.header.edits.aliases) == (old.labels, {})
    text = text_of([0], random.Random(0)) + "ψ"
    assert back.classify(text) == maxent_tc.load(old.to_bytes()).classify(text)
    assert ruled.classify(text).label == "戊"
    with pytest.raises(MaxentError, match="no rule has the word 'ω'"):
        ruled.edit(remove_rules=["ω"])


@each_runtime
def test_a_rule_does_not_fire_inside_a_number(runtime, model, tmp_path):
    fires = {"我的电话13612315678": None, "打12315投诉": "12315", "12315": "12315", "1231５0": None}
    fires |= {"125G": None, "2.5G": None, "5GB": None, "换5g卡": "5G", "好.5G": "5G"}
    fires |= {"12315.5": None, "打12315.": "12315", "律师 函": "律师函", "12315 678": "12315"}
    ruled = model.edit(rules={"12315": "投诉", "5G": "网络", "律师函": "法务"})
    for found in answers(runtime, ruled, [{"body": text} for text in fires], tmp_path):
        assert [each.get("rule") for each in found] == list(fires.values())


@each_runtime
def test_the_texts_of_a_retired_label_get_none(runtime, model, tmp_path):
    texts = [{"body": SPORT}, {"body": "央行下调利率"}]
    for found in answers(runtime, model.edit(retire=["体育"]), texts, tmp_path):
        assert [each["label"] for each in found] == [None, "财经"]


@pytest.mark.parametrize("labels", [(0, 1), (False, True)])
def test_labels_keep_their_type_or_the_edit_is_refused(labels, sample):
    model = maxent_tc.train([d.body for d in sample], [labels[d.label == "体育"] for d in sample])
    for changes in {"rules": {"ψ": "其他"}}, {"rename": {labels[0]: "其他"}}:
        with pytest.raises(MaxentError, match=r"unlike '其他'.*rename every label"):
            model.edit(**changes)
    assert model.edit(rules={"ψ": labels[0]}).classify(SPORT).label is labels[1]
    named = model.edit(rename={labels[0]: "其他", labels[1]: "体育"}, rules={"ψ": "合规"})
    assert named.classify(SPORT).label == "体育"


def test_only_an_edit_that_leaves_the_answers_keeps_the_claim(sample):
    model = maxent_tc.train(sample, precision=0.8)
    for changes in {"rename": {"体育": "运动"}}, {"rules": {"ψ": "合规"}}:
        assert model.edit(**changes).training["precision"]["shown"] == 0.8
    for changes in {"rename": {"体育": "健康"}}, {"retire": "体育"}:
        assert "precision" not in model.edit(**changes).training


def test_thresholds_of_single_labels_are_not_dropped_in_silence(model):
    with pytest.warns(MaxentWarning, match="replaces 体育=0.9"):
        assert not model.edit(threshold={"体育": 0.9}).edit(threshold=0.5).header.edits.thresholds


def test_a_former_name_in_an_update_is_said_and_can_be_avoided(model, sample):
    renamed, text = model.edit(rename={"健康": "杂项"}), "红烧肉的做法"
    with pytest.warns(MaxentWarning, match="'健康' is a former name of '杂项'.*another name"):
        renamed.update([Document(text, label="健康")])
    new = renamed.update([Document(text, label="新")] * 3).edit(rename={"新": "健康"})
    assert new.classify(text).label == "健康"
    assert "杂项" in new.labels


def test_of_edits_in_place_at_once_none_is_lost(model, tmp_path):
    model.save(path := tmp_path / "m")
    command = [sys.executable, "-m", "maxent_tc", "edit", path, "-o", path]
    runs = [subprocess.Popen([*command, "--rule", f"{word}=合规"]) for word in "αβγδεζ"]
    assert [run.wait() for run in runs] == [0] * 6
    subprocess.run([*command, "--remove-rule", "γ"], check=True)
    assert sorted(dict(maxent_tc.load(path).header.edits.rules)) == list("αβδεζ")
