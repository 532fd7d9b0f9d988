"""The pieces that the report is made of: its page, tables, charts and language."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import PurePath

from ..data.chinese_report import REPORT_CHINESE
from ..output.display import printable
from ..output.language import language_of, translator
from ..validation.significance import stated, wilson_interval

_OPENING = """\
<!doctype html>
<html lang="{}">
<meta charset="utf-8">
<meta name="generator" content="maxent_tc">
"""
_HEAD = """\
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d232a; background: #fff;
  max-width: 62em; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.6em 0 .3em; border-bottom: 1px solid #d5dae0 }
p { margin: .4em 0; overflow-wrap: anywhere }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .6em 0 }
td, th { padding: .15em .7em; text-align: right; border-bottom: 1px solid #e8ebee }
th { font-weight: 600 }
tbody th { font-weight: 400; min-width: 4em; max-width: 18em; overflow-wrap: anywhere }
tr > :first-child { text-align: left }
.lead { font-size: 1.15em; margin: .8em 0 }
.note { color: #59636e }
.warning { background: #fff4d6; padding: .5em .8em }
.row { display: flex; flex-wrap: wrap; gap: 0 3em; align-items: flex-start }
.wide { overflow-x: auto; max-width: 100% }
.row.figures { gap: 0 2em }
.figures div { color: #59636e }
.figures b { display: block; font-size: 1.8em; color: #1d232a }
.matrix td { text-align: center; padding: .25em .2em; min-width: 2.2em; border: 1px solid #e8ebee }
.matrix thead th + th { text-align: center; vertical-align: bottom; padding: .3em 0 }
.matrix span { writing-mode: vertical-rl; max-height: 9em; text-align: end;
  display: inline-block; overflow-wrap: anywhere }
article { border: 1px solid #d5dae0; border-radius: 6px; padding: .4em 1em; margin: .8em 0 }
article p + p { white-space: normal !important }
article p + p b { display: block }
svg { max-width: 100%; font-size: 12px }
.stacked svg { max-width: none }
.stacked td { white-space: nowrap }
.stacked tbody th { min-width: 8.5em }
@media (max-width: 40em) {
  td, th { padding: .15em .3em }
  .stacked thead, .stacked td:empty, .stacked td[data-name=""] { display: none }
  .stacked tbody tr { display: flex; flex-wrap: wrap; gap: 0 1em; padding: .4em 0;
    border-bottom: 1px solid #e8ebee }
  .stacked tbody th, .stacked td { padding: 0; border: 0; text-align: left; white-space: normal }
  .stacked tbody th { font-weight: 600; width: 100%; max-width: none }
  .stacked td::before { content: attr(data-name) " "; color: #59636e }
  .row.figures { display: grid; grid-template-columns: 1fr 1fr; gap: .3em 1em }
}
</style>
"""


class Words:
    """Call it with an English format string to get that in the report's language."""

    def __init__(self, language: str | None) -> None:
        self.language = language_of(language)
        self._say = translator(self.language, REPORT_CHINESE)

    def __call__(self, english: str, /, *values: object, **named: object) -> str:
        return self._say(english, *values, **named)

    def text(self, text: str | None) -> str:
        """Everything that comes from a document or a model passes through here."""
        return self("(none)") if text is None else escape(printable(text))

    def listed(self, items: Iterable[str]) -> str:
        return self(", ").join(items)

    def some(self, items: Sequence[str], most: int = 10) -> str:
        """The first of a list that may have hundreds."""
        rest = self(" and {:,} more", len(items) - most) if len(items) > most else ""
        return self.listed(items[:most]) + rest

    def source(self, name: str) -> str:
        """An id or a name, which may be a file's path. A report is sent to others, so the folders
        are left out. Any other id keeps its slashes."""
        path = PurePath(name)
        is_path = len(path.parts) > 1 and os.path.exists(path.parts[0])
        return self.text(path.name if is_path else name)

    def sentences(self, *sentences: str) -> str:
        return (" " if self.language == "en" else "").join(sentences)

    def stated(self, share: float, count: int, brief: bool = True) -> str:
        if not count:
            return self("none")
        if self.language == "en":
            return stated(share, count, brief=brief)
        low, high = wilson_interval(share * count, count)
        name = "" if brief else "95% 置信区间 "
        return f"{share:.2%}（{name}{low:.1%}～{high:.1%}，共 {count:,} 条）"


def page(say: Words, title: str, sections: Iterable[str]) -> str:
    opening = _OPENING.format("zh-Hans" if say.language == "zh" else "en")
    heading = f"<title>{title}</title>\n<h1>{title}</h1>"
    return "\n".join([opening + _HEAD + heading, *filter(None, sections), "</html>\n"])


def table(header: Sequence[str], rows: Iterable[Sequence[str]], stacked: bool = False) -> str:
    """On a phone, a `stacked` table runs a row's cells together, each after its heading."""

    def cells(row: Sequence[str]) -> Iterator[str]:
        for name, cell in zip(header[1:], row, strict=True):
            yield f'<td data-name="{name}">{cell}</td>' if stacked else f"<td>{cell}</td>"

    head = "".join(f"<th>{name}</th>" for name in header)
    body = "\n".join(f"<tr><th>{first}</th>{''.join(cells(rest))}</tr>" for first, *rest in rows)
    opening = '<table class="stacked">' if stacked else "<table>"
    return f"{opening}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def section(title: str, note: str, *parts: str) -> str:
    row = "".join(f'<div class="wide">{part}</div>' for part in parts)
    return f'<h2>{title}</h2><p class="note">{note}</p><div class="row">{row}</div>'


def chart(
    x_name: str,
    y_name: str,
    line: Sequence[tuple[float, float]],
    dots: Sequence[tuple[float, float]],
    diagonal: bool = False,
) -> str:
    """Both axes are shares. Without the diagonal, y starts a little under its lowest value."""
    lowest = min((y for _, y in [*line, *dots]), default=0)
    floor = 0 if diagonal else min(math.floor(lowest * 20), 19) / 20

    def x_at(x: float) -> float:
        return round(60 + 340 * x, 1)

    def y_at(y: float) -> float:
        return round(250 - 240 * (y - floor) / (1 - floor), 1)

    shapes = []
    for fifth in range(6):
        x, y = fifth / 5, floor + (1 - floor) * fifth / 5
        shapes.append(
            f'<path d="M60 {y_at(y)}H400M{x_at(x)} 10V250" stroke="#e8ebee"/>'
            f'<text x="{x_at(x)}" y="268">{x:.0%}</text>'
            f'<text x="54" y="{y_at(y) + 4}" text-anchor="end">{y:.0%}</text>'
        )
    if diagonal:
        shapes.append('<path d="M60 250L400 10" stroke="#8a939d" stroke-dasharray="4"/>')
    points = " ".join(f"{x_at(x)},{y_at(y)}" for x, y in line)
    shapes.append(f'<polyline points="{points}" fill="none" stroke="#2f6fb5" stroke-width="2"/>')
    shapes += [f'<circle cx="{x_at(x)}" cy="{y_at(y)}" r="3.5" fill="#2f6fb5"/>' for x, y in dots]
    return (
        f'<svg width="420" viewBox="0 0 420 295" role="img" aria-label="{y_name} / {x_name}" '
        f'text-anchor="middle" fill="#59636e">{"".join(shapes)}'
        f'<text x="230" y="288">{x_name}</text>'
        f'<text transform="translate(12 130) rotate(-90)">{y_name}</text></svg>'
    )
