"""What label names, unlabelled text and word vectors gain. docs/few-labels.md has the figures."""

import argparse
import hashlib
import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import mean

from contenders import PEERS, Ours, Peer, plain_text
from corpus_files import find_corpora, read, rows_of, shuffled
from meters import median_seconds, say, timed
from tables import markdown

import maxent_tc

FEWCLUE = ("tnews", "eprstmt", "iflytek")
SAMPLED = ("headlines", "takeaway", "intents")
WHOLE = ("takeaway", "intents", "apps", "sina8", "headlines")
CURVE = (4, 16, 64, 256)
SEEDS = (0, 1, 2)
MOST_UNLABELLED = 20_000
TIMED_DOCUMENTS = 500
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Hinted(Ours):
    def __init__(self, **options):
        super().__init__("numpy")
        self.options = options

    def train(self, documents):
        return maxent_tc.train(documents, backend=self.backend, **self.options)


class MiniLm(Peer):
    """A frozen encoder with logistic regression. Its speed never comes from the cache."""

    def __init__(self, cache):
        from sentence_transformers import SentenceTransformer

        self.encoder, self.cache = SentenceTransformer(MINILM, device="cpu"), cache

    def embeddings(self, documents):
        import numpy as np

        texts = [plain_text(d).strip() for d in documents]
        path = self.cache / f"minilm-{hashlib.sha256(ascii(texts).encode()).hexdigest()[:24]}.npy"
        if not path.exists():
            np.save(path, self.encoder.encode(texts))
        return np.load(path)

    def train(self, documents):
        from sklearn.linear_model import LogisticRegression

        labels = [d.label for d in documents]
        return LogisticRegression(max_iter=1000).fit(self.embeddings(documents), labels)

    def quality(self, model, documents):
        return {"accuracy": model.score(self.embeddings(documents), [d.label for d in documents])}

    def classify_many(self, model, documents):
        return model.predict(self.encoder.encode([plain_text(d).strip() for d in documents]))

    def size(self, model):
        return model.coef_.nbytes + sum(weights.nbytes for weights in self.encoder.parameters())


def corpus(root, name):
    [split] = find_corpora(root, [name])[name]
    return read(split.train), read(split.test)


def fewclue(root):
    for name in FEWCLUE:
        [path] = (root / "few" / name).glob("unlabelled.jsonl*")
        texts = [maxent_tc.Document(row["body"], row.get("title") or "") for row in rows_of(path)]
        yield name, *corpus(root / "few", name), texts


def few_of(documents, each, seed):
    """At most `each` documents of a label, and some of the rest without their labels."""
    chosen, rest = defaultdict(list), []
    for d in shuffled(documents, seed):
        (chosen[d.label] if len(chosen[d.label]) < each else rest).append(d)
    texts = [maxent_tc.Document(d.body, d.title) for d in rest[:MOST_UNLABELLED]]
    return shuffled([d for group in chosen.values() for d in group], seed), texts


def accuracy(contender, training, test):
    return 100 * contender.quality(contender.train(training), test)["accuracy"]


def batch_seconds(contender, model, documents):
    return timed(contender.classify_many, model, documents)[0]


def peers(options):
    """FewCLUE, beside the peers"""
    others = {name: PEERS[name]() for name in ("char-svm", "fasttext")}
    others["MiniLM"] = MiniLm(options.cache or options.output)
    for name, training, test, texts in fewclue(options.corpora):
        ours = Hinted(vectors=options.vectors, unlabelled=texts)
        for who, contender in ({"maxent_tc": ours} | others).items():
            model, batch = contender.train(training), test[:TIMED_DOCUMENTS]
            right = contender.quality(model, test)["accuracy"]
            seconds = median_seconds(partial(batch_seconds, contender, model, batch))
            figures = {"Accuracy %": 100 * right, "Documents a second": round(len(batch) / seconds)}
            yield f"{name}, {who}", figures | {"MB": contender.size(model) / 1e6}


def ablation(options):
    """Accuracy % with each kind of help alone, and with all three"""
    for name, training, test, texts in fewclue(options.corpora):
        variants = {
            "None": Hinted(label_names=False),
            "Names": Hinted(),
            "Unlabelled": Hinted(label_names=False, unlabelled=texts),
            "Vectors": Hinted(label_names=False, vectors=options.vectors),
            "All three": Hinted(vectors=options.vectors, unlabelled=texts),
        }
        yield name, {what: accuracy(each, training, test) for what, each in variants.items()}


def sampled(documents, test, each, vectors):
    found = defaultdict(list)
    for seed in SEEDS:
        training, texts = few_of(documents, each, seed)
        for who, contender in {
            "char-svm": PEERS["char-svm"](),
            "Labels alone": Hinted(label_names=False),
            "All three": Hinted(vectors=vectors, unlabelled=texts),
        }.items():
            found[who].append(accuracy(contender, training, test))
    return {who: mean(figures) for who, figures in found.items()}


def sixteen(options):
    """Accuracy % from 16 documents a label, the mean of three samples"""
    for name in SAMPLED:
        found = sampled(*corpus(options.corpora, name), 16, options.vectors)
        errors, peer_errors = 100 - found["All three"], 100 - found["char-svm"]
        yield name, found | {"Fewer errors %": 100 * (1 - errors / peer_errors)}


def whole(options):
    """Accuracy % with all the labels"""
    for name in WHOLE:
        training, test = corpus(options.corpora, name)
        plain, helped = (
            accuracy(Hinted(vectors=v), training, test) for v in (None, options.vectors)
        )
        yield name, {"Default": plain, "With vectors": helped, "Gain": helped - plain}


def curve(options):
    """Accuracy % on headlines by documents a label, the mean of three samples"""
    documents, test = corpus(options.corpora, "headlines")
    for each in CURVE:
        yield str(each), sampled(documents, test, each, options.vectors)


def cost(options):
    """Seconds of training, beside a plain fit of as many documents"""
    for name, training, _, texts in fewclue(options.corpora):
        ours = Hinted(vectors=options.vectors, unlabelled=texts)
        # This fills the cache of vectors, and gives the plain fit labels that it can learn.
        guesses = ours.classify_many(Hinted(vectors=options.vectors).train(training), texts)
        as_many = training + [
            maxent_tc.Document(d.body, d.title, label or training[0].label)
            for d, label in zip(texts, guesses, strict=True)
        ]
        few, plain = timed(ours.train, training)[0], timed(Hinted().train, as_many)[0]
        yield (
            name,
            {"Documents": len(as_many), "Few labels": few, "Plain": plain, "Ratio": few / plain},
        )


PARTS = {part.__name__: part for part in (peers, ablation, sixteen, whole, curve, cost)}


def table(rows):
    def cell(figure):
        return f"{figure:,}" if isinstance(figure, int) else f"{figure:.2f}"

    header = ["", *next(iter(rows.values()))]
    return markdown(header, [[name, *map(cell, row.values())] for name, row in rows.items()])


def draw(rows, path):
    from matplotlib.figure import Figure

    figure, sizes = Figure(figsize=(6, 3.8), layout="constrained"), list(map(int, rows))
    axes = figure.add_subplot(title="headlines", xscale="log")
    for who, label, style in (
        ("All three", "maxent_tc with names, unlabelled text and vectors", "o-r"),
        ("Labels alone", "maxent_tc with the labelled documents alone", "s--r"),
        ("char-svm", "char-svm", "^:k"),
    ):
        axes.plot(sizes, [row[who] for row in rows.values()], style, label=label)
    axes.set(xlabel="Labelled documents for each label", ylabel="Accuracy %")
    axes.set_xticks(sizes, list(rows))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=120)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of corpora, with few/ in it")
    parser.add_argument("--vectors", default="zh_core_web_md", help="as for maxent-tc train")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--output", type=Path, required=True, help="for figures and the picture")
    parser.add_argument("--cache", type=Path, help="for MiniLM's embeddings (default: the output)")
    options = parser.parse_args()
    for folder in filter(None, (options.output, options.cache)):
        folder.mkdir(parents=True, exist_ok=True)
    for name in options.parts:
        rows = {}
        for case, figures in PARTS[name](options):
            say(name, case, figures)
            rows[case] = figures
        (options.output / f"few-labels-{name}.json").write_text(json.dumps(rows, indent=1))
        if name == "curve":
            draw(rows, options.output / "learning-curve.png")
        print(f"## {PARTS[name].__doc__}\n\n{table(rows)}\n", flush=True)


if __name__ == "__main__":
    main()
