"""Turn a teacher's guesses into further rows of the table of targets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...document import Document, as_documents, batches, labels_of
from ...errors import CorpusError, warn
from ...features.auxiliary import Guessed
from ...features.dataset import Dataset
from ...features.fields import SchemaWatch
from ...features.one_pass import datasets_of
from ...features.privacy import kept_terms
from ...features.text.normalise import fold, join
from ...maxent.targets import Row
from ...output.display import listed
from ...recipe import Recipe
from ...support.progress import silent
from .guesses import Guess

_NEGLIGIBLE = 0.01  # a probability
_TOO_GOOD, _ENOUGH_TO_TELL = 0.99, 30  # a share of agreement, and checked texts


def _text(document: Document) -> int:
    return hash(fold(join(document.title + document.body)))


class Teacher:
    def __init__(self, guesses: Iterable[Guess]) -> None:
        self._guesses = list(guesses)
        if not any(guess.probabilities for guess in self._guesses):
            raise CorpusError("the guessed documents have no labels")
        self._seen = {_text(guess.document) for guess in self._guesses if guess.seen}
        self._checked: dict[int, set[str]] = {}
        self._seen_places: set[int] = set()

    def watching(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The checked documents. If there are none, each guessed label's name stands in."""
        for place, document in enumerate(as_documents(documents)):
            text = _text(document)
            self._checked[text] = set(labels_of(document, place + 1, may_be_none=True))
            self._seen_places |= {place} if text in self._seen else set()
            yield document
        if not self._checked:
            given = [_given(guess, several=True) for guess in self._guesses]
            several = any(len(own) > 1 for own in given)
            labels = set().union(*given, *(_given(guess, False) for guess in self._guesses))
            for label in sorted(labels):
                yield Document(label, labels=[label]) if several else Document(label, label=label)

    def guessed(self, data: Dataset, recipe: Recipe) -> Guessed:
        """Where a text has both, the checked label wins."""
        counter, xp, several = data.counts.counter, data.counts.xp, data.targets.link.several
        places, unknown = {str(c): n for n, c in enumerate(data.targets.labels)}, Counter[str]()
        agreement, rows = dict[int, bool](), dict[int, tuple[Document, Row]]()
        for guess in self._guesses:
            text, given = _text(guess.document), _given(guess, several)
            if text in self._checked:
                agreement |= {} if guess.seen else {text: given == self._checked[text]}
            elif strangers := given - places.keys():
                unknown.update(strangers)
            elif row := _row(guess, places, several):
                rows[text] = guess.document, row
            elif several:
                rows[text] = guess.document, {}
        if unknown:
            warn(
                f"{unknown.total():,} guess(es) were left out, as no checked document has their "
                f"label: {listed([repr(c[:30]) for c, _ in unknown.most_common()])}"
            )
        if not rows:
            raise CorpusError(
                "no guess is left: each is of a checked text, or has an unknown label"
            )
        if len(agreement) >= _ENOUGH_TO_TELL and sum(agreement.values()) >= _TOO_GOOD * len(
            agreement
        ):
            warn(
                "the teacher agrees with nearly every checked label. If it learnt from them, the "
                'validation figure is too high: mark those rows with "seen": true'
            )
        documents: Sequence[Document] = [
            replace(own, label="?", labels=None, weight=1.0) for own, _ in rows.values()
        ]
        fitted = SchemaWatch(data.counts.schema, "a guessed text").fitted(documents)
        documents = fitted or [Document(own.body, own.title, "?") for own in documents]
        [pool] = datasets_of(batches(documents), [counter], xp, silent)
        figures = {
            "documents": len(rows),
            "checked": len(self._checked),
            "seen": len(self._seen_places),
        }
        figures |= {"also_checked": len(agreement), "agreed": sum(agreement.values())}
        return Guessed(
            pool.counts.blocks,
            [row for _, row in rows.values()],
            data.targets.labels,
            pool.counts.df,
            xp.nonzero(kept_terms(pool.merged(), recipe.cutoff)),
            frozenset(self._seen_places),
            figures,
        )


def _given(guess: Guess, several: bool) -> set[str]:
    p = guess.probabilities
    if several or not p:
        return {label for label in p if p[label] > 0.5}
    return {max(p, key=p.__getitem__)}


def _row(guess: Guess, places: dict[str, int], several: bool) -> Row:
    """A teacher may list only its likeliest labels, so the shares of one choice are rescaled."""
    row = {places[c]: p for c, p in guess.probabilities.items() if c in places and p >= _NEGLIGIBLE}
    total = 1.0 if several else sum(row.values())
    return {label: p / total for label, p in row.items()}
