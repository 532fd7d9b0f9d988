"""The `trafilatura` article finder: the title and article of a web page."""

from __future__ import annotations

import functools
import logging
import re
import warnings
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
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about SOCKS proxies, which we never use
        trafilatura = require("trafilatura", install="trafilatura", extra="web")
    # Quiet during our calls only: the application may use trafilatura too.
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _LOGGING_PACKAGES:
            logging.getLogger(name).addFilter(lambda _: _may_log.get())
    return trafilatura


def _title(trafilatura: Any, page: str) -> str:
    tree = trafilatura.load_html(page)
    if tree is None:
        return ""
    declared = " ".join(tree.findtext(".//title", "").split())
    found: str = trafilatura.extract_metadata(tree, extensive=False).title or ""
    # It takes a lone <h1> for the title even when that is the site's name.
    is_headline = declared.startswith(found) or 2 * len(found) >= len(declared)
    return found if found and is_headline else declared


def extract(page: str) -> tuple[str, str]:
    trafilatura = _library()
    page = re.sub(_NOT_IN_XML, "", page)
    if not re.search(r"(?i)<html[\s>]", page):  # it refuses a fragment
        page = f"<html>{page}</html>"
    before = _may_log.set(False)
    try:
        title = _title(trafilatura, page)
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
