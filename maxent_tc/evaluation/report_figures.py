"""The report's sections of figures."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..validation.answers import Answers
from ..validation.label_sets import LOWEST_CALIBRATED, MultiLabelEvaluation
from ..validation.metrics import Evaluation, OperatingPoint, Scores
from ..validation.significance import paired_test
from .report_html import Words, chart, section, table
from .tables import LEVELS_NOTE, level_rows

_WIDEST_MATRIX = 20  # labels
_CONFUSIONS = 10
_OPEN_ROWS = 10  # of a table with more labels than the matrix
_WORTH_LABELLING = 0.02  # of accuracy, for twice the texts
_CURVE_POINTS = 200
_THRESHOLDS = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def levels_section(say: Words, evaluation: Evaluation) -> str:
    header, *rows = level_rows(evaluation)
    for row, level in zip(rows, evaluation.levels.values(), strict=True):
        row[1] = say.stated(level.accuracy, evaluation.documents)
    listed = table(list(map(say, header)), rows, stacked=True)
    return section(say("Levels"), say(LEVELS_NOTE), listed) if rows else ""


def labels_section(say: Words, evaluation: Evaluation) -> str:
    def missed(scores: Scores) -> int:
        return round(scores.support * (1 - scores.recall))

    def row(name: str, scores: Scores, answers: int, bare: Scores | None) -> list[str]:
        bar = (
            '<svg width="60" height="10"><rect width="60" height="10" fill="#e8ebee"/>'
            f'<rect width="{60 * scores.f1:.0f}" height="10" fill="#2f6fb5"/></svg>'
        )
        precision = say.stated(scores.precision, answers)
        shares = precision, f"{scores.recall:.1%}", f"{scores.f1:.1%}"
        # Under a high threshold, this alone tells the labels that were learnt from the others.
        without = [f"{bare.recall:.1%}" if bare else ""] if whole else []
        return [name, f"{scores.support:,}", f"{missed(scores):,}", *shares, bar, *without]

    whole = evaluation.unthresholded
    bare = whole or evaluation
    ranked = sorted(evaluation.per_label.items(), key=lambda item: -missed(item[1]))
    given, macro = evaluation.answers(), evaluation.macro
    rows = [row(say.text(c), scores, given[c], bare.per_label.get(c)) for c, scores in ranked]
    header = [
        say("label"),
        say("documents"),
        say("missed"),
        say("precision (95% interval)"),
        say("recall"),
        "F1",
        "",
        *([say("recall with no threshold")] if whole else []),
    ]
    averages = [
        row(f"<b>{say('micro average')}</b>", evaluation.micro, evaluation.answered, bare.micro)
    ]
    averages += [
        [
            f"<b>{say('macro average')}</b>",
            "",
            "",
            f"{macro.precision:.1%}",
            *row("", macro, 0, None)[4:],
        ]
    ]
    shown = len(rows) if len(rows) <= _WIDEST_MATRIX else _OPEN_ROWS
    listed = table(header, averages + rows[:shown], stacked=True)
    if rest := rows[shown:]:
        summary = f"<summary>{say('The other {:,} labels', len(rest))}</summary>"
        listed += f"<details>{summary}{table(header, rest, stacked=True)}</details>"
    note = say.sentences(
        say("A label's precision is the share of its answers that are right."),
        say("Its recall is the share of its documents that were found."),
        say("F1 is one figure for both, which is high only if both are."),
        say("Those with the most documents missed come first."),
    )
    if whole:
        note = say.sentences(note, say("A document given no label counts as missed."))
    return section(say("Labels"), note, listed)


def confusion_section(say: Words, in_use: Evaluation) -> str:
    """Of the likeliest labels, as a high threshold would leave nothing to see."""
    evaluation = in_use.unthresholded or in_use
    confusions = [each for each in evaluation.commonest_confusions() if each[1] is not None]
    labels = list(evaluation.per_label)
    note = say("Rows are true labels and columns are answers, shaded by their share of the row.")
    if in_use.unthresholded:
        note = say.sentences(
            say("Here each answer is the likeliest label, with no threshold."), note
        )
    if len(labels) > _WIDEST_MATRIX:
        paired = [label for pair in confusions for label in pair[:2] if label is not None]
        note += say(" Of {:,} labels, these are in the commonest confusions.", len(labels))
        labels = list(dict.fromkeys([*paired, *labels]))[:_WIDEST_MATRIX]
    parts = [_matrix(say, evaluation, labels)]
    if confusions:
        rows = [
            (f"{say.text(true)} → {say.text(predicted)}", f"{count:,}")
            for true, predicted, count in confusions[:_CONFUSIONS]
        ]
        commonest = table([say("commonest: true → answer"), say("documents")], rows)
        parts.insert(0 if len(labels) == _WIDEST_MATRIX else 1, commonest)  # it reads more easily
    return section(say("Confusion matrix"), note, *parts)


def _matrix(say: Words, evaluation: Evaluation, labels: Sequence[str]) -> str:
    columns = [*labels, *[None] * bool(evaluation.unanswered)]
    has_others = len(labels) < len(evaluation.per_label)
    names = [*map(say.text, columns), *[say("(others)")] * has_others]
    rows = []
    for place, true in enumerate(labels):
        total = evaluation.per_label[true].support
        counts = [evaluation.confusion[true].get(column, 0) for column in columns]
        counts += [total - sum(counts)] * has_others
        cells = "".join(_cell(count, total, n == place) for n, count in enumerate(counts))
        rows.append(f"<tr><th>{say.text(true)}</th>{cells}</tr>\n")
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


def learning_section(say: Words, curve: Sequence[tuple[int, Answers]]) -> str:
    """From the same texts' answers by models of a quarter, a half and all of the labelled texts."""
    if not curve:
        return ""
    right = [answers.right() for _, answers in curve]
    test, most = paired_test(*right[-2:]), curve[-1][0]
    verdict = "These documents are too few to tell whether more labels would pay."
    if test.interval[0] > 0:
        verdict = "More labels are still paying."
    elif test.interval[1] < _WORTH_LABELLING:
        verdict = "More labels of this kind are no longer paying much."
    gain = say("The last doubling changed the accuracy by {:+.1f} points.", 100 * test.difference)
    shares = [sum(own) / len(own) for own in right]
    points = [(size / most, share) for (size, _), share in zip(curve, shares, strict=True)]
    rows = [(f"{x * most:,.0f}", say.stated(share, test.documents)) for x, share in points]
    return section(
        say("Would more labels help?"),
        say.sentences(say(verdict), gain),
        chart(say("share of the labelled texts"), say("accuracy"), points, points),
        table([say("labelled texts"), say("right (95% interval)")], rows),
    )


def calibration_section(say: Words, evaluation: Evaluation) -> str:
    bins = evaluation.calibration()
    points = [(part.confidence, part.accuracy) for part in bins]
    rows = [(f"{sure:.1%}", say.stated(right, count)) for sure, right, count in bins]
    note = say("How often answers of each probability were right. Under the dashes is too sure.")
    gap = say("The calibration error is the mean gap between the two, so 0 is best.")
    note = say.sentences(note, gap)
    if isinstance(evaluation, MultiLabelEvaluation):
        note += say(
            " Each document's likeliest label counts, and so does any other with a probability "
            "of {} or more, whether or not it was given.",
            LOWEST_CALIBRATED,
        )
    return section(
        say("Calibration"),
        note,
        chart(say("stated probability"), say("right"), points, points, diagonal=True),
        table([say("stated"), say("right (95% interval)")], rows),
    )


def threshold_in_force(say: Words, evaluation: Evaluation) -> str:
    return say(
        "{}, or the label's own" if evaluation.thresholds else "{}", round(evaluation.threshold, 6)
    )


def coverage_section(say: Words, in_use: Evaluation) -> str:
    """The row in force is what the model gave. Each other row has one threshold for all labels."""
    evaluation, threshold = in_use.unthresholded or in_use, in_use.threshold
    steps = {math.ceil(point.coverage * _CURVE_POINTS): point for point in evaluation.each_point()}
    thresholds, reach = {0.0, *_THRESHOLDS}, say("coverage")
    coverage = in_use.answered / in_use.documents
    note = say(
        "A higher threshold answers fewer documents (coverage), usually more of them rightly."
    )
    if isinstance(evaluation, MultiLabelEvaluation):
        thresholds, reach = {0.1, *_THRESHOLDS}, say("recall")
        coverage = in_use.micro.recall
        note = say("A higher threshold finds fewer of the true labels, and gives fewer wrong ones.")
    listed = [
        (point, str(round(point.threshold, 6)), evaluation.answered_at(point))
        for point in map(evaluation.point_at, thresholds)
        if point.coverage
    ]
    if in_use.thresholds:
        note = say.sentences(note, say("Only the row in force uses the labels' own thresholds."))
    elif threshold:
        listed = [row for row in listed if row[0].threshold != threshold]
    if threshold or in_use.thresholds:
        in_force = OperatingPoint(threshold, in_use.micro.precision, coverage)
        name = say("<b>{} (in force)</b>", threshold_in_force(say, in_use))
        listed.append((in_force, name, in_use.answered))
    listed.sort(key=lambda row: row[0].threshold)
    curve = [(point.coverage, point.precision) for point in steps.values()]
    marks = [(point.coverage, point.precision) for point, _, answers in listed if answers]
    rows = [(name, f"{c.coverage:.1%}", say.stated(c.precision, n)) for c, name, n in listed]
    return section(
        say("Precision against {}", reach),
        note,
        chart(reach, say("precision"), curve, marks),
        table([say("threshold"), reach, say("precision (95% interval)")], rows),
    )
