"""Training and classifying on real Dask clusters, against one process."""

import errno
import json
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, Smoothing, hooks, read_corpus, train
from maxent_tc.cli.main import main
from maxent_tc.plugin import Normaliser, sole_offer, warn

distributed = pytest.importorskip("distributed")
pytest.importorskip("scipy")

LABELS = ["文体/体育", "文体/娱乐", "财经"]


def generated(count, seed=0):
    """Sorted by label. A fifth of each text comes from its label's own characters."""
    chance = random.Random(seed)

    def text(own):
        codes = (
            chance.randrange(20) + 20 * own if chance.random() < 0.2 else chance.randrange(60)
            for _ in range(40)
        )
        return "".join(chr(0x4E00 + code) for code in codes)

    return [Document(text(own), label=LABELS[own]) for own in range(3) for _ in range(count // 3)]


def written(documents, path):
    rows = ({"label": d.label, "title": d.title, "body": d.body} for d in documents)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def probabilities(model, documents):
    found = model.classify_many(documents)
    return [each.probabilities[label] for each in found for label in model.labels]


@contextmanager
def started(folder, **options):
    with (
        distributed.LocalCluster(
            threads_per_worker=1,
            memory_limit="2GB",
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=folder,
            **options,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask"), n_workers=2) as client:
        yield client


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """A part has whole batches, and even these small corpora should have a part for each worker."""
    monkeypatch.setattr("maxent_tc.document._BATCH_CHARACTERS", 1000)


def connect(where):
    return sole_offer("service", "cluster").component(where)


TRAINING, TEST = generated(1200), generated(600, seed=1)


@pytest.mark.parametrize(
    "options",
    [
        {"trainer": "gis", "smoothing": "none"},
        {"trainer": "gis", "smoothing": "absolute:0.1", "template": "paper", "backend": "python"},
        {"trainer": "iis", "level_separator": "/", "label_weights": "balanced"},
    ],
)
def test_scaling_gives_the_weights_of_one_process(client, options):
    documents = [replace(d, weight=n % 3) for n, d in enumerate(TRAINING[::8] + TRAINING[:9])]
    one, parted = (train(documents, iterations=2, cluster=c, **options) for c in (None, client))
    assert parted.to_bytes() == one.to_bytes()


@pytest.mark.parametrize(("backend", "rows"), [("numpy", 1200), ("python", 480)])
def test_it_reaches_the_optimum_of_one_process(client, backend, rows):
    options = {"smoothing": Smoothing(1, margin=2), "tolerance": 1e-3, "backend": backend}
    one, parted = (train(TRAINING[:rows:4], cluster=c, **options) for c in (None, client))
    assert (one.recipe.trainer, parted.recipe.trainer) == ("dual", "lbfgs")
    assert probabilities(parted, TEST) == pytest.approx(probabilities(one, TEST), abs=0.005)


@pytest.mark.parametrize("most_answers", [20_000, 1000])
def test_a_saved_precision_holds(client, most_answers, monkeypatch):
    monkeypatch.setattr("maxent_tc.training.job._MOST_ANSWERS_FROM_A_CLUSTER", most_answers)
    model = train(TRAINING, cluster=client, precision=0.8, tolerance=0.3)
    assert model.training.get("folds") == (5 if most_answers > len(TRAINING) else None)
    assert model.threshold > 0
    assert not maxent_tc.evaluate(model, TEST).verdict.worse


def test_the_default_recipe_validates_and_counts_copies_once(client):
    secret = Document("电话13912345678", label="财经")
    documents = [secret, *TRAINING, *TRAINING, secret]
    one, parted = (train(documents, cluster=c) for c in (None, client))
    for fact in "documents", "copies", "terms":
        assert parted.training[fact] == one.training[fact]
    assert parted.training["validation"]["documents"] == one.training["validation"]["documents"]
    assert parted.header.sketch == one.header.sketch
    assert "56" not in parted.parameters.vocabulary.terms
    accuracy = maxent_tc.evaluate(one, TEST).accuracy
    assert maxent_tc.evaluate(parted, TEST).accuracy == pytest.approx(accuracy, abs=0.03)


def test_categories_that_tell_identical_texts_apart_are_kept(client):
    form = "请处理这张工单，谢谢"
    letters = [Document(form, label=c, categories={"渠道": f"来自{c}"}) for c in LABELS]
    one, parted = (train(letters * 5 + TRAINING[::40], cluster=c) for c in (None, client))
    assert parted.parameters.vocabulary.terms == one.parameters.vocabulary.terms
    assert [parted.classify(letter).label for letter in letters] == LABELS


def test_near_copies_in_different_parts_keep_a_password_out(client):
    chance = random.Random(0)
    texts = ["".join(chr(0x5000 + chance.randrange(3000)) for _ in range(60)) for _ in range(20)]
    first = [Document(f"密码{text}", label="财经") for text in texts]
    again = [Document(f"密码{text}{chr(0x7000 + n)}", label="财经") for n, text in enumerate(texts)]
    documents = first + TRAINING + again
    one, parted = (train(documents, cluster=c) for c in (None, client))
    assert parted.training["near_copies"] == one.training["near_copies"] >= 20
    assert parted.parameters.vocabulary.terms == one.parameters.vocabulary.terms
    assert not {text[:2] for text in texts} & set(parted.parameters.vocabulary.terms)


def test_several_labels_fields_and_categories(client):
    documents = [
        Document(
            d.body,
            labels=[d.label, "急"][: n % 3],
            fields={"备注": d.body[:5]},
            categories={"渠道": str(n % 3)},
        )
        for n, d in enumerate(TRAINING[::6])
    ]
    one, parted = (train(documents, trainer="gis", iterations=2, cluster=c) for c in (None, client))
    assert parted.multi_label
    assert parted.header.schema == one.header.schema
    assert probabilities(parted, documents) == probabilities(one, documents)


def test_many_parts_and_byte_ranges_lose_no_document(client, tmp_path, monkeypatch):
    monkeypatch.setattr("maxent_tc_plugins.cluster.reading._LARGEST_PART", 1000)
    path, steps = written(TRAINING[::12] + TRAINING[:240:12], tmp_path / "a.jsonl"), []
    options = {"trainer": "gis", "iterations": 1}
    parted = train(read_corpus(path), cluster=client, progress=steps.append, **options)
    assert sum(step.stage == "counting parts" for step in steps) > 16
    assert parted.to_bytes() == train(read_corpus(path), **options).to_bytes()


def test_rows_that_need_many_parts_give_the_same_model(client, monkeypatch):
    options = {"smoothing": "gaussian:1", "trainer": "lbfgs", "iterations": 4}
    one = train(TRAINING, **options)
    monkeypatch.setattr("maxent_tc_plugins.cluster.reading._LARGEST_PART", 20_000)
    monkeypatch.setattr("maxent_tc_plugins.cluster.counts._ENTRY_BYTES", 2e5)
    parted = train(TRAINING, cluster=client, **options)
    assert probabilities(parted, TEST) == pytest.approx(probabilities(one, TEST), abs=1e-3)


def test_the_caller_holds_only_a_little_of_the_corpus(client, monkeypatch):
    monkeypatch.setattr("maxent_tc_plugins.cluster.reading._LARGEST_PART", 1e6)
    chance, characters = random.Random(0), [chr(0x4E00 + n) for n in range(60)]
    texts = ("".join(chance.choices(characters, k=2000)) for _ in range(1500))
    documents = [Document(text, label=LABELS[n % 3]) for n, text in enumerate(texts)]
    pickle.dumps(documents)  # Python now keeps each text's UTF-8, which would count as the caller's

    def peak(cluster):
        train(TRAINING[::40], smoothing="gaussian:1", iterations=1, cluster=cluster)  # to import
        tracemalloc.start()
        try:
            train(documents, smoothing="gaussian:1", iterations=1, cluster=cluster)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(client) < peak(None) / 2


def test_a_fault_that_a_worker_reads_names_its_place(client, tmp_path):
    path = written([*TRAINING[::100], Document("一二三")], tmp_path / "a.jsonl")
    with pytest.warns(maxent_tc.MaxentWarning, match=r"labelled them .*a\.jsonl:13"):
        train(read_corpus(path, labelled=True), cluster=client)
    with pytest.raises(maxent_tc.CorpusError, match="number 3 has no label"):
        train([*TRAINING[:2], Document("一二三"), *TRAINING[-9:]], cluster=client)
    with pytest.raises(maxent_tc.CorpusError, match="no documents"):
        train([], cluster=client)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"max_size": "200KB"}, "cannot use a cluster"),
        ({"vectors": "some.vec"}, "cannot use a cluster"),
        ({"unlabelled": ["一"]}, "cannot use a cluster"),
        ({"label_descriptions": {"财经": "一"}}, "cannot use a cluster"),
        ({"trainer": "dual"}, "cannot use a cluster: give 'lbfgs'"),
        ({"cluster": "nearby"}, "a cluster is 'local'"),
        ({"cluster": 4}, "a cluster is 'local'"),
        ({"cluster": "local:0"}, "as in local:4:2GB"),
        ({"cluster": "local:2:5 pecks"}, "as in local:4:2GB"),
        ({"cluster": "local:2:10MB"}, "300MB at least"),
    ],
)
def test_refusals_give_the_reason(options, reason):
    with pytest.raises(MaxentError, match=reason):
        train(TRAINING, **{"cluster": "local"} | options)


def test_a_local_cluster_listens_on_loopback_and_is_stopped():
    psutil, addresses = pytest.importorskip("psutil"), set()

    def listening():
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return {c.laddr for p in family for c in p.net_connections() if c.status == "LISTEN"}

    before = listening()
    options = {"trainer": "gis", "iterations": 1, "cluster": "local:1:1GB"}
    train(TRAINING[::40], progress=lambda step: addresses.update(listening()), **options)
    assert {address.ip for address in addresses - before} == {"127.0.0.1"}
    assert listening() == before


def test_local_workers_share_the_memory():
    with connect("local:1") as cluster:
        assert cluster.memory == distributed.system.MEMORY_LIMIT


def test_a_missing_temporary_folder_is_made(client, tmp_path):
    import dask

    with dask.config.set({"temporary-directory": tmp_path / "a" / "b"}):
        train(TRAINING[::40], trainer="gis", iterations=1, cluster=client)
    assert os.listdir(tmp_path / "a" / "b") == []
    (tmp_path / "file").touch()
    with (
        dask.config.set({"temporary-directory": tmp_path / "file"}),
        pytest.raises(MaxentError, match="cannot write in Dask's temporary-directory"),
    ):
        train(TRAINING, cluster=client)


class Noisy:
    """On a worker its normaliser warns, and meanwhile so does another thread of the host."""

    @hooks.hookimpl
    def maxent_tc_normalisers(self):
        def normalise(text):
            if threading.current_thread() is not threading.main_thread():
                warn("from the worker")
                host = threading.Thread(target=warnings.warn, args=["from the host"])
                host.start()
                host.join()
            return text

        return {"noisy": Normaliser(normalise)}


def test_threaded_workers_pass_on_their_warnings_and_leave_the_hosts(tmp_path, capsys, request):
    hooks.register(Noisy(), "noisy")
    request.addfinalizer(lambda: hooks.unregister("noisy"))
    with (
        started(tmp_path, n_workers=2, processes=False) as threads,
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        train(TRAINING[::20], normalisers=["noisy"], cluster=threads).save(tmp_path / "m")
        in_training = [str(each.message) for each in caught]
        caught.clear()
        address = threads.scheduler.address
        main(["classify", str(tmp_path / "m"), "--text", "一丁", "--cluster", address])
    in_classifying = capsys.readouterr().err + "".join(str(each.message) for each in caught)
    for seen in in_classifying, in_training:
        assert "from the host" in seen
        assert seen.count("from the worker") == 1


NODE = """
import asyncio, sys, distributed
async def run():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": "."}
    kind = distributed.Worker if sys.argv[1:] else distributed.Scheduler
    async with kind(*sys.argv[1:], **options) as node:
        print(node.address, flush=True)
        await node.finished()
asyncio.run(run())
"""
STRANGERS = [
    ("raise ModuleNotFoundError(name='maxent_tc')", "no maxent_tc"),
    ("__version__ = '0.0.1'", "maxent_tc 0.0.1"),
]


@contextmanager
def stranger(folder, source, *scheduler):
    """The address of a worker of this scheduler, or of a scheduler, with this for its maxent_tc."""
    (folder / "maxent_tc.py").write_text(source)
    command = [sys.executable, "-c", NODE, *scheduler]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.mark.parametrize(("source", "has"), STRANGERS)
def test_a_scheduler_needs_the_same_version(tmp_path, source, has):
    with (
        stranger(tmp_path, source) as address,
        pytest.raises(MaxentError, match=f"the scheduler has {has}: install maxent_tc"),
    ):
        train(TRAINING, cluster=address)


@pytest.mark.parametrize(("source", "has"), STRANGERS)
def test_a_worker_needs_the_same_version(tmp_path, source, has):
    with (
        started(tmp_path, n_workers=0) as client,
        stranger(tmp_path, source, client.scheduler.address) as address,
        pytest.raises(MaxentError, match=f"the worker {address} has {has}: install maxent_tc"),
    ):
        train(TRAINING, cluster=client)


def test_so_does_a_worker_that_joins_later(tmp_path):
    older = f"__path__ = {list(maxent_tc.__path__)!r}; __version__ = '0.0.1'"
    with started(tmp_path, n_workers=1, processes=False) as client, connect(client) as cluster:
        client.retire_workers(list(client.nthreads()))
        with (
            stranger(tmp_path, older, client.scheduler.address),
            pytest.raises(MaxentError, match=r"a worker has maxent_tc 0\.0\.1"),
        ):
            list(cluster.gather([cluster.submit(len, "")]))


def test_the_commands(client, cli, tmp_path):
    address = client.scheduler.address
    written(TRAINING, tmp_path / "train.jsonl")
    written(TEST, tmp_path / "test.jsonl")
    cli("train", "train.jsonl", "-o", "m", "--cluster", address)
    arguments = "classify", "m", "test.jsonl", "--top", 2, "--threshold", 0.6, "--backend", "numpy"
    assert cli(*arguments, "--cluster", address).stdout == cli(*arguments).stdout


def test_a_killed_worker_costs_only_time(client):
    killed = []

    def kill(step):
        if step.stage == "validating" and not killed:
            held = client.has_what()
            killed.append(client.run(os.getpid)[max(held, key=lambda worker: len(held[worker]))])
            os.kill(killed[0], getattr(signal, "SIGKILL", signal.SIGTERM))

    unharmed = train(TRAINING, cluster=client)
    assert train(iter(TRAINING), cluster=client, progress=kill).to_bytes() == unharmed.to_bytes()
    assert killed[0] not in client.run(os.getpid).values()


@pytest.mark.parametrize("error", [OSError(errno.ETIMEDOUT, "no reply"), TimeoutError("no reply")])
def test_a_tasks_own_timeout_is_an_error(tmp_path, error):
    def fail():
        raise error

    # The thread puts a limit on the wait, and closing the cluster would end it.
    with (
        ThreadPoolExecutor(1) as thread,
        started(tmp_path, n_workers=1, processes=False) as client,
        connect(client) as cluster,
    ):
        failed = cluster.submit(fail)
        for held in (failed, cluster.submit(len, failed)):
            with pytest.raises(TimeoutError, match="no reply"):
                thread.submit(list, cluster.gather([held])).result(timeout=30)
