"""Teach a model new documents, terms and labels, without the documents that it learnt from.

The old weights become the centre of the prior. So the old model's scores are a head start, and
training finds what to add to its weights.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..backends import load_backend
from ..backends.counting import Backend
from ..backends.protocol import Array
from ..classifier import Classifier
from ..corpus.given import labelled
from ..corpus.read import as_test_set
from ..corpus.remembering import remembered_columns
from ..document import Document, batches
from ..errors import CorpusError, RecipeError, warn
from ..features.dataset import Dataset
from ..features.documents import DocumentCounter
from ..features.fields import Schema
from ..features.one_pass import datasets_of
from ..features.statistics import measure
from ..maxent.design import Design, Events
from ..maxent.problem import Problem
from ..maxent.smoothing import resolve_smoothing
from ..output.display import listed
from ..storage.contents import Header, Parameters
from ..support.label_types import label_type
from ..support.progress import ProgressChoice, Reporter, reporting
from ..validation.sketch import sketch_with
from .columns import Columns
from .featurising import Features, events_of, featuriser_of
from .lopsided import require_variety
from .packing import Packer
from .plan import Plan, plan_for
from .raw_model import raw_model_of
from .solving import optimum
from .terms import choose_terms

# A weight's prior narrows with the old documents that had its term, as they would have held it
# in place: to half the variance at this many. Otherwise a batch of one label, or of mistakes,
# would drag the common terms along. benchmarks/updating.py measures both numbers.
_HOLDING_DOCUMENTS = 2.0
_HOLDING_A_NEW_LABEL = 30.0  # the old documents say less about a label that none of them had


def update(
    model: Classifier,
    given: Iterable[Any],
    labels: Iterable[Any] | None,
    backend: str,
    progress: ProgressChoice,
) -> tuple[Header, Parameters]:
    old, parameters = model.header, model.parameters
    recipe, smoothing = old.recipe, resolve_smoothing(old.recipe.smoothing)
    if not smoothing.variance or smoothing.off_value:
        raise RecipeError(
            f"a model with {recipe.smoothing!r} smoothing cannot be updated: only a prior "
            "keeps what it knew. Train again on all the documents, with 'auto' or 'gaussian'"
        )
    if parameters.pairs:
        raise RecipeError(
            f"a model of {len(old.labels):,} labels has sparse weights, which an update cannot "
            "keep: train again on all the documents"
        )
    xp, temperature = load_backend(backend), old.training.get("temperature", 1.0)
    applied = {name: old.training[name] for name in ("variance", "margin") if name in old.training}
    smoothing = replace(smoothing, **applied)
    documents = labelled(given, labels, recipe.multi_label, old.schema)
    # Like a test set, a few corrections may well have a label each.
    documents = as_test_set(model.reading(documents))
    with reporting(progress) as report:
        columns = Columns(model)
        data = _counted(old, columns.relabelled(documents), xp, report)
        runs = require_variety(old, data.targets)
        columns.warn_of_renaming(data.targets)
        plan, features, places, df = _featurised(old, parameters, data)
        problem = Problem(features.events, smoothing, xp)
        weights = _old_weights(old, parameters, features, places) / temperature
        if len(data.targets.labels) > len(old.labels):
            change = _change(problem, plan, weights, df / _HOLDING_A_NEW_LABEL, report)
            is_new = xp.floats([label not in old.labels for label in data.targets.labels])
            weights = weights + xp.transposed(xp.transposed(change) * xp.table(is_new, 1))
        weights = weights + _change(problem, plan, weights, df / _HOLDING_DOCUMENTS, report)

    figures = {
        "documents": old.training.get("documents", 0) + data.figures()["documents"],
        "updates": old.training.get("updates", 0) + 1,
        **({"lopsided": runs} if runs else {}),
        **{
            key: old.training[key]
            for key in ("label_type", "ends_at_leaves")
            if key in old.training
        },
    }
    calibration = old.calibration._replace(temperature=temperature, shares=_shares(old, data))
    read = {**old.columns, **remembered_columns(documents)}
    sketch = sketch_with(old.sketch, data.checksums)
    raw = raw_model_of(features, problem, weights)
    if shown := old.training.get("precision", {}).get("shown"):
        warn(
            f"the updated model keeps its threshold, but may not have a precision of {shown:.0%} "
            "at it: choose it again with maxent-tc edit --precision P --test FILE"
        )
    edits = old.edits._replace(names=columns.names)
    return Packer(recipe, calibration, old.threshold, figures, read, sketch, edits).pack(raw)


def _change(problem: Problem, plan: Plan, old: Array, holding: Array, progress: Reporter) -> Array:
    """What the events add to the weights, where a column's variance is divided by 1 + holding.
    To narrow the prior of a weight is the same as to shrink its feature."""
    xp, rows, freedom = problem.xp, problem.design.rows, (1 + holding) ** -0.5
    shrunk = xp.floats(rows.values) * xp.take(freedom, xp.integers(rows.columns))
    design = Design(rows._replace(values=xp.to_array(shrunk, "f")))
    events = Events(design, problem.events.targets)
    held = Problem(events, problem.smoothing, xp, old_scores=problem.matrix.scores(old))
    return optimum(held, plan, progress).table() * xp.table(freedom, 1)


def _counted(
    old: Header, documents: Iterable[Document], xp: Backend, progress: Reporter
) -> Dataset:
    """With the old labels among its labels, and the old fields among its fields."""
    recipe = old.recipe
    counter = DocumentCounter(recipe.extractor(), recipe.parsed_template, None, xp)
    [data] = datasets_of(batches(documents), [counter], xp, progress, recipe.multi_label)
    data = data.without_weightless().merged()
    if not len(data):
        raise CorpusError("there are no documents to learn from")
    if not recipe.multi_label and {len(data.targets.rows[o]) for o in data.targets.outcomes} != {1}:
        raise CorpusError(
            "the model gives one label, and some of these documents have several or none: "
            "train a multi-label model on all the documents"
        )
    labels = sorted({*old.labels, *map(str, data.targets.labels)})
    if (kind := old.training.get("label_type")) and label_type(labels) != kind:
        strangers = listed([label for label in labels if label not in old.labels])
        raise CorpusError(f"the model's labels are of the type {kind}, unlike {strangers}")
    names = zip(old.schema, data.counts.schema, strict=True)
    schema = Schema(*(tuple(sorted({*before, *now})) for before, now in names))
    targets = replace(data.targets.with_labels(labels), link=old.calibration.link)
    return replace(data, counts=replace(data.counts, schema=schema), targets=targets, dense=True)


def _featurised(
    old: Header, parameters: Parameters, data: Dataset
) -> tuple[Plan, Features, Array, Array]:
    """The events, where each old term now stands, and about how many old documents had each
    column. Old terms keep their statistics, as their weights were learnt for those values."""
    xp, before = data.counts.xp, old.training.get("documents", 0)
    spelt, _, statistics = parameters.vocabulary
    numbers = data.counts.counter.number(list(spelt))
    terms = choose_terms(data, old.recipe.cutoff, numbers)
    places = xp.take(data.counts.numbering(terms.numbers), numbers)
    frequencies = measure(data, terms.numbers)
    plan = plan_for(old.recipe, terms)
    new = featuriser_of(data, plan, frequencies._replace(documents=before + len(data)))
    kept = {name: xp.floats(new.vocabulary.statistics[name]) for name in statistics}
    for name, column in kept.items():
        xp.put(column, places, xp.floats(statistics[name]))
    columns = {name: xp.to_array(column, "f") for name, column in kept.items()}
    featuriser = replace(new, vocabulary=new.vocabulary._replace(statistics=columns))

    if "rarity" in statistics:
        old_df = xp.exp(-xp.floats(statistics["rarity"])) * before
    else:  # the new documents have to tell, and a term that they have once may be rare
        old_df = xp.maximum(xp.take(frequencies.df, places) - 1, 0.0) * (before / len(data)) + 1
    df = xp.zeros(featuriser.width)
    old_columns = featuriser.columns_of(places)
    xp.put(df, old_columns, xp.zeros(len(old_columns)) + before)  # a bias was in all of them
    words = xp.arange(len(places) * featuriser.template.slots)
    xp.put(df, old_columns[: len(words)], xp.take(old_df, words // featuriser.template.slots))
    return plan, Features(featuriser, terms, events_of(data, plan, featuriser)), places, df


def _old_weights(old: Header, parameters: Parameters, features: Features, places: Array) -> Array:
    """By the new columns and labels. A new term starts at 0."""
    featuriser, targets = features.featuriser, features.events.targets
    xp, labels = featuriser.xp, list(targets.labels)
    weights = xp.table(xp.floats(parameters.weights) * old.step, len(old.labels))
    mean = xp.row_sums(weights) / len(old.labels)
    by_label = xp.transposed(xp.broadcast(targets.link.weights_of_new_label(mean, xp), len(labels)))
    xp.put(by_label, xp.integers(list(map(labels.index, old.labels))), xp.transposed(weights))
    table = xp.table(xp.zeros(featuriser.width * len(labels)), len(labels))
    xp.put(table, featuriser.columns_of(places), xp.transposed(by_label))
    return table


def _shares(old: Header, data: Dataset) -> tuple[float, ...]:
    if not old.calibration.shares:
        return ()
    before, added = old.training.get("documents", 0), len(data)
    shares = dict(zip(old.labels, old.calibration.shares, strict=True))
    return tuple(
        (shares.get(label, 0.0) * before + share * added) / (before + added)
        for label, share in zip(data.targets.labels, data.targets.shares(), strict=True)
    )
