"""The trained model that users hold."""

from __future__ import annotations

import functools
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, repeat
from numbers import Real
from operator import getitem
from typing import TYPE_CHECKING, Any, BinaryIO

from .atomic import replacing
from .backends import load_backend, python
from .backends.protocol import Backend
from .backends.python.arrays import softmax_row
from .backends.python.single import SingleScorer
from .document import Document, batches, check_text
from .errors import MaxentError
from .features.featuriser import Answers, Engine, doubted, known_share
from .features.template.parser import parse_template
from .features.template.tree import Template
from .prediction import Prediction
from .recipe import Recipe
from .storage import file as storage
from .storage.contents import Header, Parameters, check_plugins
from .threads import map_in_threads

if TYPE_CHECKING:
    from .explain.explanation import Explanation

# "auto" stays with the standard library until there is enough text to repay importing numpy.
_WORTH_IMPORTING = 500_000  # characters
_CALL_COST = 30  # a document costs as much as this many more characters
# Under this many characters times (labels + 20), array calls cost more than they save.
_SHORT_TEXT = 7000

# Prediction(...) without its Python-level constructor, which would double a headline's cost.
_prediction = functools.partial(tuple.__new__, Prediction)


class Classifier:
    """Made by `train` or `load`. It never changes, so threads can share it."""

    def __init__(
        self, header: Header, parameters: Callable[[Template], Parameters], backend: str = "auto"
    ) -> None:
        check_plugins(header)
        self.header, self.labels, self._read_parameters = header, header.labels, parameters
        self.extractor = header.recipe.extractor()
        self.template = parse_template(header.recipe.template)
        self._backend = None if backend == "auto" else load_backend(backend)
        self._work, self._short_text = 0, _SHORT_TEXT // (len(self.labels) + 20)

    @property
    def recipe(self) -> Recipe:
        return self.header.recipe

    @property
    def training(self) -> Mapping[str, Any]:
        """Figures from training, such as the prior chosen and the validation accuracy."""
        return self.header.training

    @functools.cached_property
    def parameters(self) -> Parameters:
        return self._read_parameters(self.template)

    def _engine_on(self, xp: Backend) -> Engine:
        return Engine(self.header, self.parameters, self.extractor, self.template, xp)

    @functools.cached_property
    def plain_engine(self) -> Engine:
        return self._engine_on(python)

    @functools.cached_property
    def _bulk_engine(self) -> Engine:
        xp = self._backend = self._backend or load_backend("auto")
        return self.plain_engine if xp is python else self._engine_on(xp)

    def _engine_for(self, work: int) -> Engine:
        self._work += work
        return (
            self._bulk_engine
            if self._backend or self._work > _WORTH_IMPORTING
            else self.plain_engine
        )

    def classify(self, body: str, title: str = "", *, threshold: float = 0.0) -> Prediction:
        check_text(title, body)
        if threshold != 0:
            _check_threshold(threshold)
        length = len(body) + len(title)
        engine = self.plain_engine if length < self._short_text else self._engine_for(length)
        if engine.single:
            return self._classify_one(engine.single, title, body, threshold)
        return self._predictions(engine.classify([(title, body)]), threshold)[0]

    def classify_many(
        self, documents: Iterable[Document | str], *, threshold: float = 0.0
    ) -> Iterator[Prediction]:
        """One prediction for each document, in order, reading a little ahead."""
        _check_threshold(threshold)
        return chain.from_iterable(self._classify_batches(batches(documents), threshold))

    def _classify_batches(
        self, stream: Iterator[list[Document]], threshold: float
    ) -> Iterator[list[Prediction]]:
        ahead: list[list[Document]] = []
        while (
            not self._backend and self._work <= _WORTH_IMPORTING and (batch := next(stream, None))
        ):
            ahead.append(batch)
            self._work += sum(len(item.title) + len(item.body) + _CALL_COST for item in batch)
        engine = self._engine_for(0)
        work = ([(item.title, item.body) for item in batch] for batch in chain(ahead, stream))
        if single := engine.single:
            for texts in work:
                yield [self._classify_one(single, title, body, threshold) for title, body in texts]
        else:
            apply = map_in_threads if engine.gains_from_threads else map
            for answers in apply(engine.classify, work):
                yield self._predictions(answers, threshold)

    def _classify_one(
        self, single: SingleScorer, title: str, body: str, threshold: float
    ) -> Prediction:
        scores, known, punctuation, tokens = single.score(title, body)
        distribution = softmax_row(scores)
        if doubt := self.header.doubt:
            distribution = [doubted(p, doubt, len(scores)) for p in distribution]
        probability = max(distribution)
        sure = known > punctuation and probability >= threshold
        label = self.labels[distribution.index(probability)] if sure else None
        return _prediction(
            (label, probability, known_share(known, punctuation, tokens), self.labels, distribution)
        )

    def _predictions(self, answers: Answers, threshold: float) -> list[Prediction]:
        (table, winners, shares), names = answers, self.labels
        size = len(names)
        # Slices of an array: unlike lists, they give the garbage collector nothing to do.
        distributions = [table[start : start + size] for start in range(0, len(table), size)]
        probabilities = list(map(getitem, distributions, winners))
        labels: Iterable[str | None] = map(names.__getitem__, winners)
        if threshold or not all(shares):
            labels = [
                label if share and probability >= threshold else None
                for label, share, probability in zip(labels, shares, probabilities, strict=True)
            ]
        rows = zip(labels, probabilities, shares, repeat(names), distributions)
        return list(map(tuple.__new__, repeat(Prediction), rows))

    def explain(self, body: str, title: str = "") -> Explanation:
        """Each term's contribution to the likeliest label's lead over the runner-up."""
        from .explain.explanation import explain

        return explain(self.plain_engine, self.classify(body, title), title, body)

    def to_bytes(self) -> bytes:
        return storage.encode(self.header, self.parameters)

    def save(self, target: str | os.PathLike[str] | BinaryIO) -> None:
        """A file already at this path stays whole until the new one is complete."""
        data = self.to_bytes()
        if isinstance(target, str | os.PathLike):
            with replacing(target) as file:
                file.write(data)
        else:
            target.write(data)

    def __reduce__(self) -> tuple[Any, ...]:
        on_python = self._backend is python  # any other backend may be missing where this arrives
        return load, (self.to_bytes(), "python" if on_python else "auto")

    def __repr__(self) -> str:
        return f"<Classifier: recipe {self.recipe.name!r}, {len(self.labels)} labels>"


def _check_threshold(threshold: float) -> None:
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise MaxentError(f"a threshold is a probability from 0 to 1, not {threshold!r}")


def load(source: str | os.PathLike[str] | bytes | BinaryIO, backend: str = "auto") -> Classifier:
    """Open a model from a path, from bytes or from a binary file. Nothing in it is run as code."""
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            return Classifier(*storage.decode(file, os.fspath(source)), backend)
    stream = io.BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
    return Classifier(*storage.decode(stream, "the model"), backend)
