"""Anonymised text has a number for each word, and the number's digits mean nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice

from ..document import Document, as_documents, batches
from ..errors import warn
from ..features.text.normalise import ONE_LINE
from ..features.text.segment import LISTED_WORD
from ..recipe import Recipe

# Anonymised text has fewer documents of real text than either of these.
_REAL_DOCUMENTS, _REAL_SHARE = 100, 0.01
_WIDE_LETTER = r"[^\W\d\x00-\x7f]"  # such as a Chinese character


@dataclass
class Census:
    """What the texts are made of. Its verdict does not depend on their order."""

    documents: int = 0
    real: int = 0  # documents
    words: int = 0
    numbers: int = 0

    def add(self, documents: Iterable[Document]) -> None:
        is_number = re.compile(r"[A-Za-z]?[0-9]+").fullmatch
        for document in documents:
            if self.is_settled():
                return
            self.documents += 1
            text = " ".join([document.title, document.body, *document.fields.values()])
            if re.search(_WIDE_LETTER, text):
                self.real += 1
                continue
            words = re.findall(LISTED_WORD, text)
            others = [word for word in words if not is_number(word)]
            self.real += 2 * sum(any(map(str.isalpha, word)) for word in others) > len(words)
            self.words += len(words)
            self.numbers += len(words) - len(others)

    def is_settled(self) -> bool:
        """Whether no further text could make this corpus an anonymised one."""
        return self.real >= _REAL_DOCUMENTS

    def is_anonymised(self) -> bool:
        few_are_real = not self.is_settled() and self.real < _REAL_SHARE * self.documents
        return few_are_real and self.numbers > 0.8 * self.words > 2 * self.documents


@contextmanager
def suited_to_numbers(
    recipe: Recipe, documents: Iterable[Document], may_change: bool
) -> Iterator[tuple[Recipe, Iterable[Document]]]:
    """The recipe to use, and the documents again. Real text shows itself at the start.
    Any other waits in a temporary file, as a stream can be read only once."""
    if not may_change or recipe.segmenter != "chars":
        yield recipe, documents
        return
    census, stream = Census(), as_documents(documents)
    first, rest = list(islice(stream, 2 * _REAL_DOCUMENTS)), batches(stream)
    census.add(first)
    with ExitStack() as stack:
        waiting = () if census.is_settled() else stack.enter_context(_looked_at(rest, census))
        if census.is_anonymised():
            warn(
                "each word of these texts is a number, so they are taken for anonymised text, and "
                "cut with --segmenter word-pairs. Name a segmenter to choose for yourself"
            )
            normalisers = tuple(name for name in recipe.normalisers if name not in ONE_LINE)
            recipe = replace(recipe, segmenter="word-pairs", normalisers=normalisers)
        yield recipe, chain.from_iterable(chain([first], waiting, rest))


@contextmanager
def _looked_at(
    rest: Iterator[list[Document]], census: Census
) -> Iterator[Iterable[list[Document]]]:
    """Reads batches until the census is settled or they end, and gives those batches back."""
    import pickle
    import tempfile

    with tempfile.SpooledTemporaryFile(2**24) as file:
        saved = 0
        while not census.is_settled() and (batch := next(rest, None)):
            census.add(batch)
            pickle.dump(batch, file)
            saved += 1
        file.seek(0)
        yield (pickle.load(file) for _ in range(saved))
