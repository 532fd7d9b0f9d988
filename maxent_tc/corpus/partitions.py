"""Folders of Parquet files, as Spark, Hive, pandas and Polars write them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import CorpusError
from .layout import extension_of, is_about_the_corpus

_NULL = "__HIVE_DEFAULT_PARTITION__"
# Such a table keeps its deleted and replaced rows in its files. Only its log tells which are live.
_LOGS = {"_delta_log": "a Delta Lake", ".hoodie": "a Hudi"}


class Partitioned(NamedTuple):
    name: str  # of the folder
    files: list[str]

    def keys_of(self, file: str) -> dict[str, str | None]:
        """The columns that the names of its key=value folders hold. As text, so 007 stays 007."""
        from urllib.parse import unquote

        folders = os.path.relpath(file, self.name).split(os.sep)[:-1]
        pairs = (folder.split("=", 1) for folder in folders)
        return {unquote(key): None if value == _NULL else unquote(value) for key, value in pairs}


def partitioned(path: str) -> Partitioned | None:
    """If this is a folder of Parquet files in key=value folders."""
    if not os.path.isdir(path):
        return None
    for table in _with_tables_above(os.path.abspath(path)):
        refuse_logged_table([(name,) for name in _LOGS if os.path.isdir(f"{table}/{name}")], table)
    found, has_keys = [], False
    for folder, folders, files in os.walk(path):
        folders[:] = [name for name in sorted(folders) if not name.startswith(("_", "."))]
        data = [n for n in files if not (n.startswith(("_", ".")) or is_about_the_corpus(n))]
        if not all("=" in name for name in folders) or {*map(extension_of, data)} - {"parquet"}:
            return None
        found += [os.path.join(folder, name) for name in sorted(data)]
        has_keys = has_keys or bool(folders)
    return Partitioned(path, found) if has_keys else None


def _with_tables_above(folder: str) -> Iterator[str]:
    """One partition has its log in the folder of the whole table."""
    yield folder
    while "=" in os.path.basename(folder):
        yield (folder := os.path.dirname(folder))


def refuse_logged_table(paths: Iterable[tuple[str, ...]], name: str) -> None:
    for parts in paths:
        kind = next((_LOGS[part] for part in parts if part in _LOGS), None)
        if parts[-1].endswith(".metadata.json") and parts[-2:-1] == ("metadata",):
            kind = "an Iceberg"
        if kind:
            raise CorpusError(
                f"{name} holds {kind} table, whose files still have the rows that were deleted or "
                "replaced: read it with its own library, and save it as one Parquet or CSV file"
            )
