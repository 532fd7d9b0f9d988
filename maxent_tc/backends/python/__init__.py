"""The standard-library backend. Its functions are those of `protocol.Backend`."""

from .arrays import *  # noqa: F403
from .counting import *  # noqa: F403
from .sparse import *  # noqa: F403

NAME = "python"
SPEED = 1
