"""Count a corpus for several recipes in one reading, and take rows out of the counts."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import Any

from ..backends.protocol import Array, Backend, Block, Categories, Counter
from ..document import Document, batches
from ..features.counts import Counts, count_batches
from ..features.template.parser import parse_template
from ..features.text.segment import Token
from ..features.values import extra_attributes
from ..progress import Reporter
from ..recipe import Recipe

_Cut = Callable[[str], Iterable[Token]]


def count_for_each(
    documents: Iterable[Document], recipes: Sequence[Recipe], xp: Backend, progress: Reporter
) -> list[Counts]:
    """Recipes with the same terms share their counts; those with one segmenter share its cuts."""
    cuts: dict[tuple[str, str], Any] = {}
    counters: dict[Hashable, Counter] = {}
    keys = []
    for recipe in recipes:
        extractor, extras = recipe.extractor(), extra_attributes(parse_template(recipe.template))
        cutter = (recipe.segmenter, recipe.user_dict)
        key = (cutter, recipe.normalisers, recipe.pos_filter, recipe.stopwords, frozenset(extras))
        keys.append(key)
        if key in counters:
            continue
        if not extractor.is_plain_characters:  # those are counted in bulk, with no cutting
            cut = cuts.setdefault(cutter, _remembering(extractor.segmenter.cut))
            extractor = replace(extractor, segmenter=replace(extractor.segmenter, cut=cut))
        counters[key] = xp.counter(extractor, extras, None)

    def forgetting() -> Iterator[list[Document]]:
        for batch in batches(documents):
            yield batch
            for cut in cuts.values():  # the tokens of a whole corpus would fill the memory
                cut.cache_clear()

    counts = count_batches(forgetting(), list(counters.values()), xp, progress)
    by_key = dict(zip(counters, counts, strict=True))
    return [by_key[key] for key in keys]


def _remembering(cut: _Cut) -> _Cut:
    return functools.cache(lambda text: list(cut(text)))


def select(counted: Counts, rows: Sequence[int]) -> Counts:
    """These rows, ascending, as a corpus of their own: with no trace of the others' labels."""
    wanted, numbers, blocks = set(rows), count(), []
    for block in counted.blocks:
        places = [place for place in range(len(block.sizes)) if next(numbers) in wanted]
        if len(places) == len(block.sizes):
            blocks.append(block)
        elif places:
            blocks.append(_part_of(block, places, counted.xp))
    present = sorted({counted.outcomes[row] for row in rows})
    outcome_of = {outcome: number for number, outcome in enumerate(present)}
    firsts: dict[int, int] = {}
    return replace(
        counted,
        blocks=blocks,
        labels=[counted.labels[outcome] for outcome in present],
        outcomes=array("i", (outcome_of[counted.outcomes[row]] for row in rows)),
        weights=array("d", (counted.weights[row] for row in rows)),
        originals=array(
            "i", (firsts.setdefault(counted.originals[row], new) for new, row in enumerate(rows))
        ),
    )


def _part_of(block: Block, places: list[int], xp: Backend) -> Block:
    stretches = list(pairwise(xp.to_array(block.offsets, "q")))
    offsets, entries = array("q", [0]), array("q")
    for place in places:
        entries.extend(range(*stretches[place]))
        offsets.append(len(entries))
    chosen = xp.integers(entries)

    def whole_numbers(column: Array) -> Array:
        return xp.integers(xp.to_array(xp.take(column, chosen), "i"))

    extras = {
        name: Categories(whole_numbers(column.codes), column.names)
        if isinstance(column, Categories)
        else xp.take(column, chosen)
        for name, column in block.extras.items()
    }
    terms, postings = whole_numbers(block.terms), whole_numbers(block.postings)
    sizes = xp.take(block.sizes, xp.integers(places))
    return Block(xp.integers(offsets), terms, postings, extras, sizes)
