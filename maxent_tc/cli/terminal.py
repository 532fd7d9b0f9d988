"""Talking to a terminal: results on stdout, everything else on stderr, and no tracebacks."""

from __future__ import annotations

import contextlib
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .. import registry
from ..display import printable
from ..errors import MaxentError, MaxentWarning, PluginError
from ..progress import Reporter, silent


def say(message: str = "") -> None:
    """Tell the user something that is not a result."""
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""  # a progress bar may be on this line
    with contextlib.suppress(OSError):  # nobody is listening, but the results may still be wanted
        print(clear + "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def print_json(values: Iterable[Any]) -> None:
    is_utf8 = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    encode = json.JSONEncoder(ensure_ascii=not is_utf8).encode
    for value in values:
        line = encode(value)
        sys.stdout.write((line if line.isprintable() else json.dumps(value)) + "\n")


@contextlib.contextmanager
def progress_bars() -> Iterator[Reporter]:
    with contextlib.ExitStack() as stack:
        report: Reporter = silent
        with contextlib.suppress(PluginError):  # tqdm may be missing
            if sys.stderr.isatty() and (bars := registry.service("progress")):
                report = stack.enter_context(bars())
        yield report


def guarded(work: Callable[[], None]) -> int:
    """Run a command, and return its exit status."""
    _prepare_streams()
    try:
        with _interruptible(), warnings.catch_warnings():
            warnings.simplefilter("always", MaxentWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            work()
            sys.stdout.flush()
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    except MaxentError as error:
        say(f"error: {error}")
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except MemoryError:
        say("error: out of memory")
    else:
        return 0
    finally:
        _settle_streams()
    return 1


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by whoever started us
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _settle_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again on its way out, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """The first Ctrl-C unwinds, so that drafts are removed. A second ends the process at once."""
    if signal.getsignal(signal.SIGINT) is not signal.SIG_DFL:
        yield
        return

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        # A library may turn the interruption into an error of its own, or swallow it.
        if signal.signal(signal.SIGINT, signal.SIG_DFL) is not interrupt:
            raise KeyboardInterrupt
