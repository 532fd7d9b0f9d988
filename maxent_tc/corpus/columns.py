"""Which column of a table holds what."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import CorpusError, suggest
from ..text.normalise import fold
from .options import ReadOptions, flag
from .summary import some

_NAMES = {
    "label": "label labels category categories class cat tag topic type target sentiment "
    "类别 分类 标签 类型 类目 主题 栏目 情感 類別 分類 標籤 類型",
    "title": "title headline subject 标题 题目 標題 題目",
    "body": "body text content contents article document sentence review comment message "
    "正文 内容 文本 文章 句子 评论 评价 內容 評論",
    "id": "id docid 编号 序号 編號 序號",
    "other": "url link date time author source index unnamed:0 链接 网址 日期 时间 作者 来源",
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}
_SHORTEST_SURE_TEXT = 12  # a first row with less may be a header that we do not know

Row = Sequence[Any]
Columns = dict[str, int]  # role: index


def _key(name: Any) -> str:
    return "".join(fold(str(name)[:100]).replace("_", "").split()).strip("*:#")


def _role(name: Any) -> str | None:
    key = _key(name)
    # 新闻标题 and 评论内容 end in the name; 类别名称 starts with it.
    compound = None if key.isascii() or len(key) != 4 else key.removesuffix("名称")[-2:]
    return _ROLE_OF.get(key) or (_ROLE_OF.get(compound) if compound else None)


def filled(row: Row) -> int:
    return sum(cell is not None and bool(str(cell).strip()) for cell in row)


def roles_in(row: Row, options: ReadOptions) -> int:
    """How much this row looks like a header."""
    given = {_key(name) for name in options.columns().values() if not name.isdecimal()}
    found = {_key(cell) if _key(cell) in given else _role(cell) for cell in row}
    return len(found - {None, "other"})


def find_header(rows: Sequence[Row], options: ReadOptions) -> int | None:
    """The index of the header among the first rows that are not empty."""
    scores = [roles_in(row, options) for row in rows[:30]]
    best = scores.index(max(scores))
    # One known name is a weak sign, for a document or its label may be that very word.
    only_titles_above = best < 4 and all(filled(row) == 1 for row in rows[:best])
    recurs = any(
        cell == other and _role(cell) and row != rows[best]
        for row in rows[best + 1 :]
        for cell, other in zip(rows[best], row, strict=False)
    )
    return best if scores[best] > 1 or (scores[best] and only_titles_above and not recurs) else None


def choose(names: Sequence[str], options: ReadOptions, place: str, need_label: bool) -> Columns:
    columns = {
        role: _named(name, names, role, place) for role, name in options.columns().items() if name
    }
    free = [index for index in range(len(names)) if index not in columns.values()]
    for role in ("label", "title", "body", "id"):
        if role in options.columns() or (role == "label" and options.labelled is False):
            continue
        found = [index for index in free if _role(names[index]) == role]
        found = [index for index in found if _key(names[index]) in _ROLE_OF] or found
        if len(found) > 1 and role != "id":
            raise _undecided(place, f"more than one column could be the {role}", names, role)
        columns.update((role, index) for index in found[:1])
    unknown = [index for index in free if _role(names[index]) is None and names[index]]
    if "body" not in columns:
        if len(unknown) == 1 and "title" not in columns:
            columns["body"] = unknown[0]
        elif "title" not in columns or (unknown and "title" not in options.columns()):
            raise _undecided(place, "no column is clearly the text", names, "body")
    if need_label and "label" not in columns:
        raise _undecided(place, "no column is clearly the label", names, "label")
    return columns


def _named(wanted: str, names: Sequence[str], role: str, place: str) -> int:
    found = [index for index, name in enumerate(names) if name == wanted]
    found = found or [index for index, name in enumerate(names) if _key(name) == _key(wanted)]
    if len(found) > 1:
        raise _undecided(place, f"more than one column is named {wanted!r}", names, role)
    if found:
        return found[0]
    if wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(names):
        return int(wanted) - 1
    raise CorpusError(f"{place}: there is no column {wanted!r}; {suggest(wanted, names)}")


def _undecided(place: str, cause: str, names: Row, role: str) -> CorpusError:
    listed = some([f"{number} {str(name)[:30]!r}" for number, name in enumerate(names, 1)], 30)
    return CorpusError(
        f"{place}: {cause}. The columns are {listed}: "
        f"choose with {flag(role + '_column')}, by name or number"
    )


def label_side(rows: Sequence[Row]) -> int | None:
    """In rows of a label and a text, 0 if the label is first and -1 if it is last: it is the
    side that is short and repeats."""
    first, last = ([str(row[side]).strip() for row in rows] for side in (0, -1))
    for side, labels, texts in ((0, first, last), (-1, last, first)):
        distinct, shorter = len(set(labels)), len("".join(labels)) / (len("".join(texts)) or 1)
        if shorter < 0.5 and distinct <= len(set(texts)) and len(rows) < 10:
            return side
        if shorter < 2 and distinct < 0.8 * len(set(texts)) and max(map(len, labels)) <= 100:
            return side
    return None


def choose_without_header(
    rows: Sequence[Row], options: ReadOptions, place: str, need_label: bool
) -> Columns:
    width, given = max(map(len, rows)), options.columns()
    if given:
        for name in given.values():
            if name and not name.isdecimal():
                _named(name, [str(cell) for cell in rows[0]], "body", place)
        return choose([str(number + 1) for number in range(width)], options, place, need_label)
    side = label_side(rows) if width == 2 else None
    if side is None:
        if width == 1 and not need_label:
            return {"body": 0}
        role = "label" if width == 1 else "body"
        raise _undecided(place, "there is no header that we know", rows[0], role)
    label, text = str(rows[0][side]), str(rows[0][-1 - side])
    recurs = any(str(row[side]) == label for row in rows[1:])
    if not recurs and len(rows) >= 4 and len(text) < _SHORTEST_SURE_TEXT:
        raise _undecided(place, "this row may be a header or a document", rows[0], "label")
    return {"label": -side, "body": 1 + side}
