"""A comparison as tables."""

from __future__ import annotations

from collections.abc import Iterable

from ..evaluation.tables import Table, p_value, percent
from ..validation.significance import BRIEF, stated
from .comparison import Comparison, Pair

PAIR_HEADER = ("first", "second", "difference", "only first right", "only second right", "p")


def accuracy_table(comparison: Comparison, names: Iterable[str], title: str) -> Table:
    several = comparison.multi_label  # with one label, micro F1 says no more than accuracy
    measure = "exact match" if several else "accuracy"
    rows = [["", f"{measure} {BRIEF}", *["micro F1"] * several, "macro F1"]]
    for name in names:
        found = comparison.results[name].evaluation
        accuracy = stated(found.accuracy, found.documents, brief=True)
        rows.append([name, accuracy, *[percent(found.micro.f1)] * several, percent(found.macro.f1)])
    method = f"{comparison.folds}-fold cross-validation" if comparison.folds else "a given test set"
    return Table(f"{title}, in percent ({len(comparison.judged):,} documents, {method})", rows)


def pair_cells(pair: Pair) -> list[str]:
    p = p_value(pair.p)
    difference = f"{100 * pair.difference:+.2f}"
    return [pair.first, pair.second, difference, f"{pair.wins:,}", f"{pair.losses:,}", p]


def comparison_tables(comparison: Comparison) -> list[Table]:
    title, tests = "Accuracy", "Paired tests (exact McNemar)"
    if comparison.multi_label:
        title, tests = "Exact match and F1", "Paired tests of the exact match (exact McNemar)"
    tables = [accuracy_table(comparison, comparison.results, title)]
    if rows := [
        [*pair_cells(pair), "first is better" if pair.significant else "within noise"]
        for pair in comparison.pairs()
    ]:
        tables.append(Table(tests, [[*PAIR_HEADER, "verdict"], *rows], 2))
    return tables
