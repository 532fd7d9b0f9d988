"""Predictions as rows of JSONL or a table, each beside the row that it was made for."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

from ..corpus.cells import cell_text
from ..corpus.records import Record
from ..errors import MaxentError
from ..output.display import joined
from ..output.sheets import write_delimited
from ..prediction import MultiLabelPrediction, Prediction

Results = Iterable[tuple[Record, Prediction]]
# JSON allows these raw, but they end a line for some readers, or command a terminal.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def json_objects(results: Results, top: int | None, with_columns: bool) -> Iterator[dict[str, Any]]:
    for record, prediction in results:
        result = {"id": record[0].id} | prediction.to_dict(top)
        if with_columns:
            result["columns"] = columns_of(record)
        yield result


def write_jsonl(results: Results, file: BinaryIO, top: int | None) -> None:
    for result in json_objects(results, top, True):
        line = _as_json(result) + "\n"
        data = line.encode("utf-8", "backslashreplace")
        # These searches are ten times as quick as the pattern. C2 starts U+0080 to U+00BF.
        if 0x7F in data or 0xC2 in data or "\u2028" in line or "\u2029" in line:
            line = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
            data = line.encode("utf-8", "backslashreplace")
        file.write(data)


def write_csv(results: Results, file: BinaryIO, top: int | None, delimiter: str = ",") -> None:
    write_delimited(file, (list(map(_plain, row)) for row in result_rows(results, top)), delimiter)


def result_rows(
    results: Results, top: int | None, say: Callable[..., str] = str.format
) -> Iterator[list[Any]]:
    """A header, and then the user's cells and ours for each result. `say` translates headings."""
    header, lacks_id, id_first = None, False, False
    for record, prediction in results:
        (document, names, cells), row = record, columns_of(record, say)
        if header is None:
            lacks_id = all(_plain(cell).strip() != document.id for cell in cells)
            id_first = not names
        if not (names or lacks_id):
            raise _misfit(document.id)
        before = {say("id"): document.id} if id_first else {}
        ours: dict[str, Any] = {say("id"): document.id} if lacks_id and not id_first else {}
        ours |= {
            say("predicted_label"): prediction.label,
            say("probability"): prediction.probability,
        }
        if isinstance(prediction, MultiLabelPrediction):
            given = prediction.chosen_probabilities()
            ours[say("predicted_label")] = joined(given, prediction.labels)
            ours[say("probabilities")] = "|".join(map(str, given.values()))
        for rank, (label, p) in enumerate(prediction.top(top) if top else (), 1):
            ours |= {say("label_{}", rank): label, say("probability_{}", rank): p}
        if header is None:
            # A later file may have a title, though the first has none.
            header = dict.fromkeys(row if names else map(say, ("title", "text")))
            yield list(distinct([*before, *header, *ours]))
        if not row.keys() <= header.keys():
            raise _misfit(document.id)
        yield [*before.values(), *map(row.get, header), *ours.values()]
    if header is None:
        yield list(map(say, ["id", "title", "text", "predicted_label", "probability"]))


def columns_of(record: Record, say: Callable[..., str] = str.format) -> dict[str, Any]:
    """A row's cells by name. Where no header says which is the text, the text is added under a
    usual name, so that the results can be read as a corpus."""
    document, names, cells = record
    row = dict(zip(distinct(names), cells, strict=True))
    if all(name == f"column {number}" for number, name in enumerate(names, 1)):
        if document.title:
            row[say("title")] = document.title
        row[say("text")] = document.body
    return row


def _misfit(identifier: str | None) -> MaxentError:
    return MaxentError(
        f"{identifier} has other columns than the first row, so one table cannot hold "
        "them all: write a .jsonl file, or classify each input by itself"
    )


def distinct(names: Iterable[str]) -> Iterable[str]:
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in found:
            name = f"{name}_{number}"
        found[name] = None
    return found


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def _as_json(value: Any) -> str:
    try:
        try:
            return _encode(value)
        except ValueError:  # JSON has no NaN or Infinity, though Python reads and writes them
            text = json.dumps(value, default=str)
            return _encode(json.loads(text, parse_constant=lambda name: None))
    except RecursionError:
        raise MaxentError("a cell is nested too deeply to write") from None


def _plain(cell: Any) -> str:
    return _as_json(cell) if isinstance(cell, list | dict) else cell_text(cell, "")
