"""Read Excel and OpenDocument workbooks with python-calamine."""

import io
import json
import os
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import CorpusError, Reader, ReadOptions, check_expansion, limits, require

_EXTENSIONS = ("xlsx", "xlsm", "xls", "xlsb", "ods")


def _read(stream: IO[bytes], options: ReadOptions) -> Iterator[list[Any]]:
    require("python_calamine", install="python-calamine", extra="excel")
    data = stream.read(limits.WHOLE_FILE_BYTES + 1)
    if len(data) > limits.WHOLE_FILE_BYTES:
        raise CorpusError(
            f"the workbook is over the limit of {limits.WHOLE_FILE_BYTES >> 20} MB: save it as CSV"
        )
    check_expansion("the workbook", len(data), _unpacked_size(data))
    yield from _rows_from_worker(data, options.sheet)


def _unpacked_size(data: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return len(data)  # .xls is not a zip, and damage is calamine's to describe


def _rows_from_worker(data: bytes, sheet: str | None) -> Iterator[list[Any]]:
    # calamine allocates the whole rectangle around a sheet's cells, gigabytes for one far cell,
    # and aborts if that fails. So it runs in a process of its own.
    command = [sys.executable, str(Path(__file__).with_name("calamine_worker.py"))]
    with subprocess.Popen(
        command if sheet is None else [*command, str(sheet)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
    ) as worker:
        assert worker.stdin is not None
        assert worker.stdout is not None
        try:
            worker.stdin.write(data)
            worker.stdin.close()
            for line in worker.stdout:
                row = json.loads(line) if line.endswith(b"\n") else []
                if isinstance(row, str):
                    raise CorpusError(row)
                yield row
            finished = worker.wait() == 0
        except BrokenPipeError:
            finished = False
        finally:
            worker.kill()
    if not finished:
        raise CorpusError(
            "the workbook is damaged or needs too much memory: "
            "delete any cells far from the table, or save it as CSV"
        )


@hookimpl
def maxent_tc_readers() -> dict[str, Reader]:
    return dict.fromkeys(_EXTENSIONS, _read)
