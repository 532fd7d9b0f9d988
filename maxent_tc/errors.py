"""Everything the library raises or warns about on purpose."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class MaxentError(ValueError):
    """A mistake that the user can correct. The message names the cause."""


class CorpusError(MaxentError):
    """Documents that cannot be read, or cannot be used as they are."""


class TooFewDocumentsError(MaxentError):
    """A test that reaches a precision, but on too few documents to show that it will hold."""


class RecipeError(MaxentError):
    """An option, or a combination of options, that has no meaning."""


class TemplateError(MaxentError):
    """A fault in a feature template, with its place."""

    def __init__(self, cause: str, line: int, column: int) -> None:
        super().__init__(cause, line, column)
        self.cause, self.line, self.column = cause, line, column

    def __str__(self) -> str:
        return f"template line {self.line}, column {self.column}: {self.cause}"


class ModelFileError(MaxentError):
    """A model file that is damaged, foreign or too new."""


class PluginError(MaxentError):
    """A plugin that is missing, lacks its library or clashes with another."""


class MissingLibraryError(PluginError):
    """A plugin's library is not installed: the one failure that may be passed over in silence."""


class MaxentWarning(UserWarning):
    """Something the user should know, which did not stop the work."""


# Our own packages, and those through which one part of ours calls another.
_INSIDE = tuple(
    f"{name}." for name in (__package__, "maxent_tc_plugins", "pluggy", "contextlib", "functools")
)
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def warn(message: str) -> None:
    """Issue a `MaxentWarning` that points at the caller's own code."""
    if (collected := _collected.get()) is not None:
        collected.append(message)
        return
    frame, level = sys._getframe(), 1
    while frame.f_back and f"{frame.f_globals.get('__name__')}.".startswith(_INSIDE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, MaxentWarning, stacklevel=level)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Put this thread's `warn` messages in a list. `catch_warnings` would take every thread's."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of an "unknown name" message: the nearest known name, or all of them."""
    import difflib

    by_lower_case = {option.lower(): option for option in sorted(known)}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    return "known: " + (", ".join(by_lower_case.values()) or "none")
