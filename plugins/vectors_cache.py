"""Keep the table of term vectors on disk, because deriving it takes seconds or minutes."""

from __future__ import annotations

import contextlib
import hashlib
import os
from pathlib import Path

import numpy as np
import platformdirs

from maxent_tc.plugin import CHARACTERS, Extractor, replacing

from .vectors_table import Table

VERSION = 2  # raise it whenever the same source would give another table
# Normalisers have no names here, so they are also told apart by what they do to these words.
_PROBES = ("Word", "ＷＯＲＤ", "Café", "臺灣軟體", "台湾软件", "一二三", "\uf900")


def location(source: str, reader: str, extractor: Extractor) -> Path:
    path = Path(source).resolve()
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    key = (
        VERSION,
        reader,
        [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files],
        extractor.segmenter is CHARACTERS,
        [
            [getattr(each.apply, name, "") for name in ("__module__", "__qualname__")]
            for each in extractor.normalisers
        ],
        [extractor.normalise(word) for word in _PROBES],
    )
    folder = os.environ.get("MAXENT_TC_CACHE") or platformdirs.user_cache_dir("maxent_tc", False)
    return Path(folder, f"vectors-{hashlib.sha256(ascii(key).encode()).hexdigest()[:24]}.npz")


def load(path: Path) -> Table | None:
    try:
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
            terms = arrays["terms"].tobytes().decode().split("\n")
            frequencies, vectors = arrays["frequencies"].tolist(), arrays["vectors"]
        return Table(terms, frequencies, vectors.shape[1], vectors)
    except Exception:  # missing, or damaged in any way: the archive has checksums
        return None


def save(path: Path, table: Table) -> None:
    terms = np.frombuffer("\n".join(table.terms).encode(), np.uint8)
    with contextlib.suppress(OSError):  # without a cache, the next run is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, keep=False) as file:
            np.savez(file, terms=terms, frequencies=table.frequencies, vectors=table.vectors)
