"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    stage: str
    done: int
    total: int | None = None
    detail: str = ""


Reporter = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """The reporter that tells nobody."""


def reported(
    items: Sequence[T], stage: str, progress: Reporter, lap: int = 0, laps: int = 1
) -> Iterator[T]:
    """The items, with a report after each. The stage may take several `laps` over them."""
    for done, item in enumerate(items, lap * len(items) + 1):
        yield item
        progress(Progress(stage, done, laps * len(items)))
