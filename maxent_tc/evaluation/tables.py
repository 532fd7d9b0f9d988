"""A comparison as tables, in plain text or Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..display import printable, table
from ..validation.significance import BRIEF, stated
from .comparison import Comparison, Pair

PAIR_HEADER = ("first", "second", "difference", "only first right", "only second right", "p")
# What starts emphasis, code, a link, a tag, an entity, a formula, an emoji or a new cell.
_MARKDOWN = re.compile(r"[\\`*_~\[\]<>&$|:@#]|(?<=www)\.", re.IGNORECASE)


class Table(NamedTuple):
    title: str  # ours, so it is not escaped
    rows: Sequence[Sequence[str]]  # the first is the header
    left: int = 1  # so many columns are aligned left


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def accuracy_table(comparison: Comparison, names: Iterable[str], title: str) -> Table:
    rows = [["", f"accuracy {BRIEF}", "macro F1"]]
    for name in names:
        result = comparison.results[name]
        accuracy = stated(result.accuracy, result.evaluation.documents, brief=True)
        rows.append([name, accuracy, percent(result.evaluation.macro.f1)])
    method = f"{comparison.folds}-fold cross-validation" if comparison.folds else "a given test set"
    return Table(f"{title}, in percent ({len(comparison.judged):,} documents, {method})", rows)


def pair_cells(pair: Pair) -> list[str]:
    p = "under 0.0001" if pair.p < 0.0001 else f"{pair.p:.4f}"
    difference = f"{100 * pair.difference:+.2f}"
    return [pair.first, pair.second, difference, f"{pair.wins:,}", f"{pair.losses:,}", p]


def comparison_tables(comparison: Comparison) -> list[Table]:
    tables = [accuracy_table(comparison, comparison.results, "Accuracy")]
    if rows := [
        [*pair_cells(pair), "first is better" if pair.significant else "within noise"]
        for pair in comparison.pairs()
    ]:
        tables.append(Table("Paired tests (exact McNemar)", [[*PAIR_HEADER, "verdict"], *rows], 2))
    return tables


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
