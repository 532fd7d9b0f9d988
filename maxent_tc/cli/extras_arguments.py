"""The arguments that help a model to learn from few labels."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Mapping
from typing import Any

from ..document import Document
from ..training.few_labels.reading import read_unlabelled
from .terminal import say

_HINTS = {
    "names": "The labels' names and descriptions",
    "vectors": "The word vectors",
    "unlabelled": "The unlabelled text",
}


def add_extras_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("learning from few labels").add_argument
    add("--vectors", metavar="SOURCE", help="a spaCy pipeline such as zh_core_web_md, or a file")
    add("--unlabelled", metavar="PATH", action="append", help="texts with no labels; may repeat")
    add("--label-descriptions", metavar="FILE", help="lines such as 体育: 球赛 运动员")
    add("--no-label-names", action="store_true", help="do not learn from the labels' own names")


def extras_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "vectors": arguments.vectors,
        "unlabelled": arguments.unlabelled and _unlabelled(arguments),
        "label_descriptions": arguments.label_descriptions,
        "label_names": not arguments.no_label_names,
    }


def extras_files(arguments: argparse.Namespace) -> list[str | None]:
    return [arguments.vectors, arguments.label_descriptions, *(arguments.unlabelled or ())]


def _unlabelled(arguments: argparse.Namespace) -> Iterator[Document]:
    names = "body_column", "title_column", "category_column"
    columns = {name: getattr(arguments, name) for name in names}
    corpora = [
        read_unlabelled(path, arguments.encoding, **columns) for path in arguments.unlabelled
    ]

    def documents() -> Iterator[Document]:
        for corpus in corpora:
            yield from corpus
            say(f"Unlabelled: {corpus.summary.describe()}")

    return documents()


def hint_lines(
    hints: Mapping[str, Mapping[str, Any]], judged: int, multi_label: bool
) -> Iterator[str]:
    for hint, name in _HINTS.items():
        found = hints.get(hint)
        if found and "with" not in found:
            yield f"{name}: used, untested"
        elif found:
            measure = "micro F1 on" if multi_label else "of"
            change = f"{found['without']:.1%} to {found['with']:.1%} {measure} the {judged:,}"
            points = f"{100 * (found['with'] - found['without']):+.1f} points"
            verdict = "used" if found["used"] else "left out, as it clearly did harm"
            yield f"{name}: {points}, from {change}; {verdict}"
