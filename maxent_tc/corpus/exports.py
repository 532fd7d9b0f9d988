"""JSON records that keep their columns one level down: Label Studio's tasks, and our results."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..errors import CorpusError
from .columns import role_of
from .options import ReadOptions
from .summary import UNLABELLED, Summary


def flattened(
    values: Iterator[tuple[int, Any]], name: str, options: ReadOptions, summary: Summary
) -> Iterator[tuple[int, Any]]:
    for number, value in values:
        if type(value) is dict:
            if "known_share" in value and isinstance(value.get("columns"), dict):
                value = value["columns"]
            elif "annotations" in value and isinstance(value.get("data"), dict):
                value = _task(value, f"{name}:{number}")
                if not value["label"] and options.labelled is not False:
                    summary.skip(UNLABELLED, f"{name}:{number}")
                    continue
        yield number, value


def _task(task: dict[str, Any], place: str) -> dict[str, Any]:
    """The annotators' choice is the label, whatever label the imported data had."""
    try:
        answers = {
            tuple(sorted(c for part in one["result"] for c in part["value"].get("choices", ())))
            for one in task["annotations"]
            if not one.get("was_cancelled")
        } - {()}
    except (TypeError, KeyError, AttributeError):
        raise CorpusError(f"{place}: these annotations are not in Label Studio's form") from None
    if len(answers) > 1:
        listed = " and ".join(sorted("+".join(map(str, answer)) for answer in answers))
        raise CorpusError(f"{place}: the annotations disagree ({listed}): keep one of them")
    data = {key: cell for key, cell in task["data"].items() if role_of(key) != "label"}
    return {"id": task.get("id"), **data, "label": list(answers.pop()) if answers else None}
