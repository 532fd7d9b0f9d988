"""Write a file whole or not at all."""

from __future__ import annotations

import contextlib
import errno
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
def replacing(path: str | os.PathLike[str], *, keep: bool = True) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` only once it is complete and on disk.

    If it is complete but cannot take that place, the error says where it is kept. A file that
    nobody would miss needs `keep=False`.
    """
    if is_standard_output(path):  # opened anew, it would lose what `>>` is meant to keep
        with open(STANDARD_OUTPUT, "wb", closefd=False) as stream:
            yield stream
    elif _is_special(path):
        with open(path, "wb") as device:
            yield device
    else:
        with _drafting(path) as (draft, target, removal):
            with open(draft, "xb") as file:
                if os.path.exists(target):
                    os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            try:
                os.replace(draft, target)
            except OSError as error:
                if not (keep and os.path.exists(draft)):
                    raise
                removal.pop_all()
                cause = (
                    f"{error.strerror}. The finished file is kept as {_set_aside(draft, target)}"
                )
                raise OSError(error.errno, cause, os.fspath(path)) from error


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now what `replacing` would raise later. Only trying tells: root passes os.access."""
    if is_standard_output(path):
        return
    with contextlib.suppress(FileNotFoundError):
        os.stat(path)  # the draft's name is short, but this one may be too long
    if not _is_special(path):
        with _drafting(path) as (draft, _, _), open(draft, "xb"):
            pass
        _check_not_held(path)


def _check_not_held(path: str | os.PathLike[str]) -> None:
    """A file that is open in Excel, or immutable, can be neither written nor replaced."""
    try:
        os.close(os.open(path, os.O_WRONLY))
    except OSError as error:
        # Outside Windows, EACCES comes from the file's mode, which does not stop a replacement.
        if error.errno in (errno.EACCES if os.name == "nt" else errno.EPERM, errno.EBUSY):
            cause = "it is open in another program, or protected from changes"
            raise OSError(error.errno, cause, os.fspath(path)) from error


def _set_aside(draft: str, target: str) -> str:
    """Give a draft, if possible, a name that is not hidden and that opens the right program."""
    folder, name = os.path.split(target)
    stem, extension = os.path.splitext(name)
    kept = os.path.join(folder, f"{stem}-{os.urandom(4).hex()}{extension}")
    try:
        os.rename(draft, kept)
    except OSError:
        return draft
    return kept


def _is_special(path: str | os.PathLike[str]) -> bool:
    """A pipe or a device must not be renamed away. For a folder's name, open() gives the error."""
    return not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path))


@contextlib.contextmanager
def _drafting(path: str | os.PathLike[str]) -> Iterator[tuple[str, str, contextlib.ExitStack]]:
    """Yield a draft's name, the file that `path` leads to, and the draft's pending removal."""
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".maxent_tc-{os.urandom(6).hex()}.tmp")
    try:
        with contextlib.ExitStack() as removal:
            removal.callback(_remove, draft)
            yield draft, target, removal
    except OSError as error:
        if error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise


def _remove(draft: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(draft)
