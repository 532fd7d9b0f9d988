"""Further texts and categories in a table. All texts are model-written."""

import io

import pytest

from maxent_tc import MaxentError, read_corpus

pytestmark = pytest.mark.filterwarnings("error")
ROWS = "甲,无法登录,请重置密码,3.0\n甲,,已经退款,\n乙,,,电话\n乙,太慢了,,电话\n"
TABLE = "label,问题,Reply Text,渠道\n" + ROWS


def read(text, **options):
    return read_corpus(io.StringIO(text), format="csv", labelled=True, **options)


@pytest.mark.parametrize(
    ("text", "bodies", "category", "names"),
    [
        (TABLE, ["问题", "replytext"], "渠道", ("replytext", "渠道")),
        (TABLE, [2, 3], [4], ("Reply Text", "渠道")),
        (ROWS, [2, 3], 4, ("3", "4")),
    ],
)
def test_names_and_values(text, bodies, category, names):
    corpus = read(text, label_column=1, body_column=bodies, category_column=category)
    field, kind = names
    assert [(d.body, dict(d.fields), dict(d.categories)) for d in corpus] == [
        ("无法登录", {field: "请重置密码"}, {kind: "3"}),
        ("", {field: "已经退款"}, {kind: ""}),
        ("", {field: ""}, {kind: "电话"}),
        ("太慢了", {field: ""}, {kind: "电话"}),
    ]
    assert (corpus.summary.empty, corpus.summary.repeated) == (1, 0)
    assert corpus.options.body_column == tuple(bodies)


def test_an_object_may_leave_a_key_out():
    text = '{"text": "一", "shop": 7}\n{"text": "二"}\n'
    corpus = read_corpus(io.StringIO(text), category_column="shop")
    assert [d.categories["shop"] for d in corpus] == ["7", ""]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"body_column": ["问题", "答复"]}, "no column '答复'.*--body-column"),
        ({"body_column": ["问题", 2]}, "chosen twice"),
        ({"body_column": 2, "label_column": 1, "category_column": 1}, "chosen twice"),
        ({"body_column": 2, "category_column": "店"}, "no column '店'.*--category-column"),
        ({"category_column": ""}, "name or number"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(MaxentError, match=message):
        list(read(TABLE, **options))


def test_a_field_is_not_named_as_the_body():
    with pytest.raises(MaxentError, match="first --body-column"):
        list(read("label,note,body\n甲,一,二\n", body_column=["note", "body"]))


def test_the_command_repeats_its_columns(cli, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE, "utf-8")
    columns = ["--body-column", "问题", "--body-column", 3, "--category-column", "渠道"]
    said = cli("train", "t.csv", *columns, "-o", "m", "--backend", "python").stderr
    assert "body = '问题', field = 'Reply Text', category = '渠道'" in said
