"""What a user can say about how to read a corpus."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import IO, Any

from ..errors import CorpusError

ROLES = ("label", "title", "body", "id", "weight")
# The roles that several columns can have. Each column's is the kind, a space and its number.
FIELD, CATEGORY, LABEL = "field", "category", "label"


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
    label_separator: str | None = None  # between the labels in one cell
    multi_label: bool = False  # every document has a list of labels, and an empty cell is none
    level_separator: str | None = None  # joins the levels of a path into one label
    guesses: bool = False  # in results of classify, keep the model's answers beside the columns
    # By name, or by number from 1.
    label_column: str | int | Sequence[str | int] | None = None
    title_column: str | int | None = None
    body_column: str | int | Sequence[str | int] | None = None  # the body, then further fields
    category_column: str | int | Sequence[str | int] | None = None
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
        self._settle_labels()
        for option in ("label_column", "body_column", "category_column"):
            self._settle_columns(option)
        try:
            if self.encoding is not None:
                "".encode(self.encoding)  # refuses codecs that are not for text, too
                codecs.getincrementaldecoder(self.encoding)
        except (LookupError, ValueError):
            raise CorpusError(
                f"unknown encoding {self.encoding!r}: try utf-8, gb18030, big5 or utf-16"
            ) from None

    def _settle_labels(self) -> None:
        if (separator := self.label_separator) is not None:
            if not isinstance(separator, str) or not separator:
                raise CorpusError(f"a label separator is some text, such as |, not {separator!r}")
            if self.whole_labels:
                raise CorpusError(
                    "--label-separator splits labels and --whole-labels keeps them whole: "
                    "give one of them"
                )
            separator = separator.replace("\\t", "\t").replace("\\n", "\n")
            object.__setattr__(self, "label_separator", separator)
        if self.labelled is False and self.wants_lists():
            raise CorpusError(
                "labelled=False reads no labels: give no label_separator or multi_label"
            )

    def _settle_columns(self, option: str) -> None:
        """Several columns become a tuple, and a list of one becomes that one."""
        given = getattr(self, option)
        if isinstance(given, set | frozenset):
            raise CorpusError(f"{option} takes a list, as a set has no order")
        names = _listed(given)
        if "" in names and (len(names) > 1 or option == "category_column"):
            raise CorpusError(f"{flag(option)} needs a column's name or number, not ''")
        object.__setattr__(self, option, names if len(names) > 1 else next(iter(names), None))

    def wants_lists(self) -> bool:
        """Whether even a single label is read as a list."""
        return bool(self.multi_label or self.label_separator)

    def columns(self) -> dict[str, str]:
        """The columns that were named, by role."""
        bodies, labels = _listed(self.body_column), _listed(self.label_column)
        given = {role: getattr(self, f"{role}_column") for role in ROLES}
        given |= {"body": next(iter(bodies), None), "label": next(iter(labels), None)}
        given["body"] = self.rest_of_line() or given["body"]
        more = {FIELD: bodies[1:], CATEGORY: _listed(self.category_column), LABEL: labels[1:]}
        for kind, names in more.items():
            given |= {f"{kind} {number}": name for number, name in enumerate(names, 1)}
        return {role: str(name) for role, name in given.items() if name is not None}

    def rest_of_line(self) -> int | None:
        """3 for the body column "3-", which runs from there to the end of the line, as in cut."""
        found = re.fullmatch("([1-9][0-9]{0,3})-", str(self.body_column))
        return int(found[1]) if found else None

    def expected_columns(self) -> dict[str, str]:
        """By role, the columns to take if a table has them."""
        return {}

    def remembered(self, key: str) -> str | None:
        """From the table that a model was trained on, such as its "sheet" or its "width"."""
        return None

    def for_some_formats(self) -> set[str]:
        """The options given that only some kinds of file can honour."""
        given = {field.name for field in fields(self) if getattr(self, field.name) != field.default}
        if self.rest_of_line():
            given.add(f"body_column {self.body_column}")
        return given - {
            "labelled",
            "encoding",
            "format",
            "whole_labels",
            "label_separator",
            "multi_label",
            "level_separator",
            "guesses",
            "expected",
            "memory",
        }


@dataclass(frozen=True)
class ModelReadOptions(ReadOptions):
    """For documents that a model is to classify."""

    expected: tuple[tuple[str, str], ...] = ()  # its fields and categories, as (kind, name)
    memory: tuple[tuple[str, str], ...] = ()  # the items of its `columns`

    def remembered(self, key: str) -> str | None:
        return dict(self.memory).get(key)

    def expected_columns(self) -> dict[str, str]:
        given = self.columns()
        own = {
            role: name
            for role, name in self.memory
            if kind_of(role) in ROLES and kind_of(role) not in given
        }
        first = len(given) + 1  # so that no role is that of a named column
        return own | {f"{kind} {n}": name for n, (kind, name) in enumerate(self.expected, first)}


def _listed(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def kind_of(role: str) -> str:
    return role.partition(" ")[0]


def column_option(role: str) -> str:
    return "body_column" if kind_of(role) == FIELD else f"{kind_of(role)}_column"


# From plugins, by extension. It yields rows of cells with a header first, mappings or Documents.
Reader = Callable[[IO[bytes], ReadOptions], Iterable[Any]]


def flag(option: str) -> str:
    """An option as messages name it. The API's spelling follows from it."""
    return "--no-titles" if option == "titles" else "--" + option.replace("_", "-")
