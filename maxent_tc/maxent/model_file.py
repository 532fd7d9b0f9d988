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
    rows = [[_plain(predicate), list(map(float, row))] for predicate, row in weights.items()]
    names = list(map(_plain, labels))
    contents = {"kind": _KIND, "labels": names, "off_value": float(off_value), "weights": rows}
    with replacing(path) as file:
        # Written as escapes, two lone surrogates side by side would be read as one character.
        file.write(json.dumps(contents, ensure_ascii=False).encode("utf-8", "surrogatepass"))


def read(path: str | os.PathLike[str]) -> tuple[list[Any], dict[Any, list[float]], float]:
    with open(path, "rb") as file:
        data = file.read()
    if data.startswith(b"maxent_tc model\n"):
        raise ModelFileError(f"{os.fspath(path)} is a text classifier: use maxent_tc.load")
    try:
        contents = json.loads(data)
        if contents["kind"] != _KIND:
            raise ValueError(f"its kind is {contents['kind']!r:.60}")
        labels, off_value = list(map(_hashable, _list(contents["labels"]))), contents["off_value"]
        weights = {_hashable(name): _list(row) for name, row in _list(contents["weights"])}
        fits = all(len(row) == len(labels) and all(map(is_number, row)) for row in weights.values())
        if not (0 < len(labels) == len(set(labels)) and fits and is_number(off_value)):
            raise ValueError("its parts do not fit together")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise ModelFileError(
            f"{os.fspath(path)} is damaged, or was not written by MaxentModel.save: {error}"
        ) from error
    return labels, weights, off_value


def _plain(name: Any) -> Any:
    """A label or a predicate, as JSON can hold it."""
    if isinstance(name, tuple):
        return list(map(_plain, name))
    if getattr(name, "shape", None) == ():  # one of numpy's numbers
        name = name.item()
    if isinstance(name, str | int | None) or (isinstance(name, float) and is_number(name)):
        return name
    raise ModelFileError(
        f"cannot save {name!r:.60}: labels and predicates must be text, finite numbers, "
        "None, or tuples of those"
    )


def _list(part: Any) -> list[Any]:
    if not isinstance(part, list):
        raise TypeError(f"{part!r:.60} should be a list")
    return part


def _hashable(name: Any) -> Any:
    return tuple(map(_hashable, name)) if isinstance(name, list) else name
