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

from ..errors import MaxentError, MaxentWarning, MissingLibraryError, PluginError, warn
from ..output.display import printable
from ..support import registry
from ..support.progress import Reporter, silent

ALARM = 3  # the exit status of a check that fails; 1 is for an error and 2 for bad arguments
_STOP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]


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
        if sys.stderr.isatty() and (bars := registry.service("progress")):
            try:
                report = stack.enter_context(bars())
            except MissingLibraryError:
                pass
            except PluginError as error:
                warn(f"there are no progress bars: {error}")
        yield report


def guarded(work: Callable[[], None], *, own_process: bool) -> int:
    """Run a command, and return its exit status. In a host's process, signals are left alone."""
    received: list[int] = []
    _prepare_streams()
    try:
        with (
            _unwinding_on(_STOP_SIGNALS if own_process else [], received),
            warnings.catch_warnings(),
        ):
            warnings.simplefilter("always", MaxentWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            work()
            sys.stdout.flush()
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        number = received[0] if received else signal.SIGINT
        say("interrupted" if number == signal.SIGINT else f"ended by {signal.Signals(number).name}")
        return 128 + number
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
def _unwinding_on(signals: Iterable[int], received: list[int]) -> Iterator[None]:
    """The first signal unwinds, so that drafts are removed. Then Ctrl-C ends the process at once.
    The others do not, because `timeout` and a closing terminal send theirs twice."""
    ours = [number for number in signals if signal.getsignal(number) is signal.SIG_DFL]

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:
            if signal.SIGINT in ours:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
            raise KeyboardInterrupt

    for number in ours:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        if received:  # a library may turn the interruption into an error of its own, or swallow it
            raise KeyboardInterrupt
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
