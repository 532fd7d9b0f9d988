"""Train and classify on a Dask cluster."""

from __future__ import annotations

import logging
import math
import pickle
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Cluster, Held, MaxentError, require

_LOOPBACK = "127.0.0.1"
_LEAST_MEMORY = 300e6  # a worker's libraries take nearly half of this
_WAIT_SECONDS = 60  # for the first worker of a cluster


@hookimpl
def maxent_tc_services() -> dict[str, Callable[..., Any]]:
    return {"cluster": connect}


def _library(module: str) -> Any:
    return require(module, install="distributed", extra="dask")


@contextmanager
def connect(where: object) -> Iterator[Cluster]:
    """A client that the caller gave stays open. Whatever is started here is stopped here."""
    distributed, config = _library("distributed"), _library("dask.config")
    with ExitStack() as stack:
        folder = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="maxent_tc-", dir=config.get("temporary-directory"))
        )
        # Weights are sent inside tasks, because Dask cannot make a scattered value again.
        stack.enter_context(config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
        if isinstance(where, distributed.Client):
            client = where
        elif not isinstance(where, str) or not re.fullmatch(r"local(:.*)?|.+:\d+", where):
            raise MaxentError(
                "a cluster is 'local', a scheduler's address such as tcp://HOST:8786, or a Dask "
                f"Client, not {where!r:.60}"
            )
        else:
            is_local = where.partition(":")[0] == "local"
            target = stack.enter_context(_local(where, folder)) if is_local else where
            try:
                client = stack.enter_context(distributed.Client(target, set_as_default=False))
            except (OSError, ValueError) as error:
                raise MaxentError(f"cannot reach the cluster {where}: {error}") from error
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError as error:
            raise MaxentError(f"the cluster has no workers: {error}") from error
        try:
            yield _Dask(client, folder)
        except distributed.KilledWorker as error:
            raise MaxentError(
                "one task ended several workers in turn, most likely for want of memory: "
                "give each worker more, as in local:2:4GB"
            ) from error


def _local(where: str, folder: str) -> Any:
    advice = f"cannot start {where!r}: give the workers and the memory of each, as in local:4:2GB"
    if not (found := re.fullmatch(r"local(?::([1-9]\d*)(?::(\d.*))?)?", where)):
        raise MaxentError(advice)
    workers, memory = found.groups()
    try:
        limit = _library("dask.utils").parse_bytes(memory) if memory else 0
    except ValueError:
        raise MaxentError(advice) from None
    if memory and limit < _LEAST_MEMORY:
        raise MaxentError(f"a worker needs {_LEAST_MEMORY / 1e6:.0f}MB at least, not {memory}")
    return _library("distributed").LocalCluster(
        n_workers=workers and int(workers),
        threads_per_worker=1,
        memory_limit=limit or "auto",
        host=_LOOPBACK,
        dashboard_address=None,
        # With no dashboard the scheduler still serves its health pages, by default to everyone.
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
        local_directory=folder,
        silence_logs=logging.CRITICAL,  # faults arrive as exceptions; the log is noisy at the end
    )


def _run(call: bytes, *held: bytes) -> bytes:
    """Values are kept as bytes, so Dask knows their size when it spills, and none can change."""
    function, arguments, places = pickle.loads(call)
    try:
        for place, value in zip(places, held, strict=True):
            arguments[place] = _value(value)
        result = function(*arguments)
    except MaxentError as error:  # a user's mistake, which Dask would log with a traceback
        result = error
    return pickle.dumps(result, pickle.HIGHEST_PROTOCOL)


def _value(kept: bytes) -> Any:
    if isinstance(value := pickle.loads(kept), MaxentError):
        raise value
    return value


class _Dask:
    def __init__(self, client: Any, folder: str) -> None:
        self._client, self.folder = client, folder
        self._future, self._dumps = _library("distributed").Future, _library("cloudpickle").dumps
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        self.workers: int = sum(worker["nthreads"] for worker in workers)
        self.memory: float = min(
            (worker["memory_limit"] or math.inf) / worker["nthreads"] for worker in workers
        )

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Held:
        held = {n: each for n, each in enumerate(arguments) if isinstance(each, self._future)}
        given = [None if n in held else each for n, each in enumerate(arguments)]
        near = {}
        if 0 in held and held[0].done() and (at := self._client.who_has([held[0]])[held[0].key]):
            near = {"workers": list(at), "allow_other_workers": True}
        call = self._dumps((function, given, list(held)))
        return self._client.submit(_run, call, *held.values(), pure=False, **near)

    def gather(self, held: Iterable[Held], /) -> Iterator[Any]:
        waiting: deque[Any] = deque()
        for future in held:
            waiting.append(future)
            if len(waiting) > self.workers:
                yield _value(waiting.popleft().result())
        while waiting:
            yield _value(waiting.popleft().result())
