"""A file of label descriptions."""

from __future__ import annotations

import json
import os
import re
import warnings

from ..document import labels_of
from ..errors import CorpusError
from .columns import role_of
from .decoding import read_text
from .layout import extension_of
from .read import read_corpus

_HEADINGS = r"(?i)desc(ription)?s?|keywords?|描述|说明|說明|关键词|關鍵詞"


def read_descriptions(path: str | os.PathLike[str]) -> dict[str, str]:
    """A JSON object, a table of labels and descriptions, or lines such as `体育: 球赛 运动员`."""
    name = os.fspath(path)
    extension = extension_of(name)
    if extension in ("csv", "tsv", "jsonl", "xlsx", "xls", "parquet"):
        rows = _table(name, extension)
    elif (text := read_text(name)).lstrip().startswith(("{", "[")):
        rows = _json(name, text)
    else:
        rows = _lines(name, text)
    if rows and role_of(rows[0][0]) == "label" and re.fullmatch(_HEADINGS, rows[0][1]):
        del rows[0]
    found: dict[str, str] = {}
    for label, description in rows:
        found[label] = f"{found.get(label, '')} {description}".strip()
    return found


def _table(name: str, extension: str) -> list[tuple[str, str]]:
    by_place = {} if extension in ("jsonl", "parquet") else {"label_column": 1, "body_column": 2}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*if it is a header")  # the caller knows ours
        corpus = read_corpus(name, labelled=True, whole_labels=True, **by_place)  # type: ignore[arg-type]
        return [(label, d.body) for n, d in enumerate(corpus, 1) for label in labels_of(d, n)]


def _json(name: str, text: str) -> list[tuple[str, str]]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{name} is not valid JSON: {error}") from error
    if isinstance(found, list):
        return _table(name, "jsonl")
    rows = []
    for label, words in found.items():
        words = words if isinstance(words, list) else [words]
        if not all(isinstance(word, str) for word in words):
            raise CorpusError(f"{name}: the description of {label!r} is no text")
        rows.append((label, " ".join(words)))
    return rows


def _lines(name: str, text: str) -> list[tuple[str, str]]:
    rows = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        parts = (
            line.split("\t", 1)
            if "\t" in line
            else re.split(r"\s*[:：=,，\s]\s*", line, maxsplit=1)
        )
        if len(parts) == 2:
            rows.append((parts[0].strip(), parts[1].strip()))
        elif line:
            raise CorpusError(f"{name}:{number}: write a label, a colon and its description")
    return rows
