"""The JSON file of a model that `fit` made."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import ModelFileError
from ..output.atomic import replacing
from .calibration import Calibration
from .contexts import is_number

_KIND = "maxent_tc.MaxentModel 1"


def write(
    path: str | os.PathLike[str],
    labels: Sequence[Any],
    weights: Mapping[Any, Sequence[float]],
    off_value: float,
    calibration: Calibration,
) -> None:
    if calibration != Calibration():
        raise ModelFileError("this is half of a text classifier: save the Classifier itself")
    for name in (*labels, *weights):
        if not _is_plain(name):
            raise ModelFileError(
                f"cannot save {name!r:.60}: labels and predicates must be text, finite numbers, "
                "None, or tuples of those"
            )
    rows = [[predicate, list(row)] for predicate, row in weights.items()]
    contents = {"kind": _KIND, "labels": list(labels), "off_value": off_value, "weights": rows}
    with replacing(path) as file:
        file.write(json.dumps(contents, ensure_ascii=False).encode("utf-8", "backslashreplace"))


def read(path: str | os.PathLike[str]) -> tuple[list[Any], dict[Any, list[float]], float]:
    with open(path, "rb") as file:
        data = file.read()
    if data.startswith(b"maxent_tc model\n"):
        raise ModelFileError(f"{os.fspath(path)} is a text classifier: use maxent_tc.load")
    try:
        contents = json.loads(data)
        labels, off_value = list(map(_hashable, contents["labels"])), contents["off_value"]
        weights = {_hashable(predicate): row for predicate, row in contents["weights"]}
        fits = all(len(row) == len(labels) and all(map(is_number, row)) for row in weights.values())
        if not (contents["kind"] == _KIND and set(labels) and fits and is_number(off_value)):
            raise ValueError("its parts do not fit together")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise ModelFileError(
            f"{os.fspath(path)} is damaged, or was not written by MaxentModel.save: {error}"
        ) from error
    return labels, weights, off_value


def _is_plain(name: object) -> bool:
    if isinstance(name, tuple):
        return all(map(_is_plain, name))
    return isinstance(name, str | int | None) or (isinstance(name, float) and is_number(name))


def _hashable(name: Any) -> Any:
    return tuple(map(_hashable, name)) if isinstance(name, list) else name
