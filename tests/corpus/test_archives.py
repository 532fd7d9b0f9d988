"""An archive gives the documents that were put in it, or an error."""

import gzip
import io
import stat
import struct
import tarfile
import zipfile
import zlib

import pytest

from maxent_tc import MaxentError, read_corpus

# Model-written.
FILES = {"体育/1.txt": "主队赢了", "体育/2.txt": "", "小说/第一章.txt": "从前有座山"}
EXPECTED = [(name, name[:2], text) for name, text in FILES.items()]


class Unflagged(zipfile.ZipInfo):
    """zipfile has no public way to write a name that is neither ASCII nor flagged as UTF-8."""

    def _encodeFilenameFlags(self):
        return self.raw, self.flag_bits & ~0x800


def unflagged(name, encoding, unicode_path=None):
    member = Unflagged(name)
    member.raw = name.encode(encoding, "replace")
    if unicode_path:
        field = struct.pack("<BL", 1, zlib.crc32(member.raw)) + unicode_path.encode()
        member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    return member


def marked(name, attributes):
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = 3, attributes
    return member


def zipped(member=zipfile.ZipInfo, method=zipfile.ZIP_STORED, files=FILES, more=()):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in files.items():
            archive.writestr(member(name), text, method)
        for entry, text in more:
            archive.writestr(entry, text)
    return file.getvalue()


def tarred(encoding="utf-8", more=()):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT, encoding=encoding) as tar:
        for name, text in FILES.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
        for member in more:
            tar.addfile(member)
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, data, **options):
        path = tmp_path / name
        path.write_bytes(data)
        documents = read_corpus(path, **options)
        return [(d.id.removeprefix(f"{path}/"), d.label, d.body) for d in documents]

    return read


@pytest.fixture
def detector():
    pytest.importorskip("pluggy")
    pytest.importorskip("chardet")


ARCHIVES = {
    "stored.zip": lambda: zipped(lambda name: marked(name, (stat.S_IFREG | 0o644) << 16)),
    "deflated.zip": lambda: zipped(method=zipfile.ZIP_DEFLATED),
    "unflagged.zip": lambda: zipped(lambda name: unflagged(name, "utf-8")),
    "unicode-path.zip": lambda: zipped(lambda name: unflagged(name, "ascii", name)),
    "folders.zip": lambda: zipped(more=[(marked("体育", 0x10), ""), (marked("空/", 0x10), "")]),
    "stored.tar.gz": lambda: gzip.compress(tarred()[:3072], 0, mtime=0),
    "deflated.tar.gz": lambda: gzip.compress(tarred(), mtime=0),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ARCHIVES)
def test_no_flipped_bit_gives_other_documents(read, name):
    whole = ARCHIVES[name]()
    assert read(name, whole) == EXPECTED
    for bit in range(8 * len(whole)):
        data = bytearray(whole)
        data[bit // 8] ^= 1 << bit % 8
        try:
            found = read(name, data)
        except MaxentError:
            continue
        assert found == EXPECTED, bit


@pytest.mark.parametrize("header", [0, 1024, 1536])
@pytest.mark.parametrize("damage", [b"x", bytes(512)], ids=["changed", "zeroed"])
def test_a_damaged_header_is_not_the_end_of_a_tar(read, header, damage):
    whole = tarred()
    with pytest.raises(MaxentError, match="damaged"):
        read("a.tar", whole[:header] + damage + whole[header + len(damage) :])


def test_a_truncated_tar_is_refused(read):
    for size in range(0, 3072, 128):
        with pytest.raises(MaxentError, match="truncated"):
            read("a.tar", tarred()[:size])


def test_a_zip64_with_a_comment_and_a_prefix(read, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    assert read("a.zip", zipped()[:-2] + b"\2\0hi") == EXPECTED
    monkeypatch.undo()
    assert read("a.zip", b"#!/bin/sh\n" + zipped()) == EXPECTED


def test_all_names_have_one_encoding(read, detector):
    assert "小说".encode("gbk").decode("utf-8") == "С˵"
    files = {"体育/1.txt": "甲", "小说/1.txt": "乙", "小说/第一章.txt": "丙"}
    found = read("a.zip", zipped(lambda name: unflagged(name, "gbk"), files=files))
    assert [name for name, _, _ in found] == list(files)
    assert read("a.tar", tarred("gbk")) == EXPECTED


def test_a_named_encoding_decides_unless_the_names_are_chinese_in_utf8(read):
    files = {"小说/1.txt": "a", "小说/2.txt": "c", "news/1.txt": "b"}
    for encoding in ("gbk", "utf-8"):
        data = zipped(lambda name, encoding=encoding: unflagged(name, encoding), files=files)
        assert {label for _, label, _ in read("a.zip", data, encoding="gbk")} == {"小说", "news"}


def test_names_in_two_encodings_get_a_warning(read):
    more = [(unflagged("财经/1.txt", "utf-8"), "b")]
    files = {"体育/1.txt": "a", "体育/2.txt": "c"}
    data = zipped(lambda name: unflagged(name, "gbk"), files=files, more=more)
    with pytest.warns(UserWarning, match="names in .* are read as gbk"):
        read("a.zip", data, encoding="gbk")


def test_big5_names_that_are_read_as_gbk_get_a_warning(read):
    files = {"正面/1.txt": "a", "正面/2.txt": "b", "負面/1.txt": "c"}
    data = zipped(lambda name: unflagged(name, "big5"), files=files)
    with pytest.warns(UserWarning, match="names in .* are read as gbk"):
        read("a.zip", data, encoding="gbk")
    assert {label for _, label, _ in read("a.zip", data, encoding="big5")} == {"正面", "負面"}


def test_a_link_is_refused(read):
    link = tarfile.TarInfo("体育/3.txt")
    link.type, link.linkname = tarfile.SYMTYPE, "1.txt"
    zip_link = marked("体育/3.txt", (stat.S_IFLNK | 0o777) << 16), "1.txt"
    for name, data in {"a.tar": tarred(more=[link]), "a.zip": zipped(more=[zip_link])}.items():
        with pytest.raises(MaxentError, match=r"3\.txt is a link"):
            read(name, data)


@pytest.mark.parametrize("attributes", [0x10, stat.S_IFDIR << 16, 0o600 << 16])
@pytest.mark.parametrize("name", ["体育", "体育/空", "体育\\空\\"])
def test_a_folder_entry_is_no_document(read, name, attributes):
    assert read("a.zip", zipped(more=[(marked(name, attributes), "")])) == EXPECTED
