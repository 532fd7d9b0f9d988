"""Which rows of a sheet from `sample --model` a person has labelled.

The sheet comes filled with the model's answers, and those must never be taken for the truth.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ..errors import CorpusError, warn
from .cells import cell_name
from .columns import CHECKED, LIST_HEADINGS, PREDICTED, PREFILLED, in_both_languages
from .label_cells import truth_of
from .records import Record
from .summary import Summary


def only_checked(
    records: Iterator[Record], name: str, labelled: bool | None, summary: Summary
) -> Iterator[Record]:
    """Any other file's records pass as they are. A sheet is held in memory."""
    first = list(islice(records, 1))
    headings = _headings(first[0][1], name, summary) if first else None
    if headings is None or labelled is False:
        yield from chain(first, records)
        return
    label, checked, before = headings
    sheet = [*first, *records]
    rows = [dict(zip(names, cells, strict=True)) for _, names, cells in sheet]
    marks = [cell_name(row.get(checked), "") for row in rows]
    # Anything is a mark but a plain no, such as the FALSE of an empty tick box.
    counts = [
        truth_of(mark) is not False or _was_changed(row, label, before)
        for mark, row in zip(marks, rows, strict=True)
    ]
    if not any(counts):
        cause = (
            f"{name} is a sample sheet that nobody has checked, so its labels are only the model's "
            f"own answers: correct them, and put an x under {checked!r} in each row that you check"
        )
        if labelled:
            raise CorpusError(cause)
        warn(f"{cause}. Until then its texts have no labels")
    elif any(marks):
        summary.sheets.append(
            f"only the {sum(counts):,} of {len(sheet):,} rows that are marked under {checked!r} "
            "or were changed count as labelled"
        )
    else:
        summary.sheets.append(
            f"{sum(counts):,} label(s) were changed and no row is marked under {checked!r}, "
            f"so all {len(sheet):,} rows count as checked"
        )
        counts = [True] * len(sheet)
    for (document, names, cells), does_count in zip(sheet, counts, strict=True):
        if does_count:
            yield document, names, cells
        elif labelled:
            summary.skip("as nobody has checked them", document.id or name)
        else:
            yield replace(document, label=None, labels=None), names, cells


def _headings(names: Sequence[str], name: str, summary: Summary) -> tuple[str, str, str] | None:
    """Of a sheet: those of its labels, of its marks, and of the labels that it came with."""
    checked, predicted, prefilled = (
        next((own for own in names if own in in_both_languages(heading)), None)
        for heading in (CHECKED, PREDICTED, PREFILLED)
    )
    if not (checked and predicted and summary.last_table):
        return None
    columns = summary.last_table[1]
    if names.index(checked) in columns.values():
        if prefilled:
            raise CorpusError(
                f"{name}: in a sample sheet, {checked!r} only marks rows: choose another column"
            )
        return None  # the user's own column, beside the results of classify
    if "label" not in columns:
        return None
    return names[columns["label"]], checked, prefilled or predicted


def _was_changed(row: dict[str, Any], label: str, before: str) -> bool:
    now, then = _labels_in(row.get(label)), _labels_in(row.get(before))
    # Where a one-label model gave no answer, the sheet still came with its likeliest label.
    is_unknown = not then and before in in_both_languages(PREDICTED) and label not in LIST_HEADINGS
    return now != then and not is_unknown


def _labels_in(cell: Any) -> set[str]:
    return {cell_name(part, "") for part in re.split("[|｜\n]", cell_name(cell, ""))} - {""}
