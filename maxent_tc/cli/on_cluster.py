"""--cluster, for train and classify."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator

from ..classifier import Classifier
from ..document import Document
from ..prediction import Prediction
from ..support import registry
from ..support.cluster import connect


def add_cluster_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cluster",
        metavar="WHERE",
        help="work on Dask: local, local:WORKERS, local:WORKERS:MEMORY or a scheduler's address",
    )


def classify_on_cluster(
    arguments: argparse.Namespace, model: Classifier, documents: Iterable[Document]
) -> Iterator[Prediction]:
    model.classify_many((), threshold=arguments.threshold)  # refuses a wrong one at once
    with connect(arguments.cluster) as cluster:
        classify = registry.service("cluster-classifying")
        yield from classify(cluster, model, documents, arguments.backend, arguments.threshold)
