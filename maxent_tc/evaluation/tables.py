"""Comparisons and levels as tables, in plain text or Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..output.display import listed, printable, table
from ..validation.label_sets import MultiLabelEvaluation
from ..validation.metrics import Evaluation
from ..validation.significance import BRIEF, stated

LEVELS_NOTE = (
    "Level 1 is the top. A parent given in place of a child counts at its own level, and is no "
    "answer below it. All other figures are for the leaves."
)
# What starts emphasis, code, a link, a tag, an entity, a formula, an emoji or a new cell.
_MARKDOWN = re.compile(r"[\\`*_~\[\]<>&$|:@#]|(?<=www)\.", re.IGNORECASE)


class Table(NamedTuple):
    title: str  # ours, so it is not escaped
    rows: Sequence[Sequence[str]]  # the first is the header
    left: int = 1  # so many columns are aligned left


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def own_thresholds(thresholds: Mapping[str, float]) -> str:
    return listed([f"{label} {p:g}" for label, p in thresholds.items()])


def accuracy_name(evaluation: Evaluation) -> str:
    return "exact match" if isinstance(evaluation, MultiLabelEvaluation) else "accuracy"


def level_rows(evaluation: Evaluation) -> list[list[str]]:
    """The first is the header."""
    rows = [["level", f"{accuracy_name(evaluation)} {BRIEF}", "micro F1", "macro F1", "no answer"]]
    for number, (accuracy, micro, macro, _, unanswered) in evaluation.levels.items():
        right = stated(accuracy, evaluation.documents, brief=True)
        rows.append([str(number), right, f"{micro.f1:.2%}", f"{macro.f1:.2%}", f"{unanswered:,}"])
    return rows


def p_value(p: float) -> str:
    return "under 0.0001" if p < 0.0001 else f"{p:.4f}"


def as_text(tables: Iterable[Table]) -> str:
    return "\n\n".join(f"{title}\n\n{table(rows, left)}" for title, rows, left in tables)


def as_markdown(tables: Iterable[Table]) -> str:
    parts = []
    for title, rows, left in tables:
        header, *body = ([_MARKDOWN.sub(r"\\\g<0>", printable(c)) for c in row] for row in rows)
        rule = ["---" if column < left else "---:" for column in range(len(header))]
        lines = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])
        parts.append(f"### {title}\n\n{lines}")
    return "\n\n".join(parts)
