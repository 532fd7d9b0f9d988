"""How long work tells its caller where it is."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..errors import MaxentError, PluginError
from . import registry
from .keywords import plain

T = TypeVar("T")


class Progress(NamedTuple):
    """One report from long work: `done` of `total` steps in this `stage`."""

    stage: str
    done: int
    total: int | None = None
    detail: str = ""


Reporter = Callable[[Progress], None]
ProgressChoice = Reporter | bool | None


def silent(progress: Progress) -> None:
    """The reporter that tells nobody."""


def reporting(choice: ProgressChoice) -> contextlib.AbstractContextManager[Reporter]:
    """The reporter for a `progress=` argument. Leaving the context closes any bars."""
    if callable(choice):
        return contextlib.nullcontext(choice)
    if not isinstance(plain(choice), bool | None):
        raise MaxentError(f"progress takes True, False or a function, not {choice!r:.60}")
    if not choice:
        return contextlib.nullcontext(silent)
    if not (service := registry.service("progress")):
        raise PluginError("progress bars need a plugin: " + registry.how_to_get("pluggy tqdm"))
    bars: contextlib.AbstractContextManager[Reporter] = service()
    return bars


def reported(
    items: Sequence[T], stage: str, progress: Reporter, lap: int = 0, laps: int = 1
) -> Iterator[T]:
    """The items, with a report after each. The stage may take several `laps` over them."""
    for done, item in enumerate(items, lap * len(items) + 1):
        yield item
        progress(Progress(stage, done, laps * len(items)))


def as_stage(stage: str, progress: Reporter) -> Reporter:
    """A reporter for which the iterations of a trainer count as the stage that they serve."""
    return lambda step: progress(
        step if step.stage == stage else Progress(stage, 0, None, step.detail)
    )
