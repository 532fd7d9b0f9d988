"""What is in a model: its recipe, its size, and the terms that speak most for each label."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import add
from textwrap import indent
from typing import Any, NamedTuple

from ..backends.counting import COUNT_STEP
from ..classifier import Classifier
from ..errors import MaxentError
from ..features.documents import is_flag
from ..output.display import printable, table
from ..recipe import Recipe
from ..storage.contents import PluginUse
from ..support.keywords import Whole, plain
from .words import Joiner

_TERMS_A_WORD = 6  # candidates for each place in the list, as several terms make one word


class TellingTerm(NamedTuple):
    term: str
    # The label's weight, less the others' mean unless multi-label, times the term's own factor.
    strength: float


@dataclass(frozen=True, repr=False)
class Inspection:
    """A model's size, recipe and most telling terms, from `inspect`."""

    recipe: Recipe
    labels: Sequence[str]
    terms: int
    weights: int
    size: int  # bytes, when saved
    training: Mapping[str, Any]
    plugins: Sequence[PluginUse]
    telling_terms: Mapping[str, Sequence[TellingTerm]]  # by label, strongest first
    fields: Sequence[str] = ()
    categories: Sequence[str] = ()
    # Like `telling_terms`, with overlapping pairs of characters joined into words.
    telling_words: Mapping[str, Sequence[TellingTerm]] = field(default_factory=dict)
    threshold: float = 0.0
    columns: Mapping[str, str] = field(default_factory=dict)
    edits: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.to_dict(),
            "labels": list(self.labels),
            "fields": list(self.fields),
            "categories": list(self.categories),
            "columns": dict(self.columns),
            "threshold": self.threshold,
            "edits": dict(self.edits),
            "terms": self.terms,
            "weights": self.weights,
            "size": self.size,
            "training": dict(self.training),
            "plugins": [use._asdict() for use in self.plugins],
            "telling_terms": {
                label: [term._asdict() for term in terms]
                for label, terms in self.telling_terms.items()
            },
            "telling_words": {
                label: [word._asdict() for word in words]
                for label, words in self.telling_words.items()
            },
        }

    def __str__(self) -> str:
        recipe = self.recipe.to_dict()
        template = recipe.pop("template").strip().expandtabs(4).splitlines()
        recipe["stopwords"] = f"{len(self.recipe.stopwords):,} words"
        recipe["user_dict"] = f"{len(self.recipe.user_dict.splitlines()):,} lines"
        plugins = [
            (f"{use.kind} {use.component}", f"{use.plugin} {use.version}") for use in self.plugins
        ]
        telling = [
            (label, " ".join(f"({term})" if is_flag(term) else term for term, _ in terms))
            for label, terms in self.telling_words.items()
        ]
        sections = {
            "Recipe": table(_rows(recipe), left=2),
            "Template": "\n".join(map(printable, template)),
            "Training": table(_rows(self.training), left=2),
            "Plugins": table(plugins, left=2) or "none",
            "Threshold": f"{self.threshold:g}" if self.threshold else "",
            "Edits": table(_rows(self.edits), left=2),
            "Columns": table(_rows(self.columns), left=2),
            "Fields": "\n".join(map(printable, self.fields)),
            "Categories": "\n".join(map(printable, self.categories)),
            "Most telling terms": table(telling, left=2),
        }
        parts = (f"{name}\n{indent(text, '  ')}" for name, text in sections.items() if text)
        return "\n\n".join([self._headline(), *parts])

    def __repr__(self) -> str:
        return f"<Inspection: {self._headline()}>"

    def _headline(self) -> str:
        return (
            f"{len(self.labels):,} labels, {self.terms:,} terms, {self.weights:,} weights, "
            f"{self.size / 1000:,.1f} KB"
        )


def _rows(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _rows(value, f"{prefix}{name} ")
        elif isinstance(value, tuple):
            yield prefix + name, ",".join(value)
        elif value is not None:
            yield prefix + name, f"{value:.4g}" if isinstance(value, float) else value


def inspect(model: Classifier, top: Whole = 10) -> Inspection:
    """Summarise a model. `top` is the most terms to list for a label."""
    if not isinstance(model, Classifier):
        raise MaxentError(f"inspect() takes a model from train or load, not {model!r:.60}")
    top = plain(top)
    if not isinstance(top, int) or top < 1:
        raise MaxentError(f"top takes 1 or more terms, not {top!r}")
    terms, words = (_by_label(model, own, top) for own in zip(*_telling(model, top), strict=True))
    return Inspection(
        model.recipe,
        model.labels,
        len(model.parameters.vocabulary.terms),
        len(model.parameters.weights),
        len(model.to_bytes()),
        model.training,
        model.header.plugins,
        terms,
        model.fields,
        model.categories,
        words,
        model.threshold,
        model.columns,
        {name: own for name, own in model.header.edits._asdict().items() if own},
    )


def _by_label(
    model: Classifier, by_column: Sequence[list[TellingTerm]], top: int
) -> dict[str, list[TellingTerm]]:
    found: dict[str, list[TellingTerm]] = {label: [] for label in model.labels}
    for column, terms in zip(model.header.labels, by_column, strict=True):
        if (label := model.header.edits.names.get(column, column)) in found:
            found[label] = sorted(found[label] + terms, key=lambda own: -own.strength)[:top]
    return found


def _telling(model: Classifier, top: int) -> Iterator[tuple[list[TellingTerm], list[TellingTerm]]]:
    """For each label, its terms and its words."""
    terms, joiner = model.parameters.vocabulary.terms, Joiner(model)
    # Most pairs of characters with a digit, a mark or a space in them are pieces of nothing.
    every = all if model.recipe.segmenter == "chars" else any
    readable = {
        number
        for number, term in enumerate(terms)
        if every(map(str.isalpha, term)) or is_flag(term)
    }
    for strengths in _sparse_strengths(model) if model.parameters.pairs else _strengths(model):
        best = heapq.nlargest(
            top * _TERMS_A_WORD, filter(readable.__contains__, strengths), key=strengths.__getitem__
        )
        words = (TellingTerm(joiner.word_around(n), strengths[n]) for n in best)
        yield (
            [TellingTerm(terms[n], strengths[n]) for n in best[:top]],
            _without_pieces(words, top) if every is all else list(islice(words, top)),
        )


def _without_pieces(words: Iterator[TellingTerm], top: int) -> list[TellingTerm]:
    """A Chinese word stands for its pieces, with the strength of the strongest."""

    def is_piece(piece: str, word: str) -> bool:
        return piece in word and not (piece.isascii() or is_flag(piece) or is_flag(word))

    kept: list[TellingTerm] = []
    for word, strength in words:
        if any(is_piece(word, other.term) for other in kept):
            continue
        pieces = [other for other in kept if is_piece(other.term, word)]
        if pieces:
            kept[kept.index(pieces[0])] = TellingTerm(word, pieces[0].strength)
            kept = [other for other in kept if other not in pieces]
        else:
            kept.append(TellingTerm(word, strength))
    return kept[:top]


def _sparse_strengths(model: Classifier) -> Iterator[dict[int, float]]:
    """As `_strengths`. Beside thousands of labels with no weight, a weight is its own lead."""
    (vocabulary, weights, pairs), slots = model.parameters, model.template.slots
    assert pairs
    factors, found = (
        list(_slot_factors(model)),
        [defaultdict[int, float](float) for _ in model.header.labels],
    )
    for column in range(len(vocabulary.terms) * slots):
        term, slot = divmod(column, slots)
        unit = factors[slot][term] * model.header.step / slots
        for entry in range(pairs.offsets[column], pairs.offsets[column + 1]):
            found[pairs.labels[entry]][term] += weights[entry] * unit
    return ({term: s for term, s in strengths.items() if s > 0} for strengths in found)


def _strengths(model: Classifier) -> Iterator[dict[int, float]]:
    """For each label, the strength of each term that speaks for it: the mean over its slots."""
    weights, labels, slots = (
        model.parameters.weights,
        len(model.header.labels),
        model.template.slots,
    )
    stride = slots * labels
    end = len(model.parameters.vocabulary.terms) * stride  # a bias lies beyond
    if model.multi_label:  # each label stands alone, so nothing cancels
        totals, unit = [0] * (end // labels), model.header.step / labels / slots
    else:
        totals = [sum(weights[start : start + labels]) for start in range(0, end, labels)]
        unit = model.header.step / (labels - 1) / slots
    factors = list(_slot_factors(model))
    for number, term in enumerate(model.parameters.vocabulary.terms):
        if is_flag(term):  # it has one slot, and no factor of a word's
            for slot, of_terms in enumerate(factors):
                of_terms[number] = 0.0 if slot else slots
    for label in range(labels):
        strengths = [0.0] * len(model.parameters.vocabulary.terms)
        for slot, of_terms in enumerate(factors):
            own = weights[slot * labels + label : end : stride]
            leads = (
                (weight * labels - total) * factor * unit
                for weight, total, factor in zip(own, totals[slot::slots], of_terms, strict=True)
            )
            strengths = list(map(add, strengths, leads))
        yield {term: strength for term, strength in enumerate(strengths) if strength > 0}


def _slot_factors(model: Classifier) -> Iterator[list[float]]:
    """The part of a feature's value that needs no document, with the usual sign of the rest."""
    xp, terms = model.featuriser.xp, len(model.parameters.vocabulary.terms)
    compiled = model.featuriser.words.rules
    for rule, (_, of_word, of_term) in zip(model.template.rules, compiled, strict=True):
        usual = xp.total(of_word.table(COUNT_STEP)) if of_word.by_posting else 1.0
        factors = xp.zeros(terms) + 1 if of_term is None else of_term
        signed = xp.to_array(factors * math.copysign(1, usual), "d")
        yield from (signed.tolist() for _ in range(rule.slots))
