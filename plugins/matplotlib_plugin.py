"""Draw charts."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Painter, Panel, printable, require, warn

_FONT = "DejaVu Sans"  # comes with matplotlib


def _matplotlib(module: str = "") -> Any:
    return require(f"matplotlib{module}", install="matplotlib", extra="report")


def _fonts_for(text: str) -> list[str]:
    """Font families that between them have these characters."""
    fonts = _matplotlib(".font_manager")
    missing = set(map(ord, text)) - fonts.get_font(fonts.findfont(_FONT)).get_charmap().keys()
    families = [_FONT]
    # Not matplotlib's own list: it is cached, and would lack a font installed on our advice.
    for path in sorted(fonts.findSystemFonts(), key=_preference) if missing else ():
        try:
            font = fonts.get_font(path)
            if found := missing & font.get_charmap().keys():
                fonts.fontManager.addfont(path)
                families.append(font.family_name)
                missing -= found
        except (RuntimeError, OSError):
            continue  # a bitmap font, or a broken file
        if not missing:
            break
    if missing:
        warn(
            f"no installed font has {''.join(map(chr, sorted(missing)[:5]))}, so the picture shows "
            "boxes: install Noto Sans CJK (on Debian and Ubuntu: apt install fonts-noto-cjk)"
        )
    return families


def _preference(path: str) -> tuple[bool, bool, str]:
    name = path.lower()
    return "lastresort" in name, "bold" in name or "serif" in name, name


def _paint(panels: Sequence[Panel], picture_format: str) -> bytes:
    texts = [text for panel in panels for text in panel[:3]]
    texts += [str(x) for panel in panels for line in panel.series for x in (line.name, *line.xs)]
    style = {"font.family": _fonts_for(printable("".join(texts))), "text.usetex": False}
    picture = io.BytesIO()
    with _matplotlib().rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # said once, above
        size = (6.4 if len(panels) == 1 else 4.4 * len(panels), 4.6)
        figure = _matplotlib(".figure").Figure(size, layout="constrained")
        for axes, panel in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
        ):
            _paint_panel(axes, panel)
        figure.savefig(picture, format=picture_format, dpi=110)
    return picture.getvalue()


def _plain(text: str) -> str:
    return printable(text).replace("$", r"\$")  # or matplotlib would read a formula


def _paint_panel(axes: Any, panel: Panel) -> None:
    lines = []
    for series, marker in zip(panel.series, cycle("os^Dv<>P"), strict=False):
        xs = [_plain(x) if isinstance(x, str) else x for x in series.xs]
        lines += axes.plot(xs, series.ys, marker=marker if len(xs) <= 30 else "", linewidth=1.3)
        if len(xs) > 10 and isinstance(xs[0], str):
            axes.tick_params("x", rotation=90)
    axes.set(title=_plain(panel.title), xlabel=_plain(panel.x_label), ylabel=_plain(panel.y_label))
    if panel.log_x:
        axes.set_xscale("log")
    if panel.log_y:
        axes.set_yscale("log")
    axes.grid(alpha=0.3)
    names = [_plain(series.name) for series in panel.series]
    axes.legend(
        lines, names, fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2
    )


def _load() -> Painter:
    _matplotlib()
    return _paint


@hookimpl
def maxent_tc_services() -> dict[str, Callable[[], Painter]]:
    return {"charts": _load}
