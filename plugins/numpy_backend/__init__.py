"""The numpy backend. Its functions are those of `maxent_tc.plugin.Backend`."""

from .arrays import *  # noqa: F403
from .counting import *  # noqa: F403
from .pairs import *  # noqa: F403
from .single import *  # noqa: F403
from .sparse import *  # noqa: F403

NAME = "numpy"
SPEED = 10
GAINS_FROM_THREADS = True  # its work on arrays lets go of the interpreter
