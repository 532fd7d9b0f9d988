"""Change a model's policy. Its weights stay as they are, so this needs no training data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from .classifier import Classifier
from .corpus.given import labelled
from .errors import MaxentError, suggest
from .evaluation.evaluate import evaluate, predictions_beside
from .evaluation.labelled import for_testing
from .monitoring.drift import baseline_of
from .policy import Edits, check_threshold
from .storage.contents import Header
from .support.label_types import label_type
from .training.packing import script_table
from .training.thresholds import operating_figures
from .validation.metrics import check_precision

_MEASURED = ("measured", "coverage", "answers")  # of a precision, and true only of that policy


def edit(
    model: Classifier,
    rename: Mapping[Any, Any] | None,
    retire: Iterable[Any] | None,
    rules: Mapping[str, Any] | None,
    threshold: float | Mapping[Any, float] | None,
    precision: float | None,
    test: Iterable[Any] | None,
) -> Classifier:
    retire = [retire] if isinstance(retire, str | Integral) else [] if retire is None else [*retire]
    for name, given in ("rename", rename), ("rules", rules):
        if not isinstance(given, Mapping | None):
            raise MaxentError(f"{name} takes a dict, not {given!r:.60}")
    if isinstance(threshold, Mapping) and not threshold:
        threshold = None
    if precision is not None:
        check_precision(precision)
        if test is None or threshold is not None:
            raise MaxentError("a precision chooses the threshold: give a test, and no threshold")
    if not (rename or retire or rules or threshold is not None or test is not None):
        raise MaxentError("there is nothing to edit: give a name, a rule, a threshold or a test")
    if rename:
        model = model._with(_renamed(model, {str(k): _name(v) for k, v in rename.items()}))
    if retire:
        model = model._with(_retired(model, [_known(model, label) for label in retire]))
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
    stale = ["barely_judged", "judged_labels", "seldom_given"]
    stale += ["validation", "micro_f1", "accuracy_interval", "full_accuracy"] * answers_differ
    training = {k: v for k, v in {**header.training, **figures}.items() if k not in stale and v}
    if answers_differ and "precision" in training:
        training["precision"] = {
            k: v for k, v in training["precision"].items() if k not in _MEASURED
        }
    labels = {edits.names.get(c, c) for c in header.labels} | {label for _, label in edits.rules}
    if label_type(labels) != training.get("label_type"):
        training.pop("label_type", None)
    return header._replace(edits=edits, training=training)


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
    # With several labels, the counts do not say how many texts had both of two that are merged.
    usual = None if merged and model.multi_label else header.training.get("held_out")
    counts = Counter[str]()
    for label, texts in usual["labels"].items() if usual else ():
        counts[now(label)] += texts
    edits = edits._replace(
        names={column: name for column, name in names.items() if name != column},
        aliases={old: name for old, name in aliases.items() if old not in labels},
        rules=[(word, now(label)) for word, label in edits.rules],
        thresholds=thresholds,  # merged labels keep the higher one
    )
    return _changed(header, edits, merged, held_out=usual and {**usual, "labels": dict(counts)})


def _retired(model: Classifier, labels: list[str]) -> Header:
    header, edits = model.header, model.header.edits
    if not set(model.labels) - set(labels):
        raise MaxentError("that would retire every label")
    edits = edits._replace(
        retired=sorted({*edits.retired, *labels}),
        rules=[rule for rule in edits.rules if rule[1] not in labels],
        thresholds={c: p for c, p in edits.thresholds.items() if c not in labels},
    )
    # With several labels, the counts do not say how many texts had only these.
    usual = None if model.multi_label else header.training.get("held_out")
    if usual:  # their texts will now have no likely label
        kept = {label: texts for label, texts in usual["labels"].items() if label not in labels}
        unsure = usual["unsure"] + sum(usual["labels"].values()) - sum(kept.values())
        usual = {**usual, "labels": kept, "unsure": min(unsure, usual["documents"])}
    return _changed(header, edits, True, held_out=usual)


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
    header = _changed(header, edits._replace(rules=list(by_spelling.values())), True)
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
        header, edits = header._replace(threshold=float(threshold)), edits._replace(thresholds={})
    return _changed(header, edits, model.multi_label, precision=None, ends_at_leaves=None)


def _tested(model: Classifier, test: Iterable[Any], precision: float | None) -> Classifier:
    """The test's texts become those that drift is measured from."""
    model_of_text = model.with_text_labels()
    documents = model.reading(labelled(test, schema=model.header.schema))
    documents = list(for_testing(documents, model.multi_label))
    figures = {}
    if precision is not None:
        # No threshold holds back a rule's answer, and the verdict will leave those out too.
        own = documents
        if model.header.edits.rules:
            own = [d for d, found in predictions_beside(model, documents) if found.rule is None]
            if not own:
                raise MaxentError("rules decide every test document, so none can show a precision")
        found = evaluate(model, own, threshold=model.threshold if model.multi_label else 0.0)
        if found.trained_on > len(own) / 10:
            raise MaxentError(
                "a threshold that is chosen on training documents is too low: give others"
            )
        figures["precision"] = {"wanted": precision, **operating_figures(found, precision)}
        model = model._with(_with_threshold(model, figures["precision"]["threshold"]))
    predictions = (found for _, found in predictions_beside(model_of_text, documents))
    training = {**model.training, **figures, "held_out": baseline_of(predictions, model.threshold)}
    return model._with(model.header._replace(training=training))
