"""One model serves many threads and processes, and two models never affect each other."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import maxent_tc
from maxent_tc import Document

THREADS = 8
BANDED = """\
template F = count {A: 1..2, B: 3..}
template L = label
feature word & F & L = sqrt(count) * idf
normalise l2
"""
RECIPES = {
    "default": {},
    "banded": {"template": BANDED},
    "jieba": {"recipe": "paper", "iterations": 5},
}


def need_jieba():
    for module in ("pluggy", "jieba"):
        pytest.importorskip(module)


@pytest.fixture(scope="module", params=RECIPES)
def stored(request, sample):
    if request.param == "jieba":
        need_jieba()
    return maxent_tc.train(sample, backend="python", **RECIPES[request.param]).to_bytes()


@pytest.fixture(scope="module")
def texts(sample_test):
    # Ever higher counts make the tables that are filled on demand grow while others read them.
    return [document.body * (1 + n // 2) for n, document in enumerate(sample_test)]


@pytest.fixture
def restless():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def at_once(jobs):
    barrier = threading.Barrier(len(jobs))

    def start(job):
        barrier.wait()
        return job()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(start, jobs))


def uses(model, texts):
    return [
        lambda: [model.classify(text) for text in texts],
        lambda: list(model.classify_many(reversed(texts))),
        lambda: [model.explain(text).terms for text in texts[:2]],
        model.to_bytes,
    ]


def test_a_fresh_model_serves_many_threads(stored, backend, texts, restless):
    expected = [use() for use in uses(maxent_tc.load(stored, backend), texts)]
    for _ in range(4):
        assert at_once(uses(maxent_tc.load(stored, backend), texts) * 2) == expected * 2


def test_threads_agree_while_a_model_moves_to_the_faster_backend(model, texts, restless):
    fresh, long_texts = maxent_tc.load(model.to_bytes()), [text * 40 for text in texts]
    expected = [pytest.approx(list(model.classify(t).distribution), abs=1e-4) for t in long_texts]
    jobs = [lambda: list(fresh.classify_many(long_texts))] * THREADS
    for found in at_once(jobs):
        assert [list(prediction.distribution) for prediction in found] == expected


def test_threads_build_one_jieba_and_leave_the_warning_filters_alone(sample, tmp_path):
    need_jieba()
    model = maxent_tc.train(sample, "paper", "python", iterations=5)
    model.save(tmp_path / "jieba.model")
    program = """
        import sys, threading, warnings
        from concurrent.futures import ThreadPoolExecutor
        import maxent_tc

        model, filters = maxent_tc.load(sys.argv[1], "python"), list(warnings.filters)
        read, barrier = [], threading.Barrier(4)
        sys.addaudithook(lambda event, details: event == "open" and read.append(str(details[0])))

        def classify(text):
            barrier.wait()
            return model.classify(text).probability

        print(*set(ThreadPoolExecutor(4).map(classify, [sys.argv[2]] * 4)))
        threaded = sum(name.endswith("dict.txt") for name in read)
        print(threaded, warnings.filters == filters)
    """
    command = [sys.executable, "-c", textwrap.dedent(program), tmp_path / "jieba.model", "球队比赛"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    probability, readings, same_filters = done.stdout.split()
    assert float(probability) == model.classify("球队比赛").probability
    assert int(readings) <= 3  # jieba's own tags on import, then our words and our tags
    assert same_filters == "True"


def test_models_trained_and_used_at_once_do_not_affect_each_other(sample, backend, texts, restless):
    def job(documents, **options):
        def run():
            model = maxent_tc.train(documents, backend=backend, **options)
            return model.to_bytes(), list(model.classify_many(texts))

        return run

    renamed = [Document(body=d.body, title=d.title, label=d.label[::-1]) for d in sample[::3]]
    jobs = [job(sample[:16]), job(renamed), job(sample[:16], template=BANDED)]
    alone = [run() for run in jobs]
    assert len({data for data, _ in alone}) == 3
    assert at_once(jobs) == alone


def test_a_user_dictionary_stays_in_its_model_and_travels_with_it(tmp_path):
    need_jieba()
    (tmp_path / "words.txt").write_text("蓝鲸快线 1000 n\n", "utf-8")
    documents = [
        Document(body="蓝鲸快线开通", label="交通"),
        Document(body="蓝鲸游泳", label="动物"),
    ]
    plain = maxent_tc.train(documents, "paper", "python")
    before = plain.explain("蓝鲸快线").terms
    custom = maxent_tc.train(documents, "paper", "python", user_dict=tmp_path / "words.txt")
    (tmp_path / "words.txt").unlink()
    assert [term for term, _ in custom.explain("蓝鲸快线").terms] == ["蓝鲸快线"]
    assert "蓝鲸" in dict(before)
    assert plain.explain("蓝鲸快线").terms == before
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(custom.explain, "蓝鲸快线").result() == custom.explain("蓝鲸快线")


@pytest.fixture(scope="module")
def spawned():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


def test_a_model_pickles_to_a_spawned_process(stored, backend, texts, spawned):
    model = maxent_tc.load(stored, backend)
    expected = [model.classify(text) for text in texts]
    found = list(spawned.map(model.classify, texts, chunksize=len(texts)))
    assert [p.label for p in found] == [p.label for p in expected]
    for ours, theirs in zip(expected, found, strict=True):
        assert theirs.probabilities == pytest.approx(ours.probabilities, abs=1e-4)
    assert len(pickle.dumps(model)) < len(stored) + 200  # use adds nothing to what is sent


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("used", [False, True])
def test_a_model_works_after_fork(stored, backend, texts, used):
    model = maxent_tc.load(stored, backend)
    if used:
        list(model.classify_many(texts))
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(
        target=lambda: results.put(list(model.classify_many(texts))), daemon=True
    )
    child.start()
    assert results.get(timeout=60) == list(model.classify_many(texts))
    child.join()
