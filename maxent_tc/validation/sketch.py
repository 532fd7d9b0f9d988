"""Tell whether test documents were trained on, without keeping the training texts.

The sample is the texts whose wordings have the lowest checksums. Each leaves one tag, which one
other text in 16,384 matches too. So many matches are evidence, but a tag cannot give back a text.
A sketch is the sample's highest checksum (6 bytes) and the tags (3 bytes each), in Base64.
"""

from __future__ import annotations

import heapq
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..document import Document, batches
from ..features.wording import checksum, details_of, wordings_of
from .significance import beyond_chance

_MOST_TAGS, _RARITY = 2**10, 2**14  # their product fits a tag's bytes
_BUDGET_FOR_A_TAG = 100  # bytes of a size limit, so a sketch takes about 3% of it
_BUDGET_FOR_AN_UPDATE, _MOST_UPDATES = 12_800, 50
_LIMIT_BYTES, _TAG_BYTES = 6, 3
_MOST_SEEN = 0.1  # of a test's different texts


def _tags(checksums: Iterable[int], size: int) -> list[int]:
    # The product scatters the checksums, which in a sample are all low.
    span = size * _RARITY
    return [(number * 0x9E3779B97F4A7C15 >> 32) % span for number in checksums]


def sketch_of(checksums: Iterable[int], budget: int | None = None) -> str:
    """`budget` is the size limit of the whole model, in bytes."""
    most = _MOST_TAGS if budget is None else min(_MOST_TAGS, budget // _BUDGET_FOR_A_TAG)
    distinct = list(set(checksums))
    heapq.heapify(distinct)
    sample = [heapq.heappop(distinct) for _ in range(min(most, len(distinct)))]
    if not sample:
        return ""
    limit = sample[-1] if distinct else 2**32 - 1
    tags = [tag.to_bytes(_TAG_BYTES, "big") for tag in sorted(_tags(sample, len(sample)))]
    return b64encode(limit.to_bytes(_LIMIT_BYTES, "big") + b"".join(tags)).decode()


def sketch_with(sketch: str, checksums: Iterable[int]) -> str:
    """For an updated model: a smaller sketch of the new texts follows the others, after a space."""
    first, *later = [*sketch.split(), sketch_of(checksums, _BUDGET_FOR_AN_UPDATE)]
    return " ".join([first, *later[-_MOST_UPDATES:]])


_CHECKSUMS: list[Callable[[Document], int]] = [
    lambda document: checksum(wordings_of(document)[0]),
    lambda document: checksum(document.title + document.body, details_of(document)),  # to format 3
]


class Overlap:
    """Counts the documents of a stream that match a model's sketches."""

    def __init__(self, sketch: str) -> None:
        # A sketch does not say which kind of checksum it has, and only its own kind can match.
        self._parts = [[_Matches(part) for _ in _CHECKSUMS] for part in sketch.split()]
        self._documents = 0

    def watch(self, documents: Iterable[Document]) -> Iterator[Document]:
        for batch in batches(documents):
            self._documents += len(batch)
            for kind, checksum_of in enumerate(_CHECKSUMS if self._parts else ()):
                checksums = list(map(checksum_of, batch))
                for part in self._parts:
                    part[kind].see(checksums)
            yield from batch

    def trained_on(self) -> int:
        """About how many of them were trained on, or 0 if chance could explain the matches."""
        return round(self._documents * self._share(lambda copies: copies))

    def is_fresh(self) -> bool:
        """Whether they can stand for new texts. A stock phrase comes again in those too, so here
        each text counts once."""
        return self._share(lambda copies: 1) <= _MOST_SEEN

    def _share(self, weight: Callable[[int], int]) -> float:
        return min(sum(max(kind.share(weight) for kind in part) for part in self._parts), 1.0)


class _Matches:
    def __init__(self, sketch: str) -> None:
        data = b64decode(sketch)
        self._limit = int.from_bytes(data[:_LIMIT_BYTES], "big")
        starts = range(_LIMIT_BYTES, len(data), _TAG_BYTES)
        self._tags = [int.from_bytes(data[start : start + _TAG_BYTES], "big") for start in starts]
        self._sampled: Counter[int] = Counter()

    def see(self, checksums: Sequence[int]) -> None:
        self._sampled.update(number for number in checksums if number <= self._limit)

    def share(self, weight: Callable[[int], int]) -> float:
        """Of the texts seen, those that match. Each weighs `weight(its number of copies)`."""
        known, tags = set(self._tags), _tags(self._sampled, len(self._tags))
        pairs = zip(self._sampled.values(), tags, strict=True)
        copies = [count for count, tag in pairs if tag in known]
        # Two texts may share a tag, or a whole checksum. Copies of a text are one trial.
        chance = 1 / _RARITY + len(known) / (self._limit + 1)
        if not beyond_chance(len(copies), chance * len(tags)):
            return 0.0
        return sum(map(weight, copies)) / sum(map(weight, self._sampled.values()))
