"""An evaluation as one HTML page that needs no script and no other file."""

from __future__ import annotations

import heapq
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from ..atomic import replacing
from ..classifier import Classifier
from ..display import printable
from ..document import Document
from ..prediction import Prediction
from ..validation.label_sets import LOWEST_CALIBRATED, MultiLabelEvaluation
from ..validation.metrics import Evaluation, Scores
from ..validation.significance import BRIEF, stated
from .tables import LEVELS_NOTE, accuracy_name, level_rows

_MISTAKES = 20
_PASSAGE = 300  # characters shown of each mistake
_WIDEST_MATRIX = 20  # labels
_CONFUSIONS = 10
_CURVE_POINTS = 200
_THRESHOLDS = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)

_OPENING = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="maxent_tc">
"""
_HEAD = """\
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Evaluation report</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d232a; background: #fff;
  max-width: 62em; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.6em 0 .3em; border-bottom: 1px solid #d5dae0 }
p { margin: .4em 0; overflow-wrap: anywhere }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .6em 0 }
td, th { padding: .15em .7em; text-align: right; border-bottom: 1px solid #e8ebee }
th { font-weight: 600 }
tbody th { font-weight: 400; max-width: 18em; overflow-wrap: break-word }
tr > :first-child { text-align: left }
.note { color: #59636e }
.warning { background: #fff4d6; padding: .5em .8em }
.row { display: flex; flex-wrap: wrap; gap: 0 3em; align-items: flex-start }
.wide { overflow-x: auto }
.figures div { color: #59636e }
.figures b { display: block; font-size: 1.8em; color: #1d232a }
.matrix td { text-align: center; padding: .25em .2em; min-width: 2.2em; border: 1px solid #e8ebee }
.matrix thead th + th { text-align: center; vertical-align: bottom; padding: .3em 0 }
.matrix span { writing-mode: vertical-rl; max-height: 9em; text-align: end }
article { border: 1px solid #d5dae0; border-radius: 6px; padding: .4em 1em; margin: .8em 0 }
article p + p { white-space: normal !important }
article p + p b { display: block }
svg { max-width: 100%; font-size: 12px }
</style>
"""


class ConfidentMistakes:
    """Keeps only the surest few of a stream's wrong answers."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._known = set(labels)  # under any other label, a document cannot but be wrong
        self._heap: list[tuple[float, int, Document, Prediction]] = []

    def watch(
        self, pairs: Iterable[tuple[Document, Prediction]]
    ) -> Iterator[tuple[Document, Prediction]]:
        for number, (document, prediction) in enumerate(pairs):
            if (sureness := self._sureness(document, prediction)) is not None:
                keep = heapq.heappush if len(self._heap) < _MISTAKES else heapq.heappushpop
                keep(self._heap, (sureness, -number, document, prediction))
            yield document, prediction

    def _sureness(self, document: Document, found: Prediction) -> float | None:
        """Of the worst mistake, if there is one."""
        if document.labels is None:
            wrong = document.label in self._known and found.label not in (None, document.label)
            return found.probability if wrong else None
        wrong_labels = self._known.intersection(document.labels) ^ set(found.chosen)
        if not (wrong_labels and found.known_share):
            return None
        p = found.probabilities
        return max(p[label] if label in found.chosen else 1 - p[label] for label in wrong_labels)

    def surest_first(self) -> list[tuple[Document, Prediction]]:
        return [(document, found) for _, _, document, found in sorted(self._heap, reverse=True)]


def write_report(
    path: str | os.PathLike[str],
    model: Classifier,
    evaluation: Evaluation,
    mistakes: Sequence[tuple[Document, Prediction]],
    threshold: float,
) -> None:
    sections = [
        _summary(model, evaluation, threshold),
        _levels(evaluation),
        _labels(evaluation),
        "" if model.multi_label else _confusion(evaluation),
        _calibration(evaluation),
        _coverage(evaluation, threshold),
        _wrong_labels(mistakes)
        if model.multi_label
        else _mistakes(model, [d for d, _ in mistakes]),
    ]
    with replacing(path) as file:
        file.write("\n".join([_OPENING + _HEAD, *filter(None, sections), "</html>\n"]).encode())


def _text(text: str | None) -> str:
    """Everything that comes from a document or a model passes through here."""
    return "(none)" if text is None else escape(printable(text))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{name}</th>" for name in header)
    body = "\n".join(
        f"<tr><th>{first}</th>{''.join(f'<td>{cell}</td>' for cell in rest)}</tr>"
        for first, *rest in rows
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _section(title: str, note: str, *parts: str) -> str:
    row = "".join(f'<div class="wide">{part}</div>' for part in parts)
    return f'<h2>{title}</h2><p class="note">{note}</p><div class="row">{row}</div>'


def _summary(model: Classifier, evaluation: Evaluation, threshold: float) -> str:
    name, rule = accuracy_name(evaluation), "A document given no label counts as wrong."
    if model.multi_label:
        rule = "An exact match is a document given all its labels and no other."
    figures = {"micro F1": f"{evaluation.micro.f1:.2%}"} if model.multi_label else {}
    figures |= {
        name: f"{evaluation.accuracy:.2%}",
        "macro F1": f"{evaluation.macro.f1:.2%}",
        "calibration error": f"{evaluation.calibration_error:.3f}",
        "documents": f"{evaluation.documents:,}",
        "given no label": f"{evaluation.unanswered:,}",
    }
    cards = "".join(f"<div><b>{value}</b>{name}</div>" for name, value in figures.items())
    page = (
        f'<h1>Evaluation report</h1><p class="note">Recipe {_text(model.recipe.name)}, '
        f"{len(model.labels):,} labels, threshold {round(threshold, 6)}. "
        f'{rule}</p><div class="row figures">{cards}</div>'
        f"<p>{name.capitalize()} is {stated(evaluation.accuracy, evaluation.documents)}.</p>"
    )
    if evaluation.trained_on:
        page += (
            f'<p class="warning">The model was trained on about {evaluation.trained_on:,} of these '
            "documents, so the figures are higher than new text would give.</p>"
        )
    if absent := ", ".join(map(_text, evaluation.absent_labels)):
        page += f'<p class="warning">No document tests these labels of the model: {absent}</p>'
    if unknown := evaluation.unknown_labels:
        names = ", ".join(f"{_text(u)} ({evaluation.per_label[u].support:,})" for u in unknown)
        page += (
            '<p class="warning">The model does not know these labels, so their documents count '
            f"as wrong: {names}</p>"
        )
    return page


def _levels(evaluation: Evaluation) -> str:
    header, *rows = level_rows(evaluation)
    return _section("Levels", LEVELS_NOTE, _table(header, rows)) if rows else ""


def _labels(evaluation: Evaluation) -> str:
    def missed(scores: Scores) -> int:
        return round(scores.support * (1 - scores.recall))

    def row(name: str, scores: Scores, answers: int) -> list[str]:
        bar = (
            '<svg width="160" height="10"><rect width="160" height="10" fill="#e8ebee"/>'
            f'<rect width="{160 * scores.f1:.0f}" height="10" fill="#2f6fb5"/></svg>'
        )
        precision = stated(scores.precision, answers, brief=True)
        shares = precision, f"{scores.recall:.1%}", f"{scores.f1:.1%}"
        return [name, f"{scores.support:,}", f"{missed(scores):,}", *shares, bar]

    ranked = sorted(evaluation.per_label.items(), key=lambda item: -missed(item[1]))
    given, macro = evaluation.answers(), evaluation.macro
    rows = [row(_text(label), scores, given[label]) for label, scores in ranked]
    header = ["label", "documents", "missed", f"precision {BRIEF}", "recall", "F1", ""]
    averages = [row("<b>micro average</b>", evaluation.micro, evaluation.answered)]
    averages += [["<b>macro average</b>", "", "", f"{macro.precision:.1%}", *row("", macro, 0)[4:]]]
    listed = _table(header, averages + rows[:_WIDEST_MATRIX])
    if rest := rows[_WIDEST_MATRIX:]:
        summary = f"<summary>The other {len(rest):,} labels</summary>"
        listed += f"<details>{summary}{_table(header, rest)}</details>"
    return _section("Labels", "Those with the most documents missed come first.", listed)


def _confusion(evaluation: Evaluation) -> str:
    confusions = evaluation.commonest_confusions()
    labels = list(evaluation.per_label)
    note = "Rows are true labels and columns are answers, shaded by their share of the row."
    if len(labels) > _WIDEST_MATRIX:
        paired = [label for pair in confusions for label in pair[:2] if label is not None]
        note += f" Of {len(labels):,} labels, these are in the commonest confusions."
        labels = list(dict.fromkeys([*paired, *labels]))[:_WIDEST_MATRIX]
    parts = [_matrix(evaluation, labels)]
    if confusions:
        rows = [
            (f"{_text(true)} → {_text(predicted)}", f"{count:,}")
            for true, predicted, count in confusions[:_CONFUSIONS]
        ]
        parts.append(_table(["commonest: true → answer", "documents"], rows))
    return _section("Confusion matrix", note, *parts)


def _matrix(evaluation: Evaluation, labels: Sequence[str]) -> str:
    columns = [*labels, *[None] * bool(evaluation.unanswered)]
    has_others = len(labels) < len(evaluation.per_label)
    names = [*map(_text, columns), *["(others)"] * has_others]
    rows = []
    for place, true in enumerate(labels):
        total = evaluation.per_label[true].support
        counts = [evaluation.confusion[true].get(column, 0) for column in columns]
        counts += [total - sum(counts)] * has_others
        cells = "".join(_cell(count, total, n == place) for n, count in enumerate(counts))
        rows.append(f"<tr><th>{_text(true)}</th>{cells}</tr>\n")
    head = "".join(f"<th><span>{name}</span></th>" for name in names)
    return (
        f'<table class="matrix"><thead><tr><th></th>{head}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table>"
    )


def _cell(count: int, total: int, right: bool) -> str:
    if not count:
        return "<td></td>"
    hue, opacity = "47,111,181" if right else "230,60,50", 0.05 + 0.5 * math.sqrt(count / total)
    return f'<td style="background:rgba({hue},{opacity:.2f})">{count:,}</td>'


def _calibration(evaluation: Evaluation) -> str:
    bins = evaluation.calibration()
    points = [(part.confidence, part.accuracy) for part in bins]
    rows = [(f"{sure:.1%}", stated(right, count, brief=True)) for sure, right, count in bins]
    note = "How often answers of each probability were right. Under the dashes is too sure."
    if isinstance(evaluation, MultiLabelEvaluation):
        note += (
            " Each document's likeliest label counts, and so does any other with a probability "
            f"of {LOWEST_CALIBRATED} or more, whether or not it was given."
        )
    return _section(
        "Calibration",
        note,
        _chart("stated probability", "right", points, points, diagonal=True),
        _table(["stated", f"right {BRIEF}"], rows),
    )


def _coverage(evaluation: Evaluation, threshold: float) -> str:
    steps = {math.ceil(point.coverage * _CURVE_POINTS): point for point in evaluation.each_point()}
    thresholds = [threshold, *(higher for higher in _THRESHOLDS if higher > threshold)]
    reach = "coverage"
    note = "A higher threshold answers fewer documents (coverage), usually more of them rightly."
    if isinstance(evaluation, MultiLabelEvaluation):
        thresholds, reach = sorted({threshold, 0.1, *_THRESHOLDS}), "recall"
        note = "A higher threshold finds fewer of the true labels, and gives fewer wrong ones."
    points = [point for point in map(evaluation.point_at, thresholds) if point.coverage]
    curve, marks = ([(c.coverage, c.precision) for c in some] for some in (steps.values(), points))
    rows = [
        (
            f"{round(c.threshold, 6)}",
            f"{c.coverage:.1%}",
            stated(c.precision, evaluation.answered_at(c), brief=True),
        )
        for c in points
    ]
    return _section(
        f"Precision against {reach}",
        note,
        _chart(reach, "precision", curve, marks),
        _table(["threshold", reach, f"precision {BRIEF}"], rows),
    )


def _chart(
    x_name: str,
    y_name: str,
    line: Sequence[tuple[float, float]],
    dots: Sequence[tuple[float, float]],
    diagonal: bool = False,
) -> str:
    """Both axes are shares. Without the diagonal, y starts a little under its lowest value."""
    lowest = min((y for _, y in [*line, *dots]), default=0)
    floor = 0 if diagonal else min(math.floor(lowest * 20), 19) / 20

    def x_at(x: float) -> float:
        return round(60 + 340 * x, 1)

    def y_at(y: float) -> float:
        return round(250 - 240 * (y - floor) / (1 - floor), 1)

    shapes = []
    for fifth in range(6):
        x, y = fifth / 5, floor + (1 - floor) * fifth / 5
        shapes.append(
            f'<path d="M60 {y_at(y)}H400M{x_at(x)} 10V250" stroke="#e8ebee"/>'
            f'<text x="{x_at(x)}" y="268">{x:.0%}</text>'
            f'<text x="54" y="{y_at(y) + 4}" text-anchor="end">{y:.0%}</text>'
        )
    if diagonal:
        shapes.append('<path d="M60 250L400 10" stroke="#8a939d" stroke-dasharray="4"/>')
    points = " ".join(f"{x_at(x)},{y_at(y)}" for x, y in line)
    shapes.append(f'<polyline points="{points}" fill="none" stroke="#2f6fb5" stroke-width="2"/>')
    shapes += [f'<circle cx="{x_at(x)}" cy="{y_at(y)}" r="3.5" fill="#2f6fb5"/>' for x, y in dots]
    return (
        f'<svg width="420" viewBox="0 0 420 295" role="img" aria-label="{y_name} by {x_name}" '
        f'text-anchor="middle" fill="#59636e">{"".join(shapes)}'
        f'<text x="230" y="288">{x_name}</text>'
        f'<text transform="translate(12 130) rotate(-90)">{y_name}</text></svg>'
    )


def _wrong_labels(mistakes: Sequence[tuple[Document, Prediction]]) -> str:
    articles = []
    for document, found in mistakes:
        true, p = document.labels or (), found.probabilities
        faults = [f"wrongly given {_text(c)} ({p[c]:.1%})" for c in found.chosen if c not in true]
        faults += [
            f"missed {_text(c)} ({p[c]:.1%})" for c in true if c in p and c not in found.chosen
        ]
        text = " ".join(f"{document.title} {document.body}"[: _PASSAGE + 1].split())
        articles.append(
            f'<article><p><b>{"; ".join(faults)}</b> <span class="note">{_text(document.id or "")} '
            f"(true: {', '.join(map(_text, true)) or 'none'})</span></p>"
            f"<p>{_text(text[:_PASSAGE])}{'…' * (len(text) > _PASSAGE)}</p></article>\n"
        )
    note = "Labels wrongly given or missed, with their probabilities and the start of the text."
    return _section("The most confident mistakes", note if mistakes else "None.") + "".join(
        articles
    )


def _mistakes(model: Classifier, mistakes: Sequence[Document]) -> str:
    articles = []
    for document in mistakes:
        found = model.explain(document)
        true = found.prediction.probabilities[document.label or ""]
        terms = " · ".join(f"{_text(term)} {pull:+.2f}" for term, pull in found.strongest(8))
        notes = "<br>".join([terms, *map(_text, found.legend(8))])
        articles.append(
            f"<article><p><b>{_text(document.label)} → {_text(found.label)}</b> "
            f'<span class="note">{_text(document.id or "")} (the true label got {true:.1%})</span>'
            f'</p>{found.to_html(_PASSAGE)}<div class="note">{notes}</div></article>\n'
        )
    note = (
        "True label → answer. Green speaks for the answer, and red for the runner-up. Of a long "
        "text, the most telling passage is shown."
    )
    section = _section("The most confident mistakes", note if mistakes else "None.")
    return section + "".join(articles)
