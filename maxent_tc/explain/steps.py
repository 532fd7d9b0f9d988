"""One document on its way through the paper's four steps to its feature values."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from ..backends import load_backend
from ..classifier import Classifier
from ..document import check_text
from ..errors import MaxentError, RecipeError, suggest
from ..features.documents import DocumentCounter, is_flag
from ..features.featuriser import BIAS, Featuriser, Vocabulary
from ..features.template.attributes import STATISTICS
from ..features.template.tree import Bands, Call, Expression, Rule, Weight
from ..features.text.terms import ZONES, Extractor
from ..maxent.smoothing import resolve_smoothing
from ..recipe import Recipe
from ..training.options import RecipeChoice, make_recipe
from ..training.recipe_options import RecipeOptions, takes_recipe_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

_TRAINING_OPTIONS = frozenset(
    "multi_label level_separator cutoff trainer iterations tolerance label_weights".split()
)


@dataclass(frozen=True)
class Feature:
    """One feature of a document, with its value."""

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
    """A document after each step, from `document_steps`."""

    title: Passage
    body: Passage
    words: list[CountedWord]
    features: list[Feature]
    off_value: float  # every feature's value for the other labels: `ad` in equation 16

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def named_features(
    model: Classifier, body: str, title: str = "", *, label: str | None = None
) -> list[Feature]:
    """The features that a model finds in a document. `label` only completes their names."""
    check_text(title, body)
    if label is not None and label not in model.labels:
        raise MaxentError(f"{label!r} is not a label of the model; {suggest(label, model.labels)}")
    return _named(model.featuriser, title, body, label)


@takes_recipe_options
def document_steps(
    source: Classifier | RecipeChoice,
    body: str,
    title: str = "",
    *,
    label: str | None = None,
    **options: Unpack[RecipeOptions],
) -> DocumentSteps:
    """Follow one document from its text to its feature values.

    The recipe options, from `name` to `label_weights`, are those of `train`.
    They change a recipe, and are refused with a model, which keeps its own.

    Args:
        source: A model, or a recipe as for `train`.
        body: The text.
        title: Its title, if it has one.
        label: A label with which to complete the features' names.
        multi_label: Refused, because it changes only training.
        level_separator: Refused, because it changes only training.
        cutoff: Refused, because it changes only training.
        trainer: Refused, because it changes only training.
        iterations: Refused, because it changes only training.
        tolerance: Refused, because it changes only training.
        label_weights: Refused, because it changes only training.

    Returns:
        The `DocumentSteps`: the text after each step, the words and the features.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
    """
    check_text(title, body)
    given = {name for name, value in options.items() if value is not None}
    if isinstance(source, Classifier):
        if given:
            raise RecipeError(f"a model keeps its recipe, so {min(given)} cannot be changed")
        featuriser, off_value = source.featuriser, source.header.off_value
        features = named_features(source, body, title, label=label)
    else:
        if unused := given & _TRAINING_OPTIONS:
            raise RecipeError(f"{min(unused)} is for training, and changes no step of a document")
        recipe = make_recipe(source, **options)
        featuriser = _featuriser_of_one(recipe, title, body)
        off_value = resolve_smoothing(recipe.smoothing).off_value
        features = _named(featuriser, title, body, label)
    extractor, known = featuriser.extractor, {feature.term for feature in features}
    values = _template_values(featuriser, title, body)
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


def _featuriser_of_one(recipe: Recipe, title: str, body: str) -> Featuriser:
    """With no model, the vocabulary is the document's own terms."""
    template, extractor, xp = recipe.parsed_template, recipe.extractor(), load_backend("python")
    if needed := (template.attributes.keys() & STATISTICS) - {"length"}:
        raise RecipeError(
            f"this template uses {min(needed)}, which is measured on a corpus: "
            "train a model with it, and give the model in place of the recipe"
        )
    parts = [extractor.normalise(text) for text in (title, body) if text]
    flags = DocumentCounter(extractor, template, (), xp).flags(parts)
    terms = [*extractor.words(title, body), *(term for term, _, _ in flags)]
    lengths = {"length": array("f", map(len, terms))}
    return Featuriser(extractor, template, Vocabulary(terms, array("i"), lengths), xp)


def _named(featuriser: Featuriser, title: str, body: str, label: str | None) -> list[Feature]:
    slots, ending = featuriser.template.slot_names(), " & L" if label is None else f" & L={label}"
    features = []
    for column, value in featuriser.row(title, body).items():
        term = featuriser.term_of(column)
        name = (
            BIAS if term is None else term if is_flag(term) else term + slots[column % len(slots)]
        )
        features.append(Feature(name + ending, value, term, column))
    return features


def _template_values(featuriser: Featuriser, title: str, body: str) -> dict[str, dict[str, str]]:
    """Each word's F, P and so on, read from one binary feature for each."""
    template, vocabulary = featuriser.template, featuriser.vocabulary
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
    for column in Featuriser(featuriser.extractor, binary, vocabulary, featuriser.xp).row(
        title, body
    ):
        number, slot = divmod(column, len(slots))
        values.setdefault(vocabulary.terms[number], {}).update([slots[slot]])
    return values


def _bands_in(expression: Expression) -> Iterator[Bands]:
    if isinstance(expression, Weight):
        yield expression.bands
    elif isinstance(expression, Call):
        for argument in expression.arguments:
            yield from _bands_in(argument)
