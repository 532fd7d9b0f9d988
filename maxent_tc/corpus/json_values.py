"""The records of a JSON or JSONL file, streamed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ..errors import CorpusError
from ..support import limits
from .columns import role_of
from .decoding import lines_of, too_long, whole

Values = Iterator[tuple[int, Any]]  # each with its line, or its place in a list
_DECODER = json.JSONDecoder(strict=False)  # takes a raw tab or line break inside a string


def json_values(chunks: Iterator[str], name: str) -> Values:
    start = next((chunk for chunk in chunks if chunk.strip()), "")
    first_line = start.lstrip().partition("\n")[0].strip()
    if first_line.startswith("["):
        return _items(start.lstrip()[1:], chunks, name)
    chunks = chain([start], chunks)
    if re.match(r'\{\s*$|\{\s*"[^"]*"\s*:\s*\[\s*(\{|$)', first_line) or first_line.endswith(","):
        return _wrapped(whole(chunks, name, limits.WHOLE_FILE_BYTES), name)
    return _one_a_line(lines_of(chunks, name), name)


def _invalid(place: str, error: Exception) -> CorpusError:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
    return CorpusError(f"{place}: not valid JSON: {getattr(error, 'msg', cause)}")


def _one_a_line(lines: Iterable[str], name: str) -> Values:
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _invalid(f"{name}:{number}", error) from error


def _wrapped(text: str, name: str) -> Values:
    """Objects spread over lines: records, or one with the list of them, as in {"data": [...]}."""
    position, values = len(text) - len(text.lstrip()), []
    while position < len(text):
        try:
            value, end = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise _invalid(f"{name}:{getattr(error, 'lineno', 1)}", error) from error
        values.append(value)
        position = _after_gap(text, end)
    if len(values) == 1 and isinstance(values[0], dict) and not _is_record(values[0]):
        lists = [v for v in values[0].values() if v and isinstance(v, list) and type(v[0]) is dict]
        values = lists[0] if len(lists) == 1 else values
    return enumerate(values, 1)


def _is_record(value: dict[str, Any]) -> bool:
    has_text = any(role_of(k) == "body" and isinstance(v, str) for k, v in value.items())
    return has_text or isinstance(value.get("data"), dict)


def _after_gap(text: str, position: int) -> int:
    gap = re.compile(r"[\s,]*").match(text, position)
    return gap.end() if gap else position


def _items(text: str, chunks: Iterator[str], name: str) -> Values:
    """The items of a list whose opening bracket has been read."""
    number, position = 1, 0
    while True:
        position = _after_gap(text, position)
        if text.startswith("]", position):
            if text[position + 1 :].strip() or any(map(str.strip, chunks)):
                raise CorpusError(
                    f"{name}: more follows the end of the list; a record is an object"
                )
            return
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            # The item may only be incomplete. Doubling what we hold keeps the retries few.
            text, position = text[position:], 0
            held = len(text)
            for chunk in chunks:
                text += chunk
                if len(text) > 2 * held:
                    break
            if len(text) == held:
                raise _invalid(f"{name}, item {number}", error) from error
            if held > limits.RECORD_CHARACTERS:
                raise too_long(f"{name}, item {number} is not valid JSON, or it") from error
            continue
        yield number, value
        number += 1
