"""The threshold at which the validation answers reach a precision."""

from __future__ import annotations

from typing import Any

from ..errors import MaxentError, warn
from ..validation.answers import Answers
from ..validation.metrics import Evaluation


def threshold_figures(answers: Answers | None, wanted: float) -> dict[str, Any]:
    """For this precision, or with a warning for the highest that can be shown."""
    figures: dict[str, Any] = {"wanted": wanted, "shown": 0.0}
    if answers is None:
        warn("no threshold is set for the precision: there are too few documents to hold any out")
        return figures
    evaluation = answers.evaluation()
    try:
        return figures | operating_figures(evaluation, wanted)
    except MaxentError as error:
        if not (shown := evaluation.highest_precision()):
            warn(f"{error}. No lower precision can be shown either, so no threshold is set for it")
            return figures
        warn(f"{error}. The threshold is set for {shown} instead, the most that can be shown")
    return figures | operating_figures(evaluation, shown)


def operating_figures(evaluation: Evaluation, precision: float) -> dict[str, Any]:
    point = evaluation.threshold_for(precision)
    return {
        "shown": precision,
        "threshold": evaluation.rounded(point).threshold,
        "measured": round(point.precision, 6),
        "coverage": round(point.coverage, 6),
        "answers": evaluation.answered_at(point),
    }
