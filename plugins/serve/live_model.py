"""Keep a warm model in memory, and follow its file."""

from __future__ import annotations

import hashlib
import logging
import math
import os
import threading
from collections import deque
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from maxent_tc import Classifier, Document, MaxentError, load
from maxent_tc.plugin import DriftWatch, Outcome, category_term, fastest, is_flag, printable

log = logging.getLogger("maxent_tc.serve")

_POLL_SECONDS = 0.25
_RECENT_TEXTS = 1000
_WARM_UP = "中文 text 123。"  # the same in Simplified and Traditional characters


class State(NamedTuple):
    model: Classifier
    sha256: str
    watch: DriftWatch
    recent: deque[Outcome]  # how its latest texts were answered, and nothing of the texts
    values: Mapping[str, list[str]]  # that it knows of each category
    flags: frozenset[str]  # the terms that stand for those values
    problem: str | None = None  # why the file on disk is not the model in use


class LiveModel:
    """`state` is replaced whole, so a request that reads it once keeps one model throughout."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).absolute()  # not resolved: a link may be pointed elsewhere
        self._seen: tuple[int, ...] | None = self._stamp()
        self._stopping: threading.Event | None = None
        self.state = _warmed(self._path)

    def watch(self) -> None:
        if self._stopping is None:
            self._stopping = threading.Event()
            threading.Thread(target=self._poll, args=[self._stopping], daemon=True).start()

    def stop(self) -> None:
        if self._stopping:
            self._stopping.set()
            self._stopping = None

    def _stamp(self) -> tuple[int, ...]:
        found = self._path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns

    def _poll(self, stopping: threading.Event) -> None:
        while not stopping.wait(_POLL_SECONDS):
            try:
                # Stamped before it is read, so a file that is still growing is read again.
                if (stamp := self._stamp()) != self._seen:
                    self._seen = stamp
                    self.state = _warmed(self._path)
                    log.info("Took up a new model, with SHA-256 %s", self.state.sha256)
            except OSError as error:
                self._seen = None  # this may pass while the file stays the same
                self._keep_old(f"the model's file cannot be read: {error.strerror}")
            except MaxentError as error:
                self._keep_old(str(error))
            except Exception as error:
                self._keep_old(f"the model's file failed to load: {type(error).__name__}")

    def _keep_old(self, problem: str) -> None:
        if problem != self.state.problem:
            log.warning("Kept the old model: %s", printable(problem))
            self.state = self.state._replace(problem=problem)


def _warmed(path: Path) -> State:
    """A model does much on first use. Take every route once, so that no request pays for that."""
    data = path.read_bytes()
    # Naming the backend starts it now. "auto" would do that during some later request.
    model = load(data, fastest(math.inf).NAME).with_text_labels()
    short, long = (
        Document(
            text,
            fields=dict.fromkeys(model.fields, text),
            categories=dict.fromkeys(model.categories, _WARM_UP),
        )
        for text in (_WARM_UP, _WARM_UP * 100)
    )
    model.explain(short)
    model.classify(long)
    list(model.classify_many([short, long]))
    terms = list(filter(is_flag, model.parameters.vocabulary.terms)) if model.categories else []
    values = {}
    for name in model.categories:
        start = category_term((name, "?"))[:-1]
        own = (term[len(start) :].partition(" & ")[0] for term in terms if term.startswith(start))
        values[name] = sorted(set(own))
    # A value may be known only together with another flag, and may itself hold an ampersand.
    flags = frozenset(
        start for term in terms for start in accumulate(term.split(" & "), "{} & {}".format)
    )
    recent = deque[Outcome](maxlen=_RECENT_TEXTS)
    return State(model, hashlib.sha256(data).hexdigest(), DriftWatch(model), recent, values, flags)
