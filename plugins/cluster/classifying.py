"""Classify on the workers. The caller reads and writes, so they need no files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from maxent_tc import Classifier, Document, Prediction, load
from maxent_tc.plugin import Cluster, batches

from .tasks import warning_once, with_warnings

_BATCHES_IN_A_TASK = 16  # enough to pay for unpacking the model


def classify(
    cluster: Cluster,
    model: Classifier,
    documents: Iterable[Document],
    backend: str,
    threshold: float | None,
) -> Iterator[Prediction]:
    stream, shared = batches(documents), cluster.submit(bytes, model.to_bytes())
    tasks = iter(lambda: list(chain.from_iterable(islice(stream, _BATCHES_IN_A_TASK))), [])
    found = (
        cluster.submit(with_warnings, _classify, task, shared, backend, threshold) for task in tasks
    )
    return chain.from_iterable(warning_once(cluster.gather(found)))


def _classify(
    documents: list[Document], model: bytes, backend: str, threshold: float | None
) -> list[Prediction]:
    return list(load(model, backend).classify_many(documents, threshold=threshold))
