"""The files behind a path: itself, or those of a folder or an archive, decompressed."""

from __future__ import annotations

import codecs
import contextlib
import importlib
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

from ..errors import CorpusError, MaxentError, warn
from ..support import limits
from .archives import Entry, tar_entries, zip_entries
from .decoding import SUPERSETS, encoding_of
from .summary import some

STANDARD_INPUT = "-"
_COMPRESSIONS = {b"\x1f\x8b\x08": "gzip", b"\xfd7zXZ\0": "lzma"} | {
    b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)
}
# What programs leave behind. Anything else that is hidden or a backup is skipped with a warning.
_STRAY = (
    r"(?i)\.(ds_store|_.*|git.*|hg|svn|idea|vscode|cache|ipynb_checkpoints|trash.*|~lock.*|.*\.swp)"
    r"|_success|_(common_)?metadata|_(started|committed)_\d+|\..*\.crc"
    r"|__macosx|__pycache__|thumbs\.db|desktop\.ini|~\$.*|.*\.\w+(~|\.bak)"
)
_HIDDEN = r"(?i)\.[^.].*|.*\.bak"
_TAR = r"(?i).*\.(tar(\.(gz|bz2|xz))?|tgz|tbz2?|txz)"
_HAN = "[\u4e00-\u9fff]"
_ESCAPED = "[\udc80-\udcff]"  # bytes that did not decode

Parts = tuple[str, ...]  # a path inside a folder or an archive


class File(NamedTuple):
    name: str  # for ids and messages
    parts: Parts
    open: Callable[[], contextlib.AbstractContextManager[IO[bytes]]]
    encoding: str | None = None  # known only for a file that was opened as text


class _Budget:
    """Counts what a file expands to, and stops a bomb."""

    def __init__(self, name: str, packed: int = 0) -> None:
        self.name, self.packed, self.unpacked = name, packed, 0

    def add_packed(self, size: int) -> None:
        self.packed += size

    def add_unpacked(self, size: int) -> None:
        self.unpacked += size
        allowed = max(limits.RATIO_APPLIES_FROM_BYTES, limits.COMPRESSION_RATIO * self.packed)
        if self.unpacked > min(allowed, limits.DECOMPRESSED_BYTES):
            raise CorpusError(
                f"{self.name} is over the limit on decompressed size ({limits.COMPRESSION_RATIO} "
                f"times its own, and {limits.DECOMPRESSED_BYTES >> 30} GB): decompress it first"
            )


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    _Budget(name, packed).add_unpacked(unpacked)


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], name: str, count: Callable[[int], None]) -> None:
        self._stream, self._name, self._count = stream, name, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _unpacking(self._name):
            data = self._stream.read(len(buffer))
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)


@contextlib.contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (MaxentError, MemoryError, PermissionError):
        raise
    except Exception as error:  # the archive modules share no base class for their errors
        raise CorpusError(f"{name} is damaged, truncated or locked: {error}") from error


@contextlib.contextmanager
def _decompressed(
    source: contextlib.AbstractContextManager[Any], name: str, budget: _Budget | None = None
) -> Iterator[IO[bytes]]:
    """`budget` is that of the archive around this file."""
    with source as raw:
        count = budget.add_unpacked if budget else lambda size: None
        stream = io.BufferedReader(_Metered(raw, name, count))
        start = stream.peek(10)
        module = next((m for magic, m in _COMPRESSIONS.items() if start.startswith(magic)), None)
        if module is None:
            yield stream
            return
        own = _Budget(name)
        with importlib.import_module(module).open(_Metered(stream, name, own.add_packed)) as inner:
            yield io.BufferedReader(_Metered(inner, name, (budget or own).add_unpacked))


class _Encoded(io.RawIOBase):
    """A text file's characters in UTF-8."""

    def __init__(self, text: IO[str], name: str) -> None:
        self._text, self._name, self._pending = text, name, b""

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._pending or self._text.read(len(buffer)).encode("utf-8", "surrogatepass")
        except UnicodeError as error:
            raise CorpusError(
                f"{self._name} does not decode as it was opened ({error}): "
                'open it with its own encoding, or in the mode "rb"'
            ) from error
        data, self._pending = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def _open_file(file: IO[Any]) -> File:
    """It is read from where it stands, and stays open."""
    path = getattr(file, "name", None)  # may also be a descriptor, or the likes of "<stdin>"
    name = os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else ""
    name = "file" if re.fullmatch("(<.*>)?", name) else name
    with _unpacking(name):
        is_text = isinstance(file.read(0), str)

    def opener() -> contextlib.AbstractContextManager[IO[bytes]]:
        stream = _Encoded(file, name) if is_text else file
        return _decompressed(contextlib.nullcontext(stream), name)

    return File(name, (), opener, "utf-8" if is_text else None)


def single_file(path: str | IO[Any]) -> File:
    if not isinstance(path, str):
        return _open_file(path)
    if path == STANDARD_INPUT:
        stdin = contextlib.nullcontext(sys.stdin.buffer)
        return File("stdin", (), lambda: _decompressed(stdin, "stdin"))
    return File(path, (), lambda: _decompressed(open(path, "rb"), path))


def is_collection(path: str) -> bool:
    return os.path.isdir(path) or bool(re.fullmatch(_TAR, path)) or path.lower().endswith(".zip")


def collection(
    path: str, encoding: str | None
) -> contextlib.AbstractContextManager[tuple[list[Parts], Iterator[File]]]:
    """The paths inside, strays aside, and the files in the same order. Nothing is extracted."""
    if os.path.isdir(path):
        return _folder(path, encoding)
    return _zip(path, encoding) if path.lower().endswith(".zip") else _tar(path, encoding)


def _decoded(names: list[str | bytes], path: str, encoding: str | None) -> list[str]:
    """One encoding serves for all: alone, the GBK of 小说 would pass for UTF-8."""
    sample = b"\n".join(sorted({n for n in names if isinstance(n, bytes) and not n.isascii()}))
    as_utf8 = sample.decode("utf-8", "surrogateescape")
    is_utf8 = not re.search(_ESCAPED, as_utf8)
    if is_utf8 and sample and not encoding and _could_be_gb2312(sample):
        encoding = "gb18030"
        warn(f"the names in {path} are read as GBK: if they are UTF-8, give --encoding utf-8")
    # `encoding` is that of the texts, which often differs from that of their names.
    if not sample or not encoding or encoding.lower().startswith("utf"):
        encoding = "utf-8" if is_utf8 else encoding_of(sample, f"a file name in {path}")
    elif is_utf8 and re.search(_HAN, as_utf8):
        encoding = "utf-8"
    codec = codecs.lookup(encoding).name
    codec = SUPERSETS.get(codec, codec)
    decoded, odd = [], []
    for name in names:
        if isinstance(name, bytes):
            raw, name = name, name.decode(codec, "replace")
            # Big5 that is read as GBK gives characters for private use.
            if name != raw.decode(codec, "ignore") or (
                codec != "utf-8" and (_is_utf8_chinese(raw) or re.search("[\ue000-\uf8ff]", name))
            ):
                odd.append(repr(name))
        decoded.append(name)
    if odd:
        warn(f"names in {path} are read as {encoding}, which some seem not to be in: {some(odd)}")
    return decoded


def _could_be_gb2312(names: bytes) -> bool:
    """Of names that are valid UTF-8. The GBK of 小说 is too, but then reads as no word."""
    as_utf8 = names.decode()
    has_words = re.search(rf"{_HAN}|[A-Za-z][À-ɏ]|[À-ɏ][A-Za-z]|[^\0-\u07ff]", as_utf8)
    return not has_words and "\ufffd" not in names.decode("gb2312", "replace")


def _is_utf8_chinese(name: bytes) -> bool:
    text = name.decode("utf-8", "replace")
    return "\ufffd" not in text and bool(re.search(_HAN, text))


def _paths(entries: list[Entry], path: str, encoding: str | None) -> dict[int, Parts]:
    """Those of the files, by position."""
    names = _decoded([entry.name for entry in entries], path, encoding)
    split = [tuple(p for p in re.split(r"[/\\]", n) if p not in ("", ".", "..")) for n in names]
    folders = {parts[:depth] for parts in split for depth in range(len(parts))}
    paths, hidden = {}, set()
    is_stray, is_hidden = re.compile(_STRAY).fullmatch, re.compile(_HIDDEN).fullmatch
    for position, (entry, name, parts) in enumerate(zip(entries, names, split, strict=True)):
        if not parts or any(map(is_stray, parts)) or name.endswith(("/", "\\")):
            continue
        # Some programs write a zip's folders without the slash.
        is_folder = parts in folders or "." not in parts[-1]
        if entry.is_empty and is_folder:
            continue
        if part := next(filter(is_hidden, parts), None):
            hidden.add(repr(part))
        elif entry.kind != "file":
            kind = "a link or a device" if entry.kind == "link" else "marked as a folder"
            raise CorpusError(f"{path}/{'/'.join(parts)} is {kind}: unpack the archive first")
        else:
            paths[position] = parts
    if hidden:
        warn(f"skipped in {path}, as hidden or a backup: {some(sorted(hidden))}")
    return paths


def _in_order(paths: dict[int, Parts], path: str, opener: Callable[[int, str], Any]) -> Any:
    def file(position: int) -> File:
        name = "/".join((path.rstrip("/"), *paths[position]))
        return File(name, paths[position], lambda: opener(position, name))

    return sorted(paths.values()), map(file, sorted(paths, key=paths.__getitem__))


@contextlib.contextmanager
def _folder(path: str, encoding: str | None) -> Iterator[tuple[list[Parts], Iterator[File]]]:
    def fail(error: OSError) -> None:
        raise error

    names: list[str] = []
    visited = set()
    for folder, folders, files in os.walk(path, onerror=fail, followlinks=True):
        visited.add(os.path.realpath(folder))
        folders[:] = [
            name
            for name in sorted(folders)
            if not re.fullmatch(_STRAY, name)
            and os.path.realpath(os.path.join(folder, name)) not in visited
        ]
        inside = os.path.relpath(folder, path)
        names += [os.path.join(inside, name) for name in files]

    def opener(position: int, name: str) -> Any:
        return _decompressed(open(os.path.join(path, names[position]), "rb"), name)

    entries = [Entry(name) for name in names]
    if any(re.search(_ESCAPED, name) for name in names):
        # Several programs may have filled a folder, so a name that reads as Chinese stays.
        raw = map(os.fsencode, names)
        entries = [Entry(name.decode() if _is_utf8_chinese(name) else name) for name in raw]
    yield _in_order(_paths(entries, path, encoding), path, opener)


@contextlib.contextmanager
def _zip(path: str, encoding: str | None) -> Iterator[tuple[list[Parts], Iterator[File]]]:
    import zipfile

    with _unpacking(path):
        archive = zipfile.ZipFile(path)
    with archive:
        members = archive.infolist()
        budget = _Budget(path, os.path.getsize(path))
        check_expansion(path, budget.packed, sum(member.file_size for member in members))
        with open(path, "rb") as file, _unpacking(path):
            entries = zip_entries(archive, file)

        def opener(position: int, name: str) -> Any:
            with _unpacking(name):
                return _decompressed(archive.open(members[position]), name, budget)

        yield _in_order(_paths(entries, path, encoding), path, opener)


@contextlib.contextmanager
def _tar(path: str, encoding: str | None) -> Iterator[tuple[list[Parts], Iterator[File]]]:
    import tarfile

    def members() -> Iterator[tuple[Any, Any]]:
        with (
            single_file(path).open() as stream,
            _unpacking(path),
            tarfile.open(fileobj=stream, mode="r|", encoding="utf-8") as archive,
        ):
            yield from ((archive, member) for member in archive if not member.isdir())

    def files() -> Iterator[File]:
        budget = _Budget(path, os.path.getsize(path))
        for position, (archive, member) in enumerate(members()):
            if position in paths:
                name = "/".join((path, *paths[position]))
                source = _decompressed(archive.extractfile(member), name, budget)
                yield File(name, paths[position], lambda source=source: source)  # type: ignore[misc]

    # Labels depend on the whole layout, and a tar has no index: one pass lists it, one reads it.
    with single_file(path).open() as stream, _unpacking(path):
        entries = tar_entries(stream)
    paths = _paths(entries, path, encoding)
    yield list(paths.values()), files()
