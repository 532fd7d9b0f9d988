"""The model file. The helpers that take a file apart follow docs/model-file.md, not the code."""

import io
import json
import math
import os
import pickle
import stat
import struct
import subprocess
import sys
import threading
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maxent_tc
from maxent_tc import Document, MaxentError
from maxent_tc.errors import ModelFileError

MAGIC = b"maxent_tc model\n"
TEXT = "球队在比赛中获胜，银行下调利率 nba"
EVERY_STATISTIC = """
template F = count {A: 1..1, B: 2..}
template L = label
feature word & F & L = idf * length / df * (1.1 - entropy)
"""


def sections_of(data):
    sections, at = [], 30
    while at < len(data):
        stored, unpacked = struct.unpack_from("<QQ", data, at)
        sections.append(zlib.decompress(data[at + 16 : at + 16 + stored]))
        assert len(sections[-1]) == unpacked
        at += 16 + stored
    return sections


def sealed(rest, version=4):
    return MAGIC + struct.pack("<HQI", version, len(rest), zlib.crc32(rest)) + rest


def file_of(sections):
    packed = [(zlib.compress(section), len(section)) for section in sections]
    return sealed(b"".join(struct.pack("<QQ", len(data), size) + data for data, size in packed))


def with_header(data, **changes):
    header, *others = sections_of(data)
    return file_of([json.dumps(json.loads(header) | changes).encode(), *others])


def numbers(section, code):
    size = struct.calcsize(code)
    count = len(section) // size
    return [struct.unpack("<" + code, section[i::count])[0] for i in range(count)]


@pytest.fixture(scope="module")
def data(sample):
    """A small file of the default recipe."""
    short = [Document(body=item.body[:12], label=item.label) for item in sample[:8]]
    return maxent_tc.train(short, backend="python").to_bytes()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"template": EVERY_STATISTIC, "label_weights": {"体育": 2}},
        {"template": "paper", "trainer": "gis", "smoothing": "absolute", "iterations": 3},
    ],
    ids=["default", "statistics", "discounting"],
)
def test_a_loaded_model_is_the_saved_one(sample, sample_test, backend, options, tmp_path):
    model = maxent_tc.train(sample, backend=backend, **options)
    model.save(tmp_path / "新闻.model")
    loaded = maxent_tc.load(tmp_path / "新闻.model", backend=backend)
    assert list(loaded.classify_many(sample_test)) == list(model.classify_many(sample_test))
    assert (loaded.recipe, loaded.training) == (model.recipe, model.training)
    assert loaded.to_bytes() == (tmp_path / "新闻.model").read_bytes()


def test_streams_bytes_and_pickles_carry_a_model(model):
    stream = io.BytesIO()
    model.save(stream)
    stream.seek(0)
    copies = maxent_tc.load(stream), maxent_tc.load(stream.getvalue())
    for copy in (*copies, pickle.loads(pickle.dumps(model))):
        assert copy.to_bytes() == model.to_bytes()
        assert copy.classify(TEXT).distribution == pytest.approx(
            model.classify(TEXT).distribution, abs=1e-6
        )


@pytest.mark.parametrize("segmenter", ["chars", "spaces"])
def test_odd_characters_survive_in_terms_and_labels(backend, segmenter):
    texts = {'甲"\\': "𠀀𠀁 a\x00b \ud800", "乙,😀": "😀 x\u2028y\r\x85 ¶§"}
    documents = [Document(body=body, label=label) for label, body in texts.items()]
    model = maxent_tc.train(documents, backend=backend, segmenter=segmenter, cutoff=1)
    loaded = maxent_tc.load(model.to_bytes(), backend=backend)
    assert loaded.parameters.vocabulary.terms == model.parameters.vocabulary.terms
    assert [loaded.classify(body).label for body in texts.values()] == list(texts)


def documented_trust(tokens, rarity, focus, usual_text):
    """`familiar` and `informed`. A token is its term's number, or None if it is unknown."""
    strength, usual_tokens, familiarity, tolerated = usual_text
    known = [row for row in tokens if row is not None]
    commonness = sum(round(16 * (max(rarity) + 2.3 - rarity[row])) / 16 for row in known)
    pull = sum(round(16 * focus[row] + 1) / 16 for row in known)
    longer = min(max(len(tokens) / usual_tokens, 1), 9)
    shortfall = (familiarity - commonness / len(tokens)) * math.sqrt(longer)
    familiar = 1 - 0.5 * min(max((shortfall / tolerated - 1) / 0.3, 0), 1)
    return familiar, min(pull / strength, 1) ** 2


@pytest.mark.parametrize("smoothing", ["auto", "gaussian:1"])
def test_the_documented_format_is_enough_to_classify(smoothing, backend):
    texts = {"体育": "比赛 球队 比赛 。", "财经": "银行 利率", "科技": "芯片 银行"}
    documents = [
        Document(body=f"{body} {chr(0x4E00 + 10 * place + n)}", label=label)
        for place, (label, body) in enumerate(texts.items())
        for n in range(4 + place)
    ]
    template = "template L = label\nfeature word & L = count * df\n"
    options = {"segmenter": "spaces", "template": template, "smoothing": smoothing}
    model = maxent_tc.train(documents, backend=backend, **options)
    data = model.to_bytes()
    assert data == sealed(data[30:])
    header, terms, punctuation, *columns, weights = sections_of(data)
    header, terms, weights = json.loads(header), terms.decode().split("\n"), numbers(weights, "h")
    assert header["statistics"] == (["df", "focus", "rarity"] if smoothing == "auto" else ["df"])
    df, *others = (numbers(column, "f") for column in columns)
    assert [terms[number] for number in numbers(punctuation, "i")] == ["。"]
    assert df[terms.index("银行")] == 11
    assert header["shares"] == pytest.approx([4 / 15, 6 / 15, 5 / 15] if others else [])

    trusts = []
    padded = ["比赛 球队 。" + " 生词" * n for n in range(8)]
    padded += ["比赛 " * n + "生词" for n in range(1, 6)] + ["比赛 " * n + "一" for n in range(4)]
    padded += [
        "芯片 " * known + "生词 " * unknown for known in range(1, 9) for unknown in (1, 2, 3)
    ]
    for text in ["比赛 银行 比赛", "银行", "一", "生词", *padded]:
        words = text.split()
        rows = [terms.index(word) for word in words if word in terms]
        odds = [
            math.exp(sum(df[row] * weights[row * 3 + place] for row in rows) * header["step"])
            for place in range(3)
        ]
        familiar = informed = 1
        if header["usual_text"]:
            tokens = [terms.index(w) if w in terms else None for w in words if w != "。"]
            familiar, informed = documented_trust(
                tokens, others[1], others[0], header["usual_text"]
            )
        kept = familiar * informed * (1 - header["doubt"])
        expected = [
            kept * value / sum(odds) + (informed - kept) / 3 + (1 - informed) * share
            for value, share in zip(odds, header["shares"] or [0] * 3, strict=True)
        ]
        by_label = dict(zip(header["labels"], expected, strict=True))
        for found in (model.classify(text), *model.classify_many([text])):
            assert found.probabilities == pytest.approx(by_label, abs=1e-5)
        trusts.append((familiar, informed))
    if others:  # the texts reach several points of both ramps
        assert all(len(set(ramp)) > 2 for ramp in zip(*trusts, strict=True)), trusts


def test_format_1_is_doubted_evenly_whatever_the_text(backend):
    released = (Path(__file__).parents[1] / "released" / "format-1.bin").read_bytes()
    plain = maxent_tc.load(released, backend)
    doubting = maxent_tc.load(sealed(with_header(released, doubt=0.2)[30:], version=1), backend)
    for text in (TEXT, "球", "龘靐齉的"):
        expected = [0.8 * p + 0.2 / 4 for p in plain.classify(text).distribution]
        assert doubting.classify(text).distribution == pytest.approx(expected, abs=1e-6)


def test_the_training_figures(model, sample):
    figures = model.training
    names = "backend copies documents folds near_copies temperature terms validation variance"
    more = "accuracy_interval barely_judged held_out judged_labels margin seldom_given"
    assert set(figures) == {*names.split(), *more.split()}
    assert (figures["documents"], figures["backend"]) == (len(sample), "python")
    assert figures["terms"] == len(sections_of(model.to_bytes())[1].decode().split("\n"))
    assert set(figures["validation"]) == {"accuracy", "documents", "macro_f1"}
    plain = maxent_tc.train(sample, backend="python", trainer="gis", smoothing="none", iterations=1)
    assert set(plain.training) == {"backend", "copies", "documents", "near_copies", "terms"}


DIGESTS = """
import hashlib, sys, maxent_tc
from maxent_tc.data import sample_path
documents = list(maxent_tc.read_corpus(sample_path()))
scaling = dict(template=sys.argv[2], stopwords=set("的了和在"), trainer="iis", iterations=2)
for options in ({}, {}, scaling):
    model = maxent_tc.train(documents, backend=sys.argv[1], **options)
    print(hashlib.sha256(model.to_bytes()).hexdigest())
"""


def test_the_same_data_and_recipe_give_the_same_bytes(backend):
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", DIGESTS, backend, EVERY_STATISTIC],
            env=os.environ | {"PYTHONHASHSEED": seed},
        ).split()
        for seed in ("1", "2")
    )
    assert first == second
    assert first[0] == first[1] != first[2]


def test_stopwords_travel_in_the_file(sample, tmp_path):
    words = tmp_path / "stop.txt"
    words.write_text("比赛\nＮＢＡ\n", encoding="utf-8")
    data = maxent_tc.train(sample, backend="python", stopwords=words).to_bytes()
    words.unlink()
    assert str(tmp_path).encode() not in sections_of(data)[0]
    terms = maxent_tc.load(data).extractor.words("", TEXT)
    assert {"球队", "比赛", "nba"} & terms.keys() == {"球队"}


def test_the_user_dictionary_travels_in_the_file(tmp_path):
    pytest.importorskip("pluggy")
    pytest.importorskip("jieba")
    words = tmp_path / "words.txt"
    words.write_text("蓝鲸云盘 n\n", encoding="utf-8")
    documents = [Document(body="蓝鲸云盘", label="科技"), Document(body="蓝鲸", label="自然")]
    data = maxent_tc.train(documents, "paper", "python", user_dict=words).to_bytes()
    words.unlink()
    assert maxent_tc.load(data).classify("蓝鲸云盘").label == "科技"


def test_every_truncation_is_named(data):
    for size in range(len(data)):
        with pytest.raises(ModelFileError, match="truncated" if size else "empty"):
            maxent_tc.load(data[:size])


def test_every_damaged_byte_is_noticed(data):
    for at in range(len(data)):
        damaged = bytearray(data)
        damaged[at] ^= 1 << at % 8
        with pytest.raises(ModelFileError, match="not a maxent_tc" if at < 16 else "damaged"):
            maxent_tc.load(damaged)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: pickle.dumps({"weights": [1.0]}), "is not a maxent_tc model file"),
        (lambda data: b"{}", "is not a maxent_tc model file"),
        (lambda data: data + b"\r\n", "is damaged: it has 2 bytes too many"),
        (lambda data: sealed(data[30:], version=5), "has format 5.*upgrade maxent_tc"),
        (lambda data: sealed(b""), "not a valid model: it has too few sections"),
        (lambda data: sealed(struct.pack("<QQ", 0, 2**40) * 4), "over the limit"),
        (lambda data: file_of([b"[" * 100_000, b"", b"", b""]), "not a valid model"),
        (lambda data: file_of([b"{}", b"", b"", b""]), "it lacks 'labels'"),
        (lambda data: with_header(data, labels=["甲"] * 4), "labels repeat"),
        (lambda data: with_header(data, labels="甲乙丙丁"), "labels are not a list"),
        (lambda data: with_header(data, step=math.nan), "out of range"),
        (lambda data: with_header(data, step=1e29, off_value=1e29), "out of range"),
        (lambda data: with_header(data, shares=[1, 1]), "shares are amiss"),
        (lambda data: with_header(data, shares=[]), "out of range"),
        (lambda data: with_header(data, usual_text=[0, 1, 1, 1]), "out of range"),
        (lambda data: with_header(data, sketch="?"), "sketch is amiss"),
        (lambda data: with_header(data, recipe={"colour": 1}), "unknown option 'colour'"),
        (lambda data: with_header(data, training={"terms": "\x1b[2J"}), "training figure"),
        (lambda data: with_header(data, training={"validation": 3}), "training figure"),
        (lambda data: with_header(data, training={"variance": math.inf}), "training figure"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(data, tmp_path, spoil, cause):
    (tmp_path / "bad.model").write_bytes(spoil(data))
    with pytest.raises(ModelFileError, match=f"bad.model .*{cause}"):
        maxent_tc.load(tmp_path / "bad.model")


def test_a_file_open_as_text_is_refused(model, tmp_path):
    model.save(tmp_path / "m")
    for encoding in ("utf-8", "latin-1"):
        with open(tmp_path / "m", encoding=encoding) as file:  # noqa: SIM117
            with pytest.raises(ModelFileError, match="binary mode"):
                maxent_tc.load(file)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@st.composite
def splices(draw, data):
    at = draw(st.sampled_from(range(len(data) + 1)))
    new = draw(st.binary(max_size=4))
    return data[:at] + new + data[at + draw(st.sampled_from([len(new), len(new), 0, 4])) :]


@st.composite
def mutations(draw, data):
    sections = sections_of(data)
    header, terms = json.loads(sections[0]), sections[1].decode().split("\n")
    part = draw(st.sampled_from(["stored", "section", "order", "terms", "header", "recipe"]))
    place = draw(st.sampled_from(range(len(sections))))
    if part == "stored":
        return sealed(draw(splices(data[30:])))
    if part == "section":
        sections[place] = draw(splices(sections[place]))
    elif part == "order":
        sections[place : place + 1] = draw(st.lists(st.sampled_from(sections), max_size=2))
    elif part == "terms":
        terms[place] = draw(st.sampled_from(["", *terms]) | st.text(max_size=4))
        sections[1] = "\n".join(terms).encode()
    else:
        fields = header if part == "header" else header["recipe"]
        fields[draw(st.sampled_from(sorted(fields)))] = draw(JSON)
        sections[0] = json.dumps(header).encode()
    return file_of(sections)


@settings(max_examples=300)
@given(choices=st.data())
def test_a_resealed_mutation_is_refused_or_gives_a_distribution(data, backend, choices):
    mutated = choices.draw(mutations(data))
    try:
        model = maxent_tc.load(mutated, backend=backend)
        predictions = [model.classify(TEXT), *model.classify_many([TEXT, "", "足球联赛" * 80])]
    except MaxentError:
        return
    for prediction in predictions:
        assert prediction.label in (None, *model.labels)
        assert sum(prediction.probabilities.values()) == pytest.approx(1, abs=1e-4)


FULL_DISK = """
import resource, sys, maxent_tc
sys.dont_write_bytecode = True
model = maxent_tc.load(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
model.save(sys.argv[1])
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@posix
def test_a_failed_save_leaves_the_old_file_and_no_litter(data, tmp_path):
    path = tmp_path / "news.model"
    path.write_bytes(data)
    run = subprocess.run([sys.executable, "-c", FULL_DISK, path], capture_output=True, text=True)
    assert f"File too large: '{path}'" in run.stderr
    assert path.read_bytes() == data
    assert list(tmp_path.iterdir()) == [path]


@posix
def test_saving_keeps_links_permissions_and_what_a_reader_has_open(model, data, tmp_path):
    path, link = tmp_path / "news.model", tmp_path / "latest"
    path.write_bytes(data)
    path.chmod(0o640)
    link.symlink_to(path)
    with open(path, "rb") as reader:
        model.save(link)
        assert reader.read() == data
    assert link.is_symlink()
    assert path.read_bytes() == model.to_bytes()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@posix
def test_saving_into_a_pipe_leaves_it_a_pipe(model, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=model.save, args=[pipe], daemon=True).start()
    assert maxent_tc.load(pipe).to_bytes() == model.to_bytes()
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["absent/news.model", "absent/", "."])
def test_a_path_that_cannot_be_a_file_is_named(model, tmp_path, name):
    path = os.path.join(tmp_path, name)
    with pytest.raises(OSError) as caught:  # noqa: PT011
        model.save(path)
    assert caught.value.filename == path
    assert not list(tmp_path.iterdir())
