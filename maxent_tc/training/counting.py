"""Count a corpus for one recipe or for several, in one reading."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..backends.counting import Backend, Counter
from ..document import Document, batches
from ..features.counts import Counts, count_batches
from ..features.text.segment import Token
from ..features.values import extra_attributes
from ..progress import Reporter
from ..recipe import Recipe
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
    cuts: dict[tuple[str, str], Any] = {}
    counters: dict[Hashable, Counter] = {}
    keys = []
    for recipe in recipes:
        extractor, attributes = recipe.extractor(), extra_attributes(recipe.parsed_template)
        cutter = (recipe.segmenter, recipe.user_dict)
        normalisers = recipe.normalisers, recipe.both_scripts
        key = (cutter, normalisers, recipe.pos_filter, recipe.stopwords, frozenset(attributes))
        keys.append(key)
        if key in counters:
            continue
        if len(recipes) > 1 and not extractor.is_plain_characters:  # those need no cutting
            cut = cuts.setdefault(cutter, _remembering(extractor.segmenter.cut))
            extractor = replace(extractor, segmenter=replace(extractor.segmenter, cut=cut))
        counters[key] = xp.counter(extractor, attributes, None)

    def forgetting() -> Iterator[list[Document]]:
        for batch in batches(documents):
            yield batch
            for cut in cuts.values():  # the tokens of a whole corpus would fill the memory
                cut.cache_clear()

    multi_label = any(recipe.multi_label for recipe in recipes)
    counts = count_batches(forgetting(), list(counters.values()), xp, progress, multi_label)
    require_outcomes(counts[0])
    for recipe in recipes:  # here, because a fold may lack a label
        check_labelling(recipe, counts[0])
    by_key = dict(zip(counters, counts, strict=True))
    return gatherer.hinted([by_key[key] for key in keys])


def _remembering(cut: _Cut) -> _Cut:
    return functools.cache(lambda text: list(cut(text)))
