"""Read corpora: a folder each, with `train` and `test` files or with `fold*` files."""

import json
import lzma
import random
from pathlib import Path
from typing import NamedTuple

from maxent_tc import Document


class Split(NamedTuple):
    train: tuple[Path, ...]
    test: tuple[Path, ...]


def splits_of(folder):
    train, test, folds = (
        tuple(sorted(folder.glob(f"{stem}.jsonl*"))) for stem in ("train", "test", "fold*")
    )
    if train and test:
        return [Split(train, test)]
    if len(folds) < 2:
        return []
    return [Split(tuple(other for other in folds if other != fold), (fold,)) for fold in folds]


def rows_of(path):
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        yield from (json.loads(line) for line in file if line.strip())


def find_corpora(root, only=None):
    """The name and splits of each corpus that has one label for a document."""
    found = {
        folder.name: splits
        for folder in sorted(root.glob("*"))
        if (splits := splits_of(folder)) and "labels" not in next(rows_of(splits[0].train[0]), {})
    }
    if missing := [name for name in only or () if name not in found]:
        raise SystemExit(f"{root} has no single-label corpus named {', '.join(missing)}")
    if not found:
        raise SystemExit(f"{root} has no folder with train and test files, or with folds")
    return {name: found[name] for name in only or found}


def read(paths):
    rows = (row for path in paths for row in rows_of(path))
    return [Document(row["body"], row.get("title") or "", row["label"]) for row in rows]


def write(documents, path):
    with open(path, "w", encoding="utf-8") as file:
        for d in documents:
            row = {"label": d.label, "title": d.title, "body": d.body}
            print(json.dumps(row, ensure_ascii=False), file=file)


def shuffled(items, seed=0):
    return random.Random(seed).sample(items, len(items))


def characters(documents):
    return sum(len(d.title) + len(d.body) for d in documents)


def sample(documents, most_documents, most_characters):
    """The same random sample for every contender."""
    chosen = []
    for document in shuffled(documents)[:most_documents]:
        chosen.append(document)
        most_characters -= characters([document])
        if most_characters <= 0:
            break
    return chosen
