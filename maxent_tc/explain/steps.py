"""One document on its way through the paper's four steps to its feature values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from ..backends import python
from ..backends.protocol import Block
from ..classifier import Classifier
from ..document import check_text
from ..errors import MaxentError, RecipeError, suggest
from ..features.statistics import measure, statistics
from ..features.template.attributes import STATISTICS
from ..features.template.parser import parse_template
from ..features.template.tree import Bands, Call, Expression, Rule, Template, Weight
from ..features.text.terms import ZONES, Extractor
from ..features.values import FeatureMap, extra_attributes
from ..maxent.smoothing import resolve_smoothing
from ..training.options import RecipeChoice, make_recipe

_TRAINING_OPTIONS = frozenset({"cutoff", "trainer", "iterations", "tolerance", "label_weights"})


@dataclass(frozen=True)
class Feature:
    name: str  # such as "足球 & F=B & L=体育"
    value: float
    term: str | None  # None for the bias
    column: int  # a model's weight for label c is at column * labels + c


@dataclass(frozen=True)
class Passage:
    """A title or a body after each step. A token is (term, POS tag)."""

    cleaned: str
    segmented: list[tuple[str, str]]
    filtered: list[tuple[str, str]]
    kept: list[tuple[str, str]]


@dataclass(frozen=True)
class CountedWord:
    term: str
    count: int
    zone: str  # where it first appears
    known: bool  # a word outside a model's vocabulary has no features
    templates: Mapping[str, str]  # such as {"F": "B", "P": "T"}


@dataclass(frozen=True)
class DocumentSteps:
    title: Passage
    body: Passage
    words: list[CountedWord]
    features: list[Feature]
    off_value: float  # every feature's value for the other labels: `ad` in equation 16

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class _Counted(NamedTuple):
    """A document counted against a vocabulary."""

    block: Block
    terms: Sequence[str]
    statistics: Mapping[str, Any]


def named_features(
    model: Classifier, body: str, title: str = "", *, label: str | None = None
) -> list[Feature]:
    """The features that a model finds in a document. `label` only completes their names."""
    check_text(title, body)
    if label is not None and label not in model.labels:
        raise MaxentError(f"{label!r} is not a label of the model; {suggest(label, model.labels)}")
    counted = _count_for_model(model, title, body)
    return _named(model.plain_engine.feature_map, counted, label)


def document_steps(
    source: Classifier | RecipeChoice,
    body: str,
    title: str = "",
    *,
    label: str | None = None,
    **options: Any,
) -> DocumentSteps:
    """Follow a document through a model, or through a recipe with `options` as for `train`."""
    check_text(title, body)
    given = {name for name, value in options.items() if value is not None}
    if isinstance(source, Classifier):
        if given:
            raise RecipeError(f"a model keeps its recipe, so {min(given)} cannot be changed")
        extractor, template, off_value = source.extractor, source.template, source.header.off_value
        features = named_features(source, body, title, label=label)
        counted = _count_for_model(source, title, body)
    else:
        if unused := given & _TRAINING_OPTIONS:
            raise RecipeError(f"{min(unused)} is for training, and changes no step of a document")
        recipe = make_recipe(source, **options)
        extractor, template = recipe.extractor(), parse_template(recipe.template)
        off_value = resolve_smoothing(recipe.smoothing).off_value
        counted = _count_alone(extractor, template, title, body)
        features = _named(_feature_map(template, counted), counted, label)
    known = {counted.terms[number] for number in python.to_array(counted.block.terms, "i")}
    values = _template_values(template, counted)
    words = [
        CountedWord(term, word.count, ZONES[word.zone], term in known, values.get(term, {}))
        for term, word in extractor.words(title, body).items()
    ]
    passages = _passage(extractor, title), _passage(extractor, body)
    return DocumentSteps(*passages, words, features, off_value)


def _passage(extractor: Extractor, text: str) -> Passage:
    cleaned = extractor.normalise(text)
    segmented = list(extractor.segmenter.cut(cleaned))
    stages = segmented, filter(extractor.passes_pos_filter, segmented), extractor.tokens(cleaned)
    return Passage(cleaned, *([(token.term, token.tag) for token in stage] for stage in stages))


def _count_for_model(model: Classifier, title: str, body: str) -> _Counted:
    block = model.plain_engine.counter.count([(title, body)])
    return _Counted(block, model.parameters.terms, model.parameters.statistics)


def _count_alone(extractor: Extractor, template: Template, title: str, body: str) -> _Counted:
    """With no model, the vocabulary is the document's own terms."""
    if needed := (template.attributes.keys() & STATISTICS) - {"length"}:
        raise RecipeError(
            f"this template uses {min(needed)}, which is measured on a corpus: "
            "train a model with it, and give the model in place of the recipe"
        )
    counter = python.counter(extractor, extra_attributes(template), None)
    block = counter.count([(title, body)])
    numbers = python.arange(len(counter))
    terms = counter.terms(numbers)
    frequencies = measure([block], [0], 1, len(terms), False, python)
    columns = statistics(template.attributes, frequencies, numbers, terms, python)
    return _Counted(block, terms, columns)


def _feature_map(template: Template, counted: _Counted) -> FeatureMap:
    return FeatureMap(template, counted.statistics, len(counted.terms), python)


def _named(feature_map: FeatureMap, counted: _Counted, label: str | None) -> list[Feature]:
    row, slots = feature_map.features(counted.block), feature_map.template.slot_names()
    ending = " & L" if label is None else f" & L={label}"
    features = []
    for column, value in zip(row.columns, row.values, strict=True):
        number, slot = divmod(column, len(slots))
        term = counted.terms[number] if number < len(counted.terms) else None
        name = "(bias)" if term is None else term + slots[slot]
        features.append(Feature(name + ending, value, term, column))
    return features


def _template_values(template: Template, counted: _Counted) -> dict[str, dict[str, str]]:
    """Each word's F, P and so on, read from one binary feature for each."""
    rules = {
        bands: Rule((bands,), 1.0, rule.line)
        for rule in template.rules
        for bands in (*rule.conditions, *_bands_in(rule.value))
    }
    if not rules:
        return {}
    slots = [(bands.name, band) for bands in rules for band in bands.names]
    binary = replace(template, rules=tuple(rules.values()), bias=0.0, norm=0)
    values: dict[str, dict[str, str]] = {}
    for column in _feature_map(binary, counted).features(counted.block).columns:
        number, slot = divmod(column, len(slots))
        values.setdefault(counted.terms[number], {}).update([slots[slot]])
    return values


def _bands_in(expression: Expression) -> Iterator[Bands]:
    if isinstance(expression, Weight):
        yield expression.bands
    elif isinstance(expression, Call):
        for argument in expression.arguments:
            yield from _bands_in(argument)
