"""Bytes to text, a chunk at a time."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import IO

from ..errors import CorpusError
from ..support import limits, registry
from .summary import Summary

_CHUNK_BYTES = 2**17
# "replace" would not tell our damage from a U+FFFD that the text really has.
_DAMAGE = "\udfff"
codecs.register_error(__name__, lambda error: (_DAMAGE, error.end))
_BLANKS = ' \t\u3000\xa0,;|"'  # all that an empty row may hold
# Files so named often go beyond the name.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
# Chinese in UTF-8 mostly decodes as GB18030 too, into nonsense and with no error.
_UTF8_CHINESE = re.compile(rb"[\xe4-\xe9][\x80-\xbf]{2}(?:[\xe3-\xe9\xef][\x80-\xbf]{2}){5,}")


def encoding_of(sample: bytes, name: str) -> str:
    # UTF-8 is the standard library's to read: an install with no plugins has only that, and
    # chardet takes UTF-8 with one bad byte for GB18030.
    text = sample.decode("utf-8", "surrogateescape")
    intact, damage = re.subn("[\udc80-\udcff]+", "", text)
    if damage * 5 <= len(intact) - len(intact.encode("ascii", "ignore")):
        return "utf-8"
    detect = registry.service("detect-encoding")
    if detect is None:
        raise CorpusError(
            f"{name} is not UTF-8: name its encoding, as in --encoding gb18030, "
            f"or to have it detected, {registry.how_to_get('pluggy chardet')}"
        )
    return str(detect(sample))


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    encoding = SUPERSETS.get(codecs.lookup(encoding).name, encoding)
    return codecs.getincrementaldecoder(encoding)(__name__)


def decode(stream: IO[bytes], name: str, encoding: str | None, summary: Summary) -> Iterator[str]:
    """Chunks of text with "\\n" line ends, no BOM and no NULs, and U+FFFD for bad bytes."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder, last = None, False
    while not last:
        data = stream.read(_CHUNK_BYTES)
        last = not data
        if decoder is None and (encoding or not data.isascii()):  # ASCII reads the same in all
            data += stream.read(_CHUNK_BYTES)
            encoding = encoding or encoding_of(data, name)
            summary.encodings[encoding] += 1
            decoder = _decoder(encoding)
        try:
            text = decoder.decode(data, last) if decoder else data.decode("ascii")
        except UnicodeError as error:
            raise CorpusError(f"{name} does not decode as {encoding}: {error}") from error
        damage, characters = 0, len(text)
        if _DAMAGE in text:  # looking is far quicker than counting or replacing
            text, damage = text.replace(_DAMAGE, "\ufffd"), text.count(_DAMAGE)
        if encoding and not codecs.lookup(encoding).name.startswith("utf"):
            damage += sum(map(len, _UTF8_CHINESE.findall(data))) // 3
        if "\0" in text:
            text, runs = re.subn("\0+", "", text)
            damage += runs
        summary.note_text(name, characters, damage)
        if "\ufeff" in text:  # joined files have a BOM at each joint
            text = text.replace("\ufeff", "")
        yield newlines.decode(text, last)


def lines_of(chunks: Iterable[str], name: str) -> Iterator[str]:
    """Lines without their ends."""
    pieces: list[str] = []
    held: list[str] = []  # empty lines wait, so that too many are refused before any work on them
    pending = number = written = 0
    for chunk in chunks:
        *lines, rest = chunk.split("\n")
        if lines:
            lines[0] = "".join([*pieces, lines[0]])
            pieces, pending, number = [], 0, number + len(lines)
            found = sum(map(bool, map(str.strip, lines, repeat(_BLANKS))))
            held += lines
            written += found
            if number - written > max(limits.EMPTY_LINES, 10 * written):
                raise CorpusError(f"{name} is over the limit of {limits.EMPTY_LINES:,} empty lines")
            if found:
                yield from held
                held = []
        pieces.append(rest)
        pending += len(rest)
        if pending > limits.RECORD_CHARACTERS:
            raise too_long(f"{name}:{number + 1}")
    yield from held
    if pending:
        yield "".join(pieces)


def whole(chunks: Iterable[str], name: str, limit: int = limits.DOCUMENT_CHARACTERS) -> str:
    pieces, length = [], 0
    for chunk in chunks:
        pieces.append(chunk)
        length += len(chunk)
        if length > limit:
            raise too_long(name, limit)
    return "".join(pieces)


def too_long(place: str, limit: int = limits.DOCUMENT_CHARACTERS) -> CorpusError:
    return CorpusError(f"{place} is over the limit of {limit:,} characters")


def text_in(stream: IO[bytes], encoding: str | None) -> str:
    """For a plugin's reader of a format that is text and cannot be streamed."""
    summary = Summary()
    text = whole(decode(stream, "it", encoding, summary), "it", limits.WHOLE_FILE_BYTES)
    summary.refuse_garbage()
    return text


def read_text(path: str | os.PathLike[str]) -> str:
    """A small file that goes with a corpus, such as a template or a list of stopwords."""
    name, summary = os.fspath(path), Summary()
    with open(path, "rb") as file:
        text = whole(decode(file, name, None, summary), name, limits.RECORD_CHARACTERS)
    summary.refuse_garbage()
    summary.warn_of_losses()
    return text
