"""Charts as plain data. A plugin draws them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..errors import MaxentError, PluginError
from ..support import registry
from .atomic import replacing

_FORMATS = ("png", "svg", "pdf")


class Series(NamedTuple):
    name: str
    xs: Sequence[float] | Sequence[str]
    ys: Sequence[float]


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False


Painter = Callable[[Sequence[Panel], str], bytes]  # (panels, format) -> the picture


def require_drawing(path: str | os.PathLike[str] = "chart.png") -> Painter:
    """Fail now, and not after the work, if this picture cannot be drawn."""
    if _format_of(path) not in _FORMATS:
        raise MaxentError(f"cannot draw {os.fspath(path)}: end its name in .png, .svg or .pdf")
    load = registry.service("charts")
    if load is None:
        raise PluginError("drawing needs the 'report' extra of maxent_tc: pluggy and matplotlib")
    painter: Painter = load()
    return painter


def draw(path: str | os.PathLike[str], panels: Sequence[Panel]) -> None:
    """The panels side by side, in one picture."""
    picture = require_drawing(path)(panels, _format_of(path))
    with replacing(path) as file:
        file.write(picture)


def _format_of(path: str | os.PathLike[str]) -> str:
    return os.path.splitext(path)[1][1:].lower()
