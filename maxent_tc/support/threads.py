"""Use a second core for work that lets go of the interpreter."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_WORKERS = 2  # more would only wait for the interpreter


def has_second_core() -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) > 1 and sys.platform not in ("emscripten", "wasi")  # those have no threads


def map_in_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, reading a few items ahead. The items are drawn in the caller's thread."""
    stream = iter(items)
    first = list(islice(stream, 2))
    if len(first) < 2 or not has_second_core():
        yield from map(function, chain(first, stream))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(_WORKERS) as pool:
        for item in chain(first, stream):
            pending.append(pool.submit(function, item))
            if len(pending) > _WORKERS + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
