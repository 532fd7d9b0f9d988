"""The arguments that help a model to learn from few labels."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from ..document import Document
from ..errors import CorpusError
from ..training.few_labels.guesses import Guess, guesses_in
from ..training.few_labels.reading import read_unlabelled
from ..validation.significance import stated
from .arguments import reading_options
from .terminal import say

_OF_ANY_FILE = ("multi_label", "label_separator", "level_separator", "whole_labels")
_HINTS = {
    "names": "The labels' names and descriptions",
    "vectors": "The word vectors",
    "guessed": "The guessed labels",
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


def add_guessed_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--guessed", metavar="PATH", action="append", help="labels from another model; may repeat"
    )


def guesses_of(arguments: argparse.Namespace) -> Iterator[Guess] | None:
    """A file of guesses has the usual columns, or else those that were named for the corpus."""

    def read(path: str) -> list[Guess]:
        options = reading_options(arguments) | {"level_separator": arguments.level_separator}
        usual = {k: v for k, v in options.items() if k in _OF_ANY_FILE}
        try:
            return list(guesses_in(path, **options))
        except CorpusError:
            if usual == options or not arguments.corpus:  # the options can be for no other file
                raise
            return list(guesses_in(path, **usual))

    return chain.from_iterable(map(read, arguments.guessed)) if arguments.guessed else None


def teacher_lines(found: Mapping[str, Any]) -> Iterator[str]:
    if found.get("also_checked"):
        agreed = stated(found["agreed"] / found["also_checked"], found["also_checked"])
        yield f"Where a text has both, its checked label won. The teacher agreed with {agreed}"
    if found.get("seen"):
        yield f"The teacher learnt from {found['seen']:,} checked texts: no figure rests on those"


def hint_lines(
    hints: Mapping[str, Mapping[str, Any]], judged: int, multi_label: bool
) -> Iterator[str]:
    for hint, name in _HINTS.items():
        found = hints.get(hint)
        if found and found.get("informed"):
            yield (
                f"{name}: used, untested. The teacher seems to have learnt from the checked texts, "
                "so the figures above are those without its guesses"
            )
        elif found and "with" not in found:
            yield f"{name}: used, untested"
        elif found:
            measure = "micro F1 on" if multi_label else "of"
            change = f"{found['without']:.1%} to {found['with']:.1%} {measure} the {judged:,}"
            points = f"{100 * (found['with'] - found['without']):+.1f} points"
            verdict = "used" if found["used"] else "left out, as the model was better without"
            if found["used"] and "weight" in found:
                verdict += f", each counting as {found['weight']:g} of a checked one"
            yield f"{name}: {points}, from {change}; {verdict}"
