"""Find and read word vectors: spaCy pipelines, and word2vec files through gensim."""

from __future__ import annotations

import importlib.util
import os
from pathlib import Path

from maxent_tc import MaxentError
from maxent_tc.plugin import VectorSource, WordVectors, require

MOST_WORDS = 500_000  # of a word2vec file
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def unreadable(name: str, reason: str) -> MaxentError:
    return MaxentError(
        f"cannot read word vectors from {name!r}: {reason}. To get some, run "
        "`python -m spacy download zh_core_web_md` and name zh_core_web_md, or name a word2vec "
        "file such as cc.zh.300.vec.gz from https://fasttext.cc/docs/en/crawl-vectors.html"
    )


def _vocabularies(folder: Path) -> list[Path]:
    """Those of a pipeline's own folder, or else its package's, or else the folder around that."""
    for depth in range(3):
        if found := sorted(folder.glob("*/" * depth + "vocab/strings.json")):
            return [file.parent for file in found]
    return []


def find_spacy(name: str) -> str | None:
    if not name or os.path.isfile(name):
        return None
    found = _vocabularies(Path(name))
    # A top-level package is found without running any of its code.
    if not found and name.isidentifier() and (spec := importlib.util.find_spec(name)):
        folders = spec.submodule_search_locations or ()
        found = [each for folder in folders for each in _vocabularies(Path(folder))]
    if len(found) > 1:
        pipelines = ", ".join(str(each.parent) for each in found)
        raise MaxentError(f"{name!r} holds several spaCy pipelines, so name one: {pipelines}")
    return str(found[0]) if found else None


def read_spacy(path: str) -> WordVectors:
    spacy = require("spacy", install="spacy", extra="vectors")
    pipeline = os.path.dirname(path)
    try:
        # The vocabulary alone: a Chinese pipeline's tokenizer needs a further package.
        vocabulary = spacy.vocab.Vocab().from_disk(path, exclude=["lookups"])
        rows = vocabulary.vectors.key2row
        words = [vocabulary.strings[key] for key in rows]
    except Exception as error:  # each of the files has its own parser, with its own errors
        raise unreadable(pipeline, f"the pipeline is damaged ({error!s:.100})") from error
    if not words:
        raise unreadable(pipeline, "the pipeline has no table of word vectors")
    return WordVectors(words, vocabulary.vectors.data, list(rows.values()))


def find_word2vec(name: str) -> str | None:
    return name if os.path.isfile(name) else None


def read_word2vec(path: str) -> WordVectors:
    gensim = require("gensim", install="gensim", extra="vectors")
    local = os.path.abspath(path)  # gensim would fetch a name that looks like an address
    binary = ".bin" in Path(path.lower()).suffixes[-2:]
    try:
        with gensim.utils.open(local, "rb") as file:
            is_fasttext = file.read(4) == _FASTTEXT_MAGIC
        if not is_fasttext:
            vectors = gensim.models.KeyedVectors.load_word2vec_format(
                local, binary=binary, limit=MOST_WORDS, unicode_errors="replace"
            )
    except Exception as error:  # each decompressor has its own errors
        form = "binary" if binary else "text (a binary file's name must end in .bin)"
        reason = f"it does not read as word2vec {form}: {str(error)!a:.100}"
        raise unreadable(path, reason) from error
    if is_fasttext:
        raise unreadable(path, "it is a fastText model, so use the .vec file published with it")
    # gensim leaves a None at the end for each repeated word.
    words = [word for word in vectors.index_to_key if word is not None]
    return WordVectors(words, vectors.vectors)


SOURCES = {
    "spacy": VectorSource(find_spacy, read_spacy),
    "word2vec": VectorSource(find_word2vec, read_word2vec),
}
