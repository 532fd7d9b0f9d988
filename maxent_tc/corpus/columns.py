"""Which column of a table holds what, going by the names in its header."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..data.chinese import CHINESE
from ..errors import CorpusError, suggest
from ..features.text.normalise import fold
from .options import ROLES, ReadOptions, column_option, flag, kind_of
from .summary import some

_NAMES = {
    "label": "label labels category categories class cat tag topic type target sentiment "
    "类别 分类 标签 类型 类目 主题 栏目 情感 類別 分類 標籤 類型",
    "title": "title headline subject 标题 题目 標題 題目",
    "body": "body text content contents article document sentence review comment message "
    "正文 内容 文本 文章 句子 评论 评价 內容 評論",
    "id": "id docid 编号 序号 編號 序號",
    "other": "url link date time author source index unnamed:0 链接 网址 日期 时间 作者 来源 新闻",
}
_OUR_RESULTS = (
    r"(predicted_label|probability|label(?=_\d)|预测类别|(各类别)?概率|候选\d+(概率)?"
    r"|checked|已核对|prefilled_label|预填类别)[_\d]*"
)
# In a sample sheet: a person's marks, the model's answers, and the labels that the sheet came with.
CHECKED, PREDICTED, PREFILLED = "checked", "predicted_label", "prefilled_label"
# The heading of a column in our own sheets. It tells people, and the reader, how to list labels.
SEVERAL_LABELS = "labels (with | between)"
LIST_HEADINGS = (SEVERAL_LABELS, CHINESE[SEVERAL_LABELS])
ANNOTATED = "(annotated)"  # an adapter's column, which comes before any label that the data had
# These are the labels, if no usual name is there.
_LAST_RESORTS = ("intent", "意图", "cats", "annotations", "choice", "taxonomy")
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}

Row = Sequence[Any]
Columns = dict[str, int]  # role: index


def in_both_languages(*headings: str) -> set[str]:
    return {*headings, *(CHINESE[heading] for heading in headings)}


def is_our_header(row: Row) -> bool:
    """That of the results of `classify`, or of a sheet from `sample`."""
    if len(row) < 3:
        return False
    is_blank_sheet = any(
        row[0] == say("label") and row[1] in (say("title"), say("text")) and row[-1] == say("id")
        for say in (str, CHINESE.__getitem__)
    )
    return is_blank_sheet or not in_both_languages(PREDICTED).isdisjoint(row)


def name_key(name: Any) -> str:
    return "".join(fold(str(name)[:100]).replace("_", "").split()).strip("*:#")


def role_of(name: Any) -> str | None:
    key = name_key(name)
    if name in (*LIST_HEADINGS, ANNOTATED):
        return "label"
    if re.fullmatch(_OUR_RESULTS, str(name)):
        return "other"
    # 新闻标题 and 评论内容 end in the name; 类别名称 starts with it.
    compound = None if key.isascii() or len(key) != 4 else key.removesuffix("名称")[-2:]
    return _ROLE_OF.get(key) or (_ROLE_OF.get(compound) if compound else None)


def is_usual_name(name: Any) -> bool:
    """评论内容 is made of two names. 默认评价 only ends in one, and may be somebody's text."""
    key = name_key(name)
    return key in _ROLE_OF or (key[:2] in _ROLE_OF and key[2:] in _ROLE_OF)


def filled(row: Row) -> int:
    return sum(cell is not None and bool(str(cell).strip()) for cell in row)


def cells_of(rows: Sequence[Row], index: int) -> list[str]:
    """A column's cells, less the empty ones."""
    return [str(row[index]).strip() for row in rows if filled(row[index : index + 1])]


def choose(names: Sequence[str], options: ReadOptions, place: str, need_label: bool) -> Columns:
    given, columns = options.columns(), Columns()
    problems: dict[str, str] = {}  # by role, so that one message names them all
    for role, wanted in given.items():
        found = _named(wanted, names) if wanted else []
        if len(found) > 1:
            problems[role] = f"more than one column is named {wanted!r}"
        elif wanted and not found:
            problems[role] = f"there is no column {wanted!r}; {suggest(wanted, names)}"
        elif found and role not in ROLES and found[0] in columns.values():
            problems[role] = f"the column {names[found[0]]!r} is chosen twice"
        columns.update((role, index) for index in found[:1])
    expected = options.expected_columns()
    same_width = options.remembered("width") in (None, str(len(names)))
    for role, wanted in expected.items():
        if not wanted or (wanted.isdecimal() and not same_width):
            continue
        found = [i for i, name in enumerate(names) if name == wanted]
        found = found or [i for i, name in enumerate(names) if name_key(name) == name_key(wanted)]
        if len(found) > 1:
            problems[role] = f"more than one column is named {wanted!r}"
        elif found and found[0] not in columns.values():
            columns[role] = found[0]
    if (columns.keys() - given.keys()) & {"title", "body"}:  # it is like the model's own table
        given |= {role: "" for role, wanted in expected.items() if not wanted}
    settled = given.keys() | columns.keys()
    free = [index for index in range(len(names)) if index not in columns.values()]
    for role in ("label", "title", "body", "id"):
        if role not in settled and (role != "label" or options.labelled is not False):
            found = [index for index in free if role_of(names[index]) == role]
            if role == "label" and ANNOTATED in names:
                found = [names.index(ANNOTATED)]
            elif role == "label" and (not found or "annotation_id" in names):  # Label Studio's
                found += [index for index in free if name_key(names[index]) in _LAST_RESORTS]
            if len(found) > 1 and role != "id":
                problems[role] = f"more than one column could be the {role}"
            columns.update((role, index) for index in found[:1])
    unknown = [index for index in free if role_of(names[index]) is None and names[index]]
    unknown = [index for index in unknown if name_key(names[index]) not in _LAST_RESORTS]
    parents = {names[index].partition(".")[0] for index in columns.values() if "." in names[index]}
    unknown = [index for index in unknown if names[index] not in parents]  # mood, of mood.whole
    if "body" not in columns:
        if len(unknown) == 1 and "title" not in columns:
            columns["body"] = unknown[0]
        elif "title" not in columns or (unknown and not given.keys() & {"title", "body"}):
            problems.setdefault("body", "no column is clearly the text")
    if need_label and "label" not in columns:
        problems.setdefault("label", "no column is clearly the label")
    if problems:
        raise undecided(place, ", and ".join(problems.values()), names, *problems)
    return columns


def _named(wanted: str, names: Sequence[str]) -> list[int]:
    found = [index for index, name in enumerate(names) if name == wanted]
    found = found or [i for i, name in enumerate(names) if name_key(name) == name_key(wanted)]
    is_number = wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(names)
    return found or ([int(wanted) - 1] if is_number else [])


def further(
    kind: str, names: Sequence[str], columns: Columns, options: ReadOptions, headed: bool
) -> list[tuple[str, int]]:
    """The fields or the categories, each with the name that documents know it by. A name that the
    user gave is kept as given, so that it is the same in files whose headers differ in case."""
    found = []
    for role, wanted in options.columns().items():
        if kind_of(role) == kind:
            index = columns[role]
            header = names[index] if headed else ""
            by_name = name_key(header) == name_key(wanted)
            found.append((wanted if by_name else header or str(index + 1), index))
    expected = [
        (role, name) for role, name in options.expected_columns().items() if role in columns
    ]
    return found + [(name, columns[role]) for role, name in expected if kind_of(role) == kind]


def undecided(place: str, cause: str, names: Row, *roles: str) -> CorpusError:
    listed = some([f"{number} {str(name)[:30]!r}" for number, name in enumerate(names, 1)], 30)
    is_wide = "label" in roles and len(names) > 2
    flags = " and ".join(dict.fromkeys(flag(column_option(role)) for role in roles))
    more = ". Repeat --label-column for columns of 0 and 1, or of levels" * is_wide
    return CorpusError(
        f"{place}: {cause}. The columns are {listed}: choose with {flags}, by name or number{more}"
    )


def in_column(error: CorpusError, name: str) -> CorpusError:
    return CorpusError(f"{error}. The column is {name!r}")


def repeating(names: Sequence[str], rows: Sequence[Row], columns: Columns) -> Iterator[str]:
    """The columns with no known role whose cells repeat, as labels do."""
    for index, name in enumerate(names):
        if name and role_of(name) is None and index not in columns.values():
            cells = cells_of(rows, index)
            if len(set(cells)) < 0.8 * len(cells):
                yield name


def check_body_column(
    names: Sequence[str], rows: Sequence[Row], columns: Columns, options: ReadOptions, place: str
) -> None:
    """The one unknown column is not the text if it holds a few short values, as a channel does."""
    at = columns.get("body")
    if at is None or role_of(names[at]) or "body" in options.columns() | options.expected_columns():
        return
    cells = cells_of(rows, at)
    if len(cells) >= max(20, 5 * len(set(cells))) and max(map(len, cells)) <= 10:
        cause = f"no column is clearly the text, as {names[at]!r} has only a few short values"
        raise undecided(place, cause, names, "body")


def naming_the_labels(names: Sequence[str], rows: Sequence[Row], columns: Columns) -> Iterator[str]:
    """Where the labels are numbers, the columns that have one name for each number."""
    label = columns["label"]
    if not all(cell.lstrip("-").isdecimal() for cell in cells_of(rows, label)):
        return
    for index, name in enumerate(names):
        pairs = [(str(r[label]), str(r[index])) for r in rows if len(r) > max(label, index)]
        numbers, words = {number for number, _ in pairs}, {word for _, word in pairs}
        one_to_one = len(set(pairs)) == len(numbers) == len(words)
        # Where no label repeats, every column is one to one with it, so the name has to tell.
        telling = 1 < len(numbers) <= len(pairs) / 2 or name_key(names[label]) in name_key(name)
        has_words = any(map(str.isalpha, "".join(words)))
        if index not in columns.values() and one_to_one and telling and has_words:
            yield name
