"""Which column of a table holds what."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ..errors import CorpusError, suggest, warn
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
    given = {_key(name) for name in options.columns().values() if name and not name.isdecimal()}
    found = {_key(cell) if _key(cell) in given else _role(cell) for cell in row}
    return len(found - {None, "other"})


def _could_be_name(cell: Any) -> bool:
    text = str(cell).strip()
    if text.isascii():
        return bool(re.fullmatch(r"[\w.:()-]{0,40}( [\w()-]{1,20}){0,2}", text))
    return len(text) < _SHORTEST_SURE_TEXT and not re.search("[，。！？]", text)


def _recurs(row: Row, others: Sequence[Row], index: int) -> bool:
    """Whether a cell is found again in its column, as a label is. Copies of the row aside."""
    cell = str(row[index]).strip()
    return any(str(o[index]).strip() == cell for o in others if len(o) > index and o != row)


def find_header(rows: Sequence[Row], options: ReadOptions) -> int | None:
    """The index of the header among the first rows that are not empty."""
    scores = [roles_in(row, options) for row in rows[:30]]
    best = scores.index(max(scores))
    if scores[best] != 1:
        return best if scores[best] else None
    # One known name is a weak sign, for a document or its label may be that very word.
    row, above, below = rows[best], rows[:best], rows[best + 1 :]
    if best > 3 or any(filled(title) > 1 or filled(row) == 1 for title in above):
        return None
    if any(_role(cell) and _recurs(row, below, index) for index, cell in enumerate(row)):
        return None
    if filled(row) == 2 and not options.columns() and not all(map(_could_be_name, row)):
        return None
    return best


def could_be_document(row: Row, columns: Columns, below: Sequence[Row]) -> bool:
    """For a row above the header, which is otherwise a title or a note."""
    needed = [columns[role] for role in ("label", "body") if role in columns]
    if len(needed) < 2 or not all(filled(row[index : index + 1]) for index in needed):
        return False
    return _recurs(row, below, columns["label"])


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


def warn_of_unknown_label(
    names: Sequence[str], rows: Sequence[Row], columns: Columns, place: str
) -> None:
    """For documents that get no label, though some column repeats as labels do."""
    for index, name in enumerate(names):
        if name and _role(name) is None and index not in columns.values():
            cells = [str(row[index]) for row in rows if filled(row[index : index + 1])]
            if len(set(cells)) < 0.8 * len(cells):
                cause = f"the documents have no labels, as {name!r} is not a usual name for them"
                warn(str(_undecided(place, cause, names, "label")))
                return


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
        all_labels, all_texts = "".join(labels), "".join(texts)
        length = len(all_labels) / (len(all_texts) or 1)
        variety = len(set(labels)) / len(set(texts))
        if variety < 0.8 and length < 2 and max(map(len, labels)) <= 100:
            return side
        # A few rows need not repeat a label. But in `好<TAB>positive` the short side is the text.
        only_labels_are_chinese = all_texts.isascii() and not all_labels.isascii()
        if len(rows) < 10 and variety <= 1 and length < 0.5 and not only_labels_are_chinese:
            return side
    return None


def choose_without_header(
    rows: Sequence[Row], options: ReadOptions, place: str, need_label: bool
) -> Columns:
    width, given = max(map(len, rows)), options.columns()
    if any(given.values()):
        for name in given.values():
            if name and not name.isdecimal():
                _named(name, [str(cell) for cell in rows[0]], "body", place)
        columns = choose([str(number + 1) for number in range(width)], options, place, need_label)
        if _could_be_header(rows, columns):
            warn(f"{place} was read as a document; if it is a header, choose the columns by name")
        return columns
    used = [index for index in range(width) if any(filled(r[index : index + 1]) for r in rows)]
    if len(used) == 1 and not need_label:
        return {"body": used[0]}
    pairs = [[row[i] if i < len(row) else "" for i in used] for row in rows if len(used) == 2]
    side = label_side(pairs) if pairs else None
    if side is None:
        role = "label" if len(used) == 1 else "body"
        raise _undecided(place, "there is no header that we know", rows[0], role)
    columns = {"label": used[side], "body": used[-1 - side]}
    if _could_be_header(rows, columns):
        raise _undecided(place, "this row may be a header or a document", rows[0], "label")
    return columns


def _could_be_header(rows: Sequence[Row], columns: Columns) -> bool:
    """Whether the first row may be a header whose names we do not know."""
    first, rest = rows[0], rows[1:]
    label, body = columns.get("label"), columns.get("body")
    if label is None or body is None or len(first) <= max(label, body) or not rest:
        return False
    if _recurs(first, rest, label) or not _could_be_name(first[body]):
        return False
    texts = "".join(str(row[body]) for row in rest if len(row) > body)
    return len(rest) >= 3 or (str(first[body]).isascii() and not texts.isascii())
