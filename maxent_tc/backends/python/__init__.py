"""The standard-library backend. Its functions are those of `counting.Backend`."""

from typing import Any

from ..counting import Counter
from .arrays import *  # noqa: F403
from .blocks import *  # noqa: F403
from .pairs import *  # noqa: F403
from .sparse import *  # noqa: F403

NAME = "python"
SPEED = 1


def counter(*arguments: Any) -> Counter:
    from .terms import TermCounter  # not at the top: `fit` needs nothing about text

    return TermCounter(*arguments)
