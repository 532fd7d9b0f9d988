"""What the commands that write a workbook share."""

from __future__ import annotations

import argparse
import contextlib
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import MaxentError

if TYPE_CHECKING:
    from ..corpus.records import Record

# No leading zeros, and no long ids: eleven digits may be a phone number.
_NUMBER = r"0|-?[1-9][0-9]{0,9}|-?(0|[1-9][0-9]{0,9})\.[0-9]{1,5}"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2})?"


def add_language_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language", metavar="L", help="en or zh, for a workbook's headings (default: the locale)"
    )


def wants_workbook(arguments: argparse.Namespace) -> bool:
    wanted = (arguments.output or "").lower().endswith(".xlsx")
    if arguments.language is not None and not wanted:
        raise MaxentError("--language is for the headings of a workbook: give -o NAME.xlsx")
    return wanted


def typed(record: Record, paths: Sequence[str]) -> Record:
    """CSV has only text, so its plain numbers and dates become what a spreadsheet can work on."""
    document, names, cells = record
    if not all(path.lower().endswith((".csv", ".tsv")) for path in paths):
        return record
    texts = (document.id, document.title, document.body, document.label)
    return document, names, [cell if cell in texts else _value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    from datetime import date, datetime

    if re.fullmatch(_NUMBER, str(cell)):
        return float(cell) if "." in str(cell) else int(cell)
    if found := re.fullmatch(_DATE, str(cell)):
        with contextlib.suppress(ValueError):
            return (datetime if found[1] else date).fromisoformat(cell)
    return cell
