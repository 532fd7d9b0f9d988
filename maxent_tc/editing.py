"""Change a model's policy. Its weights stay as they are, so this needs no training data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any

from .classifier import Classifier
from .corpus.given import labelled
from .errors import MaxentError, suggest, warn
from .evaluation.evaluate import evaluate, predictions_beside
from .evaluation.labelled import for_testing
from .hierarchy import Hierarchy
from .monitoring.drift import baseline_of
from .output.display import listed
from .policy import Edits, check_threshold
from .storage.contents import Header
from .support.label_types import label_type
from .training.packing import script_table
from .training.thresholds import operating_figures
from .validation.metrics import check_precision
from .validation.sketch import Overlap

Tally = dict[str, Any]  # of how some texts were answered, as drift keeps it
_MEASURED = ("measured", "coverage", "answers")  # of a precision, and true only of that policy


def edit(
    model: Classifier,
    rename: Mapping[Any, Any] | None,
    retire: Iterable[Any] | None,
    remove_rules: Iterable[str] | None,
    rules: Mapping[str, Any] | None,
    threshold: float | Mapping[Any, float] | None,
    precision: float | None,
    test: Iterable[Any] | None,
) -> Classifier:
    retire, remove_rules = _as_list(retire), _as_list(remove_rules)
    for name, given in ("rename", rename), ("rules", rules):
        if not isinstance(given, Mapping | None):
            raise MaxentError(f"{name} takes a dict, not {given!r:.60}")
    if isinstance(threshold, Mapping) and not threshold:
        threshold = None
    if precision is not None:
        check_precision(precision)
        if test is None or threshold is not None:
            raise MaxentError("a precision chooses the threshold: give a test, and no threshold")
    if not (rename or retire or remove_rules or rules or threshold is not None or test is not None):
        raise MaxentError("there is nothing to edit: give a name, a rule, a threshold or a test")
    if rename:
        model = model._with(_renamed(model, {str(k): _name(v) for k, v in rename.items()}))
    if retire:
        model = model._with(_retired(model, [_known(model, label) for label in retire]))
    if remove_rules:
        model = model._with(_without_rules(model, remove_rules))
    if rules:
        model = model._with(_with_rules(model, rules))
    if model.hierarchy and (kept := model.hierarchy.members.keys() & model.header.edits.retired):
        raise MaxentError(
            f"{min(kept)!r} cannot be retired while it has children, as it would still be given "
            "in their place: retire them too, or rename them"
        )
    if threshold is not None:
        model = model._with(_with_threshold(model, threshold))
    return model if test is None else _tested(model, test, precision)


def _as_list(given: Iterable[Any] | None) -> list[Any]:
    return [given] if isinstance(given, str | Integral) else [] if given is None else [*given]


def _name(label: object) -> str:
    if not isinstance(label, str | Integral) or not str(label).strip():
        raise MaxentError(f"a label is some text, not {label!r:.60}")
    return str(label).strip()


def _known(model: Classifier, label: object) -> str:
    name = model.header.edits.aliases.get(str(label), str(label))
    if name not in model.labels:
        raise MaxentError(f"{label!r} is not a label of the model; {suggest(name, model.labels)}")
    return name


def _changed(header: Header, edits: Edits, answers_differ: bool, **figures: Any) -> Header:
    """Without the training figures that no longer hold."""
    stale = ["barely_judged", "judged_labels", "seldom_given", "held_back"]
    stale += ["validation", "micro_f1", "accuracy_interval", "full_accuracy"] * answers_differ
    training = {k: v for k, v in {**header.training, **figures}.items() if k not in stale and v}
    if answers_differ and "precision" in training:
        training["precision"] = {
            k: v for k, v in training["precision"].items() if k not in _MEASURED
        }
    labels, kind = _labels(header, edits), training.get("label_type")
    if kind and label_type(labels) != kind:
        if labels & _labels(header, header.edits):  # those would be answered as text from now on
            strange = min(label for label in labels if label_type([label]) != kind)
            raise MaxentError(
                f"the model's labels are of the type {kind}, unlike {strange!r}: give one of that "
                "type, or first rename every label to text"
            )
        del training["label_type"]
    return header._replace(edits=edits, training=training)


def _labels(header: Header, edits: Edits) -> set[str]:
    """Those that can be given."""
    named = {edits.names.get(column, column) for column in header.labels}
    return (named | {label for _, label in edits.rules}) - set(edits.retired)


def _renamed(model: Classifier, rename: dict[str, str]) -> Header:
    """All at once, so two labels can swap names. A parent's new name passes to its children."""
    header, edits, moves = model.header, model.header.edits, dict[str, str]()
    parents = model.hierarchy.members if model.hierarchy else {}
    for old, new in sorted(rename.items(), key=lambda pair: len(pair[0])):
        below = [model.labels[place] for place in parents.get(old, ())]
        moves |= {c: new + c[len(old) :] for c in below} or {_known(model, old): new}
    if taken := sorted(set(moves.values()) & set(edits.retired)):
        raise MaxentError(f"{taken[0]!r} is a retired label: choose another name")

    def now(name: str) -> str:
        return moves.get(name, name)

    for parent in sorted(parents.keys() & set(model.labels)):  # those with weights of their own
        for child in (model.labels[place] for place in parents[parent]):
            step = model.recipe.level_separator
            if not (now(child) + step).startswith(now(parent) + step):
                raise MaxentError(
                    f"{child!r} cannot leave {parent!r}, which was learnt from its texts and "
                    "would still be given to them: change the labels, and train again"
                )
    labels = set(map(now, model.labels))
    merged = len(labels) < len(model.labels)
    if merged and len(labels) < 2 - model.multi_label:
        raise MaxentError("that would merge all the labels into one")
    names = {column: now(edits.names.get(column, column)) for column in header.labels}
    aliases = {old: now(name) for old, name in edits.aliases.items()} | moves
    thresholds = {now(c): p for c, p in sorted(edits.thresholds.items(), key=lambda pair: pair[1])}

    def renamed(usual: Tally) -> Tally:
        counts = Counter[str]()
        for label, texts in usual["labels"].items():
            counts[now(label)] += texts
        return {**usual, "labels": dict(counts)}

    # With several labels, the counts do not say how many texts had both of two that are merged.
    usual = None if merged and model.multi_label else _recounted(header, renamed)
    edits = edits._replace(
        names={column: name for column, name in names.items() if name != column},
        aliases={old: name for old, name in aliases.items() if old not in labels},
        rules=[(word, now(label)) for word, label in edits.rules],
        thresholds=thresholds,  # merged labels keep the higher one
    )
    if merged or _families(model, str) != _families(model, now):  # other answers, so no claim
        return _changed(header, edits, merged, held_out=usual, precision=None)
    return _changed(header, edits, False, held_out=usual)


def _families(model: Classifier, name: Callable[[str], str]) -> list[list[int]]:
    """The labels under each parent, if they had these names."""
    separator = model.recipe.level_separator
    tree = Hierarchy(list(map(name, model.labels)), separator).members if separator else {}
    return sorted(map(sorted, tree.values()))


def _recounted(header: Header, change: Callable[[Tally], Tally]) -> Tally | None:
    """How the held-out texts were answered, after a change to the labels."""
    if not (usual := header.training.get("held_out")):
        return None
    return change(usual) | {key: change(usual[key]) for key in usual.keys() & {"with_repeats"}}


def _retired(model: Classifier, labels: list[str]) -> Header:
    header, edits = model.header, model.header.edits
    if not set(model.labels) - set(labels):
        raise MaxentError("that would retire every label")
    edits = edits._replace(
        retired=sorted({*edits.retired, *labels}),
        rules=[rule for rule in edits.rules if rule[1] not in labels],
        thresholds={c: p for c, p in edits.thresholds.items() if c not in labels},
    )

    def now_unsure(usual: Tally) -> Tally:
        kept = {label: texts for label, texts in usual["labels"].items() if label not in labels}
        unsure = usual["unsure"] + sum(usual["labels"].values()) - sum(kept.values())
        return {**usual, "labels": kept, "unsure": min(unsure, usual["documents"])}

    # With several labels, the counts do not say how many texts had only these.
    usual = None if model.multi_label else _recounted(header, now_unsure)
    return _changed(header, edits, True, held_out=usual, precision=None)


def _without_rules(model: Classifier, words: list[str]) -> Header:
    header, edits, normalise = model.header, model.header.edits, model.extractor.normalise
    by_spelling = {normalise(word): (word, label) for word, label in edits.rules}
    for word in words:
        if not isinstance(word, str) or normalise(word) not in by_spelling:
            known = suggest(str(word), dict(edits.rules)) if edits.rules else "the model has none"
            raise MaxentError(f"no rule has the word {word!r:.60}; {known}")
    gone = set(map(normalise, words))
    edits = edits._replace(rules=[by_spelling[each] for each in by_spelling if each not in gone])
    if not _labels(header, edits):
        raise MaxentError("that would leave no label to give")
    return _changed(header, _pruned(header, edits), False)


def _pruned(header: Header, edits: Edits) -> Edits:
    """Without the thresholds and former names of labels that only a lost rule gave."""
    labels = _labels(header, edits) | set(edits.retired)
    return edits._replace(
        aliases={old: name for old, name in edits.aliases.items() if name in labels},
        thresholds={label: p for label, p in edits.thresholds.items() if label in labels},
    )


def _with_rules(model: Classifier, rules: Mapping[str, Any]) -> Header:
    header, edits, normalise = model.header, model.header.edits, model.extractor.normalise
    by_spelling = {normalise(word): (word, label) for word, label in edits.rules}
    for word, label in rules.items():
        if not (isinstance(word, str) and normalise(word).strip()):
            raise MaxentError(f"a rule needs a word, not {word!r:.60}")
        name = edits.aliases.get(_name(label), _name(label))
        if name in edits.retired:
            raise MaxentError(f"{name!r} is a retired label, so no rule can give it")
        by_spelling[normalise(word)] = word.strip(), name
    header = _changed(header, _pruned(header, edits._replace(rules=[*by_spelling.values()])), True)
    spellings = [*model.parameters.vocabulary.terms, *(word for word, _ in header.edits.rules)]
    return header._replace(script_table=script_table(header.recipe, spellings))


def _with_threshold(model: Classifier, threshold: float | Mapping[Any, float]) -> Header:
    header, edits = model.header, model.header.edits
    for each in threshold.values() if isinstance(threshold, Mapping) else [threshold]:
        check_threshold(each)
    if isinstance(threshold, Mapping):
        own = {_known(model, label): float(p) for label, p in threshold.items()}
        edits = edits._replace(thresholds={**edits.thresholds, **own})
    else:
        if edits.thresholds:
            dropped = listed([f"{label}={p:g}" for label, p in edits.thresholds.items()])
            warn(
                f"one threshold for all labels replaces {dropped}: set those again if you need them"
            )
        header, edits = header._replace(threshold=float(threshold)), edits._replace(thresholds={})
    return _changed(header, edits, model.multi_label, precision=None, ends_at_leaves=None)


def _tested(model: Classifier, test: Iterable[Any], precision: float | None) -> Classifier:
    """The test's texts become those that drift is measured from."""
    model_of_text = model.with_text_labels()
    documents = model.reading(labelled(test, schema=model.header.schema))
    overlap = Overlap(model.header.sketch)
    documents = list(overlap.watch(for_testing(documents, model.multi_label)))
    if not overlap.is_fresh():
        raise MaxentError(
            f"the model was trained on about {overlap.trained_on():,} of these {len(documents):,}, "
            "and answers its training documents better than it will new ones: give others"
        )
    figures = {}
    if precision is not None:
        # No threshold holds back a rule's answer, and the verdict will leave those out too.
        own = documents
        if model.header.edits.rules:
            own = [d for d, found in predictions_beside(model, documents) if found.rule is None]
            if not own:
                raise MaxentError("rules decide every test document, so none can show a precision")
        found = evaluate(model, own, threshold=model.threshold if model.multi_label else 0.0)
        figures["precision"] = {"wanted": precision, **operating_figures(found, precision)}
        model = model._with(_with_threshold(model, figures["precision"]["threshold"]))
    predictions = (found for _, found in predictions_beside(model_of_text, documents))
    training = {**model.training, **figures, "held_out": baseline_of(predictions, model.threshold)}
    return model._with(model.header._replace(training=training))
