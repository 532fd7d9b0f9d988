"""Train and classify on a Dask cluster."""

from __future__ import annotations

import logging
import math
import os
import pickle
import pkgutil
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from maxent_tc import __version__
from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Cluster, Held, MaxentError, require

_LOOPBACK = "127.0.0.1"
_LEAST_MEMORY = 300e6  # a worker's libraries take nearly half of this
_WAIT_SECONDS = 60  # for the first worker of a cluster
_CHECK_SECONDS = 5  # while a result is awaited, between checks of the workers
_LATE_WORKERS = "A worker that joins without maxent_tc stops at its first task"


@hookimpl
def maxent_tc_services() -> dict[str, Callable[..., Any]]:
    return {"cluster": connect, "cluster-counting": _count, "cluster-classifying": _classify}


def _count(*arguments: Any) -> Any:
    from .cluster.dataset import count  # late, as it imports much of training

    return count(*arguments)


def _classify(*arguments: Any) -> Any:
    from .cluster.classifying import classify

    return classify(*arguments)


def _library(module: str) -> Any:
    return require(module, install="distributed", extra="dask")


@contextmanager
def connect(where: object) -> Iterator[Cluster]:
    """A client that the caller gave stays open. Whatever is started here is stopped here."""
    distributed, config = _library("distributed"), _library("dask.config")
    with ExitStack() as stack:
        folder = stack.enter_context(_temporary_folder(config.get("temporary-directory") or None))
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
        _check_scheduler(client)
        _check_workers(client)
        try:
            yield _Dask(client, folder)
        except distributed.KilledWorker as error:
            raise MaxentError(
                "one task ended several workers in turn, most likely for want of memory: "
                f"give each worker more, as in local:2:4GB. {_LATE_WORKERS}"
            ) from error


def _temporary_folder(parent: str | None) -> tempfile.TemporaryDirectory[str]:
    try:
        if parent:
            os.makedirs(parent, exist_ok=True)  # as Dask does
        return tempfile.TemporaryDirectory(prefix="maxent_tc-", dir=parent)
    except OSError as error:
        raise MaxentError(f"cannot write in Dask's temporary-directory: {error}") from error


def _local(where: str, folder: str) -> Any:
    advice = f"cannot start {where!r}: give the workers and the memory of each, as in local:4:2GB"
    if not (found := re.fullmatch(r"local(?::([1-9]\d*)(?::(\d.*))?)?", where)):
        raise MaxentError(advice)
    total, memory = _library("distributed.system").MEMORY_LIMIT, found[2]
    cores = _library("dask.system").CPU_COUNT
    workers = int(found[1] or max(min(cores, total // _LEAST_MEMORY), 1))
    try:
        # Dask's "auto" would divide the memory by the cores, however many workers there are.
        limit = _library("dask.utils").parse_bytes(memory) if memory else total // workers
    except ValueError:
        raise MaxentError(advice) from None
    if limit < _LEAST_MEMORY:
        raise MaxentError(
            f"a worker needs {_LEAST_MEMORY / 1e6:.0f}MB at least, and {where} gives each "
            f"{limit / 1e6:.0f}MB"
        )
    return _library("distributed").LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=limit,
        host=_LOOPBACK,
        dashboard_address=None,
        # With no dashboard the scheduler still serves its health pages, by default to everyone.
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
        local_directory=folder,
        silence_logs=logging.CRITICAL,  # faults arrive as exceptions; the log is noisy at the end
    )


# A call that needs only the standard library, so that any machine can answer it.
_ASK_VERSION = pkgutil.resolve_name, "maxent_tc:__version__"


def _check_scheduler(client: Any) -> None:
    """It unpickles every task too."""
    try:
        answer = client.run_on_scheduler(*_ASK_VERSION)
    except Exception as error:
        answer = error
    _require_version("the scheduler", answer)


def _check_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
    except _library("distributed").TimeoutError as error:
        raise MaxentError(
            f"the cluster has had no workers for {_WAIT_SECONDS} seconds. {_LATE_WORKERS}"
        ) from error
    for address, answer in client.run(*_ASK_VERSION, on_error="return").items():
        _require_version(f"the worker {address}", answer)


def _require_version(who: str, answer: object, wanted: str = __version__) -> None:
    """Any other error says nothing of the version: the worker may just have died."""
    lacks = isinstance(answer, ImportError | AttributeError)
    if lacks or (isinstance(answer, str) and answer != wanted):
        raise MaxentError(
            f"{who} has {'no maxent_tc' if lacks else f'maxent_tc {answer}'}: "
            f"install maxent_tc {wanted} on the scheduler and on every worker"
        )


def _run(call: bytes, version: str, *held: bytes) -> bytes:
    """Values are kept as bytes, so Dask knows their size when it spills, and none can change."""
    try:
        _require_version("a worker", __version__, version)  # it may have joined since the check
        function, arguments, places = pickle.loads(call)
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
        return self._client.submit(_run, call, __version__, *held.values(), pure=False, **near)

    def gather(self, held: Iterable[Held], /) -> Iterator[Any]:
        waiting: deque[Any] = deque()
        for future in held:
            waiting.append(future)
            if len(waiting) > self.workers:
                yield self._result(waiting.popleft())
        while waiting:
            yield self._result(waiting.popleft())

    def _result(self, future: Any) -> Any:
        """Dask would wait for ever if all the workers had gone."""
        while not future.done():
            try:
                future.exception(timeout=_CHECK_SECONDS)  # it only waits, and fetches no result
            except _library("distributed").TimeoutError:
                _check_workers(self._client)
        return _value(future.result())
