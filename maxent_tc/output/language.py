"""The language of what colleagues read: the report, a workbook's headings, the service's page."""

from __future__ import annotations

import locale
import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import Literal

from ..errors import MaxentError

Language = Literal["en", "zh"]

_TAG = re.compile(r"(en|zh)([-_][a-z0-9]+)*(\.[\w-]+)?(@\w+)?", re.IGNORECASE | re.ASCII)


def language_of(choice: str | None) -> Language:
    """The language that a name such as "zh", "zh-CN" or "en" stands for. None follows the locale,
    and gives English unless that is Chinese."""
    tag = _TAG.fullmatch(_locale_name() if choice is None else choice)
    if not tag and choice is not None:
        raise MaxentError(f"unknown language {choice!r}: give en for English or zh for Chinese")
    return "zh" if tag and tag[1].lower() == "zh" else "en"


def _locale_name() -> str:
    for variable in ("LC_ALL", "LC_MESSAGES", "LANG"):
        if name := os.environ.get(variable):
            return name
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return locale.setlocale(locale.LC_CTYPE)  # without a second argument, it only asks


def translator(
    language: str | None, chinese: Mapping[str, str] | None = None
) -> Callable[..., str]:
    """A function `say(english, *values, **named)` that formats a string in this language.
    A string that has no translation stays in English. `chinese` is a table of your own."""
    from ..data.chinese import CHINESE

    table = (chinese or CHINESE) if language_of(language) == "zh" else {}

    def say(english: str, /, *values: object, **named: object) -> str:
        return table.get(english, english).format(*values, **named)

    return say
