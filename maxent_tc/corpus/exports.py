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
                value = _task(value, f"{name}:{number}", options.multi_label)
                if value["label"] is None and options.labelled is not False:
                    summary.skip(UNLABELLED, f"{name}:{number}")
                    continue
        yield number, value


def _task(task: dict[str, Any], place: str, may_have_none: bool) -> dict[str, Any]:
    """The annotators' choice is the label, whatever label the imported data had."""
    try:
        answers = {
            tuple(sorted(c for part in one["result"] for c in part["value"].get("choices", ())))
            for one in task["annotations"]
            if not one.get("was_cancelled")
        } - (set() if may_have_none else {()})
    except (TypeError, KeyError, AttributeError):
        raise CorpusError(f"{place}: these annotations are not in Label Studio's form") from None
    if len(answers) > 1:
        listed = " and ".join(sorted("+".join(map(str, answer)) or "none" for answer in answers))
        raise CorpusError(f"{place}: the annotations disagree ({listed}): keep one of them")
    data = {key: cell for key, cell in task["data"].items() if role_of(key) != "label"}
    chosen = list(answers.pop()) if answers else None
    label = chosen[0] if chosen and len(chosen) == 1 else chosen  # one choice is a list there too
    return {"id": task.get("id"), **data, "label": label}
