"""--cluster, for train and classify."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..classifier import Classifier, load
from ..document import Document, batches
from ..prediction import Prediction
from ..support.cluster import connect, warn_once, with_warnings

_BATCHES_IN_A_TASK = 16  # enough to pay for unpacking the model


def add_cluster_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cluster",
        metavar="WHERE",
        help="work on Dask: local, local:WORKERS, local:WORKERS:MEMORY or a scheduler's address",
    )


def classify_on_cluster(
    arguments: argparse.Namespace, model: Classifier, documents: Iterable[Document]
) -> Iterator[Prediction]:
    """As `classify_many`. This process reads and writes, so workers need no files."""
    model.classify_many((), threshold=arguments.threshold)  # refuses a wrong one at once
    stream, told = batches(documents), set[str]()
    tasks = iter(lambda: list(chain.from_iterable(islice(stream, _BATCHES_IN_A_TASK))), [])
    with connect(arguments.cluster) as cluster:
        shared = cluster.submit(bytes, model.to_bytes())
        how = shared, arguments.backend, arguments.threshold
        found = (cluster.submit(with_warnings, _classify, task, *how) for task in tasks)
        for predictions, messages in cluster.gather(found):
            warn_once(messages, told)
            yield from predictions


def _classify(
    documents: list[Document], model: bytes, backend: str, threshold: float | None
) -> list[Prediction]:
    return list(load(model, backend).classify_many(documents, threshold=threshold))
