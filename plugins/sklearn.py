"""A scikit-learn estimator over raw text. Not an entry point: its users import it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import maxent_tc
from maxent_tc.plugin import CorpusError, MaxentError, require

try:
    import numpy as np
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.metrics import accuracy_score
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )
except ImportError:
    require("sklearn", install="scikit-learn", extra="sklearn")  # says what to install
    raise


class MaxentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`maxent_tc.train` as an estimator. An option left as None keeps the recipe's value.

    X is a column of texts, or a table of titles and bodies. `class_weight` is the recipe's
    `label_weights`. Fitting sets `model_` (a `maxent_tc.Classifier`), `classes_` and
    `class_prior_`, which is the answer for a text with nothing that the model knows.

    `body_column` may be a list, whose further columns are fields of text, and `category_column`
    names categories. A table's columns are recorded in `n_features_in_` and `feature_names_in_`.

    For several labels, y is an indicator matrix or has a list of labels for each text. `predict`
    then gives an indicator matrix, with a column for each of `classes_`.
    """

    classes_: Any
    class_prior_: Any
    _declared: Any
    _totals: Any

    def __init__(
        self,
        recipe: Any = "default",
        *,
        normalisers: Any = None,
        both_scripts: bool | None = None,
        multi_label: bool | None = None,
        level_separator: str | None = None,
        segmenter: str | None = None,
        user_dict: Any = None,
        pos_filter: bool | None = None,
        stopwords: Any = None,
        template: Any = None,
        cutoff: int | None = None,
        smoothing: str | maxent_tc.Smoothing | None = None,
        trainer: str | None = None,
        iterations: int | None = None,
        tolerance: float | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        max_size: int | str | None = None,
        backend: str = "auto",
        vectors: Any = None,
        unlabelled: Any = None,
        label_descriptions: Any = None,
        label_names: bool = True,
        title_column: str | int | None = None,
        body_column: Any = None,
        category_column: Any = None,
    ) -> None:
        self.recipe = recipe
        self.normalisers = normalisers
        self.both_scripts = both_scripts
        self.multi_label = multi_label
        self.level_separator = level_separator
        self.segmenter = segmenter
        self.user_dict = user_dict
        self.pos_filter = pos_filter
        self.stopwords = stopwords
        self.template = template
        self.cutoff = cutoff
        self.smoothing = smoothing
        self.trainer = trainer
        self.iterations = iterations
        self.tolerance = tolerance
        self.class_weight = class_weight
        self.max_size = max_size
        self.backend = backend
        self.vectors = vectors
        self.unlabelled = unlabelled
        self.label_descriptions = label_descriptions
        self.label_names = label_names
        self.title_column = title_column
        self.body_column = body_column
        self.category_column = category_column

    @property
    def model_(self) -> maxent_tc.Classifier:
        """To edit it, assign `model_.edit(...)` to it. `classes_` then follows."""
        return self._model

    @model_.setter
    def model_(self, model: maxent_tc.Classifier) -> None:
        self._model = model
        if hasattr(self, "classes_") and any(model.header.edits):
            aliases, old = model.header.edits.aliases, list(map(str, self.classes_))
            classes = _like(model.labels, self.classes_)
            sources = np.array([[aliases.get(c, c) == str(new) for new in classes] for c in old])
            self._totals, prior = self._totals @ sources, self.class_prior_ @ sources
            self.class_prior_ = np.minimum(prior, 1) if model.multi_label else _shares(prior)
            self.classes_, self._declared = classes, None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> MaxentClassifier:
        return self._learn(X, y, sample_weight, None)

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> MaxentClassifier:
        """Fit on the first call, and update the model on each later one. A batch may bring new
        classes, unless `classes` has named them all."""
        old = getattr(self, "model_", None)
        declared = getattr(self, "_declared", None) if old else None
        if classes is not None:
            classes = np.unique(_targets(classes))
            if declared is not None and not np.array_equal(classes, declared):
                raise MaxentError(f"classes was {declared.tolist()} in an earlier call")
        return self._learn(X, y, sample_weight, old, declared if classes is None else classes)

    def _learn(
        self, X: Any, y: Any, sample_weight: Any, old: Any, declared: Any = None
    ) -> MaxentClassifier:
        if old:
            self._check_columns(X)
        texts = _documents(X, *self._columns())
        several = _indicators(y, old.multi_label if old else bool(self.multi_label))
        if old and old.multi_label != bool(several):
            raise CorpusError("y must be multi-label in every call of partial_fit, or in none")
        if self.multi_label is not None and self.multi_label != bool(several):
            raise CorpusError(
                f"multi_label={self.multi_label} does not fit y: a multi-label y is an indicator "
                "matrix, or has a list of labels for each text"
            )
        classes, outcomes = several or np.unique(_targets(y), return_inverse=True)
        document_weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=float)
        document_weights = (
            column_or_1d(document_weights)
            if document_weights.ndim
            else np.full(len(texts), document_weights)
        )
        check_consistent_length(texts, outcomes, document_weights)
        labels = list(map(str, classes))
        known = _all_classes(classes, self.classes_ if old else None, declared, bool(several))
        labellings: Iterator[dict[str, Any]] = (
            {"labels": list(compress(labels, outcome))} if several else {"label": labels[outcome]}
            for outcome in outcomes
        )
        rows = zip(texts, labellings, document_weights.tolist(), strict=True)
        documents = (replace(text, weight=weight, **labelling) for text, labelling, weight in rows)
        if old:
            model = old.update(documents, backend=self.backend)
        else:
            model = self._train(documents, classes, bool(several))
            for name in ("n_features_in_", "feature_names_in_"):
                if hasattr(self, name):
                    delattr(self, name)
            self._check_columns(X, reset=True)

        names, totals = list(map(str, known)), np.zeros(len(known))
        added = document_weights @ outcomes if several else np.bincount(outcomes, document_weights)
        totals[list(map(names.index, labels))] = added
        weight = document_weights.sum()
        if old:
            totals[[names.index(str(each)) for each in self.classes_]] += self._totals
            weight += self._weight
        self._model, self.classes_, self._declared = model, known, declared
        self._totals = totals
        self._weight: float = weight
        weights = model.recipe.label_weights
        self.class_prior_ = totals / weight if several else _prior(totals, names, weights)
        return self

    def _train(
        self, documents: Iterator[maxent_tc.Document], classes: Any, several: bool
    ) -> maxent_tc.Classifier:
        labels = list(map(str, classes))
        options = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name != "class_weight" and not name.endswith("_column")
        }
        options["label_descriptions"] = _descriptions(self.label_descriptions, labels)
        options["unlabelled"] = _unlabelled(self.unlabelled, self._columns())
        options["label_weights"] = _label_weights(self.class_weight, classes)
        model = maxent_tc.train(documents, **options)
        if spare := sorted(set(model.labels) - set(labels)):  # from a file of descriptions
            raise MaxentError(f"label_descriptions has {spare}, but the classes are {labels}")
        if model.multi_label and not several:
            raise CorpusError(
                "the recipe is multi-label, so y needs a list of labels for each text"
            )
        return model

    def _columns(self) -> tuple[Any, Any, Any]:
        return self.title_column, self.body_column, self.category_column

    def _check_columns(self, X: Any, reset: bool = False) -> None:
        """A plain column of texts has no columns to check, as for the vectorisers."""
        if (X.ndim if hasattr(X, "ndim") else np.asarray(X, dtype=object).ndim) == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)

    def _predictions(self, X: Any) -> list[maxent_tc.Prediction]:
        check_is_fitted(self)
        self._check_columns(X)
        return list(self.model_.classify_many(_documents(X, *self._columns())))

    def predict_proba(self, X: Any) -> Any:
        """Texts by `classes_`."""
        predictions = self._predictions(X)
        # The model sorts its labels as strings, so 10 comes before 2 there.
        # It also lacks any class whose documents all weigh 0.
        order = [list(map(str, self.classes_)).index(label) for label in self.model_.labels]
        table = np.tile(self.class_prior_, (len(predictions), 1))
        for row, prediction in enumerate(predictions):
            if prediction.known_share or prediction.rule:
                table[row, order] = prediction.distribution
        # A retired label leaves a gap, and scikit-learn wants probabilities that add up to 1.
        return (
            _shares(table)
            if self.model_.header.edits.retired and not self.model_.multi_label
            else table
        )

    def predict_log_proba(self, X: Any) -> Any:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> Any:
        """One of `classes_`, as scikit-learn's metrics have no place for "unknown". For several
        labels, an indicator matrix."""
        check_is_fitted(self)
        if self.model_.multi_label:
            labels = list(map(str, self.classes_))
            rows = [[c in map(str, found.chosen) for c in labels] for found in self._predictions(X)]
            return np.array(rows, dtype=int).reshape(-1, len(labels))
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """The accuracy. For several labels, the share of texts that get exactly their labels."""
        predicted = self.predict(X)
        if predicted.ndim == 2 and _has_lists(y, multi_label=True):
            # A fold may lack a class, and a text of that class then counts as wrong.
            given = [self.classes_[row == 1] for row in predicted]
            right = [set(ours) == set(true) for ours, true in zip(given, y, strict=True)]
            return float(np.average(right, weights=sample_weight))
        return accuracy_score(y, predicted, sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False  # as for the vectorisers: no matrix of numbers
        tags.classifier_tags.multi_label = True
        return tags


def _like(labels: Any, classes: Any) -> Any:
    """The labels in the type of these classes, if each is still spelt as before in that type."""
    with contextlib.suppress(ValueError):
        typed = np.unique(np.array(labels).astype(classes.dtype))
        if sorted(map(str, typed)) == sorted(labels):
            return typed
    return np.array(labels)


def _shares(table: Any) -> Any:
    table = table + 1e-300
    return table / table.sum(axis=-1, keepdims=True)


def _all_classes(found: Any, earlier: Any, declared: Any, several: bool) -> Any:
    if earlier is not None:
        if isinstance(found[0], str) != isinstance(earlier[0], str):
            raise CorpusError(f"y has another type than the classes so far, {earlier.tolist()}")
        if found.dtype.kind != earlier.dtype.kind and not isinstance(found[0], str):
            raise CorpusError(f"y is {found.dtype}, but the classes so far are {earlier.dtype}")
        # An indicator matrix's columns keep their order.
        new = [each for each in found.tolist() if each not in earlier.tolist()]
        found = np.concatenate([earlier, new]) if new else earlier
        found = found if several else np.unique(found)
    if declared is None:
        return found
    if spare := sorted(set(map(str, found)) - set(map(str, declared))):
        raise CorpusError(f"y has {spare}, which classes does not name")
    return found if len(found) == len(declared) else declared


def _documents(
    X: Any, title_column: Any = None, body_column: Any = None, category_column: Any = None
) -> list[maxent_tc.Document]:
    table = np.asarray(X, dtype=object)
    if table.ndim not in (1, 2):
        raise CorpusError(
            f"X must be a list, array or table of raw texts, not this {type(X).__name__}"
        )
    if table.ndim == 1:
        table = table[:, np.newaxis]
    names = list(getattr(X, "columns", range(table.shape[1])))
    if title_column is None and body_column is None:
        title_column, body_column = _usual_columns(names)
    elif body_column is None:
        body_column = "body"

    def column(name: str | int | None, read: Any = _text) -> list[str]:
        if name not in names:
            raise CorpusError(
                f"X has no column {name!r}, only {names!r:.200}: "
                "name the text with body_column=, and any title with title_column="
            )
        return [read(cell, row) for row, cell in enumerate(table[:, names.index(name)])]

    first, *further = _listed(body_column) or [None]
    bodies = column(first)
    fields = {str(name): column(name) for name in further}
    categories = {str(name): column(name, _category) for name in _listed(category_column)}
    titles = [""] * len(bodies) if title_column is None else column(title_column)
    if not (fields or categories):
        return list(map(maxent_tc.Document, bodies, titles))
    return [
        maxent_tc.Document(
            body,
            titles[row],
            fields={name: cells[row] for name, cells in fields.items()},
            categories={name: cells[row] for name, cells in categories.items()},
        )
        for row, body in enumerate(bodies)
    ]


def _listed(columns: Any) -> list[Any]:
    if columns is None:
        return []
    return list(columns) if isinstance(columns, list | tuple) else [columns]


def _category(cell: object, row: int) -> str:
    if _is_missing(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _unlabelled(given: Any, columns: tuple[Any, Any, Any]) -> Any:
    if isinstance(given, Iterator):
        raise MaxentError(
            "an estimator is cloned and refitted: give unlabelled as a list or a path"
        )
    if not hasattr(given, "shape"):
        return given
    return _documents(given, *columns) if len(given.shape) > 1 else _documents(given)


def _descriptions(given: Any, labels: list[str]) -> Any:
    if not isinstance(given, Mapping):
        return given
    known = {label: text for label, text in given.items() if str(label) in labels}
    # As with class_weight, a spare key is fine if every class has one: a fold may lack a class.
    if len(known) < min(len(given), len(labels)):
        spare = [label for label in given if label not in known]
        raise MaxentError(f"label_descriptions has {spare}, but the classes are {labels}")
    return known


def _usual_columns(names: list[Any]) -> tuple[Any, Any]:
    if len(names) == 1:
        return None, names[0]
    if names == [0, 1]:
        return 0, 1
    return "title" if "title" in names else None, "body"


def _text(cell: object, row: int) -> str:
    if isinstance(cell, str):
        return cell
    if _is_missing(cell):
        return ""
    raise CorpusError(f"X must hold raw text, but row {row} has {cell!r:.60}")


def _is_missing(cell: object) -> bool:
    if isinstance(cell, float | np.floating):
        return bool(np.isnan(cell))
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")  # pandas may be absent


def _has_lists(y: Any, multi_label: bool) -> bool:
    """Whether y names each text's labels. Equal rows of 0s and 1s are an indicator matrix."""
    if not (isinstance(y, list | tuple) or getattr(y, "ndim", 0) == 1) or not len(y):
        return False
    if not all(isinstance(row, list | tuple | set | frozenset | np.ndarray) for row in y):
        return False
    widths = set(map(len, y))
    if len(widths) > 1 or widths == {0} or any(isinstance(row, set | frozenset) for row in y):
        return True
    # To scikit-learn, rows of one cell are a column of single labels.
    return multi_label if widths == {1} else not {cell for row in y for cell in row} <= {0, 1}


def _indicators(y: Any, multi_label: bool) -> tuple[Any, Any] | None:
    """The classes and the indicator matrix, if y gives texts several labels."""
    if _has_lists(y, multi_label):
        if cells := [cell for row in y for cell in row]:
            _targets(cells)  # refuses missing labels and mixed types
        binariser = MultiLabelBinarizer()
        table = binariser.fit_transform(y)
        return binariser.classes_, table
    table = y.toarray() if hasattr(y, "toarray") else np.asarray(y, dtype=object)
    if table.ndim != 2 or table.shape[1] < 2:
        return None
    if any(map(_is_missing, table.flat)) or not set(table.flat) <= {0, 1}:
        raise CorpusError("y has several columns, so it must be an indicator matrix of 0s and 1s")
    return np.asarray(getattr(y, "columns", range(table.shape[1]))), table.astype(int)


def _targets(y: Any) -> Any:
    if y is None:
        raise CorpusError("MaxentClassifier requires y to be passed, but the target y is None")
    # As objects first, or numpy would turn a NaN among strings into the label "nan".
    cells = column_or_1d(np.asarray(y, dtype=object), warn=True).tolist()
    for row, cell in enumerate(cells):
        if _is_missing(cell):
            raise CorpusError(f"y has no label in row {row}")
    strings = {isinstance(cell, str) for cell in cells}
    if len(strings) > 1:
        raise CorpusError("y mixes strings with other labels: give one type")
    targets = np.asarray(y).ravel()
    if targets.dtype == object and True not in strings:
        targets = np.asarray(cells)  # scikit-learn takes objects only if they are strings
    check_classification_targets(targets)
    return targets


def _label_weights(class_weight: Any, classes: Any) -> Any:
    if not isinstance(class_weight, Mapping):
        return class_weight
    by_label = {str(each): class_weight[each] for each in classes if each in class_weight}
    # As in scikit-learn, a spare key is fine if every class has one: a fold may lack a class.
    if len(by_label) < min(len(class_weight), len(classes)):
        spare = [key for key in class_weight if key not in classes.tolist()]
        raise MaxentError(f"class_weight has {spare}, but the classes are {classes.tolist()}")
    return by_label


def _prior(totals: Any, labels: list[str], label_weights: str | Mapping[str, float] | None) -> Any:
    """Each class's share of the weight in training."""
    if isinstance(label_weights, str):  # balanced
        totals = np.sign(totals)
    elif label_weights:
        totals = totals * [label_weights.get(label, 1.0) for label in labels]
    return totals / totals.sum()
