"""Join overlapping pairs of characters, such as 糖尿 and 尿病, into the word that they came from.

Pairs that nearly always occur together have the same statistics, and learn the same weights.
"""

from __future__ import annotations

import math
from collections import defaultdict

from ..classifier import Classifier

_LONGEST = 6  # characters: enough for a word or a name, and too few for a sentence
_MOST_APART = 0.2  # the distance between two pairs' weights, over the length of the longer


class Joiner:
    def __init__(self, model: Classifier) -> None:
        vocabulary = model.parameters.vocabulary
        self._terms, self._statistics = vocabulary.terms, vocabulary.statistics
        self._weights = model.parameters.weights
        self._stride = model.template.slots * len(model.header.labels)
        self._pairs: set[int] = set()
        self._starting: dict[str, list[int]] = defaultdict(list)
        self._ending: dict[str, list[int]] = defaultdict(list)
        name = next((name for name in ("df", "idf", "rarity") if name in self._statistics), None)
        if name is None or model.recipe.segmenter != "chars" or model.parameters.pairs:
            return
        # All the pairs of one text agree, so joining the rarest would spell that text out.
        rarest = (min if name == "df" else max)(self._statistics[name], default=0)
        for number, term in enumerate(self._terms):
            is_pair = len(term) == 2 and term.isalpha() and min(term) >= "\u3400"
            if is_pair and self._statistics[name][number] != rarest:
                self._pairs.add(number)
                self._starting[term[0]].append(number)
                self._ending[term[1]].append(number)

    def word_around(self, number: int) -> str:
        """The term with this number, with the neighbours that agree with it on either side."""
        word, used = self._terms[number], {number}
        while number in self._pairs and len(word) < _LONGEST:
            after, before = self._starting[word[-1]], self._ending[word[0]]
            others = [(self._apart(number, n), n) for n in (*after, *before) if n not in used]
            distance, nearest = min(others, default=(math.inf, number))
            if distance > _MOST_APART:
                break
            used.add(nearest)
            pair = self._terms[nearest]
            word = word + pair[1] if nearest in after else pair[0] + word
        return word

    def _apart(self, one: int, other: int) -> float:
        if not all(
            math.isclose(column[one], column[other], rel_tol=0.02)
            for column in self._statistics.values()
        ):
            return math.inf
        a, b = (self._weights[n * self._stride : (n + 1) * self._stride] for n in (one, other))
        return math.dist(a, b) / (max(math.hypot(*a), math.hypot(*b)) or 1)
