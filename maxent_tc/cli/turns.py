"""Commands that build on a model and may replace it take turns, so that no change is lost."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator

from ..classifier import Classifier
from ..errors import MaxentError
from ..output.atomic import is_standard_output, replacing


@contextlib.contextmanager
def turn_to_write(path: str) -> Iterator[Callable[[Classifier], int]]:
    """Load the old model within this. It gives a function that saves the new one and its size."""
    with _locked(path):
        before = _identity(path)

        def save(model: Classifier) -> int:
            with replacing(path) as file:
                size = file.write(model.to_bytes())
                if _identity(path) != before:  # by a program that does not take turns
                    raise MaxentError(
                        f"{path} was replaced in the meantime, and is left as it is: "
                        "run this command again"
                    )
            return size

        yield save


def _identity(path: str) -> tuple[int, int] | None:
    found = os.stat(path) if os.path.isfile(path) and not is_standard_output(path) else None
    return found and (found.st_ino, found.st_mtime_ns)


@contextlib.contextmanager
def _locked(path: str) -> Iterator[None]:
    while sys.platform != "win32" and (before := _identity(path)):
        import fcntl

        with open(path, "rb") as file:
            with contextlib.suppress(OSError):  # a file system with no locks
                fcntl.flock(file, fcntl.LOCK_EX)
            if _identity(path) == before:  # or else the lock is on a file that has been replaced
                yield
                return
    yield
