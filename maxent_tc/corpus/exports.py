"""Adapters that turn a tool's JSON records into plain rows. Each knows its tool by their shape."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import CorpusError
from .columns import ANNOTATED, in_column, role_of
from .label_cells import NOT_LABELLED
from .options import ReadOptions

Fields = dict[str, Any]
_KEYS = frozenset({"rasa_nlu_data", "known_share", "annotations", "completions", "Comments"})
_DONE = {"annotations", "completions"}  # Label Studio's name for them, and its name before 1.0
_QUESTIONS = ("choices", "taxonomy")  # Label Studio's kinds that label a whole text


def plain_rows(
    values: Iterator[tuple[int, Any]], name: str, options: ReadOptions
) -> Iterator[tuple[int, Any]]:
    studio = _LabelStudio(options)
    for number, value in values:
        if type(value) is not dict or _KEYS.isdisjoint(value):
            yield number, value
            continue
        place = f"{name}:{number}"
        try:
            if "rasa_nlu_data" in value:
                yield from enumerate(value["rasa_nlu_data"]["common_examples"], 1)
            elif "known_share" in value and isinstance(value.get("columns"), dict):
                answer = {"predicted_label": value.get("labels", value["label"])}  # our own results
                answer |= {"top": value["top"]} if "top" in value and value["known_share"] else {}
                yield number, value["columns"] | (answer if options.guesses else {})
            elif "known_share" in value and "body" not in map(role_of, value):
                raise CorpusError(
                    f"{place}: these results lack their texts: use classify -o FILE.jsonl"
                )
            elif isinstance(value.get("data"), dict) and value.keys() & _DONE:
                yield number, studio.row(value, place)
            else:
                yield number, _doccano(value, place, options)
        except (TypeError, KeyError, AttributeError):
            raise CorpusError(
                f"{place}: these annotations are not in Label Studio's form, doccano's or Rasa's"
            ) from None
    studio.check(name)


def _agreed(answers: list[list[Any]], place: str, column: str) -> list[Any]:
    """Each annotator's labels."""
    different = {json.dumps(sorted(own), ensure_ascii=False): own for own in answers}
    if len(different) > 1:
        listed = " and ".join(
            sorted("+".join(map(str, own)) or "none" for own in different.values())
        )
        error = CorpusError(f"{place}: the annotations disagree ({listed}): keep one of them")
        raise in_column(error, column)
    return answers[0]


def annotation_column(names: Sequence[str]) -> int | None:
    """Label Studio's CSV and JSON-MIN have a row for each annotation, and one with this cell blank
    for each task that has none."""
    return names.index("annotation_id") if {"annotation_id", "annotator"} <= {*names} else None


def _is_question(part: Fields) -> bool:
    value = part.get("value", {})  # a relation has none
    return bool(value.keys() & _QUESTIONS) and "start" not in value  # or it is about one span


class _LabelStudio:
    """A task's `data` has the user's own columns. Each result's `from_name` names its question."""

    def __init__(self, options: ReadOptions) -> None:
        self.options, self.given = options, options.columns().get("label")
        self.questions: dict[str, None] = {}  # all those met so far
        self.found_given = False

    def row(self, task: Fields, place: str) -> Fields:
        row = {"id": task.get("id"), **task["data"]}
        if self.options.labelled is False:
            return row
        every = task[min(task.keys() & _DONE)]
        done = [
            own["result"] for own in every if not (own.get("was_cancelled") or own.get("skipped"))
        ]
        results = [[part for part in own if _is_question(part)] for own in done]
        self.questions |= {part.get("from_name", ""): None for own in results for part in own}
        wanted = self.given or self.options.remembered("label")
        self.found_given |= wanted in self.questions or wanted in row
        if self.given in row and self.given not in self.questions:
            return row
        if wanted not in self.questions and not self.given:
            wanted = next(iter(self.questions), "")
            if len(self.questions) > 1:
                self._refuse(f"{place}: the annotations answer several questions")
        answers = [
            [
                label
                for part in own
                if part.get("from_name", "") == wanted
                for kind in _QUESTIONS
                for label in part["value"].get(kind, ())
            ]
            for own in results
        ]
        answers = answers if self.options.multi_label else list(filter(None, answers))
        chosen = {"choices": _agreed(answers, place, wanted or "annotations")} if answers else None
        return row | {self.given or ANNOTATED: chosen or NOT_LABELLED}

    def check(self, name: str) -> None:
        if self.given and self.questions and not self.found_given:
            self._refuse(f"{name} has no question or column {self.given!r}")

    def _refuse(self, cause: str) -> None:
        choices = " or ".join(f"--label-column {question}" for question in self.questions)
        raise CorpusError(f"{cause}: choose one with {choices}")


def _doccano(record: Fields, place: str, options: ReadOptions) -> Fields:
    """Its labels are always a list, and an empty one is most often a text that nobody reached."""
    column = "cats" if "cats" in record else "label"  # the first, in a project that has spans too
    if "Comments" in record and isinstance(record.get(column), list):
        answers = [record[column]]
    elif isinstance(given := record.get("annotations"), list) and "text" in record:
        if not all(isinstance(own, dict) and own.keys() >= {"label", "user"} for own in given):
            return record
        if any("start_offset" in own for own in given):  # spans, and no label of the whole text
            return record
        users = dict.fromkeys(own["user"] for own in given)
        answers = [[own["label"] for own in given if own["user"] == user] for user in users]
        column = "annotations"
    else:
        return record
    if options.labelled is False:
        return record
    labels = _agreed(answers, place, column) if answers else []
    return record | {column: {"choices": labels} if labels else None}
