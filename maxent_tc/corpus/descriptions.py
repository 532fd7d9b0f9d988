"""A file of label descriptions."""

from __future__ import annotations

import json
import os
import re
import warnings

from ..document import labels_of
from ..errors import CorpusError
from .cells import cell_text
from .columns import role_of
from .decoding import read_text
from .layout import TABLES, extension_of
from .read import read_corpus

_SEPARATORS = ("\t", "[:：=]", r"\s*[,，\s]")
_HEADINGS = r"(?i)desc(ription)?s?|keywords?|描述|说明|說明|关键词|關鍵詞"


def read_descriptions(path: str | os.PathLike[str]) -> dict[str, str]:
    """A JSON object, a table of labels and descriptions, or lines such as `体育: 球赛 运动员`."""
    name = os.fspath(path)
    extension = extension_of(name)
    lines = read_text(name).split("\n") if extension in ("", "txt", "csv", "tsv") else []
    bare = list(filter(None, map(str.strip, lines)))
    if bare and not any(re.search("|".join([*_SEPARATORS, "^[\\[{]"]), line) for line in bare):
        return {label: label for label in bare[role_of(bare[0]) == "label" :]}
    if extension in ("jsonl", "parquet"):
        rows = _records(name)
    elif extension in TABLES:
        rows = _table(name)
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


def _records(name: str) -> list[tuple[str, str]]:
    corpus = read_corpus(name, labelled=True, whole_labels=True)
    return [(label, d.body) for n, d in enumerate(corpus, 1) for label in labels_of(d, n)]


def _table(name: str) -> list[tuple[str, str]]:
    """The label comes first, unless a header says otherwise. Every other cell describes it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*if it is a header")  # we know our own
        corpus = read_corpus(name, labelled=True, whole_labels=True, label_column=1, body_column=2)
        records = list(corpus.records())
    rows = [[cell_text(cell, name).strip() for cell in cells] for _, _, cells in records]
    header = list(records[0][1]) if records else []
    if (
        rows
        and "label" in map(role_of, rows[0])
        and any(re.fullmatch(_HEADINGS, c) for c in rows[0])
    ):
        header = rows.pop(0)
    roles = list(map(role_of, header))
    place = roles.index("label") if "label" in roles else 0
    skipped = {place} | {index for index, role in enumerate(roles) if role in ("id", "other")}
    return [
        (
            "".join(row[place : place + 1]),
            " ".join(cell for index, cell in enumerate(row) if cell and index not in skipped),
        )
        for row in rows
    ]


def _json(name: str, text: str) -> list[tuple[str, str]]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{name} is not valid JSON: {error}") from error
    if isinstance(found, list) and all(isinstance(own, str) for own in found):
        return [(own, own) for own in found]
    if isinstance(found, list):
        return _records(name)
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
        if line.startswith("# "):
            continue
        # The firmest separator wins, so that a label may have a space in it.
        mark = next((mark for mark in _SEPARATORS if re.search(mark, line)), "\t")
        parts = re.split(mark, re.sub(r"^[-*] +(?=.+[:：])", "", line), maxsplit=1)
        if len(parts) == 2:
            rows.append((parts[0].strip(), parts[1].strip()))
        elif line:
            raise CorpusError(f"{name}:{number}: write a label, a colon and its description")
    return rows
