"""Files that a guess must not refuse or misread. All texts are model-written."""

import csv
import io
import json
import random
from pathlib import Path

import pytest

from maxent_tc import Document, MaxentError, MaxentWarning, read_corpus, train

FAULTS = Path(__file__).parent / "faults"


def pairs(source, **options):
    source = io.StringIO(source) if isinstance(source, str) else source
    return [(d.label, d.body) for d in read_corpus(source, labelled=True, **options)]


def rows_of(name):
    with open(FAULTS / name, encoding="utf-8", newline="") as file:
        return list(map(tuple, csv.reader(file)))


@pytest.mark.parametrize("name", ["stars.csv", "directions.csv", "sizes.csv"])
def test_ordinary_labels_are_read_as_they_are(name):
    assert pairs(FAULTS / name) == rows_of(name)[1:]


@pytest.mark.parametrize(
    "labels",
    [
        ["+" * n for n in range(1, 8)],
        ["*" * n for n in range(1, 6)],
        ["A", "AA", "AAA", "AAAA", "AAAAA", "A+", "AA+"],
        ["XS", "S", "M", "L", "XS/S", "S/M", "M/L"],
        ["中", "英", "日", "中译英", "英译中", "中译日", "日译中"],
        ["zh en", "en zh", "zh ja", "ja zh", "en ja"],
        ["北京→上海", "上海→北京", "北京→广州", "广州→上海", "广州→北京→上海"],
        ["C", "C++", "C#", "C/C++", "Java"],
    ],
)
def test_names_made_of_other_names_are_no_lists(labels):
    text = "label,text\n" + "".join(f"{label},文\n" for label in labels * 3)
    assert [label for label, _ in pairs(text)] == labels * 3


@pytest.mark.parametrize("header", ["", "id,label,text\n"])
@pytest.mark.parametrize("times", [1, 9])
def test_bare_commas_are_refused_with_advice_that_works(header, times):
    lines = (FAULTS / "extra-cell.csv").read_text("utf-8").splitlines()
    lines += ['1007,0,"太慢",太贵,不新鲜'] * times
    text = header + "\n".join(lines)
    with pytest.raises(MaxentError, match=r":[23]: .*more than 3 cells.*--body-column 3-"):
        pairs(text, label_column=2, body_column=3)
    expected = [tuple(line.split(",", 2)[1:]) for line in lines]
    assert pairs(text, label_column=2, body_column="3-") == expected


def test_the_rest_of_a_line_is_refused_where_there_are_no_lines():
    with pytest.raises(MaxentError, match="--body-column 2- does not apply"):
        pairs('{"label": "甲", "text": "文"}', body_column="2-")


def test_a_quote_that_closes_early_is_read_as_the_csv_module_reads_it():
    expected = [(label, text) for text, label in rows_of("early-quotes.csv")[1:]]
    assert len(expected) == 5
    assert pairs(FAULTS / "early-quotes.csv") == expected


def test_a_quote_that_would_swallow_rows_is_refused():
    with pytest.raises(MaxentError, match=r":2: a quote is out of place.*delete it"):
        pairs('text,label\n"他说,甲\n好,乙\n"真的"吗,甲\n')


def test_a_split_beside_the_labels_is_refused(tmp_path):
    with pytest.raises(MaxentError, match=r"'test' is the name of a split.*--whole-labels"):
        pairs(FAULTS / "test-folder")
    found = pairs(FAULTS / "test-folder", whole_labels=True)
    assert {label for label, _ in found} == {"normal", "spam", "test"}
    for name in ("pos", "neg", "测试集"):
        (tmp_path / f"{name}.txt").write_text("很好\n不错\n还行\n", "utf-8")
    with pytest.raises(MaxentError, match="'测试集' is the name of a split"):
        pairs(tmp_path)
    (tmp_path / "测试集.txt").rename(tmp_path / "测试.txt")
    assert {label for label, _ in pairs(tmp_path)} == {"pos", "neg", "测试"}


def test_a_nested_label_is_named_by_its_path():
    path = FAULTS / "nested-label.jsonl"
    records = map(json.loads, path.read_text("utf-8").splitlines())
    expected = [(own["mood"]["whole"], own["poem"]) for own in records]
    assert pairs(path, label_column="mood.whole") == expected
    with pytest.raises(MaxentError, match=r"as in mood\.whole"):
        pairs(path, label_column="mood")
    with pytest.raises(MaxentError, match=r"no column 'mood\.all'"):
        pairs(path, label_column="mood.all")
    model = train(read_corpus(path, label_column="mood.whole"), backend="python")
    assert [d.label for d in model.reading(read_corpus(path))] == ["4", "1", "4", "1"]


def test_a_column_of_a_few_short_values_is_not_taken_for_the_text():
    text = "编号,渠道,类别\n" + "".join(f"{n},{['网页', '电话'][n % 2]},退款\n" for n in range(30))
    with pytest.raises(MaxentError, match=r"no column is clearly the text.*'渠道'.*--body-column"):
        pairs(text)
    assert pairs(text, body_column="渠道")[0] == ("退款", "网页")


def figures(count, title=""):
    chance = random.Random(0)
    for number in range(count):
        words = [number % 2, *chance.sample(range(2, 30), 5)]
        yield Document(" ".join(map(str, words)), title, "甲乙"[number % 2], weight=2.0)


def headlines(count):
    return [
        Document(f"{['球队赢了', '股市涨了'][n % 2]}{n}", label="甲乙"[n % 2]) for n in range(count)
    ]


@pytest.mark.parametrize(
    "documents",
    [
        [*figures(60), *headlines(200)],
        [*figures(300), *headlines(20)],
        [*figures(60, "今日开奖结果")],
        [*figures(60, "lottery results of this week are out now")],
    ],
    ids=["first", "most", "titles", "latin titles"],
)
def test_figures_do_not_make_a_corpus_anonymised(documents):
    assert train(iter(documents), smoothing="gaussian:1").recipe.segmenter == "chars"


def test_real_text_counts_however_late_it_comes_in_a_stream():
    documents = [*figures(9000), *headlines(100)]
    found = train(iter(documents), smoothing="gaussian:1")
    with_name = train(documents, smoothing="gaussian:1", segmenter="chars")
    assert (found.recipe.segmenter, found.training["documents"]) == ("chars", 9100)
    assert found.classify("0 7 球队") == with_name.classify("0 7 球队")


def test_anonymised_text_is_announced():
    with pytest.warns(MaxentWarning, match="anonymised text.*--segmenter word-pairs"):
        model = train(figures(200), smoothing="gaussian:1")
    assert (model.recipe.segmenter, model.training["documents"]) == ("word-pairs", 200)
