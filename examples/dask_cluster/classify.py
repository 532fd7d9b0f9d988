"""Classify a large JSONL file on a Dask cluster. Prints one JSON line for each row, in order."""

import argparse
import json
import os
from contextlib import ExitStack

import dask.bag
from distributed import Client, LocalCluster

import maxent_tc


def classify_block(lines: list[str], model: maxent_tc.Classifier) -> list[str]:
    rows = [json.loads(line) for line in lines if line.strip()]
    documents = (maxent_tc.Document(body=row["body"], title=row.get("title", "")) for row in rows)
    return [
        json.dumps({"id": row.get("id"), "label": found.label, "probability": found.probability})
        for row, found in zip(rows, model.classify_many(documents), strict=True)
    ]


def classify_file(client: Client, model: maxent_tc.Classifier, path: str, block_size: str) -> None:
    shared = client.scatter(model, broadcast=True)  # sent to each worker once
    # Workers read their own blocks, so the text never passes through this process.
    lines = dask.bag.read_text(os.path.abspath(path), block_size, encoding="utf-8-sig")
    blocks = client.compute([dask.delayed(classify_block)(b, shared) for b in lines.to_delayed()])
    for block in blocks:
        for line in block.result():
            print(line)
        block.release()


def local_cluster(workers: int | None) -> LocalCluster:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health pages are always served
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("input", help='UTF-8 JSONL with "body", and perhaps "title" and "id"')
    parser.add_argument("--block-size", default="8MB", help="the text in one task")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, help="local processes; by default one for each core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a running cluster to use")
    arguments = parser.parse_args()
    model = maxent_tc.load(arguments.model)
    with ExitStack() as stack:
        cluster = arguments.scheduler or stack.enter_context(local_cluster(arguments.workers))
        client = stack.enter_context(Client(cluster))
        classify_file(client, model, arguments.input, arguments.block_size)


if __name__ == "__main__":  # worker processes import this file
    main()
