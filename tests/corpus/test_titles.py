"""Titles of text files. The texts are model-written."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maxent_tc.corpus.titles import split_text

BODY = "主队昨晚获胜。\n球迷十分高兴。"
CLAUSES = "昨天晚上主队在自己的球场迎战来访的客队，双方在上半场都没"


@pytest.mark.parametrize(
    "top",
    [
        "主队夺冠\n",
        "\n\n　　主队夺冠 \r\n\r\n",
        "主队夺冠\r",
        "【标题】主队夺冠\n",
        "【標題】：主队夺冠\n",
        "【 标  题 】\n主队夺冠\n",
        "【　标　题　】主队夺冠\r\n【 正  文 】\r\n",
        "【标题】主队夺冠【正文】",
        "标  题: 主队夺冠\n",
    ],
)
def test_forms_of_a_title(top):
    assert split_text(top + BODY) == ("主队夺冠", BODY)


def test_a_wrapped_title_is_joined_and_other_fields_go_last():
    header = "【 日 期 】0102\n【 标 题 】【快讯】主队\n   夺冠\n【 作 者 】本报\n【 正 文 】\n"
    assert split_text(header + BODY) == ("【快讯】主队 夺冠", BODY + "\n0102\n本报")


def test_lines_above_the_title_stay_in_the_body():
    assert split_text("信区: 体育\n标 题: 夺冠\n" + BODY) == ("夺冠", "信区: 体育\n" + BODY)
    assert split_text("-----\n夺冠\n" + BODY) == ("夺冠", "-----\n" + BODY)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "主队夺冠",
        BODY,
        "很" * 61 + "\n" + BODY,
        "很" * 2000 + "\n" + BODY,
        "比赛开始以后，\n主队进球。",
        f"{CLAUSES}\n{CLAUSES}\n有进球。",
        f"{CLAUSES}\n有进球。",
        "请填写下表。\n标题：自拟\n字数：八百",
    ],
)
def test_no_title(text):
    assert split_text(text) == ("", text)


PARTS = [
    "【标题】",
    "【 正 文 】",
    "【作者】",
    "标题：",
    "\n",
    "\r",
    " ",
    "。",
    "，",
    "--",
    "甲",
    "乙" * 330,
]


@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_only_field_names_and_white_space_are_lost(text):
    title, body = split_text(text)
    assert not Counter(title + body) - Counter(text + "\n " * len(text))
    assert set(Counter(text) - Counter(title + body)) <= set("【】标题正文作者： \r\n")
