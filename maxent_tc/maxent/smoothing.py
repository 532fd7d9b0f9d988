"""Smoothing: the ways to keep a model from trusting its training data completely."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from ..errors import RecipeError
from ..support import registry


@dataclass(frozen=True)
class Smoothing:
    """A way to smooth, for `smoothing=` where a name such as "gaussian:10" cannot say it."""

    # The σ² of a Gaussian prior on every weight.
    variance: float | None = None
    # Absolute discounting: a feature's value for the other labels (equation 16).
    off_value: float = 0.0
    # (an event's label, the number of labels) -> the distribution that stands in for that label.
    targets: Callable[[int, int], Sequence[float]] | None = None
    # In training, every wrong label starts this far ahead.
    margin: float = 0.0
    # Choose the variance, and calibrate the probabilities, on a validation split.
    automatic: bool = False


SmoothingChoice = str | Smoothing


def _none() -> Smoothing:
    return Smoothing()


def _absolute(ad: float = 0.1) -> Smoothing:
    return Smoothing(off_value=ad)


def _gaussian(variance: float = 100.0) -> Smoothing:
    return Smoothing(variance=variance)


def _auto(margin: float = 5.0) -> Smoothing:
    # This is the widest prior that training tries, for rows of unit length.
    return Smoothing(variance=80.0, margin=margin, automatic=True)


SMOOTHINGS: dict[str, Callable[..., Smoothing]] = {
    "none": _none,
    "absolute": _absolute,
    "gaussian": _gaussian,
    "auto": _auto,
}


class _WithTargets(str):
    """Text that also carries a function. It is saved as the text alone, which is all that a
    model needs, because `targets` acts only in training."""

    smoothing: Smoothing


def as_text(smoothing: Smoothing) -> str:
    """The form that a recipe holds: a name where one means the same, or else the fields."""
    resolve_smoothing(smoothing)
    given = {
        field.name: "..." if field.name == "targets" else repr(float(value)).removesuffix(".0")
        for field in fields(smoothing)
        if (value := getattr(smoothing, field.name)) != field.default
    }
    if not given:
        return "none"
    if smoothing == _auto(smoothing.margin):
        return f"auto:{given.get('margin', 0)}"
    for name, number in (("gaussian", "variance"), ("absolute", "off_value")):
        if given.keys() == {number}:
            return f"{name}:{given[number]}"
    text = f"Smoothing({', '.join(map('='.join, given.items()))})"
    if smoothing.targets is None:
        return text
    carrier = _WithTargets(text)
    carrier.smoothing = smoothing
    return carrier


def _from_fields(text: str) -> Smoothing:
    if "targets=" in text:
        raise RecipeError("a saved recipe cannot hold `targets`: give the Smoothing again")
    try:
        pairs = (pair.split("=") for pair in re.split(", *", text[len("Smoothing(") : -1]))
        numbers: dict[str, Any] = {name: float(number) for name, number in pairs}
        return Smoothing(**numbers)
    except (TypeError, ValueError) as error:
        raise RecipeError(f"cannot read the smoothing {text!r:.60}: {error}") from error


def resolve_smoothing(choice: str | Smoothing) -> Smoothing:
    """From a name, or a name with its number, such as "gaussian:10"."""
    if isinstance(choice, _WithTargets):
        choice = choice.smoothing
    elif isinstance(choice, str) and choice.startswith("Smoothing("):
        choice = _from_fields(choice)
    elif isinstance(choice, str):
        name, _, number = choice.partition(":")
        make = registry.find("smoothing", name, SMOOTHINGS)
        try:
            choice = make(float(number)) if number else make()
        except (TypeError, ValueError) as error:
            raise RecipeError(f"the smoothing {name!r} cannot take {number!r}: {error}") from error
    if not isinstance(choice, Smoothing):
        raise RecipeError(f"smoothing is a name, as in 'none' or 'gaussian:10', not {choice!r:.60}")
    if choice.variance is not None and not 1e-12 <= choice.variance <= 1e12:
        raise RecipeError(f"the prior's variance must be from 1e-12 to 1e12, not {choice.variance}")
    if not (0 <= choice.off_value < math.inf and 0 <= choice.margin <= 20):
        raise RecipeError("smoothing needs an `ad` of 0 or more, and a margin from 0 to 20")
    return choice
