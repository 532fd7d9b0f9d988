"""Training on a whole corpus against training on a random tenth of it."""

from contenders import BACKENDS
from corpus_files import read, shuffled
from meters import in_own_process
from side_by_side import both, figures_of, train_on, warmed
from tables import Check, markdown


def on_a_tenth(backend, split):
    documents = read(split.train)
    tenth = shuffled(documents)[: len(documents) // 10]
    return train_on(warmed(backend, documents), tenth)[1]


def measure(corpora):
    corpus = max(corpora, key=lambda name: sum(p.stat().st_size for p in corpora[name][0].train))
    split = corpora[corpus][0]
    return {
        corpus: {b: [in_own_process(on_a_tenth, b, split), figures_of(b, split)] for b in BACKENDS}
    }


def checks(results):
    for corpus, found in results.items():
        for what, figure in ("time", "train_seconds"), ("memory", "train_bytes"):
            values = {
                b: whole[figure] / (tenth[figure] or 1) for b, (tenth, whole) in found.items()
            }
            yield Check(f"Ten times the documents: {what}", corpus, "≤", both(11), values)


def details(results):
    rows = [
        [
            corpus,
            b,
            f"{f['documents']:,}",
            f"{f['train_seconds']:.2f}",
            f"{f['train_bytes'] / 1e6:,.0f}",
        ]
        for corpus, found in results.items()
        for b, runs in found.items()
        for f in runs
    ]
    return markdown(["Corpus", "Backend", "Documents", "Train s", "Training MB"], rows)
