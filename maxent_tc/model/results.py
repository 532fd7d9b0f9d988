"""Predictions as rows of JSONL or CSV, each beside the row that it was made for."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from ..corpus.records import Record
from ..errors import MaxentError
from .prediction import Prediction

Results = Iterable[tuple[Record, Prediction]]
_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
_NUMBER = r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?"


def json_objects(results: Results, top: int | None, with_columns: bool) -> Iterator[dict[str, Any]]:
    for (document, names, cells), prediction in results:
        result: dict[str, Any] = {
            "id": document.id,
            "label": prediction.label,
            "probability": prediction.probability,
            "known_share": round(prediction.known_share, 3),
        }
        if top:
            result["top"] = [{"label": name, "probability": p} for name, p in prediction.top(top)]
        if with_columns and names:
            result["columns"] = dict(zip(_distinct(names), cells, strict=True))
        yield result


def write_jsonl(results: Results, file: TextIO, top: int | None) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    file.writelines(encode(result) + "\n" for result in json_objects(results, top, True))


def write_csv(results: Results, file: TextIO, top: int | None, delimiter: str = ",") -> None:
    import csv

    file.write("\ufeff")  # without a BOM, Excel takes UTF-8 for the local encoding
    writer, header = csv.writer(file, delimiter=delimiter), None
    for (document, names, cells), prediction in results:
        row = dict(zip(_distinct(names), cells, strict=True)) or {"id": document.id}
        ours = {"predicted_label": prediction.label, "probability": prediction.probability}
        for rank, (label, p) in enumerate(prediction.top(top) if top else (), 1):
            ours |= {f"label_{rank}": label, f"probability_{rank}": p}
        if header is None:
            header = dict.fromkeys(row)
            writer.writerow(map(_as_text, _distinct([*header, *ours])))
        if not row.keys() <= header.keys():
            raise MaxentError(
                f"{document.id} has columns that the first row lacks, so one table cannot hold "
                "them all: write a .jsonl file, or classify each input by itself"
            )
        writer.writerow(map(_as_text, [*map(row.get, header), *ours.values()]))


def _distinct(names: Iterable[str]) -> Iterable[str]:
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in found:
            name = f"{name}_{number}"
        found[name] = None
    return found


def _as_text(cell: Any) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    text = "" if cell is None else str(cell)
    return "'" + text if re.match(_FORMULA, text) and not re.fullmatch(_NUMBER, text) else text
