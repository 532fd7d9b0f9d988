"""The service "term-vectors" and its sources."""

import bz2
import gzip
import os
import pickle
import subprocess
import sys
from array import array

import pytest

from maxent_tc import MaxentError
from maxent_tc.plugin import (
    CHARACTERS,
    FOLD,
    Extractor,
    Segmenter,
    Sparse,
    VectorSource,
    WordVectors,
    sole_offer,
)

np = pytest.importorskip("numpy")
hooks = pytest.importorskip("maxent_tc.hooks")

BY_CHARACTER = Extractor((FOLD,), CHARACTERS)
BY_WORD = Extractor((FOLD,), Segmenter(list))
WORDS = "的 足球 ， 球队 NBA 银行 3d 利率 nba 足球队 </s> 芯片".split()
NUMBERS = np.random.default_rng(0).normal(size=(len(WORDS), 3)).astype("f")


@pytest.fixture(autouse=True)
def cache(vectors_extra, tmp_path, monkeypatch):
    monkeypatch.setenv("MAXENT_TC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def tiny(tmp_path):
    path = tmp_path / "tiny.vec"
    path.write_bytes(word2vec())
    return path


def load(source, extractor=BY_CHARACTER, progress=lambda report: None):
    return sole_offer("service", "term-vectors").component(str(source), extractor, progress)


def word2vec(words=WORDS, binary=False):
    lines = [f"{len(words)} 3".encode()]
    for word, row in zip(words, NUMBERS, strict=True):
        numbers = row.tobytes() if binary else "".join(f"{x} " for x in row.tolist()).encode()
        lines.append(word.encode(errors="surrogateescape") + b" " + numbers)
    return b"\n".join([*lines, b""])


def dense(table):
    identity = array("f", np.eye(table.dimensions).ravel())
    folded = table.fold(identity, array("i", range(len(table.terms))))
    return np.reshape(folded, (-1, table.dimensions))


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def reports(source, extractor=BY_CHARACTER):
    seen = []
    load(source, extractor, seen.append)
    return {report.stage for report in seen}


@pytest.mark.parametrize("extractor", [BY_CHARACTER, BY_WORD])
def test_a_term_has_the_weighted_mean_of_its_half_whitened_words(tiny, extractor):
    left, singular, _ = np.linalg.svd(unit(unit(NUMBERS) - unit(NUMBERS).mean(0)), False)
    whitened, ranks = unit(left * singular**0.5), {}
    for rank, word in enumerate(map(str.lower, WORDS)):
        if word.isalpha():
            pieces = [word[i : i + n] for n in (1, 2) for i in range(len(word) - n + 1)]
            for term in [word] if word.isascii() or extractor is BY_WORD else pieces:
                ranks.setdefault(term, []).append(rank)
    table = load(tiny, extractor)
    assert sorted(table.terms) == sorted(ranks)
    expected, totals = [], []
    for term in table.terms:
        shares = 1 / (np.array(ranks[term]) + 10)
        scale = 0.7 if len(term) == 1 and extractor is BY_CHARACTER else 1
        expected.append(scale * np.average(whitened[ranks[term]], 0, shares))
        totals.append(shares.sum())
    assert totals == sorted(totals, reverse=True)
    assert table.frequencies == pytest.approx(np.array(totals) / sum(totals))
    # Inner products, because the sign of a direction is arbitrary.
    assert np.inner(dense(table), dense(table)) == pytest.approx(
        np.inner(expected, expected), abs=2e-3
    )


@pytest.mark.parametrize("make", [array, lambda code, items: np.array(items, code)])
def test_project_and_fold_are_matrix_products(tiny, make):
    table, places = load(tiny), array("i", [4, -1, 0, 2])
    by_column = dense(table)[places] * [[1], [0], [1], [1]]
    rows = Sparse(make("q", [0, 2, 2, 4]), make("i", [3, 0, 1, 2]), make("f", [1, 2, 3, 4]), 4)
    offsets, columns, values, width = table.project(rows, places)
    assert [part.typecode for part in (offsets, columns, values)] == ["q", "i", "f"]
    assert (list(offsets), list(columns), width) == ([0, 3, 6, 9], [0, 1, 2] * 3, 3)
    expected = np.array([[2, 0, 0, 1], [0, 0, 0, 0], [0, 3, 4, 0]]) @ by_column
    assert list(values) == pytest.approx(expected.ravel(), abs=1e-5)
    expected = by_column @ np.arange(6).reshape(3, 2)
    assert list(table.fold(make("d", range(6)), places)) == pytest.approx(
        expected.ravel(), abs=1e-5
    )
    for offsets in ([0], [0, 0]):
        empty = Sparse(make("q", offsets), make("i", []), make("f", []), 4)
        assert list(table.project(empty, places).values) == [0] * 3 * (len(offsets) - 1)


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.vec.gz", gzip.compress),
        ("sgns.word.bz2", bz2.compress),
        ("a.txt", bytes),
        ("a.bin", bytes),
        ("a.bin.gz", gzip.compress),
    ],
)
def test_published_forms_with_odd_tokens_and_bad_bytes(tiny, tmp_path, name, pack):
    odd = {"，": "\u3000", "3d": "足\udce7\udc90", "</s>": "\x85"}
    (tmp_path / name).write_bytes(pack(word2vec([odd.get(w, w) for w in WORDS], ".bin" in name)))
    table, plain = load(tmp_path / name), load(tiny)
    assert table.terms == plain.terms
    assert np.array_equal(dense(table), dense(plain))


def test_a_repeated_word_keeps_its_first_vector(tiny):
    tiny.write_bytes(word2vec(["足球"] * 10 + ["银行", "芯片"]))
    assert load(tiny, BY_WORD).terms == ["足球", "银行", "芯片"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("missing", None, "not a file"),
        ("cc.bin", b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model"),
        ("cc.bin.gz", gzip.compress(b"\xba\x16\x4f\x2f", mtime=0), "fastText model"),
        ("empty.vec", b"", "not read as word2vec"),
        ("cut.vec", word2vec()[:200], "not read as word2vec"),
        ("cut.bin", word2vec(binary=True)[:100], "not read as word2vec"),
        ("plain.gz", word2vec(), "not read as word2vec"),
        ("gensim.kv", pickle.dumps(WORDS), "not read as word2vec"),
        ("digits.vec", b"2 2\n1 0 1\n2 1 0\n", "no vector"),
        ("nan.vec", b"2 2\na nan 1\nb 0 0\n", "no vector"),
        ("same.vec", b"2 2\na 0 1\nb 0 1\n", "same vector"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_source_says_how_to_get_one(tmp_path, name, content, reason):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(MaxentError, match=f"{name}.*{reason}.*spacy download zh_core_web_md"):
        load(tmp_path / name)


def test_the_cache_follows_the_file_and_the_extractor(tiny):
    assert reports(tiny) == {"reading vectors"}
    assert not reports(tiny)
    assert reports(tiny, BY_WORD)
    assert reports(tiny, Extractor((), CHARACTERS))
    os.utime(tiny, (1, 1))
    assert reports(tiny)


def test_a_damaged_cache_is_rebuilt_and_an_unwritable_one_skipped(tiny, cache, monkeypatch):
    expected = dense(load(tiny))
    [file] = cache.iterdir()
    whole = file.read_bytes()
    flipped = whole.replace(expected.astype("e").tobytes(), (-expected).astype("e").tobytes())
    for damaged in (b"", whole[:300], flipped):
        file.write_bytes(damaged)
        assert reports(tiny)
        assert not reports(tiny)
    monkeypatch.setenv("MAXENT_TC_CACHE", str(tiny / "under a file"))
    assert np.array_equal(dense(load(tiny)), expected)


def test_a_cached_load_imports_no_reader(tiny):
    load(tiny)
    script = f"""
import sys
from maxent_tc.plugin import CHARACTERS, FOLD, Extractor
from maxent_tc_plugins.vectors_plugin import term_vectors
term_vectors({str(tiny)!r}, Extractor((FOLD,), CHARACTERS), print)
print(sorted({{"spacy", "gensim"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_third_party_source_comes_before_word2vec(tiny):
    class Mine:
        @hooks.hookimpl
        def maxent_tc_vector_sources(self):
            vectors = WordVectors(["猫", "狗", "犬"], [[1, 0], [0, 1]], [0, 1, 1])
            return {"mine": VectorSource(lambda name: name, lambda path: vectors)}

    hooks.register(Mine(), "mine")
    try:
        table = load(tiny)
    finally:
        hooks.unregister("mine")
    assert table.terms == ["猫", "狗", "犬"]
    cat, dog, hound = dense(table).tolist()
    assert cat != dog == hound


def test_a_spacy_pipeline_by_folder_or_installed_name(tiny, tmp_path, monkeypatch):
    import spacy

    pipeline, package = spacy.blank("xx"), tmp_path / "site" / "xx_tiny"
    pipeline.to_disk(tmp_path / "blank")
    with pytest.raises(MaxentError, match="no table of word vectors"):
        load(tmp_path / "blank")
    for word, row in zip(WORDS, NUMBERS, strict=True):
        pipeline.vocab.set_vector(word, row)
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    pipeline.to_disk(package / "xx_tiny-1.0")
    monkeypatch.syspath_prepend(package.parent)
    for source in ("xx_tiny", package / "xx_tiny-1.0", package, package.parent):
        assert np.array_equal(dense(load(source)), dense(load(tiny)))
    pipeline.to_disk(package / "xx_tiny-2.0")
    with pytest.raises(MaxentError, match="several spaCy pipelines"):
        load(package)


def test_the_small_vectors_put_like_words_together(small_vectors):
    table = load(small_vectors)
    vector = dict(zip(table.terms, dense(table), strict=True))
    assert vector["摔跤"] @ vector["比赛"] > 0.5 > vector["摔跤"] @ vector["银行"]


def test_the_real_pipeline_puts_like_words_together(spacy_vectors):
    table = load(spacy_vectors)
    assert (len(table.terms), table.dimensions) == (200_000, 160)
    vector = dict(zip(table.terms, unit(dense(table)), strict=True))
    assert vector["足球"] @ vector["篮球"] > vector["足球"] @ vector["利率"] + 0.2
