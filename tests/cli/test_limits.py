"""Input past the stated limits, failed saves and memory use, each under a cap of 1 GB."""

import bz2
import gzip
import json
import lzma
import signal
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib

import pytest

import maxent_tc
from maxent_tc import Document
from maxent_tc.data import sample_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and /proc")
DOCUMENT = 5_000_000
CAPPED = """
import re, resource, signal, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
sys.dont_write_bytecode = True
{before}
from maxent_tc.cli.main import main
status = main()
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
sys.exit(status)
"""


@pytest.fixture
def capped(tmp_path):
    """Run the command. The last line of stderr is its peak memory in KB."""

    def run(*arguments, status=1, before=""):
        command = [sys.executable, "-c", CAPPED.format(before=before), *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.mark.parametrize("killed", [False, True])
def test_a_save_cut_short_leaves_the_old_model_whole(capped, model_path, tmp_path, killed):
    (tmp_path / "m").write_bytes(model_path.read_bytes())
    # Python ignores SIGXFSZ. By default it kills, here in the middle of the write.
    before = "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    before += "; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)" * killed
    arguments = "train", sample_path("test"), "-o", "m", "--backend", "python"
    done = capped(*arguments, before=before, status=-signal.SIGXFSZ if killed else 1)
    assert (tmp_path / "m").read_bytes() == model_path.read_bytes()
    assert [path.stat().st_size for path in tmp_path.glob(".*")] == [1000] * killed
    assert killed or "m: File too large" in done.stderr


FORMS = {
    "d.txt": "%s",
    "d.html": "<p>%s</p>",
    "d.csv": "n,text\n1,%s\n",
    "d.tsv": "n\ttext\n1\t%s\n",
    "d.jsonl": '{"text": "%s"}\n',
    "list.json": '[{"text": "%s"}]',
    "wrapped.json": '{"data": [{"text": "%s"}]}',
}


@pytest.mark.parametrize("name", FORMS)
def test_a_document_over_the_limit(capped, model_path, tmp_path, name):
    (tmp_path / name).write_text(FORMS[name] % ("a" * (DOCUMENT + 1)))
    message = capped("classify", model_path, name).stderr
    assert "over the limit" in message
    assert name in message


def test_a_document_at_the_limit(capped, model_path, tmp_path):
    (tmp_path / "d.txt").write_text("球队在比赛中获胜了。" * (DOCUMENT // 10), "utf-8")
    assert "\t体育\t" in capped("classify", model_path, "d.txt", status=0).stdout


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
@pytest.mark.parametrize("name", ["bomb.jsonl", "bomb.tar"])
def test_a_compressed_bomb(capped, model_path, tmp_path, module, name):
    member = tarfile.TarInfo("a.txt")
    member.size = 2**31
    start = module.compress(member.tobuf() if name == "bomb.tar" else b'{"text": "a"}\n')
    name += {gzip: ".gz", bz2: ".bz2", lzma: ".xz"}[module]
    # Blank lines, so that no limit on documents comes first.
    (tmp_path / name).write_bytes(start + module.compress(b" " * (2**20 - 1) + b"\n") * 2**11)
    assert "limit on decompressed size" in capped("classify", model_path, name).stderr


def test_a_zip_bomb(capped, model_path, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(70):
            archive.writestr(f"{number}.txt", b"a" * 2**20)
    assert "limit on decompressed size" in capped("classify", model_path, "bomb.zip").stderr


def test_too_many_labels(capped, tmp_path):
    (tmp_path / "c.csv").write_text("label,text\n" + "".join(f"L{n},a\n" for n in range(10_001)))
    assert "limit of 10,000 labels" in capped("train", "c.csv", "-o", "m").stderr


@pytest.mark.parametrize("value", ["(" * 9999 + "1", "-" * 9999 + "1", "1+" * 9999 + "1"], ids=len)
def test_a_template_nested_too_deeply(capped, tmp_path, value):
    (tmp_path / "t").write_text(f"template L = label\nfeature word & L = {value}\n")
    done = capped("train", sample_path("test"), "-o", "m", "--template", "t")
    assert "deeper than the limit of 50" in done.stderr


@pytest.mark.parametrize("name", ["d.jsonl", "list.json", "wrapped.json"])
def test_json_nested_too_deeply(capped, model_path, tmp_path, name):
    (tmp_path / name).write_text(FORMS[name] % ('a", "b": ' + "[" * 10**6 + '"'))
    assert "nested too deeply" in capped("classify", model_path, name).stderr


@pytest.mark.parametrize(
    ("section", "size", "cause"),
    [
        (0, 2**26, "over the limit"),
        (1, 2**26, "over the limit"),
        (2, 2**31, "too long"),
        (-1, 2**31, "do not fit"),
        (-1, 2**33, "over the limit"),
    ],
)
def test_a_model_that_unpacks_hugely(capped, model_path, tmp_path, section, size, cause):
    rest, sections = model_path.read_bytes()[30:], []
    while rest:
        end = 16 + struct.unpack_from("<Q", rest)[0]
        sections.append(rest[:end])
        rest = rest[end:]
    packer = zlib.compressobj()
    first, more = (packer.compress(b"\n" * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    stored = first + more * (size // 2**20 - 1)
    sections[section] = struct.pack("<QQ", len(stored), size) + stored
    rest = b"".join(sections)
    prefix = b"maxent_tc model\n" + struct.pack("<HQI", 4, len(rest), zlib.crc32(rest))
    (tmp_path / "m").write_bytes(prefix + rest)
    assert cause in capped("classify", "m", "--text", "比赛").stderr


@pytest.mark.parametrize("output", ["", "--json", "-o o.jsonl", "-o o.csv"])
def test_ten_times_the_input_takes_the_same_memory(capped, model_path, tmp_path, output):
    peaks = []
    for rows in (3000, 30_000):
        # Holding the rows would take 30 MB.
        row = {"text": "球队获胜", "note": "x" * 1000}
        lines = (json.dumps({"id": n, "label": f"L{n}", **row}) + "\n" for n in range(rows))
        (tmp_path / "t.jsonl").write_text("".join(lines))
        arguments = "classify", model_path, "t.jsonl", "--backend", "python", *output.split()
        peaks.append(int(capped(*arguments, status=0).stderr.split()[-1]))
    assert peaks[1] < 1.1 * peaks[0], peaks


def test_validation_keeps_repeats_on_one_side():
    # Labels have nothing to do with texts, so only a leaked copy can be classified correctly.
    documents = [Document(chr(0x4E00 + n), label="甲乙"[n % 2]) for n in range(200)] * 3
    found = maxent_tc.train(documents, backend="python", validate=True).training["validation"]
    assert found["documents"] == 200  # each text once
    assert found["accuracy"] <= 0.5


@pytest.mark.parametrize("bias", ["1e-20", "1e20"])
def test_a_bias_out_of_range(sample, bias):
    template = f"template L = label\nfeature word & L\nfeature L = {bias}\n"
    with pytest.raises(maxent_tc.MaxentError, match="line 3"):
        maxent_tc.train(sample, template=template)
