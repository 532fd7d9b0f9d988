"""Read the labels that another model guessed, with their probabilities if it gave any."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

from ...corpus.columns import role_of
from ...corpus.label_cells import nested
from ...corpus.options import ReadOptions
from ...corpus.read import Corpus, as_test_set, read_corpus
from ...data.chinese import CHINESE
from ...document import Document, is_frame, labels_of
from ...errors import CorpusError
from ...prediction import Prediction
from ..extras import Guesses

_RANKED = [("label_{}", "probability_{}"), (CHINESE["label_{}"], CHINESE["probability_{}"])]
_NUMBER = r"[0-9]*\.?[0-9]+([eE]-\d+)?"
_PREDICTED = ("predicted_label", CHINESE["predicted_label"])


class Guess(NamedTuple):
    document: Document
    probabilities: Mapping[str, float]  # 1 for a label that was simply given
    seen: bool = False  # the teacher learnt from this text's checked label


def guesses_in(given: Guesses, **options: Any) -> Iterator[Guess]:
    """`options` are those of `read_corpus`, for a path or a DataFrame."""
    if isinstance(given, str | os.PathLike) or is_frame(given):
        given = read_corpus(given, **options)
    if isinstance(given, Corpus):
        return _of_corpus(given)
    if isinstance(given, Mapping | bytes) or not isinstance(given, Iterable):
        raise CorpusError(f"guessed takes a path or labelled documents, not {given!r:.60}")
    return (_of_item(item, number) for number, item in enumerate(given, 1))


def _of_item(item: Any, number: int) -> Guess:
    if isinstance(item, Guess):
        return item
    if isinstance(item, Document):
        return Guess(item, dict.fromkeys(map(str, labels_of(item, number, True)), 1.0))
    if not (isinstance(item, tuple | list) and len(item) == 2):
        raise CorpusError(f"guess {number} is neither a Document nor a (text, answer) pair")
    text, answer = item
    if isinstance(answer, Prediction):
        answer = answer.probabilities if answer.known_share or answer.rule else {}
    elif not isinstance(answer, Mapping):
        labels = answer if isinstance(answer, list | tuple | set) else [answer]
        answer = dict.fromkeys((label for label in labels if label is not None), 1.0)
    document = text if isinstance(text, Document) else Document(text)
    return Guess(document, _checked(answer.items(), f"guess {number}"))


def _of_corpus(corpus: Corpus) -> Iterator[Guess]:
    """Results of `classify`, and rows of probabilities, need no column of labels."""
    options = replace(corpus.options, guesses=True)
    texts = replace(options, labelled=False, label_separator=None, multi_label=False)
    if "-" in corpus.paths:
        raise CorpusError("guesses are read twice, so give them as a file")
    of_texts = Corpus(corpus.paths, replace(texts, label_column=None))
    first = next(of_texts.records(), None)
    row = dict(zip(first[1], first[2], strict=True)) if first else {}
    columns = _label_columns(row, options)
    if columns or _scores(row, "") is not None:
        found = of_texts.records()
    else:
        labelled = Corpus(corpus.paths, replace(options, labelled=True), corpus.corrections)
        found = as_test_set(labelled).records()  # type: ignore[attr-defined]
    for number, (document, names, cells) in enumerate(found, 1):
        row = dict(zip(names, cells, strict=True))
        if columns:
            given = [(name, row[name]) for name in columns if row.get(name) not in (None, "")]
            if not given:
                continue
        scores = _checked(given, document.id or "") if columns else _scores(row, document.id or "")
        p = _of_item(document, number).probabilities if scores is None else scores
        yield Guess(document, p, str(row.get("seen")).lower() in ("true", "1", "yes"))


def _label_columns(row: Mapping[str, Any], options: ReadOptions) -> list[str]:
    """If the table has a column of probabilities for each label, and no other labels."""
    if isinstance(options.label_column, tuple):
        names = list(map(str, options.label_column))
    elif options.label_column is not None or "label" in map(role_of, row):
        return []
    else:
        taken = {"", "seen", *options.columns().values()}
        names = [name for name in row if role_of(name) is None and name not in taken]
    levels = options.level_separator
    if len(names) < 2 or (levels and not any(levels in name for name in names)):
        return []
    return names if all(re.fullmatch(_NUMBER, str(row.get(name))) for name in names) else []


def _scores(row: Mapping[str, Any], place: str) -> dict[str, float] | None:
    if isinstance(top := row.get("top"), list):
        if not all(isinstance(own, dict) and "label" in own for own in top):
            raise CorpusError(f'{place}: each item of "top" needs a "label" and a "probability"')
        return _checked(((own["label"], own.get("probability")) for own in top), place)
    for name, cell in row.items():
        is_labels = role_of(name) == "label" or name in ("cats", "probabilities")
        if is_labels and isinstance(cell, str):
            cell = nested(cell)
        if is_labels and isinstance(cell, dict) and cell.keys().isdisjoint(["choices", "taxonomy"]):
            return _checked(cell.items(), place)
    for label, p in _RANKED:
        if label.format(1) in row and p.format(1) in row:
            ranks = [n for n in range(1, len(row)) if label.format(n) in row]
            return _checked(((row[label.format(n)], row.get(p.format(n))) for n in ranks), place)
    for name in filter(row.__contains__, _PREDICTED):
        cell = row[name] if isinstance(row[name], list) else str(row[name] or "").split("|")
        return dict.fromkeys(filter(None, cell), 1.0)
    return None


def _checked(pairs: Iterable[tuple[Any, Any]], place: str) -> dict[str, float]:
    found = {}
    for label, p in pairs:
        p = float(p) if isinstance(p, str) and re.fullmatch(_NUMBER, p) else p
        if not (isinstance(p, Real) and 0 <= float(p) <= 1):
            raise CorpusError(f"{place}: {label!r:.40} has {p!r:.40}, which is no probability")
        found[str(label).strip()] = float(p)
    return found
