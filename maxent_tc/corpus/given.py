"""What the public functions take for labelled documents."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ..document import Document, is_frame
from ..errors import CorpusError
from ..features.fields import Schema
from .frames import LABELS, frame_of, with_labels
from .options import ReadOptions
from .read import Corpus


def labelled(
    given: Any, labels: Any = None, multi_label: bool = False, schema: Schema | None = None
) -> Iterable[Document]:
    """From a DataFrame, texts with `labels` or (text, label) pairs. Anything else is passed on."""
    if labels is None and not is_frame(given):
        if isinstance(given, Iterator):
            return _when_read(given, multi_label, schema)
        if not (isinstance(given, list | tuple) and given and _is_pair(given[0])):
            return given  # type: ignore[no-any-return]
        pairs = list(given)
        if not all(map(_is_pair, pairs)):
            raise CorpusError("only some of the documents are (text, label) pairs")
        given, labels = zip(*pairs, strict=True)
    frame = frame_of(given) if labels is None else with_labels(frame_of(given), labels)
    column = None if labels is None else LABELS
    options = ReadOptions(labelled=True, multi_label=multi_label, label_column=column)
    return Corpus([frame], options).expecting(*(schema or Schema()))


def _when_read(
    given: Iterator[Any], multi_label: bool, schema: Schema | None
) -> Iterator[Document]:
    """A stream is not touched until then, so that a refused option costs none of it."""
    first = list(islice(given, 1))
    if first and _is_pair(first[0]):
        yield from labelled([*first, *given], None, multi_label, schema)
    else:
        yield from chain(first, given)


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2
