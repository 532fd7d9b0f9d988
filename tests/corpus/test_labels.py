"""Where labels come from, and which cannot be meant. All texts are model-written."""

import csv
import io
import json
import zipfile

import pytest

from maxent_tc import MaxentError, MaxentWarning, evaluate, read_corpus, train

pytestmark = pytest.mark.filterwarnings("error")
REVIEWS = {"pos": ["味道很好", "送得很快", "分量很足"], "neg": ["太难吃了", "等了很久", "汤全洒了"]}
PAIRS = sorted((label, text) for label, texts in REVIEWS.items() for text in texts)
ARTICLE = "央行降息\n央行今天宣布下调利率。\n股市随即上涨。\n"


def pairs(*paths, **options):
    return sorted((d.label, d.body) for d in read_corpus(*paths, **{"labelled": True} | options))


def with_labels(labels, **options):
    file = io.StringIO()
    csv.writer(file).writerows([("text", "label"), *((f"文{n}", x) for n, x in enumerate(labels))])
    return [d.label for d in read_corpus(io.StringIO(file.getvalue()), format="csv", **options)]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.mark.parametrize(
    "label",
    [
        "甲|乙",
        "甲,乙",
        "乙; 甲",
        "甲、乙、丙",
        "甲，乙",
        "['甲', '丙']",
        '["丙"]',
        "[1, 2]",
        "('甲',)",
        "[]",
    ],
)
def test_several_labels_in_a_cell(label):
    with pytest.raises(MaxentError, match=r":4: .*several labels.*--whole-labels"):
        with_labels(["甲", "乙", label])
    assert with_labels(["甲", "乙", label], whole_labels=True)[-1] == label


@pytest.mark.parametrize(
    "labels",
    [
        ["农、林、牧", "工业"],
        ["Arts, Culture", "[其他]"],
        ["train", "flight", "bus"],
        ["开发", "测试", "#1"],
    ],
)
def test_names_that_only_look_odd_are_kept(labels):
    assert with_labels(labels) == labels


@pytest.mark.parametrize(
    "labels",
    [["train", "test"], ["Train", "dev", "eval"], ["训练集", "验证集"], ["train_set", "val2"]],
)
def test_splits_are_no_labels(tmp_path, labels):
    with pytest.raises(MaxentError, match="names of splits"):
        with_labels(labels)
    for pattern in ("{}/a.txt", "{}.txt", "{}/甲/a.txt"):
        folder = write(
            tmp_path / str(len(pattern)), {pattern.format(x): "文\n本\n" for x in labels}
        )
        with pytest.raises(MaxentError, match="splits"):
            pairs(folder)


@pytest.mark.parametrize(
    "error", "#N/A #SPILL! #CALC! #DIV/0! #NAME? #GETTING_DATA Err:502 #值!".split()
)
def test_spreadsheet_errors_are_no_labels(error):
    with pytest.raises(MaxentError, match="spreadsheet error"):
        with_labels(["甲", error])


@pytest.mark.parametrize("twin", ["spam", "Ｓpam", "Spam\u200b", "Sp\u00adam"])
def test_labels_that_look_alike(twin):
    with pytest.warns(MaxentWarning, match="differ only.*'Spam' and"):
        assert with_labels(["Spam", "ham", twin]) == ["Spam", "ham", twin]


def test_a_label_for_nearly_every_document():
    rows = "".join(f"{n - n // 19},第{n}条评论\n" for n in range(20))
    with pytest.raises(MaxentError, match=r"label of its own.*--label-column"):
        train(read_corpus(io.StringIO("label,text\n" + rows)), backend="python")
    model = train(read_corpus(io.StringIO("label,text\n" + rows), whole_labels=True))
    with pytest.warns(UserWarning, match="trained on"):
        assert evaluate(model, read_corpus(io.StringIO("label,text\n" + rows))).documents == 20


@pytest.mark.parametrize("name", ["label_desc", "栏目名"])
def test_a_column_that_names_the_numbers(name):
    text = f"label,{name},text\n" + "".join(f"{n % 2},{'甲乙'[n % 2]},文{n}\n" for n in range(6))
    with pytest.warns(MaxentWarning, match=f"--label-column {name}"):
        pairs(io.StringIO(text))
    assert pairs(io.StringIO(text), label_column=name)[0][0] in "甲乙"


@pytest.mark.parametrize(
    ("name", "start", "line"),
    [
        ("{}.txt", "", "{}\n\n"),
        ("{}.csv", "text\n", "{}\n"),
        ("{}.jsonl", "", '{{"text": "{}"}}\n'),
    ],
)
def test_a_file_for_each_label(tmp_path, name, start, line):
    files = {name.format(k): start + "".join(map(line.format, v)) for k, v in REVIEWS.items()}
    folder = write(tmp_path / "in", files | {"README.md": "关于"})
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for member, text in files.items():
            archive.writestr(f"data/{member}", text)
    for paths in ([folder], [tmp_path / "a.zip"], [folder / member for member in files]):
        assert pairs(*paths) == PAIRS
    unlabelled = [d.body for d in read_corpus(folder, labelled=False) if d.body]
    assert sorted(unlabelled) == sorted(text for _, text in PAIRS)


@pytest.mark.parametrize(
    "files",
    [
        {"001.txt": "甲\n乙\n丙\n", "002.txt": "丁\n戊\n己\n"},
        {"a.txt": "甲\n乙\n丙\n", "b.txt": "丁\n戊\n己\n"},
        {"央行降息.txt": ARTICLE, "股市上涨.txt": ARTICLE},
        {"notes.txt": ("央行今天宣布下调利率。" * 5 + "\n") * 4, "memo.txt": ARTICLE[5:]},
    ],
)
def test_a_folder_of_articles_has_no_labels(tmp_path, files):
    with pytest.raises(MaxentError, match="has no labels"):
        pairs(write(tmp_path, files))
    assert [d.label for d in read_corpus(tmp_path)] == [None, None]


def test_lines_settles_a_doubtful_folder_but_not_a_numbered_one(tmp_path):
    folder = write(tmp_path / "a", {"好.txt": ARTICLE, "差.txt": ARTICLE})
    assert [label for label, _ in pairs(folder, lines=True)] == ["好"] * 3 + ["差"] * 3
    with pytest.raises(MaxentError, match="no labels"):
        pairs(write(tmp_path / "b", {"1.txt": ARTICLE, "2.txt": ARTICLE}), lines=True)


def test_file_names_never_stand_in_for_a_column_in_silence(tmp_path):
    table = "kind,text\n" + "甲,文\n" * 3
    folder = write(tmp_path / "a", {"spring.csv": table, "autumn.csv": table})
    with pytest.raises(MaxentError, match="'kind', or be the files' names"):
        pairs(folder)
    assert {label for label, _ in pairs(folder, label_column="")} == {"spring", "autumn"}
    folder = write(tmp_path / "b", {"old.csv": "label,text\n甲,文\n", "new.csv": "text\n本\n"})
    with pytest.raises(MaxentError, match=r"old\.csv has a label column, but .*new\.csv"):
        pairs(folder)


def task(number, text, *answers):
    results = ([{"type": "choices", "value": {"choices": [a]}}] if a else [] for a in answers)
    annotations = [{"result": result, "was_cancelled": not result} for result in results]
    return {"id": number, "annotations": annotations, "data": {"text": text}}


def test_label_studio():
    def export(*more):
        tasks = [task(n, text, label, None) for n, (label, text) in enumerate(PAIRS)]
        return io.StringIO(json.dumps([*tasks, *more], indent=1))

    assert pairs(export()) == PAIRS
    with pytest.warns(MaxentWarning, match="2 as nobody has labelled them"):
        assert pairs(export(task(7, "文"), task(8, "本", None))) == PAIRS
    assert len(list(read_corpus(export(task(7, "文")), labelled=False))) == 7
    with pytest.raises(MaxentError, match=r"7: the annotations disagree \(neg and pos"):
        pairs(export(task(7, "文", "pos", "neg")))
