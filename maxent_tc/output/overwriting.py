"""An output replaces only a file of its own kind, which is told by content and never by name."""

from __future__ import annotations

import codecs
import json
import os
import re
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from ..errors import MaxentError
from .atomic import check_writable, is_standard_output

SAMPLE_BYTES = 1 << 20


class Kind(NamedTuple):
    name: str  # completes "this file is not …"
    recognises: Callable[[BinaryIO], bool]
    is_binary: bool = False


def check_replaceable(path: str | os.PathLike[str], kind: Kind) -> None:
    if is_standard_output(path) or not os.path.isfile(path) or not os.path.getsize(path):
        return
    with open(path, "rb") as file:
        if not kind.recognises(file):
            raise MaxentError(
                f"{os.fspath(path)} exists and is not {kind.name}: "
                "write to another file, or replace it with --force"
            )


def check_report(path: str | os.PathLike[str] | None, language: str | None, force: bool) -> None:
    """Refuse, before any work, a report that could not be written."""
    if path is None:
        if language is not None:
            raise MaxentError("--language is the language of the report: give --report too")
        return
    from .language import language_of

    language_of(language)
    if os.path.isdir(path):
        raise MaxentError(f"{os.fspath(path)} is a folder: name the file to write")
    check_writable(path)
    if not force:
        check_replaceable(path, REPORT)


def _starts(pattern: bytes) -> Callable[[BinaryIO], bool]:
    return lambda file: bool(re.match(pattern, file.read(SAMPLE_BYTES)))


def _is_results(file: BinaryIO) -> bool:
    """A table whose header ends in our columns, or an object that has our keys and no others."""
    start = file.read(SAMPLE_BYTES)
    if start.startswith(codecs.BOM_UTF8):
        header = re.sub(rb'"[^"]*"', b"", start).partition(b"\r\n")[0].replace(b"\t", b",")
        ours = rb",predicted_label[_\d]*,probability[_\d]*(,label_[_\d]+,probability_[_\d]+)*\Z"
        return b"\n" not in header and bool(re.search(ours, header))
    if not start.startswith(b'{"id": '):
        return False
    file.seek(0)
    try:
        keys = json.loads(file.readline()).keys()
    except (ValueError, RecursionError):
        return False
    return bool(
        keys - {"top", "columns", "rule", "parents", "labels", "probabilities"}
        == {"id", "label", "probability", "known_share"}
    )


def _is_chart(file: BinaryIO) -> bool:
    """Matplotlib signs its work, so a photograph or a paper does not pass for a chart."""
    start = file.read(1024)
    if start.startswith(b"%PDF"):
        file.seek(max(file.seek(0, os.SEEK_END) - SAMPLE_BYTES, 0))
        return bool(re.search(rb"/Creator \(Matplotlib[^>]*>>\s+endobj\s+xref", file.read()))
    signed = rb"(?s)\x89PNG.*Software\0Matplotlib|<\?xml.*<svg.*<dc:title>Matplotlib"
    return bool(re.match(signed, start))


def _is_export(file: BinaryIO) -> bool:
    import zipfile

    if re.match(rb'("""|// )A Chinese text classifier, exported by maxent_tc ', file.read(100)):
        return True
    try:
        with zipfile.ZipFile(file) as archive:
            return any(name.startswith("_maxent_tc_") for name in archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False


def _ends(signature: bytes) -> Callable[[BinaryIO], bool]:
    def recognises(file: BinaryIO) -> bool:
        file.seek(max(file.seek(0, os.SEEK_END) - len(signature), 0))
        return file.read() == signature

    return recognises


# A workbook's zip comment. Saving in a spreadsheet drops it, so nobody's edits are replaced.
RESULTS_SIGNATURE, AUDIT_SIGNATURE = b"maxent_tc classify", b"maxent_tc audit"
RESULTS_BOOK = Kind("an unedited workbook from classify", _ends(RESULTS_SIGNATURE), is_binary=True)
AUDIT_BOOK = Kind("an unedited workbook from audit", _ends(AUDIT_SIGNATURE), is_binary=True)
SAMPLE_SIGNATURE = b"maxent_tc sample"
SAMPLE = Kind("an unedited workbook from sample", _ends(SAMPLE_SIGNATURE))
MODEL = Kind("a model", _starts(rb"maxent_tc model\n"), is_binary=True)
RESULTS = Kind("an earlier result of classify", _is_results)
CHART = Kind("an earlier chart", _is_chart, is_binary=True)
EXPORT = Kind("an earlier export", _is_export, is_binary=True)
REPORT = Kind(
    "an earlier report",
    _starts(rb'<!doctype html>\n(.*\n){2}<meta name="generator" content="maxent_tc">'),
)
COMPARISON = Kind(
    "an earlier comparison",
    _starts(
        rb"(### )?((Accuracy|Exact match and F1), in percent \([\d,]+ documents, .*\)"
        rb"|Old model against new \([\d,]+ documents\)|Table 4 .*, in percent)\r?\n\r?\n"
        rb'|\{\s*"documents": \d+,\s*"verdict": "[a-z ]+",\s*"worse": '
        rb'|\{\s*"documents": \d+,\s*"folds": \w+,\s*"results": \{'
    ),
)
