"""Workbooks, which a plugin writes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, BinaryIO, cast

from ..errors import PluginError
from ..support import registry

# It takes a file, rows of one length with the header first, a signature to end the file with
# (a zip comment), and the index of the column that the user is to edit.
SheetWriter = Callable[[BinaryIO, Iterable[Sequence[Any]], bytes, int | None], None]


def sheet_writer() -> SheetWriter:
    if make := registry.service("workbook"):
        return cast(SheetWriter, make())
    raise PluginError(
        "writing a workbook needs the 'excel' extra: " + registry.how_to_get("'maxent_tc[excel]'")
    )
