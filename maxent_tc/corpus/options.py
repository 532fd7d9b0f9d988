"""What a user can say about how to read a corpus."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import IO, Any

from ..errors import CorpusError

ROLES = ("label", "title", "body", "id", "weight")


@dataclass(frozen=True)
class ReadOptions:
    # True: every document needs a label. False: look for none. None: take them where they are.
    labelled: bool | None = None
    encoding: str | None = None
    format: str | None = None  # an extension such as "csv", where the file's own is no guide
    lines: bool = False  # each line of a text file is a document
    titles: bool = True  # look for a title in text and HTML files
    extractor: str | None = None  # the article finder for web pages
    sheet: str | None = None
    separator: str | None = None  # between the cells of a row: any string
    whole_labels: bool = False  # each label is one name, however it looks
    # By name, or by number from 1.
    label_column: str | int | None = None
    title_column: str | int | None = None
    body_column: str | int | None = None
    id_column: str | int | None = None
    weight_column: str | int | None = None

    def __post_init__(self) -> None:
        if self.separator is not None:
            if not isinstance(self.separator, str) or not re.fullmatch('[^"\r\n]+', self.separator):
                raise CorpusError(
                    f"a separator is some text with no quote or line break, not {self.separator!r}"
                )
            # A tab is hard to type in a shell.
            object.__setattr__(self, "separator", self.separator.replace("\\t", "\t"))
        try:
            if self.encoding is not None:
                "".encode(self.encoding)  # refuses codecs that are not for text, too
                codecs.getincrementaldecoder(self.encoding)
        except (LookupError, ValueError):
            raise CorpusError(
                f"unknown encoding {self.encoding!r}: try utf-8, gb18030, big5 or utf-16"
            ) from None

    def columns(self) -> dict[str, str]:
        """The columns that were named, by role."""
        given = {role: getattr(self, f"{role}_column") for role in ROLES}
        return {role: str(name) for role, name in given.items() if name is not None}

    def for_some_formats(self) -> set[str]:
        """The options given that only some kinds of file can honour."""
        given = {field.name for field in fields(self) if getattr(self, field.name) != field.default}
        return given - {"labelled", "encoding", "format", "whole_labels"}


# From plugins, by extension. It yields rows of cells with a header first, mappings or Documents.
Reader = Callable[[IO[bytes], ReadOptions], Iterable[Any]]


def flag(option: str) -> str:
    """An option as messages name it. The API's spelling follows from it."""
    return "--no-titles" if option == "titles" else "--" + option.replace("_", "-")
