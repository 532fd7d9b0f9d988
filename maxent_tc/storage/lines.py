"""A model's terms, kept as the one string that its file holds."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

_PART = 4096  # characters split at a time


class Lines(Sequence[str]):
    """Equal to a list of the text's lines, in a tenth of the memory until it is indexed."""

    def __init__(self, text: str) -> None:
        self._text, self._length = text, text.count("\n") + 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._parts())

    def _parts(self) -> Iterator[list[str]]:
        text, start = self._text, 0
        while (end := text.find("\n", start + _PART)) >= 0:
            yield text[start:end].split("\n")
            start = end + 1
        yield text[start:].split("\n")

    @functools.cached_property
    def _list(self) -> list[str]:
        return list(self)

    def __getitem__(self, index: Any) -> Any:
        return self._list[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Lines) and list(self) == list(other)
