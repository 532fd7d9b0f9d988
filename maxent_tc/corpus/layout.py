"""Which names of folders or files are labels."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence

from ..errors import CorpusError
from .labels import splits_among
from .sources import Parts

TABLES = ("csv", "tsv", "jsonl", "xlsx", "xls", "parquet")
_ABOUT_THE_CORPUS = r"(?i)(readme|licen[cs]e|说明)([._-].*)?"
_LABEL_NAME = r"[A-Za-z][A-Za-z_&+ -]{1,24}|(?![\x00-\x7f]+$)[^\W\d]{1,6}"
# Narrower than the names of splits: train, 测试 or development on its own may well be a topic.
_HELD_OUT = (
    r"(?i)(test|dev|val|valid|validation|eval|h[eo]ld[-_]?out)[-_ ]?(set|data)?[-_ ]?[0-9]*"
    r"|(测试|验证|开发|測試|驗證)(集|数据)[0-9]*"
)
_SENTENCE_END = tuple("。！？!?”")
_PARAGRAPH_CHARACTERS, _ARTICLE_LINES = 40, 50


def is_about_the_corpus(name: str) -> bool:
    return bool(re.fullmatch(_ABOUT_THE_CORPUS, name))


def refuse_partitioned_splits(path: str) -> None:
    for _, folders, _ in os.walk(path):
        _refuse(splits_among([name for name in folders if "=" in name]), path)


def refuse_partitions_as_labels(labels: Collection[str], name: str) -> None:
    if labels and all(re.match(r"\w+=", label) for label in labels):
        raise CorpusError(
            f"{name}: folders such as {min(labels)[:40]!r} are partitions, which are columns only "
            "in an unpacked folder of Parquet files. Unpack it, or rename each folder to its label"
        )


def label_depth(paths: Sequence[Parts], in_archive: bool) -> int:
    """The index of the label's folder or file in each path, past any folder that only wraps."""
    depth = 0
    while True:
        folders = {parts[depth] for parts in paths if len(parts) > depth + 1}
        nested = any(len(parts) > depth + 2 for parts in paths)
        loose = any(len(parts) == depth + 1 for parts in paths)
        if len(folders) != 1 or not (nested or (in_archive and depth == 0 and not loose)):
            return depth
        depth += 1


def refuse_splits(paths: Sequence[Parts], depth: int, name: str) -> None:
    """Labels are checked later. This is for splits that hold labels of their own."""
    folders = {parts[depth] for parts in paths if len(parts) > depth + 1}
    splits = splits_among(folders or {parts[depth] for parts in paths if len(parts) > depth})
    nested = any(len(parts) > depth + 2 for parts in paths)
    if not (nested or not folders or len(splits) == len(folders)):
        splits = []
    # Articles are named anything, but tables that are named as splits are splits at any depth.
    tables = {parts[-1] for parts in paths if extension_of(parts[-1]) in TABLES}
    _refuse(splits or splits_among(tables), name)


def refuse_split_as_label(label: str, file: str) -> None:
    """`label` is the name of the file or of its folder."""
    if re.fullmatch(_HELD_OUT, label):
        raise CorpusError(
            f"{file}: {label!r} is the name of a split, and splits must not be taken for labels: "
            "move it away from the labels. If it really is a label, give --whole-labels"
        )


def _refuse(splits: Sequence[str], name: str) -> None:
    if splits:
        raise CorpusError(
            f"{name} holds the splits {', '.join(splits)}, which must not be mixed "
            "or taken for labels: give the path of one of them"
        )


def _stem_and_extension(name: str) -> tuple[str, str]:
    return os.path.splitext(re.sub(r"(?i)\.(gz|bz2|xz)$", "", os.path.basename(name)))


def stem(name: str) -> str:
    return _stem_and_extension(name)[0].strip()


def extension_of(name: str) -> str:
    """In lower case, without the dot or a compression's extension after it."""
    return _stem_and_extension(name)[1][1:].lower()


def could_be_labels(stems: Sequence[str], by_lines: bool) -> bool:
    """Whether files are named as labels are. Articles have serial numbers, dates or headlines."""
    if len(set(stems)) < 2:
        return False
    if by_lines:  # the user has said that these are no articles
        return len({re.sub(r"\d", "", name) for name in stems}) > len(set(stems)) / 2
    return all(re.fullmatch(_LABEL_NAME, name) for name in stems)


def is_list_of_documents(lines: Sequence[str], files: int) -> bool:
    """Whether a file's first lines are documents, and not the parts of one article."""
    first, *rest = [line.strip() for line in lines] or [""]
    if len(lines) < min(max(files, 2), _ARTICLE_LINES):
        return False
    ended = sum(line.endswith(_SENTENCE_END) for line in rest)
    has_title = not first.endswith(_SENTENCE_END) and ended >= 0.8 * len(rest)
    has_paragraphs = sum(map(len, rest)) > _PARAGRAPH_CHARACTERS * len(rest)
    return len(lines) >= _ARTICLE_LINES or not (has_title or has_paragraphs)
