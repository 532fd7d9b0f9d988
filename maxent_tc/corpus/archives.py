"""List a zip or a tar, and check all of it on the way. Damage raises an exception.

zipfile and tarfile pass over some damage in silence, and would give fewer or other files.
"""

from __future__ import annotations

import stat
import struct
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_CHUNK_BYTES = 2**17
_UTF8_FLAG, _DOS_FOLDER, _UNICODE_PATH = 0x800, 0x10, 0x7075
_UNIX_SYSTEMS = (3, 19)  # the second is macOS


class Entry(NamedTuple):
    name: str | bytes  # bytes where nothing says which encoding they are in
    # What the archive calls it. No checksum covers that in a zip, so it must not drop a file.
    kind: Literal["file", "folder", "link"] = "file"
    is_empty: bool = False


def zip_entries(archive: ZipFile, file: IO[bytes]) -> list[Entry]:
    """`file` holds the archive."""
    members = archive.infolist()
    # Without the zip64 extension, some programs let the count wrap around.
    if (_stated_count(file) - len(members)) % 2**16:
        raise ValueError("its index lists another number of entries than it states")
    entries = []
    for member in members:
        with archive.open(member) as data:  # compares the two names, and at the end the checksum
            while data.read(_CHUNK_BYTES):
                pass
        entries.append(Entry(_zip_name(member, file), _zip_kind(member), not member.file_size))
    return entries


def _stated_count(file: IO[bytes]) -> int:
    file.seek(max(0, file.seek(0, 2) - 2**17))  # a comment of up to 64 KB may come last
    tail = file.read()
    end = tail.rindex(b"PK\5\6", 0, len(tail) - 18)
    is_zip64 = end >= 76 and tail.startswith(b"PK\6\6", end - 76)
    return int(struct.unpack_from("<H", tail, end - 44 if is_zip64 else end + 10)[0])


def _zip_name(member: ZipInfo, file: IO[bytes]) -> str | bytes:
    """The index and the header before the data both hold the name, and must agree."""
    file.seek(member.header_offset)
    flags, name_size, extra_size = struct.unpack("<6xH18xHH", file.read(30))
    name, extra = file.read(name_size), file.read(extra_size)
    unicode_paths = {*_unicode_paths(member.extra, name), *_unicode_paths(extra, name)}
    if len(unicode_paths) > 1 or ((flags ^ member.flag_bits) & _UTF8_FLAG and not name.isascii()):
        raise ValueError(f"its index and its header differ about {member.filename!r}")
    if unicode_paths:
        return unicode_paths.pop().decode()
    return name.decode() if member.flag_bits & _UTF8_FLAG else name


def _unicode_paths(extra: bytes, name: bytes) -> Iterator[bytes]:
    """zipfile reads this field only from Python 3.12, and only in the index."""
    from zlib import crc32

    start = struct.pack("<BL", 1, crc32(name))  # another checksum means renamed since
    while len(extra) >= 4:
        tag, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if tag == _UNICODE_PATH and field.startswith(start) and field != start:
            yield field.removeprefix(start)


def _zip_kind(member: ZipInfo) -> Literal["file", "folder", "link"]:
    mode = member.external_attr >> 16 if member.create_system in _UNIX_SYSTEMS else 0
    if stat.S_ISLNK(mode):
        return "link"
    return "folder" if stat.S_ISDIR(mode) or member.external_attr & _DOS_FOLDER else "file"


class _Padded:
    """Notes where the zeros at the end of a stream start."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.size, self.zeros_from = stream, 0, 0

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        if filled := len(data.rstrip(b"\0")):
            self.zeros_from = self.size + filled
        self.size += len(data)
        return data


def tar_entries(stream: IO[bytes]) -> list[Entry]:
    """Its folders are left out: a tar's checksums cover what an entry is."""
    import tarfile

    padded = _Padded(stream)
    with tarfile.open(fileobj=padded, mode="r|", encoding="utf-8") as archive:  # type: ignore[call-overload]
        entries = [
            Entry(m.name.encode("utf-8", "surrogateescape"), "file" if m.isfile() else "link")
            for m in archive
            if not m.isdir()
        ]
        end = archive.offset
    while padded.read(_CHUNK_BYTES):  # a compression's checksum comes last
        pass
    # tarfile stops at any header that it cannot read. The true end is zeros and nothing else.
    if padded.zeros_from > end:
        raise ValueError(f"what follows byte {end:,} cannot be read")
    if padded.size < end + tarfile.BLOCKSIZE:
        raise ValueError("its end is missing")
    return entries
