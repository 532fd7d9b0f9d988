"""Which folder names are labels."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..errors import CorpusError
from .sources import Parts

_SPLIT = r"(?i)(train(ing)?|test(ing)?|dev|val(id(ation)?)?|训练|测试|验证)(集|[_ -]?(set|data))?"
_ABOUT_THE_CORPUS = r"(?i)(readme|licen[cs]e|说明)([._-].*)?"


def is_about_the_corpus(name: str) -> bool:
    return bool(re.fullmatch(_ABOUT_THE_CORPUS, name))


def label_depth(paths: Sequence[Parts], name: str, in_archive: bool) -> int | None:
    """The index of the label in each path, past any folder that only wraps the corpus.
    None if there are no label folders."""
    paths = [parts for parts in paths if not is_about_the_corpus(parts[-1])]
    depth = 0
    while True:
        folders = {parts[depth] for parts in paths if len(parts) > depth + 1}
        nested = any(len(parts) > depth + 2 for parts in paths)
        loose = any(len(parts) == depth + 1 for parts in paths)
        if len(folders) != 1 or not (nested or (in_archive and depth == 0 and not loose)):
            break
        depth += 1
    entries = folders or {parts[depth] for parts in paths if len(parts) > depth}
    splits = {entry: _split_in(entry) for entry in entries if _split_in(entry)}
    # As folders these could be real labels, but then they would hold files.
    if len(set(splits.values())) > 1 and (nested or not folders or len(splits) == len(folders)):
        raise CorpusError(
            f"{name} holds the splits {', '.join(sorted(splits))}, which must not be mixed "
            "or taken for labels: give the path of one of them"
        )
    return depth if folders else None


def _split_in(entry: str) -> str | None:
    found = (re.fullmatch(_SPLIT, piece) for piece in entry.split("."))
    return next((match[1].lower() for match in found if match), None)
