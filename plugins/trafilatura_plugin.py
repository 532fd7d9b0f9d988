"""The `trafilatura` extractor: the title and article of a web page."""

from __future__ import annotations

import functools
import logging
import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import require, warn

_LOGGING_PACKAGES = ("trafilatura", "htmldate", "courlan")
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
_may_log = ContextVar("may_log", default=True)


@functools.cache
def _library() -> Any:
    trafilatura = require("trafilatura", install="trafilatura", extra="web")
    # Quiet during our calls only: the application may use trafilatura too.
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _LOGGING_PACKAGES:
            logging.getLogger(name).addFilter(lambda _: _may_log.get())
    return trafilatura


def extract(page: str) -> tuple[str, str]:
    trafilatura = _library()
    page = re.sub(_NOT_IN_XML, "", page)
    if not re.search(r"(?i)<html[\s>]", page):  # it refuses a fragment
        page = f"<html>{page}</html>"
    before = _may_log.set(False)
    try:
        title = trafilatura.extract_metadata(page, extensive=False).title or ""
        body = trafilatura.extract(page, include_comments=False) or ""
    finally:
        _may_log.reset(before)
    first, _, rest = body.partition("\n")
    if first.strip() == title:
        body = rest
    if not body:
        warn("trafilatura found no article in a page, so its body is empty")
    return title, body


@hookimpl
def maxent_tc_extractors() -> dict[str, Callable[[str], tuple[str, str]]]:
    return {"trafilatura": extract}
