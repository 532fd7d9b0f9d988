"""Write a file whole or not at all."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO

STANDARD_OUTPUT = 1  # its descriptor


def is_standard_output(path: str | os.PathLike[str]) -> bool:
    """Whether this is "-", or another name for it such as /dev/stdout."""
    with contextlib.suppress(OSError):
        file = os.stat(path)
        # Windows gives every device and pipe the number 0.
        if file.st_ino and os.path.samestat(file, os.fstat(STANDARD_OUTPUT)):
            return True
    return path == "-"


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` only once it is complete and on disk."""
    if is_standard_output(path):  # opened anew, it would lose what `>>` is meant to keep
        with open(STANDARD_OUTPUT, "wb", closefd=False) as stream:
            yield stream
    elif _is_special(path):
        with open(path, "wb") as device:
            yield device
    else:
        with _drafting(path) as (draft, target):
            with open(draft, "xb") as file:
                if os.path.exists(target):
                    os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now what `replacing` would raise later. Only trying tells: root passes os.access."""
    if is_standard_output(path):
        return
    with contextlib.suppress(FileNotFoundError):
        os.stat(path)  # the draft's name is short, but this one may be too long
    if not _is_special(path):
        with _drafting(path) as (draft, _), open(draft, "xb"):
            pass


def _is_special(path: str | os.PathLike[str]) -> bool:
    """A pipe or a device must not be renamed away. For a folder's name, open() gives the error."""
    return not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path))


@contextlib.contextmanager
def _drafting(path: str | os.PathLike[str]) -> Iterator[tuple[str, str]]:
    """Yield a draft's name and the file that `path` leads to. No draft is left behind."""
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".maxent_tc-{os.urandom(6).hex()}.tmp")
    try:
        yield draft, target
    except OSError as error:
        if error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with contextlib.suppress(OSError):
            os.remove(draft)
