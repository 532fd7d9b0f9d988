"""Count a corpus for one recipe or for several, in one reading."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..backends.counting import Backend
from ..corpus.read import Corpus
from ..document import Document, batches
from ..errors import RecipeError, suggest, warn
from ..features.auxiliary import Auxiliary
from ..features.dataset import Dataset
from ..features.documents import DocumentCounter
from ..features.fields import Schema
from ..features.one_pass import datasets_of
from ..features.text.segment import Token
from ..features.values import extra_attributes
from ..recipe import Recipe
from ..support import registry
from ..support.cluster import connect
from ..support.progress import Reporter
from .anonymised import Census
from .extras import Extras, names_of
from .labels import check_labels_named, require_outcomes
from .refusals import refuse_for_several_labels

if TYPE_CHECKING:
    from .few_labels.reading import Gatherer

_WORTH_TRYING = 0.1  # unlabelled rows for each labelled one
_Cut = Callable[[str], Iterable[Token]]


def count_corpus(
    documents: Iterable[Document],
    recipes: Sequence[Recipe],
    xp: Backend,
    progress: Reporter,
    extras: Extras | None = None,
    source: object = None,
) -> list[Dataset]:
    """Recipes with the same terms share their counts; those with one segmenter share its cuts.
    If their `source` is a corpus, its rows with a blank label are unlabelled text."""
    extras, gatherer = extras or Extras(), None
    if extras.supplied:
        gatherer = _gatherer(extras, recipes, progress)
        documents = gatherer.documents(documents)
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
        census = Census()
        for batch in batches(documents):
            census.add(batch if recipes[0].segmenter == "chars" else ())
            yield batch
            for cut in cuts.values():  # the tokens of a whole corpus would fill the memory
                cut.cache_clear()
        if census.is_anonymised():
            warn("each word of these texts is a number: --segmenter word-pairs suits them better")

    multi_label = any(recipe.multi_label for recipe in recipes)
    found = datasets_of(forgetting(), list(counters.values()), xp, progress, multi_label)
    datasets = list(map(dict(zip(counters, found, strict=True)).__getitem__, keys))
    for data, recipe in zip(datasets, recipes, strict=True):
        check_dataset(data, recipe, extras)

    blank = source.summary.unlabelled if isinstance(source, Corpus) else []
    if (
        len(blank) >= max(_WORTH_TRYING * len(datasets[0]), 2)
        and not datasets[0].targets.link.several
    ):
        gatherer = gatherer or _gatherer(extras, recipes, progress)
        gatherer.add_unlabelled(blank)

    def with_auxiliary(data: Dataset, recipe: Recipe) -> Dataset:
        if gatherer and recipe in gatherer.helped:
            return replace(data, auxiliary=gatherer.auxiliary(data, recipe))
        return _with_names(data, extras)

    return list(map(with_auxiliary, datasets, recipes))


def _gatherer(extras: Extras, recipes: Sequence[Recipe], progress: Reporter) -> Gatherer:
    from .few_labels.reading import Gatherer

    return Gatherer(extras, recipes, progress)


@contextmanager
def count_on_cluster(
    where: object,
    documents: Iterable[Document],
    recipe: Recipe,
    xp: Backend,
    progress: Reporter,
    extras: Extras,
) -> Iterator[Dataset]:
    """The counts stay on the workers, for as long as this context lasts."""
    with connect(where) as cluster:
        data = registry.service("cluster-counting")(cluster, documents, recipe, xp, progress)
        check_dataset(data, recipe, extras)
        yield _with_names(replace(data, dense=True), extras)


def _with_names(data: Dataset, extras: Extras) -> Dataset:
    return replace(data, auxiliary=Auxiliary(names_of(data, extras.label_names, {})))


def check_dataset(data: Dataset, recipe: Recipe, extras: Extras) -> None:
    """Before any split, because a fold may lack a label."""
    require_outcomes(data.targets)
    check_labels_named(recipe, data.targets)
    if data.targets.link.several:
        refuse_for_several_labels(recipe, extras.unlabelled)
    _check_names(recipe, data.counts.schema)
    met = {flag.partition(" & ")[0] for flag in data.counts.counter.flags_met}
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
