"""Repeated texts and near-copies, and what a model file reveals."""

import random
import zlib

import pytest

import maxent_tc
from maxent_tc import Document


def noise(rng, size):
    return "".join(chr(0x4E00 + rng.randrange(3000)) for _ in range(size))


def texts(rng, count):
    return [(noise(rng, rng.randint(12, 40)), rng.choice("ab")) for _ in range(count)]


def train(pairs, backend, **options):
    documents = [Document(text, label=label) for text, label in pairs]
    return maxent_tc.train(documents, backend=backend, **options)


@pytest.mark.parametrize("shared", [True, False])
def test_texts_with_three_endings_validate_at_chance(backend, shared):
    rng = random.Random(0)
    pairs = [
        (text + (ending if shared else noise(rng, 4)), label)
        for text, label in texts(rng, 300)
        for ending in ("谢谢", "请尽快处理", "麻烦了")
    ]
    training = train(pairs, backend).training
    assert (training["documents"], training["copies"]) == (900, 0)
    assert 595 <= training["near_copies"] <= 600
    assert training["validation"]["accuracy"] < 0.7


@pytest.mark.parametrize("kinds", [1, 4])
def test_boilerplate_makes_no_copies_and_hides_none(backend, kinds):
    rng = random.Random(1)
    frames = [noise(rng, 110) + "{}" + noise(rng, 110) for _ in range(kinds)]
    pairs = [(rng.choice(frames).format(t + " #{}"), label) for t, label in texts(rng, 150)]
    pairs = [(text.format(rng.randrange(10**8)), label) for text, label in pairs + pairs[:30]]
    assert train(pairs, backend).training["near_copies"] == 30


def test_a_repeated_text_counts_once_wherever_it_stands(backend):
    pairs, stock = texts(random.Random(2), 100), [("此用户没有填写评价", "a")] * 500
    found = []
    for place in (0, 5, 100):
        corpus = pairs[:place] + stock + pairs[place:]
        documents = [Document(text, label=label) for text, label in corpus]
        comparison = maxent_tc.compare(documents, [maxent_tc.Recipe()], backend=backend)
        [result] = comparison.results.values()
        assert (len(result.predictions), result.evaluation.documents) == (600, 101)
        training = train(corpus, backend).training
        assert (training["documents"], training["copies"]) == (600, 499)
        found.append(training["validation"]["documents"])
    assert len(set(found)) == 1


def test_copies_train_as_one_document(backend):
    pairs, stock = texts(random.Random(3), 100), [("此用户没有填写评价", "a")]
    once, often = (train(pairs + stock * n, backend) for n in (1, 500))
    for text, _ in pairs[:5] + stock:
        expected = once.classify(text).probabilities
        assert often.classify(text).probabilities == pytest.approx(expected, abs=1e-3)


def unpacked(model, path):
    """Every zlib stream in the saved file."""
    model.save(path)
    data, found = path.read_bytes(), b""
    for start in (place for place, byte in enumerate(data) if byte == 0x78):
        try:
            found += zlib.decompressobj().decompress(data[start:])
        except zlib.error:
            continue
    return found


@pytest.mark.parametrize("segmenter", ["chars", "spaces"])
@pytest.mark.parametrize("endings", [[""], [""] * 9, [" 101", " 202"], [" 谢谢", " 请处理"]])
def test_what_one_text_says_is_not_in_the_file(backend, segmenter, endings, tmp_path):
    secret = "你好 我 的 密码 是 swordfish 邮箱 zhangwei @ 公司 电话 13912345678 帮忙 改 一下"
    pairs = texts(random.Random(4), 40) + [(secret + e, "ab"[n % 2]) for n, e in enumerate(endings)]
    for cutoff in (None, 1):
        model = train(pairs, backend, segmenter=segmenter, cutoff=cutoff)
        content = unpacked(model, tmp_path / f"{cutoff}.model")
        for word in ("swordfish", "zhangwei", "\n56\n" if segmenter == "chars" else "13912345678"):
            assert (word.encode() in content) == (cutoff == 1)


@pytest.mark.parametrize("max_size", [None, "3KB"])
def test_terms_are_stored_by_spelling(backend, max_size, tmp_path):
    pairs = [(text + " nba a ab", label) for text, label in texts(random.Random(5), 40)]
    content = unpacked(train(pairs, backend, max_size=max_size, cutoff=1), tmp_path / "model")
    terms = [line for line in content.split(b"\n")[1:-1] if len(line) == 6 and line[0] >= 0xE4]
    assert len(terms) > 20
    assert terms[:20] == sorted(terms[:20])


def test_with_no_term_left_the_error_names_the_cutoff(backend):
    with pytest.raises(maxent_tc.CorpusError, match="--cutoff 1"):
        train([("apple", "a"), ("pear", "b")], backend, segmenter="spaces")
