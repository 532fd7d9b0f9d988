"""The Chinese stopwords of the stopwords-iso project."""

from collections.abc import Callable, Iterable

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import require


def _chinese() -> Iterable[str]:
    library = require("stopwordsiso", install="stopwordsiso", extra="stopwordsiso")
    return sorted(library.stopwords("zh"))


@hookimpl
def maxent_tc_stopword_lists() -> dict[str, Callable[[], Iterable[str]]]:
    return {"stopwordsiso": _chinese}
