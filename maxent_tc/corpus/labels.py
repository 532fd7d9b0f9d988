"""Labels that cannot be what the user meant."""

from __future__ import annotations

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import islice

from ..errors import CorpusError, warn
from ..support import limits
from .summary import some

_SPREADSHEET_ERROR = (
    r"#(N/A|NA|GETTING_DATA|[A-Z][A-Z0-9/_]*[!?]|(值|数字|引用|空|溢出)[!！]|名称[?？]|#{2,})"
    r"|(Err|错误)[:：]\d{3}"
)
_SPLIT = (
    r"(?i)(?:(train)(?:ing)?|(test)(?:ing)?|(dev)(?:el|elop|elopment)?|(val)(?:id|idation)?"
    r"|(eval)(?:uation)?|(h[eo]ld)out|(训练|测试|验证|訓練|測試|驗證|开发(?=集)))"
    r"(?:集|数据|set|data)?[0-9]*"
)
_PRINTED_LIST = r"""(?s)\[(\s*|[\d\s.]+|.*[,，].*)\]|[\[({]\s*u?(['"]).*\2\s*,?\s*[\])}]"""
_CALLED_LIST = r"(?s)(?:c|List|Vector|WrappedArray|ArraySeq)\((.*)\)|character\(0\)"  # R's, Spark's
_NUMPY_ITEM = r"np\.\w+\(('[^']*'|[\w.+-]+)\)"  # as numpy 2 prints one inside a list
_TAG_ENDS = ("】【", "][", "><")  # between tags such as 【a】【b】
_BLANK_WORDS = {"NULL", "NaN", "nan", "<NA>"}
_USUAL_JOINTS = "|,;#、｜，；\n"  # one label that these join is enough
_LONGEST_JOINT, _LONGEST_LIST = 8, 300  # characters
_JOINTS_TRIED = 6
_FEWEST_TO_TELL, _MOST_LABELS = 10, 0.8  # documents; labels for each document
_WAY_OUT = "If each really is one label's name, give --whole-labels"

_Joined = dict[str, list[str]]  # for a string that may stand between labels, the cells that have it


def is_spreadsheet_error(label: str) -> bool:
    return bool(re.fullmatch(_SPREADSHEET_ERROR, label))


def in_brackets(label: str) -> str:
    """A list as Python would print it, if another program printed it. Any other label as it is."""
    if not label.endswith((")", ")]")):
        return label
    called = re.fullmatch(_CALLED_LIST, label)
    return f"[{called[1] or ''}]" if called else re.sub(_NUMPY_ITEM, r"\1", label)


def split_at(label: str, joint: str) -> list[str]:
    if joint in _TAG_ENDS:
        label = label.removeprefix(joint[1]).removesuffix(joint[0])
    return [part for part in map(str.strip, label.split(joint)) if part]


def is_printed_list(label: str) -> bool:
    return label.startswith(("[", "(", "{")) and bool(re.fullmatch(_PRINTED_LIST, label))


def is_bracketed(label: str) -> bool:
    """As Java and PostgreSQL print a list, with no quotes."""
    return bool(re.fullmatch(r"\[[^\[\]]*\]|\{[^{}:]*\}", label))


def split_named(name: str) -> str | None:
    """Which part of a data set a name stands for, as "train" in news_train.txt."""
    found = (re.fullmatch(_SPLIT, piece) for piece in re.split(r"[._ =-]", name))
    return next((match[match.lastindex or 0].lower() for match in found if match), None)


def splits_among(names: Collection[str]) -> list[str]:
    """Those that name splits, if they name at least two different ones."""
    splits = {name: split for name in names if (split := split_named(name))}
    return sorted(splits) if len(set(splits.values())) > 1 else []


def _doubt(message: str, were_split: bool) -> None:
    """--whole-labels cannot go with --label-separator, so there a refusal would have no way out."""
    if not were_split:
        raise CorpusError(f"{message}. {_WAY_OUT}")
    warn(message)


def check_labels(places: Mapping[str, str], were_split: bool, levels: str | None) -> None:
    """`places` has each label, and where it first stands."""
    splits = splits_among(places)
    if len(splits) > len(places) / 2:
        _doubt(
            f"{places[splits[0]]}: the labels {some(splits)} are the names of splits, not of "
            "categories: choose another --label-column, or give the path of one split",
            were_split,
        )
    lists = [label for label in places if is_printed_list(in_brackets(label))]
    if not lists and all(map(is_bracketed, places)):
        lists = [label for label in places if re.search(r"[\s,，]", label)]
    if printed := next(iter(lists), None):
        cause = f"{places[printed]}: {printed[:60]!r} looks like a list of several labels"
        _doubt(f"{cause}. Give --label-separator , or --multi-label to read it as that", were_split)
    elif joined := _joints_in(places, levels):
        parts = {own: {part for c in places for part in split_at(c, own)} for own in joined}
        joint = min(joined, key=lambda own: (len(parts[own]), -len(own)))
        advice, labels = f"--label-separator{_typed(joint)}", joined[joint]
        if not levels and (between := _between_levels(parts[joint])):
            advice += f" --level-separator{_typed(between)}"
        cause = f"{places[labels[0]]}: {labels[0][:60]!r} looks like a list of several labels"
        _doubt(f"{cause}. Give {advice} to read it as that", were_split)
    for label, place in places.items():
        if blank := _BLANK_WORDS.intersection(label.split(levels) if levels else [label]):
            warn(f"{place}: {min(blank)} is read as a name. If it means a blank, empty those cells")
            break


def _typed(value: str) -> str:
    spelt = value.replace("\n", "\\n").replace("\t", "\\t")
    return f"={spelt}" if value.startswith("-") else f" {shlex.quote(spelt)}"


def _joints_in(labels: Collection[str], levels: str | None) -> _Joined:
    """Those that either kind of evidence suggests. A number such as 1.5 is no list."""
    short = (label for label in islice(labels, limits.LABELS) if len(label) <= _LONGEST_LIST)
    named = [label for label in short if not re.fullmatch(r"[-+.\d]+", label)]
    return _shuffled(named, levels) | _joined(named, labels, levels)


def _marks_a_list(joint: str) -> bool:
    return joint in _TAG_ENDS or any(mark in joint for mark in _USUAL_JOINTS)


def _shuffled(named: list[str], levels: str | None) -> _Joined:
    """The marks in lists whose parts never stand alone, such as "a;b;" and "b;c;". There a part is
    first in one list and later in another, as the levels of a path seldom are. So it is in zh-en
    and en-zh, which is why only the marks of lists count."""
    runs = (run.strip(" ") or " " for own in named for run in re.findall(r"[\W_]+", own))
    found = {}
    for joint, _ in Counter(runs).most_common(_JOINTS_TRIED):
        lists = {label: parts for label in named if (parts := split_at(label, joint))}
        joined = [label for label, parts in lists.items() if len(parts) > 1]
        has_three = any(len(set(parts)) > 2 for parts in lists.values())
        if not (_marks_a_list(joint) or (joint.isspace() and has_three)):
            continue
        is_closed = all(label.endswith(joint[0]) for label in named)
        # Otherwise a name on its own is no list: "good" beside "very good" proves nothing.
        firsts = {lists[label][0] for label in (lists if is_closed else joined)}
        later = {part for parts in lists.values() for part in parts[1:] if part != parts[0]}
        different, moving = len(firsts | later), len(firsts & later)
        most_move = 2 * moving >= different and different < len(joined)
        if moving and (is_closed or most_move) and joint not in (levels or ""):
            found[joint] = joined
    return found


def _joined(named: list[str], labels: Collection[str], levels: str | None) -> _Joined:
    """The string that joins other labels into the most labels, if those are many."""
    found: _Joined = {}
    for label in named:
        for joint in sorted({own.strip(" ") or " " for own in _joints(label, labels)}):
            found.setdefault(joint, []).append(label)

    def is_telling(joint: str) -> bool:
        """A pair such as S/M is an ordinary name, so with such a mark it takes three."""
        has_three = any(len(set(split_at(label, joint))) > 2 for label in found[joint])
        return _marks_a_list(joint) or joint.isspace() or has_three

    found = {own: found[own] for own in filter(is_telling, found) if own not in (levels or "")}

    def lead(joint: str) -> int:
        return len(found[joint]) - (0 if joint in _USUAL_JOINTS else 2 if joint.isalnum() else 1)

    best = max(found, key=lambda joint: (lead(joint), -len(joint)), default=None)
    return {best: found[best]} if best and lead(best) > 0 else {}


def _joints(label: str, labels: Collection[str]) -> set[str]:
    """What stands between two different labels inside this one."""
    marks = {mark for mark in _USUAL_JOINTS if mark in label}
    for end in (end for end in range(1, len(label) - 1) if label[:end] in labels):
        starts = range(end + 1, min(end + _LONGEST_JOINT + 1, len(label)))
        marks.update(label[end:start] for start in starts)

    def joins(mark: str) -> bool:
        parts = [part.strip() for part in label.split(mark)]
        known = {part for part in parts if part in labels}
        if mark in _USUAL_JOINTS:
            return len(known) > 1 or _lists_a_parent(parts)
        return len(known) > 1 and known.issuperset(parts)

    return set(filter(joins, marks))


def _lists_a_parent(parts: list[str]) -> bool:
    """As in 售后,售后##退款, where neither part need ever stand alone."""
    parent, child = parts[0].strip(), parts[1].strip()
    return bool(
        parent and child.startswith(parent) and re.match(r"[^\w\s]+\w", child[len(parent) :])
    )


def _between_levels(labels: Collection[str]) -> str | None:
    """The marks that follow one label in others, as ## does in 售后 and 售后##退款."""
    found = (re.match(r"(.+?)([^\w\s]+)\w", label) for label in labels)
    marks = Counter(own[2] for own in found if own and own[1] in labels)
    return next((mark for mark, times in marks.most_common(1) if times > 1), None)


def check_variety(labels: Collection[str], documents: int, were_split: bool) -> None:
    """A document counts once for each of its labels."""
    if len(labels) > limits.LABELS:
        raise CorpusError(f"over the limit of {limits.LABELS:,} labels: are these really labels?")
    if documents >= _FEWEST_TO_TELL and len(labels) > _MOST_LABELS * documents:
        _doubt(
            f"nearly every document has a label of its own ({len(labels):,} labels for "
            f"{documents:,} documents, such as {next(iter(labels))[:30]!r}). If these are ids or "
            "texts, choose another --label-column; if they are lists, give their --label-separator",
            were_split,
        )


def warn_of_look_alikes(labels: Collection[str]) -> None:
    alike: dict[str, list[str]] = {}
    for label in labels:
        visible = filter(_is_visible, unicodedata.normalize("NFKC", label).casefold())
        alike.setdefault("".join(visible), []).append(label)
    if groups := [" and ".join(map(_spelt, group)) for group in alike.values() if len(group) > 1]:
        warn(
            "some labels differ only in case, in width or by an invisible character, and are kept "
            f"apart: {some(groups)}"
        )


def _is_visible(character: str) -> bool:
    is_blank = character in "\u1160\u2800" or "\ufe00" <= character <= "\ufe0f"
    return not is_blank and unicodedata.category(character) not in ("Cc", "Cf", "Zs", "Zl", "Zp")


def _spelt(label: str) -> str:
    return "'" + "".join(c if _is_visible(c) else ascii(c)[1:-1] for c in label[:30]) + "'"
