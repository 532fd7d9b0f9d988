"""maxent_tc and its peers, behind one interface. Each imports its libraries when it trains."""

import pickle
import tempfile
import unicodedata
from functools import partial
from pathlib import Path

from corpus_files import shuffled

import maxent_tc


class Ours:
    def __init__(self, backend):
        self.backend = backend

    def train(self, documents):
        return maxent_tc.train(documents, backend=self.backend)

    def fresh(self, model):
        """A copy that has not yet unpacked or cached anything."""
        return maxent_tc.load(model.to_bytes(), self.backend)

    def classify_many(self, model, documents):
        return [prediction.label for prediction in model.classify_many(documents)]

    def classify(self, model, document):
        return model.classify(document.body, document.title).label

    def quality(self, model, documents):
        found = maxent_tc.evaluate(model, documents)
        return {"accuracy": found.accuracy, "calibration_error": found.calibration_error}

    def size(self, model):
        return len(model.to_bytes())


class Peer:
    def fresh(self, model):
        return model

    def quality(self, model, documents):
        labels = self.classify_many(model, documents)
        right = sum(label == d.label for label, d in zip(labels, documents, strict=True))
        return {"accuracy": float(right / len(documents))}


def plain_text(document):
    return f"{document.title} {document.body}"


def text_with_three_titles(document):
    text = unicodedata.normalize("NFKC", f"{document.title} " * 3 + document.body)
    return text.replace("\r", "").replace("\n", "")


def jieba_words():
    import jieba

    jieba.setLogLevel("ERROR")
    if not jieba.dt.initialized:
        with tempfile.TemporaryDirectory() as jieba.dt.tmp_dir:  # not the shared cache
            jieba.initialize()
    return {"analyzer": jieba.lcut}


def rjieba_words():
    import rjieba

    return {"analyzer": rjieba.cut}


def character_grams():
    return {"analyzer": "char", "ngram_range": (1, 2), "min_df": 2}


class Svm(Peer):
    def __init__(self, terms, text):
        self.terms, self.text = terms, text

    def train(self, documents):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        vectorizer = TfidfVectorizer(sublinear_tf=True, **self.terms())
        matrix = vectorizer.fit_transform(map(self.text, documents))
        return vectorizer, LinearSVC().fit(matrix, [d.label for d in documents])

    def classify_many(self, model, documents):
        vectorizer, svm = model
        return svm.predict(vectorizer.transform(map(self.text, documents)))

    def classify(self, model, document):
        return self.classify_many(model, [document])[0]

    def size(self, model):
        vectorizer, svm = model
        # Without the segmenter: it is no part of the model, and jieba's does not pickle.
        return len(pickle.dumps((vars(vectorizer) | {"analyzer": None}, svm)))


class TunedSvm(Svm):
    """It does our whole job: it chooses C on a hold-out, calibrates on that, and fits again."""

    def train(self, documents):
        import numpy as np
        from scipy.optimize import minimize_scalar
        from scipy.special import log_softmax
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        documents = shuffled(documents)
        vectorizer = TfidfVectorizer(sublinear_tf=True, **self.terms())
        matrix = vectorizer.fit_transform(map(self.text, documents))
        labels, held = np.array([d.label for d in documents]), max(len(documents) // 10, 1)

        def tried(c):
            svm = LinearSVC(C=c).fit(matrix[held:], labels[held:])
            scores = svm.decision_function(matrix[:held])
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            truth = labels[:held, None] == svm.classes_
            found = minimize_scalar(
                lambda t: -log_softmax(scores * t, axis=1)[truth].sum(), bounds=(0, 50)
            )
            return found.fun, c, found.x

        best = tried(1 / 16)
        for c in 1 / 4, 1, 4:  # as many as we try, and it stops as we do
            if (wider := tried(c)) > best:
                break
            best = wider
        svm = LinearSVC(C=best[1]).fit(matrix, labels)
        svm.temperature = best[2]
        return vectorizer, svm


def spaced(document):
    return " ".join(plain_text(document).replace("\n", " "))


class FastText(Peer):
    def train(self, documents):
        import fasttext

        # Numbered, because a label may hold spaces.
        marks = {label: f"__label__{n}" for n, label in enumerate({d.label: 0 for d in documents})}
        epochs = 50 if len(documents) < 10_000 else 25 if len(documents) < 50_000 else 5
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            with open(path, "w", encoding="utf-8") as file:
                # It learns in file order, so a corpus sorted by label would harm it.
                file.writelines(f"{marks[d.label]} {spaced(d)}\n" for d in shuffled(documents))
            network = fasttext.train_supervised(
                str(path),
                wordNgrams=2,
                dim=32,
                bucket=500_000,
                lr=0.5,
                thread=2,
                epoch=epochs,
                verbose=0,
            )
        return network, {mark: label for label, mark in marks.items()}

    def classify_many(self, model, documents):
        network, labels = model
        return [labels[best[0]] for best in network.predict(list(map(spaced, documents)))[0]]

    def classify(self, model, document):
        network, labels = model
        return labels[network.predict(spaced(document))[0][0]]

    def size(self, model):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.bin")
            model[0].save_model(str(path))
            return path.stat().st_size


BACKENDS = ("numpy", "python")
PEERS = {
    "jieba-svm": partial(Svm, jieba_words, plain_text),
    "rjieba-svm": partial(Svm, rjieba_words, plain_text),
    "char-svm": partial(Svm, character_grams, text_with_three_titles),
    "fasttext": FastText,
}
OURS = ("numba", *BACKENDS)  # numba trains as numpy does, so only classifying compares it
CONTENDERS = {backend: partial(Ours, backend) for backend in OURS} | PEERS
CONTENDERS["tuned-svm"] = partial(TunedSvm, character_grams, text_with_three_titles)
