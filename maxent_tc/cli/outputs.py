"""Where a command writes. All of it is checked before any work."""

from __future__ import annotations

import argparse
import contextlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import MaxentError
from ..output.atomic import STANDARD_OUTPUT, check_writable, is_standard_output
from ..output.overwriting import Kind, check_replaceable


def add_force_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="let the output replace a file of another kind"
    )


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE", help="also write an HTML page")
    parser.add_argument(
        "--language", metavar="NAME", help="of the report: en or zh (default: the locale's)"
    )


def check_apart(first: str, second: str) -> None:
    both_printed = is_standard_output(first) and is_standard_output(second)
    if both_printed or os.path.realpath(first) == os.path.realpath(second):
        raise MaxentError(f"two outputs would go to {second}: give each a file of its own")


def check_output(output: str | None, kind: Kind, inputs: Iterable[str | None], force: bool) -> None:
    """Refuse an output that cannot be written, or would replace an input or another kind."""
    if output is None:
        if force:
            raise MaxentError("--force lets an output replace a file, but no output is named")
        return
    if kind.is_binary and _is_terminal(output):
        raise MaxentError("this output is binary, so not for a terminal: name a file, or pipe it")
    if is_standard_output(output):
        check_stdout(inputs)
        return
    target = os.path.realpath(output)
    if not output:
        raise MaxentError("the output's name is empty: name the file to write")
    if os.path.isdir(target) or os.path.basename(output) in ("", ".", ".."):
        raise MaxentError(f"{output} is a folder: name the file to write")
    if os.path.isfile(target) and _is_among(os.stat(target), _files_behind(inputs)):
        raise MaxentError(f"{output} is one of the inputs: write to another file")
    try:
        check_writable(output)
    except OSError as error:
        has_folder = os.path.exists(os.path.dirname(target))
        cause = error.strerror if has_folder else "its folder does not exist"
        raise MaxentError(f"cannot write {output}: {cause}") from error
    if not force:
        check_replaceable(output, kind)


def check_stdout(inputs: Iterable[str | None]) -> None:
    """After `>> input`, we would spoil that input, and read our own results without end."""
    with contextlib.suppress(OSError):  # stdout need not be a file at all
        file = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(file.st_mode) and _is_among(file, filter(None, inputs)):
            raise MaxentError("standard output is one of the inputs: write to another file")


def printing_beside(output: str | None, as_json: bool = False) -> contextlib.redirect_stdout[Any]:
    """Within this, what is printed goes to stderr if the output has taken stdout."""
    taken = output is not None and is_standard_output(output)
    if taken and as_json:
        raise MaxentError(f"--json needs standard output to itself: name a file, not {output}")
    return contextlib.redirect_stdout(sys.stderr if taken else sys.stdout)


def _is_terminal(output: str) -> bool:
    if is_standard_output(output):
        return os.isatty(STANDARD_OUTPUT)
    if not (os.path.exists(output) and stat.S_ISCHR(os.stat(output).st_mode)):
        return False
    with open(output, "wb") as device:
        return device.isatty()


def _is_among(file: os.stat_result, paths: Iterable[str]) -> bool:
    for path in paths:
        with contextlib.suppress(OSError):  # a name such as "default" is no file
            if os.path.samestat(os.stat(0 if path == "-" else path), file):
                return True
    return False


def _files_behind(inputs: Iterable[str | None]) -> Iterator[str]:
    """Each is looked at, because a link in a folder can lead anywhere."""
    visited = set()
    for path in filter(None, inputs):
        yield path
        for folder, folders, files in os.walk(path, followlinks=True):
            if (real := os.path.realpath(folder)) in visited:
                folders.clear()
            visited.add(real)
            yield from (os.path.join(folder, name) for name in files)
