"""The `char-svm` baseline of `compare`: scikit-learn's linear SVM on characters and their pairs."""

import unicodedata
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from maxent_tc import Document
from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Baseline, CorpusError, require


def _text(document: Document) -> str:
    fields = [value for _, value in sorted(document.fields.items())]
    text = f"{document.title} " * 3 + " ".join([document.body, *fields])
    return unicodedata.normalize("NFKC", text).replace("\r", "").replace("\n", "")


def _matrices(training: Sequence[Document], test: Sequence[Document]) -> tuple[Any, Any]:
    extraction = import_module("sklearn.feature_extraction.text")
    tf_idf = extraction.TfidfVectorizer(
        analyzer="char", ngram_range=(1, 2), min_df=2, sublinear_tf=True
    )
    try:
        known = tf_idf.fit_transform(map(_text, training))
    except ValueError as error:
        raise CorpusError("char-svm needs characters that two training texts share") from error
    new = tf_idf.transform(map(_text, test))
    if not any(document.categories for document in training):
        return known, new
    one_hot = extraction.CountVectorizer(analyzer=lambda document: document.categories.items())
    hstack = import_module("scipy.sparse").hstack
    return hstack([known, one_hot.fit_transform(training)]), hstack([new, one_hot.transform(test)])


def _char_svm(training: Sequence[Document], test: Sequence[Document]) -> list[list[str]]:
    known, new = _matrices(training, test)
    weights = [document.weight for document in training]

    def predict(targets: list[Any], class_weight: str | None = None) -> Any:
        if len(set(targets)) == 1:  # LinearSVC refuses a single class
            return targets[:1] * len(test)
        svm = import_module("sklearn.svm").LinearSVC(class_weight=class_weight, random_state=0)
        return svm.fit(known, targets, sample_weight=weights).predict(new).tolist()

    if training[0].labels is None:
        return [[label] for label in predict([document.label for document in training])]
    # One against the rest. OneVsRestClassifier takes weights only under a global setting.
    truth = [document.labels or () for document in training]
    applies = {
        label: predict([label in own for own in truth], "balanced")
        for label in sorted(set().union(*truth))
    }
    return [[label for label in applies if applies[label][row]] for row in range(len(test))]


def _load() -> Baseline:
    require("sklearn.svm", install="scikit-learn", extra="sklearn")
    return _char_svm


@hookimpl
def maxent_tc_baselines() -> dict[str, Callable[[], Baseline]]:
    return {"char-svm": _load}
