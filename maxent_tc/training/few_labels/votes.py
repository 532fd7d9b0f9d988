"""Self-training: learn from contexts with no label, through the labels guessed for them.

The guesses never become events. They give each predicate w a vote for each label c,

    C(w, c) = log p(w|c) / p(w),

where a context counts towards c as much as c is guessed for it. The votes are added to the
weights, the contexts are guessed again, and so on: expectation-maximisation, held near the model
that the true labels gave.
"""

from __future__ import annotations

import math

from ...backends.protocol import Arithmetic, Array, Matrix

# benchmarks/few_labels.py measures what the guesses gain.
_ROUNDS = 3  # more drift away from the true labels
_REACH = 2.0  # the votes spread the scores this many times as widely as the weights do
_SHARPNESS = 6.0  # the spread of the scores that a guess is made from: nearly a hard label
_PSEUDO_COUNT = 0.3  # keeps a rare predicate's votes small


def with_votes(weights: Array, observed: Array, unlabelled: Matrix, xp: Arithmetic) -> Array:
    """`observed` has the totals in the true events, as a table of predicates by labels."""
    first = scores = unlabelled.scores(weights)
    for _ in range(_ROUNDS):
        guesses = xp.softmax(scores * (_SHARPNESS / _spread(scores, xp)))
        votes = _votes(observed + unlabelled.expectations(guesses), xp)
        voted = unlabelled.scores(votes)
        scale = _REACH * _spread(first, xp) / _spread(voted, xp)
        scores = first + voted * scale
    return weights + votes * scale


def _votes(totals: Array, xp: Arithmetic) -> Array:
    """log p(c|w) / p(c), which equals C(w, c). With no count, p(c|w) is p(c)."""
    totals = abs(totals)  # a template may give negative values
    by_label = xp.column_sums(totals) + _PSEUDO_COUNT
    shares = xp.take(by_label / xp.total(by_label), xp.arange(len(totals)) * 0)
    return xp.log((totals / shares + _PSEUDO_COUNT) / (xp.row_sums(totals) + _PSEUDO_COUNT))


def _spread(scores: Array, xp: Arithmetic) -> float:
    """The standard deviation of a context's scores about their mean."""
    cells = len(xp.flat(scores))
    centred = scores - xp.row_sums(scores) * (len(scores) / cells)
    return math.sqrt(xp.total(centred * centred) / cells) or 1.0
