"""The `tune` function: learn a recipe's weight tables, bands and prior by cross-validation."""

from __future__ import annotations

import contextlib
import json
import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..backends import load_backend
from ..document import Document
from ..errors import CorpusError, MaxentError, MaxentWarning, RecipeError, TemplateError
from ..features.template.editing import written_tables
from ..output.atomic import replacing
from ..recipe import Recipe
from ..support.keywords import (
    Number,
    Whole,
    plain,
)
from ..support.progress import Progress, ProgressChoice, reporting
from ..training.datasets import count_corpus
from ..training.options import RecipeChoice, make_recipe
from ..training.recipe_options import RecipeOptions, takes_recipe_options
from ..validation.splits import fair_folds
from .moves import Move, moves_for
from .one_label import one_label_only
from .scoring import Score, score_recipe

if TYPE_CHECKING:
    from typing_extensions import Unpack

FOLDS, SECONDS = 3, 60.0
_FACTORS = (2.0, 1.4)  # the finer is tried once the coarser gains nothing


@dataclass(frozen=True)
class Tuning:
    """A recipe before and after `tune`, with its scores."""

    start: Recipe
    recipe: Recipe  # the tuned one, for `train`
    before: Score
    after: Score  # optimistic, as the recipe was chosen on these folds
    folds: int
    trials: int
    finished: bool  # False if time ran out first

    def settings(self) -> list[tuple[str, str, str]]:
        """Each table, and the smoothing: its name, as it was, and as it is."""
        tables = (written_tables(recipe.template) for recipe in (self.start, self.recipe))
        rows = [(old.name, str(old), str(new)) for old, new in zip(*tables, strict=True)]
        return [*rows, ("smoothing", self.start.smoothing, self.recipe.smoothing)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """The whole recipe if the name ends in .json; otherwise its template alone."""
        text = self.recipe.template
        if is_recipe_file(path):
            text = json.dumps(self.recipe.to_dict(), ensure_ascii=False, indent=1) + "\n"
        with replacing(path) as file:
            file.write(text.encode(errors="backslashreplace"))


def is_recipe_file(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(".json")


@takes_recipe_options
def tune(
    documents: Iterable[Document],
    recipe: RecipeChoice = "default",
    backend: str = "auto",
    *,
    seconds: Number = SECONDS,
    folds: Whole | None = None,
    keep_prior: bool = False,
    progress: ProgressChoice = None,
    **options: Unpack[RecipeOptions],
) -> Tuning:
    """Improve a recipe by changing one thing at a time, and keeping what clearly helps.

    The recipe options set where the search starts.
    The recipe options, from `name` to `label_weights`, are those of `train`.

    Args:
        documents: Labelled `Document`s, such as those of `read_corpus`. They are read once.
        recipe: A built-in recipe's name, a JSON recipe file or a `Recipe`.
        backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
        seconds: The time for the whole call, reading included.
        folds: The number of folds; 3 unless the corpus is too small.
        keep_prior: Leave the smoothing as it is.
        progress: True for progress bars, or a function to call with each `Progress`.

    Returns:
        A `Tuning`, whose `recipe` is ready for `train`.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
        CorpusError: The documents cannot be read, or cannot be trained on.
        MaxentError: The time is too short to cross-validate once.
    """
    seconds = plain(seconds)
    if not (isinstance(seconds, int | float) and seconds > 0):
        raise RecipeError(f"seconds must be above 0, not {seconds!r:.60}")
    clock = _Clock(seconds)
    start, xp = make_recipe(recipe, **options), load_backend(backend)
    reason = (
        "tune scores one choice among the labels, so it cannot tune for several labels: "
        "try recipes against each other with compare"
    )
    documents = one_label_only(documents, start, reason)
    moves = moves_for(start, keep_prior)
    if not moves:
        raise RecipeError("nothing to tune: the prior is kept, and the template has no tables")

    with reporting(progress) as report:

        def reading(step: Progress) -> None:
            clock.check(step)
            report(step)

        try:
            [data] = count_corpus(documents, [start], xp, reading)
            tests = fair_folds(data, plain(folds), FOLDS)
            if not tests:
                raise CorpusError("too few documents to tune on: no label has two different texts")
            before = score_recipe(data, start, tests, clock.check)
        except _TimeUpError:
            raise MaxentError(
                f"{seconds:g} seconds are too few to read the corpus and cross-validate once: "
                "give more seconds, or fewer documents"
            ) from None

        def score(candidate: Recipe) -> Score:
            clock.check()
            report(Progress("tuning", trials, None, f"loss {after.loss:.4f}"))
            return score_recipe(data, candidate, tests, clock.check)

        best, after, trials, finished = start, before, 0, False
        with contextlib.suppress(_TimeUpError):
            for standing in _climb(start, before, moves, score):
                (best, after), trials = standing, trials + 1
            finished = True
        return Tuning(start, best, before, after, len(tests), trials, finished)


def _climb(
    best: Recipe, lowest: Score, moves: Sequence[Move], score: Callable[[Recipe], Score]
) -> Iterator[tuple[Recipe, Score]]:
    """Coordinate search. Yields the best so far after each trial."""
    tried = {_meaning(best)}
    for size in _FACTORS:
        previous = None
        while previous is not best:
            previous = best
            for move in moves:
                for factor in (size, 1 / size):
                    origin = best
                    while _meaning(candidate := move(best, factor)) not in tried:
                        tried.add(_meaning(candidate))
                        found = _attempt(score, candidate)
                        if found and found.clearly_beats(lowest):
                            best, lowest = candidate, found
                        yield best, lowest
                    if best is not origin:  # the other way leads back
                        break


def _meaning(recipe: Recipe) -> object:
    """A table that no feature uses is no part of it, and so costs no trials."""
    return recipe.parsed_template.meaning, recipe.smoothing


def _attempt(score: Callable[[Recipe], Score], candidate: Recipe) -> Score | None:
    """None for a step that training refuses, such as one to a negative value under GIS."""
    with warnings.catch_warnings(), contextlib.suppress(RecipeError, TemplateError):
        warnings.simplefilter("ignore", MaxentWarning)  # the first recipe has given them already
        return score(candidate)
    return None


class _TimeUpError(Exception):
    pass


class _Clock:
    """Work can stop only between its steps, so stop when the longest of them no longer fits."""

    def __init__(self, seconds: float) -> None:
        self.last = time.monotonic()
        self.deadline, self.longest = self.last + seconds, 0.0

    def check(self, step: Progress | None = None) -> None:
        now = time.monotonic()
        if step is None or step.stage != "reading":  # loading a segmenter does not come again
            self.longest = max(self.longest, now - self.last)
        self.last = now
        if now + self.longest > self.deadline:
            raise _TimeUpError
