"""Why a model gave a label: each term's share of its lead, or of the odds that it applies."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import accumulate
from operator import sub
from typing import Any, NamedTuple, cast

from ..document import Document
from ..errors import MaxentError, suggest
from ..features.featuriser import BIAS, Featuriser
from ..features.text.segment import EDGE, WORD_MARK
from ..maxent.evidence import Evidence
from ..maxent.model import MaxentModel
from ..maxent.weights import WeightTable
from ..output.display import printable, table
from ..policy import Policy, decide
from ..prediction import MultiLabelPrediction, Prediction
from .spans import Span, notable_spans

CAUTION, OFFSET, RIVAL = "(caution)", "(offset)", "(rival)"
_LEGEND = {
    EDGE: "stands for the start or the end of the title or the body",
    WORD_MARK: "stands for any word in Latin letters",
    CAUTION: "holds the model back, as the text is unlike its training texts or says little",
    OFFSET: "is what calibration adds to the score of every label",
    RIVAL: "is the effect of the best other label's score",
}
_STRONG = 0.5  # of the strongest span
_ANSI = {
    (True, True): "1;30;42",
    (True, False): "32;4",
    (False, True): "1;37;41",
    (False, False): "31;4",
}


class Contribution(NamedTuple):
    term: str
    contribution: float  # above 0 for the label, below for the runner-up


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a text got its label, from `Classifier.explain`."""

    prediction: Prediction
    label: str  # the one asked for, or else the likeliest, even where the prediction gives none
    runner_up: str  # the best of the other labels; empty if the model has no other
    score: float  # the sum of `terms`: the lead over the runner-up, or if multi-label the log-odds
    terms: Sequence[Contribution]  # strongest first
    spans: Sequence[Span]  # the same, spread over the text; only the notable, strongest first
    title: str
    body: str
    fields: Mapping[str, str] = field(default_factory=dict)
    threshold: float = 0.0  # that `label` must reach
    retired: bool = False  # whether the text gets no label because its likeliest was retired
    rules: Mapping[str, str] = field(default_factory=dict)  # each label that a rule gave: its word

    def headline(self) -> str:
        if self.label in self.rules:
            return self._ruled(self.label)
        if self.rules and not self._has_several:
            return self._ruled(*self.rules)
        if not self.prediction.known_share:
            outcome = f"{self.label} is not given" if self.rules else "No label"
            return f"{outcome}: the model knows nothing in this text"
        if self.retired:
            return f"No label: the likeliest was retired. Of the others, {self._standing()}"
        return self._standing() + self._against_threshold()

    def _ruled(self, label: str) -> str:
        return f"A rule decided: the text has {self.rules[label]!r}, so it gets {label}"

    def _against_threshold(self) -> str:
        found = self.prediction
        p = found.probabilities[self.label]
        if p >= self.threshold or self.label in found.chosen or not self.terms:
            return ""
        under = f". It is under its threshold of {self.threshold:g}"
        if self._has_several:
            return under
        is_likeliest = p == max(found.distribution)
        return f"{under}, so the text gets {found.label or 'no label'}" if is_likeliest else ""

    def _standing(self) -> str:
        p = self.prediction.probabilities
        subject = f"{self.label} ({p[self.label]:.1%})"
        if not (self.terms or self.runner_up):
            return f"{subject} is given only by a rule"
        if not (self.runner_up or self._has_several):
            return f"{subject} is the only label that has weights"
        if self._has_several:
            verdict = "is given" if self.label in self.prediction.chosen else "is not given"
            return f"{subject} {verdict}, with log-odds of {self.score:+.2f}"
        return (
            f"{subject} {'trails' if self.score < 0 else 'leads'} {self.runner_up} "
            f"({p[self.runner_up]:.1%}) by {abs(self.score):.2f}"
        )

    @property
    def _has_several(self) -> bool:
        return isinstance(self.prediction, MultiLabelPrediction)

    def strongest(self, top: int = 10) -> list[Contribution]:
        """The strongest terms, then one entry for all the rest, so that they add up to `score`."""
        if top < 1:
            raise MaxentError(f"top takes 1 or more terms, not {top}")
        rest = [contribution for _, contribution in self.terms[top:]]
        others = [Contribution(f"({len(rest):,} more)", math.fsum(rest))] if rest else []
        return [*self.terms[:top], *others]

    def to_table(self, top: int = 10) -> str:
        # Quotes show the space in a term such as "a ".
        rows = [
            (f'"{term}"' if term != term.strip() else term, f"{contribution:+.3f}")
            for term, contribution in self.strongest(top)
        ]
        listed = table([("term", "contribution"), *rows, ("(total)", f"{self.score:+.3f}")])
        return "\n".join([listed, *self.legend(top)])

    def legend(self, top: int = 10) -> list[str]:
        """A sentence for each special mark among the strongest terms."""
        shown = "".join(term for term, _ in self.terms[:top])
        return [f"{mark} {meaning}." for mark, meaning in _LEGEND.items() if mark in shown]

    def pieces(self, part: str, limit: int | None = None) -> Iterator[tuple[str, float]]:
        """The title, the body or a field, divided at spans: each piece with its contribution. With
        a `limit`, only the passage of that many characters that pulls hardest."""
        text = {"title": self.title, "body": self.body, **self.fields}[part]
        spans = sorted(span for span in self.spans if span.part == part)
        done, end = (0, len(text)) if limit is None else _passage(spans, len(text), limit)
        yield "…" * (done > 0), 0.0
        for span in spans:
            if done < span.end and span.start < end:
                yield text[done : span.start], 0.0
                yield text[max(span.start, done) : min(span.end, end)], span.contribution
                done = span.end
        yield text[done:end] + "…" * (end < len(text)), 0.0

    def to_text(self, colour: bool = False) -> str:
        """For a terminal. Without colour, [+…] speaks for the label and [-…] against it."""

        def shown(text: str, contribution: float) -> str:
            text = _printable_lines(text)
            if not contribution:
                return text
            if not colour:
                return f"[{'+' if contribution > 0 else '-'}{text}]"
            code = _ANSI[contribution > 0, self._strength(contribution) > _STRONG]
            return f"\x1b[{code}m{text}\x1b[0m"

        parts = (
            "".join(shown(*piece) for piece in self.pieces(part)) for part in ("title", "body")
        )
        fields = (
            f"{printable(name)}: " + "".join(shown(*piece) for piece in self.pieces(name))
            for name in self.fields
        )
        others = [c for c in self.rules if c != self.label and self._has_several]
        headlines = map(printable, [self.headline(), *map(self._ruled, others)])
        return "\n".join([*headlines, *filter(None, parts), *fields])

    def to_html(self, limit: int | None = None, headline: str | None = None) -> str:
        """A fragment with no script and no style sheet. `limit` is as for `pieces`, and
        `headline` replaces the usual first line."""

        def shown(text: str, contribution: float) -> str:
            text = escape(_printable_lines(text))
            if not contribution:
                return text
            hue = "40,170,80" if contribution > 0 else "230,60,50"
            opacity = 0.15 + 0.45 * self._strength(contribution)
            style = f"color:inherit;background:rgba({hue},{opacity:.2f})"
            return f'<mark style="{style}" title="{contribution:+.2f}">{text}</mark>'

        title, body = (
            "".join(shown(*p) for p in self.pieces(part, limit)) for part in ("title", "body")
        )
        text = f"<b>{title}</b>\n{body}" if title else body
        for name in self.fields:
            text += f"\n{escape(printable(name))}: "
            text += "".join(shown(*piece) for piece in self.pieces(name, limit))
        headline = escape(printable(headline or self.headline()))
        # The classes keep Jupyter from typesetting what stands between two dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{headline}</p>'
            f'<p style="white-space:pre-wrap">{text}</p></div>'
        )

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        terms = self.terms if top is None else self.strongest(top)
        rule = self.rules.get(self.label) if self._has_several else self.prediction.rule
        causes = {"rule": rule, "rules": dict(self.rules), "retired": self.retired}
        return {name: cause for name, cause in causes.items() if cause} | {
            "label": self.label if self.prediction.known_share or self.rules else None,
            "probability": self.prediction.probabilities[self.label],
            "threshold": self.threshold,
            "given": self.label in self.prediction.chosen,
            "runner_up": self.runner_up or None,
            "score": self.score,
            "terms": [term._asdict() for term in terms],
            "spans": [span._asdict() for span in self.spans],
            "legend": self.legend(len(self.terms) if top is None else top),
        }

    def _strength(self, contribution: float) -> float:
        return abs(contribution / self.spans[0].contribution)

    def _repr_html_(self) -> str:
        return self.to_html()

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Explanation: {printable(self.headline())}>"


def _printable_lines(text: str) -> str:
    lines = text.replace("\r\n", "\n").replace("\t", " ").split("\n")
    return "\n".join(map(printable, lines))


def _passage(spans: Sequence[Span], length: int, limit: int) -> tuple[int, int]:
    starts = [span.start for span in spans]
    sums = [0.0, *accumulate(abs(span.contribution) for span in spans)]

    def pull(start: int) -> float:
        return sums[bisect_left(starts, start + limit)] - sums[bisect_left(starts, start)]

    lead_in = limit // 10
    candidates = (max(min(start - lead_in, length - limit), 0) for start in [0, *starts])
    start = max(candidates, key=pull)
    return start, min(start + limit, length)


class Scores(NamedTuple):
    """What the linear model found, by column, before the policy had its say."""

    scores: Sequence[float]
    evidence: Evidence
    probabilities: Sequence[float]


def explain(
    featuriser: Featuriser,
    model: MaxentModel,
    policy: Policy,
    prediction: Prediction,
    scored: Scores,
    title: str,
    body: str,
    documents: Sequence[Document] = (),
    label: str | None = None,
) -> Explanation:
    """A label that was merged from several is explained by the likeliest of them."""
    (scores, evidence, p), place = scored, _place_of(label, prediction)
    columns = policy.columns or [[column] for column in range(len(scores))]
    labels = {c: name for name, own in zip(policy.labels, columns, strict=True) for c in own}
    fields = {name: text for own in documents for name, text in own.fields.items() if text}
    matched = policy.rules_for(map(featuriser.extractor.normalise, [title, body, *fields.values()]))
    rules: dict[str, str] = {}
    for rule in matched if policy.multi_label else matched[:1]:
        rules.setdefault(policy.labels[rule.place], rule.word)
    threshold = policy.thresholds[place] if policy.thresholds else policy.threshold
    at_zero = decide(policy.at(0.0), list(p), p.index(max(p)), prediction.known_share, matched)
    retired = bool(prediction.known_share) and not (at_zero.chosen or policy.multi_label)
    bare = Explanation(
        prediction,
        policy.labels[place],
        "",
        0.0,
        [],
        [],
        title,
        body,
        fields,
        threshold,
        retired,
        rules,
    )
    if not columns[place] or bare.label in rules:
        return bare
    row, weights = featuriser.row(title, body, documents), cast(WeightTable, model.weights)
    # By score: far behind the winner, probabilities round to the same number.
    first = max(columns[place], key=scores.__getitem__)
    second = max(
        (c for c in labels if c not in columns[place]), key=scores.__getitem__, default=None
    )
    # With several labels, a label stands against its own "no", which scores 0.
    found = model.calibration
    opponent = None if found.link.several else second

    leads = weights.of_label(row, first)
    if opponent is not None:
        leads = list(map(sub, leads, weights.of_label(row, opponent)))
    by_term: dict[str, float] = {}
    others = []
    for term, value, lead in zip(featuriser.terms_of(row), row.values(), leads, strict=True):
        contribution = lead * (value - model.off_value)
        if term is None:
            others.append((BIAS, contribution))
        else:
            by_term[term] = by_term.get(term, 0.0) + contribution
    cautious = found.noise or (found.usual and min(found.usual.reliability(evidence)) < 1)
    total = math.fsum([*by_term.values(), *(contribution for _, contribution in others)])
    rival = -found.rivalry * max([*scores[:first], *scores[first + 1 :]], default=0.0)
    others += [pair for pair in [(OFFSET, found.offset), (RIVAL, rival)] if pair[1]]
    total += found.offset + rival
    if cautious:
        against = 1 - p[first] if opponent is None else p[opponent]
        others.append((CAUTION, math.log((p[first] + 1e-300) / (against + 1e-300)) - total))
    terms = [Contribution(*pair) for pair in [*by_term.items(), *others]]
    terms.sort(key=lambda term: -abs(term.contribution))
    spans = notable_spans({"title": title, "body": body, **fields}, by_term, featuriser.extractor)
    score = math.fsum(term.contribution for term in terms)
    runner_up = "" if second is None else labels[second]
    return replace(bare, runner_up=runner_up, score=score, terms=terms, spans=spans)


def _place_of(label: str | None, prediction: Prediction) -> int:
    labels, p = prediction.labels, prediction.distribution
    if label is None:
        return p.index(max(p))
    if label in labels:
        return labels.index(label)
    if label in (prediction.parents or ()):
        raise MaxentError(
            f"{label!r} is a parent, whose probability comes from its children's: "
            "explain one of those"
        )
    raise MaxentError(f"{label!r} is not a label of the model; {suggest(str(label), labels)}")
