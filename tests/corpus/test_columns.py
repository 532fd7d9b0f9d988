import pytest

from maxent_tc import MaxentError, MaxentWarning, read_corpus

pytestmark = pytest.mark.filterwarnings("error")

# Model-written.
ROWS = [("体育", "主队赢得了今年的联赛冠军"), ("财经", "央行宣布下调贷款基准利率")] * 2
BODY = "".join(f"{label},{text}{number}\n" for number, (label, text) in enumerate(ROWS))
EXPECTED = [(label, f"{text}{number}") for number, (label, text) in enumerate(ROWS)]


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return [(d.label, d.body) for d in read_corpus(tmp_path / name, **options)]

    return read


@pytest.mark.parametrize(
    "start",
    [
        "",
        "label,text\n",
        " Category , CONTENT \n",
        "分类,新闻内容\n",
        "類別,內容\n",
        "label,news_content_column\n",
        "新闻汇总\n\n导出日期,2020-01-01\n,\n类别,正文\n\n",
    ],
)
def test_headers_and_rows_above_them(read, start):
    assert read(start + BODY, labelled=True) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,text,content\n甲,乙,丙\n", r"1: more than one.*'content'.*--body-column"),
        ("label,类别,text\n甲,乙,丙\n", r"1: more than one.*--label-column"),
        ("kind,text\n" + BODY, r"1: no column is clearly the label.*'kind'.*--label-column"),
        ("cls,news_content_column\n" + BODY, "1: no column is clearly the text, and no"),
        ("种别,留言\n" + BODY, "1: this row may be a header"),
        ("好,positive\n差,negative\n", "1: there is no header"),
        (BODY + "label,text\n" + BODY, "1: this row looks like a document"),
        ("label,text\n" + BODY + "上一行的后半句\n", "6: this row has 1 of 2 cells"),
        ("label,text\n" + BODY * 100 + "体育,甲,乙\n", "402: this row has more than 2"),
        ('label,text\n体育,"没有结束\n' + BODY, "2: a quote is out of place"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_anything_ambiguous_names_file_row_and_cause(read, text, message):
    with pytest.raises(MaxentError, match=r"a\.csv:" + message):
        read(text, labelled=True)


def test_a_row_with_no_label_is_set_aside_and_named(read):
    with pytest.warns(MaxentWarning, match=r"nobody has labelled them \(.*:6\)"):
        assert read("label,text\n" + BODY + ",没有标签\n", labelled=True) == EXPECTED


def test_columns_by_name_or_number(read):
    assert read("a,b\n" + BODY, label_column="a", body_column="b") == EXPECTED
    assert read(BODY, label_column=1, body_column=2) == EXPECTED
    assert read("a,b\n" + BODY, label_column=1, body_column=2) == EXPECTED
    with pytest.warns(UserWarning, match="if it is a header"):
        read("种别,留言\n" + BODY, label_column=1, body_column=2)


@pytest.mark.parametrize("label", ["情感", "评论", "社会评论", "type"])
def test_a_label_that_is_a_column_name_makes_no_header(read, label):
    first = (label, "相处多年之后，两个人终于结婚了。")
    assert read(",".join(first) + "\n" + BODY) == [first, *EXPECTED]


def test_one_column_loses_no_row(read):
    assert read("很好\n不错\n评论\n") == [(None, "很好"), (None, "不错"), (None, "评论")]
    assert read('text\n很好\n""\ntext\n') == [(None, "很好"), (None, ""), (None, "text")]


def test_padded_and_numeric_labels_long_cells_and_joined_files(read):
    long = "长" * 200_000
    text = f'label,text\n 1 ,"甲\n乙"\nlabel,text\n1.0,{long}\n'
    assert read(text) == [("1", "甲\n乙"), ("1", long)]


def test_three_tabbed_columns_are_not_joined(read):
    text = BODY.replace(",", "\t标题\t") + "体育\t只有标题\n"
    with pytest.raises(MaxentError, match="no header that we know"):
        read(text, "a.txt")


def test_stray_quotes(read):
    text = 'label,text\n体育,"他说\n体育,会赢"\n'
    assert read(text.replace(",", "\t"), "a.tsv") == [("体育", '"他说'), ("体育", '会赢"')]
    with pytest.warns(UserWarning, match=r"a\.csv:2: a quoted cell runs to line 3"):
        read(text)


def test_a_footer_is_reported(read):
    with pytest.warns(UserWarning, match="only empty documents: '合计'"):
        read("label,text\n" + BODY + "合计,\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", "kind,text\n" + BODY), ("a.jsonl", '{"kind": "a", "text": "b"}\n' * 3)],
    ids=["csv", "jsonl"],
)
def test_an_unrecognised_label_column_is_named(read, name, text):
    with pytest.warns(UserWarning, match="no labels, as 'kind'.*--label-column"):
        read(text, name)
    read(text, name, labelled=False)
