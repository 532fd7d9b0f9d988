"""Training and classifying on real Dask clusters, against one process."""

import json
import os
import random
import signal
from dataclasses import replace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, read_corpus, train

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


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit="2GB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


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


def test_the_dual_solver_reaches_the_optimum_of_one_process(client):
    options = {"smoothing": "gaussian:1", "tolerance": 1e-3, "level_separator": "/"}
    one, parted = (train(TRAINING[::4], cluster=c, **options) for c in (None, client))
    assert probabilities(parted, TEST) == pytest.approx(probabilities(one, TEST), abs=0.005)


def test_the_default_recipe_validates_and_counts_copies_once(client, tmp_path):
    secret = Document("电话13912345678", label="财经")
    path = written([secret, *TRAINING, *TRAINING, secret], tmp_path / "twice.jsonl")
    one, parted = (train(read_corpus(path), cluster=c) for c in (None, client))
    for fact in "documents", "copies", "terms":
        assert parted.training[fact] == one.training[fact]
    assert parted.training["validation"]["documents"] == one.training["validation"]["documents"]
    assert parted.header.sketch == one.header.sketch
    assert "56" not in parted.parameters.vocabulary.terms
    accuracy = maxent_tc.evaluate(one, TEST).accuracy
    assert maxent_tc.evaluate(parted, TEST).accuracy == pytest.approx(accuracy, abs=0.03)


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
    monkeypatch.setattr("maxent_tc.training.parts.dealing._LARGEST_PART", 1000)
    path, steps = written(TRAINING[::12] + TRAINING[:240:12], tmp_path / "a.jsonl"), []
    options = {"trainer": "gis", "iterations": 1}
    parted = train(read_corpus(path), cluster=client, progress=steps.append, **options)
    assert sum(step.stage == "counting parts" for step in steps) == 25  # dealt in two rounds
    assert parted.to_bytes() == train(read_corpus(path), **options).to_bytes()


def test_a_fault_that_a_worker_reads_names_its_place(client, tmp_path):
    path = written([*TRAINING[::100], Document("一二三")], tmp_path / "a.jsonl")
    with pytest.raises(maxent_tc.CorpusError, match=r"a\.jsonl:13: this row has no label"):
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
        if step.stage == "choosing the prior" and not killed:
            held = client.has_what()
            killed.append(client.run(os.getpid)[max(held, key=lambda worker: len(held[worker]))])
            os.kill(killed[0], getattr(signal, "SIGKILL", signal.SIGTERM))

    unharmed = train(TRAINING, cluster=client)
    assert train(iter(TRAINING), cluster=client, progress=kill).to_bytes() == unharmed.to_bytes()
    assert killed[0] not in client.run(os.getpid).values()
