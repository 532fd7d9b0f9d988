"""Drift, samples for a person to check, and the verdict on a saved precision."""

import json
import random
from collections import Counter
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError

TOPICS = {
    "物流": "快递发货包裹签收派送驿站",
    "退款": "退钱到账取消差价定金返还",
    "账号": "密码登录验证绑注销冻结",
    "发票": "抬头税报销开票专普纸质",
}
OLD = ["物流", "退款", "账号"]


def made(count, seed, labels=OLD):
    chance, documents = random.Random(seed), []
    for _ in range(count):
        label = chance.choice(labels)
        body = chance.choices(TOPICS[label], k=3) + chance.choices("".join(TOPICS.values()), k=3)
        documents.append(Document("".join(body), label=label))
    return documents


def written(path, documents):
    lines = (json.dumps({"label": d.label, "text": d.body}) + "\n" for d in documents)
    path.write_text("".join(lines))
    return path


@pytest.fixture(scope="module")
def router():
    return maxent_tc.load(maxent_tc.train(made(900, 0), precision=0.97).to_bytes())


def drifted(model, documents):
    return maxent_tc.drift(model, model.classify_many(documents)).drifted


STOCK = {
    "one line": lambda chance: Document("请问快递到哪了", label="物流"),
    "one line of any label": lambda chance: Document("在吗你好", label=chance.choice(OLD)),
    "form letters": lambda chance: Document(f"订单{chance.randrange(10**9)}请处理", label="退款"),
}


@pytest.mark.parametrize("count", [500, 2000])
@pytest.mark.parametrize("kind", STOCK)
def test_texts_that_come_again_and_again_raise_no_alarm(kind, count):
    def traffic(size, seed, labels=OLD):
        chance = random.Random(-seed)
        return [
            STOCK[kind](chance) if chance.random() < 0.25 else d for d in made(size, seed, labels)
        ]

    model = maxent_tc.load(maxent_tc.train(traffic(count, 0)).to_bytes())
    for each in model, model.edit(rename={"物流": "快递", "退款": "退钱"}):
        assert not any(drifted(each, traffic(800, seed)) for seed in range(1, 6))
    assert drifted(model, traffic(800, 1, [*OLD, *["账号"] * 6]))


def test_copies_that_were_made_for_training_raise_none_either():
    documents = made(900, 0)
    model = maxent_tc.train(documents + [d for d in documents if d.label == "账号"] * 4)
    assert not any(drifted(model, made(800, seed)) for seed in range(1, 6))


def test_another_mix_than_trainings_is_named_with_the_way_to_accept_it(router, cli, tmp_path):
    router.save(tmp_path / "m")
    for name, seed in ("sheet", 1), ("live", 2):
        written(tmp_path / f"{name}.jsonl", made(500, seed, [*OLD, "物流", "物流"]))
    said = cli("classify", "m", "live.jsonl").stderr
    assert "the mix of labels has moved from training's" in said
    assert "edit --test" in said
    cli("edit", "m", "-o", "m", "--test", "sheet.jsonl")
    cli("classify", "m", "live.jsonl", "--fail-if-drifted")


def test_a_new_topic_or_new_shares_are_noticed_and_healthy_batches_are_not(router):
    assert not any(drifted(router, made(500, seed)) for seed in range(1, 11))
    assert drifted(router, made(500, 1, list(TOPICS)))
    assert drifted(router, made(500, 1, [*OLD, "物流", "物流"]))
    assert drifted(router, made(99, 1, ["发票"])) is None


@pytest.mark.parametrize(
    "changes",
    [
        {"rename": {"物流": "配送"}},
        {"rename": {"物流": "退款"}},
        {"retire": ["物流"]},
        {"rules": {"快": "加急", "递": "加急"}},
        {"threshold": 0.999},
    ],
)
def test_an_edit_raises_no_alarm(router, changes):
    assert drifted(router.edit(**changes), made(1000, 1)) is False


def test_a_bad_month_from_the_alarm_to_the_precision_restored(router, cli, tmp_path):
    router.save(tmp_path / "m")
    for name, seed in ("month", 1), ("more", 2), ("test", 3):
        written(tmp_path / f"{name}.jsonl", made(600, seed, list(TOPICS)))
    written(tmp_path / "good.jsonl", made(600, 4))
    good = cli("classify", "m", "good.jsonl", "--fail-if-drifted").stderr
    assert good.endswith("% of 600 texts got no label\n")
    assert "0 empty" not in good
    bad = cli("classify", "m", "month.jsonl", "--fail-if-drifted", "-o", "out.csv", status=3)
    assert "drifted" in bad.stderr
    assert len((tmp_path / "out.csv").read_bytes().splitlines()) == 601
    assert "no longer" not in cli("evaluate", "m", "good.jsonl", "--fail-if-worse").stdout
    verdict = cli("evaluate", "m", "month.jsonl", "--fail-if-worse", "--json", status=3).stdout
    assert json.loads(verdict)["verdict"]["labels"]["物流"]["worse"]

    cli("train", "more.jsonl", "--from", "m", "-o", "m")
    for command, flag in ("classify", "--fail-if-drifted"), ("evaluate", "--fail-if-worse"):
        assert "edit --" in cli(command, "m", "month.jsonl", flag, status=1).stderr
    refusal = cli("edit", "m", "-o", "m", "--precision", "0.97", "--test", "more.jsonl", status=1)
    assert "training documents" in refusal.stderr
    cli("edit", "m", "-o", "m", "--precision", "0.97", "--test", "test.jsonl")
    cli("classify", "m", "month.jsonl", "--fail-if-drifted")
    cli(
        "evaluate",
        "m",
        "month.jsonl",
        "--fail-if-worse",
        "--precision",
        "0.9",
        "--report",
        "r.html",
    )
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "chosen for a precision of 97%" in page
    assert "For a precision of 90%, set the threshold to" in page


def test_every_document_is_as_likely_to_be_drawn():
    texts = list("abcdefghij")
    drawn = [maxent_tc.sample(iter(texts), 3, seed=seed) for seed in range(3000)]
    counts = Counter(document.body for own in drawn for document in own)
    assert all(800 < counts[text] < 1000 for text in texts)
    assert maxent_tc.sample(texts, 3, seed=7) == drawn[7]
    assert len(maxent_tc.sample(texts, 99)) == 10
    with pytest.raises(MaxentError, match="1 or more"):
        maxent_tc.sample(texts, 0)


@pytest.mark.filterwarnings("ignore::maxent_tc.MaxentWarning")
@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("several", [False, True])
def test_a_sheet_is_read_back_as_it_is(several, suffix, language, tmp_path):
    for module in ("xlsxwriter", "python_calamine") if suffix == "xlsx" else ():
        pytest.importorskip(module)
    documents = [replace(d, title="急", categories={"渠道": "App"}) for d in made(90, 0)]
    if several:
        documents = [
            replace(d, label=None, labels=[d.label, "售后"][: n % 3])
            for n, d in enumerate(documents)
        ]
    model, path = maxent_tc.train(documents, backend="python"), tmp_path / f"sheet.{suffix}"
    drawn = maxent_tc.sample(documents, 40, path, model=model, language=language)
    back = list(model.reading(maxent_tc.read_corpus(path, labelled=False)))
    assert [replace(d, id=None) for d in back] == [
        replace(d, label=None, labels=None) for d in drawn
    ]


def test_the_sheet_offers_the_labels_and_a_persons_work_is_kept(router, cli, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    pytest.importorskip("xlsxwriter")
    router.save(tmp_path / "m")
    lines = "".join(f"{d.body}\n" for d in made(300, 1))
    command = "sample", "-", "-n", "20", "-o", "s.xlsx", "--language", "en"
    cli(*command, stdin=lines)
    blank = openpyxl.load_workbook(tmp_path / "s.xlsx").active
    assert [cell.value for cell in blank["A"]] == ["label", *[None] * 20]
    cli(*command, "--model", "m", stdin=lines)
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    [rule] = book.active.data_validations.dataValidation
    assert "A2" in rule.sqref
    assert (
        tuple(cell.value for cell in book["choices"][rule.formula1.split("!")[1]] for cell in cell)
        == router.labels
    )
    book.active["A2"] = "发票"
    book.save(tmp_path / "s.xlsx")
    assert "发票" in cli("evaluate", "m", "s.xlsx").stdout
    assert "--force" in cli(*command, stdin=lines, status=1).stderr


def test_a_rules_answers_do_not_choose_the_threshold(router):
    test = made(600, 3, list(TOPICS))
    ruled = router.edit(rules={"ψ": "物流"})
    easy = [Document("ψ", label="物流")] * 3000
    with pytest.warns(maxent_tc.MaxentWarning, match="does not know"):
        alone, helped = (ruled.edit(precision=0.85, test=own) for own in (test, test + easy))
    assert helped.threshold == alone.threshold
    with pytest.raises(MaxentError, match="rules decide every"):
        ruled.edit(precision=0.85, test=easy)


def test_merging_labels_that_go_together_raises_no_alarm():
    def listed(documents):
        more = {"物流": ["配送"]}
        return [(d.body, [d.label, *more.get(d.label, [])]) for d in documents]

    merged = maxent_tc.train(listed(made(600, 0))).edit(rename={"配送": "物流"})
    assert drifted(merged, made(1000, 1)) is None
    assert drifted(merged.edit(test=listed(made(600, 2))), made(1000, 1)) is False


def test_drift_does_not_call_answered_texts_unanswered(router):
    strict, texts = router.edit(threshold=0.999, test=made(600, 2)), made(500, 1, ["发票"])
    for threshold, words in (None, "got no label"), (0, "had no label as likely as"):
        found = maxent_tc.drift(strict, strict.classify_many(texts, threshold=threshold))
        assert words in found.findings[0]


def test_a_path_is_not_taken_for_a_model():
    with pytest.raises(MaxentError, match="from train or load"):
        maxent_tc.drift("router.model", [])
    with pytest.raises(MaxentError, match="from train or load"):
        maxent_tc.sample(["快递"], model="router.model")
