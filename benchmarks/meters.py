"""Measure time and memory, the same way for everyone. Memory needs Linux."""

import ctypes
import gc
import multiprocessing
import re
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

MOST_RUNS = 5
ENOUGH_SECONDS = 1.5


def say(*words):
    print(*words, file=sys.stderr, flush=True)


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def timed(function, *arguments, **options):
    """The seconds that a call takes, and its result."""
    gc.collect()
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def median_seconds(run, already=()):
    """`run` returns its seconds. Quick things are repeated, and slow things run once."""
    seconds, start = list(already), time.perf_counter() - sum(already)
    while not seconds or (
        len(seconds) < MOST_RUNS and time.perf_counter() - start < ENOUGH_SECONDS
    ):
        seconds.append(run())
    return statistics.median(seconds)


def _status(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_bytes():
    return _status("VmHWM")


def restart_peak():
    """Forget this process's earlier peak, and return the bytes resident now."""
    gc.collect()
    with suppress(AttributeError):  # glibc keeps freed pages, which would hide growth
        ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return _status("VmRSS")
