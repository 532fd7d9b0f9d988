"""A test's surest mistakes, and the report's section that explains them."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..classifier import Classifier
from ..document import Document
from ..prediction import Prediction
from .report_html import Words, section

if TYPE_CHECKING:
    from ..explain.explanation import Explanation

_MISTAKES = 20
_PASSAGE = 300  # characters shown of each mistake
_TERMS = 8
_OUR_TERMS = "(bias)", "(caution)", "(offset)", "(rival)"  # these are translated


class Mistake(NamedTuple):
    document: Document
    prediction: Prediction
    why: Explanation  # of the true label; of several, the one that is most surely wrong


class ConfidentMistakes:
    """Keeps only the surest few of a stream's wrong answers."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._known = set(labels)  # under any other label, a document cannot but be wrong
        self._heap: list[tuple[float, int, str, Document, Prediction]] = []

    def add(self, row: int, document: Document, prediction: Prediction) -> None:
        if worst := self._worst(document, prediction):
            keep = heapq.heappush if len(self._heap) < _MISTAKES else heapq.heappushpop
            keep(self._heap, (worst[0], -row, worst[1], document, prediction))

    def _worst(self, document: Document, found: Prediction) -> tuple[float, str] | None:
        """How sure the worst mistake is, if there is one, and the label to explain."""
        if document.labels is None:
            wrong = document.label in self._known and found.label not in (None, document.label)
            return (found.probability, document.label or "") if wrong else None
        wrong_labels = self._known.intersection(document.labels) ^ set(found.chosen)
        if not (wrong_labels and found.known_share):
            return None
        p = found.probabilities
        return max((p[c] if c in found.chosen else 1 - p[c], c) for c in wrong_labels)

    def explained(self, model_of: Callable[[int], Classifier]) -> list[Mistake]:
        """The surest first. `model_of` gives the model that answered for a row."""
        return [
            Mistake(document, found, model_of(-negated_row).explain(document, label=label))
            for _, negated_row, label, document, found in sorted(self._heap, reverse=True)
        ]


def mistakes_section(say: Words, mistakes: Sequence[Mistake], multi_label: bool) -> str:
    note = say(
        "True label → answer. Green speaks for the true label, and red for the wrong answer."
    )
    if multi_label:
        note = say("Labels wrongly given or missed. The worst of each text's is explained.")
    note = say.sentences(note, say("Of a long text, the most telling passage is shown."))
    heading = section(say("The most confident mistakes"), note if mistakes else say("None."))
    return heading + "".join(_article(say, mistake) for mistake in mistakes)


def _article(say: Words, mistake: Mistake) -> str:
    (document, found, why), p = mistake, mistake.prediction.probabilities
    source = say.source(document.id or "")
    if (true := document.labels) is None:
        faults = [f"{say.text(document.label)} → {say.text(found.label)}"]
        headline = say(
            "The model gave {} {:.1%}, and the true label {:.1%}.",
            *(found.label, found.probability, p[why.label]),
        )
    else:
        given, missed = set(found.chosen) - set(true), (p.keys() & true) - set(found.chosen)
        faults = [say("wrongly given {} ({:.1%})", say.text(c), p[c]) for c in sorted(given)]
        faults += [say("missed {} ({:.1%})", say.text(c), p[c]) for c in sorted(missed)]
        source += say(" (true: {})", say.listed(map(say.text, true)) or say("none"))
        headline = say("Green speaks for {}, and red against it.", why.label)
    ruled = why.label if true is not None else found.label or ""
    if ruled in why.rules:
        headline = say("A rule gives {}, as the text has “{}”.", ruled, why.rules[ruled])
    return (
        f'<article><p><b>{say("; ").join(faults)}</b> <span class="note">{source}</span></p>'
        f'{why.to_html(_PASSAGE, headline)}<div class="note">{_terms(say, why)}</div></article>\n'
    )


def _terms(say: Words, why: Explanation) -> str:
    def name(term: str) -> str:
        return say(term) if term in _OUR_TERMS else say.text(term)

    strongest = why.strongest(_TERMS)
    terms = [f"{name(term)} {pull:+.2f}" for term, pull in strongest[:_TERMS]]
    for _, pull in strongest[_TERMS:]:
        terms.append(f"{say('({:,} more)', len(why.terms) - _TERMS)} {pull:+.2f}")
    legend = (sentence.split(" ", 1) for sentence in why.legend(_TERMS))
    return "<br>".join([" · ".join(terms), *(f"{name(m)} {say(sense)}" for m, sense in legend)])
