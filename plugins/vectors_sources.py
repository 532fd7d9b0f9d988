"""Find and read word vectors: spaCy pipelines, and word2vec files through gensim."""

from __future__ import annotations

import importlib.util
import os
import re
import tarfile
import tempfile
from pathlib import Path

from maxent_tc import MaxentError
from maxent_tc.plugin import MissingLibraryError, VectorSource, WordVectors, encoding_of, require

MOST_WORDS = 500_000  # of a word2vec file
_SAMPLE_BYTES = 2**18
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
    if not importlib.util.find_spec("gensim"):  # "pip install gensim" would be bad advice on 3.14
        raise MissingLibraryError(
            f"cannot read {path!r}: word2vec files need gensim, which the extra 'vectors' brings "
            "only on Python 3.13 or older. Train there, or name a spaCy pipeline such as "
            "zh_core_web_md"
        )
    gensim = require("gensim", install="gensim", extra="vectors")
    local = os.path.abspath(path)  # gensim would fetch a name that looks like an address
    try:
        with tempfile.TemporaryDirectory() as folder:
            local = (
                _unpacked(local, folder) if re.search(r"(?i)\.(tar(\.\w+)?|tgz)$", local) else local
            )
            with gensim.utils.open(local, "rb") as file:
                start = file.read(_SAMPLE_BYTES)
            if start.startswith(_FASTTEXT_MAGIC):
                raise unreadable(
                    path, "it is a fastText model, so use the .vec file published with it"
                )
            # In text, the first word is followed by its numbers in digits.
            binary = not re.match(rb"[^\n]*\n[^ ]* [-+0-9.eEnaif ]{3,}(\r?\n|$)", start)
            vectors = gensim.models.KeyedVectors.load_word2vec_format(
                local, binary=binary, limit=MOST_WORDS, encoding="latin-1"
            )
    except MaxentError:
        raise
    except Exception as error:  # each decompressor has its own errors
        raise unreadable(path, f"it does not read as word2vec: {str(error)!a:.100}") from error
    # gensim leaves a None at the end for each repeated word.
    words = "\n".join(word for word in vectors.index_to_key if word is not None).encode("latin-1")
    encoding = encoding_of(words[:_SAMPLE_BYTES], path)
    return WordVectors(words.decode(encoding, "replace").split("\n"), vectors.vectors)


def _unpacked(path: str, folder: str) -> str:
    """The start of the archive's first file that opens as word2vec does. Tencent's has a README."""
    with tarfile.open(path, "r|*") as archive:
        for member in archive:
            file = archive.extractfile(member) if member.isfile() else None
            if file and re.fullmatch(rb"\d+ \d+\s*", header := file.readline(100)):
                with open(target := os.path.join(folder, "vectors"), "wb") as copy:
                    copy.write(header)
                    words, width = map(int, header.split())
                    room = min(words, MOST_WORDS) * (16 * min(width, 4096) + 200)  # even as text
                    while room > 0 and (chunk := file.read(_SAMPLE_BYTES)):
                        room -= copy.write(chunk)
                return target
    raise ValueError("the archive has no file of word vectors")


SOURCES = {
    "spacy": VectorSource(find_spacy, read_spacy),
    "word2vec": VectorSource(find_word2vec, read_word2vec),
}
