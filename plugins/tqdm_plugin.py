"""Progress bars."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Progress, Reporter, require


@contextlib.contextmanager
def _bars() -> Iterator[Reporter]:
    tqdm = require("tqdm", install="tqdm").tqdm
    open_bars: dict[str, Any] = {}

    def close() -> None:
        while open_bars:
            open_bars.popitem()[1].close()

    def report(progress: Progress) -> None:
        if progress.stage not in open_bars:
            close()
            open_bars[progress.stage] = tqdm(desc=progress.stage, total=progress.total, leave=False)
        bar = open_bars[progress.stage]
        bar.set_postfix_str(progress.detail, refresh=False)
        bar.update(progress.done - bar.n)

    try:
        yield report
    finally:
        close()


@hookimpl
def maxent_tc_services() -> dict[str, Callable[[], Any]]:
    return {"progress": _bars}
