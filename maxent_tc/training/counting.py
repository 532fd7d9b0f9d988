"""Count a corpus for one recipe or for several, in one reading."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..backends.counting import Backend
from ..document import Document, batches
from ..errors import RecipeError, suggest, warn
from ..features.counts import Counts, count_batches
from ..features.documents import DocumentCounter
from ..features.fields import Schema
from ..features.text.segment import Token
from ..features.values import extra_attributes
from ..recipe import Recipe
from ..support.progress import Reporter
from .extras import Extras, Gatherer, described
from .labelling import check_labelling, require_outcomes

_Cut = Callable[[str], Iterable[Token]]


def count_corpus(
    documents: Iterable[Document],
    recipes: Sequence[Recipe],
    xp: Backend,
    progress: Reporter,
    extras: Extras | None = None,
) -> list[Counts]:
    """Recipes with the same terms share their counts; those with one segmenter share its cuts."""
    gatherer = Gatherer(extras or Extras(), recipes, progress)
    if gatherer.descriptions:
        documents = described(documents, gatherer.descriptions)
    cuts: dict[Hashable, Any] = {}
    counters: dict[Hashable, DocumentCounter] = {}
    keys = []
    for recipe in recipes:
        extractor, template = recipe.extractor(), recipe.parsed_template
        attributes: set[Hashable] = {*extra_attributes(template)}
        if template.reads_documents:
            attributes |= {*template.attributes, tuple(rule[:2] for rule in template.flags)}
        cutter = (recipe.segmenter, recipe.user_dict, template.ngrams)
        normalisers = recipe.normalisers, recipe.both_scripts
        key = (cutter, normalisers, recipe.pos_filter, recipe.stopwords, frozenset(attributes))
        keys.append(key)
        if key in counters:
            continue
        if len(recipes) > 1 and not extractor.is_plain_characters:  # those need no cutting
            cut = cuts.setdefault(cutter, _remembering(extractor.segmenter.cut))
            extractor = replace(extractor, segmenter=replace(extractor.segmenter, cut=cut))
        counters[key] = DocumentCounter(extractor, template, None, xp)

    def forgetting() -> Iterator[list[Document]]:
        for batch in batches(documents):
            yield batch
            for cut in cuts.values():  # the tokens of a whole corpus would fill the memory
                cut.cache_clear()

    multi_label = any(recipe.multi_label for recipe in recipes)
    counts = count_batches(forgetting(), list(counters.values()), xp, progress, multi_label)
    by_key = dict(zip(counters, counts, strict=True))
    for recipe, key in zip(recipes, keys, strict=True):
        check_counts(by_key[key], recipe)
    return gatherer.hinted([by_key[key] for key in keys])


def check_counts(counts: Counts, recipe: Recipe) -> None:
    """Before any split, because a fold may lack a label."""
    require_outcomes(counts)
    check_labelling(recipe, counts)
    _check_names(recipe, counts.schema)
    met = {flag.partition(" & ")[0] for flag in counts.counter.flags_met}
    for rule in recipe.parsed_template.flags:
        kind, name = rule.subject[:2]
        if kind in ("list", "pattern") and f"{kind} {name}" not in met:
            message = (
                f"the template's {kind} {name!r} matches no training text, so nothing can be "
                "learnt about it: correct it, add texts that it matches, or take it out"
            )
            if kind == "list":  # written for this corpus, whereas one set of patterns serves many
                raise RecipeError(message)
            warn(message)


def _remembering(cut: _Cut) -> _Cut:
    return functools.cache(lambda text: list(cut(text)))


def _check_names(recipe: Recipe, schema: Schema) -> None:
    template = recipe.parsed_template
    categories = [
        rule.subject.name for rule in template.flags[:-1] if rule.subject.kind == "category"
    ]
    for kind, names, known in (
        ("field", template.named_fields, ("title", "body", *schema.fields)),
        ("category", categories, schema.categories),
    ):
        for name in sorted(set(names).difference(known)):
            raise RecipeError(
                f"the template names the {kind} {name!r}, which no document has; "
                + suggest(name, known)
            )
