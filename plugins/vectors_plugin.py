"""The service behind `vectors=`, and the sources `spacy` and `word2vec`."""

from __future__ import annotations

from collections.abc import Callable

from maxent_tc import hooks
from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import (
    Extractor,
    PluginError,
    Progress,
    Reporter,
    TermVectors,
    VectorSource,
    require,
    sole_offer,
)

from .vectors_sources import SOURCES, unreadable

KIND = "vector source"
STAGE = "reading vectors"


def _find(name: str) -> tuple[VectorSource, str, str]:
    """The source that reads this name, the path behind the name, and the source's identity."""
    found = {
        kind: (offer.component, path, f"{kind} {offer.plugin} {offer.version}")
        for kind in sorted(hooks.collect(KIND))
        if (offer := sole_offer(KIND, kind)) and (path := offer.component.find(name))
    }
    # word2vec files have no fixed ending, so that source claims every file and must give way.
    kinds = [kind for kind in found if found[kind][0] not in SOURCES.values()] or list(found)
    if not kinds:
        raise unreadable(name, "it is not a file, or a spaCy pipeline's folder or installed name")
    if len(kinds) > 1:
        raise PluginError(f"the vector sources {' and '.join(kinds)} both claim {name!r}")
    return found[kinds[0]]


def term_vectors(name: str, extractor: Extractor, progress: Reporter) -> TermVectors:
    source, path, identity = _find(name)
    for library in ("numpy", "scipy", "platformdirs"):
        require(library, install=library, extra="vectors")
    from . import vectors_cache, vectors_table

    cached = vectors_cache.location(path, identity, extractor)
    table = vectors_cache.load(cached)
    if table is None:
        progress(Progress(STAGE, 0, 3))
        words = source.read(path)
        progress(Progress(STAGE, 1, 3))
        table = vectors_table.derive(name, words, extractor)
        progress(Progress(STAGE, 2, 3))
        vectors_cache.save(cached, table)
        progress(Progress(STAGE, 3, 3))
    return table


@hookimpl
def maxent_tc_vector_sources() -> dict[str, VectorSource]:
    return SOURCES


@hookimpl
def maxent_tc_services() -> dict[str, Callable[..., TermVectors]]:
    return {"term-vectors": term_vectors}
