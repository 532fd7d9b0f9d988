"""Teach a model new documents, terms and labels, without the documents that it learnt from.

The old weights become the centre of the prior. To the dual solver that is the same as going on
with its training while the old events stay as they are.
"""

from __future__ import annotations

import copy
import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from ..backends import load_backend
from ..backends.counting import Backend
from ..backends.protocol import Array
from ..classifier import Classifier
from ..corpus.given import labelled
from ..corpus.read import as_test_set
from ..corpus.remembering import remembered_columns
from ..document import Document, batches
from ..errors import CorpusError, RecipeError
from ..features.counts import Counts, count_batches
from ..features.documents import DocumentCounter
from ..features.hints import Earlier, Hints
from ..maxent.calibration import Calibration, label_shares
from ..maxent.dual import DualSolver
from ..maxent.prior import converge
from ..maxent.problem import Problem
from ..maxent.sharing import problem_for
from ..maxent.smoothing import resolve_smoothing
from ..output.display import listed
from ..support.label_types import label_type
from ..support.progress import ProgressChoice, Reporter, reporting
from ..validation.sketch import sketch_with
from .featurising import Featurised, featurise
from .fitted import Fitted
from .packing import pack

# A weight's prior narrows with the old documents that had its term, as they would have held it
# in place: to half the variance at this many. Otherwise a batch of one label, or of mistakes,
# would drag the common terms along. benchmarks/updating.py measures both numbers.
_HOLDING_DOCUMENTS = 2.0
_HOLDING_A_NEW_LABEL = 30.0  # the old documents say less about a label that none of them had
# A batch may lack this share of the old documents in other labels. One such makes up for three.
_MOST_LOPSIDED, _WORTH_OF_ANOTHER = 0.2, 3


def update(
    model: Classifier,
    given: Iterable[Any],
    labels: Iterable[Any] | None,
    backend: str,
    progress: ProgressChoice,
) -> Classifier:
    header, smoothing = model.header, resolve_smoothing(model.recipe.smoothing)
    if not smoothing.variance or smoothing.off_value:
        raise RecipeError(
            f"a model with {model.recipe.smoothing!r} smoothing cannot be updated: only a prior "
            "keeps what it knew. Train again on all the documents, with 'auto' or 'gaussian'"
        )
    if model.parameters.pairs:
        raise RecipeError(
            f"a model of {len(model.labels):,} labels has sparse weights, which an update cannot "
            "keep: train again on all the documents"
        )
    xp, temperature = load_backend(backend), model.training.get("temperature", 1.0)
    variance = model.training.get("variance", smoothing.variance)
    # Like a test set, a few corrections may well have a label each.
    documents = as_test_set(
        model.reading(labelled(given, labels, model.multi_label, header.schema))
    )
    with reporting(progress) as report:
        counts = _counted(model, documents, xp, report)
        runs = _require_variety(model, counts)
        part = featurise(counts, model.recipe, last_use=True)
        problem, df = Problem(part.events, smoothing, xp), _earlier_df(counts, part)
        weights = _earlier_weights(model, counts, part) / temperature
        learn = partial(_change, problem, variance, model.recipe.level_separator, report)
        if len(counts.labels) > len(model.labels):
            change = learn(weights, df / _HOLDING_A_NEW_LABEL)
            is_new = xp.floats([label not in model.labels for label in counts.labels])
            weights = weights + xp.transposed(xp.transposed(change) * xp.table(is_new, 1))
        weights = weights + learn(weights, df / _HOLDING_DOCUMENTS)

    shares = _shares(model, counts)
    calibration = Calibration(
        temperature, header.doubt, shares, header.offset, header.rivalry, header.threshold
    )
    featuriser = part.featuriser.expecting(header.usual_text)
    fitted = Fitted(featuriser, part.numbers, problem, weights, variance, calibration)
    new, parameters = pack(model.recipe, fitted)
    training = {
        **new.training,
        "documents": model.training.get("documents", 0) + counts.copies()["documents"],
        "updates": model.training.get("updates", 0) + 1,
    }
    training |= {"lopsided": runs} if runs else {}
    training.pop("label_type", None)
    if kind := header.training.get("label_type"):
        if label_type(new.labels) != kind:
            strangers = listed([label for label in new.labels if label not in model.labels])
            raise CorpusError(f"the model's labels are of the type {kind}, unlike {strangers}")
        training["label_type"] = kind
    new = new._replace(training=training, sketch=sketch_with(header.sketch, counts.checksums))
    new = new._replace(columns={**header.columns, **remembered_columns(documents)})
    return Classifier(new, lambda template: parameters, xp.NAME)


def _change(
    problem: Problem,
    variance: float,
    level_separator: str,
    progress: Reporter,
    weights: Array,
    holding: Array,
) -> Array:
    """What the events add to the weights, where a column's variance is divided by 1 + holding.
    To narrow the prior of a weight is the same as to shrink its feature."""
    xp, events, freedom = problem.xp, copy.copy(problem.events), (1 + holding) ** -0.5
    _, columns, values, _ = events.contexts
    shrunk = xp.floats(values) * xp.take(freedom, xp.integers(columns))
    events.contexts = events.contexts._replace(values=xp.to_array(shrunk, "f"))
    held = problem_for(events, problem.smoothing, xp, level_separator)
    solver = DualSolver(held, variance, variance, earlier=problem.matrix.scores(weights))
    converge(solver, xp.arange(len(events)), None, None, progress)
    return held.by_label(solver.weights()) * xp.table(freedom, 1)


def _counted(
    model: Classifier, documents: Iterable[Document], xp: Backend, progress: Reporter
) -> Counts:
    """With the old labels among its labels, and the old terms among its terms."""
    counter = DocumentCounter(model.recipe.extractor(), model.template, None, xp)
    counts = count_batches(batches(documents), [counter], xp, progress, model.multi_label)[0]
    counts = counts.weighed().merged()
    if not len(counts):
        raise CorpusError("there are no documents to learn from")
    terms, _, statistics = model.parameters.vocabulary
    earlier = Earlier(counter.number(list(terms)), statistics, model.training.get("documents", 0))
    names = zip(model.header.schema, counts.schema, strict=True)
    schema = type(counts.schema)(*(tuple(sorted({*old, *new})) for old, new in names))
    counts = replace(counts, hints=Hints(earlier=earlier), schema=schema)
    return _with_labels(counts, sorted({*model.labels, *counts.labels}), model.multi_label)


def _require_variety(model: Classifier, counts: Counts) -> list[dict[str, Any]]:
    """Many documents of one label, with few of any other, teach that every text has that label,
    whether they come at once or in parts. So a model remembers each lopsided run of updates: its
    `labels`, its `documents`, and the `own` among those that have one of the labels."""
    total, batch = model.training.get("documents", 0), counts.true_sets(range(len(counts)))
    shares = model.header.shares or [1 / len(model.labels)] * len(model.labels)
    had = {label: share * total for label, share in zip(model.labels, shares, strict=True)}
    empty: dict[str, Any] = {"documents": 0, "own": 0, "new": False, "labels": []}
    runs: dict[Sequence[str], dict[str, Any]] = {(label,): empty for label in model.labels}
    brought: dict[str, Any] = empty | {"new": True}
    for run in model.training.get("lopsided", ()):
        if run["new"]:
            brought = run
        else:
            runs[tuple(run["labels"])] = run
    new = sorted({*brought["labels"], *counts.labels} - (set(model.labels) - {*brought["labels"]}))

    sizes, lopsided = Counter(chain.from_iterable(batch)), []
    for labels, run in [*runs.items(), (new, brought)]:
        size = sum(not {*new}.isdisjoint(c) for c in batch) if run["new"] else sizes[labels[0]]
        documents, own = run["documents"] + len(batch), run["own"] + size
        before = total - run["documents"]
        share = 0.0 if run["new"] else max(had[labels[0]] - run["own"], 0) / max(before, 1)
        usual, others = (1 - share) * documents, documents - own
        wanted = math.ceil((usual - _MOST_LOPSIDED * before) / _WORTH_OF_ANOTHER)
        if others < wanted:
            which = "documents of this update and the last ones" if run["own"] else "documents"
            raise CorpusError(
                f"{own:,} of these {documents:,} {which} have the label {listed(labels)}, and "
                f"the model was trained on only {before:,}, so it would give that to nearly "
                f"any text: add at least {2 * wanted - others:,} documents with the other labels"
            )
        if usual > _WORTH_OF_ANOTHER * others:
            lopsided.append(run | {"labels": list(labels), "documents": documents, "own": own})
    return lopsided


def _with_labels(counts: Counts, labels: list[str], multi_label: bool) -> Counts:
    places = {label: place for place, label in enumerate(labels)}
    own = [tuple(map(places.__getitem__, names)) for names in counts.true_sets(range(len(counts)))]
    sets = list(dict.fromkeys([*zip(range(len(labels))), *own]))
    if len(sets) > len(labels) and not multi_label:
        raise CorpusError(
            "the model gives one label, and some of these documents have several or none: "
            "train a multi-label model on all the documents"
        )
    outcome_of = {label_set: outcome for outcome, label_set in enumerate(sets)}
    outcomes = array("i", map(outcome_of.__getitem__, own))
    return replace(counts, labels=labels, outcomes=outcomes, label_sets=sets if multi_label else ())


def _earlier_weights(model: Classifier, counts: Counts, part: Featurised) -> Array:
    """The old weights, by the new columns and labels. A new term starts at 0, and a new label
    at the mean of the old ones."""
    xp, old_labels, slots = counts.xp, len(model.labels), model.template.slots
    assert counts.hints.earlier
    old = xp.table(xp.floats(model.parameters.weights) * model.header.step, old_labels)
    usual = xp.row_sums(old) / old_labels
    if model.multi_label:  # only the evidence against: no old text is known to have the label
        usual = xp.minimum(usual, 0.0)
    by_label = xp.transposed(xp.broadcast(usual, len(counts.labels)))
    xp.put(by_label, xp.integers(list(map(counts.labels.index, model.labels))), xp.transposed(old))

    words = xp.arange(len(counts.hints.earlier.numbers) * slots)
    terms = counts.places(counts.hints.earlier.numbers, part.numbers)
    columns = xp.to_array(xp.take(terms, words // slots) * slots + words % slots, "q")
    columns.extend(range(part.featuriser.words.width, part.featuriser.width))  # any bias
    table = xp.table(xp.zeros(part.featuriser.width * len(counts.labels)), len(counts.labels))
    xp.put(table, xp.integers(columns), xp.transposed(by_label))
    return table


def _earlier_df(counts: Counts, part: Featurised) -> Array:
    """For each column, about how many of the old documents had it."""
    xp, earlier, slots = counts.xp, counts.hints.earlier, part.featuriser.template.slots
    assert earlier
    statistics = {name: xp.floats(values) for name, values in earlier.statistics.items()}
    places, df = counts.places(earlier.numbers, part.numbers), xp.zeros(len(part.numbers))
    if "rarity" in statistics:
        xp.put(df, places, xp.exp(-statistics["rarity"]) * earlier.documents)
    else:  # the new documents have to tell, and a term that they have once may be rare
        events = part.events.contexts
        ones = events._replace(values=array("f", [1]) * len(events.values))
        found = xp.flat(xp.matrix(ones).expectations(xp.table(xp.zeros(len(counts)) + 1, 1)))
        by_term = xp.flat(xp.row_sums(xp.table(found[: len(df) * slots], slots)))
        share = xp.minimum(xp.maximum(xp.take(by_term, places) - 1, 0.0) / len(counts), 1.0)
        xp.put(df, places, share * earlier.documents + 1)
    by_column = xp.zeros(part.featuriser.width) + earlier.documents  # a bias was in all of them
    words = xp.arange(part.featuriser.words.width)
    xp.put(by_column, words, xp.take(df, words // slots))
    return by_column


def _shares(model: Classifier, counts: Counts) -> tuple[float, ...]:
    if not model.header.shares:
        return ()
    labels: Sequence[str] = counts.labels
    before, added = model.training.get("documents", 0), len(counts)
    old = dict(zip(model.labels, model.header.shares, strict=True))
    new = label_shares(counts.outcomes, counts.label_sets, counts.document_weights, len(labels))
    return tuple(
        (old.get(label, 0.0) * before + share * added) / (before + added)
        for label, share in zip(labels, new, strict=True)
    )
