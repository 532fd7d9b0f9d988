"""Accuracy, speed, memory and model size of every contender on every corpus."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from statistics import mean

from contenders import BACKENDS, CONTENDERS, PEERS
from corpus_files import read, sample
from meters import in_own_process, median_seconds, peak_bytes, restart_peak, say, timed
from tables import Check, markdown

ARTICLES = ("fudan", "sina8", "sina13")
MEMORY_CORPORA = ("sina8", "sina13")
ON_TWO_CORES = ("numba", "numpy", "fasttext")


def warmed(name, documents):
    """A contender that has done its imports and loaded its dictionary."""
    contender = CONTENDERS[name]()
    few = list({d.label: d for d in documents}.values())[:2] * 20
    contender.classify_many(contender.train(few), few)
    return contender


def train_on(contender, documents):
    resident = restart_peak()
    first, model = timed(contender.train, documents)
    growth = peak_bytes() - resident
    seconds = median_seconds(lambda: timed(contender.train, documents)[0], [first])
    return model, {"documents": len(documents), "train_seconds": seconds, "train_bytes": growth}


def documents_a_second(contender, model, classify, warm_up, documents):
    def run():
        # A model may cache what it has seen, so no run meets its documents twice.
        fresh = contender.fresh(model)
        classify(fresh, warm_up)
        return timed(classify, fresh, documents)[0]

    return len(documents) / median_seconds(run)


def contend(name, split):
    training, test = read(split.train), read(split.test)
    contender = warmed(name, training)
    model, figures = train_on(contender, training)
    warm_up = sample(training, 1000, 100_000)

    def one_by_one(model, documents):
        return [contender.classify(model, document) for document in documents]

    return figures | {
        "batch_rate": documents_a_second(
            contender, model, contender.classify_many, warm_up, sample(test, 5000, 500_000)
        ),
        "single_rate": documents_a_second(
            contender, model, one_by_one, warm_up[:300], sample(test, 500, 200_000)
        ),
        "model_bytes": contender.size(model),
        **contender.quality(model, test),
    }


@cache
def figures_of(name, split):
    say(f"  {name} on {split.test[0].parent.name}/{split.test[0].name}")
    return in_own_process(contend, name, split)


def measure(corpora):
    """Contenders that keep to one core run two at a time, and the others alone."""
    splits = [split for each in corpora.values() for split in each]
    splits.sort(key=lambda split: -sum(path.stat().st_size for path in split.train))
    runs = [(name, split) for split in splits for name in CONTENDERS if name not in ON_TWO_CORES]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda run: figures_of(*run), runs))
    return {
        corpus: {name: averaged([figures_of(name, split) for split in each]) for name in CONTENDERS}
        for corpus, each in corpora.items()
    }


def averaged(runs):
    return {figure: mean(run[figure] for run in runs) for figure in runs[0]}


def both(bound):
    return dict.fromkeys(BACKENDS, bound)


def ours(found, figure, unit=1):
    return {backend: found[backend][figure] / unit for backend in BACKENDS if backend in found}


def accuracy_checks(results):
    if "fudan" in results:
        values = ours(results["fudan"], "accuracy")
        yield Check("Accuracy, mean of the folds", "fudan", "≥", both(0.97), values, "{:.2%}")
    for corpus, found in results.items():
        bounds, values = both(0.06 if corpus == "apps" else 0.03), ours(found, "calibration_error")
        yield Check("Expected calibration error", corpus, "≤", bounds, values, "{:.3f}")


# What, its figure, and for each backend: the rivals, and the bounds on articles and elsewhere.
SPEEDS = [
    (
        "Train, against the fastest peer",
        lambda figures: 1 / figures["train_seconds"],
        {"numpy": (PEERS, 1, 1)},
    ),
    (
        "Train, against char-svm",
        lambda figures: 1 / figures["train_seconds"],
        {"numpy": (["char-svm"], 3, 3)},
    ),
    (
        "Classify in batch (against the fastest peer; python against jieba-svm)",
        lambda figures: figures["batch_rate"],
        {"numba": (PEERS, 3, 3), "numpy": (PEERS, 1.5, 1), "python": (["jieba-svm"], 3, 1.5)},
    ),
    (
        "One document a call (against fasttext; python against jieba-svm)",
        lambda figures: figures["single_rate"],
        {"numba": (["fasttext"], 2, 2), "python": (["jieba-svm"], 5, 5)},
    ),
]


def checks(results):
    yield from accuracy_checks(results)
    for what, speed, terms in SPEEDS:
        for corpus, found in results.items():
            bounds, values = {}, {}
            for backend, (rivals, on_articles, elsewhere) in terms.items():
                bounds[backend] = on_articles if corpus in ARTICLES else elsewhere
                values[backend] = speed(found[backend]) / max(speed(found[r]) for r in rivals)
            yield Check(what, corpus, "≥", bounds, values)
    for corpus, found in results.items():
        if corpus in MEMORY_CORPORA:
            values = ours(found, "train_bytes", found["char-svm"]["train_bytes"])
            bounds = {"numpy": 0.5, "python": 1}
            yield Check("Peak memory in training, against char-svm", corpus, "≤", bounds, values)


def details(results):
    header = ["Corpus", "Contender", "Accuracy %", "Train s", "Batch docs/s", "Single docs/s"]
    rows = [
        [
            corpus,
            name,
            f"{100 * f['accuracy']:.2f}",
            f"{f['train_seconds']:.2f}",
            f"{f['batch_rate']:,.0f}",
            f"{f['single_rate']:,.0f}",
            f"{f['train_bytes'] / 1e6:,.0f}",
            f"{f['model_bytes'] / 1e3:,.0f}",
        ]
        for corpus, found in results.items()
        for name, f in found.items()
    ]
    return markdown([*header, "Training MB", "Model KB"], rows) + (
        "\n\nFolds are averaged. Memory is the peak growth in RSS over the loaded corpus. "
        "An SVM's file is a pickle, and fastText's is not quantized."
    )
